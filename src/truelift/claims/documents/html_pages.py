"""An HTML page, such as Notion exports, as Markdown with one block on each line."""

import re
from html.parser import HTMLParser

from truelift.claims.documents import unread
from truelift.claims.documents.markup import escaped
from truelift.claims.records import Document

_UNREAD = frozenset(("head", "script", "style", "nav", "svg", "template", "del", "s", "strike", "pre"))
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = frozenset((*_HEADINGS, "p", "div", "li", "summary", "blockquote", "figure", "figcaption", "dt", "dd", "hr"))
_LISTS = ("ul", "ol")
_PICTURES = {"img": "image", "svg": "image", "canvas": "image", "iframe": "embed", "embed": "embed", "video": "video"}
_ORNAMENT = re.compile(r"icon|emoji|page-cover")  # by class, in Notion's exports and elsewhere
_DEEPEST_INDENT = 8
_BLOCK_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def page_as_document(name: str, html: str) -> Document:
    page = _Page()
    page.feed(html)
    page.close()
    page.end_line()
    text = "\n".join(page.lines).rstrip("\n") + "\n"
    return Document(name=name, text=text, blocks=page.blocks, gaps=unread.told(page.pictures))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.blocks: dict[int, str] = {}
        self.pictures: list[unread.Unread] = []
        self._words: list[str] = []
        self._prefix = self._block = self._unread = ""
        self._lists = self._rows = 0
        self._cells: list[str] | None = None
        self._is_properties = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if tag in _PICTURES and not (self._unread or self._is_ornament(attributes)):
            self.pictures.append(unread.Unread(_PICTURES[tag], attributes.get("alt") or ""))
        if self._unread or tag in _UNREAD:
            self._unread = "" if tag == "body" else self._unread or tag
            return
        self._boundary(tag)
        if self._cells is None and _BLOCK_ID.fullmatch(block := attributes.get("id") or "") and tag != "tr":
            self._block = block
        if tag in _LISTS:
            self._lists += 1
        elif tag == "li":
            self._prefix = "    " * min(max(self._lists - 1, 0), _DEEPEST_INDENT) + "- "
        elif tag in _HEADINGS:
            self._prefix = _HEADINGS[tag]
        elif tag == "table":
            self._rows, self._is_properties = 0, "properties" in (attributes.get("class") or "")
        elif tag == "tr":
            self._cells = []
        elif tag in ("td", "th") and self._cells is not None:
            self._cells.append("")

    def handle_endtag(self, tag: str) -> None:
        if self._unread:
            self._unread = "" if tag == self._unread else self._unread
            return
        self._boundary(tag)
        if tag in _LISTS:
            self._lists = max(self._lists - 1, 0)
        if tag in ("table", *_LISTS) and not self._lists:
            self._add("")

    def handle_data(self, data: str) -> None:
        if not self._unread:
            self._words.append(data)

    def end_line(self) -> None:
        if text := self._take():
            self._add((self._prefix or "    " * min(self._lists, _DEEPEST_INDENT)) + text)
            self._prefix = ""
            if not self._lists:
                self._add("")

    def _is_ornament(self, attributes: dict[str, str | None]) -> bool:
        is_property = self._is_properties and self._cells is not None
        is_hidden = attributes.get("aria-hidden") == "true"
        return is_property or is_hidden or bool(_ORNAMENT.search(attributes.get("class") or ""))

    def _boundary(self, tag: str) -> None:
        if self._cells is None:
            if tag in _BLOCKS or tag in ("br", "table", *_LISTS):
                self.end_line()
        elif tag in ("td", "th", "tr", "table"):
            self._cell_boundary(self._cells, tag)
        elif tag in _BLOCKS or tag == "br":
            self._words.append(" ")

    def _cell_boundary(self, cells: list[str], tag: str) -> None:
        """A cell's text is taken at whatever tag comes next, since HTML may leave cells and rows unclosed."""
        text = self._take()
        if cells and text:
            cells[-1] = text
        if tag in ("tr", "table"):
            self._end_row(cells)

    def _end_row(self, cells: list[str]) -> None:
        self._cells, self._rows = None, self._rows + 1
        if self._is_properties:
            self._add(": ".join(cells))
        elif cells:
            self._add(f"| {' | '.join(cells)} |")
            if self._rows == 1:
                self._add("|" + "---|" * len(cells))

    def _take(self) -> str:
        text, self._words = " ".join("".join(self._words).split()), []
        return escaped(text)

    def _add(self, line: str) -> None:
        if line or (self.lines and self.lines[-1]):
            self.lines.append(line)
        if line and self._block:
            self.blocks[len(self.lines)] = self._block
