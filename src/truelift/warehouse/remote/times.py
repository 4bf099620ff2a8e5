"""How a warehouse column holds its times, and bounds on it that let the warehouse skip partitions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Column, OpenTable
from truelift.warehouse.templates import EPOCH_SECONDS, Sql, fragment, literal

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Clock:
    column: Sql
    utc: Sql
    day: Sql
    is_date: bool
    midnight: Callable[[date], object]  # as the column would hold it
    misfit: Sql | None = None  # true of a value that is spelled unlike the first ones

    def bounds(self, first: date | None, last: date | None) -> Sql:
        """On the bare column, which is all that a planner can prune by. A day to spare covers any zone."""
        sides = [f"{self.column} >= {literal(self.midnight(first - _DAY))}"] if first else []
        sides += [f"{self.column} < {literal(self.midnight(last + 2 * _DAY))}"] if last else []
        # A bound says nothing of a value that is spelled otherwise, so that row stays, to be refused.
        return Sql(" OR ".join(filter(None, [" AND ".join(sides), f"{self.column} IS NULL", self.misfit])))


def clock_of(engine: Engine, table: OpenTable, column: Column) -> Clock:
    value, zone = column.sql, engine.timezone

    def native(macro: str, *arguments: object) -> Sql:
        return fragment("remote/columns", macro, *arguments, dialect=engine.dialect)

    def from_local(local: Sql, midnight: Callable[[date], object], *, is_date: bool) -> Clock:
        return Clock(value, native("local_to_utc", local, zone), Sql(f"CAST({local} AS DATE)"), is_date, midnight)

    def from_utc(utc: Sql, midnight: Callable[[date], object], *, is_date: bool = False) -> Clock:
        return Clock(value, utc, Sql(f"CAST({native('converted', utc, 'UTC', zone)} AS DATE)"), is_date, midnight)

    if column.family == "date":
        return from_local(native("timestamp", value), lambda day: day, is_date=True)
    if column.family == "timestamp":
        return from_local(native("timestamp", value), lambda day: datetime.combine(day, time()), is_date=False)
    if column.family == "instant":
        return from_utc(native("in_utc", value), lambda day: native("instant", f"{day} 00:00:00+00:00"))
    sample = _sample(engine, table, column)
    if re.fullmatch(r"(19|20|21)\d\d[01]\d[0-3]\d|20\d\d[01]\d[0-3]\d[0-2]\d", sample):
        length, as_held = len(sample), int if column.is_number else str
        misfit = (
            native("is_outside", value, 10 ** (length - 1), 10**length - 1)
            if column.is_number
            else native("is_not_of_length", value, length)
        )
        local = native("unless", misfit, column.name, value, native("digits", value, length))
        clock = from_local(local, lambda day: as_held(f"{day:%Y%m%d}".ljust(length, "0")), is_date=length == 8)
    elif column.is_number and (per_second := _epoch_unit(sample)):
        misfit = native("is_outside", value, *(int(end) * per_second for end in EPOCH_SECONDS))
        utc = native("unless", misfit, column.name, value, native("epoch", value, per_second))
        clock = from_utc(utc, lambda day: _epoch(day) * per_second)
    elif column.family == "text" and (not sample or re.match(r"\d{4}-\d\d-\d\d", sample)):
        misfit = native("is_not_iso", value)
        clock = from_utc(native("iso_text", value, zone, column.name), str, is_date=len(sample) == len("2026-03-01"))
    else:
        raise _not_a_time(table, column, sample)
    return replace(clock, misfit=misfit)


def _not_a_time(table: OpenTable, column: Column, sample: str) -> TrueliftError:
    return TrueliftError(
        f"The column {quoted(column.name)} of {table.label} holds {quoted(sample)}, which is not a date or time. "
        "A warehouse's times are timestamps, dates, ISO text or epoch numbers; convert others in a `sql:` query."
    )


def _sample(engine: Engine, table: OpenTable, column: Column) -> str:
    """One of the first values, to tell how text or a number spells a time."""
    value = fragment("remote/columns", "label", column.sql, column.family, dialect=engine.dialect)
    value = Sql(f"CASE WHEN SUBSTR({value}, 1, 1) BETWEEN '1' AND '9' OR LENGTH({value}) > 4 THEN {value} END")
    sql = engine.render("remote/sample", pick=Sql("MAX"), value=value, relation=table.relation)
    return str(engine.run_native(f"Looking at the times in {table.label}", sql).rows[0][0] or "")


def _epoch_unit(sample: str) -> int | None:
    if not re.fullmatch(r"\d+(\.\d*)?", sample):
        return None
    low, high = EPOCH_SECONDS
    return next((unit for unit in (1, 10**3, 10**6, 10**9) if low <= float(sample) / unit <= high), None)


def _epoch(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp())
