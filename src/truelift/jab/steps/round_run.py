"""Running a round: each stone alone, then all together, with a public verdict that names none."""

from collections.abc import Sequence

from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, write_all_json
from truelift.jab.grading.trial import Throws, Verdict
from truelift.jab.history.log import record_sitting
from truelift.jab.steps.rounds import Round, find_round
from truelift.jab.workbench.session import Effort, open_session


def run_round(skill: Skill, number: int | None, effort: Effort) -> Document:
    with skill.lock(), open_session(skill, effort) as session:
        current = find_round(skill, number)
        throws = _planted(skill, current)
        baseline = session.passed_baseline()
        trials = [*((throw,) for throw in throws), *([throws] if len(throws) > 1 else [])]
        verdicts = session.trials(baseline, trials, f"Round {current.number}")
        public, named = _reports(verdicts[: len(throws)], verdicts[len(throws) :])
        public |= {"round": current.number, "bad_checkers": baseline.bad_checkers, **session.costs()}
        record_sitting(skill, "round", session.fingerprint, verdicts, blind=current)
        files = {current.named_verdict_file: named, current.verdict_file: public}
        write_all_json(files, derived=[current.verdict_file])
    return public


def _planted(skill: Skill, current: Round) -> Throws:
    manifest = current.manifest_file
    throws = skill.design.catalogue.read_manifest(manifest) if manifest.exists() else []
    if not throws:
        raise TrueliftError(f"Round {current.number} has no stones. Add some with `truelift jab round stones`.")
    for throw in throws:
        skill.pipeline.require_table_after(throw.after_stage)
    return tuple(throws)


def _reports(alone: Sequence[Verdict], together: Sequence[Verdict]) -> tuple[Document, Document]:
    """What anyone may see, and what names the stones."""
    public = min([*alone, *together], key=lambda verdict: verdict.found.rank).summary() | {
        "classes": sorted((verdict.found for verdict in alone), key=lambda found: found.rank),
        "class_together": together[0].found if together else None,
    }
    named = {
        "stones": [verdict.entry() for verdict in alone],
        "together": together[0].summary() if together else None,
    }
    return public, named
