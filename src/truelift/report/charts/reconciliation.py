"""Who was exposed beside who should have been: by day, and in total."""

from collections.abc import Mapping, Sequence
from datetime import date

from truelift.report import theme
from truelift.report.theme import Figure, Trace
from truelift.reviewing.records import Reconciliation

_PIXELS = 290


def reconciliation_charts(counts: Reconciliation, platform_exposed: Mapping[date, int]) -> dict[str, Figure]:
    """By title."""
    days = [str(day.day) for day in counts.days]
    who = "sign-ups" if counts.type == "onboarding" else "active units"
    daily = {f"Eligible {who}": [day.eligible for day in counts.days], "Exposed": [day.exposed for day in counts.days]}
    if any(day.allocation < 1 for day in counts.days):
        daily["Expected at that day's allocation"] = [round(day.eligible * day.allocation) for day in counts.days]
    cumulative = {
        f"Eligible {who}": [day.cumulative_eligible for day in counts.days],
        "Exposed": [day.cumulative_exposed for day in counts.days],
    }
    theirs = [_line(2, "Exposed, by Statsig", [*map(str, platform_exposed)], [*platform_exposed.values()])]
    return {
        "Each day": _chart(days, daily, []),
        "Cumulative distinct units": _chart(days, cumulative, theirs if platform_exposed else []),
    }


def _chart(days: list[str], lines: dict[str, list[int]], others: list[Trace]) -> Figure:
    traces = [_line(number, name, days, counts) for number, (name, counts) in enumerate(lines.items())]
    y = {"rangemode": "tozero", "tickformat": ",d"}
    return theme.figure(traces + others, height=_PIXELS, x=theme.date_axis(days), y=y, showlegend=True, hovermode="x")


def _line(number: int, name: str, days: Sequence[str], counts: Sequence[int]) -> Trace:
    tip = {"hoverinfo": "all", "hovertemplate": "%{fullData.name}: %{y:,}<extra></extra>"}
    return theme.trace(days, counts, name=name, line=theme.arm_line(number), showlegend=True, **tip)
