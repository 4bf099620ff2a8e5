"""What is shown first, and what is left out when there is too much to draw."""

import re
from collections.abc import Sequence

from truelift import display
from truelift.grouping import grouped
from truelift.results import Comparison, Results, SegmentTest

_ROLES = ("primary", "guardrail", "other")


def metrics(results: Results) -> list[str]:
    """By role, and within a role those with a clear effect first."""
    moved = {row.metric for row in results.overall if row.verdict in ("better", "worse")}
    return sorted(results.metrics, key=lambda name: (_ROLES.index(results.metrics[name].role), name not in moved))


def overall(results: Results, names: Sequence[str] | None = None) -> list[Comparison]:
    """The overall comparisons of the named metrics, or of all."""
    return _in_order(results.overall, metrics(results) if names is None else names)


def most_telling(results: Results, rows: Sequence[Comparison], most: int) -> list[Comparison]:
    """In their order. What bears on the decision is the last to be left out."""

    def rank(place: int) -> tuple[bool, bool, bool, bool]:
        row, role = rows[place], results.metrics[rows[place].metric].role
        is_clear = row.verdict in ("better", "worse") or row.within_margin is False
        return role == "other", not is_clear, role != "guardrail", row.verdict != "worse"

    return [rows[place] for place in sorted(sorted(range(len(rows)), key=rank)[:most])]


def with_spammers(results: Results) -> list[Comparison]:
    return _in_order(results.with_spammers, metrics(results))


def changed_by_spammers(results: Results) -> list[Comparison]:
    """The comparisons with spammers kept whose verdict is not the one reported."""
    pairs = zip(results.overall, results.with_spammers, strict=False)
    return [kept for row, kept in pairs if kept.verdict != row.verdict]


def in_segments(results: Results, metric: str, column: str) -> list[Comparison]:
    """In the order that a person would list the values: 9 before 10, and the empty one last."""

    def place(row: Comparison) -> tuple[bool, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(20), display.segment_label(row).casefold())
        return None in (row.segment or {}).values(), padded

    return sorted(results.in_segments(metric, column), key=place)


def real_differences(results: Results, column: str) -> list[SegmentTest]:
    return [test for test in results.segment_tests if test.column == column and test.p_adjusted < results.alpha]


def segment_metrics(results: Results, column: str) -> list[str]:
    """Those whose effect really differs by the column first."""
    differing = {test.metric for test in real_differences(results, column)}
    return sorted(metrics(results), key=lambda name: name not in differing)


def within(names: Sequence[str], *, budget: int, cost: int) -> tuple[Sequence[str], Sequence[str]]:
    """The first names that a budget pays for, which is at least one, and the rest."""
    affordable = max(budget // max(cost, 1), 1)
    return names[:affordable], names[affordable:]


def _in_order(rows: Sequence[Comparison], names: Sequence[str]) -> list[Comparison]:
    by_metric = grouped(rows, lambda row: row.metric)
    return [row for name in names for row in by_metric.get(name, ())]
