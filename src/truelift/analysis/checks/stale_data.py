"""Sources that stop before the other data does, and stray rows dated after it."""

from statistics import median

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.reading.timeline import reach
from truelift.outcome import Outcome, skipped, warn_of

_ROWS_MISSED = 10  # at the source's recent rate; fewer could be chance
_RECENT_DAYS = 7
_DAY_SECONDS = 86_400


def check(evidence: Evidence) -> Outcome:
    study, timeline = evidence.study, evidence.study.timeline
    if timeline.cutoff is None or timeline.last_day is None or not evidence.cells.plan.has_clock:
        return skipped("No table has a time column.")
    problems, latest, behind = [], {}, []
    for name, source in study.sources.items():
        if (reached := reach(study.spec, source)) is None:
            continue
        last_day = latest[name] = max(day for day in source.by_day if study.spec.first_instant(day) < reached)
        recent = [n for day, n in source.by_day.items() if day <= last_day][-_RECENT_DAYS:]
        days_behind = (min(timeline.cutoff, evidence.last_needed(name)) - reached).total_seconds() / _DAY_SECONDS
        if days_behind >= 1 and days_behind * median(recent) >= _ROWS_MISSED:
            behind.append(name)
            problems.append(
                f"{name} ends on {last_day}, but the data is taken as complete through {timeline.last_day}, so "
                "recent units look inactive. Refresh it, or set `as_of` earlier."
            )
    if study.spec.as_of is None:
        for name, table in [("exposures", study.exposures), *study.sources.items()]:
            if stray := sum(n for day, n in table.by_day.items() if day > timeline.last_day):
                problems.append(f"Left out: {wording.plural(stray, 'row')} of {name} dated far after the rest.")
    values = {
        "as_of": timeline.last_day.isoformat(),
        "latest": {name: day.isoformat() for name, day in latest.items()},
        "behind": behind,
    }
    return warn_of(problems, f"No source falls behind the data's last day, {timeline.last_day}.", values)
