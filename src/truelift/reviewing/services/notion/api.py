"""Notion's API, through the shared session: a client, its paged lists, and a page's tree of blocks."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from notion_client import Client

from truelift.errors import TrueliftError
from truelift.reviewing.services import session
from truelift.reviewing.services.keys import NOTION
from truelift.reviewing.services.notion.markdown import MAX_DEPTH, Json, Page, has_inner_text, inner_source, too_deep
from truelift.reviewing.services.session import ServiceError, Session

MAX_BLOCKS = 10_000
MAX_PARENTS = 600  # each costs a request, and Notion allows three a second
_PAGE_SIZE = 100
_VERSION = "2026-03-11"


@contextmanager
def connected() -> Iterator[Any]:
    key = NOTION.key()
    with Session(NOTION) as http:
        yield Client(
            client=http,
            auth=key,
            base_url=http.address,
            notion_version=_VERSION,
            timeout_ms=round(session.TIMEOUT_SECONDS * 1000),
            retry=False,  # the session retries
            logger=logging.getLogger(__name__),
        )


def listed(endpoint: Callable[..., Any], block: str) -> list[Json]:
    """Every page of a block's children or comments."""
    items: list[Json] = []
    cursor: dict[str, str] = {}
    seen: set[str] = set()
    while True:
        reply = endpoint(block_id=block, page_size=_PAGE_SIZE, **cursor)
        if not isinstance(reply, dict) or not isinstance(reply.get("results"), list):
            raise TrueliftError(f"Notion's reply is not a list of results. Check {NOTION.address_variable}.")
        items += [item for item in reply["results"] if isinstance(item, dict) and item.get("id")]
        if not reply.get("has_more"):
            return items
        following = reply.get("next_cursor")
        if not following or following in seen:
            raise TrueliftError("Notion says that there are more results, but gives no way on. Try again later.")
        if max(len(items), len(seen)) > MAX_BLOCKS:
            raise _too_large()
        seen.add(following)
        cursor = {"start_cursor": following}


def fetch_page(page_id: str, on_found: Callable[[], None]) -> Page:
    with connected() as notion, ThreadPoolExecutor(session.WORKERS) as pool:
        try:
            page = Page(page_id, _head(notion, page_id))
            on_found()
            level = page.children[page_id] = _children(notion, page_id)
            for _ in range(MAX_DEPTH):
                if not (level := _next_level(notion, pool, page, level)):
                    return page
            raise too_deep()
        finally:
            pool.shutdown(cancel_futures=True)


def unshared(page_id: str) -> TrueliftError:
    return TrueliftError(
        f"Notion has no page {page_id}, or it is not shared with the integration. "
        "Open the page's ••• menu, choose Connections, and add the integration."
    )


def _head(notion: Any, page_id: str) -> Json:
    try:
        head = notion.pages.retrieve(page_id)
    except ServiceError as error:
        if not error.is_refusal:
            raise
        if error.status == 403:
            raise TrueliftError(
                "The integration may not read pages. In its settings, switch on Read content."
            ) from None
        if error.status == 400:
            raise TrueliftError(f"{error} Give the link of a page, not of a database.") from None
        raise unshared(page_id) from None
    return head if isinstance(head, dict) else {}


def _next_level(notion: Any, pool: ThreadPoolExecutor, page: Page, level: list[Json]) -> list[Json]:
    parents = list({b["id"]: b for b in level if has_inner_text(b) and b["id"] not in page.children}.values())
    if len(page.children) + len(parents) > MAX_PARENTS:
        raise _too_large()
    for parent, children in zip(parents, pool.map(partial(_inside, notion), parents), strict=True):
        page.children[parent["id"]] = children or []
        if children is None:
            kind = parent["type"].replace("_", " ")
            page.gaps.append(f"The content of a {kind} was not read: its source is not shared with the integration.")
        if sum(map(len, page.children.values())) > MAX_BLOCKS:
            raise _too_large()
    return [child for parent in parents for child in page.children[parent["id"]]]


def _inside(notion: Any, block: Json) -> list[Json] | None:
    """None when it is not shared. A synced copy may be readable where its original is not."""
    was_refused = False
    for source in dict.fromkeys([inner_source(block), block["id"]]):
        try:
            if children := _children(notion, source):
                return children
        except ServiceError as error:
            if not error.is_refusal:
                raise
            was_refused = True
    return None if was_refused else []


def _children(notion: Any, block: str) -> list[Json]:
    return [child if "type" in child else _whole(notion, child) for child in listed(notion.blocks.children.list, block)]


def _whole(notion: Any, partial_block: Json) -> Json:
    try:
        return partial_block | dict(notion.blocks.retrieve(partial_block["id"]))
    except ServiceError as error:
        if not error.is_refusal:
            raise
        return partial_block


def _too_large() -> TrueliftError:
    return TrueliftError(
        f"The page is past the limit of {MAX_BLOCKS:,} blocks, or of {MAX_PARENTS} that hold others. "
        "Split it, or export it as Markdown and review the file."
    )
