"""Sample ratio by day: did the arms' shares hold steady within each declared period?"""

import math
from datetime import timedelta

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.plan import DAY_NUMBER
from truelift.outcome import FAIL_BELOW, Outcome, skipped
from truelift.stats.arrays import Floats
from truelift.stats.counts import expected_counts, same_shares_p


def check(evidence: Evidence) -> Outcome:
    days = evidence.cells.plan.days
    if not days:
        return skipped("The exposures have no time column.")
    periods = list(evidence.assigned(DAY_NUMBER).transpose(2, 0, 1))
    p = same_shares_p(periods)
    if math.isnan(p):
        return skipped("There are too few days or units to compare the arms' shares by day.")
    if p >= FAIL_BELOW:
        return Outcome("pass", f"The arms' shares are steady from day to day ({wording.p_equals(p)}).", {"p_value": p})
    oddest = np.argmax(sum(map(_surprise, periods)))
    day = days[0] + timedelta(days=int(evidence.cells.levels(DAY_NUMBER)[oddest]))
    message = (
        f"The arms' shares change between days, most of all on {day} ({wording.p_equals(p)}), so the arms hold "
        "different mixes of days. If the allocation was changed on purpose, give each period in `split`."
    )
    return Outcome("fail", message, {"p_value": p, "oddest_day": day.isoformat()})


def _surprise(table: Floats) -> Floats:
    expected = expected_counts(table)
    return np.asarray(((table - expected) ** 2 / np.maximum(expected, 1)).sum(1))
