"""Drawing the rows of linked tables.

A *grain* is what has one row each: the users, say, or their orders. Tables with a row for each user share a grain.
Values are correlated through a Gaussian copula, and a row's values also depend on those of the row that it belongs to.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.like.model.shapes import Label, Link, MadeUp, Number, Ranked, TableShape, Time
from truelift.jab.like.times import DAY, seconds_of, spelled_times
from truelift.jab.spec import MAX_CELLS
from truelift.jab.tables.table import Column, Table, Tables, is_filled, is_numeric
from truelift.stats.arrays import Floats

Correlation = tuple[str, str, float]
Rng = np.random.Generator


def references(columns: Mapping[str, Iterable[str]]) -> dict[str, dict[str, str]]:
    """What a spec calls each table's columns: `table.column` where several tables have that name."""
    counts = Counter(name for names in columns.values() for name in names)
    return {
        table: {name: name if counts[name] == 1 else f"{table}.{name}" for name in names}
        for table, names in columns.items()
    }


def rows_of(table: str) -> str:
    """The name of the hidden column that counts a key's rows in this table."""
    return f"rows of {table}"


def shares_grain(rows_per_key: Number | None, *, holds_outcome: bool) -> bool:
    """Whether a table has a row for each key. It may lack some, unless lacking one is part of the outcome."""
    return rows_per_key is None or (rows_per_key.steps()[1].max() <= 1 and not holds_outcome)


def blanked(column: Column, where: NDArray[np.bool_]) -> Column:
    return np.where(where, np.nan if is_numeric(column) else "", column)


@dataclass
class Grain:
    name: str
    parent: "Grain | None" = None
    rows: int | None = None
    columns: list[str] = field(default_factory=list)

    @property
    def lineage(self) -> list["Grain"]:
        return [*self.parent.lineage, self] if self.parent else [self]


@dataclass
class Drawn:
    """A grain's rows, with the columns of the rows that they belong to."""

    columns: Table
    owners: NDArray[np.intp]
    """Each row's place in the parent grain."""
    noise: Floats


Plant = Callable[[Grain, Drawn, Rng], None]


