"""The time of a review from results.json, as the write-up grows.

python -m benchmarks.review
"""

import tempfile
from pathlib import Path

from benchmarks.harness import TRUELIFT, print_row, side_by_side
from benchmarks.readouts.evidence import HERE, evidence_folder
from benchmarks.readouts.labels import Readout

WORDS_A_PAGE = 500
PAGES = (2, 20, 200)


def write_up(pages):
    """The benchmark's own Markdown readouts of one experiment, over and over. They are denser in figures than most."""
    text = "\n\n".join(Readout.load(path).text for path in sorted(HERE.glob("tuning/checkout-*.md")))
    lines, kept, words = text.splitlines(), [], 0
    while words < pages * WORDS_A_PAGE:
        kept.append(lines[len(kept) % len(lines)])
        words += len(kept[-1].split())
    return "\n".join(kept)


def main():
    results = evidence_folder("checkout")
    with tempfile.TemporaryDirectory() as scratch:
        commands = {}
        for pages in PAGES:
            file = Path(scratch, f"{pages}.md")
            file.write_text(write_up(pages), encoding="utf-8")
            commands[f"{pages} pages"] = [TRUELIFT, "review", file, "--results", results, "--out", scratch]
        costs = side_by_side(commands, 3, dict.fromkeys(commands, 1))  # the write-ups have faults
    print_row("Write-up", "Whole process", "Against 20 pages")
    print_row("---", "---", "---")
    for name, cost in costs.items():
        print_row(name, f"{cost.seconds:.2f} s", f"{cost.seconds / costs['20 pages'].seconds:.2f}x")


if __name__ == "__main__":
    main()
