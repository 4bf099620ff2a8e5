"""A label that almost no row has."""

import math

from pydantic import Field

from truelift.jab.stones.base import ColumnStone, Rng, with_rows
from truelift.jab.tables.table import Aim, Table, is_identifier, is_numeric, row_count


class RareCategory(ColumnStone):
    id = "rare_category"
    character = "The Unicorn"
    symptom = "A label that nobody expected breaks an encoding, or is counted with another group."
    hint = "What happens when a new country, plan or device turns up in only a few rows?"

    n_rows: int = Field(ge=0, le=100_000)
    level: str = "zz_rare"

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"n_rows": math.ceil(3 * level)}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        # A model that encodes every label is exposed through any of them, planted effect or none.
        others = (name for name in table if name != aim.outcome and not is_identifier(name, table[name]))
        name = self.column(table, (*aim.features, *others), lambda column: not is_numeric(column))
        count = row_count(table)
        grown = with_rows(table, rng.integers(count, size=self.n_rows))
        grown[name][count:] = self.level
        return grown
