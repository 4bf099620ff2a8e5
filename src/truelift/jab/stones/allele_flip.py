"""A batch of people in whom a variant counts the other allele."""

from truelift.jab.stones.base import ColumnStone, Rng, Share, some_rows
from truelift.jab.tables.table import Aim, Table, is_numeric


class AlleleFlip(ColumnStone):
    id = "allele_flip"
    character = "The Mirror"
    symptom = "Merged batches count opposite alleles of a variant, and its effect cancels out."
    hint = "Were several chips, strands or reference builds merged?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.4 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, aim.features, is_numeric)
        copies, rows = table[name].copy(), some_rows(table[name], self.frac, rng)
        copies[rows] = 2 - copies[rows]
        return table | {name: copies}
