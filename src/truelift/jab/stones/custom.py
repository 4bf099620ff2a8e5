"""A user's stone: a function that takes a table and a level, and returns a table."""

import inspect

from truelift.errors import TrueliftError
from truelift.jab.stones.base import Rng, Share, Stone
from truelift.jab.table import Aim, Table, as_table
from truelift.jab.user_code import UserFunction


def custom_stone(function: UserFunction) -> type[Stone]:
    class CustomStone(Stone):
        id = function.name
        character = function.name
        symptom = (inspect.getdoc(function.function) or "").partition("\n")[0]
        hint = f"Defined by {function}."

        level: Share

        @staticmethod
        def dose(level: float) -> dict[str, float]:
            return {"level": level}

        def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
            copy = {name: column.copy() for name, column in table.items()}
            damaged = function(table=copy, level=self.level, rng=rng, outcome=aim.outcome, features=list(aim.features))
            try:
                return as_table(damaged)
            except ValueError as error:
                raise TrueliftError(f"{function} must return the damaged table: {error}.") from None

    return CustomStone
