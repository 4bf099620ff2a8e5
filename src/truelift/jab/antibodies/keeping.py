"""Adding, proving, listing and removing antibodies. Each change renders SKILL.md anew."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.antibodies.changes import changing, note_provisional
from truelift.jab.antibodies.record import Antibody, Evidence
from truelift.jab.antibodies.rendering import write_skill
from truelift.jab.antibodies.standing import lost_stages, standing_of, standings
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, now

if TYPE_CHECKING:
    from truelift.jab.antibodies.proof import Outcome, Prover
    from truelift.jab.workbench.session import Effort

_NUMBERED = re.compile(r"ab-(\d{1,9})")


def list_antibodies(skill: Skill) -> list[Document]:
    skill.require_existence()
    return [standing.entry() for standing in standings(skill)]


def add_antibody(skill: Skill, given: object, effort: "Effort | None" = None, *, seed: int | None = None) -> Document:
    """Store an antibody with the evidence that it earns. With the `id` of one that exists, change that one.

    `passed` is false if it claimed or sought `simulated` in vain, or its checker is no use; `doubt` says why.
    """
    from truelift.jab.antibodies.drafts import read_draft
    from truelift.jab.antibodies.scripts import write_script

    with skill.lock():
        draft = read_draft(skill, given)
        antibody, earlier = draft.antibody, draft.earlier
        if draft.source and antibody.check:
            name = antibody.provenance.stone or antibody.title
            antibody.check.script = write_script(skill, name, draft.source, draft.suffix)
        if draft.needs_proof:
            with _open_prover(skill, effort, seed) as prover:
                outcome = prover.examine(antibody)
            settle(antibody, outcome)
            if outcome.is_unquiet:
                _switch_off(antibody, draft.source)
        if earlier and draft.needs_proof and not antibody.proof and standing_of(skill, earlier).proof:
            doubt = f"{antibody.refusal} {earlier.id} keeps its proved checker."
            return standing_of(skill, antibody).entry() | {"doubt": doubt, "stored": False, "passed": False}
        if draft.claims_proof and not antibody.proof and not antibody.refusal:
            antibody.refusal = "Only a checker that truelift has proved makes an antibody `simulated`."
        store(skill, antibody, earlier)
        standing = standing_of(skill, antibody)
    sought = draft.claims_proof or (draft.needs_proof and antibody.provenance.stone)
    is_off = draft.needs_proof and antibody.check and antibody.check.off
    return standing.entry() | {"stored": True, "passed": bool(standing.proof or not (sought or is_off))}


def prove_antibody(skill: Skill, name: str, effort: "Effort | None" = None, *, seed: int | None = None) -> Document:
    """Put a stored antibody's checker to a new proof, as after an edit."""
    with skill.lock():
        antibody = find_antibody(skill, name)
        if obstacle := obstacle_to_proof(skill, antibody):
            raise TrueliftError(f"{name} cannot be proved: {obstacle}")
        with _open_prover(skill, effort, seed) as prover:
            prove_again(prover, skill, antibody)
        standing = standing_of(skill, antibody)
    return standing.entry() | {"passed": bool(standing.proof)}


def remove_antibody(skill: Skill, name: str) -> Document:
    """An unedited stock checker goes with it. One that a person or a model wrote stays on disk."""
    with skill.lock():
        antibody = find_antibody(skill, name)
        record = skill.antibodies
        record.issued = _highest_number(skill)
        record.antibodies = [other for other in record.antibodies if other is not antibody]
        _save(skill, gone=antibody)
    return {"removed": name, "title": antibody.title, "n_antibodies": len(record.antibodies)}


def render_skill(skill: Skill) -> Document:
    with skill.lock():
        return {"rendered": write_skill(skill)}


def bump_skill(skill: Skill, description: str | None = None) -> Document:
    with skill.lock():
        skill.antibodies.version += 1
        if description is not None:
            skill.antibodies.description = description
        _save(skill)
    return {"version": skill.antibodies.version}


def find_antibody(skill: Skill, name: str) -> Antibody:
    known = {antibody.id: antibody for antibody in skill.antibodies.antibodies}
    if name not in known:
        raise TrueliftError(f"{skill.folder} has no antibody {quoted(name)}. {suggestion(name, known)}")
    return known[name]


def obstacle_to_proof(skill: Skill, antibody: Antibody) -> str:
    change = f'{{"id": {json.dumps(antibody.id)}, ...}}'
    mend = f"Set it with `antibody add --json {shlex.quote(change)}`."
    if not antibody.script:
        return f"it has no `check`. {mend}"
    if antibody.provenance.stone not in skill.spec.stone_names:
        return f"its `stone` names none of the catalogue. {mend}"
    known = [stage.id for stage in skill.pipeline.stages[:-1]]
    if lost_stages(antibody, skill.pipeline) or antibody.provenance.after_stage not in ("", *known):
        return f"the pipeline has no stage of the name in its `check` or `provenance`. {mend}"
    return ""


def prove_again(prover: "Prover", skill: Skill, antibody: Antibody) -> None:
    """A checker that was running goes on running: a protection is never taken away unasked."""
    outcome = prover.examine(antibody)
    settle(antibody, outcome)
    if antibody.check and antibody.check.off and not outcome.is_unquiet:
        antibody.check.off = False
    _save(skill)


def settle(antibody: Antibody, outcome: "Outcome") -> None:
    antibody.recognized = antibody.recognized or antibody.evidence == Evidence.USER_RECOGNIZED
    otherwise = Evidence.USER_RECOGNIZED if antibody.recognized else Evidence.UNVERIFIED
    antibody.proof, antibody.refusal = outcome.proof, outcome.refusal
    antibody.evidence = Evidence.SIMULATED if outcome.proof else otherwise


def store(skill: Skill, antibody: Antibody, earlier: Antibody | None = None) -> None:
    """Add it, or put it in the place of `earlier`."""
    record = skill.antibodies
    if not antibody.id:
        record.issued = _highest_number(skill) + 1
        antibody.id = f"ab-{record.issued:03d}"
    antibody.added = antibody.added or now()
    listed = [antibody if other is earlier else other for other in record.antibodies]
    record.antibodies = listed if earlier else [*listed, antibody]
    _save(skill, gone=earlier)


def _highest_number(skill: Skill) -> int:
    numbered = (_NUMBERED.fullmatch(antibody.id) for antibody in skill.antibodies.antibodies)
    return max([skill.antibodies.issued, *(int(match[1]) for match in numbered if match)])


def _save(skill: Skill, gone: Antibody | None = None) -> None:
    if gone and gone.check and gone.check.stock and standing_of(skill, gone).proof:  # an edited one is the user's work
        note_provisional(skill, gone.script, (skill.folder / gone.script).read_bytes())
    with changing(skill):
        skill.save_antibodies()


def _switch_off(antibody: Antibody, source: str) -> None:
    """A checker that is unquiet on clean data would stop every run. Its source is kept in the record only."""
    if antibody.check:
        antibody.check.off = True
        if source:
            antibody.check = antibody.check.model_copy(update={"script": "", "source": source})


@contextmanager
def _open_prover(skill: Skill, effort: "Effort | None", seed: int | None) -> Iterator["Prover"]:
    from truelift.jab.antibodies.proof import open_prover  # loads NumPy, which only a proof needs
    from truelift.jab.workbench.session import Effort

    with open_prover(skill, effort or Effort(), seed) as prover:
        yield prover
