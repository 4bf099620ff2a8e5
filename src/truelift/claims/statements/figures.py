"""What each number in a sentence stands for: a change, an arm's value, a statistic, a count or a setting."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from truelift.claims.people import PEOPLE
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, Token
from truelift.claims.statements import head_counts
from truelift.claims.statements.design_numbers import is_duration, is_setting
from truelift.claims.statements.frames import Frame
from truelift.claims.statements.numerals import LINKS, SLIGHT, SOFT, Numeral
from truelift.claims.statements.pairs import Pair
from truelift.claims.statements.statement import Statement
from truelift.claims.statements.statistics import statistic

_SHORT_CLAUSE = 5  # in tokens
_DEGREES = ("likely", "many", "much", "high", "large", "big", "great", "often", "well", "good", "fast", "long")


class Figures(NamedTuple):
    statements: list[Statement]
    settings: list[Token]
    absorbed: set[Token]  # words that only give a figure its sign or its hedge


def figures(sentence: Sentence, frame: Frame) -> Figures:
    numbers = [Numeral(sentence, token, frame) for token in sentence.every("number")]
    settings = list(filter(is_setting, numbers))
    statements = list(_statements([number for number in numbers if number not in settings]))
    for earlier, later in pairwise(statements):
        _go_on(sentence, earlier, later)
    absorbed = {word for number in numbers for word in number.hedge_words}
    absorbed.update(word for statement in statements for word in statement.absorbed)
    return Figures(statements, [number.token for number in settings], absorbed)


def _go_on(sentence: Sentence, earlier: Statement, later: Statement) -> None:
    """A figure is of the kind of the one before in `$300 in total for A, $400 for B` and `p = 0.02, adjusted 0.06`."""
    if earlier.side and later.side:
        later.cues |= earlier.cues & {"total", "counted"}
    is_fraction = later.kind == "figure" and later.figures[0].unit == "plain" and 0 < later.figures[0].value <= 1
    if earlier.kind == "p_value" and is_fraction and re.search("(?i)adj|correct|holm", sentence.text):
        later.kind = "p_value"


def _statements(numbers: list[Numeral]) -> Iterator[Statement]:
    at = 0
    while at < len(numbers):
        number, of_a_test = numbers[at], statistic(numbers[at])
        may_pair = at + 1 < len(numbers) and not (of_a_test and of_a_test.kind in ("p_value", "chance_to_win"))
        pair = Pair(number, numbers[at + 1]).statements() if may_pair else []
        yield from pair or [of_a_test or _single(number, is_first=at == 0, is_only=len(numbers) == 1)]
        at += 2 if pair else 1


def _single(number: Numeral, *, is_first: bool, is_only: bool) -> Statement:
    if is_duration(number):
        return number.statement("duration")
    if head_counts.is_of_people(number):
        return head_counts.head_count(number)
    statement = _change(number) or _level_reached(number) or _framed_change(number, is_first) or _bare(number)
    if statement.side and head_counts.is_whole(number) and number.next.has("metric"):  # `22 crashes in control`
        statement.cues.add("counted")
    elif _is_of_something_else(number, statement):
        statement.doubt(is_faint=True)
    if statement.kind == "change" and _follows_an_end(number):
        statement.kind, statement.is_doubtful = "interval_end", True
    is_baseline = number.before("plain", "article", "metric", *LINKS).text == "baseline"
    if is_baseline and is_only and not number.frame.is_cell:
        statement.cues.add("baseline")
    statement.is_doubtful |= _is_unclear(number, statement)
    return statement


def _follows_an_end(number: Numeral) -> bool:
    """As in `At worst, it lifts conversion by 5%`."""
    clause = number.token.clause
    lead = number.sentence.clause_tags[clause - 1] if clause else set()
    return "end" in lead and "number" not in lead


def _change(number: Numeral) -> Statement | None:
    quantity, noun = number.quantity, number.before(*SOFT, *LINKS, "metric", "place")
    labels = [token for token in number.sentence.between(noun, number.token)[:-1] if token.has("colon")]
    is_named = (noun.has("change") and not labels) or number.after(*SOFT).has("change")
    is_named |= number.before(*SLIGHT).has("by") or number.next.has("relative", "absolute")
    if not (number.way_word or is_named or quantity.signed or quantity.unit == "multiple"):
        return None
    statement = number.statement("change")
    statement.is_assertive = quantity.unit == "multiple" and not number.frame.is_cell
    number.give_way(statement)
    if quantity.value < 0 and not (number.way_word or is_named or number.frame.has("change")):
        statement.cues.add("maybe_level")  # a metric may be negative
    return statement


def _level_reached(number: Numeral) -> Statement | None:
    """As in `rose to 14%` and `up from 10%`."""
    lead = number.before(*SLIGHT)
    if not (lead.has("to", "from") and number.beside(*DIRECTIONS, "change", "from")):
        return None
    statement = number.statement("level")
    statement.side = number.side_after or ("control" if lead.has("from") else "treatment")
    return statement


def _framed_change(number: Numeral, is_first: bool) -> Statement | None:
    if not number.frame.has("change") or number.side_after or number.side_before:
        return None
    statement = number.statement("change")
    if is_first and not number.previous.has("open"):  # accountants bracket a negative figure
        statement.ways = number.frame.ways
    return statement


def _bare(number: Numeral) -> Statement:
    """An arm's value where words or a header say so, and else a figure that may be anything of its metric."""
    side = number.side
    is_stated = number.before(*SLIGHT).has("is") and bool(number.beside("metric", "arm"))
    is_share = number.next.has("of") and _is_share_of_units(number)
    is_level = (is_stated or is_share or side == "control" or number.frame.side) and number.quantity.unit != "points"
    statement = number.statement("level" if is_level and not number.beside("change") else "figure")
    statement.side = side
    statement.cues.update(["share"] * is_share)
    return statement


