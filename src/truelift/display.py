"""Comparisons as text, the same in the terminal, the report and a notebook."""

import math
import sys
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from truelift import wording
from truelift.console import one_line

if TYPE_CHECKING:
    from truelift.results import Comparison, Credible, Interval, Results

ACTIONS = {
    "ship": "Ship",
    "do_not_ship": "Do not ship",
    "keep_running": "Keep running",
    "inconclusive": "Inconclusive",
    "invalid": "Invalid: do not decide on this data",
}
# Each state has a mark of its own, so nothing depends on colour.
MARKS = {
    **dict.fromkeys(("better", "within_margin", "ship", "pass"), "✓"),
    **dict.fromkeys(("worse", "do_not_ship", "fail"), "✗"),
    **dict.fromkeys(("warn", "invalid"), "!"),
    **dict.fromkeys(("no_data", "skipped"), "–"),
    "inconclusive": "~",
    "keep_running": "…",
}
NAME_COLUMNS = ("Metric", "Arm", "Segment")
WORD_COLUMNS = (*NAME_COLUMNS, "Verdict")
INVALID = "The experiment is invalid. These figures may help to find the fault, but they are not evidence."


def level(results: "Results") -> str:
    return wording.setting(1 - results.alpha)


def confidence_kind(results: "Results") -> str:
    return "confidence" if results.dates.finished else "always-valid"


def has_prior(results: "Results") -> bool:
    return any(metric.prior for metric in results.metrics.values())


def has_ramp(results: "Results") -> bool:
    return len(results.spec.get("split", ())) > 1


def is_invalid(results: "Results") -> bool:
    return any(decision.action == "invalid" for decision in results.decision.values())


def segment_label(row: "Comparison") -> str:
    return ", ".join("(empty)" if value is None else value for value in (row.segment or {}).values())


class Figures:
    """One comparison's numbers in words. A proportion reads as a percentage, and its difference as points."""

    def __init__(self, results: "Results", row: "Comparison") -> None:
        self.row, self.metric = row, results.metrics[row.metric]
        self._is_rate = self.metric.kind == "proportion"
        # Under a prior the verdict follows the posterior, so its estimate leads and the measured one stands beside it.
        self.leading = row.credible if self.metric.prior and row.credible else row

    def value(self, value: float | None) -> str:
        """With enough digits to tell the two arms apart."""
        if value is None:
            return wording.UNKNOWN
        digits, error = 3 if self._is_rate and value < 0.1 else 4, self.row.standard_error
        if value and error:
            digits = min(max(digits, math.ceil(math.log10(abs(value)) - math.log10(error)) + 1), 15)
        return wording.amount(value * (100 if self._is_rate else 1), digits=digits) + "%" * self._is_rate

    def difference(self, diff: float | None, *, signed: bool = True) -> str:
        if diff is None:
            return wording.UNKNOWN
        return wording.amount(diff * (100 if self._is_rate else 1), signed=signed, digits=3) + " pp" * self._is_rate

    def diff_range(self, bounds: "Interval | None") -> str:
        if bounds is None or bounds.low is None:
            return wording.UNKNOWN
        return f"{self.difference(bounds.low).removesuffix(' pp')} to {self.difference(bounds.high)}"

    @staticmethod
    def lift(bounds: "Interval | None") -> str:
        """A lift near 0 gets more digits only if its interval is narrow enough for them to mean something."""
        if bounds is None:
            return wording.UNKNOWN
        is_rough = bounds.low is None or bounds.high is None or bounds.high - bounds.low > 0.01
        return wording.percent(round(bounds.estimate, 3) if is_rough else bounds.estimate, signed=True)

    @staticmethod
    def lift_range(bounds: "Interval | None") -> str:
        if bounds is None or (bounds.low is None and bounds.high is None):
            return wording.UNKNOWN
        low = "-∞" if bounds.low is None else wording.percent(bounds.low, signed=True)
        return f"{low} to {'+∞' if bounds.high is None else wording.percent(bounds.high, signed=True)}"

    @property
    def change(self) -> str:
        """The lift or, where control is 0, the difference."""
        return self._estimate(self.leading)

    @property
    def measured(self) -> str:
        """The change before any prior."""
        return self._estimate(self.row)

    @property
    def before_prior(self) -> str:
        """A sentence, where the prior moves the estimate."""
        return f"Measured before the prior: {self.measured}." if self.measured != self.change else ""

    @property
    def credible(self) -> str:
        return self._range(self.row.credible) if self.row.credible else wording.UNKNOWN

    @property
    def confidence(self) -> str:
        return self._range(self.row)

    @property
    def expected_loss(self) -> str:
        loss = self.row.expected_loss
        is_negligible = loss is not None and loss < (self.row.standard_error or 0) / 1000
        return "≈ 0" if is_negligible else self.difference(loss, signed=False)

    @property
    def margin(self) -> str:
        return wording.setting(self.metric.margin) if self.metric.margin else wording.UNKNOWN

    @property
    def state(self) -> str:
        """The verdict, except that a guardrail which is proven to hold is no open question."""
        return "within_margin" if self.row.verdict == "inconclusive" and self.row.within_margin else self.row.verdict

    @property
    def verdict(self) -> str:
        return f"{MARKS[self.state]} {self.state.replace('_', ' ')}"

    @property
    def remarks(self) -> list[str]:
        """What a reader needs to know about this row and cannot see in its numbers."""
        row, remarks = self.row, [self.row.note] if self.row.note else []
        if row.diff and (waiting := row.control.open_windows + row.treatment.open_windows):
            remarks.append(f"Windows that are still open leave out {wording.plural(waiting, 'unit')}.")
        if self.state == "inconclusive" and row.within_margin is False:
            remarks.append(f"Harm beyond the {self.margin} margin is not ruled out.")
        return remarks

    def _estimate(self, effect: "Comparison | Credible") -> str:
        if effect.lift:
            return self.lift(effect.lift)
        return self.difference(effect.diff.estimate if effect.diff else None)

    def _range(self, effect: "Comparison | Credible") -> str:
        return self.lift_range(effect.lift) if effect.lift else self.diff_range(effect.diff)


