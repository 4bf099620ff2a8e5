"""A user's table, and the relation with our own column names and types that the templates read in its place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.spec import Table
from truelift.warehouse.names import folded, matches
from truelift.warehouse.templates import Sql

if TYPE_CHECKING:
    from truelift.warehouse.engine import Engine
    from truelift.warehouse.user_sql import Condition

Kind = Literal["id", "text_id", "label", "number", "mark", "time", "constant"]
Lookalike = Literal["ids", "durations"]
# What the types of every engine come down to.
Family = Literal["integer", "decimal", "float", "boolean", "text", "date", "timestamp", "instant", "other"]

EXPERIMENTS_LISTED = 1000


@dataclass(frozen=True)
class Column:
    name: str
    family: Family
    sql: Sql
    holder: "Column | None" = None  # the column of objects that this is a key of

    @property
    def stored(self) -> "Column":
        """The table's own column that this is read from."""
        return self.holder.stored if self.holder else self

    @property
    def key(self) -> str:
        """`revenue` for `properties.revenue`."""
        return self.name.removeprefix(f"{self.holder.name}.") if self.holder else self.name

    @property
    def is_number(self) -> bool:
        return self.family in ("integer", "decimal", "float", "boolean")


@dataclass
class OpenTable:
    """A table whose columns are known and whose rows have not been read."""

    name: Sql  # ours
    label: str  # the user's, for messages
    declared: Table
    columns: list[Column]
    relation: Sql  # what stands after FROM
    inside: Callable[[Column], list[Column]] = field(default=lambda _: [], kw_only=True)  # a column's keys

    def find(self, name: str) -> Column | None:
        columns = self.candidates(name)
        found = matches(name, [column.name for column in columns])
        if len(found) > 1:
            raise TrueliftError(f"{self.label} has {len(found)} columns named {quoted(name)}. Rename all but one.")
        return columns[found[0]] if found else None

    def require(self, name: str, role: str) -> Column:
        if column := self.find(name):
            return column
        choices = suggestion(name, [column.name for column in self.candidates(name) if column.name])
        raise TrueliftError(f"{self.label} has no column {quoted(name)} ({role}). {choices}")

    def candidates(self, name: str) -> list[Column]:
        """The table's columns or, for a name that goes on past one of them with a dot, the keys in that."""
        columns = self.columns
        while "." in name and not matches(name, [column.name for column in columns]):
            holders = (column for column in columns if folded(name).startswith(f"{folded(column.name)}."))
            if not (keys := next(filter(None, map(self.inside, holders)), None)):
                break
            columns = keys
        return columns


@dataclass(frozen=True)
class Wanted:
    """A column and how to read it. A `time` gives both `ts`, in UTC, and `day`, in the spec's zone.

    A `label` is trimmed text, and may be the empty string. A `constant` is in no table, and is its `sql`.
    A `mark` only tells, by NULL, where a local column of a number type is empty.
    """

    name: Sql
    column: Column
    kind: Kind


@dataclass(frozen=True)
class Relation:
    name: Sql
    label: str
    columns: dict[Sql, Family] = field(hash=False)  # what each was read from
    is_dated: bool = False  # its times are whole days
    unguarded: frozenset[Sql] = frozenset()  # these are there as raw_<name> too, with NaN and infinity left in

    @classmethod
    def of(cls, table: OpenTable, wanted: Sequence[Wanted], *, is_dated: bool) -> "Relation":
        columns: dict[Sql, Family] = {
            want.name: "text" if want.kind == "text_id" else want.column.family for want in wanted
        }
        return cls(table.name, table.label, columns, is_dated)

    @property
    def values(self) -> list[Sql]:
        return [name for name in self.columns if name.startswith("value_")]


class RowFilter:
    """A table's `where`, and the experiment to pick from it. Names are checked before any row is read."""

    def __init__(
        self, table: OpenTable, folder: Path, dialect: str, experiment: tuple[Column, str] | None = None
    ) -> None:
        self.experiment = experiment
        self.condition: Condition | None = None
        self.named: dict[str, Column] = {}
        self.partition = table.require(table.declared.partition, "`partition`") if table.declared.partition else None
        if table.declared.where:
            from truelift.warehouse import user_sql

            of_text = [column.name for column in table.columns if column.family == "text"]
            self.condition = user_sql.Condition(table.declared.where, dialect, folder, table.label, of_text)
            role = "in `where`; text there goes in 'single' quotes"
            self.named = {name: table.require(name, role) for name in self.condition.columns}

    @property
    def columns(self) -> list[Column]:
        return [*self.named.values(), *(self.experiment[:1] if self.experiment else ())]


class Rows(Protocol):
    """The rows of a table that a filter keeps."""

    def holds_numbers(self, column: Column) -> bool:
        """Whether the column reads as numbers."""

    def lookalike(self, column: Column) -> Lookalike | None:
        """What the column holds, if that only looks like a metric."""

    def relation(self, wanted: Sequence[Wanted]) -> Relation: ...


def unknown_experiment(engine: "Engine", table: OpenTable, relation: Sql, label: Sql, experiment: str) -> TrueliftError:
    sql = engine.render("distinct", value=label, relation=relation, limit=EXPERIMENTS_LISTED)
    known = [name for (name,) in engine.run_native("Listing the experiments", sql).rows]
    return TrueliftError(
        f"{table.label} has no rows for the experiment {quoted(experiment)}. {suggestion(experiment, known)}"
    )
