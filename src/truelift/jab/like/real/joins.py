"""Finding the keys on which real tables join, from their names and from the values that they share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations, product

from truelift.jab.like.real.privacy import FEW, names_a_unit, names_an_id
from truelift.jab.like.real.reading import KeyCounts, RealTable
from truelift.jab.like.times import read_times
from truelift.jab.like.words import names_an_arm
from truelift.warehouse.names import folded

Place = tuple[str, str]
"""A table and one of its columns."""
_FEWEST_UNITS = 20
_FEWEST_REPEATED_KEYS = 50


@dataclass(frozen=True)
class Overlap:
    here: Place
    there: Place
    by_name: bool
    """Whether the names agree. Two runs of whole numbers may share their values by chance."""


@dataclass
class Joins:
    root: str
    root_key: str | None = None
    parents: dict[str, Overlap] = field(default_factory=dict)
    """For each table whose rows belong to another's, parents first."""
    lookups: dict[str, Overlap] = field(default_factory=dict)
    """For each small table that another looks values up in."""


class Keys:
    def __init__(self, tables: Mapping[str, RealTable], outcome: Place) -> None:
        self._tables, self._outcome = tables, outcome
        self.counts = cache(self._count)
        self._values = {
            (table, name): values
            for table, real in tables.items()
            for name, texts in real.peek.items()
            if (table, name) != outcome and _may_be_key(values := [text for text in texts if text])
        }
        self._overlaps = sorted(self._find_overlaps(), key=lambda overlap: not overlap.by_name)

    def joins(self) -> Joins:
        """The tables as a tree, whose root holds the units that the outcome's rows belong to."""
        joins = Joins(self._outcome[0])
        path: list[Overlap] = []
        while step := self._step_up(joins.root, {self._outcome[0], *(step.there[0] for step in path)}):
            path.append(step)
            joins.root = step.there[0]
        joins.parents = {step.here[0]: step for step in reversed(path)}
        joins.root_key = path[-1].there[1] if path else self._repeated_key(joins.root)
        while overlap := next(self._attachments(joins), None):
            is_child = self._is_key(overlap.there, joins)
            (joins.parents if is_child else joins.lookups)[overlap.here[0]] = overlap
            if is_child and overlap.there[0] == joins.root:
                joins.root_key = joins.root_key or overlap.there[1]
        return joins

    def _count(self, place: Place) -> KeyCounts:
        return self._tables[place[0]].key_counts(place[1])

    def _find_overlaps(self) -> Iterator[Overlap]:
        for first, second in permutations(self._tables, 2):
            own, others = ([place for place in self._values if place[0] == table] for table in (first, second))
            for here, there in product(own, others):
                by_name = _names_agree(here, there) or _names_agree(there, here)
                if self._may_join(here, there, by_name=by_name):
                    shared = self._tables[first].shared_keys(here[1], self._tables[second], there[1])
                    fewer = min(self.counts(here).distinct, self.counts(there).distinct)
                    if shared >= 0.9 * fewer or (by_name and shared >= min(FEW, fewer / 2)):
                        yield Overlap(here, there, by_name)

    def _may_join(self, here: Place, there: Place, *, by_name: bool) -> bool:
        if names_an_id(here[1]) and names_an_id(there[1]):
            return True
        values = [self._values[place] for place in (here, there)]
        is_text = not any(text.isdigit() for text in values[0])
        has_key = any(len(set(texts)) >= 0.95 * len(texts) for texts in values)
        is_unit = by_name and names_a_unit(here[1]) and len(set(values[0])) >= _FEWEST_REPEATED_KEYS
        return is_unit or (has_key and (by_name or (is_text and not set(values[0]).isdisjoint(values[1]))))

    def _step_up(self, table: str, seen: set[str]) -> Overlap | None:
        def leads_up(overlap: Overlap) -> bool:
            own, theirs = self.counts(overlap.here), self.counts(overlap.there)
            is_label = not names_an_id(overlap.here[1]) and own.distinct < _FEWEST_REPEATED_KEYS
            if is_label or theirs.distinct < max(_FEWEST_UNITS, 0.9 * own.distinct * (not has_arm(overlap.there[0]))):
                return False
            if not theirs.is_unique:  # a log of exposures, say
                return theirs.distinct > own.distinct and has_arm(overlap.there[0]) and not has_arm(table)
            is_subset = overlap.by_name and len(seen) == 1 and theirs.distinct > 1.05 * own.distinct
            return not own.is_unique or (is_subset and not has_arm(table))

        def has_arm(name: str) -> bool:
            return any(map(names_an_arm, self._tables[name].names))

        def merit(step: Overlap) -> tuple[object, ...]:
            sizes = (self.counts(step.here).distinct, -self.counts(step.there).distinct)
            return step.by_name, has_arm(step.there[0]), names_a_unit(step.here[1]), sizes

        steps = [step for step in self._overlaps if step.here[0] == table and step.there[0] not in seen]
        if len(seen) > 1 and has_arm(table):
            return None
        return max(filter(leads_up, steps), key=merit, default=None)

    def _repeated_key(self, table: str) -> str | None:
        """The unit of a table that has several rows for each, unless other tables hang on its own rows."""
        places = (place for place in self._values if place[0] == table and names_an_id(place[1]))
        units = [place for place in places if names_a_unit(place[1]) or folded(place[1]) == "id"]
        repeated = [place for place in units if not self.counts(place).is_unique]
        return next((place[1] for place in repeated if self.counts(place).distinct >= _FEWEST_REPEATED_KEYS), None)

    def _attachments(self, joins: Joins) -> Iterator[Overlap]:
        family = {joins.root, *joins.parents}
        taken = {overlap.here for overlap in joins.parents.values()} | {o.there for o in joins.lookups.values()}
        for overlap in self._overlaps:
            if overlap.here[0] in family | joins.lookups.keys() or overlap.there[0] not in family:
                continue
            if self._is_key(overlap.there, joins) or (
                self.counts(overlap.here).is_unique and overlap.there not in taken
            ):
                yield overlap

    def _is_key(self, place: Place, joins: Joins) -> bool:
        is_link = any(overlap.here == place for overlap in joins.parents.values())
        return is_link or place == (joins.root, joins.root_key) or self.counts(place).is_unique


def _may_be_key(values: list[str]) -> bool:
    """No amount, time or sentence."""
    if not values or any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*|.{100,}", value, re.DOTALL) for value in values):
        return False
    return read_times(values[:50], bare_digits=False) is None


def _names_agree(here: Place, there: Place) -> bool:
    """`user_id` agrees with `user_id`, and with the `id` of `users`. Two tables' own `id` do not."""
    name, other, table = folded(here[1]), folded(there[1]), folded(there[0])
    if other not in ("id", "key", "code", ""):
        return name == other
    stem = name.removesuffix(other)
    return bool(stem) and table.removeprefix("dim").startswith(stem.removesuffix("y"))
