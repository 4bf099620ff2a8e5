"""The calls that a place in the code is part of, and what the SDK's own methods do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from truelift.reviewing.code.source import NEARBY, Source

Kind = Literal["experiment", "layer", "manual_log"]

# Without underscores and in lower case, one list serves every SDK.
_SDK_METHOD = re.compile(
    r"(?:(?P<experiment>checkgate|(?:get|use)(?:experiment|featuregate)|usegate(?:value)?)|(?P<layer>(?:get|use)layer)"
    r"|(?P<manual_log>manuallylog(?:experiment|gate|featuregate|layerparam(?:eter)?)exposure))"
    r"(?:sync|async|withoptions|(?P<silent>withexposureloggingdisabled))*"
)
_SILENCED = re.compile(
    r"""(?i)disable_?(?:exposure_?log|log_?exposure)\w*["']?\s*(?::|=>|=|\()\s*true"""
    r"|(?<!disable)(?<!disable_)(?:log|track)_?exposures?\s*[:=]\s*false"
)
_NAME = r"[\w$]+[?!]?"
_CALLEE = re.compile(rf"(?<![\w$])({_NAME})(?:<[^()\n]*>)?(?:\?\.)? *$")
_MEMBER = re.compile(rf"\]?\s*[?!&]?\.({_NAME})")
_TAG = re.compile(r"<(?:\w+\.)?([A-Z]\w*)\s(?:[^<>]*\s)?\w+=\{?[\w.]*$")
_COMMAND = re.compile(rf"(?<![\w$:@])({_NAME}) +(?=[\w@:\"'])")
_ENDS_A_COMMAND = re.compile(r"(?<![,\\\s]) *\n|;|&&|\|\|| \? |\b(?:if|unless|and|or|do|then)\b")
_KEYWORDS = frozenset({"if", "elif", "elsif", "unless", "while", "return", "and", "or", "not", "in", "when", "const"})
_KEYWORDS |= {"var", "switch", "await", "case", "for", "then", "do", "else", "import"}
_QUALIFIER = re.compile(r"(?<![\w$])([\w$]+)(?:\(\))?\s*(?:[?!&]?\.|::|(?:\[|\.get\(|\.fetch\():?)\s*$")
_LEVELS = 3  # of brackets around a name, as in get(user, str(FLAGS[name]))


@dataclass(frozen=True)
class Reader:
    """What calling a function with a flag's name does."""

    kind: Kind
    logs: bool
    via: tuple[str, ...] = ()


@dataclass(frozen=True)
class Call:
    source: Source
    name: str
    start: int  # where the name stands
    opening: int  # where the arguments begin
    end: int

    @property
    def arguments(self) -> list[tuple[int, int]]:
        return self.source.arguments(self.opening, self.end)

    @property
    def is_silenced(self) -> bool:
        """By an option in the call, or in a variable of this file that it is given."""
        code = self.source.code
        given = (code[start:end].strip().rpartition("=")[2].strip(" &*.") for start, end in self.arguments[1:])
        names = [re.escape(name) for name in given if re.fullmatch(r"\w*(?i:opt|expos|silent|config)\w*", name)]
        settings = (
            found[0]
            for name in names
            for found in re.finditer(rf"\b{name}(?:\.\w+|[^\n=(),]*=[^\n({{]*[({{]?)[^)}}]{{0,200}}", code)
        )
        return any(map(_SILENCED.search, [code[self.opening : self.end], *settings]))


def sdk_reader(method: str) -> Reader | None:
    if not (found := _SDK_METHOD.fullmatch(method.replace("_", "").lower())):
        return None
    kind: Kind = "layer" if found["layer"] else "manual_log" if found["manual_log"] else "experiment"
    return Reader(kind, logs=not found["silent"])


def calls_on(source: Source, start: int, end: int) -> Iterator[Call]:
    """Those that are given the expression from `start` to `end`, or are made on it. The nearest comes first."""
    if member := _MEMBER.match(source.bare, end):
        yield call_at(source, *member.span(1))
    if source.family == "js" and (tag := _search_before(_TAG, source, start)):
        yield Call(source, tag[1], tag.start(1), start, end)
    if source.family == "ruby":
        yield from _commands_before(source, start)
    for _, pair in zip(range(_LEVELS), source.around(start), strict=False):
        opening = source.bare[pair.start]
        if opening == "{" and not source.before(pair.start).rstrip().endswith(("(", ",")):
            return  # a block, not an object among the arguments
        callee = _search_before(_CALLEE, source, pair.start) if opening == "(" else None
        if callee and callee[1] not in _KEYWORDS:
            yield Call(source, callee[1], callee.start(1), pair.start + 1, pair.end)


def call_at(source: Source, start: int, end: int) -> Call:
    """The name from `start` to `end`, with its arguments if it has any."""
    name = source.bare[start:end]
    if opening := re.compile(r"(?:<[^()\n]*>)? *\(").match(source.bare, end):
        return Call(source, name, start, opening.end(), source.brackets[opening.end() - 1].end)
    rest = re.compile(r" +(?:[^\n]*,\s*\n)*[^\n]*").match(source.bare, end) if source.family == "ruby" else None
    return Call(source, name, start, end, rest.end() if rest else end)


def calls_within(source: Source, start: int, end: int) -> Iterator[Call]:
    pattern = rf"(?<![\w$]){_NAME}(?=(?:<[^()\n]*>)?\(" + (r"| +[\w@:\"'])" if source.family == "ruby" else ")")
    for found in re.compile(pattern).finditer(source.bare, start + 1, end):
        if found[0] not in _KEYWORDS:
            yield call_at(source, *found.span())


def qualifier(source: Source, start: int) -> str | None:
    """`Flags` of `Flags.NAME`, `Flags::NAME`, `Flags.shared.NAME` or `Flags["NAME"]`. `self` is none."""
    found = _search_before(_QUALIFIER, source, start)
    if found and found[1] in ("shared", "INSTANCE", "instance", "Companion", "getInstance", "new"):
        return qualifier(source, found.start(1))
    is_leading_dot = found and source.family == "swift" and (found[1] in _KEYWORDS or "\n" in found[0])
    return found[1] if found and not is_leading_dot and found[1] not in ("self", "Self", "this", "cls") else None


def _commands_before(source: Source, start: int) -> Iterator[Call]:
    """Ruby's `check_gate user, "name"`."""
    pair, earliest = next(source.around(start), None), max(start - NEARBY, 0)
    begins = max([earliest, *(end.end() for end in _ENDS_A_COMMAND.finditer(source.bare, earliest, start))])
    for found in reversed(list(_COMMAND.finditer(source.bare, begins, start + 1))):
        if found[1] not in _KEYWORDS and next(source.around(found.start()), None) == pair:
            yield call_at(source, *found.span(1))


def _search_before(pattern: re.Pattern[str], source: Source, place: int) -> re.Match[str] | None:
    return pattern.search(source.bare, max(place - NEARBY, 0), place)
