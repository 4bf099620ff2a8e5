"""A round of planning: each planner's plan is kept in the round's folder, where no other planner can read it."""

import re

from truelift.errors import TrueliftError, quoted
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, write_json
from truelift.jab.funnel import tree
from truelift.jab.funnel.plans import Plan, diff_plans, read_plans
from truelift.jab.steps.rounds import find_round, start_round


def start_planning(skill: Skill) -> int:
    """Plans may come before the pipeline, so the skill need not be set up yet."""
    with skill.lock(creating=True):
        return start_round(skill).number


def save_plan(skill: Skill, number: int, persona: str, plan: Plan) -> None:
    if not re.fullmatch(r"\w[\w -]{0,60}", persona):
        raise TrueliftError(f"{quoted(persona)} cannot name a plan. Give the persona's id, such as statistician.")
    signed = plan.model_copy(update={"name": persona, "persona": persona})
    write_json(find_round(skill, number).folder / "plans" / f"{persona}.json", signed)


def compare(skill: Skill, number: int | None) -> Document:
    plans = _plans(skill, number)
    fears = {plan.name: plan.model_dump(include={"one_check", "retraction_notice"}) for plan in plans}
    return diff_plans(plans) | {"fears": fears}


def build_tree(skill: Skill, number: int | None) -> Document:
    return tree.build_tree(_plans(skill, number), skill.folder / tree.FILE_NAME)


def _plans(skill: Skill, number: int | None) -> list[Plan]:
    return read_plans([find_round(skill, number).folder / "plans"])