def table(results: "Results", rows: "Sequence[Comparison]") -> list[dict[str, str]]:
    return [
        {
            "Metric": row.metric,
            "Arm": row.variant,
            **({"Segment": f"{next(iter(row.segment))} = {segment_label(row)}"} if row.segment else {}),
            "Control": figures.value(row.control.value),
            "Treatment": figures.value(row.treatment.value),
            **({"Measured": figures.measured} if has_prior(results) else {}),
            "Lift": figures.change,
            f"{level(results)} credible": figures.credible,
            "Chance to win": wording.chance(row.chance_to_win),
            f"{level(results)} {confidence_kind(results)}": figures.confidence,
            "Adjusted p": wording.p_value(row.p_adjusted),
            "Verdict": figures.verdict,
        }
        for row in rows
        for figures in [Figures(results, row)]
    ]


def notes(results: "Results", rows: "Sequence[Comparison]") -> list[str]:
    """The rows' remarks, each once, after the names of the rows that it is about."""
    has_arms = len({row.variant for row in rows}) > 1
    about: dict[str, list[str]] = {}
    for row in rows:
        name = (segment_label(row) if row.segment else row.metric) + f" in {row.variant}" * has_arms
        for remark in Figures(results, row).remarks:
            about.setdefault(remark, []).append(name)
    return [f"{wording.joined(names)}: {remark}" for remark, names in about.items()]


def footnotes(results: "Results") -> list[str]:
    """Why a lift is not simply one arm's value over the other's, and which way is good."""
    metrics, overall = results.metrics.items(), results.overall
    groups = {
        "Lower is better for {}.": [name for name, metric in metrics if metric.better == "lower"],
        "Extreme values are capped in {}.": [name for name, metric in metrics if metric.cap],
        "Arm values are raw; the lift is adjusted for each unit's history (CUPED) in {}.": list(
            dict.fromkeys(row.metric for row in overall if row.variance_reduction is not None)
        ),
    }
    lines = [line.format(wording.joined(names)) for line, names in groups.items() if names]
    if has_ramp(results):
        lines.append("The split changed, so lifts compare the arms within each period; arm values cover all periods.")
    if "cluster" in results.spec:
        lines.append(f"Intervals allow for randomising by {results.spec['cluster']}.")
    if has_prior(results):
        lines.append("Lifts, credible intervals and verdicts are after the prior; tests and guardrails are without it.")
    return lines


def aligned(rows: list[dict[str, str]]) -> list[str]:
    """A table's headings and rows as lines of plain text, however wide."""
    from rich.console import Console
    from rich.table import Column, Table

    headings = rows[0] if rows else ()
    columns = [Column(heading, justify="left" if heading in WORD_COLUMNS else "right") for heading in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(one_line, row.values()))
    lines = Console(width=sys.maxsize, markup=False, emoji=False).render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def as_text(results: "Results") -> str:
    """What `as_html` shows, for `print`."""
    lines = [" ".join(parts) for parts in _decisions(results)] + _problems(results)
    lines += ["", *aligned(table(results, results.overall)), *notes(results, results.overall), *footnotes(results)]
    return "\n".join(map(one_line, lines))


def _decisions(results: "Results") -> list[tuple[str, str]]:
    """Each with its reasons."""
    return [
        (
            f"{MARKS[one.action]} {arm}: {ACTIONS[one.action]}.",
            INVALID if one.action == "invalid" else " ".join(one.reasons),
        )
        for arm, one in results.decision.items()
    ]


def _problems(results: "Results") -> list[str]:
    return [f"{MARKS[check.status]} {check.message}" for check in results.problems]


def table_html(results: "Results", rows: "Sequence[Comparison]") -> str:
    """A table with its notes, for a page that has none of the report's styles."""
    cells = table(results, rows)
    if not cells:
        return ""
    body = "".join(_html_row("td", row.items()) for row in cells)
    head = _html_row("th", ((column, column) for column in cells[0]))
    return (
        f'<div style="overflow-x: auto"><table style="font-size: 13px; border-collapse: collapse">'
        f"<thead>{head}</thead><tbody>{body}</tbody></table></div>{_html_notes(notes(results, rows))}"
    )


def as_html(results: "Results") -> str:
    """The decisions, the overall comparisons and the checks that need attention."""
    decisions = "".join(f"<p><b>{escape(title)}</b> {escape(reasons)}</p>" for title, reasons in _decisions(results))
    problems = "".join(f"<p>{escape(problem)}</p>" for problem in _problems(results))
    figures = table_html(results, results.overall) + _html_notes(footnotes(results))
    # MathJax would typeset what lies between two dollar signs in a user's names.
    return f'<div class="tex2jax_ignore mathjax_ignore">{decisions}{problems}{figures}</div>'


def _html_row(tag: str, cells: Iterable[tuple[str, str]]) -> str:
    def cell(column: str, text: str) -> str:
        style = "text-align: left" if column in WORD_COLUMNS else "text-align: right"
        style += "; white-space: nowrap" * (tag == "td" and column not in NAME_COLUMNS)
        return f'<{tag} style="padding: 3px 8px; {style}">{escape(text)}</{tag}>'

    return f"<tr>{''.join(cell(*pair) for pair in cells)}</tr>"


def _html_notes(lines: Sequence[str]) -> str:
    return "".join(f"<div><small>{escape(line)}</small></div>" for line in lines)
