"""Styled text as Notion's rich text, cut to its limits. Nothing in it is ever read as markup."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from truelift.reviewing.services.keys import without_keys
from truelift.reviewing.services.notion.markdown import Json

MAX_ITEM_LENGTH = 2000
MAX_ITEMS = 100
MAX_COMMENT_LENGTH = 30_000  # at six bytes of JSON a character at worst, well under the 500 KB of a request


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    code: bool = False
    link: str | None = None


def in_parts(spans: Iterable[Span]) -> list[list[Span]]:
    """Each part fits in a comment, with room for one more span."""
    parts: list[list[Span]] = [[]]
    length = 0
    for piece in (piece for span in _merged(spans) for piece in _pieces(span)):
        size = _length(piece.text) + len(piece.link or "")
        if len(parts[-1]) == MAX_ITEMS - 1 or length + size > MAX_COMMENT_LENGTH:
            parts.append([])
            length = 0
        parts[-1].append(piece)
        length += size
    return parts


def as_item(span: Span) -> Json:
    item: Json = {"type": "text", "text": {"content": span.text} | ({"link": {"url": span.link}} if span.link else {})}
    marks = {name: True for name, is_set in (("bold", span.bold), ("code", span.code)) if is_set}
    return item | ({"annotations": marks} if marks else {})


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in spans:
        if merged and replace(merged[-1], text="") == replace(span, text=""):
            merged[-1] = replace(span, text=merged[-1].text + span.text)
        else:
            merged.append(span)
    return merged


def _pieces(span: Span) -> Iterator[Span]:
    text, link = without_keys(span.text).encode(errors="replace").decode(), without_keys(span.link or "")
    is_usable = link.startswith(("https://", "http://")) and _length(link) <= MAX_ITEM_LENGTH
    while text:
        piece = text[:MAX_ITEM_LENGTH].encode("utf-16-le")[: 2 * MAX_ITEM_LENGTH].decode("utf-16-le", errors="ignore")
        if len(piece) < len(text):
            piece = piece[: piece.rfind("\n") + 1 or piece.rfind(" ") + 1 or None]
        yield replace(span, text=piece, link=link if is_usable else None)
        text = text[len(piece) :]


def _length(text: str) -> int:
    """In UTF-16, where an emoji counts twice."""
    return len(text.encode("utf-16-le")) // 2
