"""A spreadsheet's cells as the text that a CSV would hold."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.spec import Table

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_EXACT_BELOW = 1e15  # spreadsheets keep 15 digits


def sheets_of(path: Path, declared: Table) -> dict[str, Iterator[list[str]]]:
    """The rows of the declared sheet, or else of each sheet that has any."""
    from python_calamine import CalamineError, CalamineWorkbook

    merges = path.suffix.lower() != ".ods"  # for which the library cannot list them
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names, wanted = workbook.sheet_names, declared.sheet
            if wanted and wanted not in names:
                raise TrueliftError(f"{path} has no sheet {quoted(wanted)}. {suggestion(wanted, names)}")
            sheets = [workbook.get_sheet_by_name(n, load_merged_cells=merges) for n in ([wanted] if wanted else names)]
    except (CalamineError, OSError) as error:
        raise TrueliftError(f"Cannot read {path} as a spreadsheet: {error}. Save it again, or as CSV.") from None
    return {sheet.name: _rows(sheet, declared.decimal or ".", merges=merges) for sheet in sheets if sheet.start}


def _rows(sheet: "CalamineSheet", decimal_mark: str, *, merges: bool) -> Iterator[list[str]]:
    """A label that is merged downwards holds for each of its rows. A number would be counted again, so it does not."""
    from python_calamine import CellError

    top, left = sheet.start or (0, 0)
    rows: list[list[Any]] = [[]] * top
    rows += sheet.to_python(preserve_errors=True)  # or #DIV/0! would pass for an empty cell
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else []:
        place = column - left
        if first < len(rows) and 0 <= place < len(rows[first]) and isinstance(label := rows[first][place], str):
            for row in rows[first + 1 : last + 1]:
                row[place] = label
    for row in rows:
        yield [cell.value if isinstance(cell, CellError) else _text(cell, decimal_mark) for cell in row]


def _text(cell: object, decimal_mark: str) -> str:
    """Every number is a float there. The id 12 must not become 12.0, and a long one must show that it was rounded."""
    if not isinstance(cell, float):
        return str(cell).strip()
    text = repr(cell).removesuffix(".0") if abs(cell) < _EXACT_BELOW else f"{cell:.16E}"
    return text.replace(".", decimal_mark)
