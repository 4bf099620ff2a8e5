"""What a text says should be done: ship, do not ship, or keep running."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from truelift.claims.reading import Reading
from truelift.claims.sentences.tokens import choices_of
from truelift.claims.subjects.subject import Hold

Advice = Literal["ship", "do_not_ship", "keep_running", "inconclusive", "invalid"]

_SHIP = r"(?:ship(?:ping)?|launch(?:ing)?|roll(?:ing)?(?: \w+)? out|rollout|releas(?:e|ing)|deploy(?:ing)?|adopt)"
_SHIPPED = rf"(?:{_SHIP}|shipped|launched|rolled out)\b(?! (?:decision|date|plan|cost|fee|rate))"
_UNDO = r"(?:roll(?:ing)?(?: it)? back|revert(?:ing)?|kill(?:ing)?|abandon)\b"
_STAY = (
    r"(?:keep|(?:stay|stick)(?:ing)? (?:with|on|to))(?:ing)? (?:the )?"
    r"(?:control|old|original|status quo|(?:current|existing) (?:design|flow|version|experience|page))\b"
    r"(?! (?:group|arm|cell|as a|for|running))"
)
_NOT = r"(?:\bnot|n't|\bnever|\bagainst|\bno|\bcannot|\bhold off(?: on)?|\btoo (?:early|soon))"
_URGED = (
    r"\b(?:recommend(?:s|ed|ation)?|suggest|propose|advise|decision|decided|verdict|should|will|ll|can|let's|ready"
    r"|safe|going|plan|good|clear|ok|we are|we're|supports?|justif(?:y|ies))"
)
_LINKING = "is|to|we|that|a|the|be|full|fully|go|ahead|and|with|yet|now|therefore|safely|recommend|ready|safe|think"
_LINK = rf"(?:[ :]+(?:{_LINKING}|should|support|justify|reason|case|for|enough|evidence)\b){{0,5}}[ :]+"
_START = r"(?:^\W*|[:;,—–] |\bso )"
_IS = r"\b(?:test|experiment|decision|verdict)(?: is| was|:)"
# Where two overlap, the earlier one counts.
_PATTERNS: tuple[tuple[Advice, str], ...] = (
    ("do_not_ship", rf"{_NOT}{_LINK}{_SHIPPED}|\bno[- ](?:ship|go)\b|(?:recommendation|decision): hold\b"),
    ("do_not_ship", rf"(?:{_URGED}{_LINK}|{_START}){_UNDO}"),
    ("do_not_ship", rf"(?:{_URGED}{_LINK}|{_START}){_STAY}"),
    ("do_not_ship", r"\b(?:recommend|advise)\w* against (?:mov|switch|chang|proceed|adopt|mak|going|it\b|the change)"),
    ("do_not_ship", rf"(?:\b(?:should|do|will) not|\b(?:shouldn|don|won)'t){_LINK}(?:proceed|go ahead)\b"),
    ("keep_running", r"\b(?:keep|continue|leave)(?:ing)?(?: it| the test| the experiment)? running\b"),
    ("keep_running", rf"(?:{_URGED}{_LINK}|{_START})(?:extend|continu)(?:e|ing)? the (?:test|experiment)\b"),
    ("ship", rf"{_URGED}{_LINK}{_SHIPPED}"),
    ("ship", rf"{_START}(?:ship|roll (?:it )?out|launch(?= it| the|\W*$))\b(?! (?:decision|date|plan)|:)"),
    ("inconclusive", rf"{_IS} inconclusive\W*$"),
    ("invalid", rf"{_IS} invalid\b"),
)
_COMPILED = [(advice, re.compile(pattern)) for advice, pattern in _PATTERNS]
_VERBS = r"(?:keep|(?:stick|stay|go|proceed)(?: ahead)? with|(?:switch|move(?: the \w+)?) to|choose|green light for)"
_GERUNDS = r"(?:keeping|(?:sticking|staying|going|proceeding)(?: ahead)? with|(?:switching|moving(?: the \w+)?) to)"
_CHOICE = re.compile(
    rf"(?P<denial>{_NOT} )?(?:{_URGED}{_LINK}(?:{_VERBS}|{_GERUNDS})|{_START}{_VERBS}|\brecommend)"
    r"(?: the(?: \w+ at)?)? "
)
_CONDITION = re.compile(r"\b(?:if|whether|unless|once|until|when|only after|would|before|no reason|nothing)\b|\?$")


class Recommendation(NamedTuple):
    advice: Advice
    arms: tuple[str, ...]  # with none, any treatment
    line: int
    quote: str


def recommendations(readings: list[Reading]) -> Iterator[Recommendation]:
    """Those that are made outright. `We ship if it holds` is none."""
    for reading in readings:
        passage, text = reading.passage, reading.passage.text.lower()  # several times faster than ignoring case
        if reading.mood in ("earlier", "plan") or _CONDITION.search(text):
            continue
        yield from _choices(reading, text)
        taken: list[tuple[int, int]] = []
        for advice, pattern in _COMPILED:
            for match in pattern.finditer(text):
                # Beside a metric, `Verdict: inconclusive` is that metric's.
                is_of_metric = match[0].startswith("verdict: inc") and reading.context.hold == Hold.FIRM
                if not is_of_metric and not any(start < match.end() and match.start() < end for start, end in taken):
                    taken.append(match.span())
                    yield Recommendation(advice, _arms(reading, match.end()), passage.line, passage.text)


def _choices(reading: Reading, text: str) -> Iterator[Recommendation]:
    """Advice that only names an arm: `go with B`, `keep the old page`."""
    sentence, passage = reading.sentence, reading.passage
    for match in _CHOICE.finditer(text) if sentence.has("arm") else ():
        for arm in sentence.every("arm"):
            rest = [token for token in sentence.clauses[arm.clause] if token.at > arm.at]
            is_whole = len(rest) < 2 and not any(token.text.endswith("ing") for token in rest) and arm.text != "holdout"
            if not (arm.span[0] <= match.end() < arm.span[1] and is_whole):
                continue
            if arm.has("treatment"):
                advice: Advice = "do_not_ship" if match["denial"] else "ship"
                yield Recommendation(advice, tuple(map(str, arm.choices)), passage.line, passage.text)
            elif not match["denial"]:
                yield Recommendation("do_not_ship", (), passage.line, passage.text)


def _arms(reading: Reading, end: int) -> tuple[str, ...]:
    sentence = reading.sentence
    verb = next((token for token in sentence.tokens if token.span[1] >= end), None)
    named = (sentence.beside(verb, "treatment") if verb else []) or sentence.every("treatment")
    return tuple(map(str, choices_of(named) or reading.context.arms))
