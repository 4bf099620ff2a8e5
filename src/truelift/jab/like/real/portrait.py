"""Real tables, described as a whole: the `tables` and `correlations` of a spec."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.jab.folder.storage import Document
from truelift.jab.like.model.planting import TELLING_SHARE
from truelift.jab.like.model.shapes import Number
from truelift.jab.like.model.world import Correlation, blanked, references, rows_of, shares_grain
from truelift.jab.like.real import dependence
from truelift.jab.like.real.columns import (
    Described,
    RealColumn,
    describe,
    describe_first_time,
    describe_outcome,
    distribution,
    unread_cells,
    with_room,
)
from truelift.jab.like.real.joins import Joins, Keys, Overlap, Place
from truelift.jab.like.real.reading import RealTable, open_engine
from truelift.jab.tables.table import Column
from truelift.stats.arrays import Ints
from truelift.warehouse.names import matches

_FEWEST_ROWS = 30
_FEWEST_KEYS = 2_000
_MOST_ROWS_PER_KEY = 50
_MOST_FIXED_ROWS = 1_000
_MOST_CORRELATIONS = 3_000


@dataclass(frozen=True)
class Portrait:
    tables: dict[str, Document]
    correlations: list[Correlation]
    outcome: str
    associations: dict[str, float]
    """The real correlation of each column with the outcome, where there is one."""
    rows: int
    remarks: list[str]


@dataclass
class _Rows:
    """The sample's rows at one grain."""

    count: int
    parent: "_Rows | None" = None
    owners: Ints | None = None
    own: dict[str, Described] = field(default_factory=dict)

    def inherited(self) -> dict[str, Described]:
        columns = self.parent.inherited() | self.parent.own if self.parent else {}
        return {
            ref: replace(column, values=column.values[self.owners])
            for ref, column in columns.items()
            if column.values is not None
        }


def portray(files: Mapping[str, Path], outcome: str, options: Document) -> Portrait:
    with open_engine() as engine:
        tables = {name: RealTable(engine, index, files[name], options) for index, name in enumerate(files)}
        place = _find_outcome(tables, outcome)
        if tables[place[0]].rows < _FEWEST_ROWS:
            raise TrueliftError(
                f"{files[place[0]]} has fewer than {_FEWEST_ROWS} rows: too few to describe without giving them away. "
                "Write a spec, and pass it with --spec."
            )
        for table in tables.values():
            table.refuse_a_row_of_units()
        return _Painter(tables, place).portrait()


def _find_outcome(tables: Mapping[str, RealTable], outcome: str) -> Place:
    places = [(table, name) for table, real in tables.items() for name in real.names]
    found = matches(outcome, [name for _, name in places]) or matches(outcome, list(map(".".join, places)))
    if not found:
        advice = suggestion(outcome, dict.fromkeys(name for _, name in places))
        raise TrueliftError(f"There is no column {quoted(outcome)} for --outcome. {advice}")
    if len(found) > 1:
        choices = listing(".".join(places[index]) for index in found)
        raise TrueliftError(f"Several columns are named {quoted(outcome)}. Give --outcome as one of {choices}.")
    return places[found[0]]


