"""A stage's command: filling its placeholders, and telling whether it is a plain Python call."""

import re
import shlex
import string
from collections.abc import Iterator, Mapping
from pathlib import Path

from truelift.errors import suggestion

PLACEHOLDERS = ("in", "out", "workdir", "pipeline_dir", "skill_dir")
INPUT_WORD = r"[\w-]+"
_NAME = re.compile("|".join([rf"in\.{INPUT_WORD}", *PLACEHOLDERS]))
_PLACEHOLDER = re.compile(rf"(?<!\$)\{{({_NAME.pattern})\}}")
_SHELL_TOKEN = re.compile(r"\\.|\$\(|.", re.DOTALL)
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`\\*?\[\]{}~#!\n]")
_PYTHON = re.compile(r"python[\d.]*")


def fill(template: str, paths: Mapping[str, Path]) -> str:
    """The command with each placeholder escaped to suit the quotes that it stands in."""
    parts, opened = [], [""]
    for text, name in _pieces(template):
        parts.append(text)
        if name:
            parts.append(_escaped(str(paths[name]), _open_quote(text, opened)))
    return "".join(parts)


def check_placeholders(template: str) -> None:
    """Refuse a misspelt placeholder. Braces in quotes, as in an awk program, are the command's own."""
    text = "".join(text for text, _ in _pieces(template))
    if "\0" in text:
        raise ValueError("a command cannot hold a NUL character.")
    if "{{" in template or "<<" in template:
        return
    opened, read = [""], 0
    for match in re.finditer(r"(?<![$@%])\{([A-Za-z_]+(\.\w+)?)\}", text):
        quote, read = _open_quote(text[read : match.start()], opened), match.start()
        if not quote:
            advice = suggestion(match[1], (*PLACEHOLDERS, "in.NAME"))
            raise ValueError(f"{match.group()} is not a placeholder. {advice}")


def inputs_named(template: str) -> list[str]:
    """The NAME of each `{in.NAME}`."""
    return [name.removeprefix("in.") for _, name in _pieces(template) if name and name.startswith("in.")]


def python_call(template: str, paths: Mapping[str, Path]) -> list[str] | None:
    """The words of a command that is just `python script.py ...`, and None for any other."""
    if _NEEDS_A_SHELL.search("".join(text for text, _ in _pieces(template.strip()))):
        return None
    try:
        words = shlex.split(fill(template, paths))
    except ValueError:
        return None
    is_plain = len(words) > 1 and _PYTHON.fullmatch(Path(words[0]).name) and "=" not in words[0]
    return words if is_plain and words[1].endswith(".py") and not words[1].startswith("-") else None


def _pieces(template: str) -> Iterator[tuple[str, str | None]]:
    """Each stretch of text with the placeholder after it.

    A command that reads as a Python format string has its doubled braces halved. Any other keeps its braces.
    """
    try:
        parsed = list(string.Formatter().parse(template))
    except ValueError:
        parsed = []
    if parsed and all(name is None or (_NAME.fullmatch(name) and not (form or cast)) for _, name, form, cast in parsed):
        yield from ((text, name) for text, name, _, _ in parsed)
    else:
        parts = _PLACEHOLDER.split(template)
        yield from zip(parts[::2], [*parts[1::2], None], strict=True)


def _open_quote(text: str, opened: list[str]) -> str:
    """The quote that is open after a further stretch of a command, if any. `opened` carries on to the next."""
    for token in _SHELL_TOKEN.findall(text):
        inside = opened[-1]
        if inside == "'":
            if token.endswith("'"):
                opened.pop()
        elif token == inside == '"' or (token == ")" and inside == "$("):
            opened.pop()
        elif token in ('"', "$(") or (token == "'" and inside != '"'):
            opened.append(token)
    return opened[-1].removeprefix("$(")


def _escaped(path: str, quote: str) -> str:
    if quote == "'":
        return path.replace("'", "'\\''")
    return re.sub(r'([$`"\\])', r"\\\1", path) if quote else shlex.quote(path)
