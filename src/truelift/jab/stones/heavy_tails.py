"""Noise whose extremes are far more common than a normal curve allows."""

from pydantic import Field
from scipy.special import stdtrit

from truelift.jab.stones.base import OutcomeStone, Rng, Size, spread, typed_like
from truelift.jab.tables.table import Aim, Table, is_measure


class HeavyTails(OutcomeStone):
    id = "heavy_tails"
    character = "The Long Tail"
    symptom = "Rare, huge values make the estimates jump from one sample to the next."
    hint = "Is this money, time or a count, where a few rows hold most of the total?"

    df_t: float = Field(ge=0.5)
    scale: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"df_t": 4 - 3 * level, "scale": level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, self.candidates(aim), is_measure)
        column = table[name]
        # Student's t through its quantiles, so that each row keeps its rank as the tails grow.
        noise = stdtrit(self.df_t, rng.uniform(1e-9, 1 - 1e-9, len(column)))
        return table | {name: typed_like(column, column + self.scale * spread(column) * noise)}
