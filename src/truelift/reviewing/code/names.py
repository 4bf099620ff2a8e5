"""The names that code gives to a flag, and which definition a use of a name means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from truelift.reviewing.code.calls import qualifier
from truelift.reviewing.code.source import Source
from truelift.reviewing.names import name_key
from truelift.wording import words_of

# The words that any flag's code may hold.
ABOUT_FLAGS = frozenset(
    {"experiment", "experiments", "exp", "flag", "flags", "feature", "features", "gate", "gates", "statsig", "ab"}
    | {"abtest", "test", "tests", "variant", "toggle", "toggles", "layer", "layers", "experimentation", "treatment"}
)
_FILLER = ABOUT_FLAGS | {"name", "key", "id", "value", "raw", "new", "is", "get", "use", "enabled", "on", "in", "the"}
_FIELDS = ("name", "key", "id", "experiment", "experimentname", "flag", "rawvalue", "value")
_WRAPPED = r"(?:(?:new +|const +)?[A-Z][\w.:]*(?:<[\w<>?, ]*>)?\(\s*(?:\w+ *[:=] *)?|(?:Object\.)?freeze\()?"
_VALUE = rf"\s*\(?\s*{_WRAPPED}(?:\w+(?:\.|::))*$"
_DEFINITIONS = [
    re.compile(pattern + _VALUE)
    for pattern in (
        r"\b(?:object|class) +(\w+) *:",  # object Checkout : Experiment("...")
        r"\bcase +\.(\w+) *:\s*(?:return\b)?",
        r"(?<![\w$])(\w+) *->",
        r"\w\.(\w+)(?:\]:| +to\b)",  # a map from an enum's members
        r"\[\s*\w+\.(\w+),",
        r"\b(?:val|var|let|const|get) +([\w$]+)(?: *: *[\w.<>\[\]?| ]+?)?(?:\s*get\(\))? *(?:=>|=)",
        r"(?:^|\n)[ \t]*(?:(?:public|private|static|readonly) +)*([\w$]+) *: *[\w.\[\]| ]+=",
        r"""(?<![\w$])([\w$]+)["']? *(?::=|=>|\|\|=|=|:(?!:))""",
    )
]
# NAME = getenv("NAME", "..."), or NAME = env.NAME || "..."
_DEFAULT = re.compile(
    r"(?<![\w$])([\w$]+)(?: *: *[\w.?]+)? *:?= *[\w.$]+"
    r"(?:(?:(?i:env)\w*|\.fetch|environ\.get)\([^()\n]*, *(?:default *[=:] *)?|[^\n=;,]* (?:\|\||\?\?|\?:|or) +)$"
)
_TYPED_IN_GO = re.compile(r"(?:\n\s*|\bconst +|\bvar +)(?!const\b|var\b)(\w+) +[\w.]+ *=" + _VALUE)
_ASSIGNED = re.compile(r"""["']?(?: *: *[\w.<>\[\]?| ]+?| +string)? *(?::=|=(?![=>]))|["']?: *["']""")
_ENUM_ENTRY = re.compile(r"(?:^|[\n,{])[ \t]*(\w+)\(\s*(?:\w+ *[:=] *)?$")
_RETURNED = re.compile(r"(?:\breturn|=>|=|\{|\n)[ \t]*(?:\w+(?:\.|::))*$")
_VALUE_ENDS = re.compile(r"(?:\.(?:freeze|to_s|to_sym|rawValue|value|name|key))?(?: +as +\w+)? *(?:[,;)}\]\n]|\Z)")


@dataclass(frozen=True)
class Definition:
    """A constant, an enum's member, a key of a table or a function."""

    name: str
    source: Source
    place: int

    @cached_property
    def owners(self) -> set[str]:
        """What may stand before the name and a dot, as keys."""
        scopes, file = self.source.scopes_at(self.place), self.source.file
        types = [scope.receiver if scope.is_function else scope.name for scope in scopes]
        types.append(qualifier(self.source, self.place))  # as in `[Key.NAME]: "..."`
        return {name_key(name) for name in (*types, file.stem, file.folder.rpartition("/")[2]) if name}

    @cached_property
    def type(self) -> str | None:
        types = [s.name for s in self.source.scopes_at(self.place) if s.start < self.place and not s.is_function]
        return qualifier(self.source, self.place) or (types[-1] if types else None)

    @cached_property
    def module(self) -> str:
        """What another file imports."""
        file = self.source.file
        is_whole_folder = file.stem in ("index", "__init__") or self.source.family == "go"
        return (file.folder.rpartition("/")[2] if is_whole_folder else "") or file.stem

    @cached_property
    def reach(self) -> tuple[int, int] | None:
        """For a local variable, the part of the file that can use it."""
        functions = [s for s in self.source.scopes_at(self.place) if s.is_function and s.start < self.place]
        is_field = self._lead.endswith(("self.", "this.", "@"))
        is_case = re.search(r"\bcase +\.$", self._lead) or self._is_before(r" *->")
        return (self.place, functions[-1].end) if functions and not (is_field or is_case) else None

    @cached_property
    def needs_no_type(self) -> bool:
        """Swift's `.name` stands for an enum's case wherever the type is known."""
        return self.source.family == "swift" and bool(re.search(r"\b(?:case|static let) +\.?$", self._lead))

    @cached_property
    def _lead(self) -> str:
        return self.source.before(self.place)

    def _is_before(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self.source.bare, self.place + len(self.name)))


