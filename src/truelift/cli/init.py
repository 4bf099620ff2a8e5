"""`truelift init`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from truelift import console
from truelift.cli.options import with_experiment_flags
from truelift.errors import TrueliftError


@with_experiment_flags
def init(
    tables: Annotated[list[str], typer.Argument(metavar="TABLE", help="One row a unit, or exposures and events.")],
    *,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the spec.")] = Path("experiment.yaml"),
    force: Annotated[bool, typer.Option("--force", help="Replace that file if it exists.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, as without a terminal.")] = False,
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="TABLE=ROLE", help="What a table holds: exposures, events, units or spammers."),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="TABLE.KEY=COL", help="A table's unit, time, id or experiment column.")
    ] = None,
    max_events: Annotated[
        str | None, typer.Option(metavar="SOURCE=N", help="A unit with more events than this is a spammer.")
    ] = None,
    options: dict[str, object],
) -> None:
    """Write a spec for analyze from your tables. It asks what they cannot tell, unless a flag answers."""
    from truelift.workflows import init as workflow

    asks = not yes and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    options |= {"roles": role, "columns": column, "max_events": max_events}
    workflow.init(tables, out, options, force=force, prompt=_prompt if asks else None)
    console.say(f"Wrote {out}. Next: truelift analyze {shlex.quote(str(out))}")


def _prompt(question: str) -> str:
    print(console.printable(question), end="", file=sys.stderr, flush=True)
    if line := sys.stdin.readline():
        return line
    raise TrueliftError("The input ended before the questions did, so nothing was written.")
