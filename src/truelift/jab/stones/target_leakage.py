"""A column that was computed from the outcome."""

import numpy as np

from truelift.jab.stones.base import NoTarget, Rng, Size, TableStone, has_values, outcome_of, spread, unused_name
from truelift.jab.tables.table import Aim, Table, distinct, is_numeric


class TargetLeakage(TableStone):
    id = "target_leakage"
    character = "The Time Traveler"
    symptom = "The fit looks excellent while the real effects shrink, because one column knows the answer."
    hint = "Was any column filled in after the outcome was known?"

    noise_sd: Size
    name: str = "x_score"

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"noise_sd": 0.1 + 0.6 * (1 - level) / level**0.5}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        outcome = outcome_of(table, aim)
        if not has_values(outcome):
            raise NoTarget("the outcome is empty")
        if not is_numeric(outcome):
            outcome = (outcome == distinct(outcome)[-1]).astype(float)
        noise = self.noise_sd * spread(outcome) * rng.standard_normal(len(outcome))
        return table | {unused_name(table, self.name): np.asarray(outcome + noise)}
