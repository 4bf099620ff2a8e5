"""What a page shows that is not text, and may hold the very results that the review is about."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from truelift import wording
from truelift.claims.documents.blocks import visible_text
from truelift.claims.documents.markup import IMAGE
from truelift.claims.documents.passages import MAX_CHARACTERS
from truelift.errors import listing
from truelift.grouping import grouped

# By the type of Notion's block.
NOUNS = {
    "image": "image",
    "child_page": "subpage",
    "child_database": "database",
    "embed": "embed",
    "pdf": "PDF",
    "file": "attached file",
    "video": "video",
    "audio": "recording",
    "unsupported": "unsupported block",
}
_TAGS = {"page": "child_page", "database": "child_database", "unknown": "unsupported", "img": "image"}
_IN_MARKDOWN = re.compile(
    rf"(?<!\\)(?:{IMAGE}|<(?P<tag>{'|'.join([*_TAGS, *NOUNS])})\s(?P<attributes>[^<>]*)>"
    r"(?:(?P<name>[^<\n]*)(?=</(?P=tag)>))?)"
)
_ALT = re.compile(r"""(?<![\w-])alt=(["'])(.*?)\1""")
_MOST_NAMED = 3


class Unread(NamedTuple):
    type: str
    name: str  # its title or caption, if it has one


def in_markdown(text: str) -> list[Unread]:
    """Its images, and the rest where the Markdown is Notion's own, which has a tag for each."""
    return [
        Unread(_TAGS.get(found["tag"], found["tag"]) or "image", _name(found))
        for found in _IN_MARKDOWN.finditer(visible_text(text[:MAX_CHARACTERS]))  # a longer one is refused later
    ]


def _name(found: re.Match[str]) -> str:
    alt = _ALT.search(found["attributes"]) if found["tag"] == "img" else None
    return found["caption"] or found["name"] or (alt[2] if alt else "")


def told(unread: Iterable[Unread]) -> list[str]:
    """A sentence for each type."""
    return [_sentence(NOUNS[kind], alike) for kind, alike in grouped(unread, lambda one: one.type).items()]


def _sentence(noun: str, alike: list[Unread]) -> str:
    names = listing(dict.fromkeys(filter(None, (one.name.strip() for one in alike))), _MOST_NAMED)
    counted = wording.plural(len(alike), noun) + f" ({names})" * bool(names)
    return f"{counted} {'was' if len(alike) == 1 else 'were'} not read, so no figure there was checked."
