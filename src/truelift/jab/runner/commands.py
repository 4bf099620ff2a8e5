"""A stage's command: filling its placeholders, and telling whether it is a plain call of a Python or R script."""

import re
import shlex
import string
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from truelift.errors import suggestion

PLACEHOLDERS = ("in", "out", "workdir", "pipeline_dir", "skill_dir")
INPUT_WORD = r"[\w-]+"
_NAME = re.compile("|".join([rf"in\.{INPUT_WORD}", *PLACEHOLDERS]))
_PLACEHOLDER = re.compile(rf"(?<!\$)\{{({_NAME.pattern})\}}")
_SHELL_TOKEN = re.compile(r"\\.|\$\(|.", re.DOTALL)
_NEEDS_A_SHELL = re.compile(r"[|&;<>()$`\\*?\[\]{}~#!\n]")
_SETTING = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*")
_PYTHON_FLAG = re.compile(r"-[uBOEsI]+|-W.+")
_R_FLAG = re.compile(r"--(vanilla|no-(save|restore|environ|site-file|init-file))")


class Call(NamedTuple):
    """A command that only runs a script, and so could run warm."""

    interpreter: tuple[str, ...]
    """With its settings and flags."""
    script: str
    """A file, or `-mNAME` for a module."""
    arguments: tuple[str, ...] = ()
    is_r: bool = False

    @property
    def server(self) -> tuple[str, ...]:
        """R scripts share none, since merely loading a package changes the methods that another script finds."""
        return (*self.interpreter, self.script) if self.is_r else self.interpreter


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


def plain_words(template: str, paths: Mapping[str, Path]) -> list[str]:
    """The words of a command. There are none if it needs a shell."""
    if _NEEDS_A_SHELL.search("".join(text for text, _ in _pieces(template.strip()))):
        return []
    try:
        return shlex.split(fill(template, paths))
    except ValueError:
        return []


def call_of(words: Sequence[str]) -> Call | None:
    settings = list(takewhile(_SETTING.match, words))
    program, *rest = words[len(settings) :] or [""]
    is_r = Path(program).name == "Rscript"
    if not (is_r or _PYTHON.fullmatch(Path(program).name)):
        return None
    flags = list(takewhile((_R_FLAG if is_r else _PYTHON_FLAG).fullmatch, rest))
    script, *arguments = rest[len(flags) :] or [""]
    if script == "-m" and arguments and not is_r:
        script += arguments.pop(0)
    elif script.startswith("-") or not script.lower().endswith(".r" if is_r else ".py"):
        return None
    return Call((*(["env", *settings] if settings else []), program, *flags), script, tuple(arguments), is_r)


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