class World:
    def __init__(self, tables: Mapping[str, TableShape], correlations: Sequence[Correlation], outcome: str) -> None:
        self.tables = tables
        self.references = references({name: table.columns for name, table in tables.items()})
        self.places = {ref: (table, name) for table, refs in self.references.items() for name, ref in refs.items()}
        self.shapes = {ref: tables[table].columns[name] for ref, (table, name) in self.places.items()}
        self.outcome = self.require(outcome, "`truth.outcome`")
        shape = self.shapes[outcome]
        if not isinstance(shape, Number) and not (isinstance(shape, Label) and len(shape.levels) == 2):
            raise TrueliftError(f"The outcome {quoted(outcome)} must be a number, or a label with two levels.")
        self.outcome_shape: Label | Number = shape
        self.grains: dict[str, Grain] = {}
        self.grain_of: dict[str, Grain] = {}
        self._grain_of_table: dict[str, Grain] = {}
        for name in tables:
            self._place(name)
        self._check_sources()
        self._ranked = [ref for ref in self.grain_of if isinstance(self.shapes[ref], Ranked) and ref != self.outcome]
        self._loadings = self._factor(correlations)

    def require(self, ref: str, where: str) -> str:
        if ref not in self.shapes:
            raise TrueliftError(f"{where} names {quoted(ref)}, which is no column. {suggestion(ref, self.shapes)}")
        return ref

    def draw(self, n: int, rng: Rng, plant: Plant, *, only: Grain | None = None) -> dict[str, Drawn]:
        """With `only`, just what a truth can depend on: that grain's lineage, without ids."""
        drawn: dict[str, Drawn] = {}
        grains = only.lineage if only else sorted(self.grains.values(), key=lambda grain: grain.rows is None)
        for grain, own_rng in zip(grains, rng.spawn(len(grains)), strict=True):
            rows = drawn[grain.name] = self._inherit(grain, n, drawn)
            self._delay_later_rows(grain, rows, own_rng)
            self._draw_ranked(grain, rows, own_rng)
            for ref in () if only else grain.columns:
                self._draw_other(ref, rows, drawn, own_rng)
            self._blank(grain, rows, own_rng)
            plant(grain, rows, own_rng)
        return drawn

    def as_tables(self, drawn: Mapping[str, Drawn]) -> Tables:
        tables = {}
        for table, refs in self.references.items():
            grain = self._grain_of_table[table]
            columns = drawn[grain.name].columns
            is_optional = rows_of(table) in grain.columns
            kept = columns[rows_of(table)] > 0 if is_optional else slice(None)
            tables[table] = {name: self._spelled(ref, columns[ref][kept]) for name, ref in refs.items()}
        return tables

    def shape_of(self, ref: str) -> Ranked | MadeUp:
        """The shape of the values that a column has, wherever they come from."""
        shape = self.shapes[ref]
        return self.shape_of(shape.of) if isinstance(shape, Link) else shape

    def keys_beside(self, table: str) -> dict[str, str]:
        """For each table that has the same key as this one, its column."""
        links = [
            (ref, shape.of) for ref, shape in self.shapes.items() if isinstance(shape, Link) and shape.type == "key"
        ]
        own = {key for ref, key in links if table in (self.places[ref][0], self.places[key][0])}
        key = next((key for ref, key in links if self.places[ref][0] == table), min(own, default=None))
        return dict(self.places[ref] for link in links if link[1] == key for ref in link)

    def _spelled(self, ref: str, column: Column) -> Column:
        shape = self.shape_of(ref)
        return spelled_times(column, shape.format) if isinstance(shape, Time) else column

    def _place(self, name: str) -> None:
        table, refs = self.tables[name], self.references[name]
        keys = [shape.of for shape in table.columns.values() if isinstance(shape, Link) and shape.type == "key"]
        if keys and self.require(keys[0], f"A key of {quoted(name)}") not in self.grain_of:
            raise TrueliftError(f"The table {quoted(name)} must come after the one with its key, {quoted(keys[0])}.")
        parent = self.grain_of[keys[0]] if keys else None
        if table.rows_per_key and not parent:
            parent = self._add(Grain(f"keys of {name}", rows=table.rows))
        if parent and table.rows_per_key:
            self.shapes[rows_of(name)] = table.rows_per_key
            self._assign(rows_of(name), parent)
        is_flat = shares_grain(table.rows_per_key, holds_outcome=self.places[self.outcome][0] == name)
        grain = parent if parent and is_flat else self._add(Grain(name, parent, self._size(name)))
        self._grain_of_table[name] = grain
        for column, shape in table.columns.items():
            is_key = isinstance(shape, Link) and shape.type == "key"
            self._assign(refs[column], parent if parent and (shape.per_key or is_key) else grain)

    def _size(self, name: str) -> int | None:
        for shape in self.tables[name].columns.values():
            if isinstance(shape, Link) and shape.type == "list":
                listed = self.shapes[self.require(shape.of, f"A list in {quoted(name)}")]
                if not isinstance(listed, Label):
                    raise TrueliftError(f"{quoted(shape.of)} is no label, so {quoted(name)} cannot list its levels.")
                return len(listed.levels)
        return None if self.tables[name].rows_per_key else self.tables[name].rows

    def _add(self, grain: Grain) -> Grain:
        self.grains[grain.name] = grain
        return grain

    def _assign(self, ref: str, grain: Grain) -> None:
        self.grain_of[ref] = grain
        grain.columns.append(ref)

    def _check_sources(self) -> None:
        """A column can only follow one that is drawn before it."""
        for grain in self.grains.values():
            earlier = [ref for ancestor in grain.lineage[:-1] for ref in ancestor.columns]
            for position, ref in enumerate(grain.columns):
                if source := _source(self.shapes[ref]):
                    self.require(source, quoted(ref))
                    if not self._can_follow(ref, source, [*earlier, *grain.columns[:position]]):
                        raise TrueliftError(f"{quoted(ref)} cannot follow {quoted(source)}. Name an earlier column.")

    def _can_follow(self, ref: str, source: str, earlier: Sequence[str]) -> bool:
        shape = self.shapes[ref]
        if isinstance(shape, Link) and shape.type in ("pick", "list"):
            return shape.type == "list" or (self.grain_of[source].rows is not None and not self.grain_of[ref].rows)
        is_alike = isinstance(shape, Link) or type(self.shapes[source]) is type(shape)
        return is_alike and source != self.outcome and source in earlier

    def _factor(self, correlations: Sequence[Correlation]) -> dict[str, Floats]:
        """For each grain, the rows of the Cholesky factor that belong to its own columns."""
        index = {ref: position for position, ref in enumerate(self._ranked)}
        matrix = np.eye(len(index))
        for first, second, value in correlations:
            for ref in (first, second):
                if self.require(ref, "`correlations`") not in index:
                    raise TrueliftError(f"`correlations` cannot name {quoted(ref)}: an id, a link or the outcome.")
            if first != second:
                matrix[index[first], index[second]] = matrix[index[second], index[first]] = value
        matrix = _made_possible(matrix)
        loadings: dict[str, Floats] = {}
        for grain in self.grains.values():
            places = [index[ref] for ancestor in grain.lineage for ref in ancestor.columns if ref in index]
            own = sum(ref in index for ref in grain.columns)
            loadings[grain.name] = np.asarray(np.linalg.cholesky(matrix[np.ix_(places, places)])[len(places) - own :])
        return loadings

    def _inherit(self, grain: Grain, n: int, drawn: Mapping[str, Drawn]) -> Drawn:
        if grain.parent is None:
            count = grain.rows or n
            self._require_room(count)
            return Drawn({}, np.arange(count), np.empty((count, 0)))
        parent = drawn[grain.parent.name]
        counts = np.maximum(parent.columns[rows_of(grain.name)], 0).round().astype(int)
        self._require_room(int(counts.sum()))
        owners = np.repeat(np.arange(len(counts)), counts)
        return Drawn({ref: column[owners] for ref, column in parent.columns.items()}, owners, parent.noise[owners])

    def _require_room(self, rows: int) -> None:
        if rows * len(self.shapes) > MAX_CELLS:
            raise TrueliftError(f"{rows:,} rows are past a miniature's limit of {MAX_CELLS:,} cells. Lower `n`.")

    def _delay_later_rows(self, grain: Grain, rows: Drawn, rng: Rng) -> None:
        for ref in self.references.get(grain.name, {}).values():
            if isinstance(shape := self.shapes[ref], Time) and shape.later_rows and ref in rows.columns:
                is_later = np.diff(rows.owners, prepend=-1) == 0
                days = is_later * shape.later_rows.at(rng.random(len(is_later)))
                rows.columns[ref] = rows.columns[ref] + shape.rounded(days * DAY)

    def _draw_ranked(self, grain: Grain, rows: Drawn, rng: Rng) -> None:
        loadings = self._loadings[grain.name]
        rows.noise = np.hstack([rows.noise, rng.standard_normal((len(rows.owners), len(loadings)))])
        own = (ref for ref in grain.columns if ref in self._ranked)
        for ref, ranks in zip(own, ndtr(loadings @ rows.noise.T), strict=True):
            shape = self.shapes[ref]
            assert isinstance(shape, Ranked)
            rows.columns[ref] = _bounded(shape, shape.at(ranks), rows.columns)

    def _draw_other(self, ref: str, rows: Drawn, drawn: Mapping[str, Drawn], rng: Rng) -> None:
        shape, count = self.shapes[ref], len(rows.owners)
        if isinstance(shape, MadeUp):
            rows.columns[ref] = shape.values(count, rng)
        elif isinstance(shape, Link) and shape.type == "pick":
            rows.columns[ref] = rng.choice(drawn[self.grain_of[shape.of].name].columns[shape.of], count)
        elif isinstance(shape, Link) and isinstance(listed := self.shapes[shape.of], Label) and shape.type == "list":
            rows.columns[ref] = np.array(list(listed.levels), dtype=object)
        elif isinstance(shape, Link):
            rows.columns[ref] = rows.columns[shape.of]

    def _blank(self, grain: Grain, rows: Drawn, rng: Rng) -> None:
        """Empty cells, and the cells of a key that a table lacks. The outcome gets its own when it is planted."""
        for ref in (ref for ref in grain.columns if ref in self.places and ref in rows.columns):
            shape, presence = self.shapes[ref], rows_of(self.places[ref][0])
            if shape.empty:
                rows.columns[ref] = blanked(rows.columns[ref], rng.random(len(rows.owners)) < shape.empty)
            if presence in grain.columns and isinstance(shape, Ranked):
                rows.columns[ref] = blanked(rows.columns[ref], rows.columns[presence] == 0)


def _source(shape: object) -> str | None:
    return getattr(shape, "of", None) or getattr(shape, "after", None) or getattr(shape, "at_most", None)


def _bounded(shape: Ranked, values: Column, columns: Table) -> Column:
    if isinstance(shape, Number) and shape.at_most:
        return np.asarray(np.fmin(values, columns[shape.at_most]))
    if isinstance(shape, Time) and shape.after:
        start = columns[shape.after]
        start = np.where(is_filled(start), start, np.max(start[is_filled(start)], initial=0))
        latest = seconds_of(shape.latest.replace(tzinfo=UTC)) if shape.latest else np.inf
        return np.asarray(np.maximum(np.minimum(start + values, latest), start))
    return values


def _made_possible(matrix: Floats) -> Floats:
    """Correlations that were estimated pair by pair, or edited, may contradict each other."""
    sizes, directions = np.linalg.eigh(matrix)
    mended = (directions * np.maximum(sizes, 1e-3)) @ directions.T
    scale = np.sqrt(np.diag(mended))
    return np.asarray(mended / np.outer(scale, scale))
