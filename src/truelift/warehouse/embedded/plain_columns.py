"""Columns of a text file that DuckDB can parse as it scans, at a third of the cost of keeping them as text."""

import re
from collections.abc import Sequence
from pathlib import Path

from truelift.warehouse.relations import Family

_SPELLINGS: dict[Family, re.Pattern[str]] = {
    "float": re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", re.ASCII | re.IGNORECASE),  # 007 may be a code
    "boolean": re.compile("true|false", re.IGNORECASE),
}
_UNDERSCORE_IN_A_NUMBER = re.compile(rb"_(?<=\d_)\d")
_BLOCK_BYTES = 2**22


def families_of(width: int, rows: Sequence[Sequence[str]]) -> tuple[Family, ...]:
    """By the first rows. A later cell that does not fit fails the scan."""
    whole = [row for row in rows if len(row) == width]
    return tuple(_family([row[place] for row in whole]) for place in range(width))


def has_underscored_numbers(path: Path) -> bool:
    """DuckDB takes 1_5 for 15, and only text would show that it did."""
    with path.open("rb") as file:
        file.readline(_BLOCK_BYTES)
        blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES), b"")
        return any(map(_UNDERSCORE_IN_A_NUMBER.search, blocks))


def _family(cells: list[str]) -> Family:
    for family, spelling in _SPELLINGS.items():
        if cells and all(map(spelling.fullmatch, cells)):
            return family
    return "text"
