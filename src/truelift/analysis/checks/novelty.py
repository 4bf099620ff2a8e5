"""An effect that fades: in units exposed later, or as the days since a unit's exposure pass."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.judging.trends import pooled_days
from truelift.analysis.measuring.estimates import effect_of
from truelift.analysis.measuring.plan import DAY_NUMBER
from truelift.outcome import WARN_BELOW, Outcome, skipped, warn_of
from truelift.stats.arrays import Floats, quietly
from truelift.stats.effects import Effect
from truelift.stats.multiple import adjust

_CLEAR_EARLY_EFFECT = 2.0  # standard errors


def check(evidence: Evidence) -> Outcome:
    splits = list(_splits(evidence))
    p_values = np.array([_p_fading(early, late) for *_, early, late in splits])
    if not np.isfinite(p_values).any():
        return skipped("There is not enough data over time to see whether an effect fades.")
    adjusted = adjust(p_values.ravel(), "holm").reshape(p_values.shape)
    problems = []
    for row, column in zip(*np.nonzero(adjusted < WARN_BELOW), strict=True):
        name, (first, second), early, late = splits[row]
        if abs(early.diff[column]) > _CLEAR_EARLY_EFFECT * early.standard_error[column]:
            before, after = (wording.percent(effect.lift[column], signed=True) for effect in (early, late))
            arm = evidence.study.arms.treatments[column]
            problems.append(f"The effect of {arm} on {name} fades: {before} {first}, {after} {second}.")
    return warn_of(problems, "No primary metric's effect is seen to fade.", {"p_value": float(np.nanmin(adjusted))})


def _splits(evidence: Evidence) -> Iterator[tuple[str, tuple[str, str], Effect, Effect]]:
    cells, plan = evidence.cells, evidence.cells.plan
    for name, halves in plan.halves.items():
        early, late = (effect_of(cells.moments(half), half, plan)[0] for half in halves)
        yield name, ("soon after a unit's exposure", "later"), early, late
    for name in evidence.with_role("primary") if len(plan.days) > 1 else []:
        metric = plan.metrics[name]
        if not metric.quantile:
            n = cells.moments(metric, DAY_NUMBER).n.sum((1, 2))
            is_early = n.cumsum() - n / 2 <= n.sum() / 2
            effect = effect_of(pooled_days(cells, metric, np.stack([is_early, ~is_early])), metric, plan)
            yield name, ("in the first half of the units exposed", "in the second"), effect[0], effect[1]


@quietly
def _p_fading(early: Effect, late: Effect) -> Floats:
    """Lifts are compared, because activity itself falls off after exposure."""
    drop = np.sign(early.lift) * (early.lift - late.lift)
    return np.asarray(np.minimum(2 * ndtr(-drop / np.sqrt(early.lift_variance + late.lift_variance)), 1))
