"""The pipelines of jab_speed.py: one naive regression, written in the ways that people write it."""

from benchmarks.harness import ROOT

R_EXAMPLE = ROOT / "examples/r_regression"
SPEC = """\
n: {rows}
seed: 42
features: {{numeric: 4, categorical: 1}}
truth: {{intercept: 1.0, effects: {{x1: 0.8, x2: -0.5, x3: 0.0}}}}
tolerance: {{relative: 0.25, absolute: 0.1}}
"""
CLEAN = """\
import sys
import pandas as pd
frame = pd.read_csv(sys.argv[1])
for name in frame.columns:
    if name.startswith(("x", "y")):
        frame[name] = pd.to_numeric(frame[name], errors="coerce")
frame.dropna().to_{form}(sys.argv[2], index=False)
"""
FIT = """\
import json, sys
import pandas as pd
frame = pd.read_{form}(sys.argv[1])
names = [name for name in frame.columns if name.startswith("x")]
{model}
with open(sys.argv[2], "w") as out:
    json.dump({{"estimates": {{f"beta_{{name}}": beta for name, beta in zip(names, betas)}}}}, out)
"""
NUMPY = """\
import numpy as np
design = np.column_stack([np.ones(len(frame)), frame[names].to_numpy(dtype=float)])
betas = np.linalg.lstsq(design, frame["y"].to_numpy(dtype=float), rcond=None)[0][1:]"""
SCIKIT_LEARN = """\
from sklearn.linear_model import LinearRegression
betas = LinearRegression().fit(frame[names], frame["y"]).coef_"""
STATSMODELS = """\
import statsmodels.formula.api as smf
betas = smf.ols("y ~ " + " + ".join(names), frame).fit().params[names]"""


def pipeline(command="python3 {pipeline_dir}/STAGE.py", *, form="csv", model=NUMPY, rows=400, package=""):
    clean, fit = (command.replace("STAGE", stage) + " {in} {out}" for stage in ("clean", "fit"))
    stages = f'- {{id: clean, cmd: "{clean}", out: clean.{form}}}\n- {{id: fit, cmd: "{fit}", out: result.json}}\n'
    return {
        "pipeline.yaml": f"stages:\n{stages}",
        "spec.yaml": SPEC.format(rows=rows),
        f"{package}clean.py": CLEAN.format(form=form),
        f"{package}fit.py": FIT.format(form=form, model=model),
    }


PIPELINES = {
    "pandas": pipeline(),
    "R": pipeline("Rscript {pipeline_dir}/STAGE.R") | {file.name: file.read_text() for file in R_EXAMPLE.glob("*.R")},
    "scikit-learn": pipeline(model=SCIKIT_LEARN),
    "statsmodels": pipeline(model=STATSMODELS),
    "module": pipeline("PYTHONPATH={pipeline_dir} python3 -m stages.STAGE", package="stages/"),
    "Parquet": pipeline(form="parquet"),
    "20000-rows": pipeline(rows=20_000),
    "bash": pipeline("bash {pipeline_dir}/run.sh STAGE") | {"run.sh": 'python3 "$(dirname "$0")/$1.py" "$2" "$3"\n'},
}
