"""What generators share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Protocol

import numpy as np

from truelift.documents import Section
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.spec import Features
from truelift.jab.tables.files import Layout
from truelift.jab.tables.table import Aim, Column, Table, Tables


@dataclass(frozen=True)
class Miniature:
    tables: Tables
    """By name. The first is the one whose rows `n` counts."""
    truth: dict[str, float]
    aim: Aim
    noise: dict[str, float] = field(default_factory=dict)
    """Roughly the standard error of a good estimate, where the generator knows it."""
    layouts: Mapping[str, Layout] = field(default_factory=dict)
    """How each table is written, where that is not as plain as can be."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Each estimand in words, where its name is the pipeline's and may have been misread."""

    @property
    def table(self) -> Table:
        """The first table, which is often the only one."""
        return next(iter(self.tables.values()))

    def renamed(self, names: Mapping[str, str]) -> "Miniature":
        tables = {names[name]: table for name, table in self.tables.items()}
        return replace(self, tables=tables, layouts={names[name]: layout for name, layout in self.layouts.items()})


class Generator(Protocol):
    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature: ...

    def varied(self, features: Features) -> "Generator":
        """The same generator with another truth. It makes the same random draws."""
        ...


class BuiltIn(Section):
    """A generator whose fields are the keys under `truth:`."""

    id: ClassVar[str]
    outcome: str = "y"

    @abstractmethod
    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature: ...

    @abstractmethod
    def varied(self, features: Features) -> Generator: ...

    def draw_features(self, features: Features, n: int, rng: np.random.Generator) -> Table:
        table: Table = {}
        for name, shape in features.numeric.items():
            values = rng.normal(shape.mean, shape.sd, n)
            values = values if shape.min is None else np.maximum(values, shape.min)
            table[name] = np.round(values) if shape.integer else values
        for name, levels in features.categorical.items():
            table[name] = rng.choice(np.array(levels, dtype=object), n)
        if self.outcome in table:
            raise TrueliftError(f"{quoted(self.outcome)} is both a feature and the outcome. Rename one.")
        return table


def linear_part(table: Table, features: Features, effects: Mapping[str, float]) -> Column | float:
    for name in effects:
        if name not in features.numeric:
            advice = suggestion(name, features.numeric)
            raise TrueliftError(f"`truth.effects` names {quoted(name)}, which is no numeric feature. {advice}")
    return sum((effect * table[name] for name, effect in effects.items()), start=0.0)


def strongest_first(features: Features, effects: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(sorted(effects, key=lambda name: -abs(effects[name]) * features.numeric[name].sd))


def grown(effects: Mapping[str, float], steps: Mapping[str, float]) -> dict[str, float]:
    """Each effect moved away from zero. No two move alike, so that estimates under swapped names show."""
    moved = {}
    for index, (name, effect) in enumerate(effects.items()):
        step = max(steps[name], abs(effect) / 4) * (1 + index / len(effects))
        moved[name] = effect + (step if effect >= 0 else -step)
    return moved
