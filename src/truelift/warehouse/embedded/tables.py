"""Open files and DuckDB's own tables far enough to know their columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from truelift.errors import TrueliftError, listing, quoted
from truelift.files import expanded
from truelift.spec import Exposures, Table
from truelift.warehouse.embedded import delimited
from truelift.warehouse.embedded.delimited import TextFile
from truelift.warehouse.embedded.paths import as_pattern, common_format, files_at
from truelift.warehouse.embedded.plain_columns import has_underscored_numbers
from truelift.warehouse.engine import Engine, QueryError
from truelift.warehouse.names import SUMMARY_WORDS, folded, matches
from truelift.warehouse.relations import Column, Family, OpenTable
from truelift.warehouse.templates import Sql, alias, identifier, render

if TYPE_CHECKING:
    from truelift.warehouse.embedded.engine import Embedded

_LAST_ROWS = 60  # room for a summary of each arm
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

Parsed = dict[Column, Family]


@dataclass
class TextTable(OpenTable):
    """Delimited files, which `load` reads, or a relation of JSON. Every column counts as text."""

    files: list[TextFile] = field(default_factory=list)
    parsed: Parsed = field(default_factory=dict)  # the columns that the last `load` did not leave as text

    def load(self, engine: "Embedded", columns: Iterable[Column], numbers: Collection[Column] = ()) -> Sql:
        """The rows, as a temporary table of the given columns. The text of `numbers` is not needed."""
        arm = self._arm_beside_labels()
        kept = list(dict.fromkeys([*columns, *([self.columns[0], arm] if arm else [])]))
        raw = Sql(f"{self.name}_text")
        self.parsed = self._plain_among([column for column in numbers if column != self.columns[0]])
        rows = self._read_quickest(engine, raw, kept)
        if arm:
            self._refuse_summary_rows(engine, raw, arm, rows)
        return raw

    def _plain_among(self, numbers: list[Column]) -> Parsed:
        if not (numbers and self.files and all(file.families for file in self.files)):
            return {}
        seen = [dict(zip(self._cells(file, numbers), file.families, strict=True)) for file in self.files]
        agreed = {c: seen[0][c.sql] for c in numbers if len({families[c.sql] for families in seen}) == 1}
        plain: Parsed = {column: family for column, family in agreed.items() if family != "text"}
        return {} if not plain or any(has_underscored_numbers(file.path) for file in self.files) else plain

    def _read_quickest(self, engine: "Embedded", raw: Sql, kept: list[Column]) -> int:
        try:
            return self._read(engine, raw, kept, tidy_all=False)
        except QueryError:
            if not self.files:
                raise
        if self.parsed:
            self.parsed = {}  # the text shows which cell did not fit, and whether it matters
            return self._read_quickest(engine, raw, kept)
        # DuckDB's strict mode refuses mixed line ends; its lenient one would drop cells in silence.
        return self._read(engine, raw, kept, tidy_all=True)

    def _read(self, engine: "Embedded", raw: Sql, kept: list[Column], *, tidy_all: bool) -> int:
        layouts: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        cells: dict[tuple[str, ...], list[Sql]] = {}
        for index, file in enumerate(self.files):
            cells[file.header] = self._cells(file, kept)
            if tidy_all or not file.is_plain:
                file = delimited.write_tidy_copy(file, engine.scratch / f"{self.name}_{index}.csv")
            layouts.setdefault((file.delimiter, file.header), []).append(as_pattern(file.path))
        families = {column.sql: family for column, family in self.parsed.items()}
        titles = {header: _titles(header, names, families) for header, names in cells.items()}
        scans = [
            {"paths": paths, "delimiter": delimiter, "cells": cells[header], "titles": titles[header]}
            for (delimiter, header), paths in layouts.items()
        ]
        values = {"scans": scans, "relation": self.relation, "kept": kept, "columns": self.columns, "parsed": families}
        return int(engine.first(f"Reading {self.label}", render("files/load", name=raw, **values)))

    def _arm_beside_labels(self) -> Column | None:
        """The arm's column, if a summary row could name a real arm there, and be labelled in the first column."""
        declared = self.declared
        if not isinstance(declared, Exposures) or declared.where or len(self.files) != 1:
            return None
        if not matches(declared.variant, [column.name for column in self.columns]):  # a key is found by loading
            return None
        arm = self.find(declared.variant)
        return None if arm == self.columns[0] else arm

    def _refuse_summary_rows(self, engine: Engine, raw: Sql, arm: Column, rows: int) -> None:
        purpose = f"Looking for summary rows in {self.label}"
        values = {"relation": raw, "lead": self.columns[0].sql, "arm": arm.sql, "tail": rows - _LAST_ROWS}
        label = engine.first(purpose, render("files/summary_row", label=None, pattern=SUMMARY_WORDS, **values))
        if label and engine.first(purpose, render("files/summary_row", label=label, pattern=SUMMARY_WORDS, **values)):
            raise TrueliftError(
                f"{self.label} has a summary row, {quoted(label)}, which would count as a unit. "
                "Remove it, or say which rows to keep with `where` in a spec."
            )

    def _cells(self, file: TextFile, kept: list[Column]) -> list[Sql]:
        """Names for one file's cells, so that files with columns in another order line up."""
        header, path = file.header, file.path
        if list(header) == [column.name for column in self.columns]:
            return [column.sql for column in self.columns]
        cells = [alias("unused", index) for index in range(len(header))]
        for column in kept:
            found = matches(column.name, header)
            if len(found) != 1:
                raise TrueliftError(f"{path} needs one column {quoted(column.name)}, like the other files.")
            cells[found[0]] = column.sql
        return cells


