"""Improve: answer each silent stone with a stock checker that the engine proves, then crash-test again."""

from collections.abc import Iterator
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.jab.antibodies.keeping import obstacle_to_proof, prove_again
from truelift.jab.antibodies.proof import Prover, open_prover
from truelift.jab.antibodies.recipes import RECIPES
from truelift.jab.antibodies.record import Antibody
from truelift.jab.antibodies.rendering import write_skill
from truelift.jab.antibodies.standing import standing_of, standings
from truelift.jab.antibodies.stocking import Stockist
from truelift.jab.session import Effort
from truelift.jab.skill import Skill
from truelift.jab.status import open_stones, status
from truelift.jab.storage import Document
from truelift.workflows.crash_test import crash_test


def improve(folder: Path, effort: Effort | None = None, *, strict: bool = False, seed: int | None = None) -> Document:
    """With `strict`, checkers may take the miniature's distributions for the real data's."""
    remaining = (effort or Effort()).countdown()
    before = _current_status(folder, remaining())
    with Skill(folder).lock() as skill, open_prover(skill, remaining(), seed) as prover:
        targets = list(dict.fromkeys([*open_stones(skill), *_outdated_stock(skill)]))
        stockist = Stockist(skill, prover, strict=strict)
        answers = {target: stockist.answer(*target) for target in targets}
        added = [answer for answer in answers.values() if isinstance(answer, Antibody)]
        tried_again = list(_prove_lapsed(skill, prover))
        if added:
            skill.antibodies.version += 1
            skill.save_antibodies()
        rendered = write_skill(skill)
        entries = [[standing_of(skill, antibody).entry() for antibody in group] for group in (added, tried_again)]
    after = _current_status(folder, remaining())
    left = {*after["silent"], *after["inconclusive"]}
    reasons = {stone: answer for (stone, _), answer in answers.items() if isinstance(answer, str)}
    reasons = {stone: why for stone, why in reasons.items() if stone in left or stone not in before["silent"]}
    return {
        "silent_before": before["silent"],
        "silent": after["silent"],
        "inconclusive": after["inconclusive"],
        "added": entries[0],
        "proved_again": entries[1],
        "unrevealable": [_unrevealable(stone) for stone in reasons if _is_unseen(stone)],
        "not_proved": [_not_proved(stone, why) for stone, why in reasons.items() if not _is_unseen(stone)],
        "strict_may_help": [] if strict else [stone for stone in reasons if stone in RECIPES and RECIPES[stone].drifts],
        "jabbed": after["jabbed"],
        "missing": after["missing"],
        "skill_md": rendered,
    }


def _current_status(folder: Path, effort: Effort) -> Document:
    """After a crash test, unless the one on record still holds."""
    skill = Skill(folder)
    pipeline_file, standing = skill.pipeline_file, status(skill)
    if standing["baseline_ok"] and not standing["untried"]:
        return standing
    baseline = crash_test(pipeline_file, None, folder, effort)["baseline"]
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
