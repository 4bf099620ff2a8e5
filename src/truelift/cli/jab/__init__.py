"""`truelift jab`: the commands that test a pipeline and keep its record."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperCommand

from truelift.cli.jab import antibodies, by_hand, funnel, report, rounds
from truelift.cli.jab.common import (
    AfterStage,
    AsJson,
    Budget,
    Jobs,
    RamMb,
    Replicates,
    SkillFolder,
    TargetN,
    effort,
    finish,
    json_option,
    open_skill,
)
from truelift.errors import TrueliftError
from truelift.jab import BUDGET, REPLICATES, SWEEP_LEVELS, SWEEP_SEED
from truelift.version import __version__

if TYPE_CHECKING:
    from truelift.jab.inputs import RealData

Like = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE", help="Build the spec from a real table, or NAME=FILE for each input."),
]
Outcome = Annotated[str | None, typer.Option(metavar="COL", help="With --like: the column that the analysis explains.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="With --like: its encoding, if it is not UTF-8.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="With --like: its sheet, if it has several.")]


def _real_data(
    like: list[str] | None, outcome: str | None, encoding: str | None, sheet: str | None
) -> "RealData | None":
    from truelift.jab.inputs import RealData

    if like and outcome is not None:
        return RealData(like, outcome, encoding, sheet)
    if like:
        raise TrueliftError("--like needs --outcome COL: the column that the analysis explains.")
    if outcome or encoding or sheet:
        raise TrueliftError("--outcome, --encoding and --sheet describe a real table. Name it with --like FILE.")
    return None


_HELP = """Crash-test any analysis pipeline before it meets real data.

The pipeline runs on a miniature: a small table with a planted truth. Stones damage that table as real data gets
damaged. A stone is silent if the result moved and nothing warned. A checker is a script that warns, and an antibody
keeps one, with its proof, in the skill folder.

The usual order is crash-test, improve, accept, status and guard.
"""
app = typer.Typer(help=_HELP, no_args_is_help=True)


@app.command("crash-test")
def crash_test(
    pipeline: Annotated[Path, typer.Argument(help="The pipeline.yaml to test.")],
    spec: Annotated[Path | None, typer.Option(help="The miniature's spec. Default: the skill's.")] = None,
    like: Like = None,
    outcome: Outcome = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    skill: Annotated[Path | None, typer.Option(help="The folder for the record and the report. Default: none.")] = None,
    every_stage: Annotated[bool, typer.Option("--every-stage", help="Also throw the stones between stages.")] = False,
    target_n: TargetN = None,
    budget: Budget = BUDGET,
    replicates: Replicates = REPLICATES,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Find the damage that breaks a pipeline silently. Exit 1 if the baseline fails, or a stone may be silent."""
    from truelift.workflows.crash_test import crash_test

    real = _real_data(like, outcome, encoding, sheet)
    with effort(budget, replicates, jobs) as allowed:
        result = crash_test(pipeline, spec, skill, allowed, target_n=target_n, like=real, every_stage=every_stage)
    finish(result, as_json, view="crash_test", passed=result["passed"], always_show=True)


