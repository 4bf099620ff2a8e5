"""The planted truth: effects on an outcome, and what a sample or the whole population then shows of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from truelift.documents import Section
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.jab.like.model.quantities import (
    LOGS,
    Filter,
    Measure,
    Measured,
    Quantity,
    View,
    is_at,
    level_name,
    split_term,
    term_values,
)
from truelift.jab.like.model.responses import LOGISTIC_SD, Linear, Logistic, Response, moments
from truelift.jab.like.model.shapes import Label, Number, Time
from truelift.jab.like.model.world import Drawn, Grain, Rng, World, blanked, rows_of
from truelift.jab.tables.table import Table, is_filled
from truelift.stats.arrays import Floats

PER_KEY: tuple[Measure, ...] = ("any", "total", "rows", "mean_per_key")
MOST_EFFECTS = 12
_POPULATION = 60_000
_POPULATION_CELLS = 5_000_000
_MOST_LEVELS = 12
TELLING_SHARE = 0.3
"""An outcome that is absent this often is absent for a reason, such as no purchase."""

Effects = dict[str, float | dict[str, float]]


class Truth(Section):
    outcome: str
    model: Literal["logistic", "linear"] = "logistic"
    effects: Effects = Field(default_factory=dict)
    estimates: dict[str, Quantity] = Field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    """A row's sum of effects. An empty cell adds nothing, so any sound way of handling it finds the same effects."""

    effects: Effects
    centres: Mapping[str, float] = field(default_factory=dict)
    shift: float = 0

    def of(self, rows: Drawn) -> Floats:
        """Terms that these rows lack, since they belong to a finer grain, are left out."""
        total = np.full(len(rows.owners), float(self.shift))
        for term, effect in self.effects.items():
            if split_term(term, rows.columns)[0] not in rows.columns:
                continue
            column = term_values(term, rows.columns)
            if isinstance(effect, dict):
                total += sum(size * is_at(column, level) for level, size in effect.items())
                total -= self.centres.get(term, 0)
            else:
                total += effect * np.where(is_filled(column), column - self.centres.get(term, 0), 0)
        return total

    def centred(self, rows: Drawn) -> "Score":
        centres = {}
        for term, effect in self.effects.items():
            column = Score({term: effect}).of(rows) if isinstance(effect, dict) else term_values(term, rows.columns)
            centres[term] = float(column[is_filled(column)].mean()) if is_filled(column).any() else 0
        return replace(self, centres=centres)


