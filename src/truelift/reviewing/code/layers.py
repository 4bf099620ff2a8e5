"""Fetching a layer logs nothing and is no check: reading one of the experiment's parameters from it is."""

import re
from collections.abc import Iterator, Sequence

from truelift.reviewing.code.calls import Call, calls_on, calls_within, qualifier
from truelift.reviewing.code.names import defined_as
from truelift.reviewing.code.source import Source
from truelift.reviewing.names import name_key

_GETS = re.compile(r"(?i)_?(?:get|value|fetch)\w*")
_ASSIGNED = re.compile(r"(?:([\w$]+)(?: *: *[\w?]+)?|\{[^{}]*\}) *(?::=|\|\|=|=|by lazy \{)\s*[\w$ .?!:@()]*$")


def parameter_reads(fetch: Call, parameters: Sequence[str]) -> list[tuple[Call, str]]:
    """The calls that get one of `parameters` from the fetched layer, or are themselves given one."""
    source = fetch.source
    reads = []
    for parameter in parameters:
        for start, end in _places(source, parameter):
            calls = calls_on(source, start, end)
            if read := next((call for call in calls if call.start == fetch.start or _is_on(call, fetch)), None):
                reads.append((read, parameter))
    return reads


def all_reads(fetch: Call) -> list[Call]:
    return [call for call in calls_within(fetch.source, 0, len(fetch.source.bare)) if _is_on(call, fetch)]


def has_unknown_key(read: Call) -> bool:
    start, end = read.arguments[0]
    return not re.search(r"""["'`]""", read.source.bare[start:end])


def _places(source: Source, parameter: str) -> Iterator[tuple[int, int]]:
    """Its name as text, as a constant of this file, or as a constant that is spelled like it."""
    key = name_key(parameter)
    names = {word for word in set(re.findall(r"\w+", source.bare)) if key in name_key(word)}
    for start, end in source.literals(parameter):
        yield start, end
        names |= {definition.name for definition in defined_as(source, start, end)}
    for name in sorted(names):
        is_constant = name[0].isupper() or re.search(rf"\.{name}\b|\b{name}\b[^\n=]*= *[\"']", source.bare)
        yield from source.words(name) if is_constant else ()


def _is_on(call: Call, fetch: Call) -> bool:
    source = call.source
    if call.start == fetch.start or not _GETS.fullmatch(call.name):
        return False
    if fetch.end < call.start and re.fullmatch(r"\)?[\s?!)]*\.\s*", source.bare[fetch.end : call.start]):
        return True
    if not (assigned := _ASSIGNED.search(source.bare[max(fetch.start - 200, 0) : fetch.start])):
        return False
    function = source.function_at(fetch.start)
    is_field = re.search(rf"(?:self\.|this\.|@){re.escape(assigned[1] or '')}\b", assigned.string)
    in_reach = is_field or not function or fetch.start < call.start < function.end
    receiver = qualifier(source, call.start)
    is_taken_apart = not assigned[1] and re.search(rf"\b{re.escape(receiver or call.name)}\b", assigned[0])
    return bool(in_reach and (is_taken_apart or (assigned[1] and receiver == assigned[1])))
