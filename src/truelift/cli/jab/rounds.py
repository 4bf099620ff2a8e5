"""`truelift jab round`."""

from typing import Annotated

import typer

from truelift.cli.jab import common
from truelift.cli.jab.common import AsJson, SkillFolder, effort, finish, json_option, open_skill
from truelift.jab import BUDGET, REPLICATES

app = typer.Typer(help="Blind rounds: one party picks the stones, another runs them.", no_args_is_help=True)

Number = Annotated[int | None, typer.Option("--round", help="Default: the latest round.")]


@app.command()
def new(skill: SkillFolder, as_json: AsJson = False) -> None:
    """Start a round."""
    from truelift.jab.steps.rounds import new_round

    finish(new_round(open_skill(skill)), as_json)


@app.command()
def stones(
    names: common.StoneNames,
    skill: SkillFolder,
    number: Number = None,
    level: common.Level = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: the round's number.")] = None,
    after_stage: common.AfterStage = None,
    dose: common.Dose = None,
    as_json: AsJson = False,
) -> None:
    """Choose the round's stones. They are kept in its private/ folder."""
    from truelift.jab.steps.rounds import plant_stones

    doses = json_option(dose, "--dose")
    result = plant_stones(
        open_skill(skill), number, names, level=level, seed=seed, after_stage=after_stage, doses=doses
    )
    finish(result, as_json)


@app.command()
def run(
    skill: SkillFolder,
    number: Number = None,
    budget: common.Budget = BUDGET,
    replicates: common.Replicates = REPLICATES,
    jobs: common.Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Judge each stone alone and all together, without naming them."""
    from truelift.jab.steps.round_run import run_round

    with effort(budget, replicates, jobs) as allowed:
        result = run_round(open_skill(skill), number, allowed)
    finish(result, as_json, view="round")


@app.command()
def show(
    skill: SkillFolder,
    number: Number = None,
    reveal: Annotated[bool, typer.Option("--reveal", help="Name the stones.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a round's verdict."""
    from truelift.jab.steps.rounds import show_round

    finish(show_round(open_skill(skill), number, reveal=reveal), as_json, view="round")
