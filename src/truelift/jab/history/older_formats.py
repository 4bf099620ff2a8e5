"""Sittings pieced together from the files of format 1 and of SkillJab, which kept no record of their own."""

from pathlib import Path
from typing import Any

from pydantic import Field

from truelift.documents import validated
from truelift.jab.folder.findings import read_findings
from truelift.jab.folder.skill import Fingerprint, Skill
from truelift.jab.folder.storage import Document, read_stored
from truelift.jab.grading.classes import Class
from truelift.jab.history.records import Kept, Range, Shift, Sitting, Trial
from truelift.jab.spec import Tolerance
from truelift.jab.steps.rounds import Round

_Entries = list[Document]


class _Older(Kept):
    """Any of the older files: each has a few of these keys."""

    found: str | None = Field(None, alias="class")
    stone: str = ""
    after_stage: str | None = None
    fingerprint: Fingerprint | None = None
    baseline: Document = Field(default_factory=dict)
    stones: _Entries = Field(default_factory=list)
    levels: _Entries = Field(default_factory=list)
    together: Document | None = None


class _Truth(Kept):
    estimands: dict[str, float] = Field(default_factory=dict)
    tolerance: Tolerance = Field(default_factory=lambda: Tolerance.model_validate({}))


def older_files(skill: Skill) -> list[Path]:
    return [file for file in (skill.crash_test_file, *sorted(skill.history.glob("sweeps/*.json"))) if file.is_file()]


def older_sitting(skill: Skill, file: Path) -> Sitting:
    stored = read_stored(_Older, file)
    if file == skill.crash_test_file:
        return _crash_test(skill, stored, file)
    if stored.fingerprint:
        return Sitting(kind="sweep", fingerprint=stored.fingerprint, trials=[_trial(e, file) for e in stored.levels])
    truth_file = skill.history / "baseline" / "truth.json"
    truth = read_stored(_Truth, truth_file) if truth_file.is_file() else _Truth()
    about = {"stone": stored.stone, "after_stage": stored.after_stage, "replicates": 1}
    trials = [_trial(entry | about, file) for entry in stored.levels]
    for trial in trials:
        trial.estimands = {name: _against(truth, name, shift) for name, shift in trial.estimands.items()}
    return Sitting(kind="sweep", by_skilljab=True, trials=trials)


def older_round(past: Round) -> Sitting | None:
    named = past.named_verdict_file
    if named.is_file():
        stored, findings = read_stored(_Older, named), read_findings(past.private)
        trials = [_trial(entry, named) for entry in stored.stones]
        if stored.together:
            trials.append(_trial(stored.together | {"stones": [trial.label for trial in trials]}, named))
        fingerprint = findings[-1].fingerprint if findings else None
        return Sitting(kind="round", round=past.number, fingerprint=fingerprint, trials=trials)
    if not past.verdict_file.is_file():
        return None
    stored = read_stored(_Older, past.verdict_file)
    names = [stone.get("stone_id") for stone in stored.stones]  # SkillJab gave them one class between them
    trials = [_trial({"stones": names, "class": stored.found}, past.verdict_file)] if names else []
    return Sitting(kind="round", round=past.number, by_skilljab=True, trials=trials) if trials else None


def _crash_test(skill: Skill, stored: _Older, file: Path) -> Sitting:
    """Only each stone's worst level has numbers. The findings say what version it was tried on."""
    trials = [
        _trial(entry if level.get("level") == entry.get("level") else level | {"stone": entry.get("stone")}, file)
        for entry in stored.stones
        for level in entry.get("levels") or [entry]
    ]
    findings = read_findings(skill.history)
    wanted = {(trial.label, trial.found) for trial in trials}
    matching = (
        last.fingerprint
        for last in reversed(findings if trials else [])
        if wanted <= {(found.stones[0], found.verdict) for found in findings if found.fingerprint == last.fingerprint}
    )
    about = {"kind": "crash-test", "baseline": stored.baseline.get("baseline_class", Class.HARMLESS)}
    return validated(Sitting, about | {"fingerprint": next(matching, None), "trials": trials}, file)


def _trial(entry: dict[str, Any], file: Path) -> Trial:
    found = Class.HARMLESS if entry.get("class") == "false_alarm" else entry.get("class")
    return validated(Trial, {"stones": [entry.get("stone")]} | entry | {"class": found}, file)


def _against(truth: _Truth, name: str, shift: Shift) -> Shift:
    """SkillJab made one run, and held it against the truth."""
    if name not in truth.estimands or shift.estimate is None:
        return shift
    planted = truth.estimands[name]
    tolerance, error = truth.tolerance.of_bias(planted), abs(shift.estimate - planted)
    return Shift(
        truth=planted,
        estimate=shift.estimate,
        tolerance=tolerance,
        rms_change=Range(estimate=error),
        degraded=error > tolerance,
    )
