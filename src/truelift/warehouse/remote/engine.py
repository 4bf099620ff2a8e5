"""What the warehouses share: the templates are converted to their dialect, and secrets stay out of what is shown."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

import sqlglot
from sqlglot import exp

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.spec import Spec, Table
from truelift.spec.address import Address
from truelift.warehouse.engine import Answer, Engine
from truelift.warehouse.relations import Column, Family, OpenTable, Relation, RowFilter, Rows
from truelift.warehouse.remote.rows import RemoteRows
from truelift.warehouse.templates import Sql, identifier, preceded_by
from truelift.warehouse.user_sql import origin_of

_LONGEST_CAUSE = 400


class Remote(Engine):
    is_remote = True
    errors: ClassVar[tuple[type[Exception], ...]]  # what the driver raises

    def __init__(self, spec: Spec, address: Address) -> None:
        super().__init__(spec)
        self.address, self.secrets = address, list(address.secrets)
        self.views: dict[Sql, RemoteRows] = {}
        self._cursor: Any = None
        self._connection = self._attend(f"Connecting to {address.public}", self._connect)

    def close(self) -> None:
        with suppress(*self.errors):  # the results are in, or another error is on its way
            self._connection.close()

    def open(self, name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
        label, relation = origin_of(declared, self.dialect, folder)
        self.run_native(f"Reading the columns of {label}", f"SELECT * FROM {relation} LIMIT 0")
        columns = [
            Column(column[0], self._family(column), identifier(column[0])) for column in self._cursor.description
        ]
        return OpenTable(name, label, declared, columns, relation)

    def open_frame(self, name: Sql, declared: Table, frame: object) -> OpenTable:
        raise TrueliftError("A data frame is analyzed where it is. Leave out `warehouse`.")

    def read(
        self, table: OpenTable, columns: Sequence[Column], only: RowFilter, numbers: Sequence[Column] = ()
    ) -> Rows:
        return RemoteRows(self, table, only)

    def bound(self, table: Relation, first: date | None, last: date | None) -> None:
        self.views[table.name].days = first, last

    def refuse_unknown_experiment(self, table: Relation) -> None:
        self.views[table.name].refuse_unknown_experiment()

    def run(self, purpose: str, sql: Sql) -> Answer:
        return self.run_native(purpose, self.standalone(sql))

    def standalone(self, sql: Sql) -> str:
        """The user's own SQL is in their dialect already, so it joins the statement after the conversion."""
        tree = sqlglot.parse_one(str(sql), read="duckdb")
        read = {table.name for table in tree.find_all(exp.Table)}
        views = ",\n".join(f"{name} AS (\n{view.query}\n)" for name, view in self.views.items() if name in read)
        return preceded_by(views, self._adapted(tree).sql(self.dialect, pretty=True, max_text_width=120))

    @abstractmethod
    def _connect(self) -> Any:
        """A DB-API connection that has logged in."""

    @abstractmethod
    def _family(self, column: Any) -> Family:
        """From an entry of a cursor's description."""

    def _adapted(self, tree: exp.Expr) -> exp.Expr:
        return tree

    def _execute(self, sql: str) -> Answer:
        self._cursor = self._connection.cursor()
        self._cursor.execute(str(sql))
        rows = self._cursor.fetchall()
        return Answer([column[0].lower() for column in self._cursor.description], rows)

    def _cause(self, error: Exception) -> str | None:
        if not isinstance(error, self.errors):
            return None
        return " ".join(self._masked(self._message(error)).split())[:_LONGEST_CAUSE]

    def _message(self, error: Exception) -> str:
        return str(error)

    def _masked(self, text: str) -> str:
        secrets = sorted(filter(None, self.secrets), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, secrets)), "***", text) if secrets else text

    def _refuse_unknown_options(self, known: Sequence[str]) -> None:
        for name in self.address.options:
            if name not in known:
                raise TrueliftError(f"`warehouse` has an unknown option {quoted(name)}. {suggestion(name, known)}")
