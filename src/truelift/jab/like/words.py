"""What the names of columns and of their levels tell."""

import re
from collections.abc import Sequence

from truelift.warehouse.templates import NO
from truelift.wording import words_of


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ARMS = word_set("variant variation arm treatment treated treat group version condition bucket cell test ab")
_CONTROLS = word_set("control ctrl ctl baseline placebo holdout default original old off none untreated")


def names_an_arm(name: str) -> bool:
    words = [word for word in words_of(name) if word not in ("id", "name", "is")]
    return bool(words) and words[-1] in _ARMS and set(words) <= _ARMS | {"experiment", "exp", "assigned", "user"}


def control_of(levels: Sequence[str]) -> str | None:
    """The level that the others are compared with, if their names leave no doubt."""
    named = [level for level in levels if not _CONTROLS.isdisjoint(words_of(level))]
    if len(named) == 1:
        return named[0]
    if len(levels) == 2 and len(negative := [level for level in levels if level.lower() in NO and level != "F"]) == 1:
        return negative[0]
    ends = [re.fullmatch(r"(.*?)(\d+|(?<![A-Za-z])[A-Ea-e])", level) for level in levels]
    if all(ends) and len({found[1] for found in ends if found}) == 1:  # A and B, or gate_30 and gate_40
        return min(levels, key=lambda level: (len(level), level))
    return None
