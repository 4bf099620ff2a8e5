"""When enrolment starts and stops, and how far the data reaches. Instants are UTC with no zone attached."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from statistics import median

from truelift.analysis.reading.profiles import Profile
from truelift.spec import Spec

TICK = timedelta(microseconds=1)
_ROWS_TO_INFER_DATES = 100
# A few rows are stray after this long a silence: the first in a busy table, the second in any.
_SILENCE_IN_BUSY_TABLE, _SILENCE = timedelta(days=14), timedelta(days=180)
_BUSY_ROWS_A_DAY = 20


@dataclass(frozen=True)
class Timeline:
    spec: Spec
    start: datetime | None
    stop: datetime | None  # exposures count before this
    cutoff: datetime | None  # events count before this

    def day_of(self, instant: datetime) -> date:
        return self.local(instant).date()

    def local(self, instant: datetime) -> datetime:
        return instant.replace(tzinfo=UTC).astimezone(self.spec.zone)

    @property
    def start_and_stop_days(self) -> tuple[date | None, date | None]:
        return self.start and self.day_of(self.start), self.stop and self.day_of(self.stop)

    @property
    def last_day(self) -> date | None:
        return self.cutoff and self.day_of(self.cutoff - TICK)

    @property
    def enrolment_is_over(self) -> bool:
        if self.spec.end is None:
            return True
        end = self.spec.instant_after(self.spec.end)
        if self.spec.as_of is not None:
            return self.spec.instant_after(self.spec.as_of) >= end
        if self.last_day is None or self.last_day == self.day_of(end - TICK):
            return _now() >= end  # a log's last row is never at the very last instant of its day
        return self.last_day > self.day_of(end - TICK)


def declared_dates(spec: Spec) -> Timeline:
    """What the spec alone says. Nobody is enrolled before the first period of a ramp."""
    begins = [spec.start, *(period.begins for period in spec.split[:1])]
    stops = [spec.instant_after(when) for when in (spec.end, spec.as_of) if when]
    return Timeline(
        spec,
        start=max((spec.first_instant(when) for when in begins if when), default=None),
        stop=min(stops, default=None),
        cutoff=spec.instant_after(spec.as_of) if spec.as_of else None,
    )


def with_latest_data(declared: Timeline, profiles: list[Profile]) -> Timeline:
    """Without `as_of`, the data is complete through its latest time that is not a stray."""
    reached = [instant for profile in profiles if (instant := reach(declared.spec, profile))]
    if declared.cutoff or not reached:
        return declared
    return replace(declared, cutoff=max(reached), stop=min(filter(None, [declared.stop, max(reached)])))


def reach(spec: Spec, profile: Profile) -> datetime | None:
    """The first instant after a table's data."""
    last = _last_real_day(profile.by_day)
    if last is None:
        return None
    if profile.table.is_dated:
        return spec.instant_after(last)
    return max(row.latest for row in profile.rows if row.day == last and row.latest) + TICK


def noticing_dates(spec: Spec, profile: Profile) -> Profile:
    """Many timestamps that all fall on midnight are dates, as pandas and spreadsheets store them."""
    rows = [row for row in profile.rows if row.day]
    at_midnight = all(row.day and row.latest == spec.first_instant(row.day) for row in rows)
    if at_midnight and len(profile.by_day) > 1 and sum(row.n for row in rows) >= _ROWS_TO_INFER_DATES:
        return replace(profile, table=replace(profile.table, is_dated=True))
    return profile


def _last_real_day(by_day: dict[date, int]) -> date | None:
    tomorrow = _now().date() + timedelta(days=1)
    past = {day: n for day, n in by_day.items() if day <= tomorrow}
    if 2 * sum(past.values()) >= sum(by_day.values()):  # else the whole log is set in the future
        by_day = past
    total = sum(by_day.values())
    before: list[int] = []
    for day, following in pairwise(by_day):
        before.append(by_day[day])
        if following - day < _SILENCE_IN_BUSY_TABLE:
            continue
        after = total - sum(before)
        is_busy = len(before) >= 3 and median(before) >= _BUSY_ROWS_A_DAY
        if after <= min(max(3, total / 1000), total / 2) and (is_busy or following - day >= _SILENCE):
            return day
    return max(by_day, default=None)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
