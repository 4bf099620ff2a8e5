"""report.html for an analysis."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import yaml
from markupsafe import Markup

from truelift.report import charts, method, selection, shell, summary
from truelift.report.charts.curves import MOST_SHADED
from truelift.report.theme import Figure
from truelift.results import Comparison, Results

# However large the experiment, the page stays quick to make and to open. The notebook draws what is left out.
_MOST_BARS, _MOST_CURVES, _MOST_SEGMENT_ROWS = 60, 48, 600


class Panels(NamedTuple):
    figures: dict[str, Figure]
    left_out: Sequence[str]


class Breakdown(NamedTuple):
    rows: dict[str, list[Comparison]]
    left_out: Sequence[str]


def readout_page(results: Results, commentary: Markup | None = None) -> str:
    metrics = selection.metrics(results)
    in_forest, not_in_forest = selection.within(metrics, budget=_MOST_BARS, cost=len(results.decision))
    return shell.page(
        "readout.html",
        results=results,
        commentary=commentary,
        metrics=metrics,
        forest=charts.effects(results, in_forest),
        not_in_forest=not_in_forest,
        over_time=_panels(results, charts.over_time),
        posteriors=_panels(results, charts.posterior),
        is_shaded=len(results.decision) <= MOST_SHADED,
        breakdowns={column: _breakdown(results, column) for column in results.segments},
        charts=charts,
        selection=selection,
        summary=summary,
        method=method,
        spec=yaml.safe_dump(results.spec, sort_keys=False, allow_unicode=True),
    )


def _panels(results: Results, draw: Callable[[Results, str], Figure | None]) -> Panels:
    shown, left_out = selection.within(selection.metrics(results), budget=_MOST_CURVES, cost=len(results.decision))
    return Panels({metric: figure for metric in shown if (figure := draw(results, metric))}, left_out)


def _breakdown(results: Results, column: str) -> Breakdown:
    metrics = selection.segment_metrics(results, column)
    cost = len(results.in_segments(metrics[0], column))
    shown, left_out = selection.within(metrics, budget=_MOST_SEGMENT_ROWS // len(results.segments), cost=cost)
    return Breakdown({metric: selection.in_segments(results, metric, column) for metric in shown}, left_out)
