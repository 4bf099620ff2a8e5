"""What all charts share. A figure is Plotly's own JSON, which is quicker to build than its objects."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

# Mid-tones from the Okabe-Ito palette, legible on white and on black. Shape or dash always repeats the colour.
BLUE, VERMILION, AMBER, GREY = "#1f83c4", "#d55e00", "#c98a00", "#7d8590"
_ARM_COLOURS = (BLUE, AMBER, "#009e73", "#cc79a7", VERMILION, "#56b4e9")
_ARM_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_FAINT = "rgba(125,133,144,0.2)"
_DATE_TICKS = 4
LIFT_AXIS = {"tickformat": "+,.3~%", "labelalias": {"+0%": "0%"}}


def figure(traces: list[Trace], *, height: int, x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    """The report lays `meta={"narrow": ...}`, if given, over the layout on a narrow screen."""
    axis = {
        "gridcolor": _FAINT,
        "zerolinecolor": GREY,
        "zerolinewidth": 1.5,
        "fixedrange": True,
        "automargin": True,
    }
    return {
        "data": traces,
        "layout": {
            "height": height,
            "template": {},
            "margin": {"l": 4, "r": 8, "t": 8, "b": 8},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": GREY},
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": "#24292f", "bordercolor": GREY, "font": {"color": "#ffffff"}},
            "showlegend": False,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "tracegroupgap": 0, "maxheight": 0.7},
            "xaxis": axis | x,
            "yaxis": axis | y,
        }
        | layout,
    }


def trace(x: Sequence[object], y: Sequence[object], **style: Any) -> Trace:
    """A line with no legend entry and no tooltip, unless `style` says otherwise."""
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "showlegend": False, "hoverinfo": "skip"} | style


def date_axis(days: Sequence[str]) -> dict[str, Any]:
    ticks = days[:: -(-len(days) // _DATE_TICKS) or 1]
    return {"type": "date", "tickformat": "%b %-d", "showgrid": False, "tickvals": ticks}


def titled(text: str) -> dict[str, Any]:
    return {"title": {"text": text, "font": {"size": 13}, "standoff": 8}}


def padded(values: Sequence[float]) -> list[float]:
    """An axis range that holds the values with room to spare."""
    room = 0.06 * (max(values) - min(values)) or 0.1
    return [min(values) - room, max(values) + room]


def rounded(values: Iterable[float]) -> list[float]:
    """No screen shows more digits, and they would only make the page larger."""
    return [float(f"{value:.5g}") for value in values]


def arm_line(index: int) -> dict[str, Any]:
    return {
        "color": _ARM_COLOURS[index % len(_ARM_COLOURS)],
        "dash": _ARM_DASHES[index % len(_ARM_DASHES)],
        "width": 2,
    }


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: str, longest: int = 60) -> str:
    """Plotly reads tags, entities and $TeX$ in any label, so a user's text is escaped."""
    shown = text if len(text) <= longest else text[: longest // 2] + "…" + text[-(longest // 2) + 1 :]
    return escape(shown, quote=False).replace("$", "&#36;")
