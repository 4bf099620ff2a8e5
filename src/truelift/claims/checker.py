"""Every claim of a document, graded against the results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from truelift.claims.binding import Hold
from truelift.claims.closeness import Tolerance
from truelift.claims.evidence import Evidence, Row
from truelift.claims.grading import NO_FIGURE, Grade, Grader
from truelift.claims.judging import claim_of, judge
from truelift.claims.passages import Lines
from truelift.claims.reading import Reading, Said, read
from truelift.claims.records import Claim
from truelift.claims.supplied import SuppliedClaim, graded
from truelift.results import Results

_OF_AN_EFFECT = ("change", "direction", "significance", "range")
_DIGITS_THAT_IDENTIFY = 3


def check_claims(
    text: str,
    results: Results,
    *,
    extra: Sequence[SuppliedClaim] = (),
    max_points_off: float = 2,
    max_share_off: float = 0.05,
) -> list[Claim]:
    """The claims in the order of the text. Plans, forecasts and other experiments' results are none."""
    return claims_in(text, read(text, results), Evidence(results, Tolerance(max_points_off, max_share_off)), extra)


def mentions(text: str, results: Results) -> dict[str, list[int]]:
    """The lines that name each metric. A metric that is never named has no entry."""
    lines: dict[str, set[int]] = {}
    at = Lines(text).at
    for reading in read(text, results):
        for token in reading.sentence.every("metric"):
            for metric in () if token.has("role") else token.choices:
                lines.setdefault(str(metric), set()).add(at(reading.passage.span(*token.span)[0]))
        for metric in reading.column_metrics:
            lines.setdefault(str(metric), set()).add(reading.passage.line)
    return {metric: sorted(lines[metric]) for metric in results.metrics if metric in lines}


def claims_in(text: str, readings: list[Reading], evidence: Evidence, extra: Sequence[SuppliedClaim]) -> list[Claim]:
    lines = Lines(text)
    found = [(reading, said, claim) for reading in readings for said, claim in _claims(reading, evidence, lines)]
    _withdraw_qualified(found)
    claims = [claim for _, _, claim in found]
    return sorted(_merged(claims, graded(extra, text, readings, evidence)), key=lambda claim: claim.span)


def _merged(parsed: list[Claim], supplied: Iterable[Claim]) -> list[Claim]:
    """A supplied claim may tie down a figure that the parser could not. It never replaces one that was graded."""
    by_span: dict[tuple[int, int], list[Claim]] = {}
    for claim in parsed:
        by_span.setdefault(claim.span, []).append(claim)
    for claim in supplied:
        kept = [other for other in by_span.get(claim.span, []) if other.status != "unverified"]
        is_repeat = any((other.metric, other.status) == (claim.metric, claim.status) for other in kept)
        by_span[claim.span] = kept if is_repeat else [*kept, claim]
    return [claim for claims in by_span.values() for claim in claims]


def _claims(reading: Reading, evidence: Evidence, lines: Lines) -> Iterator[tuple[Said, Claim]]:
    anchors = _anchors(reading, evidence)
    for said in reading.said:
        if said.subject.hold == Hold.FOREIGN and anchors:
            said = said._replace(subject=replace(said.subject, metrics=anchors, hold=Hold.DOUBTFUL))
        grade, row = _graded(reading, said, evidence)
        if _is_reported(reading, said, grade):
            claim = claim_of(reading.passage, said.statement, said.subject, grade, row, evidence, lines)
            is_asserted = said.statement.is_assertive and not said.mood and not reading.mood
            is_tentative = bool(reading.sentence.beside(said.statement.first, "tentative"))
            claim.asserts_effect = bool(is_asserted and row and (not is_tentative or said.statement.finding))
            yield said, claim


def _anchors(reading: Reading, evidence: Evidence) -> tuple[str, ...]:
    """A name that the results lack is taken for a metric whose figures it has, if they are too exact for chance."""
    strangers = [said for said in reading.said if said.subject.hold == Hold.FOREIGN and said.statement.figures]
    digits: dict[str, int] = {}
    for said in strangers:
        if said.statement.kind in ("change", "level", "figure", "interval") and not said.mood:
            for row in evidence.rows(replace(said.subject, metrics=tuple(evidence.results.metrics))):
                grade = Grader(evidence.results, row.comparison, said.statement, evidence.tolerance).grade()
                if grade.status == "verified" and not any(figure.hedge for figure in said.statement.figures):
                    written = sum(
                        len(f"{abs(figure.value) / figure.precision:.0f}") for figure in said.statement.figures
                    )
                    digits[row.comparison.metric] = digits.get(row.comparison.metric, 0) + written
    return tuple(metric for metric, count in digits.items() if count > _DIGITS_THAT_IDENTIFY)


