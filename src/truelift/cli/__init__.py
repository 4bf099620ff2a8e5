"""The `truelift` command. Each subcommand parses, calls one function and prints; heavy imports wait."""

import copy
import gc
import signal
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer
from typer.models import TyperInfo

from truelift.cancelling import Terminated
from truelift.console import say
from truelift.errors import TrueliftError, explained
from truelift.version import __version__

# Imports make many objects and no garbage. Looking through them, then and at exit, is a tenth of a short run.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000

# Each command's module, in the order of the help.
_HOMES = {
    "demo": "analyze",
    "init": "init",
    "analyze": "analyze",
    "report": "analyze",
    "check": "check",
    "review": "review",
    "power": "power",
    "calibrate": "calibrate",
    "jab": "jab",
    "mcp": "mcp",
    "plugin-dir": "mcp",
}


def __getattr__(name: str) -> typer.Typer:
    """`app` is the whole application. A run builds only its own command."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _application(_HOMES)


def _application(commands: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        help="Stops wrong numbers that look right. Start with `truelift demo`.",
        epilog="Exit codes: 0 done; 1 done, and a review, check or crash test failed; 2 could not run.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in commands:
        home = import_module(f"{__name__}.{_HOMES[name]}")
        if name == "jab":
            app.add_typer(home.app, name=name)
        else:  # `analyze` answers further tables in its own words
            register = app.command(name, context_settings={"allow_extra_args": name == "analyze"})
            register(getattr(home, name.replace("-", "_")))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"truelift {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _terminate(number: int, _: object) -> None:
    raise Terminated(128 + number)


def _only_for(words: list[str], group: typer.Typer) -> typer.Typer:
    """Without the commands that `words` do not lead to, since Typer builds every parser before it reads a word."""
    name, narrowed = words[0] if words else None, copy.copy(group)
    commands = [one for one in group.registered_commands if name == (one.name or getattr(one.callback, "__name__", ""))]
    groups = [copy.copy(one) for one in group.registered_groups if name and name == one.name]
    for inner in groups:
        inner.typer_instance = inner.typer_instance and _only_for(words[1:], inner.typer_instance)
    if commands or groups:
        narrowed.registered_commands, narrowed.registered_groups = commands, groups
    elif words in ([], ["--help"], ["-h"], ["--version"]):  # of a named group, only its line of help is shown
        narrowed.registered_groups = [
            _emptied(one) if isinstance(one.name, str) else one for one in narrowed.registered_groups
        ]
    return narrowed


def _emptied(group: TyperInfo) -> TyperInfo:
    return TyperInfo(
        typer.Typer(help=group.typer_instance.info.help if group.typer_instance else None), name=group.name
    )


def main() -> None:
    """Exit 0: done. 1: done, and a gate failed. 2: could not run."""
    # Only an orderly exit cancels a warehouse's query and ends a pipeline's stages.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), _terminate)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    words = sys.argv[1:]
    try:
        _only_for(words, _application(_HOMES.keys() & words[:1] or _HOMES))(prog_name="truelift")
    except TrueliftError as error:
        say(f"truelift: {error}")
        sys.exit(2)
    except OSError as error:  # such as a full disk under the temporary folder, or under stdout
        say(f"truelift: {explained(error)}")
        sys.exit(2)
    finally:
        gc.freeze()
