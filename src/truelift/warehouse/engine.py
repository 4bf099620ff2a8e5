"""Embedded DuckDB: runs filled templates, and keeps each statement for the report."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb
import numpy as np

from truelift.console import progress
from truelift.errors import TrueliftError
from truelift.stats.arrays import Floats
from truelift.warehouse.templates import Sql, literal


class QueryError(TrueliftError):
    """The engine refused a statement."""


class Engine:
    def __init__(self, timezone: str = "UTC") -> None:
        self.timezone = timezone
        self.statements: list[tuple[str, str]] = []
        self._scratch = TemporaryDirectory(prefix="truelift-")
        self.scratch = Path(self._scratch.name)
        self._connection = duckdb.connect(
            config={
                "temp_directory": str(self.scratch / "spill"),
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
            }
        )
        self._connection.execute(f"SET enable_progress_bar = false; SET TimeZone = {literal(timezone)}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        self._scratch.cleanup()

    def rows(self, purpose: str, sql: Sql) -> list[tuple[Any, ...]]:
        with self._running(purpose, sql):
            return self._connection.execute(sql).fetchall()

    def first(self, purpose: str, sql: Sql) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(purpose, sql)
        return rows[0][0] if rows else None

    def numbers(self, purpose: str, sql: Sql) -> dict[str, Floats]:
        """A result of numbers, by column, with NaN for NULL."""
        with self._running(purpose, sql):
            columns = self._connection.execute(sql).fetchnumpy()
        return {name: np.ma.filled(np.ma.array(values, dtype=float), np.nan) for name, values in columns.items()}

    def describe(self, purpose: str, relation: Sql) -> dict[str, str]:
        """Each column's type, without reading rows."""
        return {row[0]: row[1] for row in self.rows(purpose, Sql(f"DESCRIBE SELECT * FROM {relation}"))}

    def register(self, name: Sql, frame: object) -> None:
        """Make a pandas, Polars or Arrow table readable under `name`."""
        try:
            self._connection.register(name, frame)
        except (duckdb.Error, ImportError) as error:
            raise TrueliftError(f"Cannot read this {type(frame).__name__}: {_cause(error)}") from None

    @contextmanager
    def _running(self, purpose: str, sql: Sql) -> Iterator[None]:
        try:
            with progress(purpose):
                yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.OutOfRangeException as error:
            raise QueryError(f"{purpose} failed: a value is too large to work with ({_cause(error)})") from None
        except duckdb.Error as error:
            raise QueryError(f"{purpose} failed: {_cause(error)}") from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # how DuckDB passes on Ctrl-C
                self._connection.interrupt()
                raise KeyboardInterrupt from None
            raise
        self.statements.append((purpose, str(sql).replace(self._scratch.name, "<scratch>")))


def _cause(error: Exception) -> str:
    """DuckDB's first line, without its error class."""
    return re.sub(r"^[A-Za-z ]+ Error: ", "", str(error).strip().partition("\n")[0])
