"""Forest plots: one credible interval a line, between its name and its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from truelift import display, wording
from truelift.display import Figures
from truelift.grouping import grouped
from truelift.report import selection, theme
from truelift.report.theme import Figure, Trace, plain
from truelift.results import Comparison, Interval, Results

_STYLES = {
    "better": (theme.BLUE, "diamond"),
    "within_margin": (theme.BLUE, "circle"),
    "worse": (theme.VERMILION, "x"),
    "inconclusive": (theme.GREY, "circle-open"),
}
_ROLE_HEADINGS = {"primary": "Primary", "guardrail": "Guardrails", "other": "Other"}
_WORDS_AXIS = {
    "showgrid": False,
    "zeroline": False,
    "fixedrange": True,
    "automargin": True,
    "ticklabeloverflow": "allow",
    "ticklabelstandoff": 10,
}
_LINE_PIXELS, _NARROW_LINE_PIXELS, _AXIS_PIXELS = 28, 42, 56
_LINES_ON_A_SCREEN = 20  # a taller plot repeats its axis on top
_NAME_LENGTH, _NARROW_NAME_LENGTH = 30, 17
# A bar is cut off when it reaches this many times as far as the typical one, and past this lift.
_WIDEST_BAR, _ALWAYS_IN_VIEW = 8, 1.0


@dataclass(frozen=True)
class _Line:
    """A comparison or, without figures, the heading of those below it."""

    name: str
    figures: Figures | None = None
    aside: str = ""

    @property
    def interval(self) -> Interval | None:
        credible = self.figures.row.credible if self.figures else None
        return credible.lift if credible else None

    @property
    def margin(self) -> float | None:
        """The lift at which a guardrail's harm becomes too much."""
        metric = self.figures.metric if self.figures and self.interval else None
        if metric is None or metric.margin is None:
            return None
        return metric.margin if metric.better == "lower" else -metric.margin

    def label(self, longest: int) -> str:
        return plain(self.name, longest) if self.figures else f"<b>{plain(self.name, longest + 4)}</b>"

    @property
    def outcome(self) -> str:
        if self.figures is None:
            return f"<i>{self.aside}</i>" if self.aside else " "
        return f"<b>{self.figures.change}</b>  " * bool(self.figures.row.diff) + self.figures.verdict


def effects(results: Results, metrics: Sequence[str] | None = None) -> Figure | None:
    """The overall lifts: of every metric, unless some are named."""
    rows = selection.overall(results, metrics)
    lines: list[_Line] = []
    if len(results.decision) > 1:
        for metric, group in grouped(rows, lambda row: row.metric).items():
            lines.append(_Line(metric, aside=results.metrics[metric].role))
            lines += [_Line(row.variant, Figures(results, row)) for row in group]
    else:
        roles = grouped(rows, lambda row: results.metrics[row.metric].role)
        for role, group in roles.items():
            lines += [_Line(_ROLE_HEADINGS[role])] * (len(roles) > 1)
            lines += [_Line(row.metric, Figures(results, row)) for row in group]
    return _forest(results, lines)


def segments(results: Results, metric: str, column: str) -> Figure | None:
    """One metric's lift in each value of a segment column."""
    lines: list[_Line] = []
    for arm, group in grouped(selection.in_segments(results, metric, column), lambda row: row.variant).items():
        lines += [_Line(arm)] * (len(results.decision) > 1)
        lines += [_Line(display.segment_label(row), Figures(results, row)) for row in group]
    return _forest(results, lines)


def _forest(results: Results, lines: Sequence[_Line]) -> Figure | None:
    if not any(line.interval for line in lines):
        return None
    axis = _axis_range(lines)
    traces = [_bars(results, lines, state, axis) for state in _STYLES] + [_margins(lines), _gaps(lines, axis)]
    beside = {"range": [len(lines) - 0.5, -0.7], "tickvals": list(range(len(lines)))} | _WORDS_AXIS
    lifts = theme.LIFT_AXIS | {"range": axis, "fixedrange": True, "automargin": True}
    on_top = {"overlaying": "x", "side": "top", "tickmode": "auto", "showgrid": False, "zeroline": False}
    # Plotly draws a second axis only if some trace is on it.
    anchors = [theme.trace([None], [None], yaxis="y2"), theme.trace([None], [None], xaxis="x2")]
    return theme.figure(
        [*(trace for trace in traces if trace["x"]), *anchors],
        height=_LINE_PIXELS * len(lines) + _AXIS_PIXELS,
        x=lifts | theme.titled(f"Lift, with its {display.level(results)} credible interval"),
        y=beside | {"ticktext": [line.label(_NAME_LENGTH) for line in lines]},
        yaxis2=beside | {"ticktext": [line.outcome for line in lines], "overlaying": "y", "side": "right"},
        xaxis2=lifts | on_top | {"visible": len(lines) > _LINES_ON_A_SCREEN},
        shapes=[_rule(place) for place, line in enumerate(lines) if line.figures is None],
        meta={"narrow": _narrow(lines)},
    )