def _is_of_something_else(number: Numeral, statement: Statement) -> bool:
    """As in `60% of orders`, `a 15% coupon`, `3 markets` and `20%, not 35%`."""
    quantity, following = number.quantity, number.next
    is_a_part = number.sentence[following.at + 1].text == "which"  # `12 points of which`
    if following.has("of") and (is_a_part or quantity.unit not in ("multiple", "points")):
        whole = number.sentence.after(following, "article")
        is_loss = bool(statement.ways) and whole.has("metric")  # `lost 4% of revenue`
        return not (is_loss or _is_share_of_units(number))
    if quantity.unit == "multiple" and _multiplies_something_else(number):
        return True
    if number.previous.text == "not" or (statement.kind == "figure" and following.has("word", "topic", "scope")):
        return True
    is_count = quantity.unit in ("plain", "time") and quantity.precision >= 1 and statement.kind != "change"
    is_value = statement.side or number.before("plain").has("is", "to", "from")
    is_counted = following.has("word", "plain", "group", "metric", "breakdown")
    return is_count and not number.frame.is_cell and (is_counted or not is_value)


def _multiplies_something_else(number: Numeral) -> bool:
    """As in `we doubled it`, `twice as wide`, `twice the lift on desktop` and `2x our usual win`."""
    following = number.next
    if number.previous.text in ("i", "we", "i've", "we've") and not number.beside("metric"):
        return True
    if following.text == "as":
        return number.sentence[following.at + 1].text not in _DEGREES
    base = number.after("article", "plain", "topic", "word")
    return following.has("article") and not base.has("arm", "metric", "status_quo", "former", "of", "place", "shown")


def _is_share_of_units(number: Numeral) -> bool:
    """As in `10% of users converted`, `it converts 10% of users` and `19% of players came back`."""
    whose = number.sentence.after(number.next, "article", "arm", "plain", "segment", "sample", "each")
    if not whose.has("people"):
        return whose.has("metric") and " " in whose.text and whose.text.split()[0] in PEOPLE
    verb = number.before("place")
    is_object = verb.has("metric") and verb.text.endswith(("ed", "converts", "retains"))
    return is_object or any(metric.at > whose.at for metric in number.beside("metric"))


def _is_unclear(number: Numeral, statement: Statement) -> bool:
    """As in `rose 15% in both arms`, `far below the 5% where we worry`, and a lone `0.49`."""
    quantity, sentence = number.quantity, number.sentence
    is_of_both = any(sentence[each.at + 1].text in ("arms", "groups") for each in number.beside("each"))
    is_labelled = number.frame.is_cell or statement.side or number.previous.has("colon")
    is_fraction = quantity.unit == "plain" and abs(quantity.value) < 1 and not is_labelled
    is_counted = head_counts.is_whole(number) and number.next.has("word", "people")
    is_placed = number.beside("metric", "arm", "segment", "absolute", "relative")
    is_aside = len(sentence.clauses[number.token.clause]) > _SHORT_CLAUSE and not is_placed
    is_aside |= number.previous.has("article") and number.before("article").has("versus") and not statement.side
    verb = number.previous  # in `it earned 14% more`, the verb says what is measured
    if verb.has("plain") and verb.text.endswith("ed") and number.next.text in ("more", "less") and not is_placed:
        return True
    if statement.kind == "figure" and is_aside and quantity.unit != "points":
        return True
    return is_counted or (is_of_both and statement.kind == "change") or (is_fraction and statement.kind == "figure")
