"""Did the arms already differ before anyone was exposed?"""

from dataclasses import replace

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.estimates import effect_of
from truelift.analysis.measuring.terms import MetricPlan
from truelift.outcome import WARN_BELOW, Outcome, skipped, warn_of
from truelift.stats.arrays import Floats
from truelift.stats.effects import Layout
from truelift.stats.frequentist import infer
from truelift.stats.multiple import adjust


def check(evidence: Evidence) -> Outcome:
    plans = evidence.cells.plan.metrics
    names = [name for name, plan in plans.items() if plan.layout.covariates and evidence.metrics[name].kind != "ratio"]
    p_values = np.array([_p_before(evidence, plans[name]) for name in names])
    if not np.isfinite(p_values).any():
        return skipped("No metric has values from before the experiment: set `lookback` or `pre`.")
    adjusted = adjust(p_values.ravel(), "holm").reshape(p_values.shape)
    problems = [
        f"{names[row]} already differed in {evidence.study.arms.treatments[column]} before exposure "
        f"({wording.p_equals(adjusted[row, column])})."
        for row, column in zip(*np.nonzero(adjusted < WARN_BELOW), strict=True)
    ]
    advice = "The effects are adjusted for it, but check the assignment, and for carry-over from an earlier test."
    values = {"p_value": float(np.nanmin(adjusted))}
    return warn_of(problems and [*problems, advice], "The arms were alike before exposure.", values)


def _p_before(evidence: Evidence, metric: MetricPlan) -> Floats:
    size = metric.layout.cluster_size
    chosen = [metric.layout.covariates[0], *([] if size is None else [size])]
    moments = evidence.cells.moments(metric).project(np.eye(len(metric.variables))[chosen])
    layout = Layout() if size is None else Layout(denominator=1, cluster_size=1)
    effect = effect_of(moments, replace(metric, layout=layout), evidence.cells.plan)
    return np.asarray(infer(effect, evidence.rules.alpha).p_value[0])
