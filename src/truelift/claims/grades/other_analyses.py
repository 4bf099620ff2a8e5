"""Signs that a sentence's figures were worked out otherwise than the results were."""

import re
from collections.abc import Iterator

from truelift.claims.quantities import A_DAY, SECONDS, Quantity, quantities
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import Token, any_says
from truelift.claims.subjects.subject import Subject
from truelift.results import Results

_COSTS = r"(?:refunds|tax(?:es)?|VAT|fees|discounts|chargebacks|commissions?|inflation|shipping costs)"
_NOT_OUR_OWN = r"(?!pre[ -]|prior|baseline|cuped|covariates|multipl|(?:\w+ ){0,4}(?:comparisons|tests|testing|metrics))"
_OUR_SOURCES = "result|data|test|experiment|analysis|readout|report|dashboard|numbers|figures|statsig|truelift|plan"
_OTHER_MEASURES = {
    "marked_down": r"(?:pessimistic|optimistic|conservative) (?:case|scenario|estimate|reading)|conservatively|haircut"
    r"|winner's curse|shrinkage|shrunk towards?",
    "another_analysis": r"restrict(?:ed|ing) to|diluted|^scaled to|^winsori[sz]ing|s[ck]eptical prior",
    "another_scale": r"odds ratio|log[ -](?:lift|odds|ratio)|cohen's",
    "one_day": rf"^during the (?:outage|incident)|\d+% on {A_DAY}|(?P<period>week|month|quarter)[ -]on[ -](?P=period)",
}
_OTHER_METHODS = {
    "definition": r"(?:using|with|under|by|on) (?:[\w'-]+ ){1,4}(?:definition|attribution)"
    r"|(?:using|with|under|in) an? (?:logistic|linear|poisson|mixed|different) (?:regression|model|method)",
    "adjusted": rf"(?:adjust|controll)(?:ed|ing) for {_NOT_OUR_OWN}|seasonally adjusted|re-?weight(?:ed|ing)",
    "gross_or_net": rf"(?:net|gross) of|(?:before|after|including|incl\.) {_COSTS}|including shipping|(?:pre|post)-tax",
    "source": rf"according to (?!(?:[\w'/-]+ ){{0,3}}(?:{_OUR_SOURCES}))",
    "converted": r"exchange rates?|constant currency",
    "window": r"(?:longer|shorter|wider|narrower|different|another|no|without (?:a|any|the)) (?:\w+ )?window",
}
_OTHER_MEASURE, _OTHER_METHOD = (
    re.compile(rf"(?i)\b(?:{'|'.join(signs.values())})") for signs in (_OTHER_MEASURES, _OTHER_METHODS)
)
_WINDOWS = ("window", "windows", "lookback", "horizon")


def has_other_measure(text: str) -> bool:
    """Its changes and values are not the results', though its tests may be."""
    return bool(_OTHER_MEASURE.search(text))


def has_other_method(sentence: Sentence, subject: Subject, results: Results) -> bool:
    """As in `net of refunds`, and in `using a 14-day window` where the metric has another."""
    if _OTHER_METHOD.search(sentence.text):
        return True
    return any(
        not any(_is_as_long(written, own) for own in _own_windows(subject, results))
        for token in sentence.every("number")
        if (written := token.quantity) and written.time_unit and is_a_window(sentence, token)
    )


def is_a_window(sentence: Sentence, time: Token) -> bool:
    """How long events count for each unit. `the 14-day test window` and `for a 14-day window` are the whole run."""
    following, lead = sentence.tokens[time.at + 1 : time.at + 4], sentence.before(time, "article")
    if any_says(following, _WINDOWS):
        return not any_says(following, ("test", "experiment")) and lead.text not in ("for", "during", "over")
    is_long = time.quantity is not None and time.quantity.time_unit not in ("ms", "s")
    is_measured_over = lead.text == "over" and sentence[lead.at - 1].text in ("measured", "counted")
    return is_long and (is_measured_over or lead.text == "within" or sentence.before(lead, "is").text in _WINDOWS)


def _own_windows(subject: Subject, results: Results) -> Iterator[Quantity]:
    """From a metric's definition and its names. A ratio's are those of its parts."""
    for name in map(str, subject.metrics):
        metric = results.metrics[name]
        parts = [other.definition for other in results.metrics.values()] if metric.kind == "ratio" else []
        days = [f"{count} days" for count in re.findall(r"\d+", name)]  # as in `retention_7`
        for text in (metric.definition, *parts, *days, *metric.aliases):
            yield from quantities(text)


def _is_as_long(one: Quantity, other: Quantity) -> bool:
    if not (one.time_unit and other.time_unit):
        return False
    return one.value * SECONDS[one.time_unit] == other.value * SECONDS[other.time_unit]
