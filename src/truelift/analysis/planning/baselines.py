"""Measure what a plan rests on: each metric's value in control, and the variance that its test would have."""

import math
from collections import Counter
from datetime import timedelta

import numpy as np

from truelift import wording
from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate, analyzed_units, effect_of
from truelift.analysis.measuring.refusals import settle_kind
from truelift.analysis.planning.power import Ground, Known
from truelift.analysis.study import Study
from truelift.spec.metrics import Kind
from truelift.stats.arrays import quietly
from truelift.stats.power import Baseline, Shape

_DAY = timedelta(days=1)


def measured(study: Study) -> Ground:
    spec, arms = study.spec, study.arms
    cells, estimates = study.measure()
    units, days = analyzed_units(cells)[0], study.days
    # The last period that has a comparison is the one that a next experiment would be like.
    shares = next((row for row in arms.shares[::-1] if row[0] and row[1:].any()), np.ones(len(arms.names)))
    return Ground(
        metrics=[_known(study, cells, name, estimate) for name, estimate in estimates.items()],
        alpha=spec.alpha,
        textbook=spec.test == "welch",
        split={arm: float(share / shares.sum()) for arm, share in zip(arms.names, shares, strict=True) if share},
        clustered=spec.cluster is not None,
        units=round(units.sum()),
        units_per_day=float(units.sum() / ((days[-1] - days[0]).days + 1)) if days else None,
        planned_effect=spec.planned_effect,
        notes=(f"Baselines and variances are measured on {wording.plural(units[0], 'unit')}.", *_caveats(study)),
    )


@quietly
def _known(study: Study, cells: Cells, name: str, estimate: Estimate) -> Known:
    spec, kind = study.spec, settle_kind(study.inputs, cells, name)
    value, independent = float(estimate.value[0, 0]), estimate.independent[0, 0]
    variance, worth = _spread(cells, name, estimate)
    families = Counter(map(spec.role, spec.metrics))
    reach = max(part.reach for part in spec.parts(name))
    return Known(
        name=name,
        kind=kind,
        baseline=Baseline(value, variance, _shape(cells, name, kind), worth),
        family=families[spec.role(name)],
        direction=1 if spec.metrics[name].better == "higher" else -1,
        units_each=float((analyzed_units(cells)[0, 0] - estimate.open_windows[0, 0]) / independent),
        days_to_wait=math.ceil(reach / _DAY) if any(part.source for part in spec.parts(name)) else 0,
        is_part=any(name in (metric.numerator, metric.denominator) for metric in spec.metrics.values()),
    )


def _spread(cells: Cells, name: str, estimate: Estimate) -> tuple[float, float]:
    """The variance of one independent unit, and its worth, from the test of control against itself."""
    metric, n, raw = cells.plan.metrics[name], estimate.independent[0, 0], estimate.variance[0, 0]
    if metric.quantile or not raw > 0:
        return float(raw * n), 1.0
    effect = effect_of(cells.moments(metric)[:, [0, 0]], metric, cells.plan)[0, 0]
    is_weighted = metric.layout.denominator is not None
    return float(effect.variance / 2 * n), min(float((effect.df / 2 + 1) / n), 1.0) if is_weighted else 1.0


def _shape(cells: Cells, name: str, kind: Kind) -> Shape:
    if kind == "proportion":
        return "rate"
    starts_at_zero = not cells.plan.size and cells.extremes(cells.plan.metrics[name].outcome)[0] == 0
    return "total" if kind == "mean" and starts_at_zero else "free"


def _caveats(study: Study) -> list[str]:
    spec = study.spec
    endless = [name for name in spec.metrics if any(part.source and not part.window for part in spec.parts(name))]
    if not endless:
        return []
    return [f"With no `window`, the figures of {wording.joined(endless)} hold only for a run as long as this data's."]
