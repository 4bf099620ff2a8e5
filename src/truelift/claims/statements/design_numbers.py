"""Numbers that describe the experiment or its analysis, and are no result: 95% CI, 80% power, 14 days, 3 arms."""

from truelift.claims.sentences.tokens import DIRECTIONS
from truelift.claims.statements.numerals import LINKS, SOFT, Numeral

_LONG_TIMES = ("day", "week", "month", "year")
_LEVELS = (80, 85, 90, 95, 97.5, 98, 99, 99.9)
_ALPHAS = (0.01, 0.05, 0.1)


def is_setting(number: Numeral) -> bool:
    if number.quantity.time_unit in _LONG_TIMES:
        return _is_period(number)
    return any(rule(number) for rule in (_is_confidence_level, _is_alpha, _is_count_of_parts, _is_labelled))


def is_duration(number: Numeral) -> bool:
    is_long = number.quantity.time_unit in _LONG_TIMES
    return is_long and (number.before(*SOFT, *LINKS).has("ran") or number.frame.has("ran"))


def is_certainty(number: Numeral) -> bool:
    """`97% sure that it wins` is a chance, where `95% confident` goes with an interval."""
    return number.next.text in ("confident", "sure", "certain") and number.quantity.value not in (90, 95, 99)


def _is_period(number: Numeral) -> bool:
    """Days are a period, except in `the test ran 14 days` and `time to first order went from 3.2 days to 2.9 days`."""
    is_measured = number.quantity.precision < 1 or number.quantity.signed or number.way_word
    return not (is_measured or is_duration(number))


def _is_confidence_level(number: Numeral) -> bool:
    sentence, quantity = number.sentence, number.quantity
    if quantity.signed or quantity.unit != "percent" or is_certainty(number):
        return False
    if number.next.has("confidence") and (quantity.value >= _LEVELS[0] or number.next.text.endswith("level")):
        return True
    if quantity.value not in _LEVELS:
        return number.before(*SOFT, *LINKS).has("confidence")
    opens_range = sentence[number.token.at + 2].has("number") and not number.next.has("colon", "close", "open")
    cue = number.before("is", "plain", "article", "open", "colon", "each", "of")
    is_led = cue.has("interval", "significant", "confidence") and not opens_range
    return is_led or number.after("plain").has("interval", "significant")


def _is_alpha(number: Numeral) -> bool:
    """As in `significant at 5%`, `not significant at p < 0.05` and `p = 0.002 < 0.05`."""
    sentence, quantity, lead = number.sentence, number.quantity, number.before(*SOFT, *LINKS)
    if (quantity.value / 100 if quantity.unit == "percent" else quantity.value) not in _ALPHAS:
        return False
    if lead.has("p"):
        cue = sentence.before(lead, "article", "open")
        is_bar = cue.text in ("at", "reach", "meet", "of") or cue.has("setting") or number.next.has("confidence")
        return is_bar and quantity.hedge == "below"
    if quantity.unit == "plain" and quantity.hedge in ("above", "below") and sentence.has("p"):
        return lead.has("number", "close", "edge")
    is_at = number.previous.text in ("at", "the") and number.before("is", "article").has("significant")
    return is_at or number.next.has("confidence") or lead.has("confidence")


def _is_count_of_parts(number: Numeral) -> bool:
    """As in `3 arms`, `and 12 more` and `per 1,000`."""
    if number.previous.text in ("per", "every") and number.quantity.value in (100, 1000, 10_000, 100_000):
        return True
    is_rest = number.previous.has("and") and number.next.text == "more" and number.after("up").has("edge")
    return number.quantity.unit == "plain" and number.quantity.precision == 1 and (number.next.has("group") or is_rest)


def _is_labelled(number: Numeral) -> bool:
    """As in `50% of traffic`, `capped at $300` and `margin for crashes: 10%`."""
    quantity, lead = number.quantity, number.before(*SOFT, *LINKS, "to")
    if number.after("plain", "relative", "absolute", "of", "article").has("setting") and not quantity.signed:
        return not number.before("by", *SOFT).has(*DIRECTIONS)
    if quantity.value == 100 and number.previous.text in ("×", "x"):  # in a formula
        return True
    is_limit = number.previous.has("colon") and number.is_led_by("limit")
    is_everyone = quantity.value == 100 and quantity.unit == "percent" and lead.has("word")  # `flip it to 100%`
    return is_limit or is_everyone or lead.has("setting") or number.frame.has("setting")
