"""Tables of the shapes that a spec lists, which `--like` takes from real ones, with an outcome planted in them."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Annotated

import numpy as np
from pydantic import Field

from truelift.documents import Section, validated
from truelift.errors import TrueliftError, quoted
from truelift.jab.generators.base import Miniature
from truelift.jab.like.model.planting import Effects, Planting, Score, Truth
from truelift.jab.like.model.quantities import Quantity, split_term
from truelift.jab.like.model.responses import moments
from truelift.jab.like.model.shapes import MadeUp, Number, TableShape
from truelift.jab.like.model.world import World
from truelift.jab.spec import Features, Spec
from truelift.jab.tables.files import Layout
from truelift.jab.tables.styles import Style
from truelift.jab.tables.table import Aim


class Likeness(Section):
    """The parts of a spec that this generator reads."""

    tables: dict[str, TableShape] = Field(min_length=1)
    correlations: tuple[tuple[str, str, Annotated[float, Field(ge=-1, le=1)]], ...] = ()
    truth: Truth

    @classmethod
    def of(cls, spec: Spec) -> "Likeness":
        return validated(cls, spec.model_dump(include=set(cls.model_fields)), "the spec")

    def planting(self) -> Planting:
        return Planting(World(self.tables, self.correlations, self.truth.outcome), self.truth)


@dataclass(frozen=True)
class Like:
    planting: Planting
    score: Score

    @classmethod
    def of(cls, spec: Spec) -> "Like":
        planting = Likeness.of(spec).planting()
        return cls(planting, planting.score)

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        tables = self.planting.world.as_tables(self.planting.draw(n, rng, self.score))
        return Miniature(tables, self._truth, self._aim, layouts=self._layouts, meanings=self._meanings)

    def varied(self, features: Features) -> "Like":
        """Each effect grows by its own factor, and the outcome moves away from the end at which it crowds."""
        effects: Effects = {}
        for index, (term, effect) in enumerate(self.score.effects.items()):
            factor = 1.5 + 0.5 * index / len(self.score.effects)
            if isinstance(effect, dict):
                effects[term] = {level: factor * size for level, size in effect.items()}
            else:
                effects[term] = factor * effect
        values = self.planting.shape.steps()[1]
        crowds_high = moments(self.planting.shape)[0] > (values[0] + values[-1]) / 2
        falls = crowds_high and self.planting.truth.model == "logistic"
        shift = (-0.5 if falls else 0.5) * self.planting.unit
        return replace(self, score=Score(effects, shift=shift).centred(self.planting.population[-1]))

    @cached_property
    def _quantities(self) -> dict[str, Quantity]:
        """Until a pipeline's estimates are named, there is the outcome's mean."""
        return self.planting.truth.estimates or {"mean": Quantity.model_validate({"kind": "mean"})}

    @cached_property
    def _truth(self) -> dict[str, float]:
        view = cache(partial(self.planting.expected, self.score))
        truth = {name: view(quantity.measured).value(quantity) for name, quantity in self._quantities.items()}
        for name in (name for name, value in truth.items() if not math.isfinite(value)):
            raise TrueliftError(f"The estimate {quoted(name)} would be {self._meanings[name]}, which has no value.")
        return {name: float(f"{value:.5g}") for name, value in truth.items()}

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return {name: quantity.in_words(self.planting.world.outcome) for name, quantity in self._quantities.items()}

    @cached_property
    def _aim(self) -> Aim:
        world = self.planting.world
        terms = [quantity.by for quantity in self._quantities.values() if quantity.by] or list(self.score.effects)
        names = (world.places[split_term(term, list(world.places))[0]][1] for term in terms)
        table, outcome = world.places[world.outcome]
        keys = tuple(world.keys_beside(table).items())
        return Aim(outcome, tuple(dict.fromkeys(names)), table if len(world.tables) > 1 else "", keys)

    @cached_property
    def _layouts(self) -> dict[str, Layout]:
        return {name: _layout(self.planting.world, name) for name in self.planting.world.tables}


def _is_counter(shape: object) -> bool:
    return isinstance(shape, MadeUp) and shape.is_counter


def _layout(world: World, name: str) -> Layout:
    file, columns = world.tables[name].file, world.tables[name].columns
    styles = {}
    for column, ref in world.references[name].items():
        values = world.shape_of(ref)
        style = Style.of(values.written or "1234") if isinstance(values, Number) else Style(_is_counter(values))
        styles[column] = replace(style, empty=columns[column].empty_as)
    return Layout(
        separator=file.separator,
        newline=file.newline,
        decimal=file.decimal,
        quotes_text=file.quotes != "as_needed",
        quotes_numbers=file.quotes == "all",
        styles=styles,
        types={column: shape.stored_as for column, shape in columns.items() if shape.stored_as},
        suffix=file.suffix,
        encoding=file.encoding,
        title_rows=file.title_rows,
        sheet=file.sheet,
    )
