"""Finding a column by the name that a person typed."""

import re
import unicodedata
from collections.abc import Sequence


def folded(name: str) -> str:
    """`User ID`, `user-id` and `user_id` are one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFC", name)).casefold()


def matches(name: str, header: Sequence[str]) -> list[int]:
    """Where `name` stands in a header: exactly, or failing that with other letter case and spacing."""
    exact = [index for index, column in enumerate(header) if column == name]
    return exact or [index for index, column in enumerate(header) if column and folded(column) == folded(name)]
