"""Markdown's inline markup taken out of text, keeping where each character came from."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

Span = tuple[int, int]

_SAME_LOOKING = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\ufe63\uff0d", "-")
    | dict.fromkeys("\xa0\u2007\t\r\n", " ")
    | dict.fromkeys("\u2009\u202f", "\u202f")  # a thin space may group thousands
    | {"’": "'", "‘": "'", "“": '"', "”": '"', "％": "%", "＋": "+", "∼": "~"}
)
_TAGS = (
    "a|aside|b|blockquote|callout|code|col|colgroup|columns?|details|div|em|empty-block|font|h[1-6]|i|img|ins|kbd|li"
    "|mark|mention-[a-z]+|ol|p|page|small|span|strong|sub|summary|synced_block|table_of_contents|u|ul"
)
# By address, which may hold brackets as `Screenshot (1).png` does, by reference, or as a wiki embeds one.
IMAGE = (
    r"!\[(?:(?P<caption>[^\[\]]{0,300})\](?:\((?:[^()]|\([^()]{0,100}\)){0,4000}+\)|\[[^\[\]]{0,100}\])"
    r"|\[[^\[\]]{1,300}\]\])"
)
_MARKUP = re.compile(
    rf"""
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | (?P<entity>&\#?\w{{2,8}};)
    | (?P<gap><br\ ?/?>)
    | `(?P<code>[^`]{{1,300}})`
    | ~~[^~]{{1,400}}(?:~[^~]{{1,400}})?~~ | <(?P<struck>del|s|strike|sup)>.{{0,400}}?</(?P=struck)>
    | {IMAGE}
    | \[\^\w{{1,20}}\]:?
    | \[(?=[^\[\]]{{1,300}}\]\([^()\s]{{0,600}}[/.\#:][a-zA-Z/][^()\s]{{0,600}}(?:\ "[^"]{{0,200}}")?\))
    | \]\([^()\s]{{0,600}}[/.\#:][a-zA-Z/][^()\s]{{0,600}}(?:\ "[^"]{{0,200}}")?\)
    | <?https?://[^\s<>|)]*[^\s<>|).,;]>?
    | </?(?:{_TAGS})(?:\ [^<>]{{0,400}})?/?>
    | \{{(?:color|toggle)="[^{{}}]{{0,60}}\}}
    | (?<![\w:]):[a-z][a-z_]{{2,40}}:(?!\w)
    | \*{{2,}} | (?<![ \d])\* | \*(?!\ ) | (?<=\d)\*(?!\ ?\d) | (?<!\w)_+ | (?<!_)_++(?!\w)
    | [\u200b-\u200d\u2060\ufeff\ufe0f\xad] | \\$
    """,
    re.VERBOSE,
)
_WOULD_BE_MARKUP = re.compile(
    r"[\\`*|]|<(?=[a-zA-Z/!])|~(?=~)|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|\](?=\()|\[(?=[^][]{1,300}\]\()"
)


class Plain(NamedTuple):
    """Text as it reads, and each character's place in the source."""

    text: str
    offsets: Sequence[int]

    def cut(self, start: int, end: int) -> "Plain":
        """A part, without the blanks around it."""
        part = self.text[start:end]
        start, end = start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        return Plain(self.text[start:end], self.offsets[start:end])


def plain(source: str, spans: Sequence[Span]) -> Plain:
    """The stretches of `source` at `spans`, joined by spaces, with no markup and nothing that is struck out."""
    places: list[int] = []
    for start, end in spans:
        places += (*range(start, end), end - 1)
    raw = "".join(f"{source[start:end]} " for start, end in spans).translate(_SAME_LOOKING)
    parts: list[str] = []
    kept: list[int] = []
    done = 0
    for match in _MARKUP.finditer(raw):
        shown, origin = _shown(match)
        parts += [raw[done : match.start()], shown]
        kept += [*places[done : match.start()], *places[origin : origin + len(shown)]]
        done = match.end()
    text = "".join(parts) + raw[done:]
    return Plain(text, kept + places[done:]).cut(0, len(text))


def escaped(text: str) -> str:
    """`text` as Markdown that reads the same."""
    return _WOULD_BE_MARKUP.sub(r"\\\g<0>", text)


def _shown(match: re.Match[str]) -> tuple[str, int]:
    """What a piece of markup reads as, and where that starts."""
    if match.lastgroup in ("escaped", "code"):
        return match[match.lastgroup], match.start(match.lastgroup)
    if match.lastgroup == "entity":
        return html.unescape(match[0]).translate(_SAME_LOOKING), match.start()
    return " " * (match.lastgroup == "gap"), match.start()
