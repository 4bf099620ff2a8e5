"""Whether a command line is one that its program accepts, found without running it."""

import re
from pathlib import PurePath

import typer.main

from tests.docs.pages import ROOT
from truelift.cli import app

CLI = typer.main.get_command(app)


def every_command(command=CLI, path="truelift"):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from every_command(child, f"{path} {name}")


def flags_of(command):
    return {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def descend(command, words):
    """The subcommand that the words name, and the words that are left."""
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        assert words[0] in command.commands, f"There is no command {words[0]!r}."
        command, words = command.commands[words[0]], words[1:]
    return command, words


def require_mention(line):
    """A mention, such as `truelift jab sweep --stone`, may leave out values and required arguments."""
    command, _ = descend(CLI, line.split()[1:])
    assert flags_in(line) <= flags_of(command), line


def require_parsed(words):
    """Installers and Claude Code itself are other people's, so only what is ours is looked at."""
    program, line = PurePath(words[0]).name, " ".join(words)
    if program == "truelift":
        command, arguments = descend(CLI, words[1:])
        command.make_context(command.name, arguments)
    elif script := re.match(r"python -m ((?:benchmarks|tests)\.[\w.]+)", line):
        source = (ROOT / f"{script[1].replace('.', '/')}.py").read_text(encoding="utf-8")
        assert flags_in(line) <= flags_in(source), line
    for word in words:
        if skill := re.match(r"/truelift:([\w-]+)", word):
            text = (ROOT / "plugin/skills" / skill[1] / "SKILL.md").read_text(encoding="utf-8")
            assert flags_in(word) <= flags_in(text), line
