"""Sample ratio by segment: is every kind of unit split alike?"""

import math

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.counts import same_shares_p
from truelift.stats.multiple import adjust


def check(evidence: Evidence) -> Outcome:
    tested = {}
    for segment in evidence.study.segments:
        p = same_shares_p(list(evidence.assigned(segment.name).transpose(2, 0, 1)))
        if not math.isnan(p):
            tested[segment.column] = p
    if not tested:
        return skipped("No segment has enough units to test." if evidence.study.segments else "There are no segments.")
    adjusted = adjust(np.array(list(tested.values())), "holm")
    problems = [
        f"The arms' shares differ by {column} ({wording.p_equals(p)}): either some units are lost in one arm, "
        f"or the treatment changes {column}. Do not trust its segments."
        for column, p in zip(tested, adjusted, strict=True)
        if p < FAIL_BELOW
    ]
    values = {"p_value": float(adjusted.min()), "by_column": tested}
    return warn_of(problems, f"The arms are split alike in each value of {wording.joined(list(tested))}.", values)
