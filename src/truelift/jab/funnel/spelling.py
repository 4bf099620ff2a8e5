"""Telling whether two authors wrote the same thing."""

import re
import unicodedata
from collections.abc import Iterable

_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_HYPHEN_IN_A_WORD = re.compile(r"(?<=[^\W\d])[-\u2010](?=[^\W\d])")


def folded(text: str) -> str:
    """Without letter case, spacing and a final full stop. Signs and digits count: `-1` is not `1`."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()
    return _HYPHEN_IN_A_WORD.sub("", _IDLE_SPACE.sub("", " ".join(words))).rstrip(".")


def authors_by_text(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Who wrote each text, from pairs of text and author. A text keeps its first spelling."""
    spellings: dict[str, str] = {}
    authors: dict[str, dict[str, None]] = {}
    for text, author in pairs:
        authors.setdefault(spellings.setdefault(folded(text), text), {})[author] = None
    return {text: list(names) for text, names in authors.items()}
