"""A Notion page as a Document: from its address, or from replies that were saved. `comments` answers on it."""

from collections.abc import Callable

from truelift.claims.records import Document
from truelift.errors import TrueliftError, quoted
from truelift.reviewing.services.notion.links import page_id, page_url
from truelift.reviewing.services.notion.markdown import to_document
from truelift.reviewing.services.notion.saved import document_from_json

__all__ = ["document_from_json", "page_id", "page_url", "read_page"]


def read_page(url: str, on_found: Callable[[], None] = lambda: None) -> Document:
    """`on_found` is called once Notion has let us in, before the blocks are read."""
    from truelift.reviewing.services.notion.api import fetch_page  # a review of a file needs no HTTP library

    if not (page := page_id(url)):
        raise TrueliftError(f"{quoted(url)} is not the address of a Notion page. In Notion, use Share, then Copy link.")
    return to_document(fetch_page(page, on_found), page_url(page))
