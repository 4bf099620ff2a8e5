"""Comparisons as text, the same in the terminal, the report and a notebook."""

import math
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from truelift import wording

if TYPE_CHECKING:
    from truelift.results import Comparison, Interval, Results

ACTIONS = {
    "ship": "Ship",
    "do_not_ship": "Do not ship",
    "keep_running": "Keep running",
    "inconclusive": "Inconclusive",
    "invalid": "Invalid: do not decide on this data",
}
# Each state has a mark of its own, so nothing depends on colour.
MARKS = {
    **dict.fromkeys(("better", "ship", "pass"), "✓"),
    **dict.fromkeys(("worse", "do_not_ship", "fail"), "✗"),
    **dict.fromkeys(("warn", "invalid"), "!"),
    **dict.fromkeys(("no_data", "skipped"), "–"),
    "inconclusive": "~",
    "keep_running": "…",
}


def level(results: "Results") -> str:
    return f"{100 * (1 - results.alpha):.6g}%"


def segment_label(row: "Comparison") -> str:
    return ", ".join("(empty)" if value is None else value for value in (row.segment or {}).values())


class Figures:
    """One comparison's numbers in words. A proportion reads as a percentage, and its difference as points."""

    def __init__(self, results: "Results", row: "Comparison") -> None:
        self.row, self.metric = row, results.metrics[row.metric]
        self._is_rate = self.metric.kind == "proportion"

    def value(self, value: float | None) -> str:
        """With enough digits to tell the two arms apart."""
        digits, control, diff = 4, self.row.control.value, self.row.diff
        if control and diff and self.row.standard_error:
            digits = min(max(digits, math.ceil(math.log10(abs(control) / self.row.standard_error)) + 1), 15)
        if value is not None and self._is_rate:
            return wording.amount(100 * value, digits=digits) + "%"
        return wording.amount(value, digits=digits)

    def difference(self, diff: float | None, *, signed: bool = True) -> str:
        if diff is None:
            return wording.UNKNOWN
        if diff and not signed and abs(diff) < (self.row.standard_error or 0) / 1000:
            return "≈ 0"
        return wording.amount(diff * (100 if self._is_rate else 1), signed=signed, digits=3) + " pp" * self._is_rate

    def diff_range(self, bounds: "Interval | None") -> str:
        if bounds is None or bounds.low is None:
            return wording.UNKNOWN
        return f"{self.difference(bounds.low).removesuffix(' pp')} to {self.difference(bounds.high)}"

    @staticmethod
    def lift_range(bounds: "Interval | None") -> str:
        if bounds is None or (bounds.low is None and bounds.high is None):
            return wording.UNKNOWN
        low = "-∞" if bounds.low is None else wording.percent(bounds.low, signed=True)
        return f"{low} to {'+∞' if bounds.high is None else wording.percent(bounds.high, signed=True)}"

    @property
    def change(self) -> str:
        """The lift or, where control is 0, the difference."""
        row = self.row
        return (
            wording.percent(row.lift.estimate, signed=True)
            if row.lift
            else self.difference(row.diff.estimate if row.diff else None)
        )

    @property
    def credible(self) -> str:
        credible = self.row.credible
        return (
            self.lift_range(credible.lift)
            if credible and self.row.lift
            else self.diff_range(credible.diff if credible else None)
        )

    @property
    def confidence(self) -> str:
        return self.lift_range(self.row.lift) if self.row.lift else self.diff_range(self.row.diff)

    @property
    def verdict(self) -> str:
        return f"{MARKS[self.row.verdict]} {self.row.verdict.replace('_', ' ')}"


def table(results: "Results", rows: "Sequence[Comparison]") -> list[dict[str, str]]:
    return [
        {
            "Metric": row.metric,
            "Arm": row.variant,
            **({"Segment": f"{next(iter(row.segment))} = {segment_label(row)}"} if row.segment else {}),
            "Control": figures.value(row.control.value),
            "Treatment": figures.value(row.treatment.value),
            "Lift": figures.change,
            f"{level(results)} credible": figures.credible,
            "Chance to win": wording.chance(row.chance_to_win),
            f"{level(results)} confidence": figures.confidence,
            "p (adjusted)": wording.p_value(row.p_adjusted),
            "Verdict": figures.verdict,
        }
        for row in rows
        for figures in [Figures(results, row)]
    ]


def as_html(results: "Results") -> str:
    """The decisions, the overall comparisons and the checks that need attention."""

    def cells(tag: str, texts: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    rows = table(results, results.overall)
    decisions = "".join(
        f"<p><b>{escape(arm)}: {ACTIONS[decision.action]}.</b> {escape(' '.join(decision.reasons))}</p>"
        for arm, decision in results.decision.items()
    )
    problems = "".join(f"<li>{escape(check.message)}</li>" for check in results.problems)
    body = "".join(cells("td", list(row.values())) for row in rows)
    # MathJax would typeset what lies between two dollar signs in a user's names.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{decisions}<table><thead>{cells("th", list(rows[0]))}</thead>'
        f"<tbody>{body}</tbody></table><ul>{problems}</ul></div>"
    )
