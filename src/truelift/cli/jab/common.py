"""The options that several jab commands take, and the one way they end."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from truelift.console import emit_json, ticker
from truelift.errors import TrueliftError

if TYPE_CHECKING:
    from truelift.jab.folder.skill import Skill
    from truelift.jab.workbench.session import Effort

SkillFolder = Annotated[Path, typer.Option("--skill", help="The skill folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON on a terminal too.")]
Budget = Annotated[float, typer.Option(help="Seconds to spend. What is unclear by then is inconclusive.")]
Replicates = Annotated[int, typer.Option(min=4, max=10_000, help="The most paired runs for one verdict.")]
Jobs = Annotated[int | None, typer.Option(min=1, max=512, help="Runs at a time. Default: one for each core.")]
TargetN = Annotated[
    int | None, typer.Option(min=1, max=10**15, help="Real rows, for the time forecast. Default: the spec's.")
]
RamMb = Annotated[float | None, typer.Option(min=1, help="The real machine's MB of memory. Default: this one's.")]
AfterStage = Annotated[str | None, typer.Option(help="Land on this stage's output. Default: on the input.")]
StoneNames = Annotated[list[str], typer.Argument(metavar="STONE", help="See `truelift jab stones list`.")]
Level = Annotated[float | None, typer.Option(help="From 0 (no stone) to 1. Default: random, from 0.3 to 1.")]
Dose = Annotated[str | None, typer.Option(help='Dose keys to set, as JSON: {"outliers": {"frac": 0.02}}.')]


def open_skill(folder: Path) -> "Skill":
    from truelift.jab.folder.skill import Skill

    return Skill(folder)


@contextmanager
def effort(budget: float, replicates: int, jobs: int | None) -> Iterator["Effort"]:
    from truelift.jab.workbench.session import Effort

    if not budget > 0:
        raise TrueliftError("--budget is a number of seconds above 0.")
    with ticker() as tick:
        yield Effort(budget, replicates, jobs, tick)


def json_option(text: str | None, option: str) -> Any:
    from truelift.documents import parse_json

    return None if text is None else parse_json(text, option)


def write_out(out: Path | None, result: object, *inputs: Path | None) -> None:
    """Save the result, if asked to, but never over a file that it was made from."""
    from truelift.files import require_apart
    from truelift.jab.folder.storage import write_json

    if out:
        require_apart(out, *inputs)
        write_json(out, result)


def finish(result: Any, as_json: bool, *, view: str = "plain", passed: bool = True, always_show: bool = False) -> None:
    """JSON for a program, and a view for a person. With `always_show`, a log gets the view on stderr too."""
    from truelift.jab.folder.storage import to_json

    for_a_program = as_json or not sys.stdout.isatty()
    if always_show or not for_a_program:
        from truelift.cli.jab.views import show_view

        show_view(view, result, stderr=for_a_program)
    if for_a_program:
        emit_json(to_json(result))
    if not passed:
        raise typer.Exit(1)
