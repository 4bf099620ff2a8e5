"""Part of a column in another unit."""

from truelift.jab.stones.base import ColumnStone, Rng, Share, Size, some_rows, typed_like
from truelift.jab.tables.table import Aim, Table, is_measure


class UnitMix(ColumnStone):
    id = "unit_mix"
    character = "The Metric Martian"
    symptom = "Some rows are on another scale, and the feature's effect all but vanishes."
    hint = "Do all sources agree on cents or dollars, grams or kilos, seconds or milliseconds?"

    frac: Share
    factor: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.3 * level, "factor": 1000**level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, (*aim.features, aim.outcome), is_measure)
        mixed = table[name].copy()
        mixed[some_rows(mixed, self.frac, rng)] *= self.factor
        return table | {name: typed_like(table[name], mixed)}
