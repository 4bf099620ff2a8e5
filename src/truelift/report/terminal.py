"""The readout in a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from truelift import display
from truelift.grouping import grouped
from truelift.report import selection, summary
from truelift.report.screen import STYLES, Screen
from truelift.results import Comparison, Results
from truelift.wording import plural

_ASCII_RULE = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"), ascii=True)
# On a narrow terminal these go, in this order, by how their headings end. The report has them all.
_SPARE_COLUMNS = (("confidence", "always-valid"), "Adjusted p", "Treatment", "Control", "Measured", "to win")
_LAST_SPARE_COLUMN = "credible"
_NAME_WIDTH, _LEAST_NAME_WIDTH = 24, 8  # a longer name wraps before a column of figures is given up
_COLUMN_GAP = 2
_MOST_SEGMENT_TABLES, _EXTREMES = 3, 5
_MOST_ROWS = 240  # over all treatments


def readout(results: Results) -> RenderableType:
    return _Layout(results)


class _Layout(Screen):
    def __init__(self, results: Results) -> None:
        self._results = results

    def parts(self) -> Iterator[RenderableType]:
        results = self._results
        yield self._text(results.id, "bold")
        yield self._text(" · ".join(summary.scope(results)), "dim")
        yield from self._decisions()
        yield from self._section("", display.footnotes(results), "dim")
        yield from self._spammers()
        yield from self._segments()
        yield from self._health()
        yield from self._section("", summary.caveats(results), "dim")

    def _decisions(self) -> Iterator[RenderableType]:
        results, answers = self._results, summary.answers(self._results)
        rows = grouped(selection.overall(results), lambda row: row.variant)
        for arm, answer in answers.items():
            headlines = [finding.headline for finding in answer.findings]
            yield from self._section(f"{display.MARKS[answer.action]} {answer.title}", headlines, tone=answer.action)
            if answer.action == "invalid":
                yield self._indented(display.INVALID)
            own = selection.overall(results) if answer.action == "invalid" else rows[arm]
            shown = selection.most_telling(results, own, _MOST_ROWS // len(answers))
            yield from self._table(shown)
            if left_out := len(own) - len(shown):
                yield self._indented(f"The report and results.json have {plural(left_out, 'more comparison')}.", "dim")

    def _spammers(self) -> Iterator[RenderableType]:
        if changed := selection.changed_by_spammers(self._results):
            yield from self._section("Verdicts that change if spammers and bots are kept as they are", [])
            yield from self._table(changed, name_arms=True)

    def _segments(self) -> Iterator[RenderableType]:
        results, columns = self._results, self._results.segments
        if not columns:
            return
        yield from self._section("Segments", [summary.about_segments(results, column) for column in columns])
        tests = [test for column in columns for test in selection.real_differences(results, column)]
        for test in tests[:_MOST_SEGMENT_TABLES]:
            rows = [r for r in selection.in_segments(results, test.metric, test.column) if r.variant == test.variant]
            shown = _extremes(rows)
            yield from self._table(shown, name_arms=True)
            if len(shown) < len(rows):
                yield self._indented(f"These are the lowest and highest of {len(rows):,} effects.", "dim")
        if tests[_MOST_SEGMENT_TABLES:]:
            yield self._indented("The report and results.json have the other segments that differ.", "dim")

    def _health(self) -> Iterator[RenderableType]:
        yield from self._section(summary.health(self._results), [])
        told = {reason for decision in self._results.decision.values() for reason in decision.reasons}
        for check in self._results.problems:
            message = "See above." if check.message in told else check.message
            yield self._labelled(f"{display.MARKS[check.status]} {check.id}", check.status, message)

    def _table(self, rows: Sequence[Comparison], *, name_arms: bool = False) -> Iterator[RenderableType]:
        results = self._results
        columns = self._columns(rows)
        if len(results.decision) == 1 or not (name_arms or display.is_invalid(results)):
            del columns["Arm"]
        columns = _fitting(columns, self._width)
        rule = box.SIMPLE_HEAD if self._is_unicode else _ASCII_RULE
        table = Table(box=rule, show_edge=False, collapse_padding=True, padding=(0, 0, 0, 1))
        for heading in columns:
            justify: JustifyMethod = "left" if heading in display.WORD_COLUMNS else "right"
            table.add_column(heading, justify=justify, overflow="fold", no_wrap=not _is_name(heading))
        for cells in zip(*columns.values(), strict=True):
            table.add_row(*cells)
        yield from (Text(), table)
        yield from (self._indented(note, "dim") for note in display.notes(results, rows))

    def _columns(self, rows: Sequence[Comparison]) -> dict[str, list[Text]]:
        cells = display.table(self._results, rows)
        columns = {heading: [self._text(row[heading]) for row in cells] for heading in cells[0]}
        if not display.is_invalid(self._results):
            for row, verdict in zip(rows, columns["Verdict"], strict=True):
                verdict.stylize(STYLES.get(display.Figures(self._results, row).state, ""))
        return columns


def _fitting(columns: dict[str, list[Text]], width: int) -> dict[str, list[Text]]:
    steps = [*((spare, _NAME_WIDTH) for spare in _SPARE_COLUMNS), (_LAST_SPARE_COLUMN, _LEAST_NAME_WIDTH)]
    for spare, name_width in steps:
        if sum(_COLUMN_GAP + _needs(*column, name_width) for column in columns.items()) > width:
            columns = {heading: cells for heading, cells in columns.items() if not heading.endswith(spare)}
    return columns


def _needs(heading: str, cells: Sequence[Text], name_width: int) -> int:
    widest = max(len(heading), *(cell.cell_len for cell in cells))
    return min(widest, name_width) if _is_name(heading) else widest


def _is_name(heading: str) -> bool:
    return heading in display.NAME_COLUMNS


def _extremes(rows: list[Comparison]) -> list[Comparison]:
    """Of many segments, both ends: the winners alone would hide how much the effect varies."""
    if len(rows) <= 2 * _EXTREMES:
        return rows
    ranked = sorted((row for row in rows if row.diff), key=lambda row: row.diff.estimate if row.diff else 0)
    return ranked[:_EXTREMES] + ranked[_EXTREMES:][-_EXTREMES:]
