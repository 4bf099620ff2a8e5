"""An A/B test with a yes/no outcome: group B converts `lift` more often than group A."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from truelift.errors import TrueliftError
from truelift.jab.generators.base import BuiltIn, Miniature
from truelift.jab.inputs import ONLY
from truelift.jab.spec import Features
from truelift.jab.tables.table import Aim

_STEP = 0.15


class TwoGroupLift(BuiltIn):
    id = "two_group_lift"
    base_rate: float = Field(0.10, ge=0, le=1)
    lift: float = 0.03

    @model_validator(mode="after")
    def _is_a_rate(self) -> Self:
        if not 0 <= self.base_rate + self.lift <= 1:
            raise ValueError("`base_rate` plus `lift` must lie from 0 to 1: the lift is absolute.")
        return self

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        table = self.draw_features(features, n, rng)
        if "group" in (*table, self.outcome):
            raise TrueliftError("two_group_lift adds the column 'group' itself. Rename yours.")
        table["group"] = rng.choice(np.array(["A", "B"], dtype=object), n)
        rates = self.base_rate + self.lift * (table["group"] == "B")
        table[self.outcome] = (rng.random(n) < rates).astype(float)
        control, treated = (2 * rate * (1 - rate) / n for rate in (self.base_rate, self.base_rate + self.lift))
        return Miniature(
            {ONLY: table},
            truth={"lift": self.lift, "base_rate": self.base_rate},
            aim=Aim(self.outcome, ("group",)),
            noise={"lift": (control + treated) ** 0.5, "base_rate": control**0.5},
        )

    def varied(self, features: Features) -> Self:
        base_rate = self.base_rate + (_STEP if self.base_rate <= 0.5 else -_STEP)
        step = _STEP if self.lift >= 0 else -_STEP
        # Away from zero where the rates leave room, and otherwise towards it.
        lifts = (self.lift + step, self.lift - step, self.lift - 2 * step)
        lift = next((lift for lift in lifts if 0 <= base_rate + lift <= 1), 0.0)
        return self.model_copy(update={"base_rate": base_rate, "lift": lift})
