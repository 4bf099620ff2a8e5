"""Writing and reading sittings. Each is a file of its own, so that two branches' histories merge."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError
from truelift.jab.folder.findings import record_findings
from truelift.jab.folder.skill import Fingerprint, Skill
from truelift.jab.folder.storage import read_stored, write_all_json, write_json
from truelift.jab.grading.classes import Class
from truelift.jab.history.older_formats import older_files, older_round, older_sitting
from truelift.jab.history.records import Kind, Sitting, Trial
from truelift.jab.steps.rounds import Round, all_rounds

if TYPE_CHECKING:
    from truelift.jab.grading.trial import Verdict
    from truelift.jab.workbench.lab import Observation

_FOLDER = "sittings"
_RESCUED = "00000000-"
_MOST_ESTIMANDS, _MOST_RUNS = 12, 16

_Reader = Callable[[], Sitting | None]


def record_sitting(
    skill: Skill,
    kind: Kind,
    fingerprint: Fingerprint,
    verdicts: Sequence["Verdict"],
    *,
    baseline: Class = Class.HARMLESS,
    blind: Round | None = None,
) -> None:
    """Keep the verdicts' classes for `status` and their numbers for the report. A round's stay private.

    Call it before the command replaces its own file: the first call rescues what format 1 kept only there.
    """
    home, started = blind.private if blind else skill.history, datetime.now(UTC)
    if not _has_own_sittings(home / _FOLDER):
        rescued, _ = _read_all(_readers(skill, blind))
        write_all_json({home / _FOLDER / f"{_RESCUED}{n:03d}-{old.kind}.json": old for n, old in enumerate(rescued)})
    sitting = Sitting(
        kind=kind,
        time=started.isoformat(timespec="microseconds"),
        round=blind.number if blind else None,
        fingerprint=fingerprint,
        baseline=baseline,
        trials=[_trial(verdict) for verdict in verdicts],
    )
    record_findings(home, fingerprint, verdicts)
    write_json(home / _FOLDER / f"{started:%Y%m%d-%H%M%S-%f}-{kind}.json", sitting)


def read_sittings(skill: Skill) -> tuple[list[Sitting], list[str]]:
    """All of them, oldest first, and what is wrong with any file that could not be read."""
    sittings, problems = _read_all(reader for home in (*all_rounds(skill), None) for reader in _readers(skill, home))
    return sorted(sittings, key=lambda sitting: (sitting.time, not sitting.by_skilljab)), problems


def _readers(skill: Skill, blind: Round | None) -> list[_Reader]:
    folder: Path = (blind.private if blind else skill.history) / _FOLDER
    if _has_own_sittings(folder):
        return [partial(read_stored, Sitting, file) for file in sorted(folder.glob("[!.]*.json"))]
    return [partial(older_round, blind)] if blind else [partial(older_sitting, skill, f) for f in older_files(skill)]


def _has_own_sittings(folder: Path) -> bool:
    """Until then the rescue may have been cut short, and the older files are still in place."""
    return any(not file.name.startswith(_RESCUED) for file in folder.glob("[!.]*.json"))


def _read_all(readers: Iterable[_Reader]) -> tuple[list[Sitting], list[str]]:
    sittings, problems = [], []
    for read in readers:
        try:
            sittings.append(read())
        except TrueliftError as error:
            problems.append(str(error))
    return [sitting for sitting in sittings if sitting], problems


def _trial(verdict: "Verdict") -> Trial:
    first, *others = verdict.throws
    summary, evidence = verdict.summary(), verdict.evidence
    estimands = {
        name: entry | {"runs": _estimates(evidence.after, name), "clean_runs": _estimates(evidence.before, name)}
        for name, entry in islice(summary["estimands"].items(), _MOST_ESTIMANDS)
    }
    about = {"stones": [throw.stone.id for throw in verdict.throws], "after_stage": first.after_stage}
    alone = {} if others else {"level": first.level, "dose": first.dose}
    return Trial.model_validate(summary | about | alone | {"estimands": estimands}, from_attributes=True)


def _estimates(runs: Sequence["Observation"], name: str) -> list[float]:
    values = (run.answer.estimate(name) for run in runs[:_MOST_RUNS] if not run.failure)
    return [float(f"{value:.8g}") for value in values if math.isfinite(value)]
