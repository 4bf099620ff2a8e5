"""What each number in a sentence stands for: a change, an arm's value, an interval, a p-value, a count or a setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from truelift.claims.quantities import Quantity, Unit
from truelift.claims.records import Kind, Side
from truelift.claims.sentence import Sentence
from truelift.claims.statements import Statement
from truelift.claims.tokens import DIRECTIONS, Token

_LEVELS = (80, 85, 90, 95, 97.5, 98, 99, 99.9)
_LONG_TIMES = ("day", "week", "month", "year")
_SOFT = ("plain", "article", "tentative", "relative", "absolute", "uncorrected", "significant", "not", "now")
_HEDGE_WORDS = ("over", "under", "above", "below", "than", "more", "less", "fewer", "greater", "at", "within", "most")
_DASHES = ("-", "–", "—", "--", "..", "...", "…", "~")
_STATISTICS: dict[str, Kind] = {
    "p": "p_value",
    "loss": "expected_loss",
    "chance": "chance_to_win",
    "error": "spread",
    "end": "interval_end",
}
_OTHER_SIDE: dict[Side | None, Side] = {"control": "treatment"}


class Frame(NamedTuple):
    """What a cell's row and column, or a line's label, say about its figures."""

    tags: frozenset[str] = frozenset()
    unit: Unit | None = None
    time_unit: str | None = None
    side: Side | None = None
    is_cell: bool = False


class Figures:
    """The statements that a sentence's numbers make. Numbers that are settings make none."""

    def __init__(self, sentence: Sentence, frame: Frame) -> None:
        self._sentence, self._frame = sentence, frame
        self.settings: list[Token] = []
        self.absorbed: set[Token] = set()  # words that only give a figure its sign or its hedge
        self._numbers = [token for token in sentence.every("number") if not self._set_aside(token)]
        self.statements = list(self._read())

    def _read(self) -> Iterator[Statement]:
        at = 0
        while at < len(self._numbers):
            one, *others = self._numbers[at : at + 2]
            pair = self._pair(one, others[0]) if others else []
            yield from pair or self._single(one, self._quantity(one))
            at += 2 if pair else 1

    def _quantity(self, token: Token, partner: Token | None = None) -> Quantity:
        """With the unit that its partner or its header gives it."""
        assert token.quantity
        if token.quantity.unit != "plain":
            return token.quantity
        if partner and partner.quantity and partner.quantity.unit != "plain" and "bp" not in partner.text:
            return replace(token.quantity, unit=partner.quantity.unit, time_unit=partner.quantity.time_unit)
        return replace(token.quantity, unit=self._frame.unit or "plain", time_unit=self._frame.time_unit)

    def _before(self, token: Token, *skipped: str) -> Token:
        """Past the words of its hedge, such as `more than`."""
        while token.quantity and token.quantity.hedge and self._sentence[token.at - 1].text in _HEDGE_WORDS:
            self.absorbed.add(word := self._sentence[token.at - 1])
            token = replace(token, at=word.at)
        return self._sentence.before(token, *skipped)

    def _set_aside(self, token: Token) -> bool:
        is_setting = self._is_setting(token)
        self.settings += [token] * is_setting
        return is_setting

    def _is_setting(self, token: Token) -> bool:
        sentence, quantity = self._sentence, self._quantity(token)
        after, before = (
            sentence.after(token, "relative", "absolute"),
            self._before(token, *_SOFT, "is", "of", "colon", "to"),
        )
        is_level = quantity.value in _LEVELS and quantity.unit == "percent" and not quantity.signed
        if is_level and (sentence.after(token, "plain").has("interval", "significant") or self._is_lone_level(token)):
            return True
        if after.has("confidence") and quantity.unit != "money" and not sentence[after.at + 1].has("plain"):
            return not quantity.signed and (is_level or after.text == "level" or quantity.value > _LEVELS[0])
        if quantity.time_unit in _LONG_TIMES and not before.has("ran"):
            return not (self._way_word(token) or self._is_measure_of_time(token))
        if self._before(token, "is", "article").has("significant") and sentence[token.at - 1].text in ("at", "the"):
            return quantity.value in (0.01, 0.05, 0.1, 1, 5, 10)
        if (
            sentence.after(token, "plain", "relative", "absolute", "of", "article").has("setting")
            and not quantity.signed
        ):
            return not self._before(token, "by", *_SOFT).has(*DIRECTIONS)
        if before.has("setting") or (before.has("confidence") and not quantity.signed):
            return True
        return "setting" in self._frame.tags or (
            quantity.value == 100 and quantity.unit == "percent" and before.has("word")
        )

    def _is_lone_level(self, token: Token) -> bool:
        """As in `intervals are at 95%` and `CI (95%)`."""
        following = self._sentence[token.at + 2]
        is_range = following.has("number") and not self._sentence[token.at + 1].has("colon", "close", "open")
        cue = self._sentence.before(token, "is", "plain", "article", "open", "colon", "each")
        return cue.has("interval", "significant", "confidence") and not is_range

    def _is_measure_of_time(self, token: Token) -> bool:
        """Days are a period, except in `time to first order went from 3.2 days to 2.9 days`."""
        assert token.quantity
        return token.quantity.precision < 1 or token.quantity.signed

    def _pair(self, one: Token, other: Token) -> list[Statement]:
        sentence, figures = self._sentence, (self._quantity(one, other), self._quantity(other, one))
        gap = [
            token for token in sentence.between(one, other) if token.text not in ("~", "≈") or other.at == one.at + 2
        ]
        links = [
            token
            for token in gap
            if not token.has("place", "article", "arm", "group", "plain", "per", "people", "close")
        ]
        if len(links) != 1 or len(gap) > 8 or self._statistic(one) in ("p_value", "chance_to_win"):
            return []
        link, lead = links[0], self._before(one, "plain", "article", "arm", "of")
        if link.has("of", "slash") and self._are_counts(figures) and figures[0].value <= figures[1].value:
            return [self._made("events", one, figures[0]), self._count(other, figures[1], is_sure=False)]
        if figures[0].unit != figures[1].unit:
            return []
        is_dash = link.text in _DASHES and len(gap) == 1
        is_bracketed = sentence[one.at - 1].has("open") and sentence[other.at + 1].has("close", "comma", "turn")
        is_listed = len(gap) == 1 and (link.has("comma") or link.text == ";")
        is_range = is_dash or (link.has("to") and len(gap) < 3) or (link.has("and") and lead.has("between"))
        if (is_range or is_listed) and self._is_interval(one, other, is_bracketed and is_listed):
            return [self._ranged("interval", one, other, figures)]
        if link.has("arrow") or (link.has("to") and lead.has("from")):
            return self._levels((one, other), figures, ("control", "treatment"))
        if link.has("versus") and not any(figure.signed for figure in figures) and not self._way_word(one):
            return self._levels((one, other), figures, (None, None))
        is_move = link.has("to") and one.quantity == figures[0] and self._way_word(one)  # `fell 4% to 18%`
        if (is_range and not is_move) or (is_listed and is_bracketed):
            return [self._ranged("range", one, other, figures)]
        return []

    def _is_interval(self, one: Token, other: Token, is_bracketed: bool) -> bool:
        sentence = self._sentence
        cue = sentence.before(
            one, "open", "close", "colon", "is", "of", "from", "between", "place", "metric", "change", *_SOFT
        )
        if cue in self.settings:
            cue = sentence.before(cue, "open", "is")
        is_named = cue.has("interval", "confidence") or sentence.after(other, "open", "number").has("interval")
        return is_named or "interval" in self._frame.tags or (is_bracketed and sentence[one.at - 1].text == "[")

    def _ranged(self, kind: Kind, one: Token, other: Token, figures: tuple[Quantity, Quantity]) -> Statement:
        statement = self._made(kind, one, figures[0])
        statement.tokens, statement.figures = (one, other), figures
        if kind == "range" and (word := self._way_word(one)):
            self._give_way(statement, word)
        elif kind == "range":
            statement.is_doubtful = not (figures[0].signed or self._sentence[one.at - 1].has("open"))
            statement.is_faint = figures[0].unit in ("plain", "time") and statement.is_doubtful
        statement.is_doubtful |= any(
            token.text.startswith("rang") for token in self._sentence.leading(one)
        ) and self._sentence.has("breakdown", "group")
        return statement

    def _levels(
        self, pair: tuple[Token, Token], figures: tuple[Quantity, Quantity], order: tuple[Side | None, Side | None]
    ) -> list[Statement]:
        if self._are_counts(figures) and (self._is_sample(pair[0]) or self._is_sample(pair[1])):
            return [self._count(token, figure) for token, figure in zip(pair, figures, strict=True)]
        named = [self._side_after(token) or (None if order[0] else self._side_before(token)) for token in pair]
        if named == ["treatment", None] and not self._side_after(pair[0]):  # `B: 10% vs 14%`
            named[0] = None
        if named == [None, "treatment"] and not order[0]:  # `14% vs 10% with B`
            named[1] = None if self._sentence.after(pair[1]).text == "(" else named[1]
        sides = [named[0] or _OTHER_SIDE.get(named[1]) or order[0], named[1] or _OTHER_SIDE.get(named[0]) or order[1]]
        statements = [self._made("level", token, figure) for token, figure in zip(pair, figures, strict=True)]
        is_of_effects = figures[0].unit in ("points", "multiple") or all(figure.signed for figure in figures)
        for statement, side in zip(statements, sides, strict=True):
            statement.side = side
            statement.cues.add("paired")
            if is_of_effects:
                statement.kind = "figure"
                statement.is_doubtful = figures[0].signed
        return statements

    def _single(self, token: Token, quantity: Quantity) -> Iterator[Statement]:
        before = self._before(token, "plain", "article", "tentative")
        if before.has("spread"):
            yield self._made("spread", token, quantity)
        elif kind := self._statistic(token):
            statement = self._made(kind, token, quantity)
            statement.is_doubtful = kind == "spread" or (kind == "interval_end" and "end" not in self._frame.tags)
            statement.is_faint = kind == "spread"
            yield statement
        elif quantity.time_unit in _LONG_TIMES and self._before(token, *_SOFT, "is", "of", "colon", "to").has("ran"):
            yield self._made("duration", token, quantity)
        elif self._are_counts([quantity]) and self._is_sample(token) and not self._way_word(token):
            yield self._count(token, quantity)
        else:
            yield self._measure(token, quantity, before)

    def _statistic(self, token: Token) -> Kind | None:
        sentence, quantity = self._sentence, token.quantity
        assert quantity
        near = self._before(token, *_SOFT, "is", "of", "colon", "open", "close", "by")
        is_share = quantity.unit in ("plain", "percent") and not quantity.signed
        is_p = is_share and 0 <= quantity.value <= (1 if quantity.unit == "plain" else 100)
        if near.has("loss", "error", "end") or (near.has("p") and is_p):
            return next(kind for tag, kind in _STATISTICS.items() if near.has(tag))
        leading = list(sentence.leading(token))
        if is_p and quantity.unit == "plain" and any(other.has("p") for other in leading):
            return "p_value"
        if any(other.has("loss") for other in leading):
            return "expected_loss"
        is_change = self._before(token, "by", *_SOFT).has(*DIRECTIONS) and sentence[token.at - 1].text != ":"
        if is_p and (
            sentence.after(token, "plain").has("chance") or (self._follows_chance(token, leading) and not is_change)
        ):
            return "chance_to_win"
        framed = next((kind for tag, kind in _STATISTICS.items() if tag in self._frame.tags), None)
        if framed in ("p_value", "chance_to_win"):
            is_alone = self._frame.tags.isdisjoint(("change", "interval")) or "chance" in self._frame.tags
            return framed if is_p and (is_alone or quantity.unit == "plain") else None
        if is_p and quantity.unit == "plain" and "significant" in self._frame.tags:
            return "p_value"
        return framed

    def _follows_chance(self, token: Token, leading: list[Token]) -> bool:
        """As in `the chance that B is better is 97%` and `P(B > A) = 97%`."""
        if any(other.has("chance") and other.text != "likely" for other in leading):
            return True
        closing = self._sentence.before(token, "colon", "is", "plain")
        inside = self._sentence.tokens[max(closing.at - 8, 0) : closing.at] if closing.has("close") else []
        return any(other.has("p", "chance") and self._sentence[other.at + 1].has("open") for other in inside)

    @staticmethod
    def _are_counts(figures: "tuple[Quantity, ...] | list[Quantity]") -> bool:
        def is_count(figure: Quantity) -> bool:
            is_whole = figure.precision >= 1 or (figure.other_value or 0) > figure.value
            return figure.unit == "plain" and is_whole and not figure.signed

        return all(map(is_count, figures))

    def _is_sample(self, token: Token) -> bool:
        sentence = self._sentence
        noun = sentence.after(token, "plain", "word", "topic", "arm", "segment", "scope", "total")
        if noun.has("people", "sample") and noun.at - token.at < 4:
            return True
        if sentence.beside(token, "metric") or "metric" in self._frame.tags:
            is_n = self._before(token, "colon", "plain").has("sample")
            return is_n or not self._frame.tags.isdisjoint(("sample", "people"))
        earlier = [other for other in sentence.tokens[: token.at] if other.has("metric", "sample", "people")]
        return (bool(earlier) and not earlier[-1].has("metric")) or not self._frame.tags.isdisjoint(
            ("sample", "people")
        )

    def _count(self, token: Token, quantity: Quantity, *, is_sure: bool = True) -> Statement:
        sentence, statement = self._sentence, self._made("sample_size", token, quantity)
        clause = sentence.clauses[token.clause]
        statement.side = self._side(token)
        statement.cues |= {tag for other in clause for tag in other.tags & {"each", "total", "left_out", "metric"}}
        is_named = (
            sentence.has("sample")
            or "sample" in self._frame.tags
            or statement.side
            or statement.cues & {"each", "total"}
        )
        is_rate = any(other.has("per", "slash") and sentence[other.at + 1].text in ("day", "week") for other in clause)
        has_stranger = any(other.has("word") and other.at > token.at for other in clause) or "word" in self._frame.tags
        is_unclear = any(other.has("word") for other in clause) or quantity.value < 100
        statement.is_doubtful = not is_sure or is_rate or "left_out" in statement.cues or (is_unclear and not is_named)
        statement.is_doubtful |= has_stranger and not statement.side and not sentence.beside(token, "sample", "each")
        statement.is_faint = statement.is_doubtful
        return statement

    def _measure(self, token: Token, quantity: Quantity, before: Token) -> Statement:
        """A change, an arm's value, or a figure that may be either."""
        sentence, frame, statement = self._sentence, self._frame, self._made("figure", token, quantity)
        word, after = self._way_word(token), sentence.after(token, *_SOFT)
        named = self._before(token, *_SOFT, "is", "of", "colon", "metric", "place").has("change")
        is_change = quantity.signed or quantity.unit == "multiple" or before.has("by") or named or after.has("change")
        if word or is_change or sentence[token.at + 1].has("relative", "absolute"):
            statement.kind, statement.side = "change", self._side(token)
            if word:
                self._give_way(statement, word)
            elif quantity.unit == "multiple":
                statement.is_assertive = not frame.is_cell
            elif (
                quantity.signed
                and not (named or before.has("by") or after.has("change"))
                and "change" not in frame.tags
            ):
                statement.cues.add("maybe_level")  # a metric may be negative
        elif before.has("to", "from") and sentence.beside(token, *DIRECTIONS, "change", "from"):
            statement.kind = "level"
            statement.side = self._side_after(token) or ("control" if before.has("from") else "treatment")
        elif "change" in frame.tags and not self._side_after(token) and not self._side_before(token):
            statement.kind = "change"
            statement.cues |= {"positive"} if frame.is_cell else set()
        else:
            statement.side = self._side(token)
            is_stated = before.has("is") and bool(sentence.beside(token, "metric", "arm"))
            is_level = (
                is_stated or statement.side == "control" or (frame.side and frame.is_cell)
            ) and quantity.unit != "points"
            statement.kind = "level" if is_level and not sentence.beside(token, "change") else "figure"
        self._weigh(statement, quantity)
        return statement

    def _weigh(self, statement: Statement, quantity: Quantity) -> None:
        """Doubt a share of something else, and a bare count of things."""
        sentence, token = self._sentence, statement.first
        after = sentence[token.at + 1]
        if after.has("of") and quantity.unit != "multiple":
            whose = sentence.after(after, "article", "arm", "plain", "segment", "sample", "each")
            is_rate = whose.has("people") and any(other.at > whose.at for other in sentence.beside(token, "metric"))
            statement.is_doubtful = statement.is_faint = not is_rate
        elif statement.kind == "figure" and after.has("word", "topic", "scope", "breakdown"):
            statement.is_doubtful = statement.is_faint = True
        is_bare = quantity.unit in ("plain", "time") and quantity.precision >= 1 and not quantity.signed
        if is_bare and statement.kind != "change" and not self._frame.is_cell:
            is_value = statement.side or self._before(token, "plain").has("is", "to", "from")
            if not is_value or after.has("word", "plain", "group", "metric", "breakdown"):
                statement.is_doubtful = statement.is_faint = True
        elif is_bare and after.has("word", "people"):
            statement.is_doubtful = True
        if sentence.before(token, "plain", "article", "is", "of", "metric", "colon").text == "baseline":
            statement.is_doubtful |= not self._frame.is_cell and len(self._numbers) == 1

    def _way_word(self, token: Token) -> Token | None:
        """The word that gives a change its direction, as in `fell by 4%`, `cut latency 4%` and `4% fewer`."""
        sentence = self._sentence
        after = sentence.after(token, *_SOFT, "per", "people")
        follower = (
            sentence.after(after, *_SOFT) if after.has("metric") and sentence[after.at + 1].has("change") else after
        )
        is_next_figures = sentence.after(follower, "by", "plain").has("number", "from") and not follower.has("change")
        is_verb = follower.has("past") or (follower.has("win") and not follower.has("change"))
        opens_range = self._before(token, "plain", "article").has("from", "to")
        if follower.has(*DIRECTIONS) and not (is_next_figures or is_verb or opens_range):
            return follower
        if after.has("versus") and after.text in ("above", "below"):
            return replace(after, tags={"up" if after.text == "above" else "down"})
        passed = (*_SOFT, "metric", "arm", "segment", "group", "topic", "word", "place", "versus", "people", "per")
        lead = self._before(token, *_SOFT)
        skipped = (
            (*passed, "by", "of", "is", "colon", "overall", "scope", "each", "safe")
            if lead.has("by", "of", "is", "colon")
            else passed
        )
        cursor = lead
        while cursor.has(*skipped) and not cursor.has(*DIRECTIONS) and token.at - cursor.at < 12:
            cursor = sentence[cursor.at - 1]
        if not cursor.has(*DIRECTIONS) or cursor in self.absorbed:
            return None
        if lead.has("is", "colon", "of") and not cursor.has("change"):  # `was higher at 14%`
            return None
        is_compared = any(other.has("versus") for other in (cursor, *sentence.between(cursor, token)))
        return None if is_compared and not lead.has("by") else cursor

    def _give_way(self, statement: Statement, word: Token) -> None:
        sentence = self._sentence
        neighbour = sentence.before(word, "relative", "absolute")
        ways = word.tags | (
            neighbour.tags if word.has("change") and neighbour.has("weak") else set()
        )  # `negative lift`
        statement.ways = frozenset(ways.intersection(DIRECTIONS))
        is_label = word.has("change") and sentence[word.at + 1].has("colon")
        statement.is_assertive = not (self._frame.is_cell or is_label or not word.text.isascii())
        statement.cues |= {"denied"} if sentence.before(word, "plain", "article").has("not") else set()
        self.absorbed |= {word, neighbour} if ways != word.tags else {word}

    def _side(self, token: Token) -> Side | None:
        return self._side_after(token) or self._side_before(token) or self._frame.side

    def _side_after(self, token: Token) -> Side | None:
        """As in `10% in control`, `10% of control users` and `10% control`."""
        sentence = self._sentence
        arm = sentence.after(token, "place", "of", "article", "people", "per", "sample", "metric")
        if sentence[arm.at - 1] is token and sentence.after(arm, "colon", "group", "is").has("number"):
            return None  # the label of the next figure
        return _side_of(arm)

    def _side_before(self, token: Token) -> Side | None:
        """As in `control: 10%` and `conversion in control was 10%`."""
        sentence = self._sentence
        arm = self._before(
            token, "colon", "is", "group", "metric", "plain", "article", "of", "people", "shown", "sample"
        )
        lead = sentence.before(arm, "article", "place")
        is_compared = lead.has("versus", "from") and not sentence.before(
            lead, "place", "arm", "article", "close", "group"
        ).has("number")
        is_taken = lead.has("number") and sentence[arm.at - 1].has("place", "article")
        return None if is_compared or is_taken else _side_of(arm)

    def _made(self, kind: Kind, token: Token, quantity: Quantity) -> Statement:
        near = {tag for other in self._sentence.clauses[token.clause] for tag in other.tags} | self._frame.tags
        statement = Statement(
            kind, (token,), (quantity,), cues=near & {"absolute", "relative", "left_out", "total", "each"}
        )
        if kind == "events":
            statement.side = self._side_before(token) or self._frame.side
        if kind == "chance_to_win" and not near.isdisjoint(("bad", "down", "up", "control", "not", "flat")):
            is_rival = all(
                self._sentence.before(arm, "article").has("versus", "chance", "plain")
                for arm in self._sentence.beside(token, "control")
            )
            statement.cues |= set() if is_rival and near.isdisjoint(("bad", "down", "up", "not")) else {"either_way"}
        return statement


def _side_of(arm: Token) -> Side | None:
    if arm.has("control") == arm.has("treatment"):
        return None
    return "control" if arm.has("control") else "treatment"
