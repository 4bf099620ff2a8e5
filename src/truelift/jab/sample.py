"""A small pipeline to try jab on. It needs nothing but `python3`."""

from pathlib import Path

from truelift.errors import TrueliftError
from truelift.files import write_files

_FILES = {
    "pipeline.yaml": """\
name: discount-effect
stages:
  - id: fit
    cmd: python3 fit.py {in} {out}
    checks: [no_empty_cells.py]
""",
    "spec.yaml": """\
generator: tabular_regression
n: 300
seed: 1
features:
  numeric:
    discount: {mean: 10, sd: 4, min: 0}
  categorical:
    device: [desktop, mobile]
truth: {outcome: spend, intercept: 60, noise_sd: 8, effects: {discount: 1.5}}
""",
    "fit.py": '''\
"""How much more a customer spends for each point of discount."""

import csv
import json
import sys

with open(sys.argv[1], newline="") as source:
    rows = [(float(row["discount"]), float(row["spend"])) for row in csv.DictReader(source) if all(row.values())]
usual = sum(discount for discount, _ in rows) / len(rows)
rise = sum((discount - usual) * spend for discount, spend in rows)
run = sum((discount - usual) ** 2 for discount, _ in rows)
with open(sys.argv[2], "w") as result:
    json.dump({"estimates": {"beta_discount": rise / run}}, result)
''',
    "no_empty_cells.py": '''\
"""A checker: it gets a stage's output and its input, and exits with 1 to fire."""

import csv
import sys

with open(sys.argv[2], newline="") as source:
    if not all(map(all, csv.reader(source))):
        sys.exit("The input has empty cells, and the fit drops their rows.")
''',
}


def write_sample(folder: Path) -> tuple[Path, Path]:
    """Write the sample, and return the paths of its pipeline and its spec."""
    contents = {folder / name: text for name, text in _FILES.items()}
    for path, text in contents.items():
        if path.is_file() and path.read_bytes() != text.encode():
            raise TrueliftError(f"The sample pipeline would overwrite {path}. Name another folder.")
    write_files(contents)
    return folder / "pipeline.yaml", folder / "spec.yaml"
