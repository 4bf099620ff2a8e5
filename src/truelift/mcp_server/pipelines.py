"""Tools that crash-test a pipeline."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from truelift.errors import TrueliftError
from truelift.files import expanded
from truelift.jab import BUDGET, REPLICATES
from truelift.jab.inputs import RealData
from truelift.mcp_server.serving import Answer, Effect, optional_path

if TYPE_CHECKING:
    from truelift.jab.folder.skill import Skill
    from truelift.jab.workbench.session import Effort

SkillFolder = Annotated[str, Field(description="The skill folder, such as .claude/skills/NAME.")]
RoundNumber = Annotated[int | None, Field(ge=1, description="Default: the latest round.")]
Budget = Annotated[float, Field(gt=0, description="Seconds to spend. What is unclear by then is inconclusive.")]
Replicates = Annotated[int, Field(ge=4, le=10_000, description="The most paired runs for one verdict.")]
AfterStage = Annotated[str | None, Field(description="Land on this stage's output. Default: on the input.")]
Like = Annotated[
    RealData | None,
    Field(
        description="Real tables to model the miniature on; no row is copied. `files` is [FILE], or NAME=FILE for each"
        " of the pipeline's inputs. `outcome` is the column that the analysis explains."
    ),
]

_VERDICT_KEYS = ("stone", "level", "dose", "after_stage", "class", "message", "checks_fired", "failure", "accepted")


def open_skill(folder: str) -> "Skill":
    from truelift.jab.folder.skill import Skill

    return Skill(expanded(folder))


def effort(budget: float, replicates: int = REPLICATES) -> "Effort":
    from truelift.jab.workbench.session import Effort

    return Effort(budget, replicates)


def in_brief(verdict: Answer) -> Answer:
    return {key: verdict[key] for key in _VERDICT_KEYS if verdict.get(key) not in (None, [], {})}


def init_skill(
    name: str,
    pipeline: Annotated[str, Field(description="The pipeline.yaml to test.")],
    spec: Annotated[str | None, Field(description="The spec.yaml of the miniature and its planted truth.")] = None,
    like: Like = None,
    skill: Annotated[str | None, Field(description="Default: .claude/skills/NAME.")] = None,
    force: Annotated[bool, Field(description="Set it up again. Checkers and history are kept.")] = False,
) -> Answer:
    """Create the skill folder that keeps a pipeline's spec, checkers and history. Give `spec` or `like`."""
    from truelift.jab.folder.skill import init_skill

    if not (spec or like):  # the starter spec has other columns than this pipeline's
        raise TrueliftError("A skill needs a miniature. Give `spec`, or `like` with a real table and its outcome.")
    created = init_skill(name, expanded(pipeline), optional_path(skill), optional_path(spec), force=force, like=like)
    answer: Answer = {"skill": created.folder, "stages": [stage.id for stage in created.pipeline.stages]}
    if created.spec.awaits_estimates:
        return answer | {"problem": "The pipeline failed on the miniature. crash_test shows why, and tries again."}
    return answer | ({"estimates": created.design.meanings} if like else {})


def baseline(
    skill: SkillFolder,
    target_n: Annotated[int | None, Field(ge=1, description="The real data's rows, for the forecast.")] = None,
    budget: Budget = BUDGET,
) -> Answer:
    """Run the pipeline on clean miniatures. Unless `recovered_planted_truth`, stones prove nothing."""
    from truelift.jab.workbench.session import establish_baseline

    result = establish_baseline(open_skill(skill), effort(budget), sizes=(), target_n=target_n, ram_mb=None)
    return _with_forecast(result)


def crash_test(
    pipeline: str,
    spec: Annotated[str | None, Field(description="Default: the skill's.")] = None,
    like: Like = None,
    skill: Annotated[str | None, Field(description="Keeps the record. Without it nothing is stored.")] = None,
    budget: Budget = BUDGET,
    replicates: Replicates = REPLICATES,
) -> Answer:
    """Run the baseline and then every stone, and class each: silent, caught, harmless, crashed or inconclusive."""
    from truelift.workflows.crash_test import crash_test

    allowed = effort(budget, replicates)
    result = crash_test(expanded(pipeline), optional_path(spec), optional_path(skill), allowed, like=like)
    return result | {"baseline": _with_forecast(result["baseline"]), "stones": [*map(in_brief, result["stones"])]}


