"""A throw: a stone, its dose and where it lands. A manifest is a list of throws on disk."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from truelift.documents import validated
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.jab.folder.storage import Document, Stored, read_json
from truelift.jab.inputs import ONLY
from truelift.jab.stones import BUILT_IN, require_stone
from truelift.jab.stones.base import NoTarget, Stone
from truelift.jab.tables.table import Aim, Table, Tables, differences_among

CURVE_LEVELS = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
LEVELS = (1.0, 0.6, 0.3)
"""The levels of a crash test. The gentlest is also the least that counts as having tried a stone."""
_FAINTEST = 1e-6


class _Entry(Stored):
    stone_id: str
    level: float = 1
    dose: dict[str, Any] | None = None
    seed: int = Field(0, ge=0)
    after_stage: str | None = None


@dataclass(frozen=True)
class Throw:
    stone: Stone
    level: float
    seed: int
    after_stage: str | None = None

    @property
    def dose(self) -> Document:
        return self.stone.model_dump(exclude_unset=True)

    @property
    def is_fair_trial(self) -> bool:
        """Whether surviving it says something: it is neither gentle nor adjusted by hand."""
        return self.level >= min(LEVELS) and self.dose == self.stone.dose(self.level)

    def entry(self) -> Document:
        where = {"seed": self.seed, "after_stage": self.after_stage}
        return {"stone_id": self.stone.id, "level": self.level, "dose": self.dose, **where}


@dataclass(frozen=True)
class Landing:
    """What a throw did: its changes, or else why there are none."""

    throw: Throw
    changes: Document
    reason: str = ""

    def entry(self) -> Document:
        status = "applied" if self.changes else "not_applied"
        info = self.changes or {"reason": self.reason}
        return self.throw.entry() | {"character": self.throw.stone.character, "status": status, "info": info}


class Catalogue:
    """The built-in stones, and those that a spec adds."""

    def __init__(self, added: Sequence[type[Stone]] = (), built_in: Sequence[str] = BUILT_IN) -> None:
        self.stones = {name: _built_in(name) for name in built_in}
        for stone in added:
            if stone.id in self.stones:
                raise TrueliftError(f"There is already a stone {quoted(stone.id)}. Rename your function.")
            self.stones[stone.id] = stone

    def __getitem__(self, name: str) -> type[Stone]:
        require_stone(name, self.stones)
        return self.stones[name]

    def describe(self, name: str, *, hint: bool) -> Document:
        stone, ends = self[name], [min(LEVELS), max(LEVELS)]
        doses = {key: [round(stone.dose(level)[key], 4) for level in ends] for key in stone.dose(1)}
        options = [key for key in stone.model_fields if key not in doses]
        details = {"dose_levels": ends, "dose": doses, "options": options}
        return stone.about() | details | ({"wakeup_hint": stone.hint} if hint else {})

    def throw(
        self, name: str, level: float, *, seed: int = 0, after_stage: str | None = None, dose: object = None
    ) -> Throw:
        if not 0 <= level <= 1:
            raise TrueliftError(f"A level runs from 0 (no stone) to 1, so {level:g} is not one.")
        if not isinstance(dose, dict | None):
            raise TrueliftError(f'The dose of {name} should be a JSON object, such as {{"frac": 0.2}}.')
        kind = self[name]
        settings = kind.dose(max(level, _FAINTEST)) | (dose or {})
        return Throw(validated(kind, settings, f"The dose of {name}"), level, seed, after_stage)

    def throws(
        self,
        names: Sequence[str],
        *,
        level: float | None,
        seed: int,
        after_stage: str | None,
        doses: object = None,
    ) -> list[Throw]:
        """One throw for each name. With no level, each gets a random one that is not gentle."""
        if not isinstance(doses, Mapping | None):
            raise TrueliftError('--dose should map stones to doses, such as {"outliers": {"frac": 0.02}}.')
        for name in doses or {}:
            if name not in names:
                raise TrueliftError(f"--dose names {quoted(name)}, which is not thrown. {suggestion(name, names)}")
        drawn = np.random.default_rng(seed).uniform(min(LEVELS), 1, len(names)).round(2).tolist()
        return [
            self.throw(
                name,
                drawn[index] if level is None else level,
                seed=seed + index,
                after_stage=after_stage,
                dose=(doses or {}).get(name),
            )
            for index, name in enumerate(names)
        ]

    def read_manifest(self, path: Path) -> list[Throw]:
        listed = read_json(path)
        if not isinstance(listed, list):
            raise TrueliftError(f"{path} should hold a list of stones. Write it with `jab stones manifest`.")
        entries = [validated(_Entry, item, path) for item in listed]
        return [
            self.throw(entry.stone_id, entry.level, seed=entry.seed, after_stage=entry.after_stage, dose=entry.dose)
            for entry in entries
        ]


def _built_in(name: str) -> type[Stone]:
    stone: type[Stone] = getattr(import_module(f"{__package__}.{name}"), name.title().replace("_", ""))
    return stone


def land(throws: Sequence[Throw], table: Table, aim: Aim, draw: int = 0) -> tuple[Table, list[Landing]]:
    tables, landings = land_among(throws, {ONLY: table}, aim, draw)
    return tables[ONLY], landings


def land_among(throws: Sequence[Throw], tables: Tables, aim: Aim, draw: int = 0) -> tuple[Tables, list[Landing]]:
    """The tables after every throw. The same `draw` gives a stone the same random numbers at every level."""
    landings = []
    for throw in sorted(throws, key=lambda throw: throw.stone.lands_last):
        rng = np.random.default_rng([zlib.crc32(throw.stone.id.encode()), throw.seed, draw])
        try:
            if throw.level == 0:
                raise NoTarget("level 0 is no stone")
            if absent := [name for name in throw.stone.needs if name not in tables]:
                raise NoTarget(f"there is no table {listing(absent)}")
            damaged = tables | throw.stone.damage_tables(tables, aim, rng)
        except NoTarget as miss:
            landings.append(Landing(throw, {}, str(miss)))
        else:
            landings.append(Landing(throw, differences_among(tables, damaged), "it changed nothing"))
            tables = damaged
    return tables, landings