_Defined = TypeVar("_Defined", bound=Definition)


def is_named_after(name: str, flag: str) -> bool:
    """Whether a name is unlikely to be in use for anything else."""
    return any(len(word) > 2 and word in words_of(flag) for word in set(words_of(name)) - _FILLER)


def defined_as(source: Source, start: int, end: int) -> list[Definition]:
    """The names that the expression from `start` to `end` is given."""
    before, scopes = source.before(start), source.scopes_at(start)
    offset = start - len(before)
    if not _VALUE_ENDS.match(source.code, end):
        return []
    own = [_ENUM_ENTRY] if scopes and scopes[-1].is_enum else [_TYPED_IN_GO] if source.family == "go" else []
    found = next(filter(None, (pattern.search(before) for pattern in (*own, *_DEFINITIONS, _DEFAULT))), None)
    if found and (before[: found.start(1)].endswith(".") or not _is_an_argument(source, offset + found.start(1))):
        named = Definition(found[1], source, offset + found.start(1))
        # In `CHECKOUT = {name: "..."}` the whole table stands for the flag.
        is_field = name_key(named.name) in _FIELDS and scopes and not scopes[-1].is_function
        return [named, *([Definition(scopes[-1].name, source, scopes[-1].start)] if is_field else [])]
    function = source.function_at(start)
    if function and _RETURNED.search(before) and source.text.count("\n", function.start, start) <= 2:
        return [Definition(function.name, source, function.start)]
    return []


def members_named(name: str, source: Source) -> list[Definition]:
    """Those of enums that are given no text, so that their name is their value."""
    bare = [start for start, end in source.words(name) if not re.match(r""" *[=(] *["']""", source.code[end : end + 9])]
    return [Definition(name, source, at) for at in bare if (scopes := source.scopes_at(at)) and scopes[-1].is_enum]


def renamed_as(source: Source, end: int) -> list[Definition]:
    """`import {NAME as OTHER}`."""
    found = re.compile(r" +as +(?!const\b|string\b)([\w$]+)").match(source.bare, end)
    return [Definition(found[1], source, found.start(1))] if found and is_in_an_import(source, end) else []


def is_in_an_import(source: Source, place: int) -> bool:
    return any(start <= place < end for start, end in source.imports)


def definitions_of(name: str, source: Source) -> set[Definition]:
    """Every place that gives `name` a value, whatever the value, or makes it a function or a class."""
    found = re.finditer(rf"{re.escape(name)}(?![\w$])", source.code)
    places = [one.start() for one in found if not re.match(r"[\w$]", source.code[one.start() - 1 : one.start()])]
    assigned = [at for at in places if _ASSIGNED.match(source.code, at + len(name)) and not _is_an_argument(source, at)]
    declared = [scope.start for scope in source.scopes if scope.name == name]
    return {Definition(name, source, place) for place in assigned + declared}


def meant(candidates: Sequence[_Defined], source: Source, start: int) -> tuple[list[_Defined], bool]:
    """The definitions that the name at `start` most likely means, and whether anything but the name says so."""
    scores = [(_closeness(candidate, source, start), candidate) for candidate in candidates]
    best = max((score for score, _ in scores), default=-1)
    return [candidate for score, candidate in scores if score == best >= 0], best > 0


def _closeness(defined: Definition, source: Source, start: int) -> float:
    """Below 0 where the use cannot mean the definition."""
    before, ours, theirs = qualifier(source, start), defined.source.file, source.file
    if reach := defined.reach:
        return 9 + reach[0] / reach[1] if ours is theirs and not before and reach[0] <= start < reach[1] else -1
    is_imported = defined.module in source.imported
    is_beside = (ours.root, ours.folder) == (theirs.root, theirs.folder)
    nearness = 3 if ours is theirs else 2 if is_imported else 1 if is_beside else 0.5 if ours.root == theirs.root else 0
    if not before:
        if nearness < 2 and defined.name in source.imported:
            return 0  # from another module, which may only pass it on
        is_inside = defined.type in [scope.name for scope in source.scopes_at(start)]
        return nearness + is_inside if nearness >= 1 else 0
    if name_key(before) in defined.owners:
        return 4 + nearness
    is_renamed = is_imported and re.search(rf"(?:\bas|import) +{re.escape(before)}\b", source.bare)
    if before[0].isupper() and not is_renamed and defined.source.family != "settings":
        return -1  # another type's member
    return 1 if is_imported or ours is theirs or (defined.type and defined.type in source.bare) else 0


def _is_an_argument(source: Source, place: int) -> bool:
    """A keyword argument is no definition, unlike a parameter's default and what Go's `const (...)` holds."""
    pair = next(source.around(place), None)
    if not pair or source.bare[pair.start] != "(":
        return False
    function = source.function_at(place)
    is_a_default = function and function.start + len(function.name) == pair.start
    return not (is_a_default or source.before(pair.start).rstrip().endswith(("const", "var")))
