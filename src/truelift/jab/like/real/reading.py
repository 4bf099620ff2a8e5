"""A real table: how its file is written, a few counts over all of it, and samples of its rows."""

import gzip
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from truelift.documents import validated
from truelift.errors import TrueliftError, quoted
from truelift.jab.folder.storage import Document
from truelift.jab.inputs import suffix_of
from truelift.jab.like.model.shapes import MAX_COLUMNS
from truelift.jab.tables.table import Column
from truelift.spec import Spec, Table
from truelift.stats.arrays import Floats
from truelift.warehouse.embedded.engine import Embedded
from truelift.warehouse.embedded.paths import files_at, format_of
from truelift.warehouse.embedded.spellings import Reader, spelled
from truelift.warehouse.embedded.tables import TextTable
from truelift.warehouse.templates import BLANKS, Sql, alias, fragment

_SAMPLE_ROWS = 100_000
_SAMPLE_CELLS = 2_000_000
_PEEK_ROWS = 3_000
_HEAD_CHARACTERS = 200_000
_LOOKS_NUMERIC = re.compile(r"[^\w]{0,3}([A-Z]{1,2}\W\s?)?\d[\d.,\s'’]*([eE][-+]?\d+)?\s?\W{0,2}")
_IS_CODE = re.compile(r"0\d+|\d{16,}")
_ALL = Sql("TRUE")


def open_engine() -> Embedded:
    stand_in = {"id": "like", "exposures": {"table": "unknown", "variant": "unknown"}, "control": "unknown"}
    return Embedded(Spec.model_validate(stand_in))


@dataclass(frozen=True)
class KeyCounts:
    filled: int
    distinct: int

    @property
    def is_unique(self) -> bool:
        """A few repeats are dirt, which a clean miniature leaves out."""
        return self.distinct >= 0.95 * self.filled