def status(skill: SkillFolder) -> Answer:
    """Whether the pipeline is jabbed, what is missing, and its file and stages."""
    from truelift.jab.folder.status import status

    opened = open_skill(skill)
    result = status(opened)
    if not result["initialised"]:
        return result
    return result | {"pipeline": opened.pipeline_file, "stages": {s.id: s.cmd for s in opened.pipeline.stages}}


def list_stones(skill: SkillFolder) -> Answer:
    """The stones that can be thrown at this pipeline, with their symptoms and dose keys."""
    catalogue = open_skill(skill).design.catalogue
    return {"stones": [catalogue.describe(name, hint=True) for name in catalogue.stones]}


def new_round(skill: SkillFolder) -> Answer:
    """Start a round."""
    from truelift.jab.steps.rounds import new_round

    return {"round": new_round(open_skill(skill))["round"]}


def plant_stones(
    skill: SkillFolder,
    stones: Annotated[list[str], Field(min_length=1)],
    round: RoundNumber = None,
    level: Annotated[float | None, Field(ge=0, le=1, description="Default: random, from 0.3 to 1.")] = None,
    after_stage: AfterStage = None,
    doses: Annotated[dict[str, dict[str, Any]] | None, Field(description="Like {'outliers': {'col': 'age'}}.")] = None,
) -> Answer:
    """Choose a round's stones, in place of any chosen before. They stay hidden until show_round reveals them."""
    from truelift.jab.steps.rounds import plant_stones

    result = plant_stones(
        open_skill(skill), round, stones, level=level, seed=None, after_stage=after_stage, doses=doses
    )
    return {"round": result["round"], "planted": True}


def run_blind(skill: SkillFolder, round: RoundNumber = None, budget: Budget = BUDGET) -> Answer:
    """Run a round, and show only what the pipeline's owner would see: estimates, alarms and crashes."""
    from truelift.workflows.blind import run_blind

    return run_blind(open_skill(skill), round, effort(budget))


def run_round(
    skill: SkillFolder, round: RoundNumber = None, budget: Budget = BUDGET, replicates: Replicates = REPLICATES
) -> Answer:
    """Run a round and grade it. Not for a blind agent: an error may name a stone."""
    from truelift.jab.steps.round_run import run_round

    result = run_round(open_skill(skill), round, effort(budget, replicates))
    return in_brief(result) | {key: result[key] for key in ("round", "classes", "bad_checkers", "notes")}


def show_round(skill: SkillFolder, round: RoundNumber = None, reveal: bool = False) -> Answer:
    """The engine's verdict on a round that has run. `reveal` names the stones, each with its own verdict."""
    from truelift.jab.steps.rounds import show_round

    result = show_round(open_skill(skill), round, reveal=reveal)
    named = {"stones": [*map(in_brief, result.get("stones", ()))]} if reveal else {}
    return in_brief(result) | {"round": result.get("round"), "check_errors": result.get("check_errors")} | named


def sweep(skill: SkillFolder, stone: str, after_stage: AfterStage = None, budget: Budget = BUDGET) -> Answer:
    """Throw one stone at five rising levels, and find where it starts to bite."""
    from truelift.jab.steps.sweep import sweep

    result = sweep(open_skill(skill), stone, effort(budget), after_stage=after_stage)
    return result | {"levels": [*map(in_brief, result["levels"])]}


def accept_risk(skill: SkillFolder, stone: str, reason: Annotated[str, Field(description="The user's own.")]) -> Answer:
    """Record that the user accepts a stone as a known risk, so that it no longer stands in the way of `jabbed`."""
    from truelift.jab.folder.status import accept

    return accept(open_skill(skill), stone, reason)


def _with_forecast(baseline: Answer) -> Answer:
    """The timing's own sentences say what its tables do."""
    kept = {key: value for key, value in baseline.items() if key not in ("timing", "warm_steps")}
    timing = baseline["timing"] or {}
    return kept | {"forecast": {key: timing[key] for key in ("target_n", "total_range", "message") if timing.get(key)}}


TOOLS = (
    (init_skill, Effect.RUNS_COMMANDS),
    (baseline, Effect.RUNS_COMMANDS),
    (crash_test, Effect.RUNS_COMMANDS),
    (status, Effect.READS),
    (list_stones, Effect.READS),
    (new_round, Effect.WRITES),
    (plant_stones, Effect.WRITES),
    (run_blind, Effect.RUNS_COMMANDS),
    (run_round, Effect.RUNS_COMMANDS),
    (show_round, Effect.WRITES),
    (sweep, Effect.RUNS_COMMANDS),
    (accept_risk, Effect.WRITES),
)
