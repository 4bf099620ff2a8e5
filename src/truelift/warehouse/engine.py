"""What every engine does: run filled templates, keep each statement for the report, and stop when told to."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from truelift.cancelling import raise_if_cancelled
from truelift.console import ticker
from truelift.errors import TrueliftError
from truelift.spec import Spec, Table
from truelift.spec.values import spell_duration
from truelift.stats.arrays import Floats
from truelift.warehouse import templates
from truelift.warehouse.relations import Column, OpenTable, Relation, RowFilter, Rows
from truelift.warehouse.templates import Sql

_POLL_SECONDS = 0.25
_CANCEL_SECONDS = 10

_Result = TypeVar("_Result")


class QueryError(TrueliftError):
    """The engine refused a statement."""


class Answer(NamedTuple):
    names: list[str]
    rows: Sequence[Sequence[Any]]


class Engine(ABC):
    dialect: ClassVar[str]  # as sqlglot names it
    is_remote: ClassVar[bool]

    def __init__(self, spec: Spec) -> None:
        self.timezone, self._timeout = spec.timezone, spec.timeout
        self.statements: list[tuple[str, str]] = []
        self.only_rehearses = False  # statements are kept but not run, and give no rows

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def open(self, name: Sql, declared: Table, folder: Path, expected: Sequence[str]) -> OpenTable:
        """A table's columns, without its rows. `expected` names help to find the header in a text file."""

    @abstractmethod
    def open_frame(self, name: Sql, declared: Table, frame: object) -> OpenTable: ...

    @abstractmethod
    def read(
        self, table: OpenTable, columns: Sequence[Column], only: RowFilter, numbers: Sequence[Column] = ()
    ) -> Rows:
        """Of the `columns`, `numbers` will be asked for as nothing else."""

    @abstractmethod
    def bound(self, table: Relation, first: date | None, last: date | None) -> None:
        """Say that only rows of these days are needed from now on. Others may still be read."""

    @abstractmethod
    def refuse_unknown_experiment(self, table: Relation) -> None:
        """For a table that gave no rows. Finding out can take a scan of all its days."""

    @abstractmethod
    def versions(self) -> dict[str, str]: ...

    @abstractmethod
    def standalone(self, sql: Sql) -> str:
        """A filled template as one statement in this engine's dialect, which needs nothing from our connection."""

    def render(self, template: str, **values: object) -> Sql:
        return templates.render(template, self.dialect, **values)

    def rows(self, purpose: str, sql: Sql) -> Sequence[Sequence[Any]]:
        return self.run(purpose, sql).rows

    def first(self, purpose: str, sql: Sql) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(purpose, sql)
        return rows[0][0] if rows else None

    def records(self, purpose: str, sql: Sql) -> list[dict[str, Any]]:
        names, rows = self.run(purpose, sql)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def numbers(self, purpose: str, sql: Sql) -> dict[str, Floats]:
        """A result of numbers, by column, with NaN for NULL."""
        names, rows = self.run(purpose, sql)
        return dict(zip(names, np.array(rows, dtype=float).reshape(len(rows), len(names)).T, strict=True))

    def run(self, purpose: str, sql: Sql) -> Answer:
        return self.run_native(purpose, sql)

    def run_native(self, purpose: str, sql: str) -> Answer:
        """Run a statement that is already in this engine's dialect."""
        answer = Answer([], []) if self.only_rehearses else self._attend(purpose, lambda: self._execute(sql))
        self.statements.append((purpose, self._shown(sql)))
        return answer

    @abstractmethod
    def _execute(self, sql: str) -> Answer: ...

    @abstractmethod
    def _cancel(self) -> None:
        """Stop the running statement. Called from another thread than the one that runs it."""

    @abstractmethod
    def _cause(self, error: Exception) -> str | None:
        """What a driver's error says, or None for an error that is not the driver's."""

    def _shown(self, text: str) -> str:
        """`text` as it may be stored or printed."""
        return text

    def _progress(self) -> str:
        return ""

    def _attend(self, purpose: str, work: Callable[[], _Result]) -> _Result:
        """Do the work in a thread, so that this one is free to report progress and to hear Ctrl-C."""
        outcome: Future[_Result] = Future()
        try:
            threading.Thread(target=_fulfil, args=(outcome, work), daemon=True).start()
            if not wait([outcome], _POLL_SECONDS).done:
                self._wait_long(purpose, outcome)
        except BaseException:
            self._stop(outcome)
            raise
        try:
            return outcome.result()
        except Exception as error:
            if (cause := self._cause(error)) is None:
                raise
            raise QueryError(f"{purpose} failed: {self._shown(cause)}") from None

    def _wait_long(self, purpose: str, outcome: Future[Any]) -> None:
        started = time.monotonic() - _POLL_SECONDS
        with ticker() as tick:
            while not wait([outcome], _POLL_SECONDS).done:
                raise_if_cancelled()
                seconds = time.monotonic() - started
                if self._timeout and seconds > self._timeout.total_seconds():
                    raise TrueliftError(
                        f"{purpose} took longer than the timeout of {spell_duration(self._timeout)}, and was "
                        "cancelled. Raise `timeout`, or narrow the dates."
                    )
                tick(f"{purpose} ({seconds:.0f} s{self._progress()})")

    def _stop(self, outcome: Future[Any]) -> None:
        """A cancel that arrives before its statement does nothing, so it is repeated."""
        deadline = time.monotonic() + _CANCEL_SECONDS
        while not outcome.done() and time.monotonic() < deadline:
            with suppress(Exception):  # a lost connection cannot be told, and must not hide why we stop
                self._cancel()
            wait([outcome], _POLL_SECONDS)


def _fulfil(outcome: Future[_Result], work: Callable[[], _Result]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)
