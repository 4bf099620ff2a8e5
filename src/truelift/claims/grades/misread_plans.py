"""A passage that reads as a plan or as another test is a report after all, if its effects are this experiment's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.reading import Reading, Said

_EFFECTS = ("change", "interval", "p_value")  # an arm's value or a size may be known beforehand
_DIGITS_OF_A_SECTION, _DIGITS_OF_A_SENTENCE = 4, 3  # that must match before chance is no explanation


def with_reports_restored(readings: Iterable[Reading], evidence: Evidence) -> Iterator[Reading]:
    for (mood, *_), group in groupby(readings, _section):
        section = list(group)
        plain = (said for reading in section for said in reading.said if not said.mood)
        is_set_aside = mood or all(reading.context.is_narrowed for reading in section)
        is_report = is_set_aside and _are_results(plain, _DIGITS_OF_A_SECTION, evidence)
        for reading in section:
            yield _sentence(_of_everyone(_as_report(reading)) if is_report else reading, evidence)


def _of_everyone(reading: Reading) -> Reading:
    """`Phase 1` above this experiment's own figures names no part of it."""
    is_cut = reading.sentence.has("scope", "except", "versus", "segment") or reading.passage.kind == "cell"
    if is_cut or not reading.context.is_narrowed:
        return reading
    said = [one.about(is_narrowed=False) for one in reading.said]
    return replace(reading, said=said)


def _section(reading: Reading) -> tuple[object, ...]:
    passage = reading.passage
    return reading.mood, passage.headings, passage.parents[:1]


def _as_report(reading: Reading) -> Reading:
    """The sums of a forecast remain one, though it starts from the true lift."""
    said = [
        one._replace(mood=reading.mood) if reading.mood == "maybe" and not one.mood and not _is_of_effect(one) else one
        for one in reading.said
    ]
    return replace(reading, mood=None, said=said)


def _is_of_effect(said: Said) -> bool:
    return said.subject.is_named and all(figure.unit in ("percent", "points") for figure in said.statement.figures)


def _sentence(reading: Reading, evidence: Evidence) -> Reading:
    """Only a cue that is also an everyday word gives way: `we hoped for 5%` stays a hope."""
    cues = reading.sentence.every("plan", "earlier")
    muted = [said for said in reading.said if said.mood in ("plan", "earlier")]
    if not (muted and all(cue.has("everyday") for cue in cues)):
        return reading
    if not _are_results(muted, _DIGITS_OF_A_SENTENCE, evidence):
        return reading
    return replace(reading, said=[said._replace(mood=None) if said in muted else said for said in reading.said])


def _are_results(told: Iterable[Said], least_digits: int, evidence: Evidence) -> bool:
    effects = [said for said in told if said.statement.kind in _EFFECTS and said.statement.digits]
    right = [said for said in effects if judge(said.statement, said.subject, evidence).is_verified]
    return sum(said.statement.digits for said in right) >= least_digits and 2 * len(right) >= len(effects)
