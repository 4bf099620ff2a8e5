"""Notion's blocks as Markdown, with the block that each line came from."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote

from truelift.claims.documents import unread
from truelift.claims.records import Document
from truelift.errors import TrueliftError

MAX_DEPTH = 30
WRONG_SHAPE = (AttributeError, KeyError, TypeError)

Json = dict[str, Any]

_BULLETS = {"bulleted_list_item": "- ", "numbered_list_item": "1. ", "toggle": "- ", "to_do": "- "}
_OTHER_PAGES = ("child_page", "child_database")
_LINK_BLOCKS = ("bookmark", "embed", "link_preview")
_INLINE_MARKUP = re.compile(r"[\\`*]|(?<!\w)_|_(?!\w)|(?<=~)~|~(?=~)|<(?=[a-zA-Z/!?])|\](?=[(:])|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(?=#{1,6}(?:\s|$)|>\s|\||[-=]+$)")
_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_FIGURE = re.compile(r"[-+−$€£\s]*\d[\d,.]*\s*(%|pp)?")


@dataclass
class Page:
    """`head` is the page object. `children` is by the id of the page or of a block."""

    id: str
    head: Json
    children: dict[str, list[Json]] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)


def to_document(page: Page, url: str | None) -> Document:
    writer = _Writer(page)
    try:
        title = writer.head()
        writer.blocks(page.id, "", None, ())
    except WRONG_SHAPE:
        raise not_from_notion() from None
    return Document(
        name=title or "Untitled",
        text="\n".join(writer.lines),
        url=url,
        blocks=writer.anchors,
        gaps=list(dict.fromkeys(page.gaps + writer.gaps + unread.told(writer.unread))),
    )


def inner_source(block: Json) -> str:
    """The id whose children are this block's content: a synced copy shows its original's."""
    original = (block.get("synced_block") or {}).get("synced_from") or {}
    return str(original.get("block_id") or block["id"])


def has_inner_text(block: Json) -> bool:
    is_parent = block.get("has_children") or inner_source(block) != block["id"]
    return bool(is_parent) and block.get("type") not in (*_OTHER_PAGES, None) and not _is_deleted(block)


def not_from_notion() -> TrueliftError:
    return TrueliftError("The blocks do not have the shape of Notion's API. Use its replies unchanged.")


def too_deep() -> TrueliftError:
    return TrueliftError(f"The page nests blocks past the limit of {MAX_DEPTH} levels. Flatten it.")


def plain_text(rich_text: list[Json] | None) -> str:
    return "".join(map(_text_of, rich_text or ()))


def link_of(item: Json) -> str | None:
    mention = item.get("mention") or {}
    inner = mention.get(mention.get("type")) or (item.get("text") or {}).get("link") or {}
    link = item.get("href") or inner.get("url") or inner.get("href")
    return str(link) if link else None


class _Writer:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines: list[str] = []
        self.anchors: dict[int, str] = {}
        self.gaps: list[str] = []
        self.unread: list[unread.Unread] = []

    def head(self) -> str:
        """The title, then the properties as Notion's own export has them."""
        properties = {name: value for name, value in (self.page.head.get("properties") or {}).items() if value}
        title: list[Json] = next((value["title"] for value in properties.values() if "title" in value), [])
        if heading := _on_one_line(_inline(title)):
            self._add([f"# {heading}"], None)
        for name, value in properties.items():
            if shown := _on_one_line(_property(value)):
                self._add([f"{_on_one_line(_escaped(name))}: {shown}"], None)
        return _on_one_line(plain_text(title))

    def blocks(self, parent: str, indent: str, anchor: str | None, above: tuple[str, ...]) -> None:
        if len(above) > MAX_DEPTH:
            raise too_deep()
        for block in self.page.children.get(parent, ()):
            if not _is_deleted(block) and block["id"] not in above:
                self._block(block, indent, anchor, (*above, block["id"]))

    def _block(self, block: Json, indent: str, anchor: str | None, above: tuple[str, ...]) -> None:
        kind = block.get("type", "")
        payload, own = block.get(kind) or {}, anchor or block["id"]
        if kind == "table":
            self._table(block, indent, anchor)
            return
        if kind == "code":
            self._add([indent + line for line in _fenced(plain_text(payload.get("rich_text")))], own)
        elif kind in unread.NOUNS:
            name = plain_text(payload.get("caption")) or payload.get("title") or payload.get("name")
            self.unread.append(unread.Unread(kind, str(name or "")))
        elif not kind:
            self.gaps.append("Notion did not give the content of some blocks.")
        paragraphs = _paragraphs(kind, payload)
        bullet = _BULLETS.get(kind, "") if paragraphs else ""
        inner = indent + " " * len(bullet)
        for number, paragraph in enumerate(paragraphs):
            self._add([(inner if number else indent + bullet) + paragraph], own)
        if kind not in _OTHER_PAGES:
            # A comment on a synced copy's content would land on the page of the original.
            self.blocks(block["id"], inner, own if inner_source(block) != block["id"] else anchor, above)

    def _table(self, table: Json, indent: str, anchor: str | None) -> None:
        rows = [row for row in self.page.children.get(table["id"], ()) if "table_row" in row and not _is_deleted(row)]
        cells = [[_cell(cell) for cell in row["table_row"].get("cells") or ()] for row in rows]
        if not (width := max(map(len, cells), default=0)):
            return
        owners: list[str | None] = [anchor or row["id"] for row in rows]
        # People often leave the header switch off on a table that has one.
        if not table["table"].get("has_column_header") and any(_FIGURE.fullmatch(c.strip("*")) for c in cells[0][1:]):
            cells, owners = [[], *cells], [None, *owners]
        cells.insert(1, ["---"] * width)
        owners.insert(1, None)
        for row, owner in zip(cells, owners, strict=True):
            self._line(f"{indent}| {' | '.join(row + [''] * (width - len(row)))} |", owner)
        self._line("", None)

    def _add(self, lines: list[str], block: str | None) -> None:
        for line in lines:
            self._line(line, block)
        self._line("", None)

    def _line(self, line: str, block: str | None) -> None:
        self.lines.append(line.encode(errors="replace").decode())  # JSON can carry half of an emoji
        if block and not block.startswith("unnamed"):
            self.anchors[len(self.lines)] = block


