"""A source that thins out towards the data's last day, as it does while rows are still arriving."""

from datetime import date, timedelta
from statistics import mean, median

from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.terms import DAY
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.counts import excess_p

_WEEK = 7 * DAY
_THIN = 0.4  # of the rows that were due
_NEARLY_WHOLE = timedelta(hours=18)


def check(evidence: Evidence) -> Outcome:
    study, timeline = evidence.study, evidence.study.timeline
    if timeline.cutoff is None or not evidence.cells.plan.days or not study.sources:
        return skipped("No source and the exposures both have a time column.")
    ends = {name: min(timeline.cutoff, evidence.last_needed(name)) for name in study.sources}
    days = {name: timeline.day_of(end - _NEARLY_WHOLE) for name, end in ends.items()}
    thin = {name: counts for name, day in days.items() if (counts := _shortfall(evidence, name, day))}
    problems = [
        f"{name} thins out: it has {counts['rows']:,} rows on {days[name]}, where about {counts['due']:,} were due. "
        "If rows arrive late, recent units look inactive. Wait for them, or set `as_of` earlier."
        for name, counts in thin.items()
    ]
    return warn_of(problems, "No source is seen to thin out at the end.", {"sources": thin})


def _shortfall(evidence: Evidence, name: str, day: date) -> dict[str, int] | None:
    by_day = evidence.study.sources[name].by_day
    if not by_day.keys() & {day, day - DAY}:  # it has stopped, which is for the check on stale data
        return None
    around = median(by_day.get(day - _WEEK + offset * DAY, 0) for offset in range(-3, 4))
    usual = min(by_day.get(day - _WEEK, 0), around)  # a quiet weekday counts, and a one-day sale does not
    first = evidence.cells.plan.days[0]
    # What the source had before the experiment, it keeps after the enrolment.
    lasting = mean(by_day.get(first - offset * DAY, 0) for offset in (1, 2)) / max(around, 1)
    share, rows = min(max(_share_still_coming(evidence, day), lasting), 1), by_day.get(day, 0)
    if rows >= _THIN * share * usual or excess_p(usual, rows, 1 / share) >= FAIL_BELOW:
        return None
    return {"rows": rows, "due": round(share * usual)}


def _share_still_coming(evidence: Evidence, day: date) -> float:
    """A source may quieten as much as the exposures do: on a holiday, or after the enrolment."""
    exposed = evidence.study.exposures.by_day
    week_ago = exposed.get(day - _WEEK, 0)
    return exposed.get(day, 0) / week_ago if week_ago else 0