def _titles(header: Sequence[str], cells: list[Sql], parsed: Collection[Sql]) -> list[tuple[Sql, str]]:
    """Enough of the header to know it again among the rows."""
    return [(cell, title) for cell, title in zip(cells, header, strict=True) if title and cell not in parsed][:8]


def open_files(engine: "Embedded", name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
    place = expanded(declared.table or "")
    label, paths = str(folder / place), files_at(folder, place)
    match common_format(label, paths):
        case "Parquet":
            scan = render("files/parquet", paths=list(map(as_pattern, paths)), partitioned=paths != [folder / place])
            return _checked_parquet(engine, typed(engine, name, declared, label, scan), paths, expected)
        case "JSON":
            patterns = [as_pattern(_in_utf8(engine, path, declared)) for path in paths]
            return _json(engine, name, label, declared, patterns, expected)
    files = [delimited.examine(path, declared, expected) for path in paths]
    columns = [Column(column, "text", alias("cell", index)) for index, column in enumerate(files[0].header)]
    return TextTable(name, label, declared, columns, Sql(), files)


def as_written(table: OpenTable, names: Collection[str]) -> OpenTable:
    """DuckDB calls a second `v` or `V` `V_1`, which would leave the first to answer to both names."""
    columns = [
        replace(column, name=stem) if column.name not in names and stem in names else column
        for column in table.columns
        for stem in [re.sub(r"_\d+$", "", column.name)]
    ]
    return replace(table, columns=columns)


def _checked_parquet(engine: Engine, table: OpenTable, paths: list[Path], expected: Sequence[str]) -> OpenTable:
    """Where some files lack a column, their rows would read as empty in it, and so be lost."""
    if len(paths) == 1 and not any(re.search(r"_\d+$", column.name) for column in table.columns):
        return table
    sql = render("files/parquet_names", paths=list(map(as_pattern, paths)))
    files_with = {name: int(count) for name, count in engine.rows(f"Comparing the columns in {table.label}", sql)}
    table = as_written(table, files_with)
    for column in filter(None, [table.find(name) or table.find(name.partition(".")[0]) for name in expected]):
        holders = sum(count for name, count in files_with.items() if name.lower() == column.name.lower())
        if 0 < holders < len(paths):
            raise TrueliftError(
                f"Only {holders:,} of the {len(paths):,} files of {table.label} have the column "
                f"{quoted(column.name)}. Narrow the files, or combine them in a `sql:` query."
            )
    return table


def typed(engine: Engine, name: Sql, declared: Table, label: str, relation: Sql) -> OpenTable:
    described = engine.rows(f"Reading the columns of {label}", Sql(f"DESCRIBE SELECT * FROM {relation}"))
    columns = [Column(column, _family(kind), identifier(column)) for column, kind, *_ in described]
    return OpenTable(name, label, declared, columns, relation)


def _family(kind: str) -> Family:
    return next((family for pattern, family in _FAMILIES.items() if re.fullmatch(pattern, kind, re.DOTALL)), "other")


def _in_utf8(engine: "Embedded", path: Path, declared: Table) -> Path:
    delimited.require_text(path, declared)
    if delimited.is_utf8(declared):
        return path
    return delimited.write_utf8_copy(path, declared, engine.scratch / f"{uuid4()}.json")


def _json(
    engine: Engine, name: Sql, label: str, declared: Table, paths: list[str], expected: Sequence[str]
) -> OpenTable:
    """Every value is read as text and parsed as in a CSV, because DuckDB's own guesses drop time zones."""
    keys: list[str] = []
    for sample in (_JSON_ROWS_SAMPLED, None):  # a key may first appear late in a log
        rows = engine.rows(f"Reading the keys of {label}", render("files/json_keys", paths=paths, sample=sample))
        keys = [key for (key,) in rows if key]
        known = set(map(folded, keys))
        if all({folded(wanted), folded(wanted.partition(".")[0])} & known for wanted in expected):
            break
    if not keys:
        raise TrueliftError(f"{label} has no rows. It should hold one JSON object a line.")
    if len(keys) > delimited.MAX_COLUMNS:
        raise TrueliftError(f"{label} is past the limit of {delimited.MAX_COLUMNS:,} keys. Keep those you need.")
    for wanted in expected:
        if len(twins := [key for key in keys if folded(key) == folded(wanted)]) > 1:
            raise TrueliftError(f"{label} spells one key in several ways: {listing(twins)}. Use one throughout.")
    columns = [Column(key, "text", alias("cell", index)) for index, key in enumerate(keys)]
    return TextTable(name, label, declared, columns, render("files/json", paths=paths, columns=columns))
