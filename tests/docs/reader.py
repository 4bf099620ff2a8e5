"""Follow a page as a reader would, block by block, in the current folder."""

import io
import os
import re
from contextlib import redirect_stdout
from pathlib import Path

from typer.testing import CliRunner

from tests.docs.forms import require_valid
from tests.docs.pages import SHELL, Block, Command
from truelift.cli import app

_DATA = ("yaml", "json")


def follow(block: Block, is_run, placeholders: dict[str, str], variables: dict) -> None:
    """`is_run(command)` picks the commands. `variables` carries Python's names from one block to the next."""
    if block.title or block.language in _DATA:
        path = _saved(block)
        if block.language in _DATA:
            require_valid(path)
    elif block.language == "python":
        require_shown(re.findall(r"print\(.*\)  # (.*)", block.text), _printed_by(block.text, variables))
    else:
        assert block.language in (*SHELL, "text"), f"Nothing tests a {block.language} block that has no title."
        for command in filter(is_run, block.commands):
            _run(command, [placeholders.get(word, word) for word in command.words])


def require_shown(shown: list[str], output: str) -> None:
    """Each shown line is a line of the output, in order. Spacing is free, and `...` stands for any text."""
    remaining = (" ".join(line.split()) for line in output.splitlines())
    for line in (" ".join(line.split()) for line in shown if line.strip(" .")):
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert any(re.fullmatch(pattern, real) for real in remaining), f"{line!r} is not in:\n{output}"


def _saved(block: Block) -> Path:
    path = Path(block.title or f"line-{block.line}.{block.language}")
    if path.exists():
        assert block.text in path.read_text(encoding="utf-8"), f"The page misquotes {path}."
    else:
        path.parent.mkdir(exist_ok=True)
        path.write_text(block.text, encoding="utf-8")
    return path


def _printed_by(code: str, variables: dict) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, variables)
    return printed.getvalue()


def _run(command: Command, words: list[str]) -> None:
    if words[-2:-1] == [">"]:
        words = words[:-2]
    match words:
        case ["cd", folder]:
            os.chdir(folder)
        case ["python", "-c", code]:
            assert _printed_by(code, {})
        case ["truelift", *arguments]:
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert done.exit_code == command.exit_code, f"{command}\n{done.output}"
            require_shown(command.shown, done.output)
        case _:
            raise AssertionError(f"{command}: only truelift's commands are run. List this one in NOT_RUN.")
