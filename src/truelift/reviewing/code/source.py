"""One file, read far enough to tell code from comments and text, and what encloses a place in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from truelift.reviewing.code.checkouts import File
from truelift.reviewing.code.scopes import Scope, find_scopes

NEARBY = 400  # characters that are looked at on either side of a place
_BRACKET = re.compile(r"[()\[\]{}]")
_INTERPOLATION = re.compile(r"\{[^{}]*\}")
_IMPORT = re.compile(
    r"^[ \t]*(?:(?:import|from|require\w*|include)\b[^\n({]*(?:[({][^)}]*[)}])?|(?:export|module\.exports =) *\{[^}]*\}"
    r"|export default \w+;?$|(?:const|let|var) (?:\{[^}]*\}|\w+) = require\().*",
    re.MULTILINE,
)
_BEFORE_A_KEY = tuple(opening + quote for opening in ("[", ".get(", ".fetch(") for quote in "\"'")
_PLAIN_TEXT = re.compile(r"""(["'`])[^"'`]*\1""")


@dataclass(frozen=True)
class Brackets:
    start: int
    end: int  # where the closing one stands
    parent: int | None  # where the enclosing pair starts


class Source:
    """`code` is the text with comments blanked, and `bare` with strings blanked too. All three line up."""

    def __init__(self, file: File) -> None:
        self.file, self.family = file, file.language.family
        self.text = re.sub(r"\r\n?", "\n", file.content.decode("utf-8-sig", errors="replace"))
        self.code = file.language.tokens.sub(lambda t: _blank(t[0]) if t["comment"] is not None else t[0], self.text)
        self.bare = file.language.tokens.sub(_without_text, self.text)

    def literals(self, value: str) -> Iterator[tuple[int, int]]:
        """Where `value` is a whole string or a Ruby symbol, or in settings any whole value."""
        for found in re.finditer(rf"{re.escape(value)}(?![\w-])", self.code):
            start, end = found.span()
            before = self.code[start - 1 : start]
            if before in ('"', "'", "`") and self.bare[start - 1] == self.bare[end : end + 1] == before:
                yield start - 1, end + 1
            elif self.family == "ruby" and self.bare[start - 1 : end] == f":{value}":
                yield start - 1, end
            elif self.family == "settings" and before in " \n=[" and self.bare[start:end] == value:
                yield start, end

    def words(self, name: str) -> Iterator[tuple[int, int]]:
        """Where `name` is an identifier, or a key that is looked up."""
        for found in re.finditer(rf"{re.escape(name)}(?![\w$])", self.code):
            start, end = found.span()
            if self.bare[start:end] == name and not re.match(r"[\w$]", self.bare[start - 1 : start]):
                yield start, end
            elif self.bare.endswith(_BEFORE_A_KEY, 0, start) and self.bare[end : end + 1] in "\"'":
                yield start - 1, end + 1

    def before(self, place: int) -> str:
        return self.code[max(place - NEARBY, 0) : place]

    def line_number(self, place: int) -> int:
        return self.text.count("\n", 0, place) + 1

    def line(self, place: int) -> tuple[int, int]:
        end = self.text.find("\n", place)
        return self.text.rfind("\n", 0, place) + 1, len(self.text) if end < 0 else end

    def around(self, place: int) -> Iterator[Brackets]:
        """From the innermost pair outwards."""
        index = bisect_right(self._openings, place - 1) - 1
        start = self._openings[index] if index >= 0 else None
        while start is not None:
            pair = self.brackets[start]
            if pair.end >= place:
                yield pair
            start = pair.parent

    def arguments(self, start: int, end: int) -> list[tuple[int, int]]:
        """The stretches between commas that no inner bracket holds."""
        cuts, place = [start - 1], start
        for found in re.compile(r"[,(\[{]").finditer(self.bare, start, end):
            if found.start() >= place and found[0] == ",":
                cuts.append(found.start())
            elif found.start() >= place:
                place = self.brackets[found.start()].end
        return [(after + 1, until) for after, until in zip(cuts, [*cuts[1:], end], strict=True)]

    def scopes_at(self, place: int) -> list[Scope]:
        """The outermost first."""
        return [scope for scope in self.scopes if scope.start <= place < scope.end]

    def function_at(self, place: int) -> Scope | None:
        return next((scope for scope in reversed(self.scopes_at(place)) if scope.is_function), None)

    @cached_property
    def scopes(self) -> list[Scope]:
        return find_scopes(self.bare, self.file.language.name)

    @cached_property
    def imports(self) -> list[tuple[int, int]]:
        """And exports of names that are defined elsewhere."""
        return [found.span() for found in _IMPORT.finditer(self.bare)]

    @cached_property
    def imported(self) -> set[str]:
        """Every module and name that those lines mention."""
        return {word for start, end in self.imports for word in re.findall(r"[\w$-]+", self.code[start:end])}

    @cached_property
    def brackets(self) -> dict[int, Brackets]:
        pairs: dict[int, Brackets] = {}
        stack: list[int] = []
        for found in _BRACKET.finditer(self.bare):
            place = found.start()
            if found[0] in "([{":
                pairs[place] = Brackets(place, len(self.bare), stack[-1] if stack else None)
                stack.append(place)
            elif stack and self.bare[stack[-1]] + found[0] in ("()", "[]", "{}"):  # markup holds strays, as in :)
                start = stack.pop()
                pairs[start] = Brackets(start, place, pairs[start].parent)
        return pairs

    @cached_property
    def _openings(self) -> list[int]:
        return list(self.brackets)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n")) if "\n" in text else " " * len(text)


def _without_text(token: re.Match[str]) -> str:
    """The quotes stay, and so does the code inside a template."""
    text = token[0]
    if token["comment"] is not None:
        return _blank(text)
    blanked = text[0] + _blank(text[1:-1]) + (" " if "\n" in text else text[-1])
    is_formatted = token.string[token.start() - 1 : token.start()] == "f"
    for inner in _INTERPOLATION.finditer(text) if "{" in text else ():
        if not (is_formatted or text[inner.start() - 1] in "$#"):
            continue
        code = _PLAIN_TEXT.sub(lambda quoted: quoted[1] + _blank(quoted[0][1:-1]) + quoted[1], inner[0])
        blanked = blanked[: inner.start()] + code + blanked[inner.end() :]
    return blanked
