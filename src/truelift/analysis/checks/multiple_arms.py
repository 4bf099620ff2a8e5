"""Units that were exposed to more than one arm."""

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import Outcome, skipped

_WARN_SHARE = 0.001


def check(evidence: Evidence) -> Outcome:
    spec, units = evidence.study.spec, evidence.excluded.multiple_arms
    if not (spec.exposures.unit or spec.cluster):
        return skipped("No unit column was named, so each row is a unit of its own.")
    share = units / (units + evidence.cells.total("units"))
    values = {"units": units, "share": share}
    if not units:
        return Outcome("pass", f"No {evidence.randomised} was in more than one arm.", values)
    who = " (or whose cluster was)" if spec.cluster else ""
    message = f"Left out: {wording.plural(units, 'unit')} ({wording.percent(share)}) seen{who} in more than one arm."
    return Outcome("warn" if share >= _WARN_SHARE else "pass", message, values)
