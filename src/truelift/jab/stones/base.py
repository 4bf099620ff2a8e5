"""What stones share.

A stone makes the same random draws whatever its dose, so a higher level adds to the damage of a lower one.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from truelift.documents import Section
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.tables.table import Aim, Column, Table, Tables, is_filled, is_measure, is_whole, row_count

Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[float, Field(ge=0, le=1e12)]
Rng = np.random.Generator


class NoTarget(Exception):
    """The table has no column that the stone could damage."""


class Stone(Section):
    """A stone at one dose. The fields are the keys that `--dose` takes."""

    id: ClassVar[str]
    character: ClassVar[str]
    symptom: ClassVar[str]
    hint: ClassVar[str]
    lands_last: ClassVar[bool] = False
    needs: ClassVar[tuple[str, ...]] = ()
    """The tables without which it does not apply."""

    @classmethod
    def about(cls) -> dict[str, object]:
        return {"id": cls.id, "character": cls.character, "applies_to": ["tabular"], "symptom": cls.symptom}

    @staticmethod
    @abstractmethod
    def dose(level: float) -> dict[str, float]:
        """The dose at a level above 0 and up to 1."""

    @abstractmethod
    def damage_tables(self, tables: Tables, aim: Aim, rng: Rng) -> Tables:
        """The tables that it changed, by name. `tables` and their columns stay as they are."""


class TableStone(Stone):
    """A stone that damages one table: the one that `table` names, or else the first that suits it."""

    table: str | None = None

    @abstractmethod
    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        """A damaged table. `table` and its columns stay as they are."""

    def damage_tables(self, tables: Tables, aim: Aim, rng: Rng) -> Tables:
        aims = aim.among(tables)
        if self.table is not None:
            if self.table not in tables:
                raise TrueliftError(f"There is no table {quoted(self.table)}. {suggestion(self.table, tables)}")
            chosen, known = tables[self.table], aims[self.table]
            aims = {self.table: known if known.features else Aim(known.outcome, aim.within(chosen).features)}
        miss = NoTarget("the table has no rows")
        for name in self.in_order({name: tables[name] for name in aims}, aims, aim):
            try:
                if row_count(tables[name]):
                    return {name: self.damage(tables[name], aims[name], rng)}
            except NoTarget as error:
                miss = error
        raise miss

    def in_order(self, tables: Tables, aims: dict[str, Aim], aim: Aim) -> list[str]:
        """The tables to try, the likeliest first."""
        return list(tables)


class ColumnStone(TableStone):
    """A stone that damages one column, which `col` may name."""

    col: str | None = None

    def in_order(self, tables: Tables, aims: dict[str, Aim], aim: Aim) -> list[str]:
        if self.col is not None:
            return [name for name, table in tables.items() if self.col in table] or list(tables)
        holders = (name for column in self.candidates(aim) for name in aims if column in self.candidates(aims[name]))
        return list(dict.fromkeys([*holders, *tables]))

    def candidates(self, aim: Aim) -> tuple[str, ...]:
        return aim.features

    def column(self, table: Table, candidates: Iterable[str], suits: Callable[[Column], bool]) -> str:
        if self.col is not None and self.col not in table:
            raise TrueliftError(f"The table has no column {quoted(self.col)}. {suggestion(self.col, table)}")
        for name in candidates if self.col is None else [self.col]:
            if name in table and suits(table[name]):
                return name
        whose = "no column that an estimand depends on is" if self.col is None else f"{quoted(self.col)} is not"
        raise NoTarget(f"{whose} of a type that this stone can damage")


class OutcomeStone(ColumnStone):
    """A stone that damages the outcome, unless `target: feature` or `col` says otherwise."""

    target: str = Field("outcome", pattern="^(outcome|feature|features|col)$")

    def candidates(self, aim: Aim) -> tuple[str, ...]:
        return (aim.outcome, *aim.features) if self.target == "outcome" else aim.features


def outcome_of(table: Table, aim: Aim) -> Column:
    if aim.outcome not in table:
        raise NoTarget("no table holds both the outcome and a column that suits this stone")
    return table[aim.outcome]


def has_values(column: Column) -> bool:
    return bool(is_filled(column).any())


def share_of(count: int, share: float) -> int:
    """Rounded up, so that any share above 0 is at least one row."""
    return math.ceil(round(count * share, 9))


def some_rows(column: Column, share: float, rng: Rng) -> NDArray[np.intp]:
    """A random share of the filled rows. A larger share holds the rows of a smaller one."""
    rows = rng.permutation(np.flatnonzero(is_filled(column)))
    return rows[: share_of(len(rows), share)]


def spread(column: Column) -> float:
    return float(np.std(column[is_filled(column)]))


def typed_like(column: Column, values: Column) -> Column:
    """`values` as `column` could hold them: whole numbers stay whole, and counts stay at 0 or above."""
    if not is_whole(column):
        return values
    return np.round(np.maximum(values, 0) if np.nanmin(column) >= 0 else values)


def blurred(column: Column, sd: float, rng: Rng) -> Column:
    """The column with `sd` of its standard deviations of noise.

    A label is swapped for another row's, as often as weakens its association by the same factor.
    """
    if is_measure(column):
        return typed_like(column, column + sd * spread(column) * rng.standard_normal(len(column)))
    swapped = (rng.random(len(column)) < sd**2 / (1 + sd**2)) & is_filled(column)
    return np.where(swapped, rng.choice(column[is_filled(column)], len(column)), column)


def with_rows(table: Table, rows: NDArray[np.integer]) -> Table:
    """The table with copies of some rows added at its end."""
    return {name: np.concatenate([column, column[rows]]) for name, column in table.items()}


def unused_name(table: Table, name: str) -> str:
    while name in table:
        name += "_2"
    return name
