"""How a warehouse column holds its times, and bounds on it that let the warehouse skip partitions."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Column, OpenTable
from truelift.warehouse.templates import Sql, fragment, literal

_EPOCH_SECONDS = (6e8, 4.1e9)  # about 1990 to 2100, so no unit can be mistaken for another
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Clock:
    column: Sql
    utc: Sql
    day: Sql
    is_date: bool
    midnight: Callable[[date], object]  # as the column would hold it

    def bounds(self, first: date | None, last: date | None) -> Sql:
        """On the bare column, which is all that a planner can prune by. A day to spare covers any zone."""
        sides = [f"{self.column} >= {literal(self.midnight(first - _DAY))}"] if first else []
        sides += [f"{self.column} < {literal(self.midnight(last + 2 * _DAY))}"] if last else []
        return Sql(f"{' AND '.join(sides)} OR {self.column} IS NULL")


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
    as_held = int if column.is_number else str
    if re.fullmatch(r"(19|20|21)\d\d[01]\d[0-3]\d", sample):
        return from_local(native("yyyymmdd", value), lambda day: as_held(f"{day:%Y%m%d}"), is_date=True)
    if column.is_number and (per_second := _epoch_unit(sample)):
        return from_utc(native("epoch", value, per_second), lambda day: _epoch(day) * per_second)
    if column.family == "text" and (not sample or re.match(r"\d{4}-\d\d-\d\d", sample)):
        return from_utc(native("iso_text", value, zone), str, is_date=len(sample) == len("2026-03-01"))
    raise TrueliftError(
        f"The column {quoted(column.name)} of {table.label} holds {quoted(sample)}, which is not a date or time. "
        "A warehouse's times are timestamps, dates, ISO text or epoch numbers; convert others in a `sql:` query."
    )


def _sample(engine: Engine, table: OpenTable, column: Column) -> str:
    """One of the first values, to tell how text or a number spells a time."""
    value = fragment("remote/columns", "label", column.sql, column.family, dialect=engine.dialect)
    value = Sql(f"CASE WHEN SUBSTR({value}, 1, 1) BETWEEN '1' AND '9' OR LENGTH({value}) > 4 THEN {value} END")
    sql = engine.render("remote/sample", value=value, relation=table.relation)
    return str(engine.run_native(f"Looking at the times in {table.label}", sql).rows[0][0] or "")


def _epoch_unit(sample: str) -> int | None:
    if not re.fullmatch(r"\d+(\.\d*)?", sample):
        return None
    low, high = _EPOCH_SECONDS
    return next((unit for unit in (1, 10**3, 10**6, 10**9) if low <= float(sample) / unit <= high), None)


def _epoch(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp())
