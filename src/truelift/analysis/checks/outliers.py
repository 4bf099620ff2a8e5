"""A verdict that hangs on a handful of units."""

from dataclasses import replace

import numpy as np

from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.estimates import effect_of
from truelift.outcome import Outcome, skipped, warn_of
from truelift.stats.arrays import Floats
from truelift.stats.frequentist import infer
from truelift.stats.moments import Moments

_HANDFUL = 5
_FEWEST_UNITS = 30  # among fewer, no value can lie that far out
_FAR_OUT = 5  # standard deviations
_DOMINANT = 0.25  # of the sum of squares


def check(evidence: Evidence) -> Outcome:
    plan = evidence.cells.plan
    names = [name for name in evidence.with_role("primary", "guardrail") if evidence.metrics[name].kind == "mean"]
    if plan.clustered or plan.size or not names:
        return skipped("No deciding metric is a mean of one value a unit.")
    arms = {name: _outcome_by_arm(evidence, name) for name in names}
    names = [name for name in names if arms[name].n.sum() >= _FEWEST_UNITS]
    if not names:
        return skipped("There are too few units to tell which are extreme.")
    suspects = [name for name in names if _may_hang_on_few(evidence, name, arms[name])]
    problems = []
    if suspects:
        variable_named = {name: variable for variable, name in plan.variables.items()}
        variables = {name: variable_named[plan.metrics[name].outcome] for name in suspects}
        narrowed, engine = plan.narrowed(list(variables.values())), evidence.study.engine
        means = {narrowed.variables[variables[name]]: float(f"{arms[name].pool(0).mean[0]:.8g}") for name in suspects}
        sql = engine.render("extremes", plan=narrowed, means=means, limit=_HANDFUL)
        rows = engine.numbers("Finding the most extreme values", sql)
        for name in suspects:
            own = rows["metric"] == list(means).index(narrowed.variables[variables[name]])
            problems += _flips(evidence, name, arms[name], rows["arm"][own], rows["y"][own])
    advice = "A `cap` on the metric would steady it."
    values = {"alpha": evidence.rules.alpha, "correction": evidence.rules.correction}
    return warn_of(problems and [*problems, advice], "No verdict hangs on a handful of extreme units.", values)


def _outcome_by_arm(evidence: Evidence, name: str) -> Moments:
    metric = evidence.cells.plan.metrics[name]
    by_arm = evidence.cells.moments(metric)[0].pool(1).project(np.eye(len(metric.variables))[:1])
    return replace(by_arm, third=None)


def _may_hang_on_few(evidence: Evidence, name: str, arms: Moments) -> bool:
    """From the extremes that the main query found, so that a second pass is rare."""
    outcome, pooled = evidence.cells.plan.metrics[name].outcome, arms.pool(0)
    ends = evidence.cells.extremes(outcome)
    farthest, variance = np.abs(ends - pooled.mean[0]).max(), pooled.covariance[0, 0]
    could_move = _HANDFUL * farthest / arms.n[arms.n > 0].min()
    may_make = any(
        row.diff and row.verdict in ("better", "worse") and could_move > abs(row.diff.estimate) / 3
        for row in evidence.overall
        if row.metric == name
    )
    may_hide = farthest**2 > _DOMINANT * pooled.n * variance
    return bool(farthest**2 > _FAR_OUT**2 * variance and (may_make or may_hide))


def _flips(evidence: Evidence, name: str, arms: Moments, arm_of: Floats, values: Floats) -> list[str]:
    plan, pooled = evidence.cells.plan, arms.pool(0)
    is_far = (values - pooled.mean[0]) ** 2 > _FAR_OUT**2 * pooled.covariance[0, 0]
    without = arms.without(arm_of[is_far].astype(int), values[is_far, None])
    both = Moments.concatenate([arms[None, :, None], without[None, :, None]])
    effect = effect_of(both, plan.metrics[name].unadjusted(), plan)
    is_clear = infer(effect, evidence.rules.alpha).p_value < evidence.rules.alpha
    rows = [row for row in evidence.overall if row.metric == name]
    return [
        f"Without its {is_far.sum()} most extreme of {arms.n.sum():,.0f} units, {name} in {row.variant} would "
        f"{'' if is_clear[1, column] else 'not '}show a clear effect."
        for column, row in enumerate(rows)
        if is_clear[0, column] != is_clear[1, column] and is_clear[0, column] == (row.verdict != "inconclusive")
    ]
