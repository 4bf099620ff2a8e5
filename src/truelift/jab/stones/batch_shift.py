"""A hidden batch of rows in which both a feature and the outcome run high."""

import numpy as np

from truelift.jab.stones.base import ColumnStone, Rng, Share, Size, has_values, outcome_of, spread, typed_like
from truelift.jab.tables.table import Aim, Column, Table, Tables, distinct, is_filled, is_measure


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

    def damage_tables(self, tables: Tables, aim: Aim, rng: Rng) -> Tables:
        """Where the feature is in another table than the outcome, the batch reaches the outcome through their key."""
        aims, keys = aim.among(tables), dict(aim.keys)
        home, other = next(iter(aims)), self.table or self.in_order(tables, aims, aim)[0]
        if home == other or not all(keys.get(name) in tables.get(name, ()) for name in (home, other)):
            return super().damage_tables(tables, aim, rng)
        name = self.column(tables[other], aims[other].features, has_values)
        feature, in_batch = self._drifted(tables[other][name], rng)
        batch = set(tables[other][keys[other]][in_batch].tolist())
        is_reached = np.array([key in batch for key in tables[home][keys[home]].tolist()], dtype=bool)
        outcome = _raised(outcome_of(tables[home], aims[home]), is_reached, self.shift, rng)
        return {other: tables[other] | {name: feature}, home: tables[home] | {aims[home].outcome: outcome}}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name, outcome = self.column(table, aim.features, has_values), outcome_of(table, aim)
        feature, in_batch = self._drifted(table[name], rng)
        return table | {name: feature, aim.outcome: _raised(outcome, in_batch, self.shift, rng)}

    def _drifted(self, feature: Column, rng: Rng) -> tuple[Column, Column]:
        """The feature, and which rows are in the batch."""
        in_batch = rng.random(len(feature)) < self.frac
        if is_measure(feature):
            feature = _raised(feature, in_batch, self.shift / 4, rng)
        else:  # a label cannot drift, so the batch falls within one of its groups
            in_batch &= feature == distinct(feature)[-1]
        return feature, in_batch


def _raised(column: Column, in_batch: Column, shift: float, rng: Rng) -> Column:
    if is_measure(column):
        return typed_like(column, column + in_batch * shift * spread(column))
    turned = in_batch & is_filled(column) & (rng.random(len(column)) < min(0.9, 0.2 * shift))
    return np.where(turned, np.array(distinct(column)[-1:] or column[:1], dtype=column.dtype), column)
