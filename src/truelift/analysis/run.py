"""Analyze one experiment."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

from truelift.analysis.judging.priors import priors_for
from truelift.analysis.study import open_study
from truelift.results import Results
from truelift.spec import Spec
from truelift.warehouse.connect import connect


def run_analysis(spec: Spec, folder: Path, frame: object = None, needed_next: Sequence[str] = ()) -> Results:
    """The spec's paths start at `folder`. A `frame` stands in for its exposures table.

    The modules in `needed_next` are imported while the engine works.
    """
    with connect(spec, folder) as engine, ThreadPoolExecutor(1) as meanwhile:
        study = open_study(engine, spec, folder, frame)
        priors = priors_for(study.spec, folder)
        loading = meanwhile.submit(load_modules, needed_next)
        cells, estimates = study.measure()
        loading.result()
        from truelift.analysis.findings import results_of

        return results_of(study, cells, estimates, priors)


def load_modules(modules: Sequence[str]) -> None:
    """SciPy takes as long to import as a query on a large file takes to run."""
    for module in ("truelift.analysis.findings", *modules):
        import_module(module)
    Results.model_rebuild()
