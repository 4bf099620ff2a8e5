"""A small group of units that is far busier than everyone else, and that no rule marks as spammers.

People's activity may have a very long tail, but it thins out: each doubling of the rows holds fewer units. A tail
that thins out and then swells again is a second population.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtrc

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.terms import ROW_COUNTS
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.arrays import Floats
from truelift.stats.counts import excess_p

_SWELL = 2  # each side holds at least this many times the units of the gap between them
_SMALL_GROUP = 0.1  # of all units
_MATTERS = 0.05  # of the source's rows
_LEAST_ROWS, _FEWEST_BOTS = 8, 3
_HEAVIER = 5  # times as many units as the tail's own pace would leave are still no surprise


def check(evidence: Evidence) -> Outcome:
    if not evidence.study.sources:
        return skipped("There is no table of events.")
    groups = {name: group for name in evidence.study.sources if (group := _busy_group(evidence, name))}
    problems = [
        f"{wording.plural(group['units'], 'unit')} with {group['least_rows']:,} or more rows of {name} stand apart "
        f"from everyone else. If they are bots, set `spammers: {{source: {name}, "
        f"max_events: {group['least_rows'] - 1}, action: exclude}}`."
        for name, group in groups.items()
    ]
    return warn_of(problems, "No group of very busy units stands apart from the rest.", {"groups": groups})


def _busy_group(evidence: Evidence, name: str) -> dict[str, int] | None:
    cells, source = evidence.cells, evidence.source_plan(name)
    busy = [cells.total(tally) for tally in source.busy_tallies.values()]  # these leave known spammers out
    active = max(cells.total(f"active_{source.table.name}") - cells.total("is_spammer"), busy[0])
    return group_apart(np.array([active, *busy], float), cells.total("units"))


def group_apart(at_least: Floats, everyone: int) -> dict[str, int] | None:
    """From how many units have at least 1 row, and at least each of `ROW_COUNTS`."""
    units, edges = -np.diff(at_least, append=0), np.array([1, *ROW_COUNTS])
    rows = units * edges
    for first in sorted({*_after_gaps(units), *_past_the_end(units)}):
        is_small = at_least[first] <= _SMALL_GROUP * everyone
        if edges[first] >= _LEAST_ROWS and is_small and rows[first:].sum() >= _MATTERS * rows.sum():
            return {"units": round(at_least[first]), "least_rows": int(edges[first])}
    return None


def _after_gaps(units: Floats) -> Iterator[int]:
    """Each doubling that follows a gap, one or two doublings wide, with clearly more units on both sides."""
    for width in (1, 2):
        sums = np.convolve(units, np.ones(width), "valid")
        for place in range(1, len(sums) - width):
            gap, lower_side = sums[place], min(units[:place].max(), sums[place + width :].max())
            if lower_side >= _SWELL * gap and excess_p(lower_side, gap) < FAIL_BELOW:
                yield place + width


def _past_the_end(units: Floats) -> Iterator[int]:
    """The same for a group too small to show a swell: it lies where a steep tail should long have died out."""
    for place in range(2, len(units) - 1):
        before, last, gap = units[place - 2 : place + 1]
        pace, beyond = (last + gap + 1) / (before + last + 1), units[place + 1 :].sum()
        if pace < 1 and beyond >= max(_SWELL * gap, _FEWEST_BOTS):
            expected = _HEAVIER * (last + 1) * pace**2 / (1 - pace)
            if pdtrc(beyond - 1, expected) < FAIL_BELOW:
                yield place + 1
