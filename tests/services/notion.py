"""Notion's pages, blocks and comments, with its paging and its limits on size and rate."""

import uuid

from tests.services.server import RefusedError, Reply, Server

TOKEN = "ntn_4f1c9a7be2d04c55a1b6"
BOT = "b0b0b0b0-0000-4000-8000-000000000001"
PERSON = "a1a1a1a1-0000-4000-8000-000000000002"
_CODES = {
    400: "validation_error",
    401: "unauthorized",
    403: "restricted_resource",
    404: "object_not_found",
    409: "conflict_error",
    429: "rate_limited",
    503: "service_unavailable",
    504: "gateway_timeout",
    529: "service_overload",
}


def span(text, link=None, **marks):
    plain = dict.fromkeys(("bold", "italic", "strikethrough", "underline", "code"), False) | {"color": "default"}
    content = {"content": text, "link": link and {"url": link}}
    return {"type": "text", "text": content, "plain_text": text, "href": link, "annotations": plain | marks}


def rich(text):
    return [span(part) if isinstance(part, str) else part for part in (text if isinstance(text, list) else [text])]


def block(kind, text=None, *children, **payload):
    """`children` stays beside the block until a page takes it."""
    payload |= {} if text is None else {"rich_text": rich(text)}
    return {"object": "block", "id": str(uuid.uuid4()), "type": kind, kind: payload, "children": list(children)}


def paragraph(text, *children):
    return block("paragraph", text, *children)


def table(*rows, header=True):
    cells = [block("table_row", cells=[rich(cell) for cell in row]) for row in rows]
    return block("table", None, *cells, table_width=len(rows[0]), has_column_header=header, has_row_header=False)


def text_of(comment):
    return "".join(item["plain_text"] for item in comment["rich_text"])


