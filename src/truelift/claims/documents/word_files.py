"""The text of a .docx file as HTML: headings, lists and tables, as it reads with tracked changes accepted."""

import re
from html import escape
from xml.etree.ElementTree import Element, fromstring

_SIGNS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_UNREAD = ("del", "moveFrom", "pPr", "Fallback")  # a Fallback repeats a text box for older readers
_HEADING = re.compile(r"(?:heading|berschrift|titre|ttulo|kop)([1-6])|title", re.IGNORECASE)  # styles are localized


def word_as_html(document: bytes) -> str:
    """From the file's `word/document.xml`."""
    return _html(fromstring(document))


def _html(node: Element) -> str:
    name = node.tag.rpartition("}")[2]
    if name in _UNREAD or _is_struck_out(node):
        return ""
    if name == "t":
        return escape(node.text or "")
    if name == "docPr":  # what Word says of each drawing
        return f'<img alt="{escape(node.get("descr", ""))}">'
    inner = _SIGNS.get(name) or "".join(map(_html, node))
    if name == "p":
        return _paragraph(node, inner)
    if name == "tc":  # empty cells fill out a merged one, so that the rest stay under their headings
        return f"<td>{inner}</td>" + "<td></td>" * (_count(_setting(node, "tcPr", "gridSpan")) - 1)
    return f"<{_TAGS[name]}>{inner}</{_TAGS[name]}>" if name in _TAGS else inner


def _paragraph(node: Element, inner: str) -> str:
    style = _setting(node, "pPr", "pStyle") or ""
    if heading := _HEADING.fullmatch(style):
        return f"<h{heading[1] or 1}>{inner}</h{heading[1] or 1}>"
    if (level := _setting(node, "pPr", "numPr", "ilvl")) is not None or style.startswith(("ListBullet", "ListNumber")):
        depth = _count(level) + 1
        return f"{'<ul>' * depth}<li>{inner}</li>{'</ul>' * depth}"
    return f"<p>{inner}</p>"


def _is_struck_out(run: Element) -> bool:
    return _setting(run, "rPr", "strike") not in (None, "0", "false")


def _setting(node: Element, *path: str) -> str | None:
    found = node.find("/".join(f"{{*}}{name}" for name in path))
    return None if found is None else next(iter(found.attrib.values()), "")


def _count(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,2}", text) else 0
