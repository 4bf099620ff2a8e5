"""Improve: answer each silent stone with a stock checker that the engine proves, then crash-test again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.jab.antibodies.keeping import bump_skill, list_antibodies, obstacle_to_proof, prove_again, render_skill
from truelift.jab.antibodies.proof import Prover, open_prover
from truelift.jab.antibodies.recipes import MOST_RUNGS, RECIPES
from truelift.jab.antibodies.record import Antibody
from truelift.jab.antibodies.rendering import FILE_NAME
from truelift.jab.antibodies.standing import standings
from truelift.jab.antibodies.stocking import Stockist
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import open_stones, status
from truelift.jab.folder.storage import Document
from truelift.jab.workbench.session import Effort
from truelift.workflows.crash_test import Place, crash_test


def improve(folder: Path, effort: Effort | None = None, *, strict: bool = False, seed: int | None = None) -> Document:
    """With `strict`, checkers may take the miniature's distributions for the real data's."""
    remaining = (effort or Effort()).countdown()
    before = _current_status(folder, remaining())
    targets = list(dict.fromkeys([*open_stones(Skill(folder)), *_outdated_stock(Skill(folder))]))
    between = [(stone, stage) for stone, stage in targets if stage in Skill(folder).pipeline.table_stages]
    added: set[str] = set()
    tried_again: set[str] = set()
    reasons: dict[str, str] = {}
    for _ in range(MOST_RUNGS):
        with Skill(folder).lock() as skill, open_prover(skill, remaining(), seed) as prover:
            stockist = Stockist(skill, prover, strict=strict)
            answers = {target: stockist.answer(*target) for target in targets}
            tried_again |= {antibody.id for antibody in _prove_lapsed(skill, prover)}
        kept = {target: answer.id for target, answer in answers.items() if isinstance(answer, Antibody)}
        added |= set(kept.values())
        reasons |= {stone: answer for (stone, _), answer in answers.items() if isinstance(answer, str)}
        after = _current_status(folder, remaining(), between)
        # A proof pools its doses, so a stone can stay silent at one. It gets the next stricter checker, if any.
        if not (targets := [target for target in kept if target[0] in after["silent"]]):
            break
    (bump_skill if added else render_skill)(Skill(folder))
    antibodies = list_antibodies(Skill(folder))
    return {
        "silent_before": before["silent"],
        "silent": after["silent"],
        "inconclusive": after["inconclusive"],
        "added": [entry for entry in antibodies if entry["id"] in added],
        "proved_again": [entry for entry in antibodies if entry["id"] in tried_again],
        **_left_over(reasons, before, after, strict=strict),
        "jabbed": after["jabbed"],
        "missing": after["missing"],
        "skill_md": folder / FILE_NAME,
    }


def _left_over(reasons: dict[str, str], before: Document, after: Document, *, strict: bool) -> Document:
    """The stones that got no checker of their own, but for those that another's turned out to catch."""
    cured = {*before["silent"], *before["inconclusive"]} - {*after["silent"], *after["inconclusive"]}
    left = {stone: why for stone, why in reasons.items() if stone not in cured}
    return {
        "unrevealable": [_unrevealable(stone) for stone in left if _is_unseen(stone)],
        "not_proved": [_not_proved(stone, why) for stone, why in left.items() if not _is_unseen(stone)],
        "strict_may_help": [] if strict else [stone for stone in left if stone in RECIPES and RECIPES[stone].drifts],
    }


def _current_status(folder: Path, effort: Effort, also: Sequence[Place] = ()) -> Document:
    """After a crash test, unless the one on record still holds."""
    skill = Skill(folder)
    pipeline_file, standing = skill.pipeline_file, status(skill)
    if standing["baseline_ok"] and not standing["untried"]:
        return standing
    baseline = crash_test(pipeline_file, None, folder, effort, also=also)["baseline"]
    if not baseline["recovered_planted_truth"]:
        raise TrueliftError(f"Checkers prove nothing until the baseline passes. {baseline['message']}")
    return status(Skill(folder))


def _outdated_stock(skill: Skill) -> Iterator[tuple[str, str]]:
    """A stock checker names the miniature's columns, so it is fitted anew when the spec changes."""
    spec = skill.fingerprint()["spec"]
    for found in standings(skill):
        antibody = found.antibody
        is_stock = antibody.check and antibody.check.stock and not obstacle_to_proof(skill, antibody)
        if is_stock and found.proof and found.proof.spec != spec:
            yield antibody.provenance.stone, antibody.provenance.after_stage


def _prove_lapsed(skill: Skill, prover: Prover) -> Iterator[Antibody]:
    """Those that SkillJab labelled, that were edited, or that were proved on an earlier pipeline."""
    for found in standings(skill):
        is_lapsed = found.outdated or (not found.proof and not found.antibody.refusal)
        if is_lapsed and not obstacle_to_proof(skill, found.antibody):
            prove_again(prover, skill, found.antibody)
            yield found.antibody


def _is_unseen(stone: str) -> bool:
    return stone in RECIPES and bool(RECIPES[stone].unseen)


def _unrevealable(stone: str) -> Document:
    return {"stone": stone, "reason": RECIPES[stone].unseen, "mitigation": RECIPES[stone].mitigation}


def _not_proved(stone: str, reason: str) -> Document:
    own = "Fix the pipeline, or write a checker and give it to `truelift jab antibody add`."
    return {"stone": stone, "reason": reason, "mitigation": RECIPES[stone].mitigation if stone in RECIPES else own}
