"""Unrelated people's genotypes, in blocks of linked variants, and a quantitative trait that a few variants move."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import ndtri

from truelift.errors import TrueliftError, quoted
from truelift.jab.generators.base import BuiltIn, Miniature, grown
from truelift.jab.inputs import ONLY
from truelift.jab.spec import MAX_CELLS, Features
from truelift.jab.tables.files import Layout
from truelift.jab.tables.table import Aim, Table
from truelift.stats.arrays import Floats

_GOLDEN_SECTION = 0.618034  # its multiples spread evenly over any stretch of variants


class Genotypes(BuiltIn):
    id = "genotypes"
    variants: int = Field(100, ge=1, le=100_000)
    block: int = Field(10, ge=1)
    linkage: float = Field(0.9, ge=0, lt=1)
    """The correlation between neighbours in a block, of the normal variables behind their alleles."""
    min_frequency: float = Field(0.1, gt=0)
    max_frequency: float = Field(0.4, le=0.5)
    noise_sd: float = Field(1, ge=0)
    effects: dict[str, float] = Field({"rs15": 0.5, "rs45": -0.4}, min_length=1)

    @model_validator(mode="after")
    def _has_one_truth(self) -> Self:
        if self.min_frequency > self.max_frequency:
            raise ValueError("`min_frequency` must not exceed `max_frequency`.")
        names = self._names
        blocks: dict[int, str] = {}
        for name in self.effects:
            if name not in names:
                raise ValueError(f"`effects` names {quoted(name)}, but the variants are rs1 to rs{self.variants}.")
            # Else a test of one variant at a time would rightly find a blend of the two effects.
            if (other := blocks.setdefault(names.index(name) // self.block, name)) != name:
                raise ValueError(f"{other} and {name} are in one block. Give each effect a block of its own.")
        return self

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        if n * self.variants > MAX_CELLS:
            raise TrueliftError(f"{n:,} people times {self.variants:,} variants is past the limit of {MAX_CELLS:,}.")
        table = self.draw_features(features, n, rng)
        genotypes = self._genotypes(n, rng)
        if shared := genotypes.keys() & {*table, self.outcome}:
            raise TrueliftError(f"{quoted(min(shared))} is the name of a variant. Rename your column.")
        signal = sum(effect * genotypes[name] for name, effect in self.effects.items())
        table |= genotypes | {self.outcome: signal + rng.normal(0, self.noise_sd, n)}
        spreads = self._spreads()
        strongest = sorted(self.effects, key=lambda name: -abs(self.effects[name]) * spreads[name])
        return Miniature(
            {ONLY: table},
            truth={f"beta_{name}": effect for name, effect in self.effects.items()},
            aim=Aim(self.outcome, tuple(strongest)),
            noise={f"beta_{name}": self.noise_sd / spreads[name] / n**0.5 for name in self.effects},
            layouts={ONLY: Layout(suffix="", phenotype=self.outcome)},
        )

    def varied(self, features: Features) -> Self:
        steps = {name: 0.2 * (self.noise_sd or 1) / spread for name, spread in self._spreads().items()}
        return self.model_copy(update={"effects": grown(self.effects, steps)})

    @property
    def _names(self) -> list[str]:
        return [f"rs{number}" for number in range(1, self.variants + 1)]

    def _frequencies(self) -> Floats:
        """The same in every draw. Linked variants have similar ones, as they must to be strongly correlated."""
        blocks, within = np.divmod(np.arange(self.variants), self.block)
        places = 0.8 * ((blocks + 1) * _GOLDEN_SECTION % 1) + 0.2 * (within * _GOLDEN_SECTION % 1)
        return np.asarray(self.min_frequency + places * (self.max_frequency - self.min_frequency))

    def _spreads(self) -> dict[str, float]:
        frequencies = dict(zip(self._names, self._frequencies().tolist(), strict=True))
        return {name: (2 * frequencies[name] * (1 - frequencies[name])) ** 0.5 for name in self.effects}

    def _genotypes(self, n: int, rng: np.random.Generator) -> Table:
        """Two independent haplotypes a person, so Hardy-Weinberg holds. Each is a first-order chain along a block."""
        table, chain = {}, np.zeros((2, n))
        for index, (name, frequency) in enumerate(zip(self._names, self._frequencies(), strict=True)):
            kept = self.linkage if index % self.block else 0
            chain = kept * chain + (1 - kept**2) ** 0.5 * rng.standard_normal((2, n))
            table[name] = (chain < ndtri(frequency)).sum(axis=0).astype(float)
        return table
