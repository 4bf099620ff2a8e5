"""A few values far from all the others."""

import numpy as np

from truelift.jab.stones.base import OutcomeStone, Rng, Share, Size, some_rows, spread, typed_like
from truelift.jab.tables.table import Aim, Table, is_measure


class Outliers(OutcomeStone):
    id = "outliers"
    character = "The Spike"
    symptom = "A few wild values drag the means and slopes along."
    hint = "Are there placeholders such as 9999, test accounts, or slips of the keyboard?"

    frac: Share
    scale: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.05 * level, "scale": 3 + 37 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, self.candidates(aim), is_measure)
        column, spiked = table[name], table[name].copy()
        rows = some_rows(column, self.frac, rng)
        directions = rng.choice([-1, 1] if np.nanmin(column) < 0 else [1], len(rows))
        spiked[rows] = np.nanmean(column) + directions * self.scale * spread(column)
        return table | {name: typed_like(column, spiked)}
