"""Many repeats of one experiment, sampled from fixed populations so that every true value is known exactly."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.stats.arrays import Floats, Ints

_SCORE_MEAN, _SCORE_CORRELATION = 10.0, 0.7
_NEIGHBOURHOODS = 100
_LOCALS = 0.5  # the share of a cluster that comes from its own neighbourhood


@dataclass(frozen=True, eq=False)
class Population:
    """A shop's visitors, in an order that puts alike ones next to each other."""

    columns: dict[str, Floats]
    load_ms: Floats
    first_load: Ints  # each unit's place in `load_ms`

    @classmethod
    def of(cls, shop: Shop, treatment: Treatment, seed: int) -> "Population":
        """Beside the shop's columns it has `score`, which is normal with variance 1, and its `past_score`."""
        visitors = Visitors(replace(shop, arms={"all": treatment}), seed)
        columns = {name: x.astype(float) for name, x in visitors.per_unit().items() if isinstance(x, np.ndarray)}
        who, ms = visitors.draw_loads()
        loads = np.bincount(who, minlength=shop.units)
        past, noise = np.random.default_rng([seed, 1]).standard_normal((2, shop.units))
        columns |= {
            "loads": loads.astype(float),
            "waited": np.bincount(who, ms, shop.units).astype(float),
            "past_score": _SCORE_MEAN + past,
            "score": _SCORE_MEAN + _SCORE_CORRELATION * past + np.sqrt(1 - _SCORE_CORRELATION**2) * noise,
        }
        del columns["user_id"]
        order = np.lexsort((columns["waited"] / np.maximum(loads, 1), past > 0, columns["converted"]))
        return cls({name: x[order] for name, x in columns.items()}, ms, (loads.cumsum() - loads)[order])

    def __len__(self) -> int:
        return len(self.first_load)

    @cached_property
    def has_gaps(self) -> set[str]:
        """The columns with empty values."""
        return {name for name, values in self.columns.items() if np.isnan(values).any()}

    def with_columns(self, **columns: Floats) -> "Population":
        return replace(self, columns=self.columns | columns)

    def loads_of(self, who: Ints) -> tuple[Ints, Floats]:
        """The page loads of some units: each load's place in `who`, and its milliseconds."""
        counts = self.columns["loads"][who].astype(np.int64)
        place = np.repeat(np.arange(len(who)), counts)
        offset = self.first_load[who] - (counts.cumsum() - counts)
        return place, self.load_ms[offset[place] + np.arange(len(place))]


@dataclass(frozen=True)
class Sample:
    """One group's units in each of several trials."""

    population: Population
    who: Ints  # [trial, unit]
    cluster: Ints | None = None  # [trial, unit], rising from 0 with none skipped

    def __getitem__(self, column: str) -> Floats:
        if column not in self._columns:
            self._columns[column] = self.population.columns[column][self.who]
        return self._columns[column]

    def first(self, share: float) -> "Sample":
        """The units that had arrived when this share of the enrolment was over. They have no clusters."""
        return Sample(self.population, self.who[:, : round(share * self.who.shape[1])])

    @cached_property
    def _columns(self) -> dict[str, Floats]:
        return {}


@dataclass(frozen=True)
class Group:
    """One arm in one period."""

    population: Population
    units: int
    clusters: int | None = None
    size_sigma: float = 0.0  # of the log of a cluster's size

    def draw(self, trials: int, random: np.random.Generator) -> Sample:
        who = random.integers(0, len(self.population), (trials, self.units))
        if self.clusters is None:
            return Sample(self.population, who)
        weights = random.lognormal(0, self.size_sigma, (trials, self.clusters))
        sizes = 1 + random.multinomial(self.units - self.clusters, weights / weights.sum(1, keepdims=True))
        cluster = np.stack([np.repeat(np.arange(self.clusters), row) for row in sizes])
        home = np.take_along_axis(random.integers(0, _NEIGHBOURHOODS, sizes.shape), cluster, 1)
        local = (home * len(self.population) + who) // _NEIGHBOURHOODS
        return Sample(self.population, np.where(random.random(who.shape) < _LOCALS, local, who), cluster)
