"""A review of wide results from each source alone and from all at once, with services that take 100 ms to answer.

python -m benchmarks.speed.review_sources
"""

import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import yaml

from benchmarks.harness import TRUELIFT, print_header, print_row, side_by_side
from tests.reviewing import sample_repo
from tests.services import statsig as replies
from tests.services.notion import Notion, block, paragraph, table

LATENCY_SECONDS = 0.1
UNITS = 40_000
METRICS = [f"metric_{number}" for number in range(200)]
ARMS = ["Control", *(f"Variant {letter}" for letter in "ABCDEFGHI")]
SEGMENTS = [f"segment_{number}" for number in range(6)]
CLAIMS = [f"In {ARMS[1 + place % 9]}, {metric} rose {place % 7}.5%." for place, metric in enumerate(METRICS[:40])]


class Distant:
    def answer(self, request):
        time.sleep(LATENCY_SECONDS)
        return super().answer(request)


class DistantNotion(Distant, Notion):
    pass


class DistantStatsig(Distant, replies.Statsig):
    pass


def write_experiment(folder):
    random = np.random.default_rng(1)
    start = np.datetime64("2026-03-02T00:00:00")
    columns = {"user": np.arange(UNITS), "arm": np.resize(ARMS, UNITS), "at": start + np.arange(UNITS) * 30}
    columns |= {name: random.choice([f"{name}_{value}" for value in "wxyz"], UNITS) for name in SEGMENTS}
    columns |= {name: random.exponential(10, UNITS).round(2) for name in METRICS}
    pyarrow.parquet.write_table(pa.table(columns), folder / "users.parquet")
    spec = {
        "id": "checkout_v2",
        "control": "Control",
        "exposures": {"table": "users.parquet", "unit": "user", "variant": "arm", "time": "at"},
        "eligible": {"table": "users.parquet", "unit": "user", "time": "at"},
        "classification": {"type": "onboarding"},
        "metrics": {name: {"kind": "mean", "value": name} for name in METRICS},
        "segments": SEGMENTS,
    }
    (folder / "experiment.yaml").write_text(yaml.dump(spec))
    (folder / "write-up.md").write_text("\n\n".join(CLAIMS))
    sample_repo.write(folder / "code")


def statsig_replies():
    units = UNITS // len(ARMS)
    rows = [replies.row(name, 10, 10.1, units=(units, units), sd=10) for name in METRICS]
    groups = [replies.group(arm, 10) for arm in ARMS]
    return replies.replies(
        experiment=replies.experiment(groups=groups, primaryMetrics=[], targetingGateID="audience"),
        exposures=replies.exposures(**dict.fromkeys(ARMS, units)),
        results={f"id-{arm}": replies.pulse(rows) for arm in ARMS[1:]},
        gates={"audience": replies.gate("audience", replies.rule(replies.when("public")))},
    )


@contextmanager
def services():
    """The address of a page with three toggles, each with a table, whose experiment is in Statsig."""
    with DistantNotion() as notion, DistantStatsig() as statsig:
        statsig.replies = statsig_replies()
        notion.rate = statsig.rate = None  # one run follows another sooner than a person's would
        os.environ.update(notion.environment | statsig.environment)
        toggles = [block("toggle", name, table(["Metric", "Lift"], [name, "+1%"])) for name in METRICS[:3]]
        yield notion.link(notion.add_page("Readout", *map(paragraph, CLAIMS), *toggles))


def main():
    with tempfile.TemporaryDirectory() as scratch, services() as page:
        folder = Path(scratch)
        write_experiment(folder)
        spec, text, readout = folder / "experiment.yaml", folder / "write-up.md", folder / "readout"
        statsig = "--statsig", "checkout_v2"
        reviews = {
            "--results": [text, "--results", readout],
            "--experiment": [text, "--experiment", spec],
            "Notion and Statsig": [page, *statsig],
            "Notion, Statsig, --experiment and --code": [
                page,
                *statsig,
                "--experiment",
                spec,
                "--code",
                folder / "code",
            ],
        }
        commands = {"analyze --no-report": [TRUELIFT, "analyze", spec, "--no-report", "--out", readout]}
        commands |= {name: [TRUELIFT, "review", *flags, "--out", folder / "review"] for name, flags in reviews.items()}
        costs = side_by_side(commands, 3, dict.fromkeys(reviews, 1))  # the write-up has faults
    print_header("Command", "Whole process", "Against the analysis")
    for name, cost in costs.items():
        print_row(name, cost, f"{cost.seconds / costs['analyze --no-report'].seconds:.2f}x")


if __name__ == "__main__":
    main()
