"""Tables whose ids do not meet the exposures'."""

from truelift import wording
from truelift.analysis.checks.outcome import Outcome, skipped, warn_of
from truelift.analysis.evidence import Evidence

_WARN_SHARE = 0.05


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
    unlisted = cells.total("unlisted")
    if unlisted >= _WARN_SHARE * cells.total("units"):
        problems.append(f"The units table has no row for {wording.plural(unlisted, 'unit')}.")
    values = {"units_with_events": active, "not_in_units_table": unlisted}
    return warn_of(problems, "Every table has rows for the experiment's units.", values)
