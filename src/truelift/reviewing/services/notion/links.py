"""The ids of Notion's pages and blocks, and the addresses that hold them."""

import re
from urllib.parse import unquote
from uuid import UUID

from truelift.errors import TrueliftError, quoted

ID = r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}|[0-9a-f]{32}"
_NOTION_HOST = r"(?:[\w-]+\.)*notion\.(?:so|com|site)"
_URL = re.compile(
    rf"(?:(?:https?|notion)://(?P<host>[^/?#]*)|(?P<bare>{_NOTION_HOST})(?=/))(?P<path>[^?#]*)(?P<query>\?[^#]*)?"
)


def page_id(text: str) -> str | None:
    """The id in any form of a page's address. None for what is no address, such as a file's path."""
    text = text.strip().strip("<>").lower()
    if re.fullmatch(ID, text):
        return str(UUID(text))
    if not (url := _URL.match(text)):
        return None
    # With `p=`, the path names the database that the page was opened over.
    found = re.search(rf"[?&]p=({ID})", url["query"] or "") or re.search(rf"({ID})/*$", unquote(url["path"]))
    if not found and re.fullmatch(_NOTION_HOST, url["host"] or url["bare"] or ""):
        raise TrueliftError(f"{quoted(text)} holds no page id. In Notion, use Share, then Copy link.")
    return str(UUID(found[1])) if found else None


def page_url(page: str, block: str | None = None) -> str:
    return f"https://www.notion.so/{page}{f'#{block}' if block else ''}".replace("-", "")


def plain_id(identifier: object) -> str:
    return str(identifier).replace("-", "").lower()
