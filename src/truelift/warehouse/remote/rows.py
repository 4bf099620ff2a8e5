"""A warehouse table as a query of our own, which is put in front of each statement that reads it."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.relations import Column, OpenTable, Relation, RowFilter, Wanted, unknown_experiment
from truelift.warehouse.remote.times import Clock, clock_of
from truelift.warehouse.templates import Sql, fragment

if TYPE_CHECKING:
    from truelift.warehouse.remote.engine import Remote


class RemoteRows:
    def __init__(self, engine: "Remote", table: OpenTable, only: RowFilter) -> None:
        self._engine, self._table = engine, table
        self._conditions = [only.condition.sql] if only.condition else []
        self._columns: dict[Sql, Sql] = {}
        self._clocks: list[Clock] = [clock_of(engine, table, only.partition)] if only.partition else []
        self.days: tuple[date | None, date | None] = (None, None)
        self._experiment = only.experiment
        if only.experiment:
            self._conditions.append(self._is_of(*only.experiment))

    def holds_numbers(self, column: Column) -> bool:
        if column.family != "text":
            return column.is_number
        value = self._native("looks_numeric", column.sql)
        sql = self._engine.render("remote/sample", pick=Sql("MIN"), value=value, relation=self._table.relation)
        return bool(self._engine.run_native(f"Looking at the text in {self._table.label}", sql).rows[0][0])

    def lookalike(self, column: Column) -> None:
        """A warehouse's columns are not searched for them."""

    def relation(self, wanted: Sequence[Wanted]) -> Relation:
        is_dated = False
        for want in wanted:
            if want.kind == "time":
                clock = clock_of(self._engine, self._table, want.column)
                self._clocks.append(clock)
                self._columns |= {want.name: clock.utc, Sql("day"): clock.day}
                is_dated = clock.is_date
            else:
                self._columns[want.name] = self._expression(want)
        self._engine.views[self._table.name] = self
        return Relation.of(self._table, wanted, is_dated=is_dated)

    @property
    def query(self) -> Sql:
        bounds = [clock.bounds(*self.days) for clock in self._clocks if any(self.days)]
        conditions = self._conditions + bounds
        return self._engine.render(
            "select", columns=self._columns, relation=self._table.relation, conditions=conditions
        )

    def _expression(self, want: Wanted) -> Sql:
        column = want.column
        if want.kind == "constant" or (want.kind == "id" and column.family == "integer"):
            return column.sql
        if want.kind == "label":
            return self._label(column)
        if want.kind != "number":
            return self._native("text_id", column.sql, column.family, column.name)
        if not (column.is_number or column.family == "text"):
            raise TrueliftError(
                f"The column {quoted(column.name)} of {self._table.label} does not hold numbers. "
                "Name another, or convert it in a `sql:` query."
            )
        return self._native("number", column.sql, column.family, column.name)

    def _label(self, column: Column) -> Sql:
        return self._native("label", column.sql, column.family)

    def _native(self, macro: str, *arguments: object) -> Sql:
        return fragment("remote/columns", macro, *arguments, dialect=self._engine.dialect)

    def _is_of(self, column: Column, experiment: str) -> Sql:
        if column.family == "integer" and experiment.isdecimal() and str(int(experiment)) == experiment:
            return self._native("equals", column.sql, int(experiment))
        return self._native("equals", self._label(column), experiment)

    def refuse_unknown_experiment(self) -> None:
        if not self._experiment:
            return
        (column, experiment), engine, relation = self._experiment, self._engine, self._table.relation
        sql = engine.render("example", value=column.sql, relation=relation, condition=self._is_of(column, experiment))
        if not engine.run_native(f"Finding the experiment in {self._table.label}", sql).rows:
            raise unknown_experiment(engine, self._table, relation, self._label(column), experiment)
