"""The guarded run: the real pipeline on real data, stopped at the first checker that fires."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from truelift.errors import TrueliftError, listing, quoted
from truelift.files import write_files
from truelift.jab.antibodies.standing import Standing, boundary, lost_stages, standings
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import status
from truelift.jab.folder.storage import Document
from truelift.jab.inputs import named_files, require_files
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import Alarm
from truelift.jab.runner.mirror import WORK_MARK
from truelift.jab.saved_as import differences, tested_layouts
from truelift.jab.steps.by_hand import run_once
from truelift.jab.tables.files import Layout
from truelift.wording import joined

RUNS = Path("guarded-runs")


def guard(skill: Skill, data: Path | Sequence[str], out: Path | None = None) -> Document:
    """`data` is a file, or NAME=FILE for each input. The pipeline works on a copy, and the skill is only read."""
    known = standings(skill)
    _require_checkers(skill)
    files = named_files([data] if isinstance(data, Path) else data, skill.pipeline.inputs, "--data")
    require_files(files)
    notes = list(_notes(skill, known))
    out = out or _new_folder()
    _require_outside(list(files.values()), out)
    tested, estimands = _tested_on(skill)
    unlike = list(differences(files, tested))
    run = run_once(
        skill.pipeline_file, data, out, skill=skill, manifest=None, label="guard", guarded=True, tested=tested
    )
    alarm: Alarm | None = run["alarm"]
    outcome, message = _outcome(skill, run)
    if outcome == "passed":
        notes[:0] = [*unlike, *_absent_estimates(estimands, run)]
    elif outcome != "fired":
        message = "\n".join([*unlike, message])
    finished = run["stages"][:-1] if run["failure"] else run["stages"]
    return {
        "passed": outcome == "passed",
        "outcome": outcome,
        "message": message,
        "stopped": _stop(skill, alarm, known) if alarm else None,
        "failure": run["failure"],
        "result": run["result"] if outcome == "passed" else None,
        "stages_run": [stage.id for stage in run["stages"]],
        "outputs": {stage.id: stage.out for stage in finished},
        "work": (out / "work").resolve(),
        "run_json": run["run_json"].resolve(),
        "notes": notes,
    }


def _tested_on(skill: Skill) -> tuple[dict[str, Layout], Sequence[str]]:
    """The miniature's layouts and estimands. A spec that no longer fits is no reason to refuse a real run."""
    try:
        return tested_layouts(skill), skill.design.estimands
    except TrueliftError:
        return {}, ()


def _outcome(skill: Skill, run: Document) -> tuple[str, str]:
    if alarm := run["alarm"]:
        lead = f"Stopped {boundary(skill.pipeline, alarm.stage, alarm.checker.early)}: {alarm.checker.name}"
        if error := alarm.check.error:
            if alarm.checker.stock:  # that code is how it refuses data
                error = error.replace("crashed with exit code 2", "could not judge the data", 1)
            return "checker_failed", f"{lead} {error.rstrip('.')}. A checker that cannot run is no pass."
        return "fired", f"{lead} fired. {alarm.check.message}".strip()
    if run["failure"]:
        return "crashed", str(run["failure"])
    estimates = Answer.of(run["result"]).estimates
    if not estimates or (lost := [name for name, value in estimates.items() if not math.isfinite(value)]):
        return "no_answer", f"The pipeline ran, but it gave no number for {listing(lost) if estimates else 'anything'}."
    checks = sum(len(stage.checks) for stage in run["stages"])
    return "passed", f"The pipeline ran to its end, and no checker fired ({checks} ran)."


def _absent_estimates(estimands: Sequence[str], run: Document) -> Iterator[str]:
    """No failure, since real data may lack a level or a variant that the miniature has."""
    if absent := [name for name in estimands if name not in Answer.of(run["result"]).estimates]:
        yield f"The result lacks {listing(absent, 5)}, which the pipeline reported on the miniature."


def _stop(skill: Skill, alarm: Alarm, known: Sequence[Standing]) -> Document:
    owners = [found for found in known if found.antibody.script == alarm.checker.name]
    return {
        "stage": alarm.stage,
        "where": boundary(skill.pipeline, alarm.stage, alarm.checker.early),
        "script": alarm.checker.name,
        "message": alarm.check.message,
        "error": alarm.check.error,
        "antibodies": [
            found.antibody.model_dump(include={"id", "title", "headsup", "mitigation"}) | {"evidence": found.evidence}
            for found in owners
        ],
    }


def _require_checkers(skill: Skill) -> None:
    """Find now what would otherwise stop the run hours in, or leave it unguarded."""
    for antibody in skill.antibodies.antibodies:
        if antibody.check and not antibody.check.off and (lost := lost_stages(antibody, skill.pipeline)):
            raise TrueliftError(
                f"The checker of {antibody.id} runs at the stage {quoted(lost[0])}, which the pipeline does not have. "
                "Give it a new `check` with `truelift jab antibody add`, or remove it."
            )
    for checker in (checker for listed in skill.checkers(skill.pipeline).values() for checker in listed):
        if not checker.path.is_file():
            raise TrueliftError(f"The checker {quoted(checker.name)} is missing. Restore it, or remove what names it.")


def _require_outside(files: Sequence[Path], out: Path) -> None:
    for file in files:
        if any(file.resolve().is_relative_to((out / name).resolve()) for name in ("work", "work.previous", "run.json")):
            raise TrueliftError(f"{file} is among the outputs that this run would replace. Choose another --out.")


def _notes(skill: Skill, known: Sequence[Standing]) -> Iterator[str]:
    """What a pass will not vouch for."""
    standing = status(skill)
    if not any(skill.checkers(skill.pipeline).values()):
        yield "The skill has no checker, so nothing was looked at. Run `truelift jab improve`."
    if standing["baseline_ok"] and standing["silent"]:
        yield f"No checker reliably catches {joined(standing['silent'], 12)}."
    elif not standing["jabbed"]:
        yield f"The pipeline is not jabbed: {standing['reason']}."
    if unproved := [found.antibody.id for found in known if found.where and not found.proof]:
        yield f"The checkers of {joined(unproved)} are not proved."


def _new_folder() -> Path:
    """One for each run, so that none replaces another. It holds real data, so git is told to leave it out."""
    write_files({RUNS / ".gitignore": "*\n", RUNS / WORK_MARK: ""})
    return Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M%S}-", dir=RUNS))
