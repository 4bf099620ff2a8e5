"""Every claim of a document, graded against the results."""

from collections.abc import Iterable, Sequence

from truelift.claims.binding import Hold
from truelift.claims.closeness import Tolerance
from truelift.claims.evidence import Evidence
from truelift.claims.judging import claim_of
from truelift.claims.passages import Lines
from truelift.claims.reading import Reading, Said, read
from truelift.claims.records import Claim
from truelift.claims.supplied import SuppliedClaim, graded
from truelift.claims.weighing import weighed
from truelift.results import Results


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


def mentions(text: str, readings: list[Reading], results: Results) -> dict[str, list[int]]:
    """The lines that name each metric, or that hold its cells. A metric that is never named has no entry."""
    lines: dict[object, set[int]] = {}
    line_at = Lines(text).at
    for reading in readings:
        for token in reading.sentence.every("metric"):
            for metric in () if token.has("role") else token.choices:
                lines.setdefault(metric, set()).add(line_at(reading.passage.span(*token.span)[0]))
        for metric in reading.context.metrics if reading.context.is_named and reading.context.hold == Hold.FIRM else ():
            lines.setdefault(metric, set()).add(reading.passage.line)
    return {metric: sorted(lines[metric]) for metric in results.metrics if metric in lines}


def claims_in(text: str, readings: list[Reading], evidence: Evidence, extra: Sequence[SuppliedClaim]) -> list[Claim]:
    lines, found = Lines(text), []
    for reading in readings:
        for said, grade, row in weighed(reading, evidence):
            claim = claim_of(reading.passage, said.statement, said.subject, grade, row, evidence, lines)
            claim.asserts_effect = (
                row is not None and row.pointer.startswith("/comparisons/") and _is_asserted(reading, said)
            )
            found.append((reading.passage.block, said, claim))
    _withdraw_qualified(found, evidence.results.alpha)
    claims = _merged([claim for _, _, claim in found], graded(extra, text, readings, evidence))
    return sorted(claims, key=lambda claim: claim.span)


def _is_asserted(reading: Reading, said: Said) -> bool:
    statement = said.statement
    is_hedged = reading.sentence.beside(statement.first, "tentative") and statement.finding != "significant"
    is_small = any(figure.hedge == "below" for figure in statement.figures)
    is_unsure = said.mood or reading.mood or statement.is_faint or said.subject.hold < Hold.LOOSE
    return statement.is_assertive and not (is_hedged or is_small or is_unsure or statement.is_doubtful)


def _withdraw_qualified(found: list[tuple[int, Said, Claim]], alpha: float) -> None:
    """`Crashes rose 10% (p = 0.76)` asserts nothing: the same paragraph says that it may be chance."""

    def key(block: int, claim: Claim) -> tuple[object, ...]:
        return block, claim.metric, claim.variant, str(claim.segment)

    qualified = {key(block, claim) for block, said, claim in found if _admits_chance(said, alpha)}
    for block, said, claim in found:
        if said.statement.finding != "significant" and key(block, claim) in qualified:
            claim.asserts_effect = False


def _admits_chance(said: Said, alpha: float) -> bool:
    statement, figures = said.statement, said.statement.figures
    if statement.kind == "p_value":
        return figures[0].value >= alpha and figures[0].hedge != "below"
    if statement.kind in ("interval", "range"):
        return figures[0].value * figures[1].value <= 0
    return statement.finding in ("flat", "not_this_way", "within_margin")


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
