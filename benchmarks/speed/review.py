"""The time of a review and of a check from results.json, as the write-up and the results grow.

python -m benchmarks.speed.review
"""

import random
import re
import tempfile
from itertools import count, cycle, product
from pathlib import Path

from benchmarks.harness import TRUELIFT, print_header, print_row, side_by_side
from benchmarks.readouts.evidence import HERE, evidence_folder
from benchmarks.readouts.labels import Readout
from truelift.results import Results

WORDS_A_PAGE = 500
PAGES = (2, 20, 200)
METRICS, ARMS, SEGMENT_COLUMNS, SEGMENT_VALUES = 200, 10, 6, 4
SENTENCE_END = re.compile(r"(?<!\bvs)(?<!^\d)[.!?][*_]*(?= |$)|:$|(?<=[^\s.!?:|`=-])$")


def write_up(pages):
    """The benchmark's own Markdown readouts of one experiment, over and over. They are denser in figures than most.

    A cache must not flatter the time, so each sentence ends in a ticket of its own and each figure in fresh decimals.
    """
    text = "\n\n".join(Readout.load(path).text for path in sorted(HERE.glob("tuning/checkout-*.md")))
    lines, draw, tickets, kept, words = cycle(text.splitlines()), random.Random(0), count(), [], 0
    while words < pages * WORDS_A_PAGE:
        line = next(lines)
        fresh = re.sub(r"\d\.\d+", lambda figure: f"{figure[0]}{draw.randrange(1000):03}", line)
        kept.append(SENTENCE_END.sub(lambda end: f" #{next(tickets)}{end[0]}", fresh))
        words += len(line.split())
    return "\n".join(kept)


def widened(results):
    """With more metrics, arms and segments, whose figures are the real ones scaled at random."""
    draw, wide = random.Random(0), results.model_copy(deep=True)
    (treatment,), real = results.decision, cycle(results.overall)
    models = {row.metric: row for row in results.overall}
    models |= {f"usage_{n}": next(real) for n in range(METRICS - len(models))}
    for name, row in models.items():
        wide.metrics.setdefault(name, results.metrics[row.metric].model_copy(update={"role": "other", "aliases": []}))
    for n in range(ARMS - len(results.arms)):
        wide.arms[f"layout_{n}"], wide.decision[f"layout_{n}"] = results.arms[treatment], results.decision[treatment]
    columns = product(range(SEGMENT_COLUMNS - len(results.segments)), range(SEGMENT_VALUES))
    segments = [row.segment for row in results.comparisons if row.metric == results.overall[0].metric]
    segments += [{f"trait_{column}": f"kind_{column}_{value}"} for column, value in columns]
    for (name, row), arm, segment in product(models.items(), wide.decision, segments):
        if not (name in results.metrics and arm == treatment and set(segment or ()) <= set(results.segments)):
            made = _scaled(row, draw.uniform(0.2, 2))
            wide.comparisons.append(made.model_copy(update={"metric": name, "variant": arm, "segment": segment}))
    return wide


def _scaled(record, factor):
    changes = {name: _scaled(part, factor) for name, part in record if hasattr(part, "model_copy")}
    changes |= {name: part * factor for name, part in record if name in ("value", "estimate", "low", "high") and part}
    return record.model_copy(update=changes)


def main():
    narrow = evidence_folder("checkout")
    with tempfile.TemporaryDirectory() as scratch:
        wide = Path(scratch, "wide.json")
        wide.write_text(widened(Results.load(narrow)).to_json(), encoding="utf-8")
        jobs = {f"{pages} pages": (pages, narrow) for pages in PAGES}
        jobs |= {f"{pages} pages, wide results": (pages, wide) for pages in PAGES[:2]}
        commands = {}
        for name, (pages, results) in jobs.items():
            file = Path(scratch, f"{pages}.md")
            file.write_text(write_up(pages), encoding="utf-8")
            commands[name, "review"] = [TRUELIFT, "review", file, "--results", results, "--out", Path(scratch, "out")]
            commands[name, "check"] = [TRUELIFT, "check", file, "--results", results]
        costs = side_by_side(commands, 3, dict.fromkeys(commands, 1))  # the write-ups have faults
    print_header("Write-up", "Review", "Against 20 pages", "Check")
    for name in jobs:
        review, check = costs[name, "review"].seconds, costs[name, "check"].seconds
        print_row(name, f"{review:.2f} s", f"{review / costs['20 pages', 'review'].seconds:.2f}x", f"{check:.2f} s")


if __name__ == "__main__":
    main()
