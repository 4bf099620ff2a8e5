"""Tables whose ids do not meet the exposures'."""

from datetime import timedelta

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.plan import DAY_NUMBER
from truelift.outcome import Outcome, skipped, warn_of

_WARN_SHARE = 0.05
_EXPECTED_MATCHES = 20  # so many that none is no chance


def check(evidence: Evidence) -> Outcome:
    study, cells = evidence.study, evidence.cells
    if not (study.sources or study.inputs.units):
        return skipped("There is only one table.")
    active = {name: cells.total(f"active_{source.table.name}") for name, source in study.sources.items()}
    problems = [
        f"No row of {name} falls in any unit's window. Check its unit ids, its times and its `where`."
        for name, units in active.items()
        if not units
    ]
    problems += [
        f"No unit first exposed on {wording.joined(days)} has a row in {name}, unlike those of other days. "
        "Check whether its ids changed."
        for name in active
        if (days := _days_with_no_match(evidence, name))
    ]
    unlisted = cells.total("unlisted")
    if unlisted >= _WARN_SHARE * cells.total("units"):
        problems.append(f"The units table has no row for {wording.plural(unlisted, 'unit')}.")
    values = {"units_with_events": active, "not_in_units_table": unlisted}
    return warn_of(problems, "Every table has rows for the experiment's units.", values)


def _days_with_no_match(evidence: Evidence, name: str) -> list[str]:
    """The last day's units have hardly had time, and so have all whose window begins after a delay."""
    cells, table = evidence.cells, evidence.study.sources[name].table
    if len(cells.plan.days) < 2 or evidence.source_plan(name).span.begins > timedelta():
        return []
    active, units = (cells.sum(tally, DAY_NUMBER).sum((1, 2))[:-1] for tally in (f"active_{table.name}", "units"))
    is_odd = (active == 0) & (units * active.sum() >= _EXPECTED_MATCHES * units.sum())
    return [str(cells.plan.days[0] + timedelta(int(day))) for day in cells.levels(DAY_NUMBER)[:-1][is_odd]]