class RealTable:
    def __init__(self, engine: Embedded, index: int, path: Path, options: Document) -> None:
        self.path, self._engine, self._name = path, engine, alias("real", index)
        self._declared = validated(Table, {"table": str(path), **options}, "options")
        self._table = table = engine.open(self._name, self._declared, Path(), ())
        self._columns = {column.name: column for column in table.columns}
        if len(self._columns) > MAX_COLUMNS:
            raise TrueliftError(f"{path} is past the limit of {MAX_COLUMNS} columns for --like. Keep those you need.")
        for column in (column for column in table.columns if self._columns[column.name] is not column):
            raise TrueliftError(f"{path} has two columns named {quoted(column.name)}. Rename one.")
        self.names = list(self._columns)
        self._relation = table.load(engine, table.columns) if isinstance(table, TextTable) else table.relation
        self._sample = Sql(f"{self._name}_sample")
        self._text_file = table.files[0] if isinstance(table, TextTable) and table.files else None
        self._keys: dict[str, Sql] = {}
        self.rows = int(self._ask("row_count", self._relation)[0][0])
        if not self.rows:
            raise TrueliftError(f"{path} has no rows.")
        self.most_rows = min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(self.names))
        self.format = format_of(files_at(Path(), Path(path))[0])

    @cached_property
    def peek(self) -> dict[str, Column]:
        """Enough rows to tell which columns may be keys."""
        self._take(_ALL, self.rows // _PEEK_ROWS + 1)
        return self.sampled_texts()

    def refuse_a_row_of_units(self) -> None:
        """A first row with no number in it, but with words where the other rows have numbers."""
        values = [self._text(name) for name in self.names]
        first = self._fetch(values, Sql(f"(SELECT * FROM {self._relation} LIMIT 1)"))
        cells = {name: text for name, (text,) in zip(self.names, first, strict=True) if text.upper() not in BLANKS}
        if any(map(_LOOKS_NUMERIC.fullmatch, cells.values())):
            return
        for name, cell in cells.items():
            filled = [text for text in self.peek[name] if text.upper() not in BLANKS]
            if filled.count(cell) <= 1 and sum(map(bool, map(_LOOKS_NUMERIC.fullmatch, filled))) > 0.9 * len(filled):
                raise TrueliftError(
                    f"{self.path} seems to have a row of units or a second header: the column {quoted(name)} holds "
                    f"numbers, but begins with {quoted(cell)}. Remove that row."
                )

    def key_counts(self, name: str) -> KeyCounts:
        return KeyCounts(*self._ask("key_counts", self._key(name), self._relation)[0])

    def shared_keys(self, name: str, other: "RealTable", other_name: str) -> int:
        theirs = (other._key(other_name), other._relation)
        return int(self._ask("shared_keys", self._key(name), self._relation, *theirs)[0][0])

    def highest_number(self, name: str) -> int:
        """The largest number in which a value of the whole column ends."""
        return int(self._ask("highest_number", self._text(name), self._relation)[0][0] or 0)

    def sample_rows(self) -> None:
        self._take(_ALL, (self.rows - 1) // self.most_rows + 1)

    def sample_keys(self, name: str, one_in: int, *, thinned: int) -> None:
        """Take the rows of some keys, so that rows for each key and joins survive sampling."""
        self._take(fragment("files/sampling", "some_keys", self._key(name), one_in), thinned)

    def sample_joined(self, name: str, parent: "RealTable", parent_name: str, *, thinned: int) -> None:
        theirs = (parent._key(parent_name), parent._sample)
        self._take(fragment("files/sampling", "keys_among", self._key(name), *theirs), thinned)

    def sampled_texts(self) -> dict[str, Column]:
        return dict(zip(self.names, self._fetch([self._text(name) for name in self.names]), strict=True))

    def sampled_keys(self, name: str) -> Column:
        """In one spelling, whatever each table made of them."""
        return self._fetch([self._key(name)])[0]

    def sampled_numbers(self, name: str, texts: Column) -> tuple[Floats, str] | None:
        """The numbers as they are written, with NaN for any other cell, and their decimal mark."""
        is_blank = np.isin(texts, [text for text in set(texts) if text.upper() in BLANKS])
        peek = texts[~is_blank][:: len(texts) // 500 + 1].tolist()
        likely = [text for text in peek if _LOOKS_NUMERIC.fullmatch(text)]
        if len(likely) <= len(peek) / 2 or any(map(_IS_CODE.fullmatch, likely)):
            return None
        may_group = bool(self._text_file and self._text_file.may_group_with_points)
        marks = {",": "decimal_comma", ".": "decimal_point"}
        text = spelled("without_percent", self._text(name))
        readings = {
            mark: np.array(self._ask("cells", spelled(marks[mark], text), self._sample), dtype=float)[:, 0]
            for mark in (",." if may_group else ".,")
            if mark == "." or may_group or any("," in text for text in likely)
        }
        mark = max(readings, key=lambda mark: np.isfinite(readings[mark]).sum())
        return (readings[mark], mark) if np.isfinite(readings[mark]).sum() > (~is_blank).sum() / 2 else None

    @cached_property
    def types(self) -> dict[str, str]:
        """Of a Parquet file's columns."""
        if isinstance(self._table, TextTable):
            return {}
        described = self._engine.rows(f"Reading {self.path}", Sql(f"DESCRIBE SELECT * FROM {self._relation}"))
        return {name: kind for name, kind, *_ in described}

    def file(self) -> Document:
        """How the file is written, in the keys of a spec."""
        if self.format == "Parquet":
            return {"suffix": ".parquet"}
        if self._text_file is None:
            return {"suffix": ".jsonl" if suffix_of(self.path) in ("", ".csv") else suffix_of(self.path)}
        file = self._text_file
        if self.format == "spreadsheet":
            return {"suffix": ".xlsx", "sheet": file.declared.sheet, "title_rows": file.rows_above}
        encoding = self._declared.encoding or "utf-8"
        with (gzip.open if file.path.suffix.lower() == ".gz" else open)(
            file.path, "rt", encoding=encoding, newline=""
        ) as opened:
            head = opened.read(_HEAD_CHARACTERS)
        return {
            "suffix": suffix_of(file.path),
            "separator": file.delimiter,
            "quotes": _quoting(head.lstrip("\ufeff").splitlines()[file.rows_above :], file.delimiter),
            "newline": "\r\n" if head.partition("\n")[0].endswith("\r") else "\n",
            "encoding": "utf-8-sig" if encoding == "utf-8" and head.startswith("\ufeff") else encoding,
            "title_rows": file.rows_above,
        }

    def _text(self, name: str) -> Sql:
        return spelled("filled", self._columns[name].sql)

    def _key(self, name: str) -> Sql:
        if name not in self._keys:
            column = self._columns[name]
            self._keys[name] = Reader(self._engine, self._table, self._relation, column, column.sql).text_id()
        return self._keys[name]

    def _take(self, condition: Sql, one_in: int) -> None:
        self._ask("sample", self._sample, self._relation, condition, one_in)

    def _fetch(self, values: list[Sql], relation: Sql | None = None) -> list[Column]:
        rows = self._ask("cells", [Sql(f"COALESCE({value}, '')") for value in values], relation or self._sample)
        return list(np.array(rows, dtype=object).reshape(len(rows), len(values)).T)

    def _ask(self, macro: str, *arguments: object) -> list[tuple[int, ...]]:
        rows = self._engine.rows(f"Looking at {self.path}", fragment("files/sampling", macro, *arguments))
        return list(rows)  # type: ignore[arg-type]


def _quoting(lines: list[str], separator: str) -> str:
    if not lines or not (lines[0].startswith('"') and lines[0].endswith('"')):
        return "as_needed"
    unquoted = (re.sub(r'"[^"]*"', "", line).replace(separator, "") for line in lines[1:-1])
    return "text" if any(re.search(r"\d", rest) for rest in unquoted) else "all"
