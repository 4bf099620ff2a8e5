"""truelift stops wrong numbers that look right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from truelift.errors import TrueliftError
from truelift.version import __version__

if TYPE_CHECKING:
    from truelift.analysis.judging.summaries import Summary, compare
    from truelift.analysis.rejudging import rejudge
    from truelift.results import Comparison, Results
    from truelift.reviewing.reviewers import Review
    from truelift.workflows.analyze import analyze, reanalyze
    from truelift.workflows.calibrate import calibrate
    from truelift.workflows.check import check
    from truelift.workflows.power import power
    from truelift.workflows.review import review

__all__ = [
    "Comparison",
    "Results",
    "Review",
    "Summary",
    "TrueliftError",
    "__version__",
    "analyze",
    "calibrate",
    "check",
    "compare",
    "power",
    "reanalyze",
    "rejudge",
    "review",
]

# Imported on first use, so that `import truelift` and `truelift --help` stay instant.
_HOMES = {
    "Comparison": "results",
    "Results": "results",
    "Review": "reviewing.reviewers",
    "Summary": "analysis.judging.summaries",
    "analyze": "workflows.analyze",
    "calibrate": "workflows.calibrate",
    "check": "workflows.check",
    "compare": "analysis.judging.summaries",
    "power": "workflows.power",
    "reanalyze": "workflows.analyze",
    "rejudge": "analysis.rejudging",
    "review": "workflows.review",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'truelift' has no attribute {name!r}")
    return getattr(import_module(f"truelift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
