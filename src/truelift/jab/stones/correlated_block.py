"""Near copies of one feature."""

import math

from pydantic import Field

from truelift.jab.stones.base import ColumnStone, Rng, blurred, has_values, unused_name
from truelift.jab.tables.table import Aim, Table


class CorrelatedBlock(ColumnStone):
    id = "correlated_block"
    character = "The Clique"
    symptom = "A feature's effect is split among its look-alikes, or swings from one sample to the next."
    hint = "Do several columns measure the same thing, such as a total and its parts, or linked markers?"

    n_copies: int = Field(ge=0, le=200)
    rho: float = Field(gt=0, le=1)
    suffix: str = "_b"

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"n_copies": math.ceil(8 * level), "rho": 0.6 + 0.395 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, aim.features, has_values)
        noise_sd = math.sqrt(1 / self.rho**2 - 1)
        copies = (unused_name(table, f"{name}{self.suffix}{index + 1}") for index in range(self.n_copies))
        return table | {copy: blurred(table[name], noise_sd, rng) for copy in copies}
