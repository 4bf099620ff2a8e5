"""Make a page's comments say what this review says, whatever an earlier run left there.

A comment is ours when the integration wrote it and it ends with our signature, which holds its key. Notion lists
comments a block at a time, so the first comment links to each block that has one. It is written before they are, and
after those of the last run are cleared, so that a crash at any point leaves none that the next run cannot find.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from truelift.claims.records import Document
from truelift.errors import TrueliftError, quoted
from truelift.reviewing.services.notion.api import connected, listed, unshared
from truelift.reviewing.services.notion.links import page_id, page_url, plain_id
from truelift.reviewing.services.notion.markdown import Json, link_of, plain_text
from truelift.reviewing.services.notion.rich_text import Span, as_item, in_parts
from truelift.reviewing.services.session import ServiceError, create_once

__all__ = ["Comment", "Posted", "Span", "page_of", "post"]

_SIGNATURE = re.compile(r"\ntruelift · ([\w./-]+)\s*$")
_RETIRED = "withdrawn"


@dataclass(frozen=True)
class Comment:
    """`key` names it from run to run. Without a `block` it goes on the page."""

    key: str
    text: Sequence[Span]
    block: str | None = None


@dataclass
class Posted:
    url: str
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    warnings: list[str] = field(default_factory=list)


class _Note(NamedTuple):
    """One comment as Notion has it or will. A long Comment makes several."""

    key: str
    rich_text: list[Json]
    id: str = ""
    has_replies: bool = False

    @property
    def links(self) -> list[str]:
        return list(filter(None, map(link_of, self.rich_text)))

    @property
    def commented_blocks(self) -> list[str]:
        links = [link_of(item) or "" for item in self.rich_text if re.fullmatch(r" ?\[\d+\]", plain_text([item]))]
        return [str(UUID(found[1])) for link in links if (found := re.search(r"#([0-9a-f]{32})$", link))]

    def reads_as(self, other: "_Note") -> bool:
        # Notion rewrites the start of a link to one of its own pages.
        mine, theirs = ((plain_text(n.rich_text), [link[-32:] for link in n.links]) for n in (self, other))
        return mine == theirs


def page_of(document: Document) -> str:
    if not (page := page_id(document.url or "")):
        raise TrueliftError(f"{quoted(document.name)} is not a Notion page. Give the page's address to post on it.")
    return page


def post(document: Document, comments: Sequence[Comment], *, also_check: Iterable[str] = ()) -> Posted:
    """`also_check` names blocks that may hold a comment of ours, for when the first comment was resolved."""
    page = page_of(document)
    with connected() as notion:
        posting = _Posting(notion, page)
        try:
            posting.run(comments, also_check, document.blocks.values())
        except ServiceError as error:
            raise _explained(error, page) from None
    return posting.posted


class _Posting:
    def __init__(self, notion: Any, page: str) -> None:
        self._notion, self._page = notion, page
        self._author: str | None = None
        self._ours: dict[str, list[_Note]] = {}
        self.posted = Posted(page_url(page))

    def run(self, comments: Sequence[Comment], likely: Iterable[str], every_block: Iterable[str]) -> None:
        self._author = self._bot()
        on_page = self._look_at(self._page)
        displaced = {note.key for note in on_page}  # a comment that its block refused stays on the page
        wanted: dict[str, list[Comment]] = {self._page: []}
        for comment in comments:
            target = comment.block if comment.block and _key(comment.key) not in displaced else self._page
            wanted.setdefault(target, []).append(comment)
        blocks = list(wanted)[1:]
        self._find_earlier(wanted[self._page], blocks, likely, every_block)
        for block in [block for block in self._ours if block not in wanted]:
            self._make(block, [])
        self._make(self._page, _notes(self._with_links(wanted[self._page], blocks)))
        for block in blocks:
            self._make(block, _notes(wanted[block]))

    def _find_earlier(
        self, on_page: list[Comment], blocks: list[str], likely: Iterable[str], every_block: Iterable[str]
    ) -> None:
        notes = self._ours[self._page]
        self._look_at_each([*blocks, *(block for note in notes for block in note.commented_blocks)])
        if not (on_page and any(note.key == _key(on_page[0].key) for note in notes)):
            self._look_at_each(likely)
            if any(self._ours.values()):  # there was an earlier run, and its list of blocks is gone
                self._look_at_each(every_block)

    def _with_links(self, on_page: list[Comment], blocks: list[str]) -> list[Comment]:
        if not blocks:
            return on_page
        first, *rest = on_page or [Comment("summary", [])]
        spans = [*first.text, Span("\nCommented in the text:")]
        spans += [Span(f" [{n}]", link=page_url(self._page, block)) for n, block in enumerate(blocks, 1)]
        return [Comment(first.key, spans), *rest]

    def _make(self, target: str, wanted: list[_Note]) -> None:
        """Comments show oldest first, so those that stay are filled in order and the rest are added after them."""
        by_key = {note.key: note for note in wanted}
        kept: dict[str, _Note] = {}
        for note in self._ours[target]:
            if note.key in by_key and (note.key not in kept or _is_closer(note, kept[note.key], by_key[note.key])):
                kept[note.key] = note
        slots = [note for note in self._ours[target] if kept.get(note.key) is note]
        for note in self._ours[target]:
            if note not in slots:
                self._remove(note)
        unused = iter(slots)
        for note in wanted:
            if not any(self._rewrite(slot, note) for slot in unused):
                self._create(target, note)

    def _rewrite(self, slot: _Note, note: _Note) -> bool:
        """False when the comment is gone, or turns out not to be ours."""
        if slot.reads_as(note):
            self.posted.unchanged += 1
        elif _if_present(self._notion.comments.update, slot.id, rich_text=note.rich_text):
            self.posted.updated += 1
        else:
            return False
        return True

    def _create(self, target: str, note: _Note) -> None:
        parent = {"page_id" if target == self._page else "block_id": target}
        try:
            create_once(
                lambda: self._notion.comments.create(parent=parent, rich_text=note.rich_text),
                lambda: next((found for found in self._look_at(target) if found.reads_as(note)), None),
            )
        except ServiceError as error:
            if target == self._page or not error.is_refusal:
                raise
            self._create(self._page, note)
            self.posted.warnings.append(f"A block took no comment, so it is on the page instead. {error}")
        else:
            self.posted.created += 1

    def _remove(self, note: _Note) -> None:
        """One that people have answered stays, so that their replies keep their place."""
        if note.has_replies or not self._delete(note):
            (retired,) = _notes([Comment(_RETIRED, [Span("This no longer applies.")])])
            if not _if_present(self._notion.comments.update, note.id, rich_text=retired.rich_text):
                return
        self.posted.removed += 1

    def _delete(self, note: _Note) -> bool:
        try:
            _if_present(self._notion.comments.delete, note.id)
        except ServiceError as error:
            if not error.is_refusal:
                raise
            return False
        return True

    def _look_at_each(self, blocks: Iterable[str]) -> None:
        seen = set(map(plain_id, self._ours))
        for block in blocks:
            if plain_id(block) not in seen:
                seen.add(plain_id(block))
                self._look_at(block)

    def _look_at(self, target: str) -> list[_Note]:
        """Our comments that are not resolved. Notion shows no others."""
        try:
            comments = listed(self._notion.comments.list, target)
        except ServiceError as error:
            if target == self._page or not error.is_refusal:
                raise
            comments = []  # the block was deleted
        signed = [(comment, self._key_of(comment)) for comment in comments]
        answered = {comment.get("discussion_id") for comment, key in signed if not key} - {None}
        self._ours[target] = [
            _Note(key, comment["rich_text"], comment["id"], comment.get("discussion_id") in answered)
            for comment, key in signed
            if key and key != _RETIRED
        ]
        return self._ours[target]

    def _key_of(self, comment: Json) -> str | None:
        author = (comment.get("created_by") or {}).get("id")
        if author and self._author and plain_id(author) != plain_id(self._author):
            return None
        signature = _SIGNATURE.search(plain_text(comment.get("rich_text")))
        return signature[1] if signature else None

    def _bot(self) -> str | None:
        """Without it the signature has to do. Notion lets nobody change another's comment in any case."""
        try:
            bot: str | None = self._notion.users.me().get("id")
        except ServiceError as error:
            if not error.is_refusal:
                raise
            return None
        return bot


def _notes(comments: Iterable[Comment]) -> list[_Note]:
    notes = []
    for comment in comments:
        for number, part in enumerate(in_parts(comment.text), 1):
            key = _key(comment.key) + f"/{number}" * (number > 1)
            signature = as_item(Span(f"\ntruelift · {key}")) | {"annotations": {"color": "gray"}}
            notes.append(_Note(key, [*map(as_item, part), signature]))
    return notes


def _key(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)[:200] or "_"


def _is_closer(note: _Note, other: _Note, wanted: _Note) -> bool:
    return note.reads_as(wanted) and not other.reads_as(wanted)


def _if_present(call: Any, comment: str, **body: Any) -> bool:
    try:
        call(comment, **body)
    except ServiceError as error:
        if error.status != 404:
            raise
        return False
    return True


def _explained(error: ServiceError, page: str) -> TrueliftError:
    if error.status == 403:
        return TrueliftError(
            "Notion does not let the integration use comments. In its settings, switch on Insert comments and "
            "Read comments: without reading them, every run would post the review again."
        )
    return unshared(page) if error.status == 404 else error
