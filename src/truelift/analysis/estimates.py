"""Each metric's arm values and effects, overall and in every segment."""

from dataclasses import dataclass

import numpy as np

from truelift.analysis.cells import Cells
from truelift.analysis.plan import Plan
from truelift.analysis.terms import MetricPlan
from truelift.stats import quantiles
from truelift.stats.arrays import Floats
from truelift.stats.effects import Effect, combine, level, moment_effect
from truelift.stats.moments import Moments
from truelift.warehouse.engine import Engine
from truelift.warehouse.templates import Sql, render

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
    unadjusted: Effect | None


def breakdowns(plan: Plan) -> list[Sql | None]:
    return [None, *(segment.name for segment in plan.segments)]


def slices(cells: Cells) -> list[Slice]:
    return [None] + [
        {segment.column: segment.labels[code]} for segment in cells.plan.segments for code in cells.levels(segment.name)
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


def estimate(engine: Engine, cells: Cells, metric: MetricPlan) -> Estimate:
    plan = cells.plan
    moments = Moments.concatenate([cells.moments(metric, by) for by in breakdowns(plan)])
    pooled = moments.pool(2)

    def tally(name: Sql | None) -> Floats:
        return np.concatenate([cells.sum(name, by).sum(-1) for by in breakdowns(plan)])

    n, open_windows = units_in(pooled, metric), tally(metric.open_tally)
    dropped = np.concatenate([analyzed_units(cells, by) for by in breakdowns(plan)]) - open_windows - n
    unadjusted = None
    if metric.quantile:
        value, variance, effect = _quantile_figures(engine, cells, metric)
    else:
        (value, variance), effect = level(pooled, metric.layout), effect_of(moments, metric, plan)
        if metric.layout.covariates:
            unadjusted = effect_of(moments, metric.unadjusted(), plan)
    return Estimate(n, pooled.n, open_windows, dropped + tally(metric.zero_tally), value, variance, effect, unadjusted)


def _quantile_figures(engine: Engine, cells: Cells, metric: MetricPlan) -> tuple[Floats, Floats, Effect]:
    ranks = order_statistics(engine, cells, metric)
    periods = len(cells.plan.changes) + 1
    pooled = ranks[:, :, -1]
    contrast = quantiles.quantile_contrast(ranks[:, :1, :periods], ranks[:, 1:, :periods])
    return pooled.value, pooled.variance, combine(contrast, pooled.value[:, :1], pooled.variance[:, :1])


def order_statistics(engine: Engine, cells: Cells, metric: MetricPlan) -> quantiles.OrderStatistics:
    """[slice, arm, period], where the last period of a ramp is all of them together."""
    plan, quantile = cells.plan, metric.quantile
    assert quantile is not None
    source = next((s for s in plan.sources if quantile.events and s.table.name == quantile.events.source), None)
    sql = render(
        "quantiles",
        plan=plan,
        quantile=quantile,
        variable=metric.outcome,
        source=source,
        probes=quantiles.PROBES,
    )
    rows = engine.numbers("Ranking the values for a quantile", sql)
    places = [(index, code) for index, by in enumerate(breakdowns(plan)) for code in cells.levels(by)]
    slice_of = {place: number for number, place in enumerate(places)}
    index = (
        np.array([slice_of[place] for place in zip(rows["breakdown"], rows["level"], strict=True)], dtype=int),
        rows["arm"].astype(int),
        rows["period"].astype(int),
    )

    def spread(name: str, empty: float) -> Floats:
        dense = np.full((len(places), len(plan.arms), len(plan.changes) + 2 if plan.changes else 1), empty)
        dense[index] = rows[name]
        return dense

    probes = np.stack([spread(f"probe_{number}", np.nan) for number in range(len(quantiles.PROBES))], -1)
    return quantiles.OrderStatistics(quantile.q, spread("n", 0.0), spread("owners", 0.0), spread("step", 0.0), probes)
