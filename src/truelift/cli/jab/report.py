"""`truelift jab report`."""

from pathlib import Path
from typing import Annotated

import typer

from truelift.cli.jab.common import AsJson, Budget, Jobs, Replicates, SkillFolder, effort, finish, open_skill
from truelift.jab import BUDGET

app = typer.Typer()

_PAIRS_FOR_A_CURVE = 16


@app.command()
def report(
    skill: SkillFolder,
    out: Annotated[Path | None, typer.Option(help="Default: history/report.html in the skill folder.")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="First measure each silent stone at six levels.")] = False,
    budget: Budget = BUDGET,
    replicates: Replicates = _PAIRS_FOR_A_CURVE,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Write the crash-test report, and its JSON beside it."""
    from truelift.workflows.jab_report import jab_report

    with effort(budget, replicates, jobs) as allowed:
        result = jab_report(open_skill(skill), out, sweep=allowed if sweep else None)
    finish(result, as_json)