class Planting:
    """The outcome of a world. Where it is often absent, or a key often has no rows, the effects move that too."""

    def __init__(self, world: World, truth: Truth) -> None:
        self.world, self.truth = world, truth
        self.shape = shape = world.outcome_shape
        self.grain = world.grain_of[world.outcome]
        self._counter = rows_of(self.grain.name) if self.grain.parent else None
        self._check()
        self.unit = unit_of(shape, truth.model)
        self.score = Score(truth.effects).centred(self.population[-1])
        self._presence = self._fit_presence()
        self._response = self._fit_response()

    @cached_property
    def features(self) -> dict[str, Label | Number]:
        """The columns that can have an effect."""
        refs = (ref for grain in self.grain.lineage for ref in grain.columns if ref in self.world.places)
        shapes = {ref: self.world.shapes[ref] for ref in refs if ref != self.world.outcome}
        return {ref: shape for ref, shape in shapes.items() if isinstance(shape, Label | Number)}

    def levels(self, ref: str) -> list[str]:
        """The groups that a feature makes: none for an amount."""
        shape = self.features[ref]
        is_coded = isinstance(shape, Number) and len(shape.levels) <= _MOST_LEVELS
        return list(map(level_name, shape.levels)) if is_coded or isinstance(shape, Label) else []

    @cached_property
    def filters(self) -> list[Filter]:
        """The ways to count only some of a key's rows."""
        own = self.grain.columns if self.grain.parent else []
        times = [
            ref for grain in self.grain.lineage for ref in grain.columns if isinstance(self.world.shapes[ref], Time)
        ]
        windows = [
            {"column": ref, "since": start} for ref in times for start in times if ref in own and start not in own
        ]
        groups = [(ref, level) for ref in own if ref in self.features for level in self.levels(ref)]
        tests = [{"column": ref, test: level} for test in ("level", "other_than") for ref, level in groups]
        return list(map(Filter.model_validate, [*windows, *tests]))

    @property
    def is_yes_or_no(self) -> bool:
        return isinstance(self.shape, Label) or set(self.shape.levels) == {0, 1}

    @property
    def has_keys(self) -> bool:
        return self._counter is not None

    @cached_property
    def population(self) -> tuple[Drawn, Drawn]:
        """Many keys, each with one row: the keys, and the rows. Where there are no keys, the two are the same."""

        def one_row_each(grain: Grain, rows: Drawn, _: Rng) -> None:
            for ancestor in self.grain.lineage:
                if ancestor.parent is grain:
                    rows.columns[rows_of(ancestor.name)] = np.ones(len(rows.owners))

        size = min(_POPULATION, _POPULATION_CELLS // len(self.world.shapes))
        return self._keys_and_rows(self.world.draw(size, np.random.default_rng(0), one_row_each, only=self.grain))

    def draw(self, n: int, rng: Rng, score: Score) -> dict[str, Drawn]:
        def plant(grain: Grain, rows: Drawn, rng: Rng) -> None:
            luck, chance = rng.random((2, len(rows.owners)))
            if self._counter and grain is self.grain.parent and self._tilts_presence:
                rows.columns[self._counter] = self._presence.at(self._presence_scores(score, rows), chance)
            if grain is self.grain:
                values = self._response.at(score.of(rows), luck)
                if isinstance(self.shape, Label):
                    values = np.array(list(self.shape.levels), dtype=object)[values.astype(int)]
                is_absent = chance < self.shape.empty
                if not self._counter:
                    is_absent = self._presence.at(self._presence_scores(score, rows), chance) == 0
                rows.columns[self.world.outcome] = blanked(values, is_absent)

        return self.world.draw(n, rng, plant)

    def observed(self, drawn: Mapping[str, Drawn], measured: Measured) -> View:
        """What a sample shows."""
        measure, where = measured
        keys, rows = self._keys_and_rows(drawn)
        values = rows.columns[self.world.outcome]
        if isinstance(self.shape, Label):
            values = np.where(is_filled(values), values == list(self.shape.levels)[-1], np.nan)
        if where:
            values = np.where(where.keeps(rows.columns), values, np.nan)
        if measure not in PER_KEY:
            return View(rows.columns, _transformed(measure)(values), np.ones(len(values)))
        owners, count = rows.owners if self._counter else np.arange(len(values)), len(keys.owners)
        filled, amounts = np.isfinite(values), np.nan_to_num(values)
        found, total, hits = (np.bincount(owners, part, count) for part in (filled, amounts, amounts != 0))
        means = total / np.where(found, found, np.nan)
        by_key = {"any": np.minimum(hits, 1), "total": total, "rows": found, "mean_per_key": means}
        return View(keys.columns, by_key[measure], np.ones(count))

    def expected(self, score: Score, measured: Measured) -> View:
        """What the population shows. The outcome's own noise is integrated out, so the truth is all but exact."""
        (keys, rows), (measure, where) = self.population, measured
        filled = (1 - self.shape.empty if self._counter else 1) * (where.keeps(rows.columns).mean() if where else 1)
        presence = self._presence_scores(score, keys)
        found = filled * _expected(self._presence, presence, lambda counts: counts)
        mean = _expected(self._response, score.of(rows), _transformed(measure))
        if measure not in PER_KEY:
            return View(rows.columns, mean, found)
        if measure == "mean_per_key":
            return View(keys.columns, mean, _expected(self._presence, presence, lambda counts: counts > 0))
        by_key = found * mean if measure == "total" else found
        if measure == "any":
            miss = 1 - filled * _expected(self._response, score.of(rows), lambda values: values != 0)
            counts, chances = self._presence.chances(presence)
            by_key = 1 - np.sum(chances * np.clip(miss, 0, 1)[:, None] ** counts, axis=1)
        return View(keys.columns, by_key, np.ones(len(by_key)))

    def _keys_and_rows(self, drawn: Mapping[str, Drawn]) -> tuple[Drawn, Drawn]:
        return drawn[(self.grain.parent or self.grain).name], drawn[self.grain.name]

    @cached_property
    def _presence_shape(self) -> Number:
        """How many values of the outcome a key has."""
        counts = self.world.shapes[self._counter] if self._counter else None
        shares = {0: self.shape.empty, 1: 1 - self.shape.empty}
        levels = {count: share for count, share in shares.items() if share}
        return counts if isinstance(counts, Number) else Number.model_validate({"levels": levels})

    @cached_property
    def _tilts_presence(self) -> bool:
        return bool(self._presence_shape.at(np.array([TELLING_SHARE]))[0] == 0)

    def _presence_scores(self, score: Score, keys: Drawn) -> Floats:
        return score.of(keys) / self.unit if self._tilts_presence else np.zeros(len(keys.owners))

    def _fit_presence(self) -> Response:
        return Logistic.fitted(self._presence_shape, self._presence_scores(self.score, self.population[0]))

    def _fit_response(self) -> Response:
        keys, rows = self.population
        if self.truth.model == "linear" and isinstance(self.shape, Number):
            return Linear.fitted(self.shape, self.score.of(rows))
        found = _expected(self._presence, self._presence_scores(self.score, keys), lambda counts: counts)
        return Logistic.fitted(self.shape, self.score.of(rows), found + 1e-12)

    def _check(self) -> None:
        if self.truth.model == "linear" and self.is_yes_or_no:
            raise TrueliftError("A yes/no outcome needs `model: logistic`.")
        for term, effect in self.truth.effects.items():
            self._check_term(term, list(effect) if isinstance(effect, dict) else [], "`truth.effects`")
        for name, quantity in self.truth.estimates.items():
            where = f"The estimate {quoted(name)}"
            if quantity.where and quantity.where.model_copy(update={"days": None}) not in self.filters:
                choices = listing(map(str, self.filters)) or "nothing, since each key has one row"
                raise TrueliftError(f"{where} cannot count the rows where {quantity.where}. It can where {choices}.")
            if quantity.by is not None:
                levels = [level for level in (quantity.level, quantity.versus) if level is not None]
                self._check_term(quantity.by, levels, where, self._columns_for(quantity.of))
            for term in quantity.given:
                self._check_term(term, None, where, self._columns_for(quantity.of))

    def _columns_for(self, measure: Measure) -> Table:
        return self.population[0 if measure in PER_KEY else 1].columns

    def _check_term(self, term: str, levels: list[str] | None, where: str, within: Table | None = None) -> None:
        known = [ref for ref in self.features if within is None or ref in within]
        ref, function = split_term(term, known)
        if ref not in known:
            raise TrueliftError(f"{where} names {quoted(ref)}, which cannot have an effect. {suggestion(ref, known)}")
        if isinstance(self.features[ref], Label) and (function or levels == []):
            raise TrueliftError(f"{where} takes the label {quoted(ref)} for a number. Name its levels.")
        choices = [] if function else self.levels(ref)
        for level in (level for level in levels or () if level not in choices):
            raise TrueliftError(
                f"{where} names {quoted(level)}, no level of {quoted(term)}. {suggestion(level, choices)}"
            )


def unit_of(shape: Label | Number, model: str) -> float:
    """The effect that is as strong as one in log odds."""
    return 1.0 if model == "logistic" else (moments(shape)[1] or 1) / LOGISTIC_SD


def _transformed(measure: Measure) -> Callable[[Floats], Floats]:
    def transform(values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return 1 - values if measure == "opposite" else LOGS[measure](values) if measure in LOGS else values

    return transform


def _expected(response: Response, scores: Floats, function: Callable[[Floats], object]) -> Floats:
    grid = np.unique([*np.linspace(scores.min(), scores.max(), 200), *np.quantile(scores, np.linspace(0, 1, 300))])
    values, chances = response.chances(grid)
    return np.asarray(np.interp(scores, grid, np.sum(chances * np.asarray(function(values)), axis=1)))
