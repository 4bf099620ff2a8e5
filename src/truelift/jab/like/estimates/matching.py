"""Which quantity each of a pipeline's estimates is.

The pipeline runs on a few miniatures, and each candidate is computed on the same rows. An estimate that is the same as
a candidate in all of them is that candidate, unless its name says otherwise. One that is not is what its name says, if
that is plain, and the baseline then judges it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from truelift.jab.like.estimates.meanings import Meanings, Name
from truelift.jab.like.model.planting import MOST_EFFECTS, Planting
from truelift.jab.like.model.quantities import FAMILIES, Measured, Quantity, View, split_term
from truelift.jab.like.model.responses import moments
from truelift.jab.like.model.shapes import Number
from truelift.stats.arrays import Floats, quietly

_SAME = 0.01
_IDENTICAL = 1e-6
_CLOSE = 0.05
_ALIKE = 0.35
_PERCENT_OR_CENTS = (1, 100, 0.01)
_MOST_COVARIATES = 40

Sample = Callable[[Measured], View]


@dataclass(frozen=True)
class Match:
    quantity: Quantity
    by: Literal["value", "likeness", "name"]


@dataclass(frozen=True)
class _Scored:
    quantity: Quantity
    distance: float
    """From the pipeline's estimates, as a share of the quantity's size."""
    sizes_apart: float


class Matcher:
    def __init__(self, planting: Planting, samples: Sequence[Sample]) -> None:
        self._planting, self._samples, self._meanings = planting, samples, Meanings(planting)

    def match(self, estimates: Mapping[str, Floats]) -> dict[str, Match]:
        names = [self._meanings.read(text) for text in estimates]
        covariates = self._covariates(names)
        reported = list(dict.fromkeys(ref for name in names for ref in name.columns))
        names = [name for name in names if set(name.columns) <= set(reported[:MOST_EFFECTS])]
        scored = {name: self._score(name, estimates[name.text], covariates) for name in names}
        found = {name: self._by_value(name, scored[name]) for name in names}
        has_model = any(match and match.quantity.kind in FAMILIES for match in found.values())
        for name in (name for name in names if not found[name] and not name.is_of_uncertainty):
            # Beside other coefficients, a column's bare name is its coefficient.
            is_bare = name.columns and not name.kinds and has_model
            found[name] = self._by_name(self._meanings.read(f"beta {name.text}") if is_bare else name, scored[name])
        return {name.text: match for name, match in found.items() if match}

    def _covariates(self, names: Sequence[Name]) -> list[tuple[str, ...]]:
        """What a model may hold beside a term: the other columns that are reported, nothing, or all there is."""
        features, logged = self._planting.features, self._meanings.logged
        reported = {ref: name.is_logged for name in names for ref in name.columns}
        as_named = [next(iter(logged(ref) if is_logged else ()), ref) for ref, is_logged in reported.items()]
        numbers = [ref for ref, shape in features.items() if isinstance(shape, Number)]
        everything = [refs for refs in (numbers, list(features)) if len(refs) <= _MOST_COVARIATES]
        unskewed = [
            [logged(ref)[side] if logged(ref) and self._is_skewed(ref) else ref for ref in refs]
            for refs in (reported, *everything)
            for side in (0, -1)
        ]
        return list(dict.fromkeys(map(tuple, [as_named, [], *everything, *unskewed])))

    def _is_skewed(self, ref: str) -> bool:
        shape = self._planting.features[ref]
        mean, sd = moments(shape)
        return isinstance(shape, Number) and mean - shape.at(np.array([0.5]))[0] > 0.1 * sd

    @quietly
    def _score(self, name: Name, estimates: Floats, covariates: Sequence[tuple[str, ...]]) -> list[_Scored]:
        scored: list[_Scored] = []
        for quantity in self._meanings.candidates(name, covariates):
            if scored and min(entry.distance for entry in scored[-3:]) <= _IDENTICAL:
                break
            first = self._samples[0](quantity.measured).value(quantity)
            if not np.isfinite(first) or not first:
                continue
            values = np.array([sample(quantity.measured).value(quantity) for sample in self._samples])
            apart = float(np.log10(np.linalg.norm(estimates) / np.linalg.norm(values)))
            for times in dict.fromkeys([1, 100 if name.is_in_percent else 1, _unit_change(quantity, apart)]):
                distance = float(np.linalg.norm(estimates - times * values) / np.linalg.norm(times * values))
                scaled = quantity if times == 1 else quantity.model_copy(update={"times": times})
                scored.append(
                    _Scored(scaled, *np.nan_to_num([distance, abs(apart - np.log10(times))], nan=np.inf, posinf=np.inf))
                )
        return scored

    def _by_value(self, name: Name, scored: Sequence[_Scored]) -> Match | None:
        limit = _IDENTICAL if name.is_of_uncertainty or name.mentions_other else _SAME
        found = _simplest([entry for entry in scored if entry.distance <= limit])
        return Match(found, "value") if found else None

    def _by_name(self, name: Name, scored: Sequence[_Scored]) -> Match | None:
        """A pipeline that trims, imputes or shrinks comes only near its quantity, and a wrong one not even that."""
        fitting = [entry for entry in scored if self._fits(name, entry.quantity)]
        near = [entry for entry in fitting if entry.distance <= self._reach(name, entry.quantity)]
        if found := _simplest(near):
            return Match(found, "likeness")
        plain = [entry for entry in fitting if not self._oddities(name, entry.quantity)]
        is_definite = name.columns or name.kinds == ("mean",) or (self._meanings.arm and not _names_a_slope(name))
        if not (plain and name.is_understood and is_definite):
            return None
        first_of_each: dict[tuple[str, str], _Scored] = {}
        for entry in plain:
            first_of_each.setdefault((entry.quantity.kind, entry.quantity.of), entry)
        nearest = min(first_of_each.values(), key=lambda entry: round(entry.sizes_apart, 3))
        return Match(nearest.quantity, "name")

    def _fits(self, name: Name, quantity: Quantity) -> bool:
        if quantity.kind not in name.kinds or name.mentions_other:
            return False
        if _names_a_slope(name) or quantity.by is None:
            return True
        # `lift_retention_1` is the arm's lift of that column, and not that column's lift of the outcome.
        return quantity.by == self._meanings.arm or not (self._meanings.arm or name.columns)

    def _reach(self, name: Name, quantity: Quantity) -> float:
        """The more a reading assumes, the more of its kind there are, and the likelier one is near by chance."""
        oddities = self._oddities(name, quantity)
        return 0 if oddities > 1 else _CLOSE if oddities or quantity.kind == "mean" else _ALIKE

    def _oddities(self, name: Name, quantity: Quantity) -> int:
        """How much it assumes that the name does not say."""
        is_logged = quantity.of in ("log", "log1p") or split_term(quantity.by or "", list(self._planting.features))[1]
        is_rescaled = quantity.times != (100 if name.is_in_percent else 1)
        is_ratio = quantity.kind == "ratio" and name.kinds != ("ratio",)
        unsaid = (is_logged and not name.is_logged, is_rescaled, is_ratio, quantity.per_sd, quantity.of == "opposite")
        return sum(map(bool, unsaid)) + 2 * bool(quantity.where)


def _names_a_slope(name: Name) -> bool:
    return name.kinds[0] in FAMILIES if name.kinds else False


def _unit_change(quantity: Quantity, apart: float) -> float:
    """The power of ten by which a pipeline may have scaled it: to percent, to cents, or to thousands of a feature."""
    times = 10.0 ** round(apart) if abs(apart) < 6.5 else 1
    if quantity.kind in ("ratio", "odds_ratio") or quantity.per_sd:
        return 1
    return times if times in _PERCENT_OR_CENTS or (quantity.kind in FAMILIES and quantity.level is None) else 1


def _simplest(scored: Sequence[_Scored]) -> Quantity | None:
    """The first that is about as near as any."""
    best = min((entry.distance for entry in scored), default=0)
    return next((entry.quantity for entry in scored if entry.distance <= 2 * best + _IDENTICAL), None)
