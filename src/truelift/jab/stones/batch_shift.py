"""A hidden batch of rows in which both a feature and the outcome run high."""

import numpy as np

from truelift.jab.stones.base import ColumnStone, Rng, Share, Size, has_values, outcome_of, spread, typed_like
from truelift.jab.table import Aim, Column, Table, distinct, is_filled, is_measure


class BatchShift(ColumnStone):
    id = "batch_shift"
    character = "The Drifter"
    symptom = "An unrecorded batch moves a feature and the outcome together, and passes for an effect."
    hint = "Did part of the data come from another site, device, season or version?"

    frac: Share
    shift: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.2 + 0.3 * level, "shift": 4 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, aim.features, has_values)
        feature, outcome = table[name], outcome_of(table, aim)
        in_batch = rng.random(len(feature)) < self.frac
        if is_measure(feature):
            feature = _raised(feature, in_batch, self.shift / 4, rng)
        else:  # a label cannot drift, so the batch falls within one of its groups
            in_batch &= feature == distinct(feature)[-1]
        return table | {name: feature, aim.outcome: _raised(outcome, in_batch, self.shift, rng)}


def _raised(column: Column, in_batch: Column, shift: float, rng: Rng) -> Column:
    if is_measure(column):
        return typed_like(column, column + in_batch * shift * spread(column))
    turned = in_batch & is_filled(column) & (rng.random(len(column)) < min(0.9, 0.2 * shift))
    return np.where(turned, np.array(distinct(column)[-1:] or column[:1], dtype=column.dtype), column)
