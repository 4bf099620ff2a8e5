"""What `improve` leaves silent, and how often its checkers stop clean miniatures and healthy data.

python -m benchmarks.accuracy.antibodies [--pipeline NAME]... [--strict] [--clean 300] [--healthy-rows 20000]
"""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

import numpy as np

from benchmarks.harness import ROOT, parser_of
from tests.jab.healthy import SHAPES
from truelift.jab.antibodies.challenges import FreshDesign
from truelift.jab.folder.skill import Skill, Subject
from truelift.jab.guard import guard
from truelift.jab.tables.files import write_table
from truelift.jab.workbench.bench import open_bench
from truelift.jab.workbench.lab import Lab, series
from truelift.jab.workbench.session import Effort
from truelift.workflows.crash_test import crash_test
from truelift.workflows.improve import improve

NAIVE = ROOT / "examples" / "naive_regression"
PROOF_SEED, CLEAN_SEED = 1, 2
ONE_STAGE = "stages:\n- id: fit\n  cmd: python3 fit.py {in} {out}\n"
READ = """
import csv, json, sys
import numpy as np
rows = [row for row in csv.DictReader(open(sys.argv[1])) if all(row.values())]
def numbers(name):
    return np.array([float(row[name]) for row in rows])
def report(names, betas, errors):
    estimates = dict(zip(names, betas))
    intervals = {name: [b - 1.96 * e, b + 1.96 * e] for name, b, e in zip(names, betas, errors)}
    with open(sys.argv[2], "w") as out:
        json.dump({"estimates": estimates, "intervals": intervals}, out)
"""
OTHERS = {
    "marketing": (
        """
        n: 300
        features:
          numeric: {tv: {mean: 200, sd: 50, min: 0}, search: {mean: 30, sd: 12, min: 0}, price: {mean: 20, sd: 3}}
        truth: {outcome: sales, intercept: 500, noise_sd: 40, effects: {tv: 0.6, search: 2, price: -8}}
        """,
        """
names = [name for name in rows[0] if name != "sales"]
x, y = np.column_stack([np.ones(len(rows)), *map(numbers, names)]), numbers("sales")
inverse = np.linalg.pinv(x.T @ x)
betas = inverse @ x.T @ y
errors = np.sqrt(np.diag(inverse) * np.var(y - x @ betas, ddof=len(betas)))
report([f"beta_{name}" for name in names], betas[1:], errors[1:])
""",
    ),
    "churn": (
        """
        generator: tabular_classification
        n: 1000
        features:
          numeric: {tenure: {mean: 24, sd: 8, min: 1, integer: true}, bill: {mean: 60, sd: 15}, calls: {}}
        truth: {outcome: churned, intercept: -1.5, effects: {tenure: -0.1, bill: 0.05}}
        """,
        """
names = [name for name in rows[0] if name != "churned"]
x, y = np.column_stack([np.ones(len(rows)), *map(numbers, names)]), numbers("churned")
betas = np.zeros(x.shape[1])
for _ in range(8):
    p = 1 / (1 + np.exp(-np.clip(x @ betas, -30, 30)))
    inverse = np.linalg.pinv((x.T * p * (1 - p)) @ x)
    betas += inverse @ x.T @ (y - p)
errors = [*np.sqrt(np.abs(np.diag(inverse)))[1:], y.std() / len(y) ** 0.5]
report([*(f"beta_{name}" for name in names), "prevalence"], [*betas[1:], y.mean()], errors)
""",
    ),
    "lift": (
        "{generator: two_group_lift, n: 2000, features: {numeric: 2}, truth: {base_rate: 0.2, lift: 0.08}}",
        """
treated, y = np.array([row["group"] == "B" for row in rows]), numbers("y")
a, b = y[~treated], y[treated]
errors = [(a.var() / len(a) + b.var() / len(b)) ** 0.5, (a.var() / len(a)) ** 0.5]
report(["lift", "base_rate"], [b.mean() - a.mean(), a.mean()], errors)
""",
    ),
}


def lay(name: str, folder: Path) -> None:
    if name not in OTHERS:
        shutil.copytree(NAIVE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("skill"))
        return
    spec, fit = OTHERS[name]
    for file, text in {"pipeline.yaml": ONE_STAGE, "spec.yaml": spec, "fit.py": READ + fit}.items():
        (folder / file).write_text(text)


def false_alarms(skill: Skill, count: int) -> int:
    """Clean miniatures, on a seed that no proof used, on which any checker fired or failed."""
    design = FreshDesign(skill.design, CLEAN_SEED)
    subject = Subject(skill.pipeline, design, skill.folder, skill.checkers(skill.pipeline))
    with open_bench(subject, budget=1e9) as bench:
        lab = Lab(design, bench.perform)
        lab.observe(series(count))
    return sum(any(check.fired or check.error for check in run.checks) for run in lab.seen(series(count)))


def healthy_stops(skill: Skill, rows: int, folder: Path) -> list[str]:
    stops = []
    for shape in SHAPES:
        write_table(folder / "healthy.csv", shape(np.random.default_rng(CLEAN_SEED), rows))
        if stopped := guard(skill, folder / "healthy.csv", folder / "guarded")["stopped"]:
            stops.append(f"{shape.__name__}: {stopped['message'] or stopped['error']}")
    return stops


def measure(name: str, options: Namespace, folder: Path) -> None:
    lay(name, home := folder / "pipeline")
    effort = Effort(budget=3_600)
    crash_test(home / "pipeline.yaml", home / "spec.yaml", folder / "skill", effort)
    result = improve(folder / "skill", effort, strict=options.strict, seed=PROOF_SEED)
    skill = Skill(folder / "skill")
    print(f"{name}: {len(result['silent_before'])} silent before, {len(result['silent'])} after {result['silent']}")
    print(f"  inconclusive: {result['inconclusive']}")
    for left in result["not_proved"]:
        print(f"  not proved, {left['stone']}: {left['reason']}")
    print(f"  false alarms: {false_alarms(skill, options.clean)} of {options.clean} clean miniatures", flush=True)
    if name not in OTHERS and options.healthy_rows and not options.strict:
        stops = healthy_stops(skill, options.healthy_rows, folder)
        print(f"  stopped: {len(stops)} of {len(SHAPES)} healthy tables of {options.healthy_rows:,} rows", *stops)


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--pipeline", action="append", choices=["naive", *OTHERS])
    parser.add_argument("--strict", action="store_true")
    parser.add_argument("--clean", type=int, default=300, choices=range(1, 1001), metavar="1..1000")
    parser.add_argument("--healthy-rows", type=int, default=20_000)
    options = parser.parse_args()
    for name in options.pipeline or ["naive", *OTHERS]:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "pipeline").mkdir()
            measure(name, options, Path(scratch).resolve())


if __name__ == "__main__":
    main()
