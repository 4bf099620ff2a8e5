"""The days that an experiment ran, and the share of eligible units that it had on them."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from truelift.results import Record, Results
from truelift.spec.review import Step
from truelift.spec.values import parse_when


class Period(Record):
    first: date
    last: date

    @property
    def days(self) -> int:
        """Counting both ends."""
        return (self.last - self.first).days + 1


def period_of(results: Results) -> Period | None:
    """From the first exposure to the end of enrolment, as far as the data reaches."""
    dates, declared = results.dates, results.spec.get("start")
    start, reach = declared and day_of(parse_when(declared)), dates.as_of and dates.as_of.date()
    is_one_day = dates.first_exposure == dates.last_exposure  # such a column dates the export, or one mailing
    first = (start or dates.first_exposure) if is_one_day else dates.first_exposure
    last = min(dates.planned_end, reach or dates.planned_end) if dates.planned_end else dates.last_exposure
    if is_one_day and last in (None, first):  # all were exposed at once, and watched from then on
        last = reach or last
    return Period(first=first, last=max(first, last)) if first and last else None


def mean_allocation(steps: Sequence[Step], period: Period | None) -> float:
    """Over the period's days. Nobody enters before the first step."""
    if period is None:
        return steps[-1].share
    days = [period.first + timedelta(offset) for offset in range(period.days)]
    return sum(share_on(day, steps) for day in days) / len(days)


def share_on(day: date, steps: Sequence[Step]) -> float:
    begun = [step for step in steps if step.begins is None or day_of(step.begins) <= day]
    return begun[-1].share if begun else 0


def day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when
