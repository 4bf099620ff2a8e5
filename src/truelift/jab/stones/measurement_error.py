"""Noise in a feature."""

from truelift.jab.stones.base import ColumnStone, Rng, Size, blurred, has_values
from truelift.jab.tables.table import Aim, Table


class MeasurementError(ColumnStone):
    id = "measurement_error"
    character = "The Blur"
    symptom = "A noisy or mislabelled feature seems to matter less than it does."
    hint = "Is a feature self-reported, rounded, imputed or a stand-in for the real thing?"

    sd: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"sd": 2.5 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, aim.features, has_values)
        return table | {name: blurred(table[name], self.sd, rng)}
