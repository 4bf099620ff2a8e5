"""Run the one heavy query, and roll its cells up by arm, period, day or segment."""

from collections.abc import Sequence
from itertools import permutations, product

import numpy as np

from truelift.analysis.measuring.plan import PERIOD, Plan
from truelift.analysis.measuring.terms import MetricPlan
from truelift.analysis.reading.inputs import ARM
from truelift.errors import TrueliftError
from truelift.stats.arrays import Flags, Floats, Ints, quietly
from truelift.stats.moments import Moments, outer
from truelift.warehouse.engine import Engine
from truelift.warehouse.templates import Sql

MAX_TOTALS_ROWS = 100_000
# A mean this many standard deviations from zero costs digits, so the query is run again around it.
_FAR_FROM_ZERO = 1e4
_TOLERATED_ERROR = 1e-9  # of a variance, relative


class Cells:
    """The query's rows. Roll-ups have the shape [level, arm, period], over the analyzed arms only."""

    def __init__(self, plan: Plan, sets: list[list[Sql]], columns: dict[str, Floats], shifts: dict[Sql, float]) -> None:
        self.plan, self._sets, self._columns, self._shifts = plan, sets, columns, shifts
        self._arm = columns[ARM].astype(np.int64)
        self._is_analyzed = (self._arm >= 0) & (self._arm < len(plan.arms))
        self._layouts: dict[Sql | None, tuple[Ints, Ints]] = {}
        self._moments: dict[tuple[Sql, ...], Moments] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def levels(self, by: Sql | None) -> Ints:
        """The codes that occur, in the order of a roll-up's first axis."""
        return self._layout(by)[0]

    def sum(self, name: str | None, by: Sql | None = None) -> Floats:
        """A tally rolled up; zeros for one that the query had no need of."""
        rows = self._layout(by)[1]
        if name not in self._columns:
            return np.zeros(rows.shape[:-1])
        return np.asarray(np.where(rows >= 0, np.nan_to_num(self._columns[name])[rows], 0).sum(-1))

    def total(self, name: str) -> int:
        return round(float(self.sum(name).sum()))

    def has_any(self, name: str) -> bool:
        return name in self._columns and bool(self.values(name).any())

    def is_finite(self, name: str) -> bool:
        """Whether a variable's mean and variance are numbers wherever it has values."""
        counted = self._is_analyzed & ~np.isnan(self._columns.get(f"min_{name}", self._columns[f"mean_{name}"]))
        return all(np.isfinite(self._columns[of][counted]).all() for of in (f"mean_{name}", f"cov_{name}_{name}"))

    @property
    def means_are_finite(self) -> bool:
        """Of the columns that were read with no guard against NaN."""
        plan = self.plan
        names = [name for v, name in plan.variables.items() if v.measure and v.measure.column in plan.unguarded]
        return all(np.isfinite(self._columns[f"mean_{name}"]).all() for name in names)

    def units_coded(self, arm_code: int) -> int:
        """How many units were set aside under a code that is no analyzed arm."""
        return round(float(self._columns["units"][self._in_set_of(None) & (self._arm == arm_code)].sum()))

    def values(self, name: str) -> Floats:
        """A column's values in the analyzed cells, without the NULLs."""
        values = self._columns[name][self._is_analyzed]
        return values[~np.isnan(values)]

    def extremes(self, name: str) -> Floats:
        """The least and the greatest value of an outcome."""
        if f"min_{name}" not in self:
            return np.array([0.0, 1.0])
        ends = np.concatenate([self.values(f"min_{name}"), self.values(f"max_{name}")])
        return np.array([ends.min(), ends.max()]) if len(ends) else np.zeros(2)

    def moments(self, metric: MetricPlan, by: Sql | None = None) -> Moments:
        if metric.variables not in self._moments:
            self._moments[metric.variables] = self._cell_moments(metric.variables)
        return self._moments[metric.variables].take(self._layout(by)[1]).pool(3)

    def far_means(self) -> dict[Sql, float]:
        """The variables whose mean dwarfs their spread, each with a round number near that mean."""
        far = {}
        for metric in self.plan.metrics.values():
            pooled = self.moments(metric)[0].pool(0).pool(0)
            for name, mean, variance in zip(metric.variables, pooled.mean, pooled.covariance.diagonal(), strict=True):
                # An engine that sums squares can lose all of the variance, which the extremes then give away.
                varies = variance > 0 or (f"min_{name}" in self and np.ptp(self.extremes(name)) > 0)
                if varies and abs(mean) > _FAR_FROM_ZERO * max(variance, 0) ** 0.5:
                    far[name] = float(f"{mean:.8g}")
        return far

    @quietly
    def has_lost_digits(self) -> bool:
        """Whether a variance is too small a difference of two plain sums, whose error grows as the root of n."""
        if not self.plan.sums_products:
            return False
        rounding = np.finfo(float).eps * np.sqrt(self._columns["units"])
        for name in set(self.plan.variables.values()) - self.plan.binary:
            mean, variance = self._columns[f"mean_{name}"], self._columns[f"cov_{name}_{name}"]
            is_sound = np.isnan(mean) | self._is_constant(name) | (rounding * mean**2 <= _TOLERATED_ERROR * variance)
            if not is_sound[self._is_analyzed].all():
                return True
        return False

    def _is_constant(self, name: Sql) -> Flags:
        """In each cell. Only an outcome has its extremes measured."""
        if f"min_{name}" in self:
            return np.asarray(self._columns[f"min_{name}"] == self._columns[f"max_{name}"])
        is_near_zero = np.abs(self._columns[f"mean_{name}"]) < _FAR_FROM_ZERO
        return np.asarray(is_near_zero & (self._columns[f"cov_{name}_{name}"] == 0))

    def _cell_moments(self, names: Sequence[Sql]) -> Moments:
        def column(prefix: str, variables: Sequence[Sql]) -> Floats:
            values = self._columns["_".join([prefix, *variables])]
            return np.where(np.isfinite(values), values, 0)

        k, n = len(names), column("n", names[:1])
        mean = np.stack([column("mean", [name]) for name in names], -1)
        covariance = np.stack([column("cov", sorted(pair)) for pair in product(names, repeat=2)], -1).reshape(-1, k, k)
        third = None
        if self.plan.measures_skew:
            third = np.empty((len(n), k, k, k))
            for indices in product(range(k), repeat=3):
                if (ordered := sorted(indices, key=lambda index: (names[index], index))) == list(indices):
                    a, b, c = ordered
                    with_product = column("cov", [names[a], names[b], names[c]])
                    central = with_product - mean[:, b] * covariance[:, a, c] - mean[:, c] * covariance[:, a, b]
                    for i, j, m in permutations(ordered):
                        third[:, i, j, m] = central
        if self.plan.sums_products:  # they leave rounding noise where nothing varies
            varies = np.stack([~self._is_constant(name) for name in names], -1).astype(np.float64)
            covariance = covariance * outer(varies)
            third = None if third is None else third * outer(varies)[..., None] * varies[:, None, None]
        mean = mean + [self._shifts.get(name, 0.0) for name in names]
        if not self.plan.clustered and f"min_{names[0]}" in self._columns:
            # AVG of a constant 0.1 is not quite 0.1, and the gap between cells would pass for variance.
            low = column("min", names[:1])
            mean[:, 0] = np.where(low == column("max", names[:1]), low, mean[:, 0])
        return Moments(n, mean, covariance, third)

    def _in_set_of(self, by: Sql | None) -> Flags:
        own = next(names for names in self._sets if by is None or by in names)
        rows = np.ones(len(self._arm), bool)
        for name in (name for names in self._sets for name in names):
            rows &= np.isnan(self._columns[name]) != (name in own)
        return rows

    def _layout(self, by: Sql | None) -> tuple[Ints, Ints]:
        """The levels, and the rows of each [level, arm, period], padded with -1."""
        if by not in self._layouts:
            rows = np.flatnonzero(self._in_set_of(by) & self._is_analyzed)
            codes = self._columns[by][rows].astype(np.int64) if by else np.zeros_like(rows)
            levels, level = np.unique(codes, return_inverse=True) if by else (np.zeros(1, np.int64), codes)
            shape = (len(levels), len(self.plan.arms), len(self.plan.changes) + 1)
            group = np.ravel_multi_index((level, self._arm[rows], self._columns[PERIOD][rows].astype(np.int64)), shape)
            order = np.argsort(group, kind="stable")
            place = np.arange(len(rows)) - np.searchsorted(group[order], group[order])
            layout = np.full((np.prod(shape), place.max(initial=0) + 1), -1)
            layout[group[order], place] = rows[order]
            self._layouts[by] = levels, layout.reshape(*shape, layout.shape[1])
        return self._layouts[by]


def measure(engine: Engine, plan: Plan) -> Cells:
    cells = _query(engine, plan, {})
    if plan.size:
        return cells
    if cells.has_lost_digits():
        plan = plan.careful()
        cells = _query(engine, plan, {})
    shifts = cells.far_means()
    return _query(engine, plan.careful(), shifts) if shifts else cells


def _query(engine: Engine, plan: Plan, shifts: dict[Sql, float]) -> Cells:
    columns = engine.numbers(*moments_statement(engine, plan, shifts))
    if plan.size and len(columns[ARM]) == MAX_TOTALS_ROWS:
        raise TrueliftError(f"Rows with a `count` are past the limit of {MAX_TOTALS_ROWS:,}. Sum them further.")
    return Cells(plan, plan.grouping_sets(), columns, shifts)


def moments_statement(engine: Engine, plan: Plan, shifts: dict[Sql, float]) -> tuple[str, Sql]:
    sets = plan.grouping_sets()
    if plan.size:
        return "Reading the totals", engine.render("totals", plan=plan, sets=sets, limit=MAX_TOTALS_ROWS)
    purpose = "Measuring again around the large means, for precision" if shifts else "Measuring every metric"
    return purpose, engine.render("moments", plan=plan, sets=sets, shifts=shifts)
