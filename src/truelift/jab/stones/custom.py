"""A user's stone: a function that takes a level and a table, or all the tables, and returns what it took."""

import inspect
from typing import Any

from truelift.errors import TrueliftError, listing
from truelift.jab.stones.base import Rng, Share, Stone, TableStone
from truelift.jab.tables.table import Aim, Table, Tables, as_table, holds_tables
from truelift.jab.user_code import UserFunction


def custom_stone(function: UserFunction) -> type[Stone]:
    class CustomStone(TableStone):
        id = function.name
        character = function.name
        symptom = (inspect.getdoc(function.function) or "").partition("\n")[0]
        hint = f"Defined by {function}."

        level: Share

        @staticmethod
        def dose(level: float) -> dict[str, float]:
            return {"level": level}

        def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
            return _returned(function, self._call(aim, rng, table=as_table(table)))

        def damage_tables(self, tables: Tables, aim: Aim, rng: Rng) -> Tables:
            if "tables" not in inspect.signature(function.function).parameters:
                return super().damage_tables(tables, aim, rng)
            damaged = self._call(aim, rng, tables={name: as_table(table) for name, table in tables.items()})
            if not holds_tables(damaged) or not damaged.keys() <= tables.keys():
                raise TrueliftError(f"{function} must return the damaged tables by name, from {listing(tables)}.")
            return {name: _returned(function, table) for name, table in damaged.items()}

        def _call(self, aim: Aim, rng: Rng, **data: object) -> Any:
            return function(**data, level=self.level, rng=rng, outcome=aim.outcome, features=list(aim.features))

    return CustomStone


def _returned(function: UserFunction, table: object) -> Table:
    try:
        return as_table(table)
    except ValueError as error:
        raise TrueliftError(f"{function} must return the damaged table: {error}.") from None
