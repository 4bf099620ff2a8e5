"""Numbers that speak of a test: p-values, chances, losses, errors and the ends of intervals."""

from truelift.claims.records import Kind
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, Token, any_has
from truelift.claims.statements.design_numbers import is_certainty
from truelift.claims.statements.numerals import LINKS, SLIGHT, SOFT, Numeral
from truelift.claims.statements.statement import Statement

_KINDS: dict[str, Kind] = {
    "p": "p_value",
    "loss": "expected_loss",
    "chance": "chance_to_win",
    "error": "spread",
    "end": "interval_end",
}
_LONGEST_EVENT = 8  # in tokens, between the brackets of P(B > A)


def statistic(number: Numeral) -> Statement | None:
    if number.before(*SLIGHT).has("spread"):
        statement = number.statement("spread")
        centre = number.before(*SLIGHT, "spread", "open")
        if centre.quantity and (centre.quantity.signed or Numeral(number.sentence, centre, number.frame).way_word):
            statement.cues.add("of_change")
        return statement
    if not (kind := _kind_in_words(number) or _kind_in_frame(number)):
        return None
    statement = number.statement(kind)
    if kind == "spread":  # it may be a standard deviation, or a test statistic
        statement.doubt(is_faint=True)
    elif kind == "interval_end":
        statement.is_doubtful = not number.frame.has("end") and not any(
            token.has("end") and token.text.endswith((" bound", " end", " limit")) for token in number.leading
        )
        statement.absorbed += filter(None, [number.way_word])
    elif kind == "chance_to_win" and _may_be_of_losing(number):
        statement.cues.add("either_way")
    return statement


def _is_probability(number: Numeral) -> bool:
    quantity = number.quantity
    return not quantity.signed and quantity.value <= {"plain": 1, "percent": 100}.get(quantity.unit, -1)


def _kind_in_words(number: Numeral) -> Kind | None:
    sentence, near = number.sentence, number.before(*SOFT, *LINKS, "open", "close", "by")
    if near.has("loss", "error", "end") or (near.has("p") and _is_probability(number)):
        return next(kind for tag, kind in _KINDS.items() if near.has(tag))
    outside = sentence.leading(number.previous) if number.previous.has("open") else ()  # `the p-value for it (0.2)`
    is_fraction = _is_probability(number) and number.quantity.unit == "plain"
    if is_fraction and any_has((*number.leading, *outside), "p"):
        return "p_value"
    is_unbounded = any(sentence[number.token.at + step].text == "∞" for step in (-2, 2, 3))
    is_apposed = number.previous.has("comma") and bool(sentence.every("end", clause=number.token.clause - 1))
    is_apposed &= number.next.has("comma")  # `the low end, +2%, is a gain`
    if (is_unbounded or is_apposed or _is_an_end(sentence, number.token)) and not number.frame.has("p"):
        return "interval_end"
    if number.is_led_by("loss"):
        return "expected_loss"
    return "chance_to_win" if _is_probability(number) and _is_chance(number) else None


def _kind_in_frame(number: Numeral) -> Kind | None:
    frame, is_fraction = number.frame, _is_probability(number) and number.quantity.unit == "plain"
    kind = next((kind for tag, kind in _KINDS.items() if frame.has(tag)), None)
    if kind in ("p_value", "chance_to_win"):  # under `Lift (p)` a percentage is the lift
        is_shared = frame.has("change", "interval") and not frame.has("chance")
        return kind if is_fraction or (_is_probability(number) and not is_shared) else None
    return "p_value" if is_fraction and frame.has("significant") else kind


def _is_an_end(sentence: Sentence, token: Token) -> bool:
    """As in `the upper bound on the rise is 4%` and `between 1% lower and 3% higher`."""
    link = sentence.before(token, "plain", "article")
    first = sentence.before(link, *DIRECTIONS, "change", "plain") if link.has("and", "to") else token
    for end in [token, *[first] * first.has("number")]:
        cue = next((word for word in sentence.leading(end) if word.has("end", "interval", "past", "chance")), None)
        if sentence[end.at - 1].has("between") or (cue and cue.has("end", "interval")):
            return True
    return False


def _is_chance(number: Numeral) -> bool:
    """As in `a 97% chance`, `the chance that B is better is 97%` and `P(B > A) = 97%`."""
    sentence = number.sentence
    if number.after("plain").has("chance") or is_certainty(number):
        return True
    if number.before("by", *SOFT).has(*DIRECTIONS):
        return False
    closing = number.before("colon", "is", "plain")
    event = sentence.tokens[max(closing.at - _LONGEST_EVENT, 0) : closing.at] if closing.has("close") else []
    is_formula = any(token.has("p", "chance") and sentence[token.at + 1].has("open") for token in event)
    return is_formula or any(token.has("chance") and token.text != "likely" for token in number.leading)


def _may_be_of_losing(number: Numeral) -> bool:
    """Only `better` and `beats control` leave no doubt about which way a chance goes."""
    rivals = [number.sentence.before(arm, "article") for arm in number.beside("control")]
    is_for_control = any(not lead.has("versus", "chance", "plain") for lead in rivals)
    is_formula = number.before("colon", "is", "plain").has("close") and not number.sentence.has("treatment")
    return is_for_control or is_formula or bool(number.beside("bad", "down", "up", "not", "flat"))
