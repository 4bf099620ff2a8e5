"""Open files and DuckDB's own tables far enough to know their columns."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError, listing, near_miss, quoted
from truelift.spec import Table
from truelift.warehouse.embedded import delimited
from truelift.warehouse.embedded.delimited import TextFile
from truelift.warehouse.engine import Engine, QueryError
from truelift.warehouse.names import folded, matches
from truelift.warehouse.relations import Column, Family, OpenTable
from truelift.warehouse.templates import Sql, alias, identifier, render

if TYPE_CHECKING:
    from truelift.warehouse.embedded.engine import Embedded

_PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_ROWS_SAMPLED = 20_000
_FAMILIES: dict[str, Family] = {
    r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|DECIMAL\(\d+,0\)": "integer",
    r"DECIMAL\(.*\)": "decimal",
    r"FLOAT|DOUBLE": "float",
    r"BOOLEAN": "boolean",
    r"VARCHAR|ENUM\(.*\)": "text",
    r"DATE": "date",
    r"TIMESTAMP.* WITH TIME ZONE|TIMESTAMPTZ\w*": "instant",
    r"TIMESTAMP\w*": "timestamp",
}


@dataclass
class TextTable(OpenTable):
    """Delimited files, which `load` reads, or a relation of JSON. Every column is text, whatever it spells."""

    files: list[TextFile] = field(default_factory=list)

    def load(self, engine: "Embedded", columns: Iterable[Column]) -> Sql:
        """The rows. Text is parsed once, into a temporary table of the given columns."""
        raw, kept = Sql(f"{self.name}_text"), list(dict.fromkeys(columns))
        try:
            self._read_text(engine, raw, kept, tidy_all=False)
        except QueryError:
            if not self.files:
                raise
            # DuckDB's strict mode refuses mixed line ends; its lenient one would drop cells in silence.
            self._read_text(engine, raw, kept, tidy_all=True)
        return raw

    def _read_text(self, engine: "Embedded", raw: Sql, kept: list[Column], *, tidy_all: bool) -> None:
        layouts: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for index, file in enumerate(self.files):
            if tidy_all or not file.is_plain:
                file = delimited.write_tidy_copy(file, engine.scratch / f"{self.name}_{index}.csv")
            layouts.setdefault((file.delimiter, file.header), []).append(_as_pattern(file.path))
        scans = [
            {"paths": paths, "delimiter": delimiter, "cells": self._cells(header, paths[0], kept)}
            for (delimiter, header), paths in layouts.items()
        ]
        sql = render("files/load", name=raw, scans=scans, relation=self.relation, kept=kept, columns=self.columns)
        engine.rows(f"Reading {self.label}", sql)

    def _cells(self, header: Sequence[str], path: str, kept: list[Column]) -> list[Sql]:
        """Names for one file's cells, so that files with columns in another order line up."""
        if list(header) == [column.name for column in self.columns]:
            return [column.sql for column in self.columns]
        cells = [alias("unused", index) for index in range(len(header))]
        for column in kept:
            found = matches(column.name, header)
            if len(found) != 1:
                raise TrueliftError(f"{path} needs one column {quoted(column.name)}, like the other files.")
            cells[found[0]] = column.sql
        return cells


def open_files(engine: Engine, name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
    place = Path(declared.table or "").expanduser()
    label, paths = str(folder / place), _files_at(folder, place)
    formats = {_format_of(path) for path in paths}
    if len(formats) > 1:
        raise TrueliftError(f"{label} matches files of several formats ({listing(sorted(formats))}). Narrow it.")
    patterns = [_as_pattern(path) for path in paths]
    if formats == {"Parquet"}:
        scan = render("files/parquet", paths=patterns, partitioned=paths != [folder / place])
        return typed(engine, name, declared, label, scan)
    if formats == {"JSON"}:
        return _json(engine, name, label, declared, patterns, expected)
    files = [delimited.examine(path, declared, expected) for path in paths]
    columns = [Column(column, "text", alias("cell", index)) for index, column in enumerate(files[0].header)]
    return TextTable(name, label, declared, columns, Sql(), files)


def typed(engine: Engine, name: Sql, declared: Table, label: str, relation: Sql) -> OpenTable:
    described = engine.rows(f"Reading the columns of {label}", Sql(f"DESCRIBE SELECT * FROM {relation}"))
    columns = [Column(column, _family(kind), identifier(column)) for column, kind, *_ in described]
    return OpenTable(name, label, declared, columns, relation)


def _family(kind: str) -> Family:
    return next((family for pattern, family in _FAMILIES.items() if re.fullmatch(pattern, kind, re.DOTALL)), "other")


def _json(
    engine: Engine, name: Sql, label: str, declared: Table, paths: list[str], expected: Sequence[str]
) -> OpenTable:
    """Every value is read as text and parsed as in a CSV, because DuckDB's own guesses drop time zones."""
    keys: list[str] = []
    for sample in (_JSON_ROWS_SAMPLED, None):  # a key may first appear late in a log
        rows = engine.rows(f"Reading the keys of {label}", render("files/json_keys", paths=paths, sample=sample))
        keys = [key for (key,) in rows if key]
        if set(map(folded, expected)) <= set(map(folded, keys)):
            break
    if not keys:
        raise TrueliftError(f"{label} has no rows. It should hold one JSON object a line.")
    if len(keys) > delimited.MAX_COLUMNS:
        raise TrueliftError(f"{label} is past the limit of {delimited.MAX_COLUMNS:,} keys. Keep those you need.")
    columns = [Column(key, "text", alias("cell", index)) for index, key in enumerate(keys)]
    return TextTable(name, label, declared, columns, render("files/json", paths=paths, columns=columns))


def _files_at(folder: Path, place: Path) -> list[Path]:
    path = folder / place
    if re.match(r"[a-z][a-z0-9+]+:/", place.as_posix()):
        raise TrueliftError("Tables are read from local files, not from addresses. Download the file first.")
    try:
        if path.is_file():
            return [path]
        matched = glob.iglob(str(place), root_dir=folder, recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        found = path.rglob("*") if path.is_dir() else (folder / match for match in matched)
        files = sorted(file for file in found if file.is_file() and not file.name.startswith((".", "_", "~$")))
        neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() and not files else []
    except OSError as error:
        raise TrueliftError(f"Cannot read {quoted(path)}: {error.strerror}.") from None
    if files:
        return files
    if path.exists():
        raise TrueliftError(f"{path} holds no files to read. Name a file, or a folder of them.")
    closest = near_miss(path.name, neighbours)
    raise TrueliftError(
        f"{path} does not exist. " + (f"Did you mean {quoted(closest)}?" if closest else "Check the path.")
    )


def _format_of(path: Path) -> str:
    suffixes = [suffix.lower() for suffix in path.suffixes if suffix.lower() != ".gz"]
    if suffixes and suffixes[-1] in _PARQUET_SUFFIXES:
        return "Parquet"
    return "JSON" if suffixes and suffixes[-1] in _JSON_SUFFIXES else "text"


def _as_pattern(path: Path) -> str:
    """DuckDB reads every path as a glob, so `data [1].csv` has to be escaped."""
    return glob.escape(str(path))
