"""Small jobs, where starting Python is most of the time.

python -m benchmarks.speed.start
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, TRUELIFT, print_header, print_row, run, side_by_side
from truelift.simulate.tables import Labels, write_table

EXAMPLE = ROOT / "examples/naive_regression"
UNITS = 90_000
WORKS = {
    "--help": "`truelift --help`",
    "jab status": "`truelift jab status`",
    "improved": "The same after `improve`, with its stock checkers",
}


def write_game(path):
    """In the shape of the public Cookie Cats table: a skewed count and two retention flags."""
    random = np.random.default_rng(1)
    table = {
        "userid": np.arange(UNITS),
        "version": Labels(random.integers(2, size=UNITS), ["old", "new"]),
        "rounds": random.lognormal(2.8, 1.5, UNITS).astype(int),
        "retention_1": random.random(UNITS) < 0.45,
        "retention_7": random.random(UNITS) < 0.19,
    }
    write_table(table, path)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        table, skill = Path(scratch, "game.csv"), Path(scratch, "skill")
        write_game(table)
        pipeline = ["--pipeline", EXAMPLE / "pipeline.yaml", "--spec", EXAMPLE / "spec.yaml"]
        run([TRUELIFT, "jab", "init", "--name", "naive", *pipeline, "--skill-dir", skill])
        improved = shutil.copytree(skill, Path(scratch, "improved"))
        run([TRUELIFT, "jab", "improve", "--skill", improved])
        analyze = [TRUELIFT, "analyze", table, "--variant", "version", "--control", "old", "--unit", "userid"]
        commands = {
            "python": [sys.executable, "-c", "pass"],
            "imports": [sys.executable, "-c", "import pandas, scipy.stats"],
            "analyze": [*analyze, "--out", Path(scratch, "out")],
            "--help": [TRUELIFT, "--help"],
            "jab status": [TRUELIFT, "jab", "status", "--skill", skill],
            "improved": [TRUELIFT, "jab", "status", "--skill", improved],
        }
        seconds = {
            name: cost.seconds for name, cost in side_by_side(commands, 9, {"jab status": 1, "improved": 1}).items()
        }
    print_header("Work", "truelift", "Beside", "Gap")
    print_row(
        f"{UNITS:,} units from CSV, with report and notebook",
        f"{seconds['analyze']:.2f} s",
        f"Importing pandas and `scipy.stats`: {seconds['imports']:.2f} s",
        f"{seconds['analyze'] / seconds['imports']:.2f}x its time",
    )
    for name, work in WORKS.items():
        bare = f"Bare Python: {seconds['python']:.2f} s"
        print_row(work, f"{seconds[name]:.2f} s", bare, f"{seconds[name] - seconds['python']:.2f} s more")


if __name__ == "__main__":
    main()
