"""A user's Markdown as HTML, with stretches of its source turned into links. No HTML of its own gets through."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from truelift.claims.documents.blocks import blocks

# Punctuation, so that emphasis around a mark still opens and closes.
_OPEN, _CLOSE = "\N{LEFT VERTICAL BAR WITH QUILL}", "\N{RIGHT VERTICAL BAR WITH QUILL}"
_SENTINEL = re.compile(f"{_OPEN}(\\d+){_OPEN}|{_CLOSE}")
_TAG = re.compile(r"(<[^>]*>)")
_HEADING_SHIFT = 2
_LAYOUT = re.compile(  # Notion's Markdown has these around its blocks
    r"(?<![\\`])</?(?:aside|callout|details|summary|table|thead|tbody|tr|colgroup|col|columns?|empty-block|span)"
    r"(?: [^<>\n]{0,400})?/?>"
)
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)", re.MULTILINE)
_MARKDOWN_TABLE = re.compile(
    r"[^\n]*\|[^\n]*\n[ \t>]*(?=[^\n]*\|)[|:][-|: \t]*-[-|: \t\r]*(?:\n|$)|[^\n]*\n-+ ?\|[-|: ]+\n"
)
_BORDER = re.compile(r"[ \t]*[-=+|─━═┼├┤┌┐└┘┬┴]{3}[-=+| ─━═┼├┤┌┐└┘┬┴\r]*")


class Mark(NamedTuple):
    span: tuple[int, int]
    style: str
    target: str  # the id that it links to
    tip: str


def marked_html(text: str, marks: Iterable[Mark]) -> Markup:
    """Where two marks overlap, the one given first stays."""
    kept = _apart(marks)
    source = text.translate({ord(_OPEN): "|", ord(_CLOSE): "|"})
    characters = [*source, ""]
    for number, mark in enumerate(kept):
        start, end = (min(edge, len(source)) for edge in mark.span)
        characters[start] = f"{_OPEN}{number}{_OPEN}{characters[start]}"
        characters[end - 1] += _CLOSE
    markdown = "".join(_with_tables(source, lambda start, end: "".join(characters[start:end])))
    return Markup(_with_links(_rendered(_LAYOUT.sub("", markdown)), kept))


def _with_tables(source: str, marked: Callable[[int, int], str]) -> Iterator[str]:
    """Tables set with tabs, spaces or HTML are set again with bars. In a code fence they line up as they are."""
    done = counted = fences = 0
    for rows in (block.rows for block in blocks(source) if block.rows):
        start, end = _whole_lines(source, rows[0][0][0], rows[-1][-1][1])
        fences, counted = fences + len(_FENCE.findall(source, counted, start)), max(start, counted)
        if fences % 2 or start < done or _MARKDOWN_TABLE.match(source, start):
            continue
        width = max(map(len, rows))
        cells = [[re.sub(r"(?<!\\)\|", r"\|", " ".join(marked(*span).split())) for span in row] for row in rows]
        lines = [[*row, *[""] * (width - len(row))] for row in (cells[0], ["---"] * width, *cells[1:])]
        yield "\n".join([marked(done, start), *(f"| {' | '.join(line)} |" for line in lines), "\n"])
        done = end
    yield marked(done, len(source))


def _whole_lines(source: str, start: int, end: int) -> tuple[int, int]:
    """With a drawn border above and below."""

    def line_end(place: int) -> int:
        return found if (found := source.find("\n", place)) >= 0 else len(source)

    start, end = source.rfind("\n", 0, start) + 1, line_end(end)
    above, below = source.rfind("\n", 0, max(start - 1, 0)) + 1, line_end(end + 1)
    is_boxed = _BORDER.fullmatch(source, end + 1, below)
    return above if is_boxed and _BORDER.fullmatch(source, above, start - 1) else start, below if is_boxed else end


def _apart(marks: Iterable[Mark]) -> list[Mark]:
    taken: set[int] = set()
    kept = []
    for mark in marks:
        if mark.span[0] < mark.span[1] and taken.isdisjoint(range(*mark.span)):
            taken.update(range(*mark.span))
            kept.append(mark)
    return sorted(kept)


def _rendered(source: str) -> str:
    """Links and images become their words: the page is evidence, and leads nowhere that its author chose."""
    parser = MarkdownIt("js-default", {"breaks": True}).disable(["code", "reference", "autolink"])
    parser.add_render_rule("link_open", lambda *_: "<u>")
    parser.add_render_rule("link_close", lambda *_: "</u>")
    parser.add_render_rule("image", lambda _, tokens, at, *__: str(Markup("[image: {}]").format(tokens[at].content)))
    tokens = parser.parse(source)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # below the page's own
            token.tag = f"h{min(int(token.tag[1]) + _HEADING_SHIFT, 6)}"
    return str(parser.renderer.render(tokens, parser.options, {}))


def _with_links(html: str, marks: Sequence[Mark]) -> str:
    """Each run of text gets a link of its own, so that a mark may cross the edge of a bold word."""
    pieces: list[str] = []
    current: Mark | None = None
    seen: set[Mark] = set()
    for place, piece in enumerate(_TAG.split(html)):
        if place % 2:
            pieces.append(_SENTINEL.sub("", piece))
            continue
        for turn, run in enumerate(_SENTINEL.split(piece)):
            if turn % 2:
                current = marks[int(run)] if run and int(run) < len(marks) else None
            elif current and run.strip():
                pieces.append(_link(current, run, is_first=current not in seen))
                seen.add(current)
            else:
                pieces.append(run)
    return "".join(pieces)


def _link(mark: Mark, html: str, *, is_first: bool) -> str:
    target = escape(mark.target)
    anchor = f' id="at-{target}"' * is_first
    return f'<a class="claim {escape(mark.style)}" href="#{target}" title="{escape(mark.tip)}"{anchor}>{html}</a>'
