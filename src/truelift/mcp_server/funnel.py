"""Tools for the cheap steps before any stone: plans, the lineup, the tree, the graveyard and vague symptoms."""

from typing import Annotated

from pydantic import Field

from truelift.jab.funnel import graveyard, judging, lineup, prompts, tree
from truelift.jab.funnel.plans import Plan
from truelift.mcp_server.pipelines import RoundNumber, SkillFolder, open_skill
from truelift.mcp_server.serving import Answer, Effect
from truelift.workflows import planners

Stages = Annotated[list[str], Field(min_length=1, description="Named by what they do, such as clean, join, fit.")]


def cast_planners(skill: SkillFolder, count: Annotated[int, Field(ge=3, le=5)] = 3) -> Answer:
    """Start a round of planning, and draw a persona and a constraint for each planner. The folder may be new."""
    return {"round": planners.start_planning(open_skill(skill)), "planners": prompts.cast_planners(count)}


def submit_plan(skill: SkillFolder, round: int, persona: str, plan: Plan) -> Answer:
    """Hand in one planner's plan. Handing it in again replaces it."""
    planners.save_plan(open_skill(skill), round, persona, plan)
    return {"saved": True}


def compare_plans(skill: SkillFolder, round: RoundNumber = None) -> Answer:
    """The divergence map of a round's plans, with each plan's one check and retraction notice."""
    return planners.compare(open_skill(skill), round)


def make_lineup(skill: SkillFolder, round: RoundNumber = None) -> Answer:
    """Shuffle and letter a round's plans for the judge. A coin decides whether a known flaw is planted in one."""
    made = lineup.make_lineup(open_skill(skill), number=round)
    return {"round": made.round, "plans": made.plans}


def read_lineup(skill: SkillFolder, round: RoundNumber = None) -> Answer:
    """The lettered plans, as the judge may see them."""
    from truelift.workflows.blind import read_lineup

    return read_lineup(open_skill(skill), round)


def score_lineup(skill: SkillFolder, round: int, pick: str, reason: str) -> Answer:
    """Record the judge's pick, which is final. Reveals each plan's author, any planted flaw, and the judge's record."""
    return judging.score_lineup(open_skill(skill), judging.Judgment(round=round, judge_pick=pick, judge_reason=reason))


def build_tree(skill: SkillFolder, round: RoundNumber = None) -> Answer:
    """Merge a round's plans into the skill's decision tree. Evidence that is already in it stays."""
    planners.build_tree(open_skill(skill), round)
    return show_tree(skill)


def show_tree(skill: SkillFolder) -> Answer:
    """The decision tree with its evidence, as Markdown. Null if no plans were made."""
    file = open_skill(skill).folder / tree.FILE_NAME
    return {"tree": tree.tree_markdown(tree.read_tree(file)) if file.exists() else None}


def add_evidence(
    skill: SkillFolder,
    node: Annotated[str, Field(description="The decision's id.")],
    choice: str,
    kind: Annotated[tree.Kind, Field(description="user_recognized only on the user's own word.")],
    summary: Annotated[str, Field(min_length=1)],
    round: int | None = None,
    verdict: Annotated[str | None, Field(description="For a stone: its class in that round.")] = None,
    status: tree.Status | None = None,
) -> Answer:
    """Put evidence on a branch of the tree. The engine holds a stone's evidence against the round's record."""
    evidence = tree.Evidence(kind=kind, summary=summary, verdict=verdict, round=round)
    return tree.add_evidence(open_skill(skill).folder / tree.FILE_NAME, node, choice, evidence, status)


def search_graveyard(
    stages: Stages,
    skill: SkillFolder | None = None,
    data_type: Annotated[str | None, Field(description="Such as tabular, events or genotype.")] = None,
    count: Annotated[int, Field(ge=1, le=20)] = 3,
    reveal: bool = False,
) -> Answer:
    """Past failures of similar pipelines. How each one failed stays hidden until `reveal`."""
    home = open_skill(skill) if skill else None
    return {"failures": graveyard.search_graveyard(stages, skill=home, data_type=data_type, k=count, reveal=reveal)}


def bury_failure(skill: SkillFolder, entry: graveyard.Entry) -> Answer:
    """Add a failure to the skill's graveyard, and to the team's if one is set up. No paths or data values."""
    return graveyard.add_entry(open_skill(skill), entry)


def draw_symptoms(stages: Stages, count: Annotated[int, Field(ge=1, le=10)] = 2) -> Answer:
    """Symptoms as someone half remembers them, to jog the user's memory."""
    return {"symptoms": [symptom["text"] for symptom in prompts.vague_symptoms(count, stages)]}


TOOLS = (
    (cast_planners, Effect.WRITES),
    (submit_plan, Effect.WRITES),
    (compare_plans, Effect.READS),
    (make_lineup, Effect.WRITES),
    (read_lineup, Effect.READS),
    (score_lineup, Effect.WRITES),
    (build_tree, Effect.WRITES),
    (show_tree, Effect.READS),
    (add_evidence, Effect.WRITES),
    (search_graveyard, Effect.READS),
    (bury_failure, Effect.WRITES),
    (draw_symptoms, Effect.READS),
)
