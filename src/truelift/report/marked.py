"""A user's Markdown as HTML, with stretches of its source turned into links. No HTML of its own gets through."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

# Punctuation, so that emphasis around a mark still opens and closes.
_OPEN, _CLOSE = "\N{LEFT VERTICAL BAR WITH QUILL}", "\N{RIGHT VERTICAL BAR WITH QUILL}"
_SENTINEL = re.compile(f"{_OPEN}(\\d+){_OPEN}|{_CLOSE}")
_TAG = re.compile(r"(<[^>]*>)")
_HEADING_SHIFT = 2


class Mark(NamedTuple):
    span: tuple[int, int]
    style: str
    target: str  # the id that it links to
    tip: str


def marked_html(text: str, marks: Iterable[Mark]) -> Markup:
    """Where two marks overlap, the one given first stays."""
    kept = _apart(marks)
    source, pieces, end = text.translate({ord(_OPEN): "|", ord(_CLOSE): "|"}), [], 0
    for number, (span, *_) in enumerate(kept):
        pieces += [source[end : span[0]], f"{_OPEN}{number}{_OPEN}", source[slice(*span)], _CLOSE]
        end = span[1]
    return Markup(_with_links(_rendered("".join([*pieces, source[end:]])), kept))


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
    anchor = Markup(' id="at-{}"').format(mark.target) if is_first else ""
    link = Markup('<a class="claim {}" href="#{}" title="{}"{}>{}</a>')
    return str(link.format(mark.style, mark.target, mark.tip, anchor, Markup(html)))
