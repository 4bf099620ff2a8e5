"""Write an experiment's data and results once, and keep them until its spec or the code behind them changes."""

import hashlib
import shutil
import tempfile
from functools import cache
from pathlib import Path

import truelift
from benchmarks.readouts.experiments import EXPERIMENTS
from truelift.results import FILE_NAME
from truelift.simulate.tables import write_table

HERE = Path(__file__).parent
SPEC_NAME = "experiment.yaml"


def evidence_folder(experiment):
    """Holds the spec, its tables and results.json."""
    spec = HERE / "specs" / f"{experiment}.yaml"
    key = hashlib.sha256(spec.read_bytes() + _code()).hexdigest()[:12]
    folder = Path(tempfile.gettempdir()) / "truelift-review-accuracy" / f"{experiment}-{key}"
    if not (folder / FILE_NAME).exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in EXPERIMENTS[experiment]().items():
            write_table(table, folder / f"{name}.parquet")
        truelift.analyze(shutil.copy(spec, folder / SPEC_NAME), out=folder, report=False)
    return folder


@cache
def _code():
    package = Path(truelift.__file__).parent
    analysis = [path for part in ("analysis", "spec", "stats", "warehouse") for path in (package / part).rglob("*.*")]
    files = [HERE / "cohort.py", *sorted(HERE.glob("*experiments.py")), package / "results.py", *sorted(analysis)]
    return b"".join(path.read_bytes() for path in files if path.suffix != ".pyc")
