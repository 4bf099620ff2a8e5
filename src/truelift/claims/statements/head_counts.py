"""Numbers of people: the sample, an arm, or those who converted."""

from truelift.claims.sentences.tokens import any_says
from truelift.claims.statements.numerals import Numeral
from truelift.claims.statements.statement import Statement

_RATES = ("day", "daily", "week", "weekly", "month", "monthly")
_THIS_TEST = ("test", "tested", "experiment", "this test", "this experiment", "analysis", "study", "dataset")
_MAY_MEAN_ALL = ("test", "tests", "tested", "testing", "variants", "variations", "treatments")  # or the treatment
_OF_THOSE = ("whom", "which", "them", "these", "those")
_BARE = ("number", "people", "comma", "open", "colon", "break", "group", "place", "versus")
_NEAR = 4  # in tokens


def is_whole(number: Numeral) -> bool:
    quantity = number.quantity
    has_no_fraction = quantity.precision >= 1 or (quantity.other_value or 0) > quantity.value
    return quantity.unit == "plain" and has_no_fraction and not quantity.signed


def is_of_people(number: Numeral) -> bool:
    if not is_whole(number) or number.way_word:
        return False
    noun = number.after("plain", "word", "topic", "arm", "segment", "scope", "total")
    if (noun.has("people", "sample") and noun.at - number.token.at < _NEAR) or number.frame.has("sample", "people"):
        return True
    if number.beside("metric") or number.frame.has("metric"):
        return number.before("colon", "plain").has("sample")
    if number.after("place").has("apiece") and not number.sentence.has("metric") and not number.quantity.is_small_count:
        return True
    nouns = [token for token in number.sentence.every("metric", "sample", "people") if token.at < number.token.at]
    return bool(nouns) and not nouns[-1].has("metric")


def head_count(number: Numeral) -> Statement:
    """A number of people is held against the sample only if its words tie it to the experiment."""
    statement = number.statement("sample_size")
    statement.side = number.side
    if number.beside("metric"):
        statement.cues.add("metric")
    if all(arm.text in _MAY_MEAN_ALL for arm in number.sentence.every("arm")) and not number.frame.side:
        statement.cues.add("may_be_all")
    if _is_of_others(number, statement) or not _is_of_the_test(number, statement):
        statement.doubt(is_faint=True)
    return statement


def _is_of_the_test(number: Numeral, statement: Statement) -> bool:
    sentence = number.sentence
    is_named = sentence.has("sample") or number.frame.has("sample", "people") or statement.cues & {"apiece", "total"}
    is_bare = all(token.has(*_BARE) for token in sentence.clauses[number.token.clause])
    return bool(statement.side or is_named or is_bare or any_says(sentence.tokens, _THIS_TEST))


def _is_of_others(number: Numeral, statement: Statement) -> bool:
    """As in `700 users a day`, `300 users complained`, `of whom 90` and `60 bots were excluded`."""
    sentence, clause = number.sentence, number.sentence.clauses[number.token.clause]
    is_rate = any(token.text in _RATES and not sentence[token.at - 1].has("number") for token in clause)
    is_chosen = any(0 < token.at - number.token.at < _NEAR for token in number.beside("word", "scope"))
    is_part = number.previous.text in _OF_THOSE and sentence[number.token.at - 2].has("of")
    return (
        is_rate
        or ((is_chosen or is_part) and not statement.side)
        or "left_out" in statement.cues
        or sentence.has("forecast")
    )