def _narrow(lines: Sequence[_Line]) -> dict[str, object]:
    """On a phone each line's words stand above its bar, which then has the whole width."""
    places = [place - 0.36 if line.figures else place - 0.15 for place, line in enumerate(lines)]
    above = {"ticklabelposition": "inside", "ticklabelstandoff": 0, "tickvals": places}
    return {
        "height": _NARROW_LINE_PIXELS * len(lines) + _AXIS_PIXELS,
        "yaxis": above | {"ticktext": [line.label(_NARROW_NAME_LENGTH) for line in lines]},
        "yaxis2": above,
    }


def _rule(place: int) -> dict[str, object]:
    """The rule above a heading."""
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": place - 0.5, "y1": place - 0.5}
    return {"type": "line", "layer": "below", "line": {"color": theme.tint(theme.GREY, 0.45), "width": 1}} | across


def _axis_range(lines: Sequence[_Line]) -> list[float]:
    """Room for every bar and margin, unless one bar is so much wider than the others that it would squash them."""
    bars = [[end for end in (i.low, i.estimate, i.high) if end is not None] for line in lines if (i := line.interval)]
    limit = max(_WIDEST_BAR * median(max(map(abs, ends)) for ends in bars), _ALWAYS_IN_VIEW)
    margins = [line.margin for line in lines if line.margin]
    return theme.padded([0, *margins, *(min(max(end, -limit), limit) for ends in bars for end in ends)])


def _bars(results: Results, lines: Sequence[_Line], state: str, axis: Sequence[float]) -> Trace:
    """All the bars with one verdict, as one line with gaps in it."""
    colour, symbol = _STYLES[state]
    colour = theme.GREY if display.is_invalid(results) else colour
    x, y, symbols, tips = [], [], [], []
    for place, line in enumerate(lines):
        if line.figures and line.interval and line.figures.state == state:
            points, shapes = _in_view(line.interval, symbol, axis)
            x += [*points, None]
            y += [place, place, place, None]
            symbols += [*shapes, symbol]
            tips += ["", _tooltip(results, line.name, line.figures), "", ""]
    marker = {"symbol": symbols, "size": 10, "color": colour, "line": {"width": 1.5, "color": colour}}
    style = {"mode": "lines+markers", "line": {"color": colour, "width": 2.5}, "marker": marker}
    return theme.trace(x, y, hoverinfo="text", hovertext=tips, **style)


def _in_view(interval: Interval, symbol: str, axis: Sequence[float]) -> tuple[list[float], list[str]]:
    """A bar's three points and their shapes. An arrowhead says that it runs on past the edge."""
    inset = (axis[1] - axis[0]) / 50
    left, right = axis[0] + inset, axis[1] - inset
    low = -math.inf if interval.low is None else interval.low
    high = math.inf if interval.high is None else interval.high
    true = (low, interval.estimate, high)
    shapes = [
        "triangle-left" if x < left else "triangle-right" if x > right else own
        for x, own in zip(true, ("line-ns-open", symbol, "line-ns-open"), strict=True)
    ]
    return theme.rounded(min(max(x, left), right) for x in true), shapes


def _margins(lines: Sequence[_Line]) -> Trace:
    marked = {place: line.margin for place, line in enumerate(lines) if line.margin}
    marker = {"symbol": "hourglass", "size": 11, "color": theme.AMBER}
    tip = "Margin: %{x}<extra></extra>"
    return theme.trace([*marked.values()], [*marked], mode="markers", marker=marker, hoverinfo="x", hovertemplate=tip)


def _gaps(lines: Sequence[_Line], axis: Sequence[float]) -> Trace:
    """Words in place of each bar that cannot be drawn."""
    why = {
        place: _why_no_bar(line.figures.row) for place, line in enumerate(lines) if line.figures and not line.interval
    }
    return theme.trace([sum(axis) / 2] * len(why), [*why], mode="text", text=[*why.values()])


def _why_no_bar(row: Comparison) -> str:
    if row.diff is None:
        return "not yet mature" if row.control.open_windows + row.treatment.open_windows else "nothing to compare"
    return "no interval" if row.lift else "control is 0, so no lift"


def _tooltip(results: Results, name: str, figures: Figures) -> str:
    row = figures.row
    lines = [
        name,
        f"{figures.value(row.control.value)} → {figures.value(row.treatment.value)}",
        f"{display.level(results)} credible: {figures.credible}",
        f"Chance to win: {wording.chance(row.chance_to_win)}",
    ]
    return "<br>".join(plain(line, 100) for line in lines)
