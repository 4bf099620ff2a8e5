"""Least squares of y on every column whose name starts with x, with textbook 95% intervals."""

import csv
import json
import sys
from pathlib import Path

import numpy as np

source, target = map(Path, sys.argv[1:])
with source.open(newline="") as file:
    rows = list(csv.DictReader(file))
names = [name for name in rows[0] if name.startswith("x")]
design = np.array([[1, *(float(row[name]) for name in names)] for row in rows])
outcome = np.array([float(row["y"]) for row in rows])

betas = np.linalg.lstsq(design, outcome, rcond=None)[0]
variance = np.sum((outcome - design @ betas) ** 2) / (len(rows) - len(betas))
margins = 1.96 * np.sqrt(variance * np.diag(np.linalg.pinv(design.T @ design)))

estimates, intervals = {}, {}
for name, beta, margin in zip(names, betas[1:], margins[1:], strict=True):
    estimates[f"beta_{name}"] = beta
    intervals[f"beta_{name}"] = [beta - margin, beta + margin]
target.write_text(json.dumps({"estimates": estimates, "intervals": intervals}))
