"""What a cell's row and column, or the label above a line, say about its figures."""

import re
from collections.abc import Callable
from typing import NamedTuple

from truelift.claims.documents.passages import Passage
from truelift.claims.quantities import Unit, quantities
from truelift.claims.records import Side
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, any_says

_UNIT_IN_LABEL = re.compile(
    r"(?<!\d )(?<!\d)[%$€£]|\b(?:pp|ppt|pts|points|ms|usd|eur|gbp)\b|(?<=\()(?:s|secs?|seconds|min|minutes)(?=\))",
    re.IGNORECASE,
)
_CHANCE_IN_LABEL = re.compile(r"(?i)pr? ?\((?:[\w ]*\b(?:win|better|best|beat)|\w[\w ]*>)")  # as in P(B > A)
_OF_FIGURES = frozenset(("p", "interval", "end", "chance", "loss", "error", "change", "relative", "absolute"))
_OF_COUNTS = frozenset(("sample", "people", "left_out", "total", "apiece"))
_OF_HEALTH = frozenset(("health", "srm"))
_FRAME_TAGS = _OF_FIGURES | _OF_COUNTS | _OF_HEALTH | {"significant", "setting", "metric", "ran"}
_REMARKS = ("note", "notes", "comment", "comments", "remarks", "interpretation", "why", "takeaway", "read", "verdict")
_SIDE_WORDS: dict[str, Side] = {
    **dict.fromkeys(("old", "before", "current", "original", "existing"), "control"),
    **dict.fromkeys(("new", "after"), "treatment"),
}


class Frame(NamedTuple):
    tags: frozenset[str] = frozenset()
    unit: Unit | None = None
    time_unit: str | None = None
    currency: str | None = None
    side: Side | None = None
    ways: frozenset[str] = frozenset()  # of a change that has no sign
    is_cell: bool = False

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)


def frame_of(passage: Passage, label: Callable[[str], Sentence], title: str) -> Frame:
    """`label` parses a heading or a cell. The title names the experiment, and says nothing of one figure in it."""
    if passage.kind != "cell":
        labels = [label(text) for text in (*passage.headings[-1:], *passage.parents[-1:]) if text != title]
        above = labels[-1].tags if labels and not labels[-1].has("number") else set()
        return Frame(frozenset(above & ({"sample", "srm"} if "now" in above else {"sample", "srm", "health"})))
    column, row = label(passage.column), label(passage.row)
    if (passage.position == 0 and passage.labels) or any_says(column.tokens, _REMARKS):
        return Frame(frozenset(row.tags & _OF_HEALTH))
    ways = _ways(column, row, [label(text) for text in passage.labels[1:]])
    frame = Frame(_frame_tags(column, row), side=_side(column) or _side(row), ways=ways, is_cell=True)
    return _with_unit(frame, column, row)


def is_known_column(column: Sentence) -> bool:
    """A header that nothing explains may single out a part of the population."""
    return (
        not column.has("word") or column.has(*NAMES, *_OF_FIGURES) or any_says(column.tokens, (*_REMARKS, *_SIDE_WORDS))
    )


def _with_unit(frame: Frame, column: Sentence, row: Sentence) -> Frame:
    unit = _UNIT_IN_LABEL.search(column.text) or _UNIT_IN_LABEL.search(row.text)
    if not unit or frame.has("p", "sample", "people"):
        return frame
    if unit[0] == "%" and any(label.has("metric") and "%" in label.text for label in (column, row)):
        frame = frame._replace(tags=frame.tags | {"absolute", "relative"})  # the sign is of the metric, not its change
    (example,) = quantities(f"{unit[0]}1" if unit[0] in "$€£" else f"1 {unit[0]}")
    return frame._replace(unit=example.unit, time_unit=example.time_unit, currency=example.currency)


def _frame_tags(column: Sentence, row: Sentence) -> frozenset[str]:
    # In `Control (n = 500)` the brackets do not say what the cells hold.
    heads = [label.clauses[0] if label.has("number") and label.has(*NAMES) else label.tokens for label in (column, row)]
    of_column, of_row = ({tag for token in head for tag in token.tags} for head in heads)
    if row.has(*NAMES):
        of_row &= {"metric", *_OF_HEALTH} | ({"change"} if row.has("metric") and column.has("arm") else set())
    tags = set(_FRAME_TAGS & (of_column | of_row))
    if column.has("spread"):  # `Lift ± margin`
        tags.discard("setting")
    is_against_control = column.has("versus") and not column.has("treatment")
    if column.has("relative", "absolute") or column.text == "%" or is_against_control:
        tags.add("change")
    if _CHANCE_IN_LABEL.match(column.text) or _CHANCE_IN_LABEL.match(row.text):
        tags = tags - {"p", "change"} | {"chance"}
    is_end = column.text.lower().rstrip(" %") in ("lower", "upper", "low", "high")
    return frozenset(tags | {"end"} if is_end else tags)


def _ways(column: Sentence, row: Sentence, others: list[Sentence]) -> frozenset[str]:
    """What a change with no sign means in this cell: a rise, unless a header or another cell gives the direction."""
    if any(other.has(*DIRECTIONS) for other in others):
        return frozenset()
    words = [token for label in (column, row) for token in label.every("change") if token.has(*DIRECTIONS)]
    return words[0].ways if words else frozenset(["up"])


def _side(label: Sentence) -> Side | None:
    if label[0].text in ("without", "no") and label.has("treatment") and not label.has("control", "versus"):
        return "control"
    if label.has("control") != label.has("treatment") and not label.has("versus", "chance"):
        return "control" if label.has("control") else "treatment"
    return None if label.has(*NAMES) else _SIDE_WORDS.get(label[0].text)