def _paragraphs(kind: str, payload: Json) -> list[str]:
    """A line break inside a block starts a new paragraph, since people use it to set statements apart."""
    if kind in _OTHER_PAGES:
        return []
    text = _inline(payload.get("caption") if kind == "code" else payload.get("rich_text") or payload.get("caption"))
    if kind in _LINK_BLOCKS and payload.get("url"):
        text = f"[{_on_one_line(text) or 'Link'}]({_target(payload['url'])})"
    elif kind == "equation":
        text = _escaped(payload.get("expression") or "")
    if heading := re.fullmatch(r"heading_([1-5])", kind):
        return [f"{'#' * (int(heading[1]) + 1)} {_on_one_line(text)}"] if text.strip() else []
    lines = [_BLOCK_MARKUP.sub(r"\\", line.strip()) for line in _LINE_BREAK.split(text) if line.strip()]
    if kind == "to_do" and lines:
        lines[0] = f"[{'x' if payload.get('checked') else ' '}] {lines[0]}"
    return [f"> {line}" for line in lines] if kind in ("quote", "callout") else lines


class _Style(NamedTuple):
    is_struck: bool
    link: str | None
    is_bold: bool


def _inline(rich_text: list[Json] | None) -> str:
    runs = [(style, plain_text(list(items))) for style, items in groupby(rich_text or (), _style_of)]
    whole, start, parts = "".join(text for _, text in runs), 0, []
    for style, text in runs:
        end = start + len(text)
        # Bold that starts or ends inside a word or a number would cut it in two.
        is_bold = style.is_bold and not _joins(whole, start) and not _joins(whole, end)
        parts.append("\n".join(_marked(line, style._replace(is_bold=is_bold)) for line in _LINE_BREAK.split(text)))
        start = end
    return "".join(parts)


def _joins(text: str, position: int) -> bool:
    before, after = text[max(position - 1, 0) : position], text[position : position + 2]
    return bool(before.strip("( \n\t\xa0") and re.match(r"[^\s.,:;!?)]|[.,]\d", after))


def _marked(text: str, style: _Style) -> str:
    if not (core := text.strip()):
        return text
    marked = _escaped(core)
    if style.is_bold:
        marked = f"**{marked}**"
    if style.link:
        marked = f"[{re.sub(r'[][]', '', marked)}]({_target(style.link)})"
    return text.replace(core, f"~~{marked}~~" if style.is_struck else marked, 1)


def _style_of(item: Json) -> _Style:
    marks = item.get("annotations") or {}
    return _Style(bool(marks.get("strikethrough")), link_of(item), bool(marks.get("bold")))


def _text_of(item: Json) -> str:
    return str(item.get("plain_text") or (item.get("text") or {}).get("content") or "")


def _escaped(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def _target(url: str) -> str:
    return quote(url, safe="%/:?#@!$&'+,;=", errors="replace")


def _on_one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", text).strip()


def _cell(rich_text: list[Json]) -> str:
    return _LINE_BREAK.sub("<br>", _inline(rich_text).strip()).replace("|", "\\|")


def _fenced(code: str) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return [fence, *code.splitlines(), fence]


def _property(holder: Json) -> str:
    kind = holder.get("type")
    value = holder.get(kind or "")
    if value is None:
        return ""
    match kind:
        case "rich_text":
            return _inline(value)
        case "url":
            return f"[Link]({_target(value)})"
        case "number" | "string":
            return _escaped(str(value))
        case "checkbox" | "boolean":
            return "Yes" if value else "No"
        case "select" | "status":
            return _escaped(value.get("name") or "")
        case "multi_select":
            return _escaped(", ".join(option.get("name") or "" for option in value))
        case "date":
            return " → ".join(day[:10] for day in (value.get("start"), value.get("end")) if day)
        case "formula" | "rollup":
            return _property(value)
        case "array":
            return ", ".join(filter(None, map(_property, value)))
    return ""  # people, files and the like say nothing of the results


def _is_deleted(block: Json) -> bool:
    return bool(block.get("in_trash") or block.get("archived"))
