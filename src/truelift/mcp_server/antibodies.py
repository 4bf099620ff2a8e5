"""Tools that keep what a crash test taught: antibodies, the guarded run and the report."""

from typing import Annotated

from pydantic import Field

from truelift.files import expanded
from truelift.jab import BUDGET, IMPROVE_BUDGET
from truelift.mcp_server.pipelines import AfterStage, Budget, SkillFolder, effort, open_skill
from truelift.mcp_server.serving import Answer, Effect, given, optional_path

Title = Annotated[str, Field(description="What goes wrong, in a few of the user's own words.")]
Headsup = Annotated[str, Field(description="How it arises in this user's data, and what it does to the result.")]
Mitigation = Annotated[str, Field(description="The change to the pipeline that removes the harm.")]

_OF_A_PROOF = {"caught", "thrown", "least_level", "false_alarms", "clean_runs"}
_SHOWN = ("id", "title", "headsup", "mitigation", "evidence", "where", "doubt", "outdated")


def prove_antibody(
    skill: SkillFolder,
    stone: str,
    title: Title,
    headsup: Headsup,
    mitigation: Mitigation,
    checker: Annotated[str, Field(min_length=1, description="A Python script. It fires with sys.exit(message).")],
    stage: Annotated[
        str | None, Field(description="Check this stage's output. Default: where the stone lands.")
    ] = None,
    after_stage: AfterStage = None,
    round: int | None = None,
    budget: Budget = BUDGET,
) -> Answer:
    """Run a new checker against fresh throws of its stone and against clean data. Only if it passes is the antibody's
    evidence `simulated`; else `doubt` says why. A second try under the same title replaces a refused one."""
    from truelift.jab.antibodies.keeping import add_antibody, bump_skill

    draft = given(title=title, headsup=headsup, mitigation=mitigation, stage=stage, check={"source": checker})
    provenance = given(stone=stone, after_stage=after_stage, round=round)
    antibody = add_antibody(open_skill(skill), draft | {"provenance": provenance}, effort(budget))
    return _in_brief(antibody) | (bump_skill(open_skill(skill)) if antibody["proof"] else {})


def record_antibody(
    skill: SkillFolder,
    title: Title,
    headsup: Headsup,
    mitigation: Mitigation = "",
    stage: str | None = None,
    stone: Annotated[str | None, Field(description="The stone that is most like it.")] = None,
    user_said: Annotated[str, Field(description="The user's words, only if they said they have seen this.")] = "",
) -> Answer:
    """Keep a heads-up that has no checker. Without `user_said` it is unverified, and stays out of SKILL.md."""
    from truelift.jab.antibodies.keeping import add_antibody

    draft = given(title=title, headsup=headsup, mitigation=mitigation, stage=stage, stone=stone)
    recognized = {"evidence": "user_recognized", "provenance": {"user_said": user_said}} if user_said.strip() else {}
    return _in_brief(add_antibody(open_skill(skill), draft | recognized))


def list_antibodies(skill: SkillFolder) -> Answer:
    """A skill's antibodies, each with the evidence that holds today."""
    from truelift.jab.antibodies.keeping import list_antibodies

    return {"antibodies": [*map(_in_brief, list_antibodies(open_skill(skill)))]}


def try_stock_checkers(
    skill: SkillFolder,
    strict: Annotated[bool, Field(description="Also stop real data that is distributed unlike the miniature.")] = False,
    budget: Budget = IMPROVE_BUDGET,
) -> Answer:
    """Try a stock checker for each silent stone, keep those that are proved, and crash-test again. Says which stones no
    look at the data can reveal."""
    from truelift.workflows.improve import improve

    result = improve(expanded(skill), effort(budget), strict=strict)
    return result | {key: [*map(_in_brief, result[key])] for key in ("added", "proved_again")}


def guard(
    skill: SkillFolder,
    data: Annotated[list[str], Field(min_length=1, description="The real data: FILE, or NAME=FILE for each input.")],
    out: Annotated[str | None, Field(description="Default: a new folder in guarded-runs.")] = None,
) -> Answer:
    """Run the pipeline on real data, and stop at the first checker that fires. Start a long run from a shell."""
    from truelift.jab.guard import guard

    result = guard(open_skill(skill), data, optional_path(out))
    last_output = result.pop("result") or {}  # its other keys are the user's own, and may hold rows
    return result | {key: last_output.get(key) for key in ("estimates", "intervals")}


def write_report(skill: SkillFolder) -> Answer:
    """Write the crash-test report, one offline page, from the skill's history."""
    from truelift.workflows.jab_report import jab_report

    return jab_report(open_skill(skill))


def _in_brief(antibody: Answer) -> Answer:
    shown = {key: antibody[key] for key in _SHOWN if antibody[key]} | {"stone": antibody["provenance"]["stone"]}
    if proof := antibody["proof"]:
        shown["proof"] = proof.model_dump(include=_OF_A_PROOF, exclude_none=True)
    return shown


TOOLS = (
    (prove_antibody, Effect.RUNS_COMMANDS),
    (record_antibody, Effect.WRITES),
    (list_antibodies, Effect.READS),
    (try_stock_checkers, Effect.RUNS_COMMANDS),
    (guard, Effect.RUNS_COMMANDS),
    (write_report, Effect.WRITES),
)
