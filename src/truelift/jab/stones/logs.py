"""What the stones for experiment logs share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truelift.jab.stones.base import NoTarget, Rng, Stone
from truelift.jab.tables.table import Aim, Column, Table, Tables, is_numeric

EXPOSURES, ORDERS = "exposures", "orders"
CONTROL, TREATMENT = "control", "treatment"
UNIT, ARM, ORDER_ID = "user_id", "variant", "order_id"
TIME = {EXPOSURES: "exposed_at", ORDERS: "ordered_at"}
HOUR, DAY = 3_600, 86_400

Seconds = NDArray[np.int64]
Rows = NDArray[np.integer] | NDArray[np.bool_]


@dataclass(frozen=True)
class Log:
    """A table, with its times as seconds."""

    name: str
    table: Table
    seconds: Seconds

    @classmethod
    def of(cls, tables: Tables, name: str, *columns: str) -> "Log":
        table = tables[name]
        if absent := [column for column in (UNIT, TIME[name], *columns) if column not in table]:
            raise NoTarget(f"{name} has no column {absent[0]}")
        try:
            times = table[TIME[name]].astype("datetime64[s]")
        except ValueError:
            raise NoTarget(f"{TIME[name]} does not hold times such as 2026-03-01 09:30:00") from None
        if not len(times) or np.isnat(times).any():
            raise NoTarget(f"{name} has no rows, or some with no time")
        if not all(is_numeric(table[column]) for column in (UNIT, ORDER_ID) if column in table):
            raise NoTarget(f"the ids of {name} are not numbers")
        return cls(name, table, times.astype(np.int64))

    def __len__(self) -> int:
        return len(self.seconds)

    @property
    def units(self) -> Column:
        return self.table[UNIT]

    def take(self, rows: Rows) -> "Log":
        return Log(self.name, {name: column[rows] for name, column in self.table.items()}, self.seconds[rows])

    def firsts(self) -> "Log":
        """Each unit's earliest row, in the order of the ids."""
        ordered = self._in_order()
        return ordered.take(np.unique(ordered.units, return_index=True)[1])

    def without(self, units: Column) -> "Log":
        return self.take(~np.isin(self.units, units))

    def at(self, seconds: Seconds, **columns: Column) -> "Log":
        """The same rows at other times, and perhaps with other values."""
        times = {TIME[self.name]: as_text(seconds.astype("datetime64[s]"))}
        return Log(self.name, self.table | times | columns, seconds)

    def plus(self, other: "Log") -> "Log":
        table = {name: np.concatenate([column, other.table[name]]) for name, column in self.table.items()}
        return Log(self.name, table, np.concatenate([self.seconds, other.seconds]))._in_order()

    def _in_order(self) -> "Log":
        return self.take(np.argsort(self.seconds, kind="stable"))


def has_bought(firsts: Log, orders: Log) -> NDArray[np.bool_]:
    """For each unit in `firsts`, whether it has an order from its exposure on."""
    place = np.searchsorted(firsts.units, orders.units).clip(max=len(firsts) - 1)
    return np.isin(firsts.units, orders.units[orders.seconds >= firsts.seconds[place]])


class LogStone(Stone):
    needs = (EXPOSURES, ORDERS)

    @classmethod
    def about(cls) -> dict[str, object]:
        return super().about() | {"applies_to": ["experiment_logs"]}

    @abstractmethod
    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        """One of the two logs, damaged."""

    def damage_tables(self, tables: Tables, aim: Aim, rng: Rng) -> Tables:
        damaged = self.damage(Log.of(tables, EXPOSURES, ARM), Log.of(tables, ORDERS, ORDER_ID), rng)
        return {damaged.name: damaged.table}


def as_text(times: Column) -> Column:
    return np.array([text.replace("T", " ") for text in np.datetime_as_string(times, "s").tolist()], dtype=object)
