"""A number in its sentence: the words that give it a unit, a direction and an arm."""

from dataclasses import replace
from functools import cached_property

from truelift.claims.quantities import Quantity
from truelift.claims.records import Kind, Side
from truelift.claims.sentences.sentence import ENDS_CLAUSE, NOWHERE, Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, Token, any_has
from truelift.claims.statements.frames import Frame
from truelift.claims.statements.statement import Statement

# Words that may stand between a number and its cue.
SLIGHT = ("plain", "article", "tentative")
SOFT = (*SLIGHT, "relative", "absolute", "uncorrected", "significant", "not", "now")
LINKS = ("is", "of", "colon")
_OBJECTS = (*SOFT, "metric", "arm", "segment", "group", "topic", "word", "place", "versus", "people", "per")
_AFTER_AN_ARM = (*LINKS, "group", "metric", "plain", "article", "people", "shown", "sample")
_HEDGE_WORDS = ("over", "under", "above", "below", "than", "more", "less", "fewer", "greater", "at", "within", "most")
_WAYS_OF_PLACES = {"above": {"up"}, "below": {"down"}, "ahead of": {"up", "good"}}
_CUES = frozenset(("absolute", "relative", "left_out", "total", "each", "apiece"))


class Numeral:
    def __init__(self, sentence: Sentence, token: Token, frame: Frame) -> None:
        assert token.quantity
        self.sentence, self.token, self.frame, self.written = sentence, token, frame, token.quantity
        self.previous, self.next = sentence[token.at - 1], sentence[token.at + 1]
        self.hedge_words: list[Token] = []
        self._start = token
        while self.written.hedge and sentence[self._start.at - 1].text in _HEDGE_WORDS:
            self._start = sentence[self._start.at - 1]
            self.hedge_words.append(self._start)
        self.quantity = self.written
        if self.written.unit == "plain" and self.previous.text == "a factor of":
            self.quantity = replace(self.written, unit="multiple")
        elif self.written.unit == "plain" and frame.unit:
            self.quantity = replace(self.written, unit=frame.unit, time_unit=frame.time_unit, currency=frame.currency)

    def before(self, *skipped: str) -> Token:
        """Past the words of its hedge, such as `more than`."""
        return self.sentence.before(self._start, *skipped)

    def after(self, *skipped: str) -> Token:
        return self.sentence.after(self.token, *skipped)

    def beside(self, *tags: str) -> list[Token]:
        return self.sentence.beside(self.token, *tags)

    @cached_property
    def leading(self) -> list[Token]:
        return list(self.sentence.leading(self.token))

    def is_led_by(self, *tags: str) -> bool:
        return any_has(self.leading, *tags)

    def share_unit(self, partner: "Numeral") -> Quantity:
        """As the 10 of `from 10 to 14%` does."""
        if self.written.unit != "plain" or partner.written.unit == "plain":
            return self.quantity
        worth = 0.01 if "bp" in partner.token.text else 1
        value, precision = self.written.value * worth, self.written.precision * worth
        return replace(partner.written, value=value, precision=precision, signed=self.written.signed, other_value=None)

    def statement(self, kind: Kind) -> Statement:
        cues = (self.sentence.clause_tags[self.token.clause] | self.frame.tags) & _CUES
        holds = {
            "cell": self.frame.is_cell,
            "pooled": self.frame.is_cell or self.sentence.has("overall", "total", "each"),
            "per_unit": any(" per " in metric.text or metric.text == "arpu" for metric in self.beside("metric")),
        }
        cues.update(cue for cue, is_so in holds.items() if is_so)
        return Statement(kind, (self.token,), (self.quantity,), cues=cues)

    @cached_property
    def way_word(self) -> Token | None:
        """The word that gives a change its direction, as in `fell by 4%`, `cut latency 4%` and `4% fewer`."""
        return self._way_after() or self._way_before()

    def _way_after(self) -> Token | None:
        sentence, word = self.sentence, self.after(*SOFT, "per", "people")
        if word.clause != self.token.clause:
            return None
        if word.text in _WAYS_OF_PLACES:
            return replace(word, tags=_WAYS_OF_PLACES[word.text])
        if word.has("metric") and sentence[word.at + 1].has("change"):  # `a 4% conversion lift`
            word = sentence[word.at + 1]
        is_of_next = sentence.after(word, "by", "plain").has("number", "from") or word.has("past", "win")
        if word.has("past") and self.previous.has("is", "colon") and sentence[word.at + 1].has("edge", *ENDS_CLAUSE):
            return word if word.has(*DIRECTIONS) else None  # `it is 4% increased`
        is_level = self.before("plain", "article").has("from", "to")
        return word if word.has(*DIRECTIONS) and (word.has("change") or not is_of_next) and not is_level else None

    def _way_before(self) -> Token | None:
        lead = word = self.before(*SOFT, "between")
        skipped = (*_OBJECTS, "by", *LINKS, "overall", "scope", "each", "safe") if lead.has("by", *LINKS) else _OBJECTS
        if word.has(*skipped) and not word.has(*DIRECTIONS):
            word = self.sentence.before(word, *skipped, unless=DIRECTIONS)
        if not word.has(*DIRECTIONS) or (lead.has(*LINKS) and not word.has("change")):  # `was higher at 14%`
            return None
        passed = [word, *self.sentence.between(word, self.token)]
        is_compared = any(token.has("versus") and token not in self.hedge_words for token in passed)
        return None if is_compared and not lead.has("by") else word  # `beat control 14% to 10%`

    def give_way(self, statement: Statement) -> None:
        """Let the direction word sign the statement, and be no claim of its own."""
        if not (word := self.way_word):
            return
        sentence = self.sentence
        adjective, following = sentence.before(word, "relative", "absolute"), sentence[word.at + 1]
        is_adverb = word.text in ("more", "less") and following.has("word") and word.at > self.token.at  # `more fast`
        words = [word, adjective if word.has("change") and adjective.has("weak") else NOWHERE]  # `negative lift`
        statement.ways = frozenset() if is_adverb else words[0].ways | words[1].ways
        statement.absorbed += words
        is_label = word.has("change") and following.has("colon")
        statement.is_assertive = word.text.isascii() and not (self.frame.is_cell or is_label)
        if sentence.before(word, "plain", "article").has("not"):
            statement.doubt()

    @property
    def side(self) -> Side | None:
        return self.side_after or self.side_before or self.frame.side

    @property
    def side_after(self) -> Side | None:
        """As in `10% in control`, `10% of control users` and `10% control`."""
        arm = self.after("place", "of", "article", "people", "per", "sample", "metric")
        is_next_label = arm is self.next and self.sentence.after(arm, "colon", "group", "is").has("number")
        return None if is_next_label else _side_of(arm)

    @property
    def side_before(self) -> Side | None:
        """As in `control: 10%` and `conversion in control was 10%`."""
        sentence = self.sentence
        arm = self.before(*_AFTER_AN_ARM)
        if arm.has("close") and arm is not self.previous:  # `control (n = 500) converted at 10%`
            opening = next((one for one in reversed(sentence.every("open")) if one.at < arm.at), arm)
            arm = sentence.before(opening, "group")
        elif arm is self.previous and arm.has("open") and self.next.has("close"):  # `control (10%)`
            arm = sentence.before(arm, "group", "metric", "plain")
            arm = NOWHERE if sentence.beside(arm, *DIRECTIONS, "change") else arm
        lead = sentence.before(arm, "article", "place")
        follows_figure = sentence.before(lead, "place", "arm", "article", "close", "group").has("number")
        is_yardstick = lead.has("versus", "from") and not follows_figure
        is_taken = lead.has("number") and sentence[arm.at - 1].has("place", "article")
        return None if is_yardstick or is_taken else _side_of(arm)


def _side_of(arm: Token) -> Side | None:
    if arm.has("control") == arm.has("treatment"):
        return None
    return "control" if arm.has("control") else "treatment"