@app.command()
def init(
    name: Annotated[str, typer.Option(help="The skill's name.")],
    pipeline: Annotated[Path, typer.Option(help="The pipeline.yaml to test.")],
    skill_dir: Annotated[Path | None, typer.Option(help="Where to create it. Default: .claude/skills/NAME.")] = None,
    spec: Annotated[Path | None, typer.Option(help="Copied into the skill. Default: a small regression.")] = None,
    like: Like = None,
    outcome: Outcome = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    force: Annotated[bool, typer.Option("--force", help="Set up an existing skill folder again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Create a skill folder for a pipeline."""
    import shlex

    from truelift.files import as_argument
    from truelift.jab.folder.skill import init_skill

    skill = init_skill(name, pipeline, skill_dir, spec, force=force, like=_real_data(like, outcome, encoding, sheet))
    following = f"truelift jab baseline --skill {shlex.quote(str(skill.folder))}"
    if skill.spec.awaits_estimates:  # only a crash test tries again, and it shows why the pipeline failed
        following = shlex.join(["truelift", "jab", "crash-test", as_argument(pipeline), "--skill", str(skill.folder)])
    read = {"estimates": {} if skill.spec.awaits_estimates else skill.design.meanings} if like else {}
    finish({"skill_dir": skill.folder, "spec": skill.spec_file, "next": following} | read, as_json)


class _SizesInARow(TyperCommand):
    """Reads `--sizes 1 3 10` as the option given three times."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--sizes"] and not word.startswith("-"):
                spread.append("--sizes")
            spread.append(word)
        return super().parse_args(ctx, spread)


@app.command(cls=_SizesInARow)
def baseline(
    skill: SkillFolder,
    sizes: Annotated[list[float] | None, typer.Option(help="Multiples of n to time, such as 1 3 10.")] = None,
    target_n: TargetN = None,
    ram_mb: RamMb = None,
    budget: Budget = BUDGET,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Test that the pipeline recovers the planted truth. Exit 1 if not. It also forecasts time and memory."""
    from truelift.jab.workbench.session import establish_baseline

    with effort(budget, REPLICATES, jobs) as allowed:
        result = establish_baseline(open_skill(skill), allowed, sizes=sizes or (), target_n=target_n, ram_mb=ram_mb)
    finish(result, as_json, view="baseline", passed=result["recovered_planted_truth"])


@app.command()
def sweep(
    skill: SkillFolder,
    stone: Annotated[str, typer.Option(help="The stone to sweep.")],
    levels: Annotated[int, typer.Option(min=2, max=101, help="How many levels, evenly from 0 to 1.")] = SWEEP_LEVELS,
    after_stage: AfterStage = None,
    fixed: Annotated[str | None, typer.Option(help='Dose keys to hold, as JSON: {"col": "x2"}.')] = None,
    seed: Annotated[int, typer.Option(min=0, help="The stone's seed.")] = SWEEP_SEED,
    budget: Budget = BUDGET,
    replicates: Replicates = REPLICATES,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Find the level at which one stone starts to bite."""
    from truelift.jab.steps.sweep import sweep

    held = json_option(fixed, "--fixed")
    with effort(budget, replicates, jobs) as allowed:
        result = sweep(open_skill(skill), stone, allowed, levels=levels, after_stage=after_stage, fixed=held, seed=seed)
    finish(result, as_json, view="sweep")


@app.command()
def status(skill: SkillFolder, as_json: AsJson = False) -> None:
    """Say what is still silent, inconclusive or untried. Exit 1 unless nothing is, and the pipeline is jabbed."""
    from truelift.jab.folder.status import status

    # Or pydantic opens every installed package's metadata. No stage runs here that could inherit this.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    result = status(open_skill(skill))
    finish(result, as_json, view="status", passed=result["jabbed"])


@app.command()
def accept(
    stone: Annotated[str, typer.Argument(help="The stone whose risk you accept.")],
    skill: SkillFolder,
    reason: Annotated[
        str | None, typer.Option(help="Why the risk is acceptable. Required, unless you withdraw.")
    ] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take an acceptance back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Record a stone as a known risk. It then no longer fails `status` or `crash-test`."""
    from truelift.jab.folder.status import accept

    finish(accept(open_skill(skill), stone, reason, withdraw=withdraw), as_json, view="status")


@app.command()
def version() -> None:
    """Print the version."""
    print(f"truelift {__version__}")


app.add_typer(rounds.app, name="round")
app.add_typer(by_hand.stones_app, name="stones")
app.add_typer(by_hand.timing_app, name="timing")
app.add_typer(by_hand.app)
app.add_typer(antibodies.app)
app.add_typer(report.app)
app.add_typer(funnel.app)
