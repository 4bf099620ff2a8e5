"""Wording that the rules share."""

from collections.abc import Iterable, Sequence
from typing import Any

from truelift import display
from truelift.outcome import Outcome
from truelift.results import Comparison, Results, Status

_MOST_TOLD = 8


def worst_of(failures: Sequence[str], warnings: Sequence[str], otherwise: str, values: dict[str, Any]) -> Outcome:
    """Each problem on a line of its own, failures first."""
    status: Status = "fail" if failures else "warn" if warnings else "pass"
    return Outcome(status, lines([*failures, *warnings]) or otherwise, values)


def lines(problems: Iterable[str]) -> str:
    told = list(dict.fromkeys(problems))
    if len(told) > _MOST_TOLD + 1:
        told[_MOST_TOLD:] = [f"There are {len(told) - _MOST_TOLD:,} more like these."]
    return "\n".join(told)


def effect(results: Results, row: Comparison) -> str:
    """As in: +4.0% (95% interval +1.1% to +6.9%)."""
    figures = display.Figures(results, row)
    bounds = figures.credible if figures.metric.prior and row.credible else figures.confidence
    return f"{figures.change} ({display.level(results)} interval {bounds})"
