"""Follow a flag's name from where it is written to where the SDK is asked for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from truelift.errors import TrueliftError
from truelift.reviewing.code import layers
from truelift.reviewing.code.calls import Call, Reader, call_at, calls_on, sdk_reader
from truelift.reviewing.code.checkouts import Checkouts, File, holding, printable
from truelift.reviewing.code.excerpts import excerpt
from truelift.reviewing.code.names import (
    ABOUT_FLAGS,
    Definition,
    defined_as,
    is_in_an_import,
    is_named_after,
    members_named,
    renamed_as,
)
from truelift.reviewing.code.platforms import Platforms
from truelift.reviewing.code.source import Source
from truelift.reviewing.code.uses import Use, Uses
from truelift.reviewing.code.wrappers import Wrappers
from truelift.reviewing.names import name_key
from truelift.reviewing.records import CallSite, CodeScan, Flag, Mention
from truelift.wording import words_of

_LONGEST_TRAIL = 6  # of constants and helpers
_HELPER_LINES = 12
_MOST_UNFOLLOWED = 20
_NAME_AMONG = 3  # the SDKs take a context and a user before the name, at most
_ALSO_ORDINARY = {"feature", "features", "gate", "layer", "layers", "variant", "toggle", "treatment"}
_READS_A_FLAG = ABOUT_FLAGS - {"test", "tests"} | {"enabled", "active", "variation", "assignment", "bucket", "config"}


@dataclass(frozen=True)
class _Trail:
    """How a place came to stand for the flag or its layer."""

    value: str
    is_layer: bool = False
    via: tuple[str, ...] = ()

    def then(self, *names: str) -> "_Trail":
        return replace(self, via=(*self.via, *names))


def scan(found: Checkouts, flag: Flag) -> CodeScan:
    if not flag.name.strip():
        raise TrueliftError("The code cannot be scanned for a flag with no name. Give the experiment's id.")
    search = _Search(found.files, flag)
    for trail in [_Trail(flag.name), *([_Trail(flag.layer, is_layer=True)] if flag.layer else [])]:
        search.begin(trail)
    return CodeScan(
        flag=flag,
        checkouts=found.names,
        files=len(found.files),
        sites=[search.sites[key] for key in sorted(search.sites)],
        unfollowed=[search.loose[key] for key in sorted(search.loose.keys() - search.sites.keys())][:_MOST_UNFOLLOWED],
        unread=found.unread,
    )


class _Search:
    def __init__(self, files: list[File], flag: Flag) -> None:
        self._files, self._flag, self._source_of = files, flag, cache(Source)
        self._wrappers, self._platforms = Wrappers(files, self._source_of), Platforms(files)
        self._uses = Uses(files, self._source_of)
        self._followed: set[tuple[Definition, bool, Reader | None]] = set()
        self.sites: dict[tuple[str, str, int], CallSite] = {}
        self.loose: dict[tuple[str, str, int], Mention] = {}

    def begin(self, trail: _Trail) -> None:
        for source in map(self._source_of, filter(_naming(trail.value), holding(trail.value, self._files))):
            for start, end in source.literals(trail.value):
                self._visit(source, start, end, trail)
        for name in dict.fromkeys([trail.value, trail.value.upper()]):
            for source in map(self._source_of, filter(_has_an_enum, holding(name, self._files))):
                for member in members_named(name, source):
                    self._follow(member, trail)

    def _follow(self, definition: Definition, trail: _Trail) -> None:
        for use in self._new_uses(definition, trail):
            self._visit(*use, trail.then(definition.name))

    def _visit(self, source: Source, start: int, end: int, trail: _Trail) -> None:
        """One expression that holds the name: it is read here, given another name, or neither."""
        is_code = source.family not in ("settings", "other")
        calls = list(calls_on(source, start, end)) if source.family != "settings" else []
        for call in calls if is_code else ():
            if (reader := self._wrappers.reader(call)) and _takes_as_name(call, start):
                return self._read(call, reader, trail.then(*reader.via))
        definitions = renamed_as(source, end) or defined_as(source, start, end)
        for definition in definitions:
            self._follow(definition, trail)
        # Such as a list or a branch of a condition: the name goes somewhere, though to no call.
        is_adrift = not (calls or trail.via)
        may_be_read = any(not _READS_A_FLAG.isdisjoint(words_of(call.name)) for call in calls)
        if not trail.is_layer and (not is_code or (not definitions and (may_be_read or is_adrift))):
            self._note(source, start)
        return None

    def _new_uses(self, definition: Definition, trail: _Trail, reader: Reader | None = None) -> list[Use]:
        """Each definition is followed once, so that names which lead to each other end."""
        key = definition, trail.is_layer, reader and replace(reader, via=())
        if key in self._followed or len(trail.via) > _LONGEST_TRAIL:
            return []
        self._followed.add(key)
        return self._uses.of(definition, trail.value)

    def _calls_of(self, helper: Definition, trail: _Trail, reader: Reader) -> list[Call]:
        uses = self._new_uses(helper, trail, reader)
        return [call_at(source, start, end) for source, start, end in uses if not is_in_an_import(source, start)]

    def _read(self, call: Call, reader: Reader, trail: _Trail) -> None:
        if not trail.is_layer:
            if reader.kind != "layer" or reader.via:
                self._check(call, reader, trail)
        elif reader.kind == "manual_log":
            self._check(call, reader, trail)
        elif reader.kind == "layer" or reader.via:
            self._read_layer(call, reader, trail)

    def _read_layer(self, fetch: Call, reader: Reader, trail: _Trail) -> None:
        in_layer = _Trail(self._flag.name, via=(*trail.via, f"layer {trail.value}"))
        for read, parameter in layers.parameter_reads(fetch, self._flag.parameters):
            self._check(read, reader, in_layer.then(f"parameter {parameter}"))
        if reads := layers.all_reads(fetch):
            for read in reads:
                if not self._flag.parameters:
                    self._check(read, reader, in_layer)
                elif layers.has_unknown_key(read):
                    self._note(read.source, read.start)
        elif helper := self._helper_around(fetch, trail):
            for call in self._calls_of(helper, trail, reader):
                self._read_layer(call, reader, trail.then(helper.name))
        elif not reader.via:
            self._note(fetch.source, fetch.start)

    def _check(self, call: Call, reader: Reader, trail: _Trail) -> None:
        """A helper's place says nothing of where the flag is checked, so its callers are listed too."""
        source, helper = call.source, self._helper_around(call, trail)
        role = "manual_log" if reader.kind == "manual_log" else "helper" if helper else "check"
        site = CallSite(
            **self._mention(source, call.start),
            logs_exposure=reader.logs,
            role=role,
            language=source.file.language.name,
            runs_on=self._platforms.of(source.file),
            scope=[name for scope in source.scopes_at(call.start) for name in (scope.receiver, scope.name) if name],
            via=list(trail.via),
        )
        self.sites.setdefault((site.checkout, site.file, site.line), site)
        for caller in self._calls_of(helper, trail, reader) if helper else ():
            self._check(caller, reader, trail.then(caller.name))

    def _helper_around(self, call: Call, trail: _Trail) -> Definition | None:
        """A short function that lies among the code about flags, or is named like it and has callers."""
        source = call.source
        function = source.function_at(call.start)
        if not function or source.bare.count("\n", function.start, function.end) > _HELPER_LINES:
            return None
        helper = Definition(function.name, source, function.start)
        home = {*words_of(source.file.stem), *words_of(helper.type or ""), *source.file.folder.split("/")[-1:]}
        if home & (ABOUT_FLAGS - _ALSO_ORDINARY) or name_key(source.file.stem) in ("features", "gates", "layers"):
            return helper
        words = words_of(function.name)
        asks_for_it = is_named_after(function.name, trail.value) and words[0] in ("is", "use", "get", "in", "should")
        sounds_like_one = asks_for_it or not ABOUT_FLAGS.isdisjoint(words) or "enabled" in words
        return helper if sounds_like_one and self._uses.of(helper, trail.value) else None

    def _note(self, source: Source, place: int) -> None:
        mention = Mention(**self._mention(source, place))
        self.loose[mention.checkout, mention.file, mention.line] = mention

    def _mention(self, source: Source, place: int) -> dict[str, Any]:
        known = [self._flag.name, *filter(None, [self._flag.layer]), *self._flag.parameters]
        file, code = source.file, excerpt(source, place, known)
        return {
            "checkout": file.checkout,
            "file": printable(file.path),
            "line": source.line_number(place),
            "code": code,
        }


def _naming(value: str) -> Callable[[File], bool]:
    """A quick look, since a flag's name may be an everyday word."""
    name = re.escape(value.encode(errors="replace"))
    as_text = re.compile(name + rb"""(?<=["'`:]""" + name + rb")(?![\w-])")
    return lambda file: file.language.family == "settings" or bool(as_text.search(file.content))


def _has_an_enum(file: File) -> bool:
    return b"enum " in file.content or b"Enum):" in file.content


def _takes_as_name(call: Call, place: int) -> bool:
    """In `checkGate({custom: "name"}, "other")` it is not the flag that is asked for."""
    if not sdk_reader(call.name) or call.opening > place:
        return True
    return any(
        start <= place < end and "{" not in call.source.bare[start:place] for start, end in call.arguments[:_NAME_AMONG]
    )
