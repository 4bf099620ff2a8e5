"""Text tables and spreadsheets: where the header is, and a tidy copy for those DuckDB cannot read as they are."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.spec import Table
from truelift.warehouse.names import folded

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_COLUMNS = 5000
_DELIMITERS = ",;\t|"
_HEAD_CHARACTERS = 500_000
_HEAD_ROWS = 100

Row = Sequence[str]


@dataclass(frozen=True)
class TextFile:
    path: Path
    declared: Table
    delimiter: str
    header: tuple[str, ...]
    rows_above: int  # titles and empty rows before the header

    @property
    def is_plain(self) -> bool:
        """Whether DuckDB can be pointed at the file itself."""
        is_utf8 = self.declared.encoding in (None, "utf-8", "utf-8-sig")
        return is_utf8 and not self.rows_above and not _is_spreadsheet(self.path)


def examine(path: Path, declared: Table, expected: Iterable[str]) -> TextFile:
    """The header is the first row that holds the most of the expected names, under any usual delimiter."""
    wanted = set(map(folded, expected))
    if _is_spreadsheet(path):
        readings = {",": list(islice(_sheet_rows(path, declared), _HEAD_ROWS))}
    else:
        with _opened(path, declared) as file:
            head = file.read(_HEAD_CHARACTERS)
        if "\0" in head:
            raise _not_text(path, declared)
        readings = {delimiter: _first_rows(head, delimiter) for delimiter in _DELIMITERS}
    candidates = [
        (len(wanted.intersection(map(folded, row))), sum(map(bool, row)) > 1, -index, len(row), delimiter)
        for delimiter, rows in readings.items()
        for index, row in enumerate(rows)
        if any(row)
    ]
    if not candidates:
        raise TrueliftError(f"{path} is empty: it has no rows.")
    *_, negated_index, _, delimiter = max(candidates, key=lambda candidate: candidate[:-1])
    header = tuple(readings[delimiter][-negated_index])
    if len(header) > MAX_COLUMNS:
        raise TrueliftError(f"{path} is past the limit of {MAX_COLUMNS:,} columns. Keep those you need.")
    return TextFile(path, declared, delimiter, header, -negated_index)


def write_tidy_copy(file: TextFile, copy: Path) -> TextFile:
    """Copy to plain UTF-8 CSV, leaving out only what holds no data. A row of the wrong length is an error."""
    width = len(file.header)
    named = max(index for index, name in enumerate(file.header) if name) + 1
    with copy.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(file.header)
        for number, row in islice(enumerate(_all_rows(file), 1), file.rows_above + 1, None):
            if len(row) == width:
                writer.writerow(row)
            elif named <= len(row) and not "".join(row[width:]).strip():
                writer.writerow([*row, *[""] * width][:width])
            elif "".join(row).strip():
                raise TrueliftError(
                    f"{file.path}, row {number:,}, has {len(row)} cells where the header has {named}: "
                    f"{quoted(file.delimiter.join(row))}. Complete or remove the row, "
                    f"or put quotes around a value that holds {quoted(file.delimiter)}."
                )
    return TextFile(copy, Table(table=str(copy)), ",", file.header, 0)


def _first_rows(head: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for row in islice(csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True), _HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
    except csv.Error:
        pass  # under the wrong delimiter a quote may never close; the rows so far are the candidates
    return rows


def _all_rows(file: TextFile) -> Iterator[Row]:
    if _is_spreadsheet(file.path):
        yield from _sheet_rows(file.path, file.declared)
        return
    with _opened(file.path, file.declared) as text:
        reader = csv.reader(text, delimiter=file.delimiter, skipinitialspace=True)
        yield from islice(reader, file.rows_above + 1)
        above = reader.line_num
        reader = csv.reader(text, delimiter=file.delimiter, skipinitialspace=True, strict=True)
        try:
            yield from reader
        except csv.Error as error:
            raise TrueliftError(
                f"{file.path}, line {above + reader.line_num:,}, is not valid CSV: {error}. "
                "Look for a quote that is not closed, or text after a closing quote."
            ) from None


@contextmanager
def _opened(path: Path, declared: Table) -> Iterator[TextIO]:
    encoding = "utf-8-sig" if declared.encoding in (None, "utf-8") else declared.encoding
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise _not_text(path, declared) from None
    except (OSError, EOFError, zlib.error) as error:
        raise TrueliftError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def _not_text(path: Path, declared: Table) -> TrueliftError:
    return TrueliftError(
        f"{path} is not {declared.encoding or 'UTF-8'} text. Name its encoding with `encoding:` or "
        "--encoding (Excel saves windows-1252 or utf-16), or save it as UTF-8."
    )


def _is_spreadsheet(path: Path) -> bool:
    return path.suffix.lower() in SPREADSHEET_SUFFIXES


def _sheet_rows(path: Path, declared: Table) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            if declared.sheet and declared.sheet not in names:
                problem = f"{path} has no sheet {quoted(declared.sheet)}."
                raise TrueliftError(f"{problem} {suggestion(declared.sheet, names)}")
            sheets = [workbook.get_sheet_by_name(name) for name in ([declared.sheet] if declared.sheet else names)]
    except (CalamineError, OSError) as error:
        raise TrueliftError(f"Cannot read {path} as a spreadsheet: {error}. Save it again, or as CSV.") from None
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if len(filled) > 1:
        choices = suggestion("", [sheet.name for sheet in filled])
        raise TrueliftError(f"{path} has several sheets. Name one with `sheet:` or --sheet. {choices}")
    for sheet in filled:
        yield from ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())


def _cell_text(cell: object) -> str:
    """Spreadsheets hold every number as a float, and an id of 12 must not become 12.0."""
    return re.sub(r"\.0$", "", repr(cell)) if isinstance(cell, float) else str(cell).strip()
