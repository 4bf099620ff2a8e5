"""A document's headings, paragraphs, list items and tables, as spans of its source.

A CommonMark parser would give no columns, take Notion's indented children for code, and miss the structure of plain
text, so the lines are read here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from truelift.claims.documents.markup import Span

_UNDERLINED_LEVELS = {"=": 1, "-": 2}
_WRAPPED_FROM = 55  # a shorter line was ended on purpose
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|\A\ufeff?---\r?\n[a-z_]+:(?:[^\n]*+\n){1,40}?---(?=\r?\n)", re.DOTALL)
_MARGIN = re.compile(r"[\s\ufeff]*(?:>(?![\d=])\s*)*")
_FENCE = re.compile(r"(```+|~~~+)\s*([^`\s]*)[^`]*$")
_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext")
_HEADING = re.compile(r"(#{1,6})\s+")
_BULLET = re.compile(r"(?:(?:[-*+–—]|\d{1,2}[.)]|[a-z]\))\s+|[•◦▪‣·●○]\s*)(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[-=_*+|:─━═┼├┤┌┐└┘┬┴│\s]{3,}$")
_CODE = re.compile(r"(?i:select|from|where|group by|with|import|def)\b|[#$]\s|--|//|.*[;{}]$")
_SEPARATORS = (re.compile(r"(?<!\\)[|│]"), re.compile(r"\t"), re.compile(r"\s{2,}"))
_HTML_CELL = re.compile(r"<tr\b|<t[dh]\b[^<>]*>((?:[^<]|<(?!/?t[dhr]\b))*+)")
_LABELLED = re.compile(r"\[\d\d?:\d\d|[*_]*[A-Z][^:.,]{0,40}:[*_]*\s|\w+:\s|[^\w\s(\[$€£+\-−–~*\"'<>≈±]")
_OPEN_ENDED = re.compile(r"(?:[,(=–—]|\b(?:a|an|and|at|by|for|from|in|is|of|on|or|the|to|vs\.?|was|were|with))$")


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item", "table"]
    spans: list[Span] = field(default_factory=list)
    depth: int = 0  # a heading's level, or how far anything else is indented
    rows: list[list[Span]] = field(default_factory=list)
    follows_gap: bool = True


class _Line(NamedTuple):
    text: str  # without indentation and quote marks
    start: int
    indent: int
    is_fenced: bool = False

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def blocks(source: str) -> Iterator[Block]:
    lines, at = list(_lines(source)), 0
    while at < len(lines):
        if not lines[at].text or _RULE.match(lines[at].text):
            at += 1
            continue
        block, end = _html_table(source, lines, at) or _table(lines, at) or _heading(lines, at) or _prose(lines, at)
        block.follows_gap = at == 0 or not lines[at - 1].text
        if block.rows or not (lines[at].is_fenced and "=" in lines[at].text.partition("(")[0]):
            yield block
        at = end


def visible_text(source: str) -> str:
    return "\n".join(line.text for line in _lines(source))


def _lines(source: str) -> Iterator[_Line]:
    """Comments, front matter and code read as blank lines. A fence with no language may hold pasted results."""
    visible = _HIDDEN.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)
    start, fence, is_code = 0, "", False
    for raw in visible.split("\n"):
        margin = len(match[0]) if (match := _MARGIN.match(raw)) else 0
        text = raw[margin:].rstrip()
        if fence and text.startswith(fence):
            text, fence, is_code = "", "", False
        elif not fence and (opening := _FENCE.match(text)):
            text, fence, is_code = "", opening[1], opening[2].lower() not in _PROSE_FENCES
        elif fence and not _RULE.match(text) and _CODE.match(text):
            is_code = True
        yield _Line("" if is_code else text, start + margin, len(raw[:margin].expandtabs(4)), bool(fence))
        start += len(raw) + 1


def _html_table(source: str, lines: list[_Line], at: int) -> tuple[Block, int] | None:
    if not re.match(r"<table[ >]", lines[at].text):
        return None
    last = next((n for n in range(at, len(lines)) if "</table>" in lines[n].text), len(lines) - 1)
    rows: list[list[Span]] = [[]]
    for match in _HTML_CELL.finditer(source, lines[at].start, lines[last].span[1]):
        if match[1] is None:
            rows.append([])
        else:
            rows[-1].append(match.span(1))
    return Block("table", rows=list(filter(None, rows))), last + 1


def _table(lines: list[_Line], at: int) -> tuple[Block, int] | None:
    """Two or more lines of cells, set apart by bars, by tabs, or by runs of spaces."""
    if _BULLET.match(lines[at].text) or _HEADING.match(lines[at].text):
        return None
    for separator in _SEPARATORS:
        rows, end = [], at
        while end < len(lines) and lines[end].text:
            if not _RULE.match(lines[end].text):
                cells = _cells(lines[end], separator)
                if len(cells) < 2 or (separator is _SEPARATORS[-1] and _is_prose(lines[end].text)):
                    break
                rows.append(cells)
            end += 1
        if len(rows) > 1:
            if len(rows[0]) == len(rows[1]) - 1 and lines[at].indent > lines[end - 1].indent:  # an empty corner
                rows[0].insert(0, (lines[at].start, lines[at].start))
            return Block("table", rows=rows), end
    return None


def _is_prose(text: str) -> bool:
    """Two spaces after a full stop, or after a bullet, make no column."""
    return bool(_BULLET.match(text) or re.search(r"[a-z]{3}[.?!]  [A-Z]", text))


def _cells(line: _Line, separator: re.Pattern[str]) -> list[Span]:
    edges = [0, *(edge for match in separator.finditer(line.text) for edge in match.span()), len(line.text)]
    cells = [(line.start + start, line.start + end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return cells[cells[0][0] == cells[0][1] : len(cells) - (cells[-1][0] == cells[-1][1])]


def _heading(lines: list[_Line], at: int) -> tuple[Block, int] | None:
    line = lines[at]
    if marks := _HEADING.match(line.text):
        return Block("heading", [(line.start + marks.end(), line.span[1])], len(marks[1])), at + 1
    below = lines[at + 1].text if at + 1 < len(lines) else ""
    is_underlined = len(below) > 2 and below[0] in _UNDERLINED_LEVELS and not below.strip(below[0])
    if is_underlined and len(line.text) < 80 and not line.text.endswith(".") and not _BULLET.match(line.text):
        return Block("heading", [line.span], _UNDERLINED_LEVELS[below[0]]), at + 2
    return None


def _prose(lines: list[_Line], at: int) -> tuple[Block, int]:
    first, end = lines[at], at + 1
    bullet = _BULLET.match(first.text)
    spans = [(first.start + (bullet.end() if bullet else 0), first.span[1])]
    while end < len(lines) and _continues(lines[end - 1], lines[end]) and not _table(lines, end):
        spans.append(lines[end].span)
        end += 1
    return Block("item" if bullet else "paragraph", spans, first.indent), end


def _continues(above: _Line, line: _Line) -> bool:
    """Whether a line break is only wrapping. In a chat message or in notes, each line is a statement of its own."""
    text = line.text
    if not text or line.is_fenced or any(start.match(text) for start in (_BULLET, _HEADING, _RULE, _FENCE)):
        return False
    if _OPEN_ENDED.search(above.text[-8:]):
        return True
    if _LABELLED.match(text) or text.startswith("<") or above.text.endswith((":", ">", ":**")):
        return False
    return len(above.text) >= _WRAPPED_FROM or (text[0].islower() and not re.search(r"[\d.]", above.text))
