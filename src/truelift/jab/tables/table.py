"""A table in memory, and what kind of thing each of its columns is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
"""Either floats, with NaN for an empty cell, or Python strings, with "" for one."""
Table = dict[str, Column]
Tables = dict[str, Table]

LARGEST_EXACT_INTEGER = 2**53
_USUAL_OUTCOMES = ("y", "outcome", "target", "label", "churned", "churn", "response", "converted", "event")
_IDENTIFIER_NAME = re.compile(r"(.*[_ .])?id|index|unnamed.*|", re.IGNORECASE)


@dataclass(frozen=True)
class Aim:
    """The columns that the estimands depend on. The features come strongest first."""

    outcome: str = ""
    features: tuple[str, ...] = ()
    table: str = ""
    """Among several tables, the one that holds the outcome."""
    keys: tuple[tuple[str, str], ...] = ()
    """Each table that joins it, and itself, with the column to join on."""

    def among(self, tables: Tables) -> dict[str, "Aim"]:
        """The aim in each table, the outcome's first. In the others it has no outcome."""
        if len(tables) == 1:
            return {name: self.within(table) for name, table in tables.items()}
        holders = (name for name in tables if self.outcome in tables[name])
        home = self.table if self.table in tables else next(holders, next(iter(tables)))
        guess = self.within(tables[home])
        features = self.features or guess.features
        return {
            name: Aim(guess.outcome if name == home else "", tuple(filter(tables[name].__contains__, features)))
            for name in dict.fromkeys([home, *tables])
        }

    def within(self, table: Table) -> "Aim":
        """The aim in `table`, guessed as far as it is unknown or a stage has renamed the columns."""
        by_folded = {name.casefold(): name for name in table}
        named = [by_folded.get(name.casefold()) for name in (self.outcome, *_USUAL_OUTCOMES) if name]
        outcome = self.outcome if self.outcome in table else next(filter(None, named), list(table)[-1])
        features = [name for name in self.features if name in table]
        if not features:
            usable = [name for name in table if not is_identifier(name, table[name])]
            features = sorted(usable, key=lambda name: not is_measure(table[name]))
        return Aim(outcome, tuple(name for name in features if name != outcome))


def as_table(value: Any) -> Table:
    """A copy of a mapping of columns, a list of rows or a data frame. Raises ValueError for anything else."""
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        value = {name: [row.get(name) for row in value] for name in value[0]}
    if not isinstance(value, Mapping) and not hasattr(value, "columns"):
        raise ValueError(f"a table is a dict of columns or a data frame, not a {type(value).__name__}")
    names = list(value if isinstance(value, Mapping) else value.columns)
    table = {str(name): _as_column(np.asarray(value[name])) for name in names}
    if len({len(column) for column in table.values()}) != 1:
        raise ValueError("a table needs columns, all of one length")
    return table


def holds_tables(value: Any) -> bool:
    """Whether it maps names to tables, and not to columns."""

    def is_table(item: Any) -> bool:
        is_rows = isinstance(item, list) and bool(item) and isinstance(item[0], Mapping)
        return is_rows or isinstance(item, Mapping) or hasattr(item, "columns")

    return isinstance(value, Mapping) and bool(value) and all(map(is_table, value.values()))


def row_count(table: Table) -> int:
    return len(next(iter(table.values())))


def is_numeric(column: Column) -> bool:
    return column.dtype.kind == "f"


def is_filled(column: Column) -> NDArray[np.bool_]:
    return np.isfinite(column) if is_numeric(column) else np.asarray(column != "")


def distinct(column: Column) -> list[Any]:
    """The values of the filled cells, in order."""
    return sorted(set(column[is_filled(column)].tolist()))


def is_measure(column: Column) -> bool:
    """Whether the column holds amounts, as opposed to labels or a yes/no."""
    return is_numeric(column) and len(set(column[is_filled(column)].tolist())) > 2


def is_whole(column: Column) -> bool:
    values = column[is_filled(column)]
    return bool(np.all((values == np.round(values)) & (np.abs(values) < LARGEST_EXACT_INTEGER)))


def is_identifier(name: str, column: Column) -> bool:
    if _IDENTIFIER_NAME.fullmatch(name):
        return True
    if is_numeric(column):
        return len(column) > 2 and bool(np.all(np.diff(column) == 1))
    return len(distinct(column)) > max(len(column) / 2, 10)


def cells(column: Column) -> list[str]:
    """The column as text. Whole numbers have no decimal point, also beside an empty cell."""
    if not is_numeric(column):
        return list(column)
    has_no_fractions = is_whole(column)
    if has_no_fractions and is_filled(column).all():
        return list(map(str, column.astype(np.int64).tolist()))
    texts = list(map("{:.0f}".format if has_no_fractions else repr, (column + 0.0).tolist()))
    for row in np.flatnonzero(np.isnan(column)).tolist():
        texts[row] = ""
    return texts


def differences(before: Table, after: Table) -> dict[str, Any]:
    """What tells two tables apart. It is empty when nothing does."""
    shared = min(row_count(before), row_count(after))
    changed = {name: _count_changes(before[name][:shared], after[name][:shared]) for name in before if name in after}
    found = {
        "cells_changed": {name: count for name, count in changed.items() if count},
        "columns_added": [name for name in after if name not in before],
        "columns_removed": [name for name in before if name not in after],
        "columns_reordered": before.keys() == after.keys() and list(before) != list(after),
        "rows_added": row_count(after) - row_count(before),
    }
    return {what: value for what, value in found.items() if value}


def differences_among(before: Tables, after: Tables) -> dict[str, Any]:
    """The differences by table, where there are several."""
    found = {name: differences(table, after[name]) for name, table in before.items() if table is not after[name]}
    if len(before) == 1:
        return next(iter(found.values()), {})
    return {name: changes for name, changes in found.items() if changes}


def _count_changes(before: Column, after: Column) -> int:
    if is_numeric(before) != is_numeric(after):
        return sum(old != new for old, new in zip(cells(before), cells(after), strict=True))
    return int(np.sum((before != after) & ((before == before) | (after == after))))


def _as_column(values: Column) -> Column:
    if values.ndim != 1:
        raise ValueError("each column of a table is a flat list of values")
    if values.dtype.kind == "M":
        values = values.astype(str)
    items = [None if isinstance(item, float) and item != item else item for item in values.tolist()]
    if all(item is None or _fits_a_float(item) for item in items):
        return np.array(items, dtype=float)
    return np.array(["" if item is None else str(item) for item in items], dtype=object)


def _fits_a_float(item: object) -> bool:
    return isinstance(item, float) or (type(item) is int and abs(item) < LARGEST_EXACT_INTEGER)
