"""truelift jab beside SkillJab, on two-stage pipelines and in one run.

python -m benchmarks.speed.jab --skilljab PATH/TO/skilljab [--repeats 3] [--pipelines pandas R ...]

Install SkillJab in an environment of its own, with the libraries that the chosen pipelines use. Both tools run the
stages with that environment's Python.
"""

import json
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmarks.harness import TRUELIFT, parser_of, print_header, print_row, run
from benchmarks.speed.jab_pipelines import PIPELINES
from truelift.jab.stones import BUILT_IN

BASELINE_RUNS = 4
SWEEP_LEVELS = 10
LEAST_RATIO = 15


def measure(skilljab, files):
    def theirs(*lines):
        return sum(run([skilljab, *line.split()]).seconds for line in lines)

    steps = (step for stone in BUILT_IN for step in ("new", f"stones {stone} --level 0.6", "run"))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        theirs("init --name toy --pipeline pipeline.yaml --spec spec.yaml --skill-dir theirs")
        their_seconds = theirs("baseline --skill theirs", *(f"round {step} --skill theirs" for step in steps))
        their_sweep = theirs(f"sweep --stone outliers --levels {SWEEP_LEVELS} --skill theirs")
        crash_test = ["crash-test", "pipeline.yaml", "--spec", "spec.yaml", "--skill", "ours"]
        ours = run([TRUELIFT, "jab", *crash_test], exit_code=1)  # the pipeline is naive, so stones are silent
    result, our_seconds = json.loads(ours.output), ours.seconds
    if len(result["stones"]) != len(BUILT_IN):
        sys.exit(f"The crash test threw no stones. {result['baseline']['message']}")
    their_runs = BASELINE_RUNS + len(BUILT_IN)
    our_rate = result["runs"] / our_seconds
    return {
        "SkillJab: all stones, s": their_seconds,
        "Its sweep: runs a second": SWEEP_LEVELS / their_sweep,
        "crash-test: s": our_seconds,
        "Its runs": result["runs"],
        "Runs a second": our_rate,
        "Ratio to SkillJab's whole test": our_rate * their_seconds / their_runs,
        "Ratio to its sweep": our_rate * their_sweep / SWEEP_LEVELS,
    }


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--skilljab", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--pipelines", nargs="+", choices=PIPELINES, default=["pandas", "R"])
    arguments = parser.parse_args()
    skilljab = arguments.skilljab.absolute()
    os.environ["PATH"] = f"{skilljab.parent}{os.pathsep}{os.environ['PATH']}"
    ratios = []
    for name in arguments.pipelines:
        repeats = [measure(skilljab, PIPELINES[name]) for _ in range(arguments.repeats)]
        medians = {measured: median(repeat[measured] for repeat in repeats) for measured in repeats[0]}
        if not ratios:
            print_header("Pipeline", *medians)
        print_row(name, *(f"{value:.3g}" for value in medians.values()))
        ratios.append(medians["Ratio to SkillJab's whole test"])
    sys.exit(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    main()
