"""People who have someone else's phenotype."""

import numpy as np

from truelift.jab.stones.base import Rng, Share, TableStone, outcome_of, some_rows
from truelift.jab.tables.table import Aim, Table


class SampleSwap(TableStone):
    id = "sample_swap"
    character = "The Changeling"
    symptom = "Some phenotypes belong to other people, so every effect shrinks while each file looks sound."
    hint = "Could a plate have been turned, or two files joined by row order?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.6 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        outcome = outcome_of(table, aim).copy()
        rows = some_rows(outcome, self.frac, rng)
        outcome[rows] = outcome[np.roll(rows, 1)]
        return table | {aim.outcome: outcome}
