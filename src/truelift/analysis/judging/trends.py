"""How an effect varies: over the days of enrolment, and between segments."""

from datetime import date, timedelta

import numpy as np

from truelift.analysis.judging.comparisons import Rules
from truelift.analysis.judging.grids import bases, intervals
from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate, Slice, effect_of, units_in
from truelift.analysis.measuring.plan import DAY_NUMBER
from truelift.analysis.measuring.terms import MetricPlan
from truelift.results import SegmentTest, Series
from truelift.stats import counts, multiple
from truelift.stats.arrays import Flags, Floats
from truelift.stats.effects import Effect
from truelift.stats.moments import Moments

_MAX_POINTS = 60
_FEWEST_IN_A_SEGMENT = 30


def pooled_days(cells: Cells, metric: MetricPlan, chosen: Flags) -> Moments:
    """Moments [group, arm, period] over the days that each row of `chosen[group, day]` marks."""
    days = np.where(chosen, np.arange(chosen.shape[1]), -1)
    return cells.moments(metric, DAY_NUMBER).take(days).pool(1)


class Curve:
    """Effects as [look, treatment], on units as [look, arm]."""

    def __init__(self, effect: Effect, n: Floats, rules: Rules) -> None:
        inference = rules.infer(effect, n)
        self._n = n
        self._grids = {
            "diff": intervals(effect.diff, *inference.diff),
            "lift": intervals(effect.lift, *inference.lift),
            "bases": bases(effect),
        }

    def series(self, metric: str, treatment: str, column: int, days: dict[int, date]) -> Series:
        """At the looks that `days` names."""
        return Series(
            metric=metric,
            variant=treatment,
            days=list(days.values()),
            units=[(round(self._n[row, 0]), round(self._n[row, column + 1])) for row in days],
            **{name: [grid[row][column] for row in days] for name, grid in self._grids.items()},
        )


def over_time(cells: Cells, rules: Rules) -> list[Series]:
    plan = cells.plan
    if not plan.days:
        return []
    numbers = cells.levels(DAY_NUMBER)
    looks = np.unique(np.linspace(0, len(numbers) - 1, _MAX_POINTS).round().astype(int))
    days = [plan.days[0] + timedelta(days=int(number)) for number in numbers[looks]]
    series = []
    for name, metric in plan.metrics.items():
        if metric.quantile:  # quantiles of days cannot be merged
            continue
        moments = pooled_days(cells, metric, np.arange(len(numbers)) <= looks[:, None])
        n = units_in(moments.pool(2), metric)
        effect = effect_of(moments, metric, plan)
        curve = Curve(effect, n, rules)
        for column, treatment in enumerate(plan.arms[1:]):
            # A day that adds nobody, as when its windows are still open, is no new point.
            grown = np.flatnonzero(np.diff(n[:, 0] + n[:, column + 1], prepend=0)).tolist()
            series.append(curve.series(name, treatment, column, {row: days[row] for row in grown}))
    return series


def between_segments(
    estimates: dict[str, Estimate], slices: list[Slice], treatments: list[str], rules: Rules
) -> list[SegmentTest]:
    """One lift on different baselines gives different diffs, and the reverse, so both scales have to differ."""
    found = []
    for column in dict.fromkeys(column for piece in slices for column in piece or ()):
        rows = [row for row, piece in enumerate(slices) if piece and column in piece]
        for name, estimate in estimates.items():
            effect, n = estimate.effect[rows], estimate.independent[rows]
            large = np.minimum(n[:, :1], n[:, 1:]) >= _FEWEST_IN_A_SEGMENT
            p_values = np.fmax(
                counts.heterogeneity_p(effect.diff, np.where(large, effect.variance, np.nan)),
                counts.heterogeneity_p(effect.lift, np.where(large, effect.lift_variance, np.nan)),
            )
            found += [(name, arm, column, p) for arm, p in zip(treatments, p_values, strict=True) if np.isfinite(p)]
    adjusted = multiple.adjust(np.array([p for *_, p in found]), rules.correction)
    return [
        SegmentTest(metric=name, variant=arm, column=column, p_value=p, p_adjusted=p_adjusted)
        for (name, arm, column, p), p_adjusted in zip(found, adjusted, strict=True)
    ]
