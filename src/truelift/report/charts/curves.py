"""Charts of one metric with a curve for each treatment: the effect over time, and its posterior."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from truelift import wording
from truelift.report import theme
from truelift.report.theme import Figure, Trace, plain, rounded
from truelift.results import Comparison, Interval, Results
from truelift.stats.arrays import Floats
from truelift.stats.beta import difference_density

MOST_SHADED = 3  # with more treatments, bands and shading hide one another
_CURVE_POINTS = 90
_PLOT_PIXELS, _LEGEND_LINE_PIXELS = 225, 21
_NAME_LENGTH = 22


def over_time(results: Results, metric: str) -> Figure | None:
    """The effect among the units exposed up to each day, with its confidence band."""
    is_relative = all(row.lift for row in results.overall if row.metric == metric)
    scale, unit = (1, "") if is_relative else _difference_unit(results, metric)
    curves = {arm: points for arm, points in _points_by_arm(results, metric, is_relative).items() if len(points) > 1}
    if not curves:
        return None
    traces = [_band(results, arm, points, scale) for arm, points in curves.items() if _is_shaded(results)]
    traces += [_daily_line(results, arm, points, scale) for arm, points in curves.items()]
    x = theme.date_axis(sorted({day for points in curves.values() for day in points}))
    y = theme.LIFT_AXIS | {"hoverformat": "+,.1%"} if is_relative else theme.titled(f"Difference{unit}")
    settled = [scale * value for points in curves.values() for value in _settled(points, _is_shaded(results))]
    return _with_legend(traces, x=x, y=y | {"range": theme.padded([0, *settled])})


def posterior(results: Results, metric: str) -> Figure | None:
    """The posterior of each treatment's difference from control, shaded where the treatment is better."""
    scale, unit = _difference_unit(results, metric)
    traces = []
    for row in results.overall:
        if row.metric == metric and (curve := _density(row, results.alpha)):
            traces += _bell(results, row, curve[0] * scale, curve[1] / scale)
    if not traces:
        return None
    reach = theme.padded([0, *(diff for trace in traces for diff in trace["x"])])
    x = theme.titled(f"Difference from control{unit}") | {"range": reach}
    return _with_legend(traces, x=x, y={"visible": False, "rangemode": "tozero"})


def _points_by_arm(results: Results, metric: str, is_relative: bool) -> dict[str, dict[str, Interval]]:
    return {
        series.variant: {
            str(day): point
            for day, point in zip(series.days, series.lift if is_relative else series.diff, strict=True)
            if point
        }
        for series in results.series
        if series.metric == metric
    }


def _settled(points: dict[str, Interval], with_band: bool) -> list[float]:
    """What has to be in view. The first days swing so widely that fitting them in would flatten the rest."""
    later = list(points.values())[len(points) // 6 :]
    ends = [end for point in later for end in (point.low, point.high) if with_band and end is not None]
    return [point.estimate for point in later] + ends


def _daily_line(results: Results, arm: str, points: dict[str, Interval], scale: int) -> Trace:
    values = rounded(scale * point.estimate for point in points.values())
    tip = {"hoverinfo": "all", "hovertemplate": "%{fullData.name} up to %{x}: %{y}<extra></extra>"}
    return theme.trace([*points], values, **tip, **_listed(results, arm, plain(arm, _NAME_LENGTH)))


def _band(results: Results, arm: str, points: dict[str, Interval], scale: int) -> Trace:
    ends = {day: (p.low, p.high) for day, p in points.items() if p.low is not None and p.high is not None}
    outline = [low for low, _ in ends.values()] + [high for _, high in reversed(ends.values())]
    return theme.trace([*ends, *reversed(ends)], rounded(scale * y for y in outline), **_fill(results, arm, "toself"))


def _bell(results: Results, row: Comparison, diffs: Floats, density: Floats) -> list[Trace]:
    name = f"{plain(row.variant, _NAME_LENGTH)}: {plain(wording.chance(row.chance_to_win))} to win"
    outline = theme.trace(rounded(diffs), rounded(density), **_listed(results, row.variant, name))
    if not _is_shaded(results):
        return [outline]
    # Moving the losing side onto 0 makes the shading end exactly there.
    wins = np.unique(diffs.clip(min=0) if results.metrics[row.metric].better == "higher" else diffs.clip(max=0))
    heights = np.interp(wins, diffs, density)
    return [theme.trace(rounded(wins), rounded(heights), **_fill(results, row.variant, "tozeroy")), outline]


def _density(row: Comparison, alpha: float) -> tuple[Floats, Floats] | None:
    if row.credible is None or row.credible.diff.low is None:
        return None
    if row.control.beta and row.treatment.beta:
        return difference_density(row.control.beta, row.treatment.beta, _CURVE_POINTS)
    mean = row.credible.diff.estimate
    sd, scores = (row.credible.diff.low - mean) / ndtri(alpha / 2), np.linspace(-4, 4, _CURVE_POINTS)
    return (mean + sd * scores, np.exp(-(scores**2) / 2) / (sd * np.sqrt(2 * np.pi))) if sd > 0 else None


def _difference_unit(results: Results, metric: str) -> tuple[int, str]:
    return (100, ", in points") if results.metrics[metric].kind == "proportion" else (1, "")


def _is_shaded(results: Results) -> bool:
    return len(results.decision) <= MOST_SHADED


def _listed(results: Results, arm: str, name: str) -> Trace:
    number = list(results.decision).index(arm)
    return {"line": theme.arm_line(number), "legendgroup": f"arm {number}", "name": name, "showlegend": True}


def _fill(results: Results, arm: str, towards: str) -> Trace:
    own = _listed(results, arm, "")
    colour = theme.tint(own["line"]["color"], 0.17)
    return {"fill": towards, "fillcolor": colour, "line": {"width": 0}, "legendgroup": own["legendgroup"]}


def _with_legend(traces: list[Trace], *, x: dict[str, Any], y: dict[str, Any]) -> Figure:
    height = _PLOT_PIXELS + _LEGEND_LINE_PIXELS * sum(trace["showlegend"] for trace in traces)
    return theme.figure(traces, height=height, x=x, y=y, showlegend=True)
