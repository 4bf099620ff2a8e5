"""What the product's SQL computes, in NumPy for many trials at once. tests/stats/test_same_figures.py ties the two."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truelift.simulate.trials import Population, Sample
from truelift.stats.arrays import Floats, Ints
from truelift.stats.effects import Effect, Layout, combine, moment_effect
from truelift.stats.moments import Moments
from truelift.stats.quantiles import PROBES, OrderStatistics, quantile_contrast

Arms = list[list[Sample]]  # [arm][period], control first


@dataclass(frozen=True)
class MeasuredMoments:
    moments: Moments  # [trial, arm, period]
    layout: Layout
    caps: Floats  # [trial]

    def effect(self, *, textbook: bool = False) -> Effect:
        return moment_effect(self.moments[:, :1], self.moments[:, 1:], self.layout, textbook=textbook)


@dataclass(frozen=True)
class MeasuredRanks:
    ranks: OrderStatistics  # [trial, arm, period]
    control: OrderStatistics  # [trial, 1], over all periods

    def effect(self) -> Effect:
        contrast = quantile_contrast(self.ranks[:, :1], self.ranks[:, 1:])
        return combine(contrast, self.control.value, self.control.variance)


@dataclass(frozen=True)
class Mean:
    """A proportion, a mean or, with a denominator, a ratio."""

    column: str
    denominator: str | None = None
    cap: float | None = None
    cuped: bool = False

    def measure(self, arms: Arms) -> MeasuredMoments:
        caps = self._caps(arms)
        moments = [[self._moments(sample, caps) for sample in periods] for periods in arms]
        parts = (_stacked([[vars(m)[name] for m in periods] for periods in moments]) for name in vars(moments[0][0]))
        stacked, outcomes = Moments(*parts), len(self._columns)
        size = None if arms[0][0].cluster is None else outcomes
        covariates = tuple(range(outcomes + bool(size), stacked.mean.shape[-1]))
        return MeasuredMoments(stacked, Layout(1 if self.denominator else size, covariates, size), caps)

    def truth(self, population: Population, measured: MeasuredMoments) -> Floats:
        """For each trial, as a capped mean's true value depends on where that trial's cap fell."""
        values = np.sort(population.columns[self.column])
        under = np.searchsorted(values, measured.caps)
        total = np.cumulative_sum(values, include_initial=True)[under]
        total += np.minimum(measured.caps, values[-1]) * (len(values) - under)
        return total / (population.columns[self.denominator].sum() if self.denominator else len(values))

    @property
    def _columns(self) -> list[str]:
        return [self.column, self.denominator] if self.denominator else [self.column]

    def _caps(self, arms: Arms) -> Floats:
        if self.cap is None:
            return np.full(len(arms[0][0].who), np.inf)
        pooled = np.hstack([sample[self.column] for periods in arms for sample in periods])
        return np.array([np.quantile(row[row != 0], self.cap) if row.any() else np.inf for row in pooled])

    def _moments(self, sample: Sample, caps: Floats) -> Moments:
        variables = [sample[column] for column in self._columns]
        variables[0] = np.minimum(variables[0], caps[:, None])
        if sample.cluster is not None:
            variables.append(np.ones(sample.who.shape))
        for column in self._columns if self.cuped else ():
            variables += _history(sample, f"past_{column}")
        if sample.cluster is not None:
            variables = [_cluster_totals(values, sample.cluster) for values in variables]
        return Moments.of(np.stack(variables, 1).swapaxes(1, 2))


@dataclass(frozen=True)
class Quantile:
    q: float
    column: str | None = None  # None for the milliseconds of each page load

    def measure(self, arms: Arms) -> MeasuredRanks:
        ranks = _stacked([[self._figures([sample]) for sample in periods] for periods in arms])
        control = ranks[:, 0] if len(arms[0]) == 1 else self._figures(arms[0])[:, None]
        return MeasuredRanks(self._named(ranks), self._named(control))

    def truth(self, population: Population, measured: MeasuredRanks) -> Floats:
        values = population.columns[self.column] if self.column else population.load_ms
        return np.full(len(measured.ranks.n), np.quantile(values, self.q))

    def _named(self, figures: Floats) -> OrderStatistics:
        return OrderStatistics(self.q, figures[..., 0], figures[..., 1], figures[..., 2], figures[..., 3:])

    def _figures(self, samples: list[Sample]) -> Floats:
        """[trial, figure], of the samples' units together."""
        figures = []
        for trial in range(len(samples[0].who)):
            owners, values = zip(*(self._observed(sample, trial) for sample in samples), strict=True)
            offsets = np.cumsum([0, *(sample.who.shape[1] for sample in samples)])
            owner = np.concatenate([own + offset for own, offset in zip(owners, offsets, strict=False)])
            independent = self.column and samples[0].cluster is None
            figures.append(order_statistics(np.concatenate(values), None if independent else owner, self.q))
        return np.array(figures)

    def _observed(self, sample: Sample, trial: int) -> tuple[Ints, Floats]:
        """Each value's unit or cluster, and the values."""
        who = sample.who[trial]
        unit, values = (
            (np.arange(len(who)), sample[self.column][trial]) if self.column else sample.population.loads_of(who)
        )
        return unit if sample.cluster is None else sample.cluster[trial][unit], values


Metric = Mean | Quantile
Measured = MeasuredMoments | MeasuredRanks


def joined(batches: list[Any]) -> Any:
    """Batches of trials as one."""
    first = batches[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(batches)
    if not isinstance(first, Measured | Moments | OrderStatistics):
        return first
    return replace(first, **{name: joined([vars(batch)[name] for batch in batches]) for name in vars(first)})


def _stacked(arrays: list[list[Floats]]) -> Floats:
    """From [arm][period][trial] to [trial, arm, period]."""
    return np.moveaxis(np.array(arrays), 2, 0)


def _history(sample: Sample, column: str) -> list[Floats]:
    """An empty value is 0 beside a flag. A flag that never varies changes nothing, so it is left out."""
    known = ~np.isnan(sample[column])
    return [np.where(known, sample[column], 0), known] if column in sample.population.has_gaps else [sample[column]]


def _cluster_totals(values: Floats, cluster: Ints) -> Floats:
    starts = np.flatnonzero(np.diff(cluster, prepend=-1))
    return np.add.reduceat(values.ravel(), starts, dtype=float).reshape(len(values), -1)


def order_statistics(values: Floats, owner: Ints | None, q: float) -> Floats:
    """n, owners, step and the probes, as in warehouse/sql/quantiles.sql."""
    n, rising = len(values), np.sort(values)
    if not n:
        return np.array([0, 0, 0, *(np.nan for _ in PROBES)])
    owners, inflation = n, 1.0
    if owner is not None:
        size, under = np.bincount(owner), np.bincount(owner, values <= rising[int(q * (n - 1))])
        owners, share = n**2 / (size @ size), under.sum() / n
        residual = under - share * size
        design_effect = residual @ residual / (n * share * (1 - share)) if share < 1 else n / owners
        inflation = max(design_effect, 1) * owners / max(owners - 1, 1)
    step = np.sqrt(q * (1 - q) * n * inflation)
    ranks = np.clip(q * (n - 1) + np.array(PROBES) * step, 0, n - 1)
    below, above = rising[np.floor(ranks).astype(int)], rising[np.ceil(ranks).astype(int)]
    return np.array([n, owners, step, *(below + (above - below) * (ranks % 1))])
