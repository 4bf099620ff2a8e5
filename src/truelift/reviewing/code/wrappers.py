"""In-house functions that pass a flag's name on to the SDK."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from truelift.reviewing.code.calls import Call, Reader, calls_within, sdk_reader
from truelift.reviewing.code.checkouts import File, holding
from truelift.reviewing.code.names import Definition, meant
from truelift.reviewing.code.scopes import Scope
from truelift.reviewing.code.source import Source

_DEEPEST = 3  # wrappers of wrappers
_MOST_NAMESAKES = 50
# A wrapper's file has one of these in its text, less a first letter of either case, or is named like it.
_IN_TEXT = (b"tatsig", b"heckGate", b"heck_gate", b"seGate", b"eatureFlag", b"eature_flag", b"Layer(")
_EXPERIMENT = re.compile(rb"xperiment(?!al)")
_IN_PATH = re.compile(r"(?i)(?:flag|feature|toggle|variant|gate|layer|ab_?test)[^/]*(?:/[^/]*)?$")
_FIXED_NAME = re.compile(r"""(?:\w+ *[:=] *)?(?:(["'`])[^{#$]*\1|[:.]\w+|(?:\w+(?:\.|::))*[A-Z][A-Z_\d]{2,}\b[.\w]*)""")


@dataclass(frozen=True)
class _Function(Definition):
    scope: Scope


class Wrappers:
    def __init__(self, files: Sequence[File], source_of: Callable[[File], Source]) -> None:
        self._source_of = source_of
        self._of_family = cache(lambda family: [file for file in files if file.language.family == family])
        self._about_flags = cache(_is_about_flags)
        self._functions: dict[tuple[str, str], list[_Function]] = {}
        self._readers: dict[tuple[_Function, int], Reader | None] = {}

    def reader(self, call: Call, depth: int = 0) -> Reader | None:
        """What a call does with the name of a flag, if anything."""
        name = _as_exported(call)
        own = sdk_reader(name)
        # The SDK's names are taken for wrappers too, and such a wrapper may turn the logging off.
        found = (self._wrapped(call, name, depth, must_be_sure=bool(own)) if depth < _DEEPEST else None) or own
        return replace(found, logs=False) if found and call.is_silenced else found

    def _wrapped(self, call: Call, name: str, depth: int, *, must_be_sure: bool) -> Reader | None:
        others = [
            function
            for function in self._named(name, call.source.family)
            if not (function.source is call.source and function.scope.start <= call.start < function.scope.end)
        ]
        functions, is_sure = meant(others, call.source, call.start)
        if not is_sure and (must_be_sure or len(name) <= len("get")):
            return None
        return next(filter(None, (self._reader_of(function, depth) for function in functions)), None)

    def _reader_of(self, function: _Function, depth: int) -> Reader | None:
        if (function, depth) not in self._readers:
            calls = calls_within(function.source, function.scope.start, function.scope.end)
            passing = (call for call in calls if _passes_on(call, function))
            readers = list(filter(None, (self.reader(call, depth + 1) for call in passing)))
            self._readers[function, depth] = _together(function.name, readers)
        return self._readers[function, depth]

    def _named(self, name: str, family: str) -> list[_Function]:
        if (name, family) not in self._functions:
            files = holding(name, self._of_family(family))
            files = files if sdk_reader(name) else filter(self._about_flags, files)  # the SDK's names say so already
            sources = [self._source_of(file) for file in files if _may_define(name, file)][:_MOST_NAMESAKES]
            self._functions[name, family] = [
                _Function(name, source, scope.start, scope)
                for source in sources
                for scope in source.scopes
                if scope.name == name and scope.is_function
            ]
        return self._functions[name, family]


def _is_about_flags(file: File) -> bool:
    content = file.content
    return bool(_IN_PATH.search(file.path) or _EXPERIMENT.search(content) or any(map(content.__contains__, _IN_TEXT)))


def _as_exported(call: Call) -> str:
    found = re.search(rf"([\w$]+) +as +{re.escape(call.name)}\b", call.source.bare[: call.start][:5000])
    return found[1] if found else call.name


def _may_define(name: str, file: File) -> bool:
    """A quick look, so that the many files which only call a function are not parsed."""
    content = file.content
    for found in re.finditer(re.escape(name.encode()) + rb"(?![\w$])(?P<after>[^\n]{0,200})", content):
        before = content[max(found.start() - 80, 0) : found.start()].rpartition(b"\n")[2]
        is_declared = re.search(rb"\b(?:def|fun|func|function|const|let|var|val|get)\b[^=(]*$|^func \(.*\) $", before)
        is_headed = re.fullmatch(rb"[\w<>\[\],?@ \t]*", before) and re.search(rb"[{(,=>)]\s*$|=>|\{", found["after"])
        if is_declared or (is_headed and not re.search(rb"\b(?:return|await|if)\b", before)):
            return True
    return False


def _passes_on(call: Call, function: _Function) -> bool:
    """Whether the call may be given the name that the function was, and so is not about one fixed flag."""
    code = function.source.code
    arguments = [code[start:end].strip() for start, end in call.arguments[:2]]
    if any(map(_FIXED_NAME.fullmatch, arguments)):
        return False
    header = re.compile(r"[^(\n]*(?:\([^)]*)?").match(code, function.scope.start + len(function.name))
    parameters = set(re.findall(r"[a-z_]\w*", header[0] if header else "")) | {"self", "this"}
    return bool(sdk_reader(call.name)) or not parameters.isdisjoint(re.findall(r"\w+", " ".join(arguments)))


def _together(name: str, readers: list[Reader]) -> Reader | None:
    """A wrapper logs if any of its calls does."""
    reads = [reader for reader in readers if reader.kind != "manual_log"] or readers
    if not reads:
        return None
    return Reader(reads[0].kind, any(reader.logs for reader in readers), (name, *reads[0].via))
