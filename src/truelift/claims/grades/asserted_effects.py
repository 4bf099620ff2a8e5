"""Whether a claim presents a change as real, or the text allows that it may be chance."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from truelift.claims.reading import Reading, Said
from truelift.claims.records import Claim
from truelift.claims.subjects.subject import Hold

_NOT = r"(?:\bnot|n't|\bcannot|\bno)"
_DOUBT = re.compile(
    rf"""{_NOT}\ (?:\w+\ ){{0,2}}(?:distinguish|tell|conclude|be\ sure|rule\ out\ (?:chance|noise|zero)|reliable)
    | {_NOT}\ (?:\w+\ )?enough\ (?:data|evidence|power|users) | \btoo\ (?:wide|noisy|early|small|few|soon)\b
    | \bevidence\ is\ (?:weak|thin) | \bweak\ evidence | \bunderpowered | \bnominally\ (?!sig)
    | \b(?:likely|probably|just|be)\ (?:just\ )?(?:noise|chance|random) | \bneither\ (?:\w+\ ){{1,3}}significant
    | \b(?:marginally|borderline|nearly|almost)\ significant""",
    re.VERBOSE,
)
_DOUBT_IN_LABEL = re.compile(r"(?i)^\W*(?:(?:not|non|no)[ -](?:\w+ )?sig|in(?:conclusive|significant)|flat|neutral)")


class Found(NamedTuple):
    reading: Reading
    said: Said
    claim: Claim


def mark_assertions(readings: Sequence[Reading], found: Sequence[Found], alpha: float) -> None:
    """`Crashes rose 10% (p = 0.76)` asserts nothing: the same paragraph says that it may be chance."""
    doubted = _doubted(readings)
    qualified = {
        _key(one.reading.passage.block - back, one.claim)
        for one in found
        if _admits_chance(one, alpha)
        for back in ((0,) if one.said.subject.is_named else (0, 1))  # `That is not significant` may open a paragraph
    }
    for reading, said, claim in found:
        is_withdrawn = id(reading) in doubted or _key(reading.passage.block, claim) in qualified
        claim.asserts_effect = (
            (claim.source or "").startswith("/comparisons/")
            and _is_asserted(reading, said)
            and (said.statement.finding == "significant" or not is_withdrawn)
        )


def _key(block: int, claim: Claim) -> tuple[object, ...]:
    return block, claim.metric, claim.variant, str(claim.segment)


def _is_asserted(reading: Reading, said: Said) -> bool:
    statement = said.statement
    is_hedged = reading.sentence.beside(statement.first, "tentative") and statement.finding != "significant"
    is_small = any(figure.hedge == "below" for figure in statement.figures)
    is_unsure = said.mood or reading.mood or statement.is_faint or said.subject.hold < Hold.LOOSE
    return statement.is_assertive and not (is_hedged or is_small or is_unsure or statement.is_doubtful)


def _doubted(readings: Sequence[Reading]) -> set[int]:
    """The ids of the readings in doubt. Doubt that names no metric falls on its paragraph so far."""
    doubted: set[int] = set()
    for _, block in groupby(readings, lambda reading: reading.passage.block):
        so_far: list[int] = []
        for reading in block:
            passage = reading.passage
            if any(map(_DOUBT_IN_LABEL.match, (*passage.headings[-1:], *passage.parents))):
                doubted.add(id(reading))
            if not _DOUBT.search(passage.text.lower()):
                so_far.append(id(reading))
            elif reading.sentence.has("metric"):
                doubted.add(id(reading))
            else:
                doubted.update(so_far, [id(reading)])
                so_far.clear()
    return doubted


def _admits_chance(found: Found, alpha: float) -> bool:
    statement, figures = found.said.statement, found.said.statement.figures
    if statement.kind == "p_value":
        return figures[0].value >= alpha and figures[0].hedge != "below"
    if statement.kind == "chance_to_win":
        chance = figures[0].value / (100 if figures[0].unit == "percent" else 1)
        return alpha < chance < 1 - alpha and not figures[0].hedge
    if statement.kind == "spread":
        changes = [said.statement for said in found.reading.said if said.statement.kind == "change"]
        return any(abs(change.figures[0].value) <= figures[0].value for change in changes)
    if statement.kind in ("interval", "range"):
        return figures[0].value * figures[1].value <= 0
    return statement.finding in ("flat", "not_this_way", "within_margin")
