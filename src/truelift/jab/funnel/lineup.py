"""A lineup: the plans renamed and shuffled for a judge, sometimes with a known flaw planted in one."""

import random
import re
from collections.abc import Sequence
from string import ascii_uppercase

from pydantic import Field

from truelift.documents import Section, read_yaml, validated
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, Lenient, write_all_json
from truelift.jab.funnel.judging import KEY_FILE, Key, is_judged
from truelift.jab.funnel.plans import Decision, Plan, read_plans, uniquely_named
from truelift.jab.funnel.records import PACK
from truelift.jab.steps.rounds import Round, all_rounds, find_round, start_round

QUESTION = "One of these plans failed. Which, and why?"
_CHANCE_OF_A_PLANT = 0.5
# All that a judge sees. Names, personas and keys of a planner's own would say who wrote what.
_SHOWN = {
    "deliverable": True,
    "stages": {"__all__": {"id", "name", "tool", "lang", "inputs", "outputs", "params"}},
    "decisions": {"__all__": {"id", "question", "choice", "why"}},
    "assumptions": True,
    "one_check": True,
}


class Lineup(Lenient):
    """What the judge may see. It has the same form whether or not a flaw was planted."""

    round: int
    question: str = QUESTION
    plans: list[str]
    candidates: dict[str, Document]


class Flaw(Section):
    id: str
    topic: str = Field(description="A pattern for the decisions that this one can stand in for.")
    question: str
    choice: str
    why: str
    harm: str


class _Flaws(Section):
    flaws: tuple[Flaw, ...]


def known_flaws() -> tuple[Flaw, ...]:
    return validated(_Flaws, read_yaml(PACK / "flaws.yaml"), "flaws.yaml").flaws


def make_lineup(
    skill: Skill,
    plans: Sequence[Plan] = (),
    *,
    number: int | None = None,
    plant: bool | None = None,
    bad_plan: Plan | None = None,
    seed: int | None = None,
) -> Lineup:
    """Write the round's lineup.json, and its key in the round's private/ folder.

    Without `plans`, those in the round's plans/ folder stand. Unless `plant` says, a coin decides on a flaw.
    A `bad_plan` of your own is planted whole. Leave `seed` out when it matters: it gives the culprit away.
    """
    if bad_plan and plant is False:
        raise TrueliftError("A bad plan is always planted. Leave out --bad or --no-plant.")
    with skill.lock(creating=bool(plans or all_rounds(skill))):  # plans may come before the pipeline
        honest = plans or read_plans([find_round(skill, number).folder / "plans"])
        suspects = uniquely_named([*honest, *([bad_plan] if bad_plan else [])])
        if len(suspects) < 2:
            raise TrueliftError("A lineup needs two plans or more. Add another.")
        current = _unjudged_round(skill, number, may_start=bool(plans))
        rng, culprit, flaw = random.Random(seed), suspects[-1].name if bad_plan else None, None
        if not bad_plan and (rng.random() < _CHANCE_OF_A_PLANT if plant is None else plant):
            victim = rng.randrange(len(suspects))
            suspects[victim], flaw = _spoiled(suspects[victim], rng)
            culprit = suspects[victim].name
        rng.shuffle(suspects)
        return _write(current, dict(zip(ascii_uppercase, suspects, strict=False)), culprit, flaw)


def _unjudged_round(skill: Skill, number: int | None, *, may_start: bool) -> Round:
    rounds = all_rounds(skill)
    if may_start and number is None and (not rounds or is_judged(skill, rounds[-1].number)):
        return start_round(skill)
    current = find_round(skill, number)
    if is_judged(skill, current.number):
        raise TrueliftError(f"Round {current.number}'s lineup is scored. Start another with `truelift jab round new`.")
    return current


def _spoiled(plan: Plan, rng: random.Random) -> tuple[Plan, Flaw]:
    """The flaw answers one of the plan's own questions where it can, so that it does not stand out by its form."""
    flaws, decisions = known_flaws(), list(plan.decisions)
    fitting = [
        (index, flaw)
        for index, decision in enumerate(decisions)
        for flaw in flaws
        if re.search(flaw.topic, f"{decision.id} {decision.question}", re.IGNORECASE)
    ]
    if fitting:
        index, flaw = rng.choice(fitting)
        decisions[index] = decisions[index].model_copy(update={"choice": flaw.choice, "why": flaw.why})
    else:
        flaw = rng.choice(flaws)
        added = Decision(id=flaw.id, question=flaw.question, choice=flaw.choice, why=flaw.why)
        decisions.insert(rng.randint(0, len(decisions)), added)
    return plan.model_copy(update={"decisions": decisions}), flaw


def _write(current: Round, by_label: dict[str, Plan], culprit: str | None, flaw: Flaw | None) -> Lineup:
    names = {label: plan.name for label, plan in by_label.items()}
    key = Key(
        names=names,
        culprit=next((label for label, name in names.items() if name == culprit), None),
        flaw=flaw and f"{flaw.choice}. {flaw.harm}",
    )
    candidates = {label: plan.model_dump(include=_SHOWN, exclude_defaults=True) for label, plan in by_label.items()}  # type: ignore[arg-type]
    lineup = Lineup(round=current.number, plans=list(by_label), candidates=candidates)
    current.make_private_folder()
    shown = current.folder / "lineup.json"
    write_all_json({current.private / KEY_FILE: key, shown: lineup}, derived=[shown])
    return lineup
