"""Tables on disk. A file is written back the way it was read, so that only a stone's work differs."""

import csv
import gzip
import io
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from truelift.errors import TrueliftError, quoted
from truelift.jab.inputs import files_of, may_be_prefix
from truelift.jab.tables.plink import write_fileset
from truelift.jab.tables.records import json_lines, write_workbook
from truelift.jab.tables.styles import Style
from truelift.jab.tables.table import Aim, Column, Table, cells, is_numeric

MAX_BYTES = 500_000_000
_SEPARATORS = ",;\t|"
_TABBED = (".tsv", ".tab")
_EMPTY = {"", "na", "n/a", "#n/a", "nan", "null"}
_NAMES_FIRST = "The first line must name every column: remove any title or second header."
# Leading zeros and very long integers mark an identifier, which stays text.
_NUMBER = re.compile(r"[+-]?(?!0\d|\d{16,}$)((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)", re.IGNORECASE | re.ASCII)

Cells = Callable[[Column], list[str]]


@dataclass(frozen=True)
class Layout:
    """How a file spelled its table."""

    separator: str = ","
    newline: str = "\n"
    decimal: str = "."
    quotes_text: bool = False
    quotes_numbers: bool = False
    spellings: dict[str, dict[Any, str]] = field(default_factory=dict)
    """The text of each number that was read."""
    styles: Mapping[str, Style] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
    """In a file that is not text."""
    suffix: str = ".csv"
    encoding: str = "utf-8"
    title_rows: int = 0
    sheet: str = "Sheet1"
    phenotype: str = ""
    """Of a table of genotypes, which is written as a PLINK fileset if its path is a prefix."""

    def holds_numbers(self, name: str) -> bool:
        return name in self.spellings or self.styles.get(name, Style()).holds_numbers

    def suited_to(self, suffix: str) -> "Layout":
        """With the separator that a file of this suffix calls for."""
        if (suffix in _TABBED) == self.suffix.startswith(_TABBED):
            return self
        return replace(self, separator="\t" if suffix in _TABBED else ",")


