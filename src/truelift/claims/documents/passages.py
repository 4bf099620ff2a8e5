"""A document as sentences and table cells, each with what stands above and beside it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from truelift.claims.documents.blocks import Block, blocks
from truelift.claims.documents.markup import Plain, Span, plain
from truelift.claims.people import ANY_PEOPLE
from truelift.claims.quantities import quantities
from truelift.errors import TrueliftError

MAX_CHARACTERS = 1_000_000
# These three keep the work on each figure bounded, and so the time linear in the length.
_LONGEST_SENTENCE, _LONGEST_LABEL, _MOST_LABELS = 600, 300, 8
_LONGEST_QUOTE = 300
_LABEL_LEVEL = 7  # below every real heading
_WORDS_IN_A_LABEL = 6
_SIZE_IN_HEADER = re.compile(rf"(?i)\bn ?[=:≈] ?\d|\d{{3}} (?:{ANY_PEOPLE})")
_AFTER_A_LEVEL = re.compile(r"(?i) ?(?:CI|CrI|HDI|conf|cred|interval|always|lower|upper|low|high|range|sig)")
_STOP = re.compile(r"(?<![.!?])[.!?]++[\"')\]]*+\s+")
_ABBREVIATION = re.compile(
    r"(?i)\b(?:vs?|approx|e\.g|i\.e|cf|ca|stat|avg|est|adj|abs|rel|fig|incl|excl|nos|prob|conv|ctrl|var|u\.s)\.\s+$"
)
_RANGE_ENDS = re.compile(r"[\d%ps][-+–\d$€£]")  # around the dots of `1% .. 3%`
_MAY_END = re.compile(r"(?i)\b(?:n\.s|sig|p\.?p|pts?|etc|diff|min|sec|no|jan|feb|mar|apr|aug|sept?|oct|nov|dec)\.\s+$")


@dataclass(frozen=True, eq=False)
class Passage:
    """A heading, a sentence or a table cell, as plain text."""

    text: str
    kind: Literal["heading", "sentence", "cell"]
    block: int  # shared by the sentences of a paragraph or list item, and by the cells of a row
    headings: tuple[str, ...]  # outermost first
    parents: tuple[str, ...]  # the line that leads into a list or table, then the items that this one is under
    offsets: Sequence[int] = field(repr=False)  # where each character stands in the source
    line_starts: Sequence[int] = field(repr=False)
    run: int  # shared by a paragraph and the lines, list or table that follow on from it
    is_listed: bool
    header: tuple[str, ...] = ()  # of a cell's table
    position: int = 0  # of a cell in its row
    labels: tuple[str, ...] = ()  # the cells of its row that hold no figure, or that come first

    @property
    def column(self) -> str:
        return self.header[self.position] if self.position < len(self.header) else ""

    @property
    def row(self) -> str:
        """The first cell of a cell's row."""
        return self.labels[0] if self.labels else ""

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """Where `text[start:end]` stands in the source."""
        return self.offsets[start], self.offsets[(len(self.text) if end is None else end) - 1] + 1

    @property
    def line(self) -> int:
        return self.line_at(0)

    def line_at(self, place: int) -> int:
        """Which line of the source `text[place]` is on, from 1."""
        return bisect_right(self.line_starts, self.offsets[place])

    def quote(self, place: int) -> str:
        """The text, or of a very long one the part around a place in it."""
        start = max(min(place - _LONGEST_QUOTE // 2, len(self.text) - _LONGEST_QUOTE), 0)
        return self.text[start : start + _LONGEST_QUOTE]


def passages(text: str) -> list[Passage]:
    """Every heading, sentence and table cell of Markdown or plain text, in order. A header is only context."""
    if len(text) > MAX_CHARACTERS:
        raise TrueliftError(f"The document is past the limit of {MAX_CHARACTERS:,} characters. Check it in parts.")
    reader = _Reader(text)
    return [passage for block in blocks(text) for passage in reader.read(block)]


def sentences(prose: Plain) -> Iterator[Plain]:
    start = 0
    for end in [*(stop.end() for stop in _STOP.finditer(prose.text) if _ends_sentence(stop)), len(prose.text)]:
        while start < end:
            limit = start + _LONGEST_SENTENCE
            cut = end if end <= limit else prose.text.rfind(" ", limit - 100, limit) + 1 or limit
            if (sentence := prose.cut(start, cut)).text:
                yield sentence
            start = cut


def _ends_sentence(stop: re.Match[str]) -> bool:
    before, after = stop.string[max(stop.start() - 8, 0) : stop.end()], stop.string[stop.end() : stop.end() + 1]
    if stop[0].startswith("..") and _RANGE_ENDS.fullmatch(before[: -len(stop[0])].rstrip()[-1:] + after):
        return False
    return not _ABBREVIATION.search(before) and (after.isupper() or not _MAY_END.search(before))


def _has_figure(text: str) -> bool:
    """Whether a cell is a result, and no label such as `Week 1`, `7-day retention`, `Control (n=500)` or `95% CI`."""
    first = next(iter(quantities(text)), None)
    if first is None or first.is_period or re.search(r"[^\W\d]{2}", text[: first.span[0]]):
        return False
    return not _AFTER_A_LEVEL.match(text, first.span[1])


class _Reader:
    def __init__(self, source: str) -> None:
        self._source, self._line_starts = source, [0, *(match.end() for match in re.finditer("\n", source))]
        self._headings: list[tuple[int, str]] = []
        self._items: list[tuple[int, str]] = []
        self._lead, self._is_lead_used = "", False
        self._block = self._run = 0
        self._is_listed = False

    def read(self, block: Block) -> Iterator[Passage]:
        self._run += block.kind == "heading" or (block.kind == "paragraph" and (block.follows_gap or self._is_listed))
        self._is_listed = block.kind in ("item", "table")
        if block.kind == "table":
            yield from self._table(block)
            self._lead = ""
        elif (prose := plain(self._source, block.spans)).text:
            self._block += 1
            is_heading = block.kind == "heading" or self._is_label(block, prose.text)
            yield from self._heading(block, prose) if is_heading else self._prose(block, prose)

    def _is_label(self, block: Block, text: str) -> bool:
        """A short line of its own serves as a heading where there is no markup for one."""
        raw = self._source[slice(*block.spans[0])]
        is_set_off = text.isupper() or (raw[0] in "*_" and raw.rstrip(":")[-1:] in "*_" and raw.count("*") < 5)
        if block.kind != "paragraph" or len(block.spans) > 1 or text[-1] in ".!,":
            return False
        if len(text.split()) > _WORDS_IN_A_LABEL * (1 + is_set_off) or any(q.unit != "plain" for q in quantities(text)):
            return False
        return is_set_off or (block.follows_gap and ":" not in text and text[0].isalpha())

    def _heading(self, block: Block, prose: Plain) -> Iterator[Passage]:
        level = block.depth if block.kind == "heading" else _LABEL_LEVEL
        self._headings = [heading for heading in self._headings if heading[0] < level]
        self._items, self._lead = [], ""
        yield from (self._passage(sentence, "heading") for sentence in sentences(prose))
        self._headings.append((level, prose.text[:_LONGEST_LABEL]))

    def _prose(self, block: Block, prose: Plain) -> Iterator[Passage]:
        self._items = [item for item in self._items if item[0] < block.depth][:_MOST_LABELS]
        if block.kind == "paragraph" and block.follows_gap and self._is_lead_used and not self._items:
            self._lead = ""
        parts = list(sentences(prose))
        yield from (self._passage(sentence, "sentence") for sentence in parts)
        self._is_lead_used = True
        if block.kind == "item":
            self._items.append((block.depth, parts[0].text[:_LONGEST_LABEL]))
        elif prose.text.endswith(":"):
            self._lead, self._is_lead_used = parts[-1].text[-_LONGEST_LABEL:], False

    def _table(self, block: Block) -> Iterator[Passage]:
        rows = [[plain(self._source, [span]) for span in row] for row in block.rows]
        if not rows or 3 * sum(_has_figure(cell.text) for cell in rows[0]) >= len(rows[0]):  # no header: rows are lines
            for row in block.rows:
                self._block += 1
                yield from (self._passage(part, "sentence") for part in sentences(plain(self._source, row)))
            return
        header, first = tuple(cell.text[:_LONGEST_LABEL] for cell in rows[0]), ""
        for cells in rows:
            self._block += 1
            # An empty cell repeats the one above.
            first = "" if cells is rows[0] else cells[0].text[:_LONGEST_LABEL] or first
            others = [cell.text[:_LONGEST_LABEL] for cell in cells[1:_MOST_LABELS] if not _has_figure(cell.text)]
            labels = (first, *filter(None, others)) if first else ()
            for position, cell in enumerate(cells):
                if cells is not rows[0] or _SIZE_IN_HEADER.search(cell.text):
                    place = {"header": header, "position": position, "labels": labels}
                    yield from (self._passage(part, "cell", **place) for part in sentences(cell))

    def _passage(self, part: Plain, kind: Literal["heading", "sentence", "cell"], **place: Any) -> Passage:
        headings = tuple(text for _, text in self._headings)
        parents = tuple(filter(None, [self._lead, *(text for _, text in self._items)]))
        place |= {"offsets": part.offsets, "line_starts": self._line_starts, "run": self._run}
        return Passage(part.text, kind, self._block, headings, parents, is_listed=self._is_listed, **place)
