"""Values that are missing because they are large."""

import numpy as np

from truelift.jab.stones.base import OutcomeStone, Rng, Share, has_values, share_of, some_rows
from truelift.jab.tables.table import Aim, Table, distinct, is_measure, is_numeric


class MnarMissing(OutcomeStone):
    id = "mnar_missing"
    character = "The Ghost"
    symptom = "The largest values are blank, so dropping empty rows pulls the estimates towards zero."
    hint = "Who is absent: people who left, readings past a sensor's range, jobs that timed out?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.4 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, self.candidates(aim), has_values)
        column = table[name].copy()
        rows = some_rows(column, 1, rng)
        if is_measure(column):
            lost = rows[np.argsort(-column[rows], kind="stable")][: share_of(len(rows), self.frac)]
        else:  # the highest label goes missing, but never all of it
            highest = rows[column[rows] == distinct(column)[-1]]
            lost = highest[: min(share_of(len(highest), 2 * self.frac), len(highest) - 1)]
        column[lost] = np.nan if is_numeric(column) else ""
        return table | {name: column}
