"""The verdict on one run. One draw can show only gross harm, so anything less is `inconclusive`."""

import math
from typing import Any

from pydantic import Field

from truelift.jab.folder.storage import Document, Stored
from truelift.jab.grading import columns
from truelift.jab.grading.classes import Class
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import CheckRecord
from truelift.jab.spec import Tolerance
from truelift.jab.tables.table import Aim

_STANDARD_ERRORS_OF_DOUBT = 3


class Truth(Stored):
    """A truth.json."""

    estimands: dict[str, float] = Field(min_length=1)
    tolerance: Tolerance = Field(default_factory=lambda: Tolerance.model_validate({}))
    noise: dict[str, float] = Field(default_factory=dict)
    aim: Aim = Field(default_factory=Aim)


class _Stage(Stored):
    id: str
    seconds: float = 0
    checks: list[CheckRecord] = Field(default_factory=list)


class StoredRun(Stored):
    """A run.json."""

    stages: list[_Stage]
    crashed: bool
    result: Any = None
    stones_applied: list[Any] = Field(default_factory=list)
    n_rows: int | None = None
    label: str | None = None

    @property
    def answer(self) -> Answer:
        return Answer() if self.crashed else Answer.of(self.result)

    @property
    def checks(self) -> list[CheckRecord]:
        return [check for stage in self.stages for check in stage.checks]


def judge_run(truth: Truth, run: StoredRun, clean: StoredRun | None) -> Document:
    """With `clean`, a run of the same data without stones, the change between the two is graded."""
    estimands = {
        name: _judge_estimate(name, truth, run.answer, clean.answer if clean else None) for name in truth.estimands
    }
    void = {check.script for check in clean.checks if check.fired} if clean else set()
    fired = [check for check in run.checks if check.fired and check.script not in void]
    degraded = any(entry["degraded"] for entry in estimands.values())
    if run.crashed:
        found = Class.CRASHED
    elif degraded:
        found = Class.CAUGHT if fired else Class.SILENT
    else:
        found = Class.HARMLESS if all(entry["within"] for entry in estimands.values()) else Class.INCONCLUSIVE
    clean_seconds = {stage.id: stage.seconds for stage in clean.stages if stage.seconds} if clean else {}
    return {
        "class": found,
        "message": "This is one run on one draw. For a verdict that counts, use `crash-test` or a round.",
        "degraded": degraded,
        "crashed": run.crashed,
        "worst_rel_err": max(entry["rel_err"] for entry in estimands.values()),
        "estimands": estimands,
        "checks_fired": fired,
        "check_errors": {check.script: check.error for check in run.checks if check.error},
        "time_impact": {
            stage.id: round(stage.seconds / clean_seconds[stage.id], 2)
            for stage in run.stages
            if stage.id in clean_seconds
        },
        "stones": run.stones_applied,
        "n_rows": run.n_rows,
        "label": run.label,
    }


def _judge_estimate(name: str, truth: Truth, answer: Answer, clean: Answer | None) -> Document:
    planted, estimate, noise = truth.estimands[name], answer.estimate(name), truth.noise.get(name, 0)
    is_paired = clean is not None and math.isfinite(clean.estimate(name))
    distance = abs(estimate - (clean.estimate(name) if clean and is_paired else planted))
    # A truth of 0 with no known noise leaves nothing to measure a distance against.
    has_scale = bool(planted or noise or truth.tolerance.stated(planted))
    tolerance = truth.tolerance.of_change(planted, noise)
    doubt = 0 if is_paired else _STANDARD_ERRORS_OF_DOUBT * noise
    return columns.comparison(planted, estimate) | {
        "degraded": not math.isfinite(distance) or (has_scale and distance > tolerance + doubt),
        "within": distance <= tolerance,
        "tolerance": tolerance,
    }
