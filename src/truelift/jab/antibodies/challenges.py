"""Fresh material for a proof: miniatures, columns, doses and names that the checker's author has not seen."""

import string
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from truelift.errors import TrueliftError
from truelift.jab.design import Design
from truelift.jab.generators import Miniature
from truelift.jab.stones.base import ColumnStone
from truelift.jab.stones.throws import LEVELS, Throw, land_among
from truelift.jab.tables.table import Tables

LARGER_FROM = 1_000
"""The first draw that is larger than the spec says, as real data is."""
_LARGER = 4
_NAMING_KEYS = {"target_leakage": "name", "correlated_block": "suffix", "rare_category": "level"}


class FreshDesign(Design):
    """The same design on another seed."""

    def __init__(self, design: Design, seed: int) -> None:
        vars(self).update(vars(design))
        self._seed, self._larger = seed, 1
        with suppress(TrueliftError):  # it is already at the limit of cells
            self.rows(_LARGER)
            self._larger = _LARGER

    def miniature(self, draw: int = 0, *, varied: bool = False, size: float = 1, seed: int | None = None) -> Miniature:
        size *= self._larger if draw >= LARGER_FROM else 1
        return super().miniature(draw, varied=varied, size=size, seed=self._seed)


def fresh_levels(count: int, least: float | None, rng: np.random.Generator) -> list[float]:
    """Spread evenly from `least`, or the gentlest level that counts, to the strongest."""
    shares = (rng.permutation(count) + rng.random(count)) / count
    return [round(float(level), 3) for level in np.interp(shares, [0, 1], [least or min(LEVELS), max(LEVELS)])]


def fresh_throws(
    design: Design,
    stone: str,
    after_stage: str | None,
    tables: Tables,
    levels: Sequence[float],
    rng: np.random.Generator,
) -> list[Throw]:
    """One at each level, on every column of `tables` that suits in turn."""
    columns = _in_turn(_suitable_columns(design, stone, tables, len(levels)))
    throws = []
    for index, level in enumerate(levels):
        dose: dict[str, object] = {"col": columns[index % len(columns)]} if columns else {}
        if key := _NAMING_KEYS.get(stone):
            dose[key] = _fresh_name(design.catalogue[stone].model_fields[key].default, rng)
        seed = int(rng.integers(2**31))
        throws.append(design.catalogue.throw(stone, level, seed=seed, after_stage=after_stage, dose=dose))
    return throws


def _suitable_columns(design: Design, stone: str, tables: Tables, most: int) -> Sequence[str]:
    usual = design.catalogue.throw(stone, 1).stone
    if not isinstance(usual, ColumnStone):
        return []
    named = (name for aim in design.aim.among(tables).values() for name in usual.candidates(aim) if name)
    throws = {name: design.catalogue.throw(stone, 1, dose={"col": name}) for name in [*dict.fromkeys(named)][:most]}
    return [name for name, throw in throws.items() if land_among([throw], tables, design.aim)[1][0].changes]


def _in_turn(columns: Sequence[str]) -> list[str]:
    """The stone's usual column comes round often, so that a checker cannot miss it and still pass."""
    rest = columns[1:]
    return [name for start in range(0, len(rest), 3) for name in (columns[0], *rest[start : start + 3])] or [*columns]


def _fresh_name(usual: str, rng: np.random.Generator) -> str:
    """Most keep the usual name's start, since a pipeline may pick its columns by that."""
    letters = "".join(rng.choice(list(string.ascii_lowercase), rng.integers(3, 9)))
    return usual[: rng.choice([0, 1, 1, 2])] + letters
