"""Snowflake with no connection: it writes statements for someone else to run, from column types that it is told."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from truelift.errors import TrueliftError
from truelift.spec import Spec, Table
from truelift.spec.address import Address
from truelift.warehouse.engine import Answer
from truelift.warehouse.relations import Column, Family, OpenTable
from truelift.warehouse.remote.engine import Remote
from truelift.warehouse.templates import Sql, identifier
from truelift.warehouse.user_sql import Condition, origin_of


class Unconnected(Remote):
    dialect, errors = "snowflake", ()

    def __init__(self, spec: Spec, times: Mapping[str, Family]) -> None:
        """`times` has the type of each table's time column, by our name for the table. Other columns read as text."""
        super().__init__(spec, Address("snowflake"))
        self._times = times

    def close(self) -> None: ...

    def open(self, name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
        label, relation = origin_of(declared, self.dialect, folder)
        filtered = Condition(declared.where, self.dialect, folder, label).columns if declared.where else []
        families: dict[str, Family] = {column.upper(): "text" for column in [*expected, *filtered]}
        if declared.partition:
            families[declared.partition.upper()] = "date"
        if time := getattr(declared, "time", None):
            families[time.upper()] = self._times[name]
        columns = [Column(column, family, identifier(column)) for column, family in families.items()]
        return OpenTable(name, label, declared, columns, relation)

    def versions(self) -> dict[str, str]:
        return {}

    def _connect(self) -> None: ...

    def _cancel(self) -> None: ...

    def _execute(self, sql: str) -> Answer:
        raise TrueliftError("This needs a connection to Snowflake. Set `warehouse` in the spec.")

    def _family(self, column: Any) -> Family:
        return "text"
