"""Choosing what to plant, and how many rows it takes to see it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from truelift.jab.generators.like import Likeness
from truelift.jab.like.estimates.matching import Match
from truelift.jab.like.estimates.meanings import Meanings
from truelift.jab.like.model.planting import MOST_EFFECTS, Effects, Planting, Truth, unit_of
from truelift.jab.like.model.quantities import FAMILIES, Quantity, split_term, term_values
from truelift.jab.like.model.shapes import Number
from truelift.jab.like.model.world import Drawn
from truelift.jab.like.words import control_of

_LEVEL_EFFECTS = (0.8, 1.4, -0.8, 1.1, -1.4, -1.1)
"""In log odds. They are far stronger than real ones, so that a few thousand rows show a stone's harm."""
_EFFECT_PER_SD = 0.6
_WANTED_ERRORS = 8
"""A truth of so many standard errors makes its tolerance, a quarter of it, two of them."""
_LEAST_ERRORS = 4
_FEWEST_UNITS, _USUAL_UNITS, _MOST_UNITS = 200, 2_000, 20_000
_MOST_ROWS, _MOST_CELLS = 60_000, 600_000
_EVENTS = 300
_DRAWS = 24


@dataclass(frozen=True)
class Plan:
    likeness: Likeness
    n: int

    def with_truth(self, **changes: object) -> "Plan":
        truth = Truth.model_validate(dict(self.likeness.truth) | changes)
        return Plan(self.likeness.model_copy(update={"truth": truth}), self.n)


def first_plan(
    likeness: Likeness, associations: Mapping[str, float], wanted: Sequence[str] = (), most: int = MOST_EFFECTS
) -> Plan:
    """Effects on the `wanted` columns, the likely arm and the columns that matter in the real table."""
    bare = Plan(likeness, 0).with_truth(effects={}, model="logistic", estimates={})
    planting = bare.likeness.planting()
    by_strength = sorted(planting.features, key=lambda ref: -abs(associations.get(ref, 0)))
    refs = dict.fromkeys([*wanted, *filter(None, [Meanings(planting).arm]), *by_strength])
    varying = [ref for ref in refs if len(planting.features[ref].steps()[1]) > 1][: min(most, MOST_EFFECTS)]
    plan = bare.with_truth(effects=_effects(planting, varying, associations, 1))
    return Plan(plan.likeness, _first_size(planting))


def terms_of(matches: Mapping[str, Match], refs: Sequence[str]) -> dict[str, str]:
    """For each column that an estimate is about, its term."""
    terms: dict[str, str] = {}
    for term in filter(None, (match.quantity.by for match in matches.values())):
        terms.setdefault(split_term(term, refs)[0], term)
    return terms


def final_plan(plan: Plan, matches: Mapping[str, Match], associations: Mapping[str, float]) -> Plan:
    """Plant what the pipeline's own model assumes, so that a correct pipeline is exactly right.

    Columns that it does not report get no effect, unless they cannot matter. Then it is right whichever of them it
    adjusts for, transforms or filters on.
    """
    planting = plan.likeness.planting()
    refs = list(planting.features)
    quantities = {name: match.quantity for name, match in matches.items()}
    terms = list(terms_of(matches, refs).values())[:MOST_EFFECTS]
    if not terms or _others_cannot_matter(plan, planting, matches):
        changes: dict[str, object] = {}
    else:
        is_linear = any(_is_least_squares(planting, quantity) for quantity in quantities.values())
        model = "linear" if is_linear else "logistic"
        changes = {"effects": _effects(planting, terms, associations, unit_of(planting.shape, model)), "model": model}
    for name, match in matches.items():
        if match.quantity.kind in FAMILIES:
            held = {split_term(term, refs)[0] for term in match.quantity.given}
            given = tuple(term for term in terms if split_term(term, refs)[0] in held)
            quantities[name] = match.quantity.model_copy(update={"given": given})
    return _sized(plan.with_truth(**changes, estimates=quantities))


def _others_cannot_matter(plan: Plan, planting: Planting, matches: Mapping[str, Match]) -> bool:
    """As for a plain comparison of randomised arms."""
    compared = {match.quantity.by for match in matches.values()} - {None}
    is_plain = all(match.by == "value" and match.quantity.kind not in FAMILIES for match in matches.values())
    is_random = not any(compared & {first, second} for first, second, _ in plan.likeness.correlations)
    return is_plain and is_random and not planting.has_keys and compared <= planting.truth.effects.keys()


