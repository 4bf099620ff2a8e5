"""Text tables and spreadsheets: where the header is, and a tidy copy for those DuckDB cannot read as they are."""

import csv
import gzip
import io
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple, TextIO

from truelift.errors import DISK_IS_FULL, TrueliftError, listing, quoted
from truelift.spec import Table
from truelift.warehouse.embedded.paths import format_of
from truelift.warehouse.embedded.plain_columns import families_of
from truelift.warehouse.embedded.sheets import sheets_of
from truelift.warehouse.names import folded
from truelift.warehouse.relations import Family

MAX_COLUMNS = 5000
_DELIMITERS = ",;\t|"
_HEAD_CHARACTERS = 500_000
_HEAD_ROWS = 100
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[-\d.,/:T ]*")
_DECIMAL_COMMA = re.compile(r"\W*\d[\d.]*,(\d\d?|\d{4,})\W*")
_PADDED_QUOTE = re.compile(r'(^|[,;\t|]) {2,}"', re.MULTILINE)  # DuckDB would keep these quotes as text

Row = Sequence[str]


@dataclass(frozen=True)
class TextFile:
    path: Path
    declared: Table
    delimiter: str
    header: tuple[str, ...]
    rows_above: int = 0  # titles and empty rows before the header
    is_plain: bool = True  # DuckDB can be pointed at the file itself
    may_group_with_points: bool = False  # it looks saved where 1.234 is a thousand and more
    families: tuple[Family, ...] = ()  # what each column seems to hold, where DuckDB may be left to parse it


class _Fit(NamedTuple):
    """How much a row looks like the header. Earlier fields weigh more."""

    expected_names: int
    is_full: bool
    is_words: bool
    earliness: int
    cells: int


def examine(path: Path, declared: Table, expected: Iterable[str]) -> TextFile:
    """Find the header among the first rows, under any usual delimiter."""
    is_sheet, head = format_of(path) == "spreadsheet", ""
    wanted = set(map(folded, expected))
    if is_sheet:
        sheet, rows = _the_sheet(path, declared, wanted)
        readings, declared = {",": rows}, declared.model_copy(update={"sheet": sheet})
    else:
        head = _head(path, declared)
        readings = {delimiter: _first_rows(head, delimiter) for delimiter in _DELIMITERS}
    fits = [(fit, delimiter) for delimiter, rows in readings.items() for fit in _fits(rows, wanted)]
    if not fits:
        raise TrueliftError(f"{path} is empty: it has no rows.")
    fit, delimiter = max(fits, key=lambda candidate: candidate[0])
    rows, above = readings[delimiter], -fit.earliness
    if len(rows[above]) > MAX_COLUMNS:
        raise TrueliftError(f"{path} is past the limit of {MAX_COLUMNS:,} columns. Keep those you need.")
    # DuckDB takes the first line break for the file's kind, even one inside a title, and may then find no rows.
    has_wrapped_title = head.partition("\n")[0].count('"') % 2
    is_plain = is_utf8(declared) and not (is_sheet or above or has_wrapped_title or _PADDED_QUOTE.search(head))
    has_commas = not is_sheet and any(_DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row)
    header, may_group = tuple(rows[above]), delimiter == ";" or has_commas
    is_parsable = is_plain and not (may_group or declared.decimal == "," or _is_zipped(path))
    families = families_of(len(header), rows[above + 1 :]) if is_parsable else ()
    return TextFile(path, declared, delimiter, header, above, is_plain, may_group, families)


def is_utf8(declared: Table) -> bool:
    return declared.encoding in (None, "utf-8", "utf-8-sig")


def require_text(path: Path, declared: Table) -> None:
    """Raise the reason why the file is not text in its encoding, if there is one."""
    _head(path, declared)


def write_utf8_copy(path: Path, declared: Table, copy: Path) -> Path:
    with _opened(path, declared) as text, copy.open("w", encoding="utf-8") as out:
        shutil.copyfileobj(text, out)
    return copy


def write_tidy_copy(file: TextFile, copy: Path) -> TextFile:
    """Copy to plain UTF-8 CSV, leaving out only what holds no data."""
    with copy.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(file.header)
        writer.writerows(_even_rows(file))
    return TextFile(copy, Table(table=str(copy)), ",", file.header)


