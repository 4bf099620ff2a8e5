"""Each metric's moments in random groups of units, with the arms merged and any clear effect taken out."""

from dataclasses import dataclass, replace

import numpy as np

from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate
from truelift.analysis.measuring.plan import BUCKET
from truelift.analysis.measuring.ranks import by_source
from truelift.analysis.measuring.terms import MetricPlan
from truelift.stats.arrays import Floats, Ints
from truelift.stats.effects import Layout
from truelift.stats.frequentist import infer
from truelift.stats.moments import Moments
from truelift.stats.resplits import from_sums
from truelift.warehouse.engine import Engine

BUCKETS = 4096
# Taking out an effect that is only noise would turn a rare metric's zeros into values that vary.
_CLEAR = 0.001


@dataclass(frozen=True)
class Bucketed:
    moments: Moments  # [bucket, period]
    layout: Layout


def bucketed(engine: Engine, cells: Cells, estimates: dict[str, Estimate], rates: set[str]) -> dict[str, Bucketed]:
    """`rates` names the proportions. Merged as they are, they stay 0 or 1, at the rate that their test assumes."""
    found = _under_quantiles(engine, cells, estimates)
    for name, metric in cells.plan.metrics.items():
        if not metric.quantile:
            moments = cells.moments(metric, BUCKET)
            levelled = moments if name in rates else _levelled(moments, metric, estimates[name])
            found[name] = Bucketed(levelled.pool(1), metric.layout)
    return {name: found[name] for name in estimates}


def _levelled(moments: Moments, metric: MetricPlan, estimate: Estimate) -> Moments:
    """[bucket, arm, period], with each arm that clearly differs from control moved onto it."""
    effect = estimate.effect[0]
    shifts = np.append(0, np.where(infer(effect, _CLEAR).p_value < _CLEAR, effect.diff, 0))[:, None]
    if not shifts.any():
        return moments
    unchanged = np.eye(len(metric.variables))
    if metric.layout.denominator is None:
        return replace(moments, mean=moments.mean - shifts[..., None] * unchanged[0])
    per_denominator = np.outer(unchanged[0], unchanged[metric.layout.denominator])
    return moments.project(unchanged - shifts[..., None, None] * per_denominator)


def _under_quantiles(engine: Engine, cells: Cells, estimates: dict[str, Estimate]) -> dict[str, Bucketed]:
    """A quantile has no moments. The share of values under each arm's own quantile stands in for it."""
    plan, found = cells.plan, {}
    for source, quantiles in by_source(plan):
        narrowed = plan.narrowed([quantile.variable for quantile in quantiles.values()])
        limited = [(quantile, np.nan_to_num(estimates[name].value[0]).tolist()) for name, quantile in quantiles.items()]
        sql = engine.render("under_quantile", plan=narrowed, quantiles=limited, source=source)
        rows = engine.numbers("Counting the values under the quantiles", sql)
        for number, name in enumerate(quantiles):
            own = {column: values[rows["metric"] == number] for column, values in rows.items()}
            found[name] = Bucketed(_counted(own, cells.levels(BUCKET), len(plan.changes) + 1), Layout(denominator=1))
    return found


def _counted(rows: dict[str, Floats], buckets: Ints, periods: int) -> Moments:
    def dense(column: str) -> Floats:
        values = np.zeros((BUCKETS, periods))
        values[rows["bucket"].astype(int), rows["period"].astype(int)] = rows[column]
        return values[buckets]

    def sums(order: int) -> Floats:
        by_sizes = np.stack([dense(f"sum_{order}_{sizes}") for sizes in range(order + 1)], -1)
        return np.asarray(by_sizes[..., np.indices((2,) * order).sum(0)])

    return from_sums(dense("n"), sums(1), sums(2), sums(3))
