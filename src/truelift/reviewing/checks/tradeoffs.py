"""Were both the short and the long term considered? This only ever warns."""

import re

from truelift import wording
from truelift.outcome import Outcome
from truelift.reviewing.reading.glossary import meaning_of
from truelift.reviewing.reading.slices import BusinessAnalystSlice

_LONG_TERM = re.compile(
    r"long(?:er)?[- ‑](?:term|run|horizon)|\blifetime|\b(?:ltv|clv)\b|\bhold[- ]?(?:out|back)(?! group| arm| \|)"
    r"|\bchurn|\brenewal|\bover time\b|\bdurab|\bsustain|\bpersists?\b|\bwears? off|\bfades?\b|\bfatigue"
    r"|\bnovelty|\bretention|repeat purchas",
    re.I,
)
_SHORT_TERM = re.compile(r"(?:short|near)(?:er)?[- ‑](?:term|run)|\bimmediate", re.I)


def check(given: BusinessAnalystSlice) -> Outcome:
    results = given.results
    is_long = {name: meaning_of(name, results, given.glossary).is_long_term for name in results.metrics}
    addressed = {is_long[name] for name in is_long if given.mentions.get(name)}
    has_only_long = all(is_long.values())
    considered = {
        "short": False in addressed or has_only_long or bool(_SHORT_TERM.search(given.text)),
        "long": True in addressed or bool(_LONG_TERM.search(given.text)),
    }
    lacking = [term for term, is_there in considered.items() if not is_there]
    if not lacking:
        return Outcome("pass", "The document addresses both the short and the long term.", considered)
    at_hand = [name for name, long in is_long.items() if ("long" if long else "short") in lacking]
    fix = f"Address {wording.joined(at_hand, limit=3)}" if at_hand else "Say what could change later, or plan a holdout"
    return Outcome("warn", f"The document says nothing of the {' or the '.join(lacking)} term. {fix}.", considered)
