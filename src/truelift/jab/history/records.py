"""What is kept of a crash test, a sweep or a round."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from truelift.jab.folder.skill import FORMAT, Fingerprint
from truelift.jab.grading.classes import Class

Kind = Literal["crash-test", "sweep", "round"]


class Kept(BaseModel):
    """It takes what it needs from a larger document. A number that was not finite is None."""

    model_config = ConfigDict(extra="ignore", defer_build=True, populate_by_name=True)


class Range(Kept):
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


class Shift(Kept):
    """What a stone did to one estimand."""

    truth: float | None = None
    estimate: float | None = None
    tolerance: float | None = None
    rms_change: Range = Field(default_factory=Range)
    coverage: Range | None = None
    degraded: bool = False
    lost_runs: int = 0
    runs: list[float] = Field(default_factory=list)
    """The estimates of the first runs with the stone."""
    clean_runs: list[float] = Field(default_factory=list)
    """The same draws without it."""

    @property
    def least_error(self) -> float:
        """Of the run that came closest to the truth, in tolerances."""
        if self.truth is None or self.estimate is None or not self.tolerance:
            return 0
        return min(abs(value - self.truth) for value in self.runs or [self.estimate]) / self.tolerance


class Trial(Kept):
    stones: list[str] = Field(min_length=1)
    level: float | None = None
    """None for stones that were thrown together."""
    dose: dict[str, Any] = Field(default_factory=dict)
    after_stage: str | None = None
    found: Class = Field(alias="class")
    message: str = ""
    replicates: int = 0
    estimands: dict[str, Shift] = Field(default_factory=dict)
    """Worst first."""

    @property
    def label(self) -> str:
        return " + ".join(self.stones)

    @property
    def gravity(self) -> tuple[int, float]:
        """Sorts the worst first: by class, then by the error that every run had."""
        return self.found.rank, -max((shift.least_error for shift in self.estimands.values()), default=0)


class Sitting(Kept):
    """The trials that one command made."""

    format: int = FORMAT
    kind: Kind
    time: str = ""
    """Empty where an earlier release or SkillJab kept none."""
    round: int | None = None
    fingerprint: Fingerprint | None = None
    by_skilljab: bool = False
    baseline: Class = Class.HARMLESS
    trials: list[Trial] = Field(default_factory=list)


def precedence(trial: Trial) -> tuple[bool, int, int]:
    """Which of two trials of one setup stands: the worst that is conclusive, so a luckier run hides nothing."""
    return trial.found is Class.INCONCLUSIVE, trial.found.rank, -trial.replicates


def settled(trials: Iterable[Trial]) -> list[Trial]:
    """One trial for each setup, by rising level."""
    best: dict[str, Trial] = {}
    newest_first = reversed(list(trials))
    for trial in sorted(newest_first, key=precedence):
        best.setdefault(json.dumps([trial.stones, trial.after_stage, trial.level, trial.dose], sort_keys=True), trial)
    return sorted(best.values(), key=lambda trial: trial.level or 0)


def worst(trials: Iterable[Trial]) -> Trial:
    """Of the trials with the worst class, the one at the strongest level."""
    return min(settled(trials), key=lambda trial: (trial.found.rank, -(trial.level or 0)))
