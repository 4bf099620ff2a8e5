"""Embedded DuckDB."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path

import duckdb
import numpy as np

from truelift.errors import TrueliftError
from truelift.files import scratch_folder
from truelift.spec import Spec, Table
from truelift.stats.arrays import Floats
from truelift.warehouse.embedded import frames, memory, tables
from truelift.warehouse.embedded.properties import with_properties
from truelift.warehouse.embedded.rows import EmbeddedRows
from truelift.warehouse.engine import Answer, Engine
from truelift.warehouse.relations import Column, OpenTable, Relation, RowFilter, Rows
from truelift.warehouse.templates import Sql, literal, preceded_by

_ABOUT_COPIES = "-- A path under <scratch> was a plain UTF-8 copy of a table. To run this, fill in such a copy.\n"


class Embedded(Engine):
    dialect, is_remote = "duckdb", False

    def __init__(self, spec: Spec, database: Path | None = None) -> None:
        """Tables are files or, with a `database`, the tables in it."""
        super().__init__(spec)
        self._has_database = database is not None
        self._cleanup = ExitStack()
        self.scratch = self._cleanup.enter_context(scratch_folder())
        self._connection = memory.connect_within_limits(
            {
                "temp_directory": str(self.scratch / "spill"),
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self._connection.execute(f"SET enable_progress_bar = false; SET TimeZone = {literal(spec.timezone)}")
        self._connection.execute("SET parquet_metadata_cache = true")  # a wide file's is slow to read for each query
        if database:
            self._attach(database)

    def close(self) -> None:
        self._connection.close()
        self._cleanup.close()

    def open(self, name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
        if declared.sql or self._has_database:
            from truelift.warehouse.user_sql import origin_of

            return with_properties(self, tables.typed(self, name, declared, *origin_of(declared, self.dialect, folder)))
        return with_properties(self, tables.open_files(self, name, declared, folder, expected))

    def open_frame(self, name: Sql, declared: Table, frame: object) -> OpenTable:
        relation, frame = Sql(f"{name}_frame"), frames.readable(frame)
        try:
            self._connection.register(relation, frame)
        except (duckdb.Error, ImportError) as error:
            problem = f"Cannot read this {type(frame).__name__}: {_first_line(error)}."
            raise TrueliftError(f"{problem} Pass only the columns you need, as text, numbers or times.") from None
        table = tables.typed(self, name, declared, "the data frame", relation)
        return with_properties(self, tables.as_written(table, frames.column_names(frame)))

    def read(
        self, table: OpenTable, columns: Sequence[Column], only: RowFilter, numbers: Sequence[Column] = ()
    ) -> Rows:
        return EmbeddedRows(self, table, columns, only, numbers)

    def bound(self, table: Relation, first: date | None, last: date | None) -> None:
        """DuckDB skips by the bounds in the templates."""

    def refuse_unknown_experiment(self, table: Relation) -> None:
        """That was done on reading it."""

    def numbers(self, purpose: str, sql: Sql) -> dict[str, Floats]:
        """With no Python object for each value, of which a wide table's cells have millions."""
        columns = self._attend(purpose, lambda: self._fetch_numbers(sql))
        self.statements.append((purpose, self._shown(sql)))
        return columns

    def versions(self) -> dict[str, str]:
        return {"duckdb": duckdb.__version__}

    def standalone(self, sql: Sql) -> str:
        made = (re.fullmatch(r"CREATE TEMP \w+ (\w+) AS\n(.*)", text, re.DOTALL) for _, text in self.statements)
        whole = preceded_by(",\n".join(f"{view[1]} AS (\n{view[2]}\n)" for view in made if view), str(sql))
        return _ABOUT_COPIES * ("<scratch>" in whole) + whole

    def _attach(self, database: Path) -> None:
        try:
            if not database.is_file():
                raise TrueliftError(f"The DuckDB database {database} does not exist. Check the path.")
            attach = f"ATTACH {literal(str(database.absolute()))} (TYPE duckdb, READ_ONLY)"
            self._attend(f"Opening {database}", lambda: self._execute(attach))
            (name,) = self._execute("SELECT database_name FROM duckdb_databases() WHERE readonly").rows[0]
            self._execute(f"USE {literal(name)}")
        except BaseException:
            self.close()
            raise

    @memory.explaining_shortages()
    def _execute(self, sql: str) -> Answer:
        result = self._connection.execute(sql)
        return Answer([column[0] for column in result.description], result.fetchall())

    @memory.explaining_shortages()
    def _fetch_numbers(self, sql: Sql) -> dict[str, Floats]:
        columns = self._connection.execute(sql).fetchnumpy()
        return {name: np.ma.filled(values.astype(float), np.nan) for name, values in columns.items()}

    def _cancel(self) -> None:
        self._connection.interrupt()

    def _cause(self, error: Exception) -> str | None:
        if isinstance(error, duckdb.OutOfRangeException):
            return f"a value is too large to work with ({_first_line(error)})"
        return _first_line(error) if isinstance(error, duckdb.Error) else None

    def _shown(self, text: str) -> str:
        return str(text).replace(str(self.scratch), "<scratch>")


def _first_line(error: Exception) -> str:
    """Without DuckDB's error class."""
    return re.sub(r"^[A-Za-z ]+ Error: ", "", str(error).strip().partition("\n")[0])
