"""Turn an open table into a relation with our own column names and types, which the analysis templates read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.warehouse import spellings
from truelift.warehouse.engine import Engine
from truelift.warehouse.spellings import Reader, spelled
from truelift.warehouse.tables import Column, OpenTable
from truelift.warehouse.templates import Sql, alias, identifier, literal, render

if TYPE_CHECKING:
    from truelift.warehouse.user_sql import Condition

Kind = Literal["id", "text_id", "arm", "label", "number", "time"]
_EXPERIMENTS_LISTED = 1000


@dataclass(frozen=True)
class Wanted:
    """A column and how to read it. A `time` gives both `ts`, in UTC, and `day`, in the spec's zone."""

    name: Sql
    column: Column
    kind: Kind


@dataclass(frozen=True)
class Relation:
    name: Sql
    label: str
    columns: frozenset[str]
    is_dated: bool = False  # its times are whole days
    integers: frozenset[str] = field(default_factory=frozenset)


class RowFilter:
    """A table's `where`, and the experiment to pick from it. Names are checked before any row is read."""

    def __init__(self, table: OpenTable, folder: Path, experiment: tuple[Column, str] | None = None) -> None:
        self.experiment = experiment
        self.condition: Condition | None = None
        self.named: dict[str, Column] = {}
        if table.declared.where:
            from truelift.warehouse import user_sql

            self.condition = user_sql.Condition(table.declared.where, folder, table.label)
            role = "in `where`; text there goes in 'single' quotes"
            self.named = {name: table.require(name, role) for name in self.condition.columns}

    @property
    def columns(self) -> list[Column]:
        return [*self.named.values(), *(self.experiment[:1] if self.experiment else ())]


class Rows:
    """The rows that a filter keeps. Only they are parsed, so junk in a row left out does no harm."""

    def __init__(self, engine: Engine, table: OpenTable, columns: Sequence[Column], only: RowFilter) -> None:
        self._engine, self._table = engine, table
        columns = list(dict.fromkeys([*columns, *only.columns]))
        self._relation = table.load(engine, columns)
        self._values = {column: column.sql for column in columns}
        if only.experiment:
            self._keep_experiment(*only.experiment)
        if only.condition:
            self._keep_where(only.condition, only.named)

    def reader(self, column: Column) -> Reader:
        return Reader(self._engine, self._table, self._relation, column, self._values[column])

    def relation(self, wanted: Sequence[Wanted]) -> Relation:
        expressions: dict[Sql, Sql] = {}
        is_dated = False
        for want in wanted:
            if want.kind == "time":
                time = self.reader(want.column).time()
                expressions |= {Sql("ts"): time.utc, Sql("day"): Sql(f"CAST({time.local} AS DATE)")}
                is_dated = time.is_date
            else:
                expressions[want.name] = self._expression(want)
        # Parsing text is too slow to do again in each query.
        stored = self._table.is_untyped or any(
            want.kind in ("number", "time") and spellings.is_text(want.column) for want in wanted
        )
        self._create(self._table.name, expressions, stored=stored)
        if self._table.is_untyped:
            self._engine.rows(f"Freeing the text of {self._table.label}", Sql(f"DROP TABLE {self._table.name}_text"))
        integers = frozenset(want.name for want in wanted if want.kind == "id" and spellings.is_integer(want.column))
        return Relation(self._table.name, self._table.label, frozenset(expressions), is_dated, integers)

    def _expression(self, want: Wanted) -> Sql:
        reader = self.reader(want.column)
        if want.kind == "id" and spellings.is_integer(want.column):
            return self._values[want.column]
        if want.kind in ("id", "text_id"):
            return reader.text_id()
        if want.kind == "number":
            return reader.number()
        return spelled("arm", reader.label()) if want.kind == "arm" else reader.label()

    def _keep_experiment(self, column: Column, experiment: str) -> None:
        reader = self.reader(column)
        condition = Sql(f"{reader.label()} = {literal(experiment)}")
        if reader.example(condition) is None:
            sql = render("files/distinct", value=reader.label(), relation=self._relation, limit=_EXPERIMENTS_LISTED)
            known = [name for (name,) in self._engine.rows("Listing the experiments", sql)]
            problem = f"{self._table.label} has no rows for the experiment {quoted(experiment)}."
            raise TrueliftError(f"{problem} {suggestion(experiment, known)}")
        self._narrow("experiment", {}, [condition])

    def _keep_where(self, condition: "Condition", named: dict[str, Column]) -> None:
        # SQL names ignore case, so `env` and `ENV` in one condition need one column between them.
        once = {name.lower(): (name, column) for name, column in named.items()}.values()
        as_named = {
            identifier(name): self._as_typed(column, as_text=name in condition.compared_with_text)
            for name, column in once
        }
        self._narrow("named", as_named, [])
        self._narrow("kept", {}, [condition.sql])

    def _as_typed(self, column: Column, *, as_text: bool) -> Sql:
        """A column for the user's own condition, with the type that its text spells."""
        value, reader = self._values[column], self.reader(column)
        if not self._table.is_untyped or reader.example(Sql(f"NOT {spelled('is_gap', value)}")) is None:
            return value
        if reader.time_spelling(spellings.WRITTEN_TIMES):
            return reader.time().local
        spelling = None if as_text else reader.number_spelling()
        if spelling == "yes_or_no":
            return Sql(f"{spelled(spelling, value)} = 1")
        return spelled(spelling, value) if spelling else value

    def _narrow(self, step: str, extra: dict[Sql, Sql], conditions: list[Sql]) -> None:
        names = {column: alias("truelift", index) for index, column in enumerate(self._values)}
        name = Sql(f"{self._table.name}_{step}")
        self._create(name, {names[column]: value for column, value in self._values.items()} | extra, conditions)
        self._relation, self._values = name, names

    def _create(
        self, name: Sql, columns: dict[Sql, Sql], conditions: Sequence[Sql] = (), *, stored: bool = False
    ) -> None:
        sql = render(
            "files/select",
            name=name,
            columns=columns,
            relation=self._relation,
            conditions=conditions,
            stored=stored,
        )
        self._engine.rows(f"Preparing {self._table.label}", sql)
