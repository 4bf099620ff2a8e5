"""Each metric's arm values and effects, overall and in every segment."""

from dataclasses import dataclass

import numpy as np

from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.plan import Plan
from truelift.analysis.measuring.ranks import order_statistics
from truelift.analysis.measuring.terms import MetricPlan
from truelift.stats import quantiles
from truelift.stats.arrays import Floats
from truelift.stats.effects import Effect, combine, level, moment_effect
from truelift.stats.moments import Moments
from truelift.warehouse.engine import Engine
from truelift.warehouse.templates import Sql

Slice = dict[str, str | None] | None  # None is all units


@dataclass(frozen=True)
class Estimate:
    """Arrays are [slice, arm], and the effect is [slice, treatment]."""

    n: Floats
    independent: Floats  # clusters, where there are any
    open_windows: Floats
    missing: Floats
    value: Floats
    variance: Floats
    effect: Effect
    variance_reduction: Floats | None = None  # by CUPED


def slices(cells: Cells) -> list[Slice]:
    return [None] + [
        {segment.column: segment.labels[code - 1]}
        for segment in cells.plan.segments
        for code in cells.levels(segment.name)
    ]


def analyzed_units(cells: Cells, by: Sql | None = None) -> Floats:
    """[level, arm]"""
    excluded = cells.sum("is_spammer" if cells.plan.spammers == "exclude" else None, by)
    return np.asarray((cells.sum("units", by) - excluded).sum(-1))


def effect_of(moments: Moments, metric: MetricPlan, plan: Plan) -> Effect:
    """From [level, arm, period] to [level, treatment]."""
    return moment_effect(moments[:, :1], moments[:, 1:], metric.layout, textbook=plan.spec.test == "welch")


def units_in(moments: Moments, metric: MetricPlan) -> Floats:
    size = metric.layout.cluster_size
    return moments.n if size is None else np.round(moments.n * moments.mean[..., size])


def estimate_all(engine: Engine, cells: Cells) -> dict[str, Estimate]:
    ranks = order_statistics(engine, cells)
    return {name: _estimate(cells, metric, ranks.get(name)) for name, metric in cells.plan.metrics.items()}


def _estimate(cells: Cells, metric: MetricPlan, ranks: quantiles.OrderStatistics | None) -> Estimate:
    plan = cells.plan
    moments = Moments.concatenate([cells.moments(metric, by) for by in plan.breakdowns])
    pooled = moments.pool(2)

    def tally(name: Sql | None) -> Floats:
        return np.concatenate([cells.sum(name, by).sum(-1) for by in plan.breakdowns])

    n, open_windows = units_in(pooled, metric), tally(metric.open_tally)
    dropped = np.concatenate([analyzed_units(cells, by) for by in plan.breakdowns]) - open_windows - n
    reduction = None
    if ranks:
        value, variance, effect = _quantile_figures(ranks, len(plan.changes) + 1)
    else:
        (value, variance), effect = level(pooled, metric.layout), effect_of(moments, metric, plan)
        if metric.layout.covariates:
            reduction = 1 - effect.variance / effect_of(moments, metric.unadjusted(), plan).variance
    return Estimate(n, pooled.n, open_windows, dropped + tally(metric.zero_tally), value, variance, effect, reduction)


def _quantile_figures(ranks: quantiles.OrderStatistics, periods: int) -> tuple[Floats, Floats, Effect]:
    pooled = ranks[:, :, -1]
    contrast = quantiles.quantile_contrast(ranks[:, :1, :periods], ranks[:, 1:, :periods])
    return pooled.value, pooled.variance, combine(contrast, pooled.value[:, :1], pooled.variance[:, :1])
