"""What each antibody is worth today. `simulated` is worked out from a proof, and never read from a label."""

from collections.abc import Sequence
from dataclasses import dataclass

from truelift.errors import quoted
from truelift.jab.antibodies.record import Antibody, Evidence, Proof
from truelift.jab.folder import fingerprint
from truelift.jab.folder.skill import Fingerprint, Skill
from truelift.jab.folder.storage import Document
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.checkers import Checker
from truelift.wording import joined


@dataclass(frozen=True)
class Standing:
    antibody: Antibody
    evidence: Evidence
    where: str = ""
    """Where its checker runs, in words. Empty if none does."""
    doubt: str = ""
    """Why it is not `simulated`, if it has a checker or claimed to be."""
    outdated: bool = False
    """It was proved on an earlier pipeline or spec."""

    @property
    def proof(self) -> Proof | None:
        return self.antibody.proof if self.evidence is Evidence.SIMULATED else None

    def entry(self) -> Document:
        today = {"where": self.where, "proof": self.proof, "doubt": self.doubt, "outdated": self.outdated}
        return self.antibody.model_dump(exclude={"refusal"}) | {"evidence": self.evidence} | today


def standings(skill: Skill, present: Fingerprint | None = None) -> list[Standing]:
    """Every antibody of a skill. Whatever shows one to a person or a model reads it from here."""
    antibodies = skill.antibodies.antibodies
    present = present or (skill.fingerprint() if any(antibody.proof for antibody in antibodies) else {})
    return [_standing(skill, antibody, present) for antibody in antibodies]


def standing_of(skill: Skill, antibody: Antibody) -> Standing:
    return _standing(skill, antibody, skill.fingerprint() if antibody.proof else {})


def checker_hash(checkers: Sequence[tuple[str, Checker]]) -> str:
    """Of a checker's files, and the places where it runs."""
    files = {file for _, checker in checkers for file in fingerprint.script_files(checker.path)}
    return fingerprint.hash_of(files, *(f"{checker.early} {stage}" for stage, checker in checkers))


def seal_of(proof: Proof) -> str:
    """Shows a proof that was edited or written by hand. It is a checksum, not a signature."""
    return fingerprint.hash_of([], proof.model_dump_json(exclude={"seal"}, exclude_defaults=True))


def lost_stages(antibody: Antibody, pipeline: Pipeline) -> list[str]:
    """The stages that its checker is placed at, and that the pipeline does not have."""
    known = [stage.id for stage in pipeline.stages]
    return [stage for stage, _ in antibody.places(known[0]) if stage not in known]


def _standing(skill: Skill, antibody: Antibody, present: Fingerprint) -> Standing:
    where, doubt = _where(antibody, skill.pipeline), _doubt(skill, antibody)
    if antibody.proof and not doubt:
        outdated = (antibody.proof.pipeline, antibody.proof.spec) != (present["pipeline"], present["spec"])
        return Standing(antibody, Evidence.SIMULATED, where, outdated=outdated)
    recognized = antibody.recognized or antibody.evidence == Evidence.USER_RECOGNIZED
    return Standing(antibody, Evidence.USER_RECOGNIZED if recognized else Evidence.UNVERIFIED, where, doubt)


def _doubt(skill: Skill, antibody: Antibody) -> str:
    proof, checkers = antibody.proof, skill.checkers_of(antibody, skill.pipeline)
    if antibody.refusal:
        return antibody.refusal
    if lost := lost_stages(antibody, skill.pipeline):
        return f"The pipeline has no stage {quoted(lost[0])}, so its checker does not run there."
    if not all(checker.path.is_file() for _, checker in checkers):
        return f"Its checker {quoted(antibody.script)} is missing."
    if proof is None:
        if antibody.evidence == Evidence.SIMULATED:
            return "It is labelled `simulated`, but truelift has not proved it."
        return "Its checker has not been proved." if checkers else ""
    if proof.seal != seal_of(proof) or proof.stone != antibody.provenance.stone:
        return "Its proof was not written by truelift, or was edited."
    if not antibody.check or antibody.check.off or proof.checker != checker_hash(checkers):
        return "Its checker was changed or moved after the proof."
    return ""


def _where(antibody: Antibody, pipeline: Pipeline) -> str:
    known = [stage.id for stage in pipeline.stages]
    if not antibody.check or antibody.check.off:
        return ""
    places = [(stage, early) for stage, early in antibody.places(known[0]) if stage in known]
    return joined([boundary(pipeline, stage, early) for stage, early in places])


def boundary(pipeline: Pipeline, stage: str, early: bool) -> str:
    if early and stage == pipeline.stages[0].id:
        return "on the input"
    return f"{'before' if early else 'after'} stage {quoted(stage)}"
