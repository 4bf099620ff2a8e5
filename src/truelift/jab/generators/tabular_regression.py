"""A continuous outcome: a linear function of the features, plus normal noise."""

from typing import Self

import numpy as np
from pydantic import Field

from truelift.jab.generators.base import BuiltIn, Miniature, grown, linear_part, strongest_first
from truelift.jab.inputs import ONLY
from truelift.jab.spec import Features
from truelift.jab.tables.table import Aim


class TabularRegression(BuiltIn):
    id = "tabular_regression"
    intercept: float = 0
    noise_sd: float = Field(1, ge=0)
    effects: dict[str, float] = Field({"x1": 0.8, "x2": -0.5}, min_length=1)

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        table = self.draw_features(features, n, rng)
        signal = self.intercept + linear_part(table, features, self.effects)
        table[self.outcome] = signal + rng.normal(0, self.noise_sd, n)
        return Miniature(
            {ONLY: table},
            truth={f"beta_{name}": effect for name, effect in self.effects.items()},
            aim=Aim(self.outcome, strongest_first(features, self.effects)),
            noise={f"beta_{name}": self.noise_sd / features.numeric[name].sd / n**0.5 for name in self.effects},
        )

    def varied(self, features: Features) -> Self:
        steps = {name: 0.3 * (self.noise_sd or 1) / features.numeric[name].sd for name in self.effects}
        return self.model_copy(update={"effects": grown(self.effects, steps)})
