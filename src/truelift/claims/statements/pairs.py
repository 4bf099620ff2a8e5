"""Two numbers that belong together: an interval, a range, the two arms' values, or so many out of so many."""

from itertools import pairwise

from truelift.claims.records import Kind, Side
from truelift.claims.sentences.tokens import any_says
from truelift.claims.statements import head_counts
from truelift.claims.statements.numerals import LINKS, SOFT, Numeral
from truelift.claims.statements.statement import Statement

_DASHES = ("-", "–", "—", "--", "..", "...", "…", "~")
_FILLER = ("place", "article", "arm", "group", "plain", "per", "people", "close")
_WIDEST_GAP = 8  # in tokens
_PAST_ENDINGS = ("ed", "fell", "went", "shrank", "rose", "grew")


class Pair:
    def __init__(self, one: Numeral, other: Numeral) -> None:
        self._one, self._other, self._sentence = one, other, one.sentence
        self._figures = one.share_unit(other), other.share_unit(one)
        gap = self._sentence.between(one.token, other.token)
        self._gap = gap if len(gap) == 1 else [token for token in gap if token.text not in ("~", "≈")]

    def statements(self) -> list[Statement]:
        """None, if they are two figures that only follow one another."""
        links = [token for token in self._gap if not token.has(*_FILLER) or token.text in _DASHES]
        if len(links) != 1 or len(self._gap) > _WIDEST_GAP or self._figures[0].unit != self._figures[1].unit:
            return []
        one, link, is_tight = self._one, links[0], len(self._gap) == 1
        lead = one.before("plain", "article", "arm", "of")
        if link.has("of") or (link.has("slash") and is_tight):
            return self._out_of()
        is_listed = is_tight and link.text in (",", ";")
        is_bracketed = is_listed and one.previous.has("open") and self._other.next.has("close", "comma", "turn")
        is_range = (is_tight and link.text in _DASHES) or (link.has("to") and len(self._gap) < 3)
        is_range |= link.has("and") and lead.has("between")
        if ((is_range or is_listed) and self._is_interval()) or (is_bracketed and one.previous.text == "["):
            return [self._both("interval")]
        if link.has("arrow") or (link.has("to") and lead.has("from")):
            return self._levels((None, None) if self._is_undone() else ("control", "treatment"))
        if link.has("versus") and not (one.way_word or any(figure.signed for figure in self._figures)):
            return self._levels((None, None))
        is_move = link.has("to") and one.written.unit != "plain" and one.way_word  # `fell 4% to 18%`
        return [self._range()] if is_bracketed or (is_range and not is_move) else []

    def _is_undone(self) -> bool:
        """As in `going back to A takes it from 12% to 10%`."""
        controls = [arm for arm in self._one.beside("control") if arm.at < self._one.token.at]
        return any(self._sentence.before(arm, "article").has("to") for arm in controls)

    def _out_of(self) -> list[Statement]:
        one, other = self._one, self._other
        if (
            not (head_counts.is_whole(one) and head_counts.is_whole(other))
            or one.quantity.value >= other.quantity.value
        ):
            return []
        if one.quantity.value > other.quantity.value * 0.9 and one.next.has("slash"):  # `4,990/5,010` is both arms
            return []
        events, size = one.statement("events"), head_counts.head_count(other)
        events.side = one.side_before or other.side
        size.doubt(is_faint=True)
        return [events, size]

    def _is_interval(self) -> bool:
        sentence = self._sentence
        cue = self._one.before(*SOFT, *LINKS, "open", "close", "from", "between", "place", "metric", "change")
        if cue.has("number") and sentence[cue.at + 1].has("close", "colon"):  # `CI (95%): 1% to 3%`
            cue = sentence.before(cue, "open", "is")
        elif cue.has("comma") and sentence[cue.at - 1].text == "ci":  # `95% CI, 1.2 to 3.4`
            cue = sentence[cue.at - 1]
        trailer = self._other.after("open", "number", "comma")  # `1% to 3% (95% CI)`
        is_trailed = trailer.has("interval") and sentence[trailer.at + 1].has("close", "edge")
        return cue.has("interval", "confidence") or is_trailed or self._one.frame.has("interval")

    def _both(self, kind: Kind) -> Statement:
        statement = self._one.statement(kind)
        statement.tokens, statement.figures = (self._one.token, self._other.token), self._figures
        # `Lifts ranged from 3% to 45%` is of segments or of arms, and `a plausible range` of one effect.
        is_interval = any(not cue.text.startswith("rang") for cue in self._sentence.every("interval"))
        statement.is_doubtful = any_says(self._one.leading, ("ranged", "ranging")) and not is_interval
        return statement

    def _range(self) -> Statement:
        one, statement = self._one, self._both("range")
        one.give_way(statement)
        if not one.way_word:
            self._other.give_way(statement)  # `3-5% higher`
        if not (statement.ways or self._figures[0].signed or one.previous.has("open")):
            statement.doubt(is_faint=self._figures[0].unit in ("plain", "time"))
        return statement

    def _levels(self, order: tuple[Side | None, Side | None]) -> list[Statement]:
        numbers, figures = (self._one, self._other), self._figures
        if (
            figures[0].unit == "plain"
            and all(map(head_counts.is_whole, numbers))
            and any(map(head_counts.is_of_people, numbers))
        ):
            return list(map(head_counts.head_count, numbers))
        is_trend = self._is_trend() or figures[0].signed
        kind: Kind = "figure" if is_trend or figures[0].unit in ("points", "multiple") else "level"
        statements = [number.statement(kind) for number in numbers]
        for statement, figure, side in zip(statements, figures, self._sides(order), strict=True):
            statement.figures, statement.side, statement.is_doubtful = (figure,), side, is_trend
            statement.cues.add("paired")
        return statements

    def _sides(self, order: tuple[Side | None, Side | None]) -> list[Side | None]:
        """By name where the arms are named, and else by order. If one is control, the other is not."""
        first, second = (one.side_after or (None if order[0] else one.side_before) for one in (self._one, self._other))
        if (first, second) == ("treatment", None) and not self._one.side_after:  # `B: 10% vs 14%`
            first = None
        return [
            own or ("treatment" if rival == "control" else usual)
            for own, rival, usual in ((first, second, order[0]), (second, first, order[1]))
        ]

    def _is_trend(self) -> bool:
        """`The lift fell from 31% to 12%` follows the effect, and `a lift from 10% to 12%` the metric."""
        return any(
            noun.has("change") and not noun.text.endswith("ed") and verb.text.endswith(_PAST_ENDINGS)
            for verb, noun in pairwise(self._one.leading)
        )
