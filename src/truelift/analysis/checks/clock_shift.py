"""Events that bunch up in the hours before exposure, as they do when two tables are in different time zones.

Whoever is exposed is on the site, so events bunch up at exposure. Events that lead up to it do too, within the visit.
"""

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.plan import DAY_NUMBER
from truelift.analysis.measuring.terms import NEARBY
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.counts import excess_p

_TIMES_AS_OFTEN = 1.5


def check(evidence: Evidence) -> Outcome:
    names = [name for name in evidence.study.sources if evidence.source_plan(name).is_clocked]
    if not names:
        return skipped("No source and the exposures both have times of day.")
    shifted = {name: shares for name in names if (shares := _bunched_before(evidence, name))}
    problems = [
        f"Rows of {name} bunch up hours before exposure: of the units with none just before, "
        f"{wording.percent(before)} have one in the day before it and {wording.percent(after)} in the day after. "
        "Unless these events bring on the exposure, the tables' clocks differ: write each time with its zone."
        for name, (before, after) in shifted.items()
    ]
    return warn_of(problems, "No source's events bunch up hours before exposure.", {"sources": list(shifted)})


def _bunched_before(evidence: Evidence, name: str) -> tuple[float, float] | None:
    """The chance of a first event in the day before exposure and in the day after, if the first stands out."""
    cells, last_day = evidence.cells, evidence.study.timeline.last_day
    lived_through = (last_day - NEARBY[-1] - cells.plan.days[0]).days if last_day else 0
    has_day_after = cells.levels(DAY_NUMBER) < lived_through
    tallies = ["units", *evidence.source_plan(name).nearby_tallies.values()]
    units, *reached = (cells.sum(tally, DAY_NUMBER)[has_day_after].sum() for tally in tallies)
    firsts, waiting = np.diff(reached, prepend=0), units - np.array([0, *reached[:-1]])
    if not waiting.all():  # nobody is left to compare with
        return None
    chance = firsts / waiting
    stands_out = all(
        chance[1] >= _TIMES_AS_OFTEN * chance[other]
        and excess_p(firsts[1], firsts[other], waiting[1] / waiting[other]) < FAIL_BELOW
        for other in (0, 2)
    )
    return (float(chance[1]), float(chance[2])) if stands_out else None
