"""Finding a column by the name that a person typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# What people label a row of totals with, in lower case.
SUMMARY_WORDS = (
    r"((grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|overall|average|mean)( ?:.*| \(.*| (for |of )?\w+)?"
    r"|.+ (sub)?total"
)


def folded(name: str) -> str:
    """`User ID`, `user-id` and `user_id` are one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFC", name)).casefold()


def loosely(label: str) -> str:
    """`Control` is `control`, and `0.0`, as pandas writes a column with a gap, is `0`."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", label).casefold()


def matches(name: str, header: Sequence[str]) -> list[int]:
    """Where `name` stands in a header: exactly, or failing that with other letter case and spacing."""
    exact = [index for index, column in enumerate(header) if column == name]
    return exact or [index for index, column in enumerate(header) if column and folded(column) == folded(name)]


def as_known(name: str, known: Iterable[str]) -> str:
    """What a typed name means: the only known one that is spelled alike, or else itself."""
    alike = [candidate for candidate in known if loosely(candidate) == loosely(name)]
    return alike[0] if len(alike) == 1 else name
