"""report.html for an analysis."""

import yaml

from truelift.report import charts, method, shell, summary
from truelift.results import Results

_ROLES = ("primary", "guardrail", "other")


def readout_page(results: Results) -> str:
    return shell.page(
        "readout.html",
        results=results,
        metrics=sorted(results.metrics, key=lambda name: _ROLES.index(results.metrics[name].role)),
        charts=charts,
        summary=summary,
        method=method.steps(results),
        spec=yaml.safe_dump(results.spec, sort_keys=False, allow_unicode=True),
    )
