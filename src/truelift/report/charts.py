"""The charts of a readout, for the report and the notebook alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from truelift import display, wording
from truelift.report import theme
from truelift.report.theme import Figure, plain
from truelift.results import Comparison, Interval, Results
from truelift.stats.arrays import Floats
from truelift.stats.beta import difference_density

_VERDICT_STYLES = {
    "better": (theme.BLUE, "diamond"),
    "worse": (theme.VERMILION, "x"),
    "inconclusive": (theme.GREY, "circle-open"),
}
_ROW_PIXELS, _AXIS_PIXELS = 46, 64
_CURVE_POINTS = 120
_LIFT_AXIS = {"tickformat": "+,.3~%"}


def effects(results: Results) -> Figure:
    """A forest plot of every overall lift."""
    return _forest(results, results.overall, [row.metric for row in results.overall])


def segments(results: Results, metric: str, column: str) -> Figure:
    """A forest plot of one metric's lift in each value of a segment column."""
    rows = results.in_segments(metric, column)
    return _forest(results, rows, [display.segment_label(row) for row in rows])


def over_time(results: Results, metric: str) -> Figure | None:
    """The lift among the units exposed up to each day, with its confidence band."""
    all_series = [series for series in results.series if series.metric == metric]
    is_relative = all(row.lift for row in results.overall if row.metric == metric)
    traces: list[dict[str, Any]] = []
    settled: list[float] = []
    for index, series in enumerate(all_series):
        points = {
            str(day): p for day, p in zip(series.days, series.lift if is_relative else series.diff, strict=True) if p
        }
        if len(points) > 1:
            traces += _line_with_band(points, series.variant, index, is_relative)
            later = list(points.values())[len(points) // 6 :]
            settled += [end for point in later for end in (point.low, point.estimate, point.high) if end is not None]
    if not traces:
        return None
    # The first days' bands are so wide that fitting them in would flatten the rest.
    y = {"range": _padded([0, *settled]), "title": {"text": "Lift" if is_relative else "Difference"}}
    days = sorted({day for series in all_series for day in series.days})
    x = {
        "type": "date",
        "tickformat": "%b %-d",
        "showgrid": False,
        "tickvals": [str(day) for day in days[:: -(-len(days) // 5)]],
    }
    return theme.figure(traces, height=270, x=x, y=y | (_LIFT_AXIS if is_relative else {}), showlegend=True)


def posterior(results: Results, metric: str) -> Figure | None:
    """The posterior of each treatment's difference from control, shaded where the treatment is better."""
    summary = results.metrics[metric]
    scale, unit = (100, " (percentage points)") if summary.kind == "proportion" else (1, "")
    traces = []
    for index, row in enumerate(row for row in results.overall if row.metric == metric):
        if (curve := _density(row, results.alpha)) is None:
            continue
        diffs, density = curve[0] * scale, curve[1] / scale
        line, name = (
            theme.arm_line(index),
            f"{plain(row.variant, 24)}: {plain(wording.chance(row.chance_to_win))} to win",
        )
        wins = diffs >= 0 if summary.better == "higher" else diffs <= 0
        shading = {"fill": "tozeroy", "fillcolor": theme.tint(line["color"], 0.18), "line": {"width": 0}}
        traces.append(_unlisted(diffs[wins].tolist(), density[wins].tolist(), name) | shading)
        traces.append(
            _unlisted(diffs.tolist(), density.tolist(), name) | {"line": line, "name": name, "showlegend": True}
        )
    if not traces:
        return None
    x = {"title": {"text": f"Difference from control{unit}"}, "rangemode": "tozero", "tickformat": "+,.4~g"}
    return theme.figure(traces, height=250, x=x, y={"visible": False, "rangemode": "tozero"}, showlegend=True)


def _forest(results: Results, rows: Sequence[Comparison], titles: Sequence[str]) -> Figure:
    """Each row's words stand above its bar, not beside it, so that a phone keeps the whole width for the bar."""
    intervals = [row.credible.lift if row.credible else None for row in rows]
    low, high = _axis_range([interval for interval in intervals if interval])
    traces, annotations = [], []
    for place, (row, title, interval) in enumerate(zip(rows, titles, intervals, strict=True)):
        figures = display.Figures(results, row)
        arm = f" · {plain(row.variant, 14)}" if len(results.decision) > 1 else ""
        outcome = f"<b>{figures.change}</b> {figures.verdict}" if row.diff else figures.verdict
        annotations += [
            _words(f"<b>{plain(title, 18 if arm else 28)}</b>{arm}", place, "left"),
            _words(outcome, place, "right"),
        ]
        if interval:
            traces += _bar(interval, place, (low, high), row.verdict, _tooltip(results, title, figures))
    x = {
        "range": [low, high],
        "title": {"text": f"Lift, with its {display.level(results)} credible interval"},
    }
    y = {"range": [len(rows) - 0.6, -0.75], "visible": False}
    height = _ROW_PIXELS * len(rows) + _AXIS_PIXELS
    return theme.figure(traces, height=height, x=x | _LIFT_AXIS, y=y, annotations=annotations)


def _axis_range(intervals: Sequence[Interval]) -> list[float]:
    """Room for every bar, unless one is so much wider than the others that it would squash them."""
    reaches = [max(abs(end) for end in (i.low, i.estimate, i.high) if end is not None) for i in intervals]
    limit = max(8 * float(np.median(reaches)), 0.25) if reaches else 0
    ends = [end for interval in intervals for end in (interval.low, interval.estimate, interval.high)]
    return _padded([0, *(min(max(end, -limit), limit) for end in ends if end is not None)])


def _padded(values: Sequence[float]) -> list[float]:
    room = 0.06 * (max(values) - min(values)) or 0.1
    return [min(values) - room, max(values) + room]


def _bar(interval: Interval, place: int, axis: tuple[float, float], verdict: str, tooltip: str) -> list[dict[str, Any]]:
    colour, symbol = _VERDICT_STYLES[verdict]
    inset = (axis[1] - axis[0]) / 100
    left, right = axis[0] + inset, axis[1] - inset
    true = [
        -np.inf if interval.low is None else interval.low,
        interval.estimate,
        np.inf if interval.high is None else interval.high,
    ]
    shown = np.clip(true, left, right).tolist()
    # An arrowhead says that the bar runs on past the edge.
    symbols = [
        "triangle-left" if x < left else "triangle-right" if x > right else own
        for x, own in zip(true, ("line-ns-open", symbol, "line-ns-open"), strict=True)
    ]
    marker = {
        "symbol": symbols,
        "size": [9, 12, 9],
        "color": colour,
        "opacity": 1,
        "line": {"width": [2, 2 * (verdict == "inconclusive"), 2], "color": colour},
    }
    style = {"mode": "lines+markers", "line": {"color": colour, "width": 3}, "marker": marker}
    return [_unlisted(shown, [place] * 3, "") | style | {"hoverinfo": "text", "hovertext": tooltip}]


def _tooltip(results: Results, title: str, figures: display.Figures) -> str:
    row = figures.row
    lines = [
        f"{title} in {row.variant}",
        f"{figures.value(row.control.value)} → {figures.value(row.treatment.value)}",
        f"{display.level(results)} credible: {figures.credible}",
        f"Chance to win: {wording.chance(row.chance_to_win)}",
    ]
    return "<br>".join(map(plain, lines))


def _words(text: str, place: int, side: str) -> dict[str, Any]:
    position = {"xref": "paper", "x": int(side == "right"), "xanchor": side, "y": place, "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "yshift": 6, "borderpad": 1, **position}


def _line_with_band(points: dict[str, Interval], arm: str, index: int, is_relative: bool) -> list[dict[str, Any]]:
    line = theme.arm_line(index)
    bounded = {day: point for day, point in points.items() if point.low is not None and point.high is not None}
    outline = [point.low for point in bounded.values()] + [point.high for point in reversed(bounded.values())]
    band = {"fill": "toself", "fillcolor": theme.tint(line["color"], 0.15), "line": {"width": 0}}
    spell = wording.percent if is_relative else wording.amount
    tips = [f"{plain(arm)} up to {day}: {spell(point.estimate, signed=True)}" for day, point in points.items()]
    visible = {
        "line": line,
        "name": plain(arm, 24),
        "showlegend": True,
        "hoverinfo": "text",
        "hovertext": tips,
    }
    return [
        _unlisted([*bounded, *reversed(bounded)], outline, arm) | band,
        _unlisted(list(points), [point.estimate for point in points.values()], arm) | visible,
    ]


def _unlisted(x: Sequence[object], y: Sequence[object], group: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "legendgroup": group,
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _density(row: Comparison, alpha: float) -> tuple[Floats, Floats] | None:
    if row.control.beta and row.treatment.beta:
        return difference_density(row.control.beta, row.treatment.beta, _CURVE_POINTS)
    if row.credible is None or row.credible.diff.low is None:
        return None
    mean = row.credible.diff.estimate
    sd, scores = (row.credible.diff.low - mean) / ndtri(alpha / 2), np.linspace(-4, 4, _CURVE_POINTS)
    return mean + sd * scores, np.exp(-(scores**2) / 2) / (sd * np.sqrt(2 * np.pi))
