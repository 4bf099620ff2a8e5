"""What a skill folder's history adds up to. The report shows it, and report.json holds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import Field

from truelift.documents import Model
from truelift.errors import TrueliftError
from truelift.grouping import grouped
from truelift.jab.antibodies.recipes import RECIPES
from truelift.jab.folder.skill import FORMAT, Fingerprint, Skill
from truelift.jab.folder.status import status, unsettled_stones
from truelift.jab.folder.storage import Document, now, read_stored
from truelift.jab.grading.classes import Class
from truelift.jab.history import grids
from truelift.jab.history.log import read_sittings
from truelift.jab.history.records import Kept, Range, Sitting, Trial, worst
from truelift.jab.inputs import TABLE_SUFFIXES
from truelift.jab.steps.rounds import all_rounds
from truelift.jab.stones.base import Stone

_T = TypeVar("_T")
_Ends = tuple[float, float]


class CleanEstimand(Kept):
    truth: float | None = None
    estimate: float | None = None
    tolerance: float | None = None
    bias: Range | None = None
    degraded: bool = False


class CleanRecord(Kept):
    """The baseline."""

    baseline_class: Class | None = None
    message: str = ""
    estimands: dict[str, CleanEstimand] = Field(default_factory=dict)
    bad_checkers: dict[str, str] = Field(default_factory=dict)


class StageForecast(Kept):
    model: str = ""
    seconds_range: _Ends
    peak_mem_mb: float | None = None
    peak_mem_range: _Ends | None = None
    flags: list[str] = Field(default_factory=list)


class Forecast(Kept):
    fingerprint: Fingerprint | None = None
    target_n: int | None = None
    sizes: list[int] = Field(default_factory=list)
    extrapolated: bool = False
    """SkillJab did not say so."""
    low_confidence: bool = False
    total_range: _Ends | None = None
    checkpoint_before: str | None = None
    stages: dict[str, StageForecast] = Field(default_factory=dict)
    message: str = ""


@dataclass(frozen=True)
class Risk:
    """A stone that is silent or inconclusive, and that nobody has accepted."""

    name: str
    symptom: str
    remedy: str
    has_stock_checker: bool
    """One that `improve` has yet to add."""
    unseen: str
    """Why no checker can reveal it, if so."""
    trial: Trial | None
    """None where the stone is hidden in a round."""


@dataclass(frozen=True)
class Overview:
    """All but the card describes the version that was last tested, from which `changed` lists the differences."""

    name: str
    jabbed: bool
    changed: list[str] | None
    """None where the present version cannot be read."""
    baseline: CleanRecord | None
    silent: list[Risk]
    inconclusive: list[Risk]
    n_untried: int
    """Only a count, since the names would tell what a blind round holds."""
    accepted: dict[str, str]
    stones: dict[str, str]
    stages: list[grids.StageRecord]
    curves: list[grids.Curve]
    timing: Forecast | None
    timing_is_older: bool
    card: list[grids.CardColumn]
    problems: list[str]
    made: str
    report: str = "crash-test"
    format: int = FORMAT


class _Reading:
    """A history is worth seeing even when a part of it is damaged, or the pipeline is gone."""

    def __init__(self, problems: list[str]) -> None:
        self.problems = problems

    def attempt(self, read: Callable[[], _T]) -> _T | None:
        try:
            return read()
        except TrueliftError as error:
            self.problems.append(str(error))
            return None

    def stored(self, model: type[Model], file: Path) -> Model | None:
        return self.attempt(lambda: read_stored(model, file)) if file.is_file() else None


def overview(skill: Skill) -> Overview:
    """The caller holds the skill's lock."""
    tested = skill.state.baseline.fingerprint if skill.state.baseline else {}
    unsettled = unsettled_stones(skill, tested)
    sittings, problems = read_sittings(skill)
    reading = _Reading(problems)
    today = reading.attempt(lambda: status(skill))
    answered = reading.attempt(lambda: _answered(skill)) or set()
    stones = reading.attempt(lambda: skill.design.catalogue.stones) or {}
    hidden = {past.number for past in all_rounds(skill) if not past.reveal_file.exists()}
    trials = [t for s in sittings if s.fingerprint == tested and s.round not in hidden for t in s.trials]
    timing = reading.stored(Forecast, skill.history / "timing.json")
    return Overview(
        name=skill.state.name,
        jabbed=bool(today and today["jabbed"]),
        changed=today["changed"] if today else None,
        baseline=reading.stored(CleanRecord, skill.history / "baseline" / "verdict.json") if tested else None,
        silent=_risks(unsettled, Class.SILENT, trials, stones, answered),
        inconclusive=_risks(unsettled, Class.INCONCLUSIVE, trials, stones, answered),
        n_untried=len(unsettled["untried"]),
        accepted={stone: acceptance.reason for stone, acceptance in skill.state.accepted.items()},
        stones={name: stone.symptom for name, stone in stones.items()},
        stages=reading.attempt(lambda: _stages(skill, trials, stones)) or [],
        curves=grids.curves(trials, stones) if tested else _skilljab_curves(sittings),
        timing=timing,
        timing_is_older=bool(
            timing and timing.fingerprint and timing.fingerprint.get("pipeline") != tested.get("pipeline")
        ),
        card=grids.card(sittings, stones, hidden),
        problems=list(dict.fromkeys(problems)),
        made=now(),
    )


def _risks(
    unsettled: Document, found: Class, trials: Sequence[Trial], stones: grids.Stones, answered: set[str]
) -> list[Risk]:
    """Stones that failed together are left out when one of them fails alone."""
    names = unsettled[found.value]
    by_name = grouped((trial for trial in trials if trial.found is found), lambda trial: trial.label)
    risks = []
    for name in names:
        trial, stone = worst(by_name[name]) if name in by_name else None, stones.get(name)
        if not (trial and len(trial.stones) > 1 and set(trial.stones) & set(names)):
            risks.append(_risk(name, stone, trial, is_answered=name in answered))
    return sorted(risks, key=lambda risk: risk.trial.gravity if risk.trial else (0, 0))


def _risk(name: str, stone: type[Stone] | None, trial: Trial | None, *, is_answered: bool) -> Risk:
    recipe = RECIPES.get(name)
    return Risk(
        name,
        symptom=stone.symptom if stone else "",
        remedy=recipe.mitigation if recipe else stone.hint if stone else "",
        has_stock_checker=bool(recipe and recipe.rungs) and not is_answered,
        unseen=recipe.unseen if recipe else "",
        trial=trial,
    )


def _answered(skill: Skill) -> set[str]:
    """The stones for which `improve` has nothing more: they have their stock checker, or none can read the input."""
    if not any(file.suffix.lower() in TABLE_SUFFIXES for file in skill.miniature_files().values()):
        return set(RECIPES)
    return {known.provenance.stone for known in skill.antibodies.antibodies if known.check and known.check.stock}


def _stages(skill: Skill, trials: Sequence[Trial], stones: grids.Stones) -> list[grids.StageRecord]:
    stages = skill.pipeline.stages
    return [
        grids.stage_record(
            stage.id,
            before.id if before else None,
            not before or before.id in skill.pipeline.table_stages,
            trials,
            stones,
        )
        for before, stage in zip((None, *stages), stages, strict=False)
    ]


def _skilljab_curves(sittings: Sequence[Sitting]) -> list[grids.Curve]:
    trials = (trial for sitting in sittings if sitting.by_skilljab for trial in sitting.trials)
    return grids.curves(trials, {}, by_skilljab=True)
