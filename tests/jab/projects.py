"""Small pipelines on disk, for tests."""

import os
import sys
import time
from pathlib import Path
from textwrap import dedent

import psutil

from truelift.jab.folder.skill import Skill, init_skill

# Checkers and stages call `python3`, which must be this environment's.
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

SPEC = "{n: 120, seed: 7, features: {numeric: 2, categorical: 1}, truth: {noise_sd: 0.5, effects: {x1: 1}}}"
# The slope of y on x1, in one pass and with no interpreter to start.
AWK_FIT = r"""
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
$column["y"] != "" { x = $column["x1"]; y = $column["y"]; n++; sx += x; sy += y; sxx += x * x; sxy += x * y }
END { printf "{\"estimates\": {\"beta_x1\": %.12g}}\n", (n * sxy - sx * sy) / (n * sxx - sx * sx) }
"""
PYTHON_FIT = """
import csv, json, statistics, sys
with open(sys.argv[1]) as source:
    rows = [row for row in csv.DictReader(source) if row["y"]]
slope = statistics.linear_regression(*([float(row[name]) for row in rows] for name in ("x1", "y"))).slope
with open(sys.argv[2], "w") as out:
    json.dump({"estimates": {"beta_x1": slope}}, out)
"""
COPY = "cp {in} {out}"
FIT = "awk -F, -f fit.awk {in} > {out}"
FIRES_ON_HUGE_X1 = """
import csv, sys
sys.exit(any(abs(float(row["x1"])) > 7 for row in csv.DictReader(open(sys.argv[1]))))
"""


def lay(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text))
    return folder


def pipeline_yaml(clean=COPY, fit=FIT, extra=""):
    """Two stages. `extra` is one more line for the first."""
    return f"stages:\n- id: clean\n  cmd: |-\n    {clean}\n  {extra}\n- id: fit\n  cmd: |-\n    {fit}\n"


def project(folder, clean=COPY, fit=FIT, extra="", files=None):
    """Lay out a pipeline with its skill folder, and return the skill."""
    standard = {"spec.yaml": SPEC, "fit.awk": AWK_FIT, "fit.py": PYTHON_FIT}
    lay(folder, standard | {"pipeline.yaml": pipeline_yaml(clean, fit, extra)} | (files or {}))
    init_skill("test", folder / "pipeline.yaml", folder / "skill", folder / "spec.yaml", force=False)
    return Skill(folder / "skill")


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
