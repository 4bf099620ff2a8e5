"""A table's rows as a view in DuckDB, or as a temporary table where text has to be parsed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError, quoted
from truelift.spec import Exposures
from truelift.warehouse.embedded import spellings
from truelift.warehouse.embedded.spellings import Reader, spelled
from truelift.warehouse.embedded.tables import TextTable
from truelift.warehouse.relations import Column, Lookalike, OpenTable, Relation, RowFilter, Wanted, unknown_experiment
from truelift.warehouse.templates import Sql, alias, identifier, literal, render

if TYPE_CHECKING:
    from truelift.warehouse.embedded.engine import Embedded
    from truelift.warehouse.user_sql import Condition

_ROWS_GLANCED_AT = 1000
_FEWEST_IN_A_SUM = 10  # of values that are not 0; fewer might add up to the last by chance


class EmbeddedRows:
    """The rows that a filter keeps. Only they are parsed, so junk in a row left out does no harm."""

    def __init__(
        self,
        engine: "Embedded",
        table: OpenTable,
        columns: Sequence[Column],
        only: RowFilter,
        numbers: Sequence[Column],
    ) -> None:
        self._engine, self._table, self._is_text = engine, table, isinstance(table, TextTable)
        columns = list(dict.fromkeys([*columns, *only.columns]))
        stored = [column.stored for column in columns]
        self._relation = table.relation
        self._parsed: dict[Column, Column] = {}
        if isinstance(table, TextTable):
            spelt = {*only.columns, *(column.stored for column in columns if column.holder)}
            self._relation = table.load(engine, stored, [c for c in numbers if c not in spelt and not c.holder])
            self._parsed = {column: replace(column, family=family) for column, family in table.parsed.items()}
        self._values = {column: column.sql for column in columns}
        if only.experiment:
            self._keep_experiment(*only.experiment)
        if only.condition:
            self._keep_where(only.condition, only.named)

    def holds_numbers(self, column: Column) -> bool:
        return column in self._plainly_numbers or self._reader(column).mostly_numbers()

    def lookalike(self, column: Column) -> Lookalike | None:
        reader = self._reader(column)
        if column.family == "other":
            return "durations" if reader.holds_durations() else None
        return "ids" if column == self._table.columns[0] and reader.numbers_the_rows() else None

    @cached_property
    def _plainly_numbers(self) -> set[Column]:
        """By their type and first rows. One look serves them all, since any query is slow on a wide table."""
        if not (typed := [column for column in self._values if self._parsed.get(column, column).is_number]):
            return set()
        marks = [self._reader(column).mark() for column in typed]
        sql = render("files/marked", relation=self._relation, marks=marks, limit=_ROWS_GLANCED_AT)
        counts = self._engine.rows(f"Looking for numbers in {self._table.label}", sql)[0]
        return set(compress(typed, counts))

    def relation(self, wanted: Sequence[Wanted]) -> Relation:
        expressions: dict[Sql, Sql] = {}
        is_dated = False
        for want in wanted:
            if want.kind == "time":
                time = self._reader(want.column).time()
                expressions |= {Sql("ts"): time.utc, Sql("day"): Sql(f"CAST({time.local} AS DATE)")}
                is_dated = time.is_date
            else:
                expressions[want.name] = self._expression(want)
        # Parsing text is too slow to do again in each query.
        stored = self._is_text or any(
            want.kind in ("number", "time") and want.column.family == "text" for want in wanted
        )
        floats = [want for want in wanted if want.kind == "number" and want.column.family == "float" and not stored]
        raw = {Sql(f"raw_{want.name}"): spelled("double", self._values[want.column]) for want in floats}
        rows = self._create(self._table.name, expressions | raw, stored=stored)
        if self._is_text:
            self._engine.rows(f"Freeing the text of {self._table.label}", Sql(f"DROP TABLE {self._table.name}_text"))
            self._refuse_sum_row(wanted, rows)
        relation = Relation.of(self._table, wanted, is_dated=is_dated)
        return replace(relation, unguarded=frozenset(want.name for want in floats))

    def _refuse_sum_row(self, wanted: Sequence[Wanted], rows: int) -> None:
        """A row of totals with no label. It does harm only if it has all that a unit needs."""
        table, numbers = self._table, [want for want in wanted if want.kind == "number"]
        needed = [want.name for want in wanted if want.name in ("arm", "unit")]
        if not isinstance(table.declared, Exposures) or table.declared.where or not numbers or "arm" not in needed:
            return
        values = {"names": [want.name for want in numbers], "needed": needed, "fewest": _FEWEST_IN_A_SUM}
        for since in (rows - _ROWS_GLANCED_AT, None):
            sql = render("files/sum_row", relation=table.name, last_row=rows - 1, since=since, **values)
            if (place := self._engine.first(f"Looking for a row of totals in {table.label}", sql)) is None:
                return
        raise TrueliftError(
            f"The last row of {table.label} holds the sum of the column {quoted(numbers[place].column.name)}, and "
            "would count as a unit. Remove it, or say which rows to keep with `where` in a spec."
        )

    def _reader(self, column: Column) -> Reader:
        return Reader(self._engine, self._table, self._relation, self._parsed.get(column, column), self._values[column])

    def _expression(self, want: Wanted) -> Sql:
        if want.kind == "constant":
            return want.column.sql
        reader = self._reader(want.column)
        if want.kind == "id" and want.column.family == "integer":
            return self._values[want.column]
        if want.kind in ("id", "text_id"):
            return reader.text_id()
        if want.kind == "mark":
            return reader.mark()
        return reader.number() if want.kind == "number" else reader.label()

    def _keep_experiment(self, column: Column, experiment: str) -> None:
        reader = self._reader(column)
        condition = Sql(f"{reader.label()} = {literal(experiment)}")
        if reader.example(condition) is None:
            raise unknown_experiment(self._engine, self._table, self._relation, reader.label(), experiment)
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
        value, reader = self._values[column], self._reader(column)
        if not (self._is_text or column.holder) or reader.example(Sql(f"NOT {spelled('is_gap', value)}")) is None:
            return value
        if reader.time_spelling(spellings.WRITTEN_TIMES):
            return reader.time().local
        spelling = None if as_text else reader.number_spelling()
        if spelling == "plain_number" and reader.has_long_whole_numbers():
            return spelled("whole_number", value)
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
    ) -> int:
        """Returns how many rows were stored."""
        sql = render(
            "files/select",
            name=name,
            columns=columns,
            relation=self._relation,
            conditions=conditions,
            stored=stored,
        )
        return int(self._engine.first(f"Preparing {self._table.label}", sql) or 0)
