"""A Notion page from replies that were saved."""

import re
from collections.abc import Iterator
from typing import Any

from truelift.claims.documents import unread
from truelift.claims.records import Document
from truelift.errors import TrueliftError
from truelift.reviewing.services.notion.links import ID, page_url, plain_id
from truelift.reviewing.services.notion.markdown import (
    WRONG_SHAPE,
    Json,
    Page,
    has_inner_text,
    inner_source,
    not_from_notion,
    to_document,
)
from truelift.reviewing.services.saved import unwrapped


def document_from_json(data: Any) -> Document:
    """From the page object and lists of blocks, in any nesting, or from a reply that holds Notion's Markdown."""
    try:
        found = list(_objects(data))
        blocks = [item for item in found if _is_block(item)]
        head = next((item for item in found if item.get("object") == "page"), {})
        if blocks:
            page = _assembled(head, blocks, [item for item in found if item.get("object") == "list"])
            return to_document(page, _url_of({"id": page.id}))
        if texts := [item for item in found if _markdown_in(item)]:
            return _from_markdown(head, texts)
    except (*WRONG_SHAPE, RecursionError):
        raise not_from_notion() from None
    raise TrueliftError(
        "The JSON holds no content of a Notion page. Save the replies with its blocks, or with its Markdown."
    )


def _objects(data: Any, parent: str | None = None) -> Iterator[Json]:
    """Every object in reading order. A block that was saved inside another gets it as its parent."""
    data = unwrapped(data)
    if isinstance(data, str) and parent is None and data.lstrip().startswith("<page"):
        yield {"text": data}
    elif isinstance(data, list):
        for item in data:
            yield from _objects(item, parent)
    elif isinstance(data, dict) and _is_block(data):
        block: Json = {"id": f"unnamed {id(data)}"} | data | ({"parent": {"block_id": parent}} if parent else {})
        yield block
        payload = data.get(data["type"])
        inside = data.get("children") or (payload.get("children") if isinstance(payload, dict) else None)
        yield from _objects(inside, block["id"])
    elif isinstance(data, dict):
        yield data
        for key, value in data.items():
            if key not in ("properties", "parent", "icon", "cover") and isinstance(value, dict | list):
                yield from _objects(value, key if re.fullmatch(ID, key) else parent)


def _is_block(item: Json) -> bool:
    kind = item.get("type")
    return isinstance(kind, str) and item.get("object", "block") == "block" and isinstance(item.get(kind), dict)


def _assembled(head: Json, blocks: list[Json], lists: list[Json]) -> Page:
    by_id = {plain_id(block["id"]): block for block in blocks}
    holders = {plain_id(inner_source(block)): block for block in blocks} | by_id
    roots = [parent for block in blocks if (parent := _parent_of(block)) and plain_id(parent) not in holders]
    page = Page(str(head.get("id") or next(iter(roots), "")), head)
    for block in by_id.values():
        holder = holders.get(plain_id(_parent_of(block)))
        page.children.setdefault(holder["id"] if holder else page.id, []).append(block)
    if missing := sum(has_inner_text(block) and block["id"] not in page.children for block in by_id.values()):
        page.gaps.append(f"The JSON lacks what is nested in {missing:,} of the page's blocks.")
    if any(item.get("has_more") and not _is_continued(item, blocks) for item in lists):
        page.gaps.append("The JSON lacks the rest of a list of blocks that says `has_more`.")
    return page


def _is_continued(listed: Json, blocks: list[Json]) -> bool:
    last = (listed.get("results") or [{}])[-1]
    siblings = [block["id"] for block in blocks if _parent_of(block) == _parent_of(last)]
    return not siblings or siblings[-1] != last.get("id")


def _parent_of(block: Json) -> str:
    parent = block.get("parent")
    return str(parent.get("block_id") or parent.get("page_id") or "") if isinstance(parent, dict) else ""


def _markdown_in(item: Json) -> str | None:
    text = item.get("markdown") or item.get("text")
    if not isinstance(text, str):
        return None
    start, end = text.find("<content>"), text.rfind("</content>")
    return text[start + len("<content>") : end] if 0 <= start < end else text


def _from_markdown(head: Json, replies: list[Json]) -> Document:
    """Later replies hold the blocks that the first one left out."""
    first = replies[0]
    if not head and isinstance(title := first.get("title"), str):
        head = {"properties": {"title": {"type": "title", "title": [{"plain_text": title}]}}}
    document = to_document(Page("", head), _url_of(head) or _url_of(first))
    bodies = [(_markdown_in(reply) or "").strip("\n") for reply in replies]
    document.text = "\n\n".join(filter(None, [document.text.rstrip(), *bodies])) + "\n"
    document.gaps += unread.told(unread.in_markdown(document.text))
    unknown = {plain_id(block) for reply in replies for block in reply.get("unknown_block_ids") or ()}
    if unknown - {plain_id(reply.get("id")) for reply in replies} or (first.get("truncated") and not unknown):
        document.gaps.append("Notion cut the page's Markdown short, and the JSON lacks the rest.")
    return document


def _url_of(item: Json) -> str | None:
    found = re.search(f"({ID})$", str(item.get("id") or item.get("url")).lower().partition("?")[0])
    return page_url(found[1]) if found else None