class _Painter:
    def __init__(self, tables: Mapping[str, RealTable], outcome: Place) -> None:
        self._tables, self._outcome = tables, outcome
        self._refs = references({name: table.names for name, table in tables.items()})
        self._outcome_ref = self._ref(outcome)
        self._keys = Keys(tables, outcome)
        self._joins: Joins = self._keys.joins()
        self._described: dict[str, Document] = {}
        self._grains: list[_Rows] = []
        self._unread: list[str] = []
        self._keyed: dict[Place, tuple[_Rows, dict[str, int]]] = {}
        """For each key: the rows that it names, and the place of each of its values among them."""

    def portrait(self) -> Portrait:
        joins = self._joins
        self._add_root()
        for name, overlap in joins.parents.items():
            self._add_child(name, overlap)
        others = [name for name in self._tables if name not in self._described]
        for name in others:
            self._add_fixed(name, joins.lookups.get(name))
        pairs = sorted(self._correlations(), key=lambda pair: -abs(pair[2]))
        kept = [pair for pair in pairs if self._outcome_ref not in pair[:2]][:_MOST_CORRELATIONS]
        with_outcome = ((set(pair[:2]) - {self._outcome_ref}, pair[2]) for pair in pairs)
        associations = {refs.pop(): value for refs, value in with_outcome if len(refs) == 1}
        remarks = self._unread + [
            f"No key was found that joins {quoted(name)} to the other tables, so its rows are unrelated to theirs."
            for name in others
            if name not in joins.lookups
        ]
        if hidden := [ref for grain in self._grains for ref, column in grain.own.items() if column.is_disguised]:
            remarks.append(
                f"The levels of {listing(hidden)} may be personal, so they are made up. "
                "If the pipeline names one, write it in the spec."
            )
        return Portrait(self._described, kept, self._outcome_ref, associations, self._tables[joins.root].rows, remarks)

    def _add_root(self) -> None:
        name, key = self._joins.root, self._joins.root_key
        table = self._tables[name]
        if key is None:
            table.sample_rows()
        else:
            counts = self._keys.counts((name, key))
            crowding = max(self._tables[kin].rows / self._tables[kin].most_rows for kin in (name, *self._joins.parents))
            one_in = max(min(math.ceil(crowding), counts.distinct // _FEWEST_KEYS), 1)
            table.sample_keys(key, one_in, thinned=self._thinning((name, key)))
        if key is None or counts.is_unique:
            self._add_columns(name, {})
        else:
            places = {value: place for place, value in enumerate(dict.fromkeys(table.sampled_keys(key)))}
            self._add_keyed(name, key, self._new_grain(len(places)), places, {})

    def _add_child(self, name: str, overlap: Overlap) -> None:
        parent, key = overlap.there
        thinned = self._thinning(overlap.here)
        self._tables[name].sample_joined(overlap.here[1], self._tables[parent], key, thinned=thinned)
        link = {overlap.here[1]: {"type": "key", "of": self._ref(overlap.there)}}
        self._add_keyed(name, overlap.here[1], *self._keyed[overlap.there], link)

    def _add_keyed(self, name: str, key: str, keys: _Rows, places: dict[str, int], links: Document) -> None:
        owners = np.array([places[value] for value in self._tables[name].sampled_keys(key)], dtype=int)
        if not len(owners):
            raise TrueliftError(f"Too few rows of {self._tables[name].path} join the other tables. Check its keys.")
        counts = np.bincount(owners, minlength=keys.count).astype(float)
        holds_outcome = name == self._outcome[0]
        per_key = with_room(distribution(counts, must_vary=counts.min() == 0))
        if per_key.get("levels") == {1: 1} and links:
            per_key = {}
        elif not holds_outcome or np.mean(counts == 0) < TELLING_SHARE:  # else the planted effects decide
            keys.own[rows_of(name)] = Described({"type": "count"}, counts)
        is_flat = shares_grain(Number.model_validate(per_key) if per_key else None, holds_outcome=holds_outcome)
        self._keyed[name, key] = (keys, places)
        self._add_columns(name, links, key=key, keys=keys, owners=owners, is_flat=is_flat)
        self._described[name]["rows_per_key"] = per_key or None

    def _add_fixed(self, name: str, lookup: Overlap | None) -> None:
        self._tables[name].sample_rows()
        links = {}
        if lookup:
            columns = self._described[lookup.there[0]]["columns"]
            user = columns[lookup.there[1]]
            if user["type"] == "label":
                links[lookup.here[1]] = {"type": "list", "of": self._ref(lookup.there)}
            else:
                kept = {key: user[key] for key in ("empty", "empty_as", "per_key", "stored_as") if key in user}
                columns[lookup.there[1]] = {"type": "pick", "of": self._ref(lookup.here)} | kept
        self._add_columns(name, links)
        self._described[name]["rows"] = None if links else min(self._tables[name].rows, _MOST_FIXED_ROWS)

    def _add_columns(
        self,
        name: str,
        links: Document,
        *,
        key: str | None = None,
        keys: _Rows | None = None,
        owners: Ints | None = None,
        is_flat: bool = False,
    ) -> None:
        """Describe each column at its own grain: that of the table's rows, or that of their `keys`."""
        table = self._tables[name]
        texts = table.sampled_texts()
        count = len(texts[table.names[0]])
        owners = np.arange(count) if owners is None else owners
        rows = keys if keys and is_flat else self._new_grain(count, keys, owners)
        shapes, marks = {}, set()
        for column in table.names:
            numbers, mark = table.sampled_numbers(column, texts[column]) or (None, ".")
            real = RealColumn(column, texts[column], owners, numbers, mark, partial(table.highest_number, column))
            self._unread += filter(None, [unread_cells(real)])
            marks |= {mark} if any(mark in text for text in texts[column][:2000]) and numbers is not None else set()
            is_per_key = bool(keys and not is_flat and (column == key or _is_constant_by_key(real.texts, owners)))
            if column in links:
                shapes[column] = links[column]
            elif keys and not links and not is_per_key and (first := describe_first_time(real)):
                keys.own[self._ref((name, column))] = first
                shapes[column] = first.shape
            else:
                home = keys if keys and is_per_key else rows
                shapes[column] = self._add_column((name, column), real, home, by_key=home is keys)
                shapes[column] |= {"per_key": True} if is_per_key else {}
            shapes[column] |= _stored_type(table, column, shapes[column])
            if (name, column) in self._parent_keys() - self._keyed.keys():
                places = owners if rows is keys else range(count)
                self._keyed[name, column] = (rows, dict(zip(table.sampled_keys(column), map(int, places), strict=True)))
        self._described[name] = {"file": table.file() | {"decimal": "," if "," in marks else "."}, "columns": shapes}

    def _add_column(self, place: Place, real: RealColumn, home: _Rows, *, by_key: bool) -> Document:
        if by_key:
            owners, firsts = np.unique(real.owners, return_index=True)
            numbers = None if real.numbers is None else real.numbers[firsts]
            real = replace(real, texts=real.texts[firsts], numbers=numbers, owners=owners)
        is_key = place in self._parent_keys() or any(place == o.here for o in self._joins.lookups.values())
        column = describe_outcome(real) if place == self._outcome else describe(real, is_key=is_key)
        if by_key and column.values is not None:
            column.values = _scattered(column.values, real.owners, home.count)
        is_picked = any(place == lookup.there for lookup in self._joins.lookups.values())
        if is_picked and column.shape["type"] != "label":
            return column.shape
        if place != self._outcome and not is_picked:
            earlier = {ref: other for ref, other in (home.inherited() | home.own).items() if ref != self._outcome_ref}
            column = dependence.with_rule(column, earlier)
        home.own[self._ref(place)] = column
        return column.shape

    def _correlations(self) -> Iterator[Correlation]:
        for grain in self._grains:
            columns = grain.inherited() | grain.own
            dependence.order_levels(columns, list(grain.own))
            yield from dependence.correlations(columns, list(grain.own))

    def _parent_keys(self) -> set[Place]:
        root = {(self._joins.root, self._joins.root_key)} if self._joins.root_key else set()
        return root | {overlap.there for overlap in self._joins.parents.values()}

    def _thinning(self, key: Place) -> int:
        counts = self._keys.counts(key)
        return max(math.ceil(counts.filled / counts.distinct / _MOST_ROWS_PER_KEY), 1)

    def _new_grain(self, count: int, parent: _Rows | None = None, owners: Ints | None = None) -> _Rows:
        self._grains.append(_Rows(count, parent, owners))
        return self._grains[-1]

    def _ref(self, place: Place) -> str:
        return self._refs[place[0]][place[1]]


def _is_constant_by_key(texts: Column, owners: Ints) -> bool:
    """Judged on the keys with several rows, and only for a column that would differ among them by chance."""
    _, firsts, places = np.unique(owners, return_index=True, return_inverse=True)
    later = firsts[places] != np.arange(len(texts))
    if later.sum() < _FEWEST_ROWS:
        return False
    by_chance = np.mean(texts != np.roll(texts, len(texts) // 2))
    return bool(np.mean(texts[later] != texts[firsts[places]][later]) < 0.05 * by_chance)


def _scattered(values: Column, places: Ints, count: int) -> Column:
    """Empty for the keys that the table lacks."""
    spread = blanked(np.resize(values, count), np.ones(count, dtype=bool))
    spread[places] = values
    return spread


def _stored_type(table: RealTable, name: str, shape: Document) -> Document:
    if kind := table.types.get(name):
        is_nested = any(mark in kind for mark in ("[", "STRUCT", "MAP", "UNION", "BLOB"))
        return {"stored_as": "VARCHAR" if kind.startswith("ENUM") else kind} | ({"empty": 1} if is_nested else {})
    if table.format == "text":
        return {}
    if shape["type"] == "label" and {level.lower() for level in shape["levels"]} <= {"true", "false"}:
        return {"stored_as": "BOOLEAN"}
    return {"stored_as": "TIMESTAMP"} if shape["type"] == "time" and table.format == "spreadsheet" else {}
