"""A light first look at each table: rows by day and arm, and the values of each segment column."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple
from unicodedata import normalize

from truelift.analysis.reading.inputs import Inputs
from truelift.errors import TrueliftError
from truelift.warehouse.engine import Engine
from truelift.warehouse.keys import FIRST_ROWS
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import BLANKS, Sql, alias

MAX_SEGMENT_VALUES = 50
OTHER = "(other)"
_MOST_SPELLINGS = 4 * MAX_SEGMENT_VALUES
_MAX_PROFILE_ROWS = 200_000
_ROWS_FOR_COPIES = 20_000
_KNOWN_DAYS = date(1970, 1, 2), date(2300, 1, 1)


class DayRow(NamedTuple):
    n: int
    arm: str | None = None
    day: date | None = None
    in_dates: bool = True
    latest: datetime | None = None
    no_unit: int = 0


class Copies(NamedTuple):
    """Among a source's first rows, those with the unit and values of an earlier one."""

    seen: int
    at_once: int  # at its very time
    next_nearest: int  # after the shortest other gap, which shows how often a burst would share a time by chance


@dataclass(frozen=True)
class Profile:
    table: Relation
    rows: list[DayRow]
    blank_arms: tuple[str, ...] = ()  # how it spells "no arm", besides NULL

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
    def has_seconds(self) -> bool:
        """Whether its times are finer than minutes."""
        return any(row.latest and (row.latest.second or row.latest.microsecond) for row in self.rows)

    def between(self, first: date | None, last: date | None) -> "Profile":
        """Rows with no time stay."""
        rows = [row for row in self.rows if not row.day or (first or date.min) <= row.day <= (last or date.max)]
        return replace(self, rows=rows)

    def until_then(self, last: date, later: "Profile") -> "Profile":
        """This profile through a day, and another after it."""
        rows = self.between(None, last).rows + [row for row in later.rows if row.day and row.day > last]
        return replace(self, rows=rows)

    @property
    def no_time(self) -> int:
        return sum(row.n for row in self.rows if self.is_timed and row.day is None)


@dataclass(frozen=True)
class Segment:
    """A segment column. Its codes are the places in `labels`, from 1."""

    column: str
    name: Sql
    values: tuple[str, ...]
    has_only_values: bool = False  # in every row, with none empty and none pooled
    respelled: tuple[tuple[str, str], ...] = ()  # a rarer spelling of a value, and its usual one

    @property
    def labels(self) -> list[str | None]:
        other = OTHER
        while other in self.values:
            other = f"({other})"
        return [*self.values, other, None]

    @property
    def empty_code(self) -> int:
        return len(self.labels)


def profile(engine: Engine, table: Relation, start: datetime | None = None, stop: datetime | None = None) -> Profile:
    sql = engine.render("days", table=table, start=start, stop=stop, limit=_MAX_PROFILE_ROWS)
    rows = [DayRow(**row) for row in engine.records(f"Counting the rows of {table.label}", sql)]
    if len(rows) == _MAX_PROFILE_ROWS:
        raise TrueliftError(
            f"{table.label} is past the limit of {_MAX_PROFILE_ROWS:,} pairs of arm and day. "
            "Check that the variant and time columns are the right ones."
        )
    blank_arms = sorted({row.arm for row in rows if row.arm is not None and row.arm.upper() in BLANKS})
    return Profile(table, [_cleaned(row) for row in rows if row.n], tuple(blank_arms))


def _cleaned(row: DayRow) -> DayRow:
    row = row._replace(n=int(row.n), no_unit=int(row.no_unit), in_dates=bool(row.in_dates))
    if row.arm is not None and row.arm.upper() in BLANKS:
        row = row._replace(arm=None)
    # A placeholder such as 1970-01-01 or 9999-12-31 says that the time is not known.
    is_known = isinstance(row.day, date) and _KNOWN_DAYS[0] < row.day < _KNOWN_DAYS[1]
    return row if is_known else row._replace(day=None, latest=None)


def filled_columns(engine: Engine, table: Relation) -> frozenset[Sql]:
    """The number columns with no empty cell among the first rows. Metrics need less SQL if that holds throughout."""
    if not table.values:
        return frozenset()
    sql = engine.render("gaps", table=table, names=table.values, limit=FIRST_ROWS)
    counted = engine.records(f"Looking for empty cells in {table.label}", sql)
    return frozenset(Sql(name) for gaps in counted for name, count in gaps.items() if not count)


def count_copies(engine: Engine, table: Relation, start: datetime | None, stop: datetime | None) -> Copies:
    sql = engine.render("copies", table=table, start=start, stop=stop, limit=_ROWS_FOR_COPIES)
    rows = engine.rows(f"Looking for copied rows in {table.label}", sql)
    by_gap = {int(gap): int(n) for gap, n, _ in rows}
    nearest = min((gap for gap in by_gap if gap > 0), default=1)
    return Copies(int(rows[0][2]) if rows else 0, by_gap.get(0, 0), by_gap.get(nearest, 0))


def find_segments(engine: Engine, inputs: Inputs, start: datetime | None, stop: datetime | None) -> list[Segment]:
    """Each segment column with its most common values; the rest are pooled, which bounds the cells."""
    names = [alias("segment", index) for index in range(len(inputs.spec.segments))]
    counts: dict[Sql, Counter[str]] = {name: Counter() for name in names}
    for table in filter(None, [inputs.exposures, inputs.units]):
        if held := [name for name in names if name in table.columns]:
            sql = engine.render(
                "segment_values", table=table, names=held, start=start, stop=stop, limit=_MOST_SPELLINGS
            )
            for index, label, n in engine.rows(f"Listing the segments in {table.label}", sql):
                counts[held[int(index)]][label] += int(n)
    return [_segment(column, name, counts[name]) for column, name in zip(inputs.spec.segments, names, strict=True)]


def _segment(column: str, name: Sql, spellings: Counter[str]) -> Segment:
    """Values that differ only in letter case or spacing are one, under its most common spelling."""
    usual, respelled = {"": ""}, []
    counts: Counter[str] = Counter()
    for spelling in sorted(spellings, key=lambda label: (-spellings[label], label)):
        value = usual.setdefault(" ".join(normalize("NFKC", spelling).casefold().split()), spelling)
        counts[value] += spellings[spelling]
        respelled += [(spelling, value)] if spelling != value else []
    common = sorted(filter(None, counts), key=lambda label: (-counts[label], label))[:MAX_SEGMENT_VALUES]
    are_all = 0 < len(common) == len(counts) and len(spellings) < _MOST_SPELLINGS
    return Segment(column, name, tuple(sorted(common, key=in_reading_order)), are_all, tuple(respelled))


def in_reading_order(label: str) -> tuple[int, str, str]:
    """Whole numbers by size, then words whatever their case."""
    return (len(label) if label.isdecimal() else 10**6, label.casefold(), label)
