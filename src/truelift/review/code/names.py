"""The names that code gives to a flag, and which definition a use of a name means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from truelift.review.code.calls import qualifier
from truelift.review.code.source import Source

# The words that any flag's code may hold.
ABOUT_FLAGS = frozenset(
    {"experiment", "experiments", "exp", "flag", "flags", "feature", "features", "gate", "gates", "statsig", "ab"}
    | {"abtest", "test", "tests", "variant", "toggle", "toggles", "layer", "layers", "experimentation", "treatment"}
)
_FILLER = ABOUT_FLAGS | {"name", "key", "id", "value", "raw", "new", "is", "get", "use", "enabled", "on", "in", "the"}
_FIELDS = ("name", "key", "id", "experiment", "experimentName", "experiment_name", "flag", "rawValue", "value")
_WRAPPED = r"(?:(?:new +|const +)?[A-Z][\w.:]*(?:<[\w<>?, ]*>)?\(\s*(?:\w+ *[:=] *)?|(?:Object\.)?freeze\()?"
_VALUE = rf"\s*\(?\s*{_WRAPPED}(?:\w+(?:\.|::))*$"
_DEFINITIONS = [
    re.compile(pattern + _VALUE)
    for pattern in (
        r"\b(?:object|class) +(\w+) *:",  # object Checkout : Experiment("...")
        r"\bcase +\.(\w+) *:\s*(?:return\b)?",
        r"(?<![\w$])(\w+) *->",
        r"\b(?:val|var|let|const|get) +([\w$]+)(?: *: *[\w.<>\[\]?| ]+?| +[\w.]+)?(?:\s*get\(\))? *(?:=>|=)",
        r"(?:^|\n) *([\w$]+)(?: *: *[\w.\[\]| ]+| +string) *=",
        r"""(?<![\w$])([\w$]+)["']? *(?::=|=>|\|\|=|=|:(?!:))""",
    )
]
_ENUM_ENTRY = re.compile(r"(?:^|[\n,{]) *(\w+)\(\s*(?:\w+ *[:=] *)?$")
_RETURNED = re.compile(r"(?:\breturn|=>|=|\{|\n) *(?:\w+(?:\.|::))*$")
_VALUE_ENDS = re.compile(r"(?:\.(?:freeze|to_s|to_sym|rawValue|value|name|key))?(?: +as +\w+)? *(?:[,;)}\n]|\Z)")


@dataclass(frozen=True)
class Definition:
    """A constant, an enum's member, a key of a table or a function."""

    name: str
    source: Source
    place: int

    @property
    def owners(self) -> set[str]:
        """What may stand before the name and a dot, folded."""
        scopes, file = self.source.scopes_at(self.place), self.source.file
        types = [scope.receiver if scope.is_function else scope.name for scope in scopes]
        return {folded(name) for name in (*types, file.stem, file.folder.rpartition("/")[2]) if name}

    @property
    def type(self) -> str | None:
        types = (scope for scope in self.source.scopes_at(self.place) if scope.start < self.place)
        return next((scope.name for scope in reversed(list(types)) if not scope.is_function), None)

    @property
    def reach(self) -> tuple[int, int] | None:
        """For a local variable, the part of the file that can use it."""
        functions = [s for s in self.source.scopes_at(self.place) if s.is_function and s.start < self.place]
        is_field = self.source.before(self.place).endswith(("self.", "this.", "@"))
        is_case = re.search(r"\bcase +\.$", self.source.before(self.place)) or self._is_before(r" *->")
        return (self.place, functions[-1].end) if functions and not (is_field or is_case) else None

    def _is_before(self, pattern: str) -> bool:
        return bool(re.compile(pattern).match(self.source.bare, self.place + len(self.name)))


_Defined = TypeVar("_Defined", bound=Definition)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_named_after(name: str, flag: str) -> bool:
    """Whether a name is unlikely to be in use for anything else."""
    return any(len(word) > 2 and word in words_of(flag) for word in set(words_of(name)) - _FILLER)


def defined_as(source: Source, start: int, end: int) -> list[Definition]:
    """The names that the expression from `start` to `end` is given."""
    before, scopes = source.before(start), source.scopes_at(start)
    offset = start - len(before)
    if not _VALUE_ENDS.match(source.code, end):
        return []
    entry = _ENUM_ENTRY.search(before) if scopes and scopes[-1].is_enum else None
    found = entry or next(filter(None, (pattern.search(before) for pattern in _DEFINITIONS)), None)
    if found and not _is_an_argument(source, offset + found.start(1)):
        named = Definition(found[1], source, offset + found.start(1))
        # In `CHECKOUT = {name: "..."}` the whole table stands for the flag.
        is_field = named.name in _FIELDS and scopes and not scopes[-1].is_function
        return [named, *([Definition(scopes[-1].name, source, scopes[-1].start)] if is_field else [])]
    function = source.function_at(start)
    if function and _RETURNED.search(before) and source.text.count("\n", function.start, start) <= 2:
        return [Definition(function.name, source, function.start)]
    return []


def renamed_as(source: Source, end: int) -> list[Definition]:
    """`import {NAME as OTHER}`."""
    found = re.compile(r" +as +(?!const\b|string\b)([\w$]+)").match(source.bare, end)
    return [Definition(found[1], source, found.start(1))] if found and is_in_an_import(source, end) else []


def is_in_an_import(source: Source, place: int) -> bool:
    return any(start <= place < end for start, end in source.imports)


def definitions_of(name: str, source: Source) -> list[Definition]:
    """Every place that gives `name` a value, whatever the value."""
    assigned = re.compile(r"""["']?(?: *: *[\w.<>\[\]?| ]+?| +string)? *(?::=|=(?!=))|["']?: *["']|\(\s*["']""")
    places = (found for found in re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", source.code))
    return [
        Definition(name, source, found.start())
        for found in places
        if assigned.match(source.code, found.end()) and not _is_an_argument(source, found.start())
    ]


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
    imports = " ".join(source.code[start:end] for start, end in source.imports)
    module = ours.folder.rpartition("/")[2] if ours.stem in ("index", "__init__") else ours.stem
    is_imported = bool(re.search(rf"(?<![\w$]){re.escape(module)}(?![\w$])", imports))
    is_beside = (ours.root, ours.folder) == (theirs.root, theirs.folder)
    nearness = 3 if ours is theirs else 2 if is_imported else 1 if is_beside else 0.5 if ours.root == theirs.root else 0
    if not before:
        is_inside = defined.type in [scope.name for scope in source.scopes_at(start)]
        return nearness + is_inside if nearness >= 1 else 0
    if folded(before) in defined.owners:
        return 4 + nearness
    if before[0].isupper() and not re.search(rf"(?:\bas|import) +{re.escape(before)}\b", imports):
        return -1  # another type's member
    return 1 if is_imported or ours is theirs or (defined.type and defined.type in source.bare) else 0


def _is_an_argument(source: Source, place: int) -> bool:
    """A keyword argument is no definition. Go's `const (...)` holds nothing else."""
    pair = next(source.around(place), None)
    if not pair or source.bare[pair.start] != "(":
        return False
    return not source.before(pair.start).rstrip().endswith(("const", "var"))
