"""One name as a spec, a platform, a write-up and a program each spell it."""

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate

from truelift.spec.review import Term
from truelift.warehouse.names import folded

_PUNCTUATION = re.compile(r"[\W_]+")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z][a-z])")


def name_key(name: str) -> str:
    """What two spellings of one name share. Unlike with a table's columns, punctuation tells none apart."""
    return _PUNCTUATION.sub("", folded(name)) or name


def is_named_in(name: str, text: str) -> bool:
    """By whole words, however they are joined: `one_page` is in "the OnePage arm", and `new` is not in "renewal"."""
    key, words = name_key(name), [name_key(word) for word in _BETWEEN_WORDS.split(text)]
    joined, edges = "".join(words), {0, *accumulate(map(len, words))}
    return any(joined.startswith(key, start) and start + len(key) in edges for start in edges)


def term_of(names: Iterable[str], glossary: Mapping[str, Term]) -> tuple[list[str], Term]:
    """A metric's names with those that the glossary adds, and its entry there. A name wins over an alias."""
    own = list(names)
    keys = set(map(name_key, own))
    by_name = [(name, term) for name, term in glossary.items() if name_key(name) in keys]
    by_alias = [(name, term) for name, term in glossary.items() if keys & set(map(name_key, term.aliases))]
    for name, term in by_name + by_alias:
        return [*own, name, *term.aliases], term
    return own, Term()
