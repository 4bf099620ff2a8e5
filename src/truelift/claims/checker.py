"""Every claim of a document, graded against the results."""

from collections.abc import Iterable, Sequence

from truelift.claims.grades.asserted_effects import Found, mark_assertions
from truelift.claims.grades.benefit_of_doubt import reportable
from truelift.claims.grades.closeness import Tolerance
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.messages import claim_of
from truelift.claims.grades.misread_plans import with_reports_restored
from truelift.claims.grades.other_currencies import with_conversions_doubted
from truelift.claims.grades.unnamed_metrics import with_metrics_found
from truelift.claims.reading import Reading, read
from truelift.claims.records import Claim
from truelift.claims.subjects.subject import Hold
from truelift.claims.supplied import SuppliedClaim, graded
from truelift.grouping import grouped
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
    return claims_in(read(text, results), Evidence(results, Tolerance(max_points_off, max_share_off)), extra)


def mentions(readings: list[Reading], results: Results, claims: Iterable[Claim] = ()) -> dict[str, list[int]]:
    """The lines that name each metric, or hold its cells or one of its true figures. Others have no entry."""
    lines: dict[object, set[int]] = {}
    for reading in readings:
        for token in reading.sentence.every("metric"):
            for metric in () if token.has("role") else token.choices:
                lines.setdefault(metric, set()).add(reading.passage.line_at(token.span[0]))
        for metric in reading.context.metrics if reading.context.is_named and reading.context.hold == Hold.FIRM else ():
            lines.setdefault(metric, set()).add(reading.passage.line)
    for claim in claims:
        if claim.status == "verified" and claim.kind in ("change", "level", "figure", "interval"):
            lines.setdefault(claim.metric, set()).add(claim.line)
    return {metric: sorted(lines[metric]) for metric in results.metrics if metric in lines}


def claims_in(readings: list[Reading], evidence: Evidence, extra: Sequence[SuppliedClaim]) -> list[Claim]:
    readings = list(with_metrics_found(with_reports_restored(readings, evidence), evidence))
    readings = with_conversions_doubted(readings, evidence)
    found = [
        Found(reading, said, claim_of(reading.passage, said.statement, said.subject, grade, evidence.results))
        for reading in readings
        for said, grade in reportable(reading, evidence)
    ]
    mark_assertions(readings, found, evidence.results.alpha)
    claims = _merged([one.claim for one in found], graded(extra, readings, evidence))
    return sorted(claims, key=lambda claim: claim.span)


def _merged(parsed: list[Claim], supplied: Iterable[Claim]) -> list[Claim]:
    """A supplied claim may tie down a figure that the parser could not. It never replaces one that was graded."""
    by_span = grouped(parsed, lambda claim: claim.span)
    for claim in supplied:
        kept = [other for other in by_span.get(claim.span, []) if other.status != "unverified"]
        is_repeat = any((other.metric, other.status) == (claim.metric, claim.status) for other in kept)
        by_span[claim.span] = kept if is_repeat else [*kept, claim]
    return [claim for claims in by_span.values() for claim in claims]
