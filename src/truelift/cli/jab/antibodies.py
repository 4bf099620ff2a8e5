"""`truelift jab improve`, `guard`, `antibody` and `skill`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from truelift.cli.jab.common import AsJson, Budget, Jobs, Replicates, SkillFolder, effort, finish, open_skill
from truelift.errors import TrueliftError
from truelift.jab import BUDGET, IMPROVE_BUDGET, REPLICATES

app = typer.Typer()
antibody_app = typer.Typer(help="Keep what a silent failure taught, and have it proved.", no_args_is_help=True)
skill_app = typer.Typer(help="Write the SKILL.md that Claude Code loads.", no_args_is_help=True)
app.add_typer(antibody_app, name="antibody")
app.add_typer(skill_app, name="skill")

AntibodyId = Annotated[str, typer.Argument(metavar="ID", help="Such as ab-001.")]
Seed = Annotated[
    int | None, typer.Option(min=0, help="Repeat a proof with the seed that it stored. Default: a new one.")
]


@app.command()
def improve(
    skill: SkillFolder,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also stop data that is distributed unlike the miniature.")
    ] = False,
    seed: Seed = None,
    budget: Budget = IMPROVE_BUDGET,
    replicates: Replicates = REPLICATES,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Add checkers for the silent stones. It keeps the stock ones that it can prove, and crash-tests again."""
    from truelift.workflows.improve import improve

    with effort(budget, replicates, jobs) as allowed:
        result = improve(skill, allowed, strict=strict, seed=seed)
    finish(result, as_json, view="improve", always_show=True)


@app.command()
def guard(
    skill: SkillFolder,
    data: Annotated[list[str], typer.Option(help="The real data: FILE, or NAME=FILE for each input.")],
    out: Annotated[Path | None, typer.Option(help="For the outputs. Default: a new folder in guarded-runs.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run the pipeline on real data, behind its checkers. The first that fires stops it. Exit 1 unless it passes."""
    from truelift.console import progress
    from truelift.jab.guard import guard

    with progress("Running the pipeline under guard"):
        result = guard(open_skill(skill), data, out)
    finish(result, as_json, view="guard", passed=result["passed"], always_show=True)


@antibody_app.command()
def add(
    skill: SkillFolder,
    text: Annotated[str | None, typer.Option("--json", help="The antibody as a JSON object.")] = None,
    file: Annotated[Path | None, typer.Option(help="The same from a file, or - for stdin.")] = None,
    title: Annotated[str | None, typer.Option(help="What goes wrong, in a few words.")] = None,
    checker: Annotated[str | None, typer.Option(help="The path of its checker.")] = None,
    stone: Annotated[str | None, typer.Option(help="The stone that the checker must catch.")] = None,
    stage: Annotated[str | None, typer.Option(help="Run it after this stage. Default: on the input.")] = None,
    headsup: Annotated[str | None, typer.Option(help="What goes wrong, and why it matters here.")] = None,
    mitigation: Annotated[str | None, typer.Option(help="What to do about it.")] = None,
    seen: Annotated[bool, typer.Option("--seen", help="You have met this failure yourself.")] = False,
    seed: Seed = None,
    budget: Budget = BUDGET,
    jobs: Jobs = None,
) -> None:
    """Store an antibody, and prove its checker. Exit 1 if the proof fails."""
    from truelift.jab.antibodies.keeping import add_antibody

    options = {"title": title, "stone": stone, "stage": stage, "headsup": headsup, "mitigation": mitigation}
    options |= {"check": checker, "evidence": "user_recognized" if seen else None}
    given = _given(text, file)
    if isinstance(given, dict):
        given |= {key: value for key, value in options.items() if value is not None}
    with effort(budget, REPLICATES, jobs) as allowed:
        result = add_antibody(open_skill(skill), given, allowed, seed=seed)
    finish(result, False, view="antibody", passed=result["passed"])


@antibody_app.command()
def prove(
    name: AntibodyId,
    skill: SkillFolder,
    seed: Seed = None,
    budget: Budget = BUDGET,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Prove a stored antibody's checker anew, as after an edit. Exit 1 if the proof fails."""
    from truelift.jab.antibodies.keeping import prove_antibody

    with effort(budget, REPLICATES, jobs) as allowed:
        result = prove_antibody(open_skill(skill), name, allowed, seed=seed)
    finish(result, as_json, view="antibody", passed=result["passed"])


@antibody_app.command("list")
def list_all(skill: SkillFolder, as_json: AsJson = False) -> None:
    """List the antibodies, with the evidence that holds today."""
    from truelift.jab.antibodies.keeping import list_antibodies

    finish(list_antibodies(open_skill(skill)), as_json, view="antibodies")


@antibody_app.command()
def remove(name: AntibodyId, skill: SkillFolder, as_json: AsJson = False) -> None:
    """Remove an antibody, so that its checker no longer runs."""
    from truelift.jab.antibodies.keeping import remove_antibody

    finish(remove_antibody(open_skill(skill), name), as_json)


@skill_app.command()
def render(skill: SkillFolder, as_json: AsJson = False) -> None:
    """Write SKILL.md again from the skill's records."""
    from truelift.jab.antibodies.keeping import render_skill

    finish(render_skill(open_skill(skill)), as_json)


@skill_app.command()
def bump(
    skill: SkillFolder,
    description: Annotated[str | None, typer.Option(help="Added to the description in SKILL.md.")] = None,
    as_json: AsJson = False,
) -> None:
    """Raise the skill's version, and write SKILL.md."""
    from truelift.jab.antibodies.keeping import bump_skill

    finish(bump_skill(open_skill(skill), description), as_json)


def _given(text: str | None, file: Path | None) -> Any:
    from truelift.documents import parse_json, read_json

    if text is not None and file is not None:
        raise TrueliftError("Give the antibody with --json or with --file, not both.")
    if file is None:
        return {} if text is None else parse_json(text, "--json")
    if str(file) == "-":
        return parse_json(sys.stdin.buffer.read().decode("utf-8-sig", "replace"), "stdin")
    return read_json(file)