def _graded(reading: Reading, said: Said, evidence: Evidence) -> tuple[Grade, Row | None]:
    statement, subject = said.statement, said.subject
    if statement.kind == "health" or (reading.is_of_health and statement.kind == "p_value"):
        is_srm = statement.kind == "health" or (
            reading.sentence.has("srm") and not subject.is_named and len(reading.sentence.every("health")) == 1
        )
        grade = evidence.health(statement, is_srm=is_srm)
        if grade.status != "unverified" or not subject.is_named:
            return grade, None
    grade, row = judge(statement, subject, evidence)
    is_of_sample = statement.kind in ("sample_size", "duration")
    is_doubtful = statement.is_doubtful or statement.is_faint or subject.is_narrowed or subject.is_broken_down
    is_doubtful |= bool(said.mood or (reading.mood and not is_of_sample) or reading.mood == "earlier")
    is_doubtful |= not is_of_sample and (
        subject.hold <= Hold.DOUBTFUL or reading.is_of_health or _is_weak(reading, said)
    )
    if grade.status == "verified":
        return grade, row
    if not is_doubtful and subject.hold == Hold.LOOSE and statement.figures and not is_of_sample:
        is_doubtful = (
            judge(statement, replace(subject, metrics=tuple(evidence.results.metrics)), evidence)[0].status
            == "verified"
        )
    return (NO_FIGURE, None) if is_doubtful else (grade, row)


def _is_weak(reading: Reading, said: Said) -> bool:
    """Words that lean on an earlier sentence for their metric, and what is measured against another level."""
    statement, subject = said.statement, said.subject
    if "denied" in statement.cues:
        return True
    if statement.kind == "direction" or statement.finding == "not_this_way" or "win" in statement.cues:
        return (
            not subject.is_named and reading.sentence[0].text not in ("it", "this") and len(reading.sentence.tokens) > 4
        )
    if statement.kind == "significance" and not subject.is_named and subject.hold < Hold.FIRM:
        return True
    return statement.kind in ("interval", "significance") and reading.has_other_level


def _is_reported(reading: Reading, said: Said, grade: Grade) -> bool:
    statement, subject, mood = said.statement, said.subject, said.mood
    is_money = any(figure.unit == "money" for figure in statement.figures)
    if mood in ("plan", "earlier") or (mood and (is_money or not statement.figures)) or reading.mood == "earlier":
        return False
    if not statement.figures and (
        reading.mood or (subject.hold < Hold.LOOSE and not subject.is_named and statement.kind != "health")
    ):
        return grade.status == "unverified" and subject.hold == Hold.FOREIGN and _reads_as_result(reading, said)
    if grade.status != "unverified":
        return not (reading.mood in ("plan", "maybe") and statement.kind != "sample_size") and (
            bool(statement.figures) or not statement.is_faint or subject.is_named
        )
    if mood or reading.mood or statement.is_faint or statement.kind in ("health", "duration"):
        return False
    if not statement.figures:
        return _reads_as_result(reading, said) and not _is_weak(reading, said)
    return (
        statement.kind != "figure" or subject.is_named or reading.passage.kind == "cell" or statement.side is not None
    )


def _reads_as_result(reading: Reading, said: Said) -> bool:
    """`Session length was flat` does, and `we increased the font size` does not."""
    statement, sentence = said.statement, reading.sentence
    if statement.is_faint or reading.mood or any(other.statement.figures for other in reading.said):
        return False
    ends_clause = sentence.after(statement.first, "plain", "tentative").clause != statement.first.clause
    is_test = statement.first.has("significant") or (ends_clause and statement.first.has("flat", "past"))
    return is_test and reading.passage.kind != "heading"


def _withdraw_qualified(found: list[tuple[Reading, Said, Claim]]) -> None:
    """`Crashes rose 10% (p = 0.76)` asserts nothing: the same paragraph says that it may be chance."""

    def key(reading: Reading, claim: Claim) -> tuple[object, ...]:
        return reading.passage.block, claim.metric, claim.variant, str(claim.segment)

    qualified = {key(reading, claim) for reading, said, claim in found if _admits_chance(said, reading)}
    for reading, said, claim in found:
        if said.statement.finding != "significant" and key(reading, claim) in qualified:
            claim.asserts_effect = False


def _admits_chance(said: Said, reading: Reading) -> bool:
    statement, figures = said.statement, said.statement.figures
    if statement.kind == "p_value":
        return figures[0].value >= reading.alpha and figures[0].hedge != "below"
    if statement.kind in ("interval", "range"):
        return figures[0].value * figures[1].value <= 0
    return statement.finding in ("flat", "not_this_way", "within_margin")