def _is_least_squares(planting: Planting, quantity: Quantity) -> bool:
    """Its intervals hold only where the noise is the same in all rows."""
    is_amount = isinstance(planting.shape, Number) and not planting.shape.levels
    return is_amount and quantity.kind == "coefficient" and quantity.of == "outcome"


def _effects(planting: Planting, terms: Sequence[str], associations: Mapping[str, float], unit: float) -> Effects:
    """Each has the sign of the real association. No two are alike, so that estimates under swapped names show."""
    effects: Effects = {}
    rows, arm = planting.population[-1], Meanings(planting).arm
    for index, term in enumerate(terms):
        ref = split_term(term, list(planting.features))[0]
        size = unit * (1 - 0.3 * index / len(terms)) * (1 if ref == arm else math.copysign(1, associations.get(ref, 1)))
        levels = planting.levels(ref)
        if isinstance(planting.features[ref], Number):
            effects[term] = _two_digits(size * _per_unit(term, rows, levels))
        else:
            base = control_of(levels) or min(levels)
            sign = -1 if ref in associations and ref != arm and levels.index(base) == len(levels) - 1 else 1
            others = [level for level in levels if level != base]
            sizes = (sign * size * _LEVEL_EFFECTS[place % len(_LEVEL_EFFECTS)] for place in range(len(others)))
            effects[term] = dict(zip(others, map(_two_digits, sizes), strict=True))
    return effects


def _per_unit(term: str, rows: Drawn, levels: Sequence[str]) -> float:
    if len(levels) == 2:
        return _LEVEL_EFFECTS[0] / abs(float(levels[1]) - float(levels[0]))
    return _EFFECT_PER_SD / (float(np.nanstd(term_values(term, rows.columns))) or 1)


def _two_digits(value: float) -> float:
    return float(f"{value:.2g}")


def _first_size(planting: Planting) -> int:
    """Enough for a few hundred rows whose outcome is not the usual one."""
    drawn = planting.draw(_USUAL_UNITS, np.random.default_rng(0), planting.score)
    values = planting.observed(drawn, ("outcome", None)).values
    counts = np.unique(values[np.isfinite(values)], return_counts=True)[1]
    events = max(counts.sum() - counts.max(initial=0), 1)
    return _round_size(min(_USUAL_UNITS * max(_EVENTS / events, 1), _largest_size(planting)))


def _largest_size(planting: Planting) -> float:
    units = _FEWEST_UNITS
    tables = planting.world.as_tables(planting.draw(units, np.random.default_rng(0), planting.score))
    growing = [table for name, table in tables.items() if not planting.world.tables[name].rows]
    lengths = [len(column) for table in growing for column in table.values()]
    return max(min(_MOST_UNITS, units * _MOST_ROWS / max(lengths), units * _MOST_CELLS / sum(lengths)), units)


def _sized(plan: Plan) -> Plan:
    """As large as the weakest estimate needs. One that no size within the limit shows is left out."""
    planting, estimates = plan.likeness.planting(), plan.likeness.truth.estimates
    values = []
    for draw in range(_DRAWS):
        view = cache(partial(planting.observed, planting.draw(plan.n, np.random.default_rng(draw), planting.score)))
        values.append([view(quantity.measured).value(quantity) for quantity in estimates.values()])
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(np.abs(np.mean(values, axis=0)) / np.std(values, axis=0, ddof=1), posinf=1e6)
    largest = max(_largest_size(planting), plan.n)
    needs = {name: plan.n * (_WANTED_ERRORS / max(z, 1e-6)) ** 2 for name, z in zip(estimates, errors, strict=True)}
    reach = max(largest * (_WANTED_ERRORS / _LEAST_ERRORS) ** 2, min(needs.values()))
    kept = {name: quantity for name, quantity in estimates.items() if needs[name] <= reach}
    n = min(max(plan.n, *(needs[name] for name in kept)), largest)
    return Plan(plan.with_truth(estimates=kept).likeness, _round_size(n))


def _round_size(n: float) -> int:
    return int(_two_digits(n))