class Notion(Server):
    rate = (3, 12)
    routes = (
        ("GET", r"/v1/users/me", "_me"),
        ("GET", r"/v1/pages/([^/]+)", "_page"),
        ("GET", r"/v1/blocks/([^/]+)", "_block"),
        ("GET", r"/v1/blocks/([^/]+)/children", "_children"),
        ("GET", r"/v1/comments", "_list_comments"),
        ("POST", r"/v1/comments", "_create_comment"),
        ("PATCH", r"/v1/comments/([^/]+)", "_edit_comment"),
        ("DELETE", r"/v1/comments/([^/]+)", "_delete_comment"),
    )

    def __init__(self, **options):
        super().__init__(**options)
        self.pages, self.blocks, self.children, self.comments = {}, {}, {}, []
        self.unshared, self.partial_blocks, self.resolved, self.takes_no_comment = set(), set(), set(), set()
        self.can_read_comments = self.can_insert_comments = True
        self.answers_in_full = True
        self.page_size = 100

    @property
    def environment(self):
        return {"NOTION_API_URL": self.url, "NOTION_TOKEN": TOKEN}

    def add_page(self, title, *blocks, properties=None):
        """Returns the page's id."""
        page = str(uuid.uuid4())
        properties = {"Name": {"id": "title", "type": "title", "title": rich(title)}} | (properties or {})
        self.pages[page] = {"object": "page", "id": page, "in_trash": False, "properties": properties}
        self._adopt(page, "page_id", blocks)
        return page

    def link(self, page):
        return f"https://www.notion.so/team/Readout-{page.replace('-', '')}?pvs=4"

    def rewrite(self, edited, text):
        edited[edited["type"]]["rich_text"] = rich(text)

    def add_comment(self, target, text, *, author=PERSON, discussion=None):
        kind = "page_id" if target in self.pages else "block_id"
        comment = {
            "object": "comment",
            "id": str(uuid.uuid4()),
            "parent": {"type": kind, kind: target},
            "discussion_id": discussion or str(uuid.uuid4()),
            "created_by": {"object": "user", "id": author},
            "rich_text": rich(text),
        }
        self.comments.append(comment)
        return comment

    def comments_on(self, target):
        """Those that are not resolved, oldest first."""
        return [c for c in self.comments if c["parent"][c["parent"]["type"]] == target and c["id"] not in self.resolved]

    def authorise(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            raise RefusedError(401, "API token is invalid.")
        if "notion-version" not in request.headers:
            raise RefusedError(400, "Notion-Version is missing.")

    def error(self, status, message):
        code = _CODES.get(status, "internal_server_error")
        return Reply(status, {"object": "error", "status": status, "code": code, "message": message})

    def _adopt(self, parent, kind, blocks):
        self.children[parent] = list(blocks)
        for child in blocks:
            inside = child.pop("children")
            child |= {"has_children": bool(inside), "parent": {"type": kind, kind: parent}}
            self.blocks[child["id"]] = child
            self._adopt(child["id"], "block_id", inside)

    def _known(self, identifier):
        identifier = str(uuid.UUID(identifier))
        if identifier not in self.children or identifier in self.unshared:
            raise RefusedError(404, f"Could not find {identifier}.")
        return identifier

    def _paged(self, request, items, kind):
        size = int(request.query.get("page_size", 100))
        if size > 100:
            raise RefusedError(400, "page_size should be at most 100.")
        ids = [item["id"] for item in items]
        start = ids.index(request.query["start_cursor"]) if "start_cursor" in request.query else 0
        end = start + min(size, self.page_size)
        following = ids[end] if end < len(ids) else None
        paging = {"has_more": bool(following), "next_cursor": following}
        return {"object": "list", "type": kind, kind: {}, "results": items[start:end], **paging}

    def _me(self, _):
        return {"object": "user", "id": BOT, "type": "bot", "bot": {}}

    def _page(self, _, page):
        return self.pages[self._known(page)]

    def _block(self, _, identifier):
        return self.blocks[self._known(identifier)]

    def _children(self, request, parent):
        children = self.children[self._known(parent)]
        shown = [{"object": "block", "id": c["id"]} if c["id"] in self.partial_blocks else c for c in children]
        return self._paged(request, shown, "block")

    def _list_comments(self, request):
        if not self.can_read_comments:
            raise RefusedError(403, "Insufficient permissions for this endpoint.")
        return self._paged(request, self.comments_on(self._known(request.query["block_id"])), "comment")

    def _create_comment(self, request):
        if not self.can_insert_comments:
            raise RefusedError(403, "Insufficient permissions for this endpoint.")
        ((kind, target),) = request.body["parent"].items()
        target = self._known(target)
        if (kind == "page_id") != (target in self.pages) or target in self.takes_no_comment:
            raise RefusedError(400, "This parent takes no comment.")
        return self._shown(self.add_comment(target, _checked_text(request), author=BOT))

    def _edit_comment(self, request, identifier):
        comment = self._own(identifier)
        comment["rich_text"] = _checked_text(request)
        return self._shown(comment)

    def _delete_comment(self, _, identifier):
        comment = self._own(identifier)
        self.comments.remove(comment)
        return self._shown(comment)

    def _own(self, identifier):
        for comment in self.comments:
            if comment["id"] == identifier and comment["created_by"]["id"] == BOT:
                return comment
        raise RefusedError(404, "Could not find the comment.")

    def _shown(self, comment):
        return comment if self.answers_in_full else {"object": "comment", "id": comment["id"]}


def _checked_text(request):
    items = request.body["rich_text"]
    if len(items) > 100 or len(request.raw) > 500_000:
        raise RefusedError(400, "The request is too large.")
    spans = []
    for item in items:
        text, link = item["text"]["content"], (item["text"].get("link") or {}).get("url")
        if max(len(text.encode("utf-16-le")) // 2, len(link or "")) > 2000:
            raise RefusedError(400, "A text or a link should be at most 2000 long.")
        spans.append(span(text, link, **item.get("annotations", {})))
    return spans
