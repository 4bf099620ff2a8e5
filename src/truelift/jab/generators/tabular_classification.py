"""A yes/no outcome from a logistic model of numeric and categorical features."""

from typing import Self

import numpy as np
from pydantic import Field
from scipy.special import expit

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.generators.base import BuiltIn, Miniature, grown, linear_part, strongest_first
from truelift.jab.inputs import ONLY
from truelift.jab.spec import Features
from truelift.jab.tables.table import Aim


class TabularClassification(BuiltIn):
    id = "tabular_classification"
    intercept: float = 0
    effects: dict[str, float] = Field({"x1": 1.0, "x2": -0.7})
    cat_effects: dict[str, dict[str, float]] = Field({})

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        table = self.draw_features(features, n, rng)
        log_odds = np.full(n, self.intercept) + linear_part(table, features, self.effects)
        truth = {f"beta_{name}": effect for name, effect in self.effects.items()}
        spreads = {f"beta_{name}": features.numeric[name].sd for name in self.effects}
        for name, effects in self.cat_effects.items():
            for level, effect in effects.items():
                _require_level(features, name, level)
                log_odds = log_odds + effect * (table[name] == level)
                truth[f"beta_{name}_{level}"] = effect
                spreads[f"beta_{name}_{level}"] = (2 * len(features.categorical[name])) ** -0.5
        chance = expit(log_odds)
        table[self.outcome] = (rng.random(n) < chance).astype(float)
        information = max(float(np.sum(chance * (1 - chance))), 1e-12) ** 0.5
        noise = {name: 1 / (spread * information) for name, spread in spreads.items()}
        return Miniature(
            {ONLY: table},
            truth=truth | {"prevalence": float(chance.mean())},
            aim=Aim(self.outcome, (*strongest_first(features, self.effects), *self.cat_effects)),
            noise=noise | {"prevalence": information / n},
        )

    def varied(self, features: Features) -> Self:
        steps = {name: 0.35 / features.numeric[name].sd for name in self.effects}
        cat_effects = {name: grown(old, dict.fromkeys(old, 0.7)) for name, old in self.cat_effects.items()}
        other = self.model_copy(update={"effects": grown(self.effects, steps), "cat_effects": cat_effects})
        # The prevalence moves too, and towards a half, so that both outcomes stay common.
        centre = self._mean_log_odds(features)
        shift = centre + (1 if centre <= 0 else -1) - other._mean_log_odds(features)
        return other.model_copy(update={"intercept": self.intercept + shift})

    def _mean_log_odds(self, features: Features) -> float:
        numeric = sum(effect * features.numeric[name].mean for name, effect in self.effects.items())
        shares = (sum(by.values()) / len(features.categorical[name]) for name, by in self.cat_effects.items())
        return self.intercept + numeric + sum(shares)


def _require_level(features: Features, name: str, level: str) -> None:
    for given, known in ((name, features.categorical), (level, features.categorical.get(name, []))):
        if given not in known:
            raise TrueliftError(
                f"`truth.cat_effects` names {quoted(given)}, which `features.categorical` does not. "
                + suggestion(given, known)
            )
