"""Rows that appear more than once."""

from pydantic import Field

from truelift.jab.stones.base import Rng, TableStone, share_of, with_rows
from truelift.jab.tables.table import Aim, Table, row_count


class Duplicates(TableStone):
    id = "duplicates"
    character = "The Twin"
    symptom = "Repeated rows count as new evidence: the estimate holds, and its interval is too narrow."
    hint = "Could a join fan out, or a retry or a second export add the same rows again?"

    frac: float = Field(ge=0, le=20)

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        count = row_count(table)
        return with_rows(table, rng.integers(count, size=share_of(count, self.frac)))
