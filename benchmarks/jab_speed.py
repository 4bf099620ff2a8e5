"""truelift jab beside SkillJab, on one two-stage pandas pipeline and in one run.

python benchmarks/jab_speed.py --skilljab PATH/TO/skilljab [--repeats 3]

Install SkillJab in an environment of its own. Both tools run the stages with that environment's Python.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

from harness import TRUELIFT, print_row, run

from truelift.jab.stones import BUILT_IN

FILES = {
    "spec.yaml": """\
n: 400
seed: 42
features: {numeric: 4, categorical: 1}
truth: {intercept: 1.0, effects: {x1: 0.8, x2: -0.5, x3: 0.0}}
tolerance: {relative: 0.25, absolute: 0.1}
""",
    "pipeline.yaml": """\
stages:
  - {id: clean, cmd: "python3 {pipeline_dir}/clean.py {in} {out}"}
  - {id: fit, cmd: "python3 {pipeline_dir}/fit.py {in} {out}"}
""",
    "clean.py": """\
import sys
import pandas as pd
frame = pd.read_csv(sys.argv[1])
for name in frame.columns:
    if name.startswith(("x", "y")):
        frame[name] = pd.to_numeric(frame[name], errors="coerce")
frame.dropna().to_csv(sys.argv[2], index=False)
""",
    "fit.py": """\
import json, sys
import numpy as np
import pandas as pd
frame = pd.read_csv(sys.argv[1])
names = [name for name in frame.columns if name.startswith("x")]
design = np.column_stack([np.ones(len(frame)), frame[names].to_numpy(dtype=float)])
betas = np.linalg.lstsq(design, frame["y"].to_numpy(dtype=float), rcond=None)[0][1:]
with open(sys.argv[2], "w") as out:
    json.dump({"estimates": {f"beta_{name}": beta for name, beta in zip(names, betas)}}, out)
""",
}
BASELINE_RUNS = 4
SWEEP_LEVELS = 10
GOALS = {"runs a second, to SkillJab's sweep": 15, "time to test the whole catalogue": 2}


def measure(skilljab):
    def theirs(*lines):
        return sum(run([skilljab, *line.split()]).seconds for line in lines)

    steps = (step for stone in BUILT_IN for step in ("new", f"stones {stone} --level 0.6", "run"))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, text in FILES.items():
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
        "SkillJab: baseline and a round for each stone, s": their_seconds,
        "SkillJab: runs a second in those": their_runs / their_seconds,
        "SkillJab: runs a second in a sweep, its fastest": SWEEP_LEVELS / their_sweep,
        "truelift: crash-test, s": our_seconds,
        "truelift: runs in it": result["runs"],
        "truelift: runs a second, start-up and cold runs included": our_rate,
        "ratio: runs a second, to SkillJab's baseline and rounds": our_rate * their_seconds / their_runs,
        "ratio: runs a second, to SkillJab's sweep": our_rate * their_sweep / SWEEP_LEVELS,
        "ratio: time to test the whole catalogue": their_seconds / our_seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skilljab", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    skilljab = arguments.skilljab.absolute()
    os.environ["PATH"] = f"{skilljab.parent}{os.pathsep}{os.environ['PATH']}"
    repeats = [measure(skilljab) for _ in range(arguments.repeats)]
    print("| Measure | Median | Range |\n|---|---|---|")
    medians = {}
    for name in repeats[0]:
        values = [repeat[name] for repeat in repeats]
        medians[name] = median(values)
        print_row(name, f"{medians[name]:.3g}", f"{min(values):.3g} to {max(values):.3g}")
    sys.exit(any(medians[f"ratio: {name}"] < goal for name, goal in GOALS.items()))


if __name__ == "__main__":
    main()
