"""A light first look at each table: rows by day and arm, and the values of each segment column."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from truelift.analysis.inputs import Inputs
from truelift.errors import TrueliftError
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql, alias, render

MAX_SEGMENT_VALUES = 50
OTHER = "(other)"
_MAX_PROFILE_ROWS = 200_000


class DayRow(NamedTuple):
    arm: str | None
    day: date | None
    in_dates: bool
    latest: datetime | None
    n: int
    no_unit: int


@dataclass(frozen=True)
class Profile:
    table: Relation
    rows: list[DayRow]

    @property
    def is_timed(self) -> bool:
        return "ts" in self.table.columns

    @property
    def by_day(self) -> dict[date, int]:
        counts: Counter[date] = Counter()
        for row in self.rows:
            if row.day:
                counts[row.day] += row.n
        return dict(sorted(counts.items()))

    @property
    def no_time(self) -> int:
        return sum(row.n for row in self.rows if self.is_timed and row.day is None)


@dataclass(frozen=True)
class Segment:
    """A segment column. Its codes are the places in `labels`."""

    column: str
    name: Sql
    values: tuple[str, ...]

    @property
    def labels(self) -> list[str | None]:
        other = OTHER
        while other in self.values:
            other = f"({other})"
        return [*self.values, other, None]

    @property
    def empty_code(self) -> int:
        return len(self.values) + 1


def profile(engine: Engine, table: Relation, start: datetime | None = None, stop: datetime | None = None) -> Profile:
    sql = render("days", table=table, start=start, stop=stop, limit=_MAX_PROFILE_ROWS)
    rows = [DayRow(*row) for row in engine.rows(f"Counting the rows of {table.label}", sql)]
    if len(rows) == _MAX_PROFILE_ROWS:
        raise TrueliftError(
            f"{table.label} is past the limit of {_MAX_PROFILE_ROWS:,} pairs of arm and day. "
            "Check that the variant and time columns are the right ones."
        )
    if any(row.day and not date(1900, 1, 1) < row.day < date(2300, 1, 1) for row in rows):
        # A placeholder such as 0001-01-01 or 9999-12-31 says that the time is not known.
        known = [row.day is None or date(1900, 1, 1) < row.day < date(2300, 1, 1) for row in rows]
        rows = [row if ok else row._replace(day=None, latest=None) for row, ok in zip(rows, known, strict=True)]
    return Profile(table, rows)


def find_segments(engine: Engine, inputs: Inputs, start: datetime | None, stop: datetime | None) -> list[Segment]:
    """Each segment column with its most common values; the rest are pooled, which bounds the cells."""
    names = [alias("segment", index) for index in range(len(inputs.spec.segments))]
    counts: dict[Sql, Counter[str]] = {name: Counter() for name in names}
    for table in filter(None, [inputs.exposures, inputs.units]):
        if held := [name for name in names if name in table.columns]:
            sql = render("segment_values", table=table, names=held, start=start, stop=stop, limit=MAX_SEGMENT_VALUES)
            for index, label, n in engine.rows(f"Listing the segments in {table.label}", sql):
                counts[held[index]][label] += n
    return [
        Segment(column, name, _most_common(counts[name]))
        for column, name in zip(inputs.spec.segments, names, strict=True)
    ]


def _most_common(counts: Counter[str]) -> tuple[str, ...]:
    common = sorted(counts, key=lambda label: (-counts[label], label))[:MAX_SEGMENT_VALUES]
    return tuple(sorted(common, key=in_reading_order))


def in_reading_order(label: str) -> tuple[int, str, str]:
    """Whole numbers by size, then words whatever their case."""
    return (len(label) if label.isdecimal() else 10**6, label.casefold(), label)