def read_table(path: Path) -> tuple[Table, Layout]:
    if not path.exists() and files_of(path):
        raise TrueliftError(f"{path} is a prefix, and by hand a stone lands only on a table. Use `sweep` or a round.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TrueliftError(f"{path} is past the limit of {MAX_BYTES:,} bytes for stones. Use a sample.")
        if path.suffix.lower() == ".parquet":
            return _read_parquet(path)
        return _parse(path.read_bytes().decode("utf-8-sig"), path)
    except UnicodeDecodeError:
        raise TrueliftError(f"{path} is not UTF-8 text. Save it as a UTF-8 CSV file.") from None
    except csv.Error as error:
        raise TrueliftError(f"{path} is not a CSV table: {error}.") from None
    except OSError as error:
        raise TrueliftError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def require_readable_amounts(table: Table, aim: Aim, path: Path) -> None:
    """Refuse a column of amounts that one odd cell has turned into text: stones would take it for labels."""
    for name in (aim.outcome, *aim.features):
        if name not in table or is_numeric(table[name]):
            continue
        texts = [text.strip() for text in table[name] if text.strip().lower() not in _EMPTY]
        if len(set(filter(_NUMBER.fullmatch, texts))) > max(len(texts) / 4, 2):
            odd = next(text for text in texts if not _NUMBER.fullmatch(text))
            raise TrueliftError(
                f"{path}: the column {quoted(name)} holds numbers, but {quoted(odd)} is not a plain one. "
                "Write it like -1234.5, or leave the cell empty."
            )


def write_table(path: Path, table: Table, layout: Layout | None = None, cells_of: Cells = cells) -> None:
    """In the format that the path's suffix names."""
    layout, suffix = layout or Layout(), Path(path.name.lower().removesuffix(".gz")).suffix
    if layout.phenotype and may_be_prefix(path):
        return write_fileset(path.with_name(path.name.removesuffix(".bed")), table, layout.phenotype)
    if suffix == ".parquet":
        return _write_parquet(path, table, layout, cells_of)
    if suffix == ".xlsx":
        return write_workbook(path, table, layout.types, layout.sheet, layout.title_rows)
    layout = layout.suited_to(suffix)
    text = json_lines(table, layout.types) if suffix in (".jsonl", ".ndjson") else _text(table, layout, cells_of)
    content = text.encode(layout.encoding, "replace")
    path.write_bytes(gzip.compress(content, 1, mtime=0) if path.suffix.lower() == ".gz" else content)
    return None


def _parse(text: str, path: Path) -> tuple[Table, Layout]:
    header_line = next((line for line in io.StringIO(text, newline="") if line.strip(_SEPARATORS + " \r\n")), "")
    separator = max(_SEPARATORS, key=re.sub(r'"[^"]*"', "", header_line).count)
    if separator not in header_line and path.suffix.lower() != ".csv":
        separator = " "
    header, *rows = _rows(text, separator, path)
    has_decimal_commas = separator == ";" and re.search(r"(?m)(^|;)-?\d+,\d+(;|\r?$)", text)
    layout = Layout(
        separator=separator,
        newline="\r\n" if header_line.endswith("\r\n") else "\n",
        decimal="," if has_decimal_commas else ".",
        quotes_text=header_line.startswith('"') and header_line.rstrip().endswith('"'),
        suffix=path.suffix.lower(),
    )
    table = {}
    for name, texts in zip(header, zip(*rows, strict=True), strict=True):
        table[name] = _column(texts, layout.decimal)
        if is_numeric(table[name]):
            layout.spellings[name] = dict(zip(_keys(table[name]), texts, strict=True))
    return table, layout


def _rows(text: str, separator: str, path: Path) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    rows: list[list[str]] = []
    for row in reader:
        if not any(cell.strip() for cell in row):
            continue
        if rows and len(row) != len(rows[0]):
            raise TrueliftError(
                f"{path}, line {reader.line_num}: {len(row)} cells under a header of {len(rows[0])}. " + _NAMES_FIRST
            )
        rows.append(row)
    if len(rows) < 2 or all(map(_NUMBER.fullmatch, rows[0])):
        raise TrueliftError(f"{path} is not a table: it needs a line of column names, then rows.")
    if rows[0].count("") > 1:
        raise TrueliftError(f"{path} has columns with no name. {_NAMES_FIRST}")
    if repeated := [name for name in rows[0] if rows[0].count(name) > 1]:
        raise TrueliftError(f"{path} has two columns named {quoted(repeated[0])}. Rename one.")
    return rows


def _column(texts: Sequence[str], decimal: str) -> Column:
    numbers = []
    for text in texts:
        bare = text.strip().replace(decimal, ".").replace("−", "-")
        if _NUMBER.fullmatch(bare):
            numbers.append(float(bare))
        elif bare.lower() in _EMPTY:
            numbers.append(np.nan)
        else:
            return np.array(texts, dtype=object)
    return np.array(numbers)


def _keys(column: Column) -> list[float | None]:
    return [value if value == value else None for value in column.tolist()]


def _text(table: Table, layout: Layout, cells_of: Cells) -> str:
    columns = [_spelled(name, column, cells_of(column), layout) for name, column in table.items()]
    titles = [["Miniature", *[""] * (len(table) - 1)]] * layout.title_rows
    lines = [*titles, _quoted(list(table), layout), *zip(*columns, strict=True)]
    return layout.newline.join(map(layout.separator.join, lines)) + layout.newline


def _spelled(name: str, column: Column, texts: list[str], layout: Layout) -> list[str]:
    style = layout.styles.get(name, Style(holds_numbers=is_numeric(column)))
    texts = replace(style, holds_numbers=style.holds_numbers or is_numeric(column)).spell(texts, layout.decimal)
    if not is_numeric(column):
        return _quoted(texts, layout)
    if known := layout.spellings.get(name):
        return list(map(known.get, _keys(column), texts))
    if layout.quotes_numbers or layout.separator in (layout.decimal, style.thousands):
        return _quoted(texts, replace(layout, quotes_text=layout.quotes_numbers))
    return texts


def _quoted(texts: list[str], layout: Layout) -> list[str]:
    """Quote text by column: the csv module cannot quote all text and yet keep a number's spelling."""
    special = frozenset(layout.separator + '"\r\n')
    if not layout.quotes_text and special.isdisjoint("".join(texts)):
        return texts
    return [
        text if not layout.quotes_text and special.isdisjoint(text) else '"' + text.replace('"', '""') + '"'
        for text in texts
    ]


def _read_parquet(path: Path) -> tuple[Table, Layout]:
    import duckdb

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as database:
        as_text = Path(scratch, "table.csv")
        try:
            relation = database.read_parquet(str(path))
            relation.write_csv(str(as_text), header=True)
        except duckdb.Error:
            raise TrueliftError(f"{path} is not a Parquet file. Check what wrote it.") from None
        table, layout = _parse(as_text.read_bytes().decode(), path)
        types = dict(zip(relation.columns, map(str, relation.types), strict=True))
    return table, replace(layout, types=types)


def _write_parquet(path: Path, table: Table, layout: Layout, cells_of: Cells) -> None:
    import duckdb

    known = layout.types
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as database:
        as_text = Path(scratch, "table.csv")
        write_table(as_text, table, Layout(spellings=layout.spellings if known else {}), cells_of)
        texts = database.read_csv(str(as_text), columns=dict.fromkeys(table, "VARCHAR"), header=True, auto_detect=False)
        columns = []
        for position, (name, column) in enumerate(table.items(), 1):
            text = duckdb.SQLExpression(f"#{position}")
            typed = text.cast(duckdb.sqltype("DOUBLE" if is_numeric(column) else "VARCHAR"))
            if name in known and is_numeric(column) == layout.holds_numbers(name):
                # A stone may put a value past the range of the column's type, or a label outside its list.
                with suppress(duckdb.ConversionException):
                    original = text.cast(duckdb.sqltype(known[name]))
                    texts.select(original.isnull()).distinct().fetchall()
                    typed = original
            columns.append(typed.alias(name))
        texts.select(*columns).write_parquet(str(path))
