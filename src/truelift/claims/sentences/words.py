"""Text as words and signs, and the stems under which different spellings of a name meet."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from truelift.claims.quantities import Quantity

# Hyphens and underscores inside a name, full stops and quotes say nothing, and match no branch.
_ATOM = re.compile(
    r"""[^\W\d_]+(?:'[^\W\d_]+)? | \d+(?:\.\d+)* | -{1,2}> | => | \+/?- | -- | \.\.+
      | (?<!\w)- | -(?!\w) | [^\w\s."'*`-]""",
    re.VERBOSE,
)
_SAME_STEM = {
    "convert": "conversion conversions converter converters cvr conv cr",
    "retain": "retention ret",
    "purchas": "buy buys bought buying buyer buyers purchaser purchasers",
    "revenu": "rev arpu rpu",
    "cancel": "cancellation cancellations cancelled",
    "subscrib": "subscription subscriptions",
    "unsubscrib": "unsub unsubs",
    "spend": "spent",
    "day": "d",
    "week": "w wk",
    "month": "m",
    "averag": "avg mean",
    "50": "median",
    "1": "one",
    "7": "seven",
    "14": "fourteen",
    "30": "thirty",
}
_STEMS = {word: root for root, words in _SAME_STEM.items() for word in words.split()}
_SUFFIX = re.compile(r"(?<=\w{3})(?:ions?|ings?|ments?|ed|es|e|(?<!s)s)$")


class Atom(NamedTuple):
    word: str  # in lower case
    span: tuple[int, int]
    quantity: Quantity | None = None


def words(text: str, start: int = 0, end: int | None = None) -> Iterator[Atom]:
    for match in _ATOM.finditer(text, start, len(text) if end is None else end):
        word = match[0].lower()
        yield Atom(
            "not" if word.endswith("n't") else "will" if word.endswith("'ll") else word.partition("'")[0], match.span()
        )


@lru_cache(maxsize=2_000)
def spelled(text: str) -> tuple[str, ...]:
    return tuple(atom.word for atom in words(text))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return _STEMS.get(word) or _SUFFIX.sub("", re.sub(r"(?<=\w{3})ies$", "y", word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in spelled(text)]
