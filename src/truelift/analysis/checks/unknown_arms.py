"""Arms in the data that the split does not list, and rows with no arm."""

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import Outcome, warn_of


def check(evidence: Evidence) -> Outcome:
    unknown, excluded = evidence.study.arms.unknown, evidence.excluded
    problems = []
    if unknown:
        units = wording.plural(excluded.unknown_arm, "unit")
        problems.append(f"Left out: {units} in {wording.joined(unknown)}, which `split` does not list.")
    if excluded.no_arm:
        problems.append(f"Left out: {wording.plural(excluded.no_arm, 'row')} with no arm.")
    values = {"arms": unknown, "units": excluded.unknown_arm, "rows_with_no_arm": excluded.no_arm}
    return warn_of(problems, "Every row has a known arm.", values)
