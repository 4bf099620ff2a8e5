"""A line of somebody's code, fit to be shown: short, and with nothing in it that could be a key."""

import re
from collections.abc import Collection

from truelift.reviewing.code.source import Source

LONGEST = 160
_MASK = "***"
_TEXT = re.compile(r"""(["'`])((?:\\.|(?!\1).)*)(\1|$)""")
_LIKE_A_KEY = re.compile(r"\b(?:secret|client|console)-[\w-]+|(?<![\w+-])(?=[\w+-]*\d\D+\d\D+\d)[\w+-]{20,}|\d{12,}")


def excerpt(source: Source, place: int, known: Collection[str]) -> str:
    """No comment is kept, and no text but the `known` names: a password can look like any word."""
    start, end = source.line(place)
    # The line may begin inside a text of several lines.
    line = source.code[start:end][len(source.bare[start:end]) - len(source.bare[start:end].lstrip()) :]
    if source.family == "settings":
        return next((name for name in known if name in line), _MASK)
    line = _TEXT.sub(lambda text: text[0] if text[2] in ("", *known) else f"{text[1]}{_MASK}{text[1]}", line)
    line = _LIKE_A_KEY.sub(lambda found: found[0] if found[0] in known else _MASK, line)
    line = "".join(filter(str.isprintable, " ".join(line.split())))
    return line if len(line) <= LONGEST else line[: LONGEST - 1] + "…"
