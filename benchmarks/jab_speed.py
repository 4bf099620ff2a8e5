"""truelift jab beside SkillJab, on one two-stage pandas pipeline and in one run.

python benchmarks/jab_speed.py --skilljab PATH/TO/skilljab [--repeats 3]

Install SkillJab in an environment of its own. Both tools run the stages with that environment's Python.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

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
SWEEP_LEVELS = 10
GOALS = {"runs a second, to SkillJab's sweep": 15, "time to test the whole catalogue": 2}


def timed(folder, env, *commands):
    """The seconds that the commands take together, and what the last one printed."""
    started = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1) or not done.stdout:
            sys.exit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - started, json.loads(done.stdout)


def measure(skilljab):
    env = os.environ | {"PATH": f"{skilljab.parent}{os.pathsep}{os.environ['PATH']}"}
    theirs, ours, skill = [str(skilljab)], [sys.executable, "-m", "truelift", "jab"], ["--skill", "theirs"]
    rounds = [
        [*theirs, "round", *step, *skill]
        for stone in BUILT_IN
        for step in (["new"], ["stones", stone, "--level", "0.6"], ["run"])
    ]
    init = [
        "init",
        "--name",
        "toy",
        "--pipeline",
        "pipeline.yaml",
        "--spec",
        "spec.yaml",
        "--skill-dir",
        "theirs",
    ]
    sweep = ["sweep", "--stone", "outliers", "--levels", str(SWEEP_LEVELS)]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        timed(folder, env, [*theirs, *init])
        their_baseline, _ = timed(folder, env, [*theirs, "baseline", *skill])
        their_rounds, _ = timed(folder, env, *rounds)
        their_sweep, _ = timed(folder, env, [*theirs, *sweep, *skill])
        crash_test = ["crash-test", "pipeline.yaml", "--spec", "spec.yaml", "--skill", "ours"]
        our_seconds, result = timed(folder, env, [*ours, *crash_test])
    their_seconds, their_runs = their_baseline + their_rounds, 4 + len(BUILT_IN)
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
    repeats = [measure(arguments.skilljab.absolute()) for _ in range(arguments.repeats)]
    print("| Measure | Median | Range |\n|---|---|---|")
    medians = {}
    for name in repeats[0]:
        values = [repeat[name] for repeat in repeats]
        medians[name] = median(values)
        print(f"| {name} | {medians[name]:.3g} | {min(values):.3g} to {max(values):.3g} |")
    sys.exit(any(medians[f"ratio: {name}"] < goal for name, goal in GOALS.items()))


if __name__ == "__main__":
    main()