def _the_sheet(path: Path, declared: Table, wanted: set[str]) -> tuple[str | None, Sequence[Row]]:
    """Its name and first rows. A sheet of notes is passed over, but never one that may hold more of the table."""
    heads = {name: list(islice(rows, _HEAD_ROWS)) for name, rows in sheets_of(path, declared).items()}
    likely = [
        name
        for name, rows in heads.items()
        if any(fit.expected_names if wanted else fit.is_full for fit in _fits(rows, wanted))
    ]
    if len(names := likely or list(heads)) > 1:
        raise TrueliftError(f"{path} has several sheets: {listing(names)}. Name one with `sheet:` or --sheet.")
    return (names[0], heads[names[0]]) if names else (None, [])


def _fits(rows: Sequence[Row], wanted: set[str]) -> Iterator[_Fit]:
    filled = [[cell for cell in row if cell] for row in rows]
    usual = median_low([len(cells) for cells in filled if cells] or [0])
    is_below_header = False
    for index, cells in enumerate(filled):
        is_full = len(cells) > 1 and len(cells) + (not rows[index][0]) >= usual  # pandas leaves its index unnamed
        is_words = not any(map(_NUMBER_OR_DATE.fullmatch, cells))
        # A row of data may hold an expected name, as when an arm's name is given for its column's.
        if cells and (is_words or not is_below_header):
            yield _Fit(len(wanted.intersection(map(folded, cells))), is_full, is_words, -index, len(cells))
        is_below_header = is_full and (is_words or is_below_header)


def _even_rows(file: TextFile) -> Iterator[Row]:
    """Empty cells past the header's end are harmless if every row has them. In a few, they mean shifted cells."""
    width = len(file.header)
    named = max(index for index, name in enumerate(file.header) if name) + 1
    first: tuple[int, Row] | None = None
    for number, row in islice(enumerate(_all_rows(file), 1), file.rows_above + 1, None):
        if not "".join(row).strip():
            continue
        first = first or (number, row)
        if len(row) < named or "".join(row[width:]).strip():
            raise _uneven(file, named, number, row)
        if max(len(row), width) != max(len(first[1]), width):
            raise _uneven(file, named, *(first if len(first[1]) > len(row) else (number, row)))
        yield row if len(row) == width else [*row, *[""] * width][:width]


def _uneven(file: TextFile, named: int, number: int, row: Row) -> TrueliftError:
    return TrueliftError(
        f"{file.path}, row {number:,}, has {len(row)} cell{'s' * (len(row) > 1)} where the header has {named}: "
        f"{quoted(file.delimiter.join(row))}. Complete or remove the row, "
        f"or put quotes around a value that holds {quoted(file.delimiter)}."
    )


def _head(path: Path, declared: Table) -> str:
    with _opened(path, declared) as file:
        head = file.read(_HEAD_CHARACTERS)
    if "\0" in head:
        raise _not_text(path, declared, "holds NUL bytes, so it is damaged or is not")
    return head


def _first_rows(head: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):  # under the wrong delimiter a quote may never close; the rows so far are the candidates
        for row in islice(csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True), _HEAD_ROWS):
            rows.append([cell.strip().strip("\ufeff\u200b") for cell in row])
    return rows


def _all_rows(file: TextFile) -> Iterator[Row]:
    if format_of(file.path) == "spreadsheet":
        yield from sheets_of(file.path, file.declared)[file.declared.sheet or ""]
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
    encoding = "utf-8-sig" if is_utf8(declared) else declared.encoding
    try:
        with (gzip.open if _is_zipped(path) else open)(path, "rt", encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise _not_text(path, declared, "is not") from None
    except (OSError, EOFError, zlib.error) as error:
        if getattr(error, "errno", None) in DISK_IS_FULL:  # in writing a copy
            raise
        raise TrueliftError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def _is_zipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _not_text(path: Path, declared: Table, verdict: str) -> TrueliftError:
    return TrueliftError(
        f"{path} {verdict} {declared.encoding or 'UTF-8'} text. Name its encoding with `encoding:` or --encoding "
        "(Windows saves windows-1252, utf-16 or utf-16-le). If it is not text, give it the right suffix, "
        "such as .xlsx, .parquet or .gz."
    )
