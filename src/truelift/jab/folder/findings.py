"""Findings: the class of every trial so far, and the pipeline, spec and checkers that it was found on."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from truelift.jab.folder.skill import FORMAT, Fingerprint
from truelift.jab.folder.storage import Stored, read_stored, write_json
from truelift.jab.grading.classes import Class

if TYPE_CHECKING:
    from truelift.jab.grading.trial import Verdict

FILE_NAME = "findings.json"


class Finding(Stored):
    fingerprint: Fingerprint
    stones: list[str] = Field(min_length=1)
    setup: str
    """The doses and places. A conclusive finding replaces an inconclusive one of the same setup."""
    verdict: Class
    counts_as_tried: bool


class _Findings(Stored):
    format: int = FORMAT
    findings: list[Finding]


def read_findings(folder: Path) -> list[Finding]:
    file = folder / FILE_NAME
    return read_stored(_Findings, file).findings if file.exists() else []


def record_findings(folder: Path, fingerprint: Fingerprint, verdicts: Iterable["Verdict"]) -> None:
    """Add to what is known. Nothing is removed, so that a luckier run cannot hide a silent one."""
    findings = read_findings(folder)
    for verdict in verdicts:
        if (finding := _finding(verdict, fingerprint)) not in findings:
            findings.append(finding)
    write_json(folder / FILE_NAME, _Findings(findings=findings))


def _finding(verdict: "Verdict", fingerprint: Fingerprint) -> Finding:
    throw, *others = verdict.throws
    # With nothing in the input for a stone to damage, there is nothing left to try.
    had_its_chance = verdict.found is not Class.NOT_APPLIED or throw.after_stage is None
    return Finding(
        fingerprint=fingerprint,
        stones=[throw.stone.id for throw in verdict.throws],
        setup=json.dumps([[throw.dose, throw.after_stage] for throw in verdict.throws], sort_keys=True),
        verdict=verdict.found,
        counts_as_tried=not others and throw.is_fair_trial and had_its_chance,
    )
