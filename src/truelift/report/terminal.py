"""The readout in a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from truelift import display
from truelift.console import printable
from truelift.report import summary
from truelift.results import Comparison, Results

_STYLES = {
    **dict.fromkeys(("better", "ship"), "bold blue"),
    **dict.fromkeys(("worse", "do_not_ship", "fail", "invalid"), "bold red"),
    "warn": "bold yellow",
}
# On a narrow terminal these go, in this order; the report has them all.
_SPARE_COLUMNS = ("confidence", "p (adjusted)", "Treatment", "Control", "Chance to win")
_SEGMENT_ROWS = 12


def readout(results: Results) -> RenderableType:
    parts: list[RenderableType] = [_text(results.id, "bold"), _text(summary.scope(results), "dim")]
    for arm, decision in results.decision.items():
        headline = f"\n{display.MARKS[decision.action]} {arm}: {display.ACTIONS[decision.action]}"
        parts.append(_text(headline, _STYLES.get(decision.action, "bold")))
        parts += [_indented(sentence) for sentence in summary.sentences(results, arm)]
        parts += [Text(), _Table(results, [row for row in results.overall if row.variant == arm], hide="Arm")]
    return Group(*parts, *_segments(results), *_health(results), Text(), _text(summary.caveat(results), "dim"))


class _Table:
    def __init__(self, results: Results, rows: Sequence[Comparison], hide: str = "") -> None:
        self._rows, self._cells = rows, display.table(results, rows)
        self._columns = [column for column in self._cells[0] if column != hide]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        columns = self._columns
        for spare in _SPARE_COLUMNS:
            if self._width(columns) > options.max_width:
                columns = [column for column in columns if not column.endswith(spare)]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
        for column in columns:
            is_words = column in ("Metric", "Arm", "Segment", "Verdict")
            table.add_column(column, justify="left" if is_words else "right", overflow="fold")
        for row, cells in zip(self._rows, self._cells, strict=True):
            style = _STYLES.get(row.verdict, "")
            table.add_row(*(_text(cells[column], style if column == "Verdict" else "") for column in columns))
        yield table
        yield from (_indented(f"{row.metric}: {row.note}", "dim") for row in self._rows if row.note and not row.segment)

    def _width(self, columns: list[str]) -> int:
        return sum(2 + max(len(column), *(len(cells[column]) for cells in self._cells)) for column in columns)


def _segments(results: Results) -> Iterator[RenderableType]:
    if columns := results.segments:
        yield _text("\nSegments", "bold")
        yield from (_indented(summary.about_segments(results, column)) for column in columns)
        real = {(t.metric, t.variant, t.column) for t in results.segment_tests if t.p_adjusted < results.alpha}
        rows = [row for row in results.comparisons if (row.metric, row.variant, *(row.segment or ())) in real]
        if rows:
            yield from (Text(), _Table(results, rows[:_SEGMENT_ROWS]))
        yield _indented("Every segment's figures are in the report and in results.json.", "dim")


def _health(results: Results) -> Iterator[RenderableType]:
    passed = sum(check.status == "pass" for check in results.checks)
    yield _text(f"\nHealth: {passed} of {passed + len(results.problems)} checks passed", "bold")
    for check in results.problems:
        label = _text(f"{display.MARKS[check.status]} {check.id}: ", _STYLES[check.status])
        yield Padding(Text.assemble(label, printable(check.message)), (0, 0, 0, 2), expand=False)


def _indented(text: str, style: str = "") -> RenderableType:
    return Padding(_text(text, style), (0, 0, 0, 2), expand=False)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)
