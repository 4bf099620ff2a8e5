"""A spec brought to life: its miniatures and its catalogue of stones."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from truelift.documents import validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.generators import GENERATORS, Generator, Miniature
from truelift.jab.generators.custom import CustomGenerator, typed
from truelift.jab.spec import LIKE, MAX_CELLS, MIN_ROWS, Spec, read_spec
from truelift.jab.stones import built_in_for
from truelift.jab.stones.custom import custom_stone
from truelift.jab.stones.throws import Catalogue
from truelift.jab.tables.table import differences_among
from truelift.jab.user_code import load_function


class Design:
    def __init__(self, spec: Spec, folders: Sequence[Path] = (Path(),)) -> None:
        """`folders` is where to look for the files that the spec names."""
        self.spec = spec
        self._folders = folders
        self._generator = self._find_generator()
        added = [custom_stone(load_function(reference, folders)) for reference in spec.stones]
        self.catalogue = Catalogue(added, built_in_for(spec.generator))
        first = self.miniature()
        self.aim, self.estimands, self.tables = first.aim, tuple(first.truth), tuple(first.tables)
        self.meanings = first.meanings
        if spec.has_own_generator and differences_among(first.tables, self.miniature().tables):
            raise TrueliftError(f"{spec.generator} gave two tables for one seed. Draw only from its `rng`.")

    @classmethod
    def read(cls, path: Path, *also_in: Path) -> "Design":
        spec = read_spec(path)
        try:
            return cls(spec, (path.parent, *also_in))
        except TrueliftError as error:
            raise TrueliftError(f"{path}: {error}") from None

    def rows(self, size: float = 1) -> int:
        features = self.spec.features
        columns = len(features.numeric) + len(features.categorical) + 1
        if not 0 < self.spec.n * size * columns <= MAX_CELLS:
            raise TrueliftError(
                f"A miniature holds from 1 to {MAX_CELLS:,} cells, and {size:g} times {self.spec.n:,} rows "
                "is outside that limit. Change `n` or the size."
            )
        return max(MIN_ROWS, round(self.spec.n * size))

    def miniature(self, draw: int = 0, *, varied: bool = False, size: float = 1, seed: int | None = None) -> Miniature:
        return self.generator(varied=varied).draw(self.spec.features, self.rows(size), self.rng(draw, seed))

    def generator(self, *, varied: bool = False) -> Generator:
        return self._varied if varied else self._generator

    def rng(self, draw: int, seed: int | None = None) -> np.random.Generator:
        return np.random.default_rng([self.spec.seed if seed is None else seed, draw])

    @cached_property
    def _varied(self) -> Generator:
        return self._generator.varied(self.spec.features)

    def _find_generator(self) -> Generator:
        name = self.spec.generator
        if self.spec.has_own_generator:
            return CustomGenerator(load_function(name, self._folders), typed(self.spec.truth), self.rows())
        if name == LIKE:
            from truelift.jab.generators.like import Like  # which the plain miniature need not load

            return Like.of(self.spec)
        built_in = {generator.id: generator for generator in GENERATORS}
        if name not in built_in:
            advice = f"{suggestion(name, [*built_in, LIKE])} Your own is `file.py:function`."
            raise TrueliftError(f"there is no generator {quoted(name)}. {advice}")
        return validated(built_in[name], self.spec.truth, "`truth`")
