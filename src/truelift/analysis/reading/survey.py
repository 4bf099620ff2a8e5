"""What a table's columns look like, before any has a role. Only counts, and the names of groups, leave the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from truelift.analysis.reading.inputs import NAMED_LIKE_AN_ID
from truelift.errors import TrueliftError
from truelift.spec import Table
from truelift.warehouse.engine import Engine
from truelift.warehouse.keys import FIRST_ROWS
from truelift.warehouse.relations import Column, Family, OpenTable, RowFilter, Wanted
from truelift.warehouse.templates import Sql, alias

MAX_COLUMNS = 500
_COLUMNS_A_QUERY = 20  # each distinct count is a stage of its own on Trino
_SHAPES = ("filled", "distinct", "flags", "controls", "counted", "dated", "objects")
_MOST_KEYS = 60  # of one column of objects


@dataclass(frozen=True)
class Facts:
    """One column. The counts are of its first rows."""

    name: str
    key: str  # `revenue` for `properties.revenue`
    sql: Sql
    mark: Sql | None  # quicker to count than its text
    family: Family
    holds_numbers: bool
    is_serial: bool  # numbers that count the rows off
    filled: int
    distinct: int
    flags: int  # true or false in some spelling
    controls: int  # the word control
    counted: int  # five digits or more, as an epoch time has
    dated: int  # shaped like a date
    objects: int  # shaped like JSON

    @property
    def is_flag(self) -> bool:
        return 0 < self.flags == self.filled

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.filled


@dataclass(frozen=True)
class Group:
    """The rows that share one value."""

    label: str
    rows: int
    filled: dict[str, int]


@dataclass(frozen=True)
class Survey:
    engine: Engine
    table: OpenTable
    columns: list[Facts]
    rows: int  # of those looked at

    def named(self, name: str, role: str) -> Facts:
        column = self.table.require(name, role)
        if found := next((facts for facts in self.columns if facts.name == column.name), None):
            return found
        raise TrueliftError(f"The column {column.name!r} of {self.table.label} has a type that cannot be {role}.")

    def groups(self, by: Facts, others: Sequence[Facts] = (), *, limit: int, whole: bool = True) -> list[Group]:
        """The largest first. Unless `whole`, only the first rows of a warehouse's table are read."""
        sample = FIRST_ROWS if self.engine.is_remote and not whole else None
        names, marks = [other.mark or other.sql for other in others], {other.mark for other in others}
        sql = self.engine.render(
            "tally", relation=self.table.name, name=by.sql, others=names, marks=marks, sample=sample, limit=limit
        )
        return [
            Group(label, int(rows), {other.name: int(n) for other, n in zip(others, filled, strict=True)})
            for label, *filled, rows in self.engine.rows(f"Counting the values in {self.table.label}", sql)
        ]

    def varies_within(self, key: Facts, others: Sequence[Facts]) -> bool:
        """Whether rows with the same key differ, so that they are not just copies."""
        if key.is_unique or not others:
            return False
        names = [other.sql for other in others]
        sql = self.engine.render("variety", relation=self.table.name, key=key.sql, others=names, limit=FIRST_ROWS)
        return bool(self.engine.first(f"Comparing repeated rows in {self.table.label}", sql))


def survey(
    engine: Engine,
    name: Sql,
    declared: Table,
    expected: Sequence[str],
    experiment: tuple[str, str] | None = None,
    folder: Path = Path(),
    days: tuple[date | None, date | None] = (None, None),
) -> Survey:
    """With `experiment`, a column and an id, only that experiment's rows are looked at.

    `days` bound a warehouse table's `partition`.
    """
    table = engine.open(name, declared, folder, expected)
    flat = _survey_of(engine, table, _readable(table), experiment, folder, days)
    holding = {facts.name for facts in flat.columns if facts.objects > facts.filled / 2}
    holders = [column for column in table.columns if column.name in holding or column.family == "other"]
    named = [column for column in map(table.find, expected) if column and column.holder]
    if not (keys := [*named, *(key for holder in holders for key in table.inside(holder)[:_MOST_KEYS])]):
        return flat
    columns = [*(column for column in _readable(table) if column.name not in holding), *dict.fromkeys(keys)]
    return _survey_of(engine, replace(table, name=Sql(f"{name}_keys")), columns[:MAX_COLUMNS], experiment, folder, days)


def _survey_of(
    engine: Engine,
    table: OpenTable,
    columns: list[Column],
    experiment: tuple[str, str] | None,
    folder: Path,
    days: tuple[date | None, date | None],
) -> Survey:
    only = experiment and (table.require(experiment[0], "`experiment`"), experiment[1])
    rows = engine.read(table, columns, RowFilter(table, folder, engine.dialect, only))
    numbers = [column for column in columns if rows.holds_numbers(column)]
    serial = [column for column in numbers if rows.lookalike(column) == "ids"]
    wanted = [Wanted(alias("column", index), column, "label") for index, column in enumerate(columns)]
    marks = {c: alias("mark", index) for index, c in enumerate(columns) if c.is_number and not engine.is_remote}
    engine.bound(rows.relation([*wanted, *(Wanted(name, c, "mark") for c, name in marks.items())]), *days)
    counts: dict[str, int] = {}
    for first in range(0, len(wanted), _COLUMNS_A_QUERY):
        names = [want.name for want in wanted[first : first + _COLUMNS_A_QUERY]]
        sql = engine.render("survey", relation=table.name, names=names, limit=FIRST_ROWS)
        counts |= engine.records(f"Looking at the columns of {table.label}", sql)[0]
    if not counts["n"]:
        raise TrueliftError(f"{table.label} has no rows to look at{' between --start and --end' if any(days) else ''}.")

    def shapes(name: Sql) -> list[int]:
        return [counts[f"{shape}_{name}"] for shape in _SHAPES]

    facts = [
        Facts(c.name, c.key, w.name, marks.get(c), c.family, c in numbers, c in serial, *shapes(w.name))
        for c, w in zip(columns, wanted, strict=True)
    ]
    return Survey(engine, table, facts, counts["n"])


def _readable(table: OpenTable) -> list[Column]:
    """Of the types that are none of ours, such as lists, only an id's (a UUID) can be read as text."""
    columns = [c for c in table.columns if c.name and (c.family != "other" or NAMED_LIKE_AN_ID.fullmatch(c.name))]
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise TrueliftError(
            f"{table.label} has {len(columns):,} plain columns, and init takes from 1 to a limit of {MAX_COLUMNS}. "
            "Keep those you need, or write the spec by hand."
        )
    return columns
