"""Statsig's replies from files, each recognised by its shape."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from truelift.documents import validated
from truelift.errors import TrueliftError, listing, quoted
from truelift.reviewing.services.saved import read_reply, unwrapped
from truelift.reviewing.services.statsig.shapes import Experiment, Exposures, Gate, Group, Pulse, has_field, payload

_SEGMENT_TYPES = ("rule_based", "id_list", "analysis_list", "user_store_id_list")


def read_replies(paths: Iterable[str | Path]) -> dict[str, Any]:
    """What `fetch` gives, from JSON files or folders of them."""
    replies: dict[str, Any] = {"exposures": None, "results": {}, "gates": {}, "segments": {}, "failures": {}}
    pulses = []
    for path in _files(paths):
        for data in _parts(read_reply(path)):
            if has_field(data, "experiment") and has_field(data, "failures"):
                replies |= data
            elif has_field(data, "groups"):
                if replies.setdefault("experiment", data).get("id") != data.get("id"):
                    raise TrueliftError(f"{path} holds a second experiment. Give the replies on one only.")
            elif has_field(data, "primaryMetrics", "secondaryMetrics"):
                pulses.append((path, data))
            else:
                _file_away(replies, path, data)
    if "experiment" not in replies:
        raise TrueliftError("No Statsig file holds the experiment's details, with its groups. Add that reply.")
    for path, data in pulses:
        group = _group_of(path, validated(Pulse, data, path), replies)
        if replies["results"].setdefault(group.key, data) != data:
            raise TrueliftError(f"{path} is a second set of results for {quoted(group.name)}. Keep one.")
    return replies


def _files(paths: Iterable[str | Path]) -> list[Path]:
    return [file for path in map(Path, paths) for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]


def _parts(reply: Any) -> Iterator[Any]:
    """A file may hold a list of replies."""
    data = payload(unwrapped(reply))
    if isinstance(data, list) and not _is_exposures(data):
        for item in data:
            yield from _parts(item)
    else:
        yield data


def _is_exposures(data: Any) -> bool:
    return isinstance(data, list) and all(has_field(item, "groupID", "groupName") for item in data)


def _file_away(replies: dict[str, Any], path: Path, data: Any) -> None:
    if _is_exposures(data):
        replies["exposures"] = data or replies["exposures"]
    elif has_field(data, "rules", "isEnabled"):
        gate = validated(Gate, data, path)
        replies["segments" if gate.type in _SEGMENT_TYPES else "gates"][gate.id or path.stem] = data
    elif not has_field(data, "isImplicitLayer"):  # a layer adds nothing to what the experiment says of it
        raise TrueliftError(
            f"{path} is not a Statsig experiment, its results, its cumulative exposures, a gate or a segment. "
            "Save the reply unchanged, or leave the file out."
        )


def _group_of(path: Path, pulse: Pulse, replies: dict[str, Any]) -> Group:
    """The reply does not say whose results it holds. The file's name or its count of units must."""
    groups = validated(Experiment, replies["experiment"], "The Statsig experiment").treatments
    if len(groups) == 1:
        return groups[0]
    stem = _words(path.stem)
    labels = [(_words(label), group) for group in groups for label in (group.name, group.id) if _words(label).strip()]
    named = [(label, group) for label, group in labels if label in stem]
    # "Test" is part of "Test 2", so only the fullest match counts.
    by_name = {group.key: group for label, group in named if not any(label in o != label for o, _ in named)}
    exposures = validated(Exposures, {"groups": replies["exposures"]}, "The Statsig exposures")
    units = {row.test_units for row in pulse.rows}
    by_units = [group for group in groups if (series := exposures.of(group)) and series.up_to(pulse.ds) in units]
    for matches in (list(by_name.values()), by_units):
        if len(matches) == 1:
            return matches[0]
    raise TrueliftError(
        f"{path} does not say which group its results are of. Put the group's name in the file's name: "
        f"{listing(group.name for group in groups)}."
    )


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "
