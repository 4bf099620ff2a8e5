"""Days on which a table that usually has rows has none, or next to none."""

from datetime import date, timedelta
from statistics import median

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.reading.profiles import Profile
from truelift.outcome import Outcome, skipped, warn_of

_USUAL_ROWS = 10  # with fewer a day, an empty day is chance
_NEXT_TO_NONE = 0.02
_NEIGHBOURS = 7


def check(evidence: Evidence) -> Outcome:
    study, days = evidence.study, evidence.cells.plan.days
    if not days or study.timeline.last_day is None:
        return skipped("The exposures have no time column.")
    gaps = {name: _gaps(source, days[0], study.timeline.last_day) for name, source in study.sources.items()}
    gaps.setdefault("exposures", _gaps(study.exposures, days[0], days[-1]))
    missing = {name: [day.isoformat() for day in found] for name, found in gaps.items() if found}
    problems = [f"{name} has next to no rows on {wording.joined(found)}." for name, found in missing.items()]
    return warn_of(problems, "No table has a day missing.", {"days": missing})


def _gaps(profile: Profile, first: date, last: date) -> list[date]:
    """The days up to the table's last one; what lies after it is for the check on stale data."""
    by_day = {day: n for day, n in profile.by_day.items() if day <= last}
    days, counts, gaps, passed = list(by_day), list(by_day.values()), [], 0
    for day in (first + timedelta(days=offset) for offset in range((max(days, default=first) - first).days)):
        while days[passed] < day:
            passed += 1
        before, after = counts[max(passed - _NEIGHBOURS, 0) : passed], counts[passed : passed + _NEIGHBOURS]
        usual = min(median(side) for side in (before, after) if side)
        if usual >= _USUAL_ROWS and by_day.get(day, 0) <= (_NEXT_TO_NONE * usual if before else 0):
            gaps.append(day)
    return gaps
