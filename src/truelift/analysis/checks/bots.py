"""A small group of units that is far busier than everyone else, and that no rule marks as spammers.

People's activity may have a very long tail, but it thins out: each doubling of the rows holds fewer units. A tail
that thins out and then swells again is a second population.
"""

import numpy as np

from truelift import wording
from truelift.analysis.evidence import Evidence
from truelift.analysis.terms import ROW_COUNTS
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.arrays import Floats
from truelift.stats.counts import excess_p

_SWELL = 2  # each side holds at least this many times the units of the gap between them
_SMALL_GROUP = 0.1  # of all units
_MATTERS = 0.05  # of the source's rows
_LEAST_ROWS = 8


def check(evidence: Evidence) -> Outcome:
    if not evidence.study.sources:
        return skipped("There is no table of events.")
    groups = {name: group for name in evidence.study.sources if (group := _group_apart(evidence, name))}
    problems = [
        f"{wording.plural(group['units'], 'unit')} with {group['least_rows']:,} or more rows of {name} stand apart "
        f"from everyone else. If they are bots, set `spammers: {{source: {name}, "
        f"max_events: {group['least_rows'] - 1}, action: exclude}}`."
        for name, group in groups.items()
    ]
    return warn_of(problems, "No group of very busy units stands apart from the rest.", {"groups": groups})


def _group_apart(evidence: Evidence, name: str) -> dict[str, int] | None:
    cells, source = evidence.cells, evidence.source_plan(name)
    tallies = [f"active_{source.table.name}", *source.busy_tallies.values()]
    at_least, edges = np.array([cells.total(tally) for tally in tallies], float), np.array([1, *ROW_COUNTS])
    at_least[0] = max(at_least[0] - cells.total("is_spammer"), at_least[1])  # the other tallies leave them out
    units = -np.diff(at_least, append=0)
    for first in _after_gaps(units):
        rows = units * edges
        is_small = at_least[first] <= _SMALL_GROUP * cells.total("units")
        if edges[first] >= _LEAST_ROWS and is_small and rows[first:].sum() >= _MATTERS * rows.sum():
            return {"units": round(at_least[first]), "least_rows": int(edges[first])}
    return None


def _after_gaps(units: Floats) -> list[int]:
    """Each doubling that follows a gap, one or two doublings wide, with clearly more units on both sides."""
    found = set()
    for width in (1, 2):
        sums = np.convolve(units, np.ones(width), "valid")
        for place in range(1, len(sums) - width):
            gap, lower_side = sums[place], min(units[:place].max(), sums[place + width :].max())
            if lower_side >= _SWELL * gap and excess_p(lower_side, gap) < FAIL_BELOW:
                found.add(place + width)
    return sorted(found)
