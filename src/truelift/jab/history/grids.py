"""Trials laid out by stone: against the stages, against the levels, and against time."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from truelift.grouping import grouped
from truelift.jab.folder.storage import Document
from truelift.jab.grading.classes import Class
from truelift.jab.history.records import Kind, Sitting, Trial, precedence, settled, worst
from truelift.jab.stones.base import Stone
from truelift.jab.stones.throws import LEVELS

STARS = 5
TOO_GENTLE = "too_gentle"
HIDDEN = "not yet revealed"

Stones = Mapping[str, type[Stone]]


@dataclass(frozen=True)
class Cell:
    state: str
    """A class, or TOO_GENTLE where surviving proves nothing."""
    level: float | None
    message: str

    @property
    def is_withstood(self) -> bool:
        return self.state in (Class.CRASHED, Class.CAUGHT, Class.HARMLESS)


@dataclass(frozen=True)
class StageRecord:
    """How the stones that landed on a stage's input fared, there or further on."""

    id: str
    follows: str | None
    can_be_hit: bool
    cells: dict[str, Cell]
    withstood: int
    applicable: int
    stars: int | None
    """None for a stage that is untested. A stone that was not thrown earns nothing."""


@dataclass(frozen=True)
class Curve:
    """One stone in one place, at each level that was measured."""

    stone: str
    after_stage: str | None
    held: Document
    """The dose keys that were set by hand."""
    by_skilljab: bool
    points: list[Trial]


@dataclass(frozen=True)
class CardColumn:
    number: int
    kind: Kind
    round: int | None
    time: str
    by_skilljab: bool
    baseline: Class
    changed: list[str]
    """What differs from the column before."""
    cells: dict[str, Cell]


def stage_record(
    stage: str, follows: str | None, can_be_hit: bool, trials: Iterable[Trial], stones: Stones
) -> StageRecord:
    landed = (trial for trial in trials if trial.after_stage == follows and trial.level)
    cells = {name: _cell(found, stones) for name, found in grouped(landed, lambda trial: trial.label).items()}
    withstood = sum(cell.is_withstood for cell in cells.values())
    applicable = len({*stones, *cells}) - sum(cell.state == Class.NOT_APPLIED for cell in cells.values())
    is_tested = any(cell.state not in (Class.NOT_APPLIED, TOO_GENTLE) for cell in cells.values())
    stars = STARS * withstood // applicable if is_tested else None
    return StageRecord(stage, follows, can_be_hit, cells, withstood, applicable, stars)


def curves(trials: Iterable[Trial], stones: Stones, *, by_skilljab: bool = False) -> list[Curve]:
    """Worst first. SkillJab's doses are on a scale of its own, whose level 0 is a stone too."""

    def place(trial: Trial) -> tuple[str, str | None, str]:
        return trial.label, trial.after_stage, json.dumps({} if by_skilljab else _held(trial, stones), sort_keys=True)

    measured = (t for t in trials if t.level is not None and t.found is not Class.NOT_APPLIED)
    found = [
        Curve(stone, after_stage, json.loads(held), by_skilljab, _one_a_level(points))
        for (stone, after_stage, held), points in grouped(measured, place).items()
    ]
    return sorted(found, key=lambda curve: worst(curve.points).gravity)


def card(sittings: Sequence[Sitting], stones: Stones, hidden_rounds: Collection[int]) -> list[CardColumn]:
    columns, before = [], None
    for number, sitting in enumerate(sittings, 1):
        now = sitting.fingerprint or {}
        changed = [part for part in now if before and before.get(part) != now[part]]
        cells = _card_cells(sitting, stones, is_hidden=sitting.round in hidden_rounds and not sitting.by_skilljab)
        about = (sitting.kind, sitting.round, sitting.time, sitting.by_skilljab, sitting.baseline)
        columns.append(CardColumn(number, *about, changed, cells))
        before = now or before
    return columns


def _card_cells(sitting: Sitting, stones: Stones, *, is_hidden: bool) -> dict[str, Cell]:
    if is_hidden:
        return {HIDDEN: Cell(worst(sitting.trials).found, None, "")} if sitting.trials else {}
    rows = grouped(sitting.trials, lambda t: f"{t.label}, after {t.after_stage}" if t.after_stage else t.label)
    return {row: _cell(trials, {} if sitting.by_skilljab else stones) for row, trials in rows.items()}


def _cell(trials: Sequence[Trial], stones: Stones) -> Cell:
    trial = worst(trials)
    is_fair = any(t.level is None or (t.level >= min(LEVELS) and not _held(t, stones)) for t in trials)
    proves_nothing = not is_fair and trial.found.passes and trial.found is not Class.NOT_APPLIED
    return Cell(TOO_GENTLE if proves_nothing else trial.found, trial.level, trial.message)


def _held(trial: Trial, stones: Stones) -> Document:
    if not trial.level or trial.label not in stones:
        return {}
    usual = stones[trial.label].dose(trial.level)
    return {key: value for key, value in trial.dose.items() if usual.get(key) != value}


def _one_a_level(trials: Iterable[Trial]) -> list[Trial]:
    """Format 1 kept some levels' classes without their doses or numbers, so those give way to a fuller record."""
    by_level = grouped(settled(trials), lambda trial: trial.level)
    return [min(alike, key=precedence) for alike in by_level.values()]
