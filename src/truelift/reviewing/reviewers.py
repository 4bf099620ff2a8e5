"""The three reviewers: one rule a file. A finding's id is its file's name."""

from collections.abc import Iterator
from types import ModuleType
from typing import Literal

from pydantic import Field

from truelift.claims.records import Claim
from truelift.results import Record
from truelift.reviewing.checks import (
    agreement,
    claims,
    code,
    completeness,
    direction,
    duration,
    exposure_reconciliation,
    guardrails,
    health,
    intervals,
    metric_sources,
    revenue,
    sample_size,
    tradeoffs,
)
from truelift.reviewing.reading.desk import Desk
from truelift.reviewing.records import Finding, Reviewer
from truelift.spec.review import Audience, Platform

FILE_NAME = "review.json"

REVIEWERS: dict[Reviewer, tuple[ModuleType, ...]] = {
    "statistician": (health, duration, sample_size, intervals),
    "data_engineer": (metric_sources, exposure_reconciliation, agreement, code),
    "business_analyst": (claims, completeness, guardrails, direction, revenue, tradeoffs),
}
_SOURCE_NAMES = {
    "experiment": "The recomputation",
    "statsig": "Statsig",
    "code": "The code",
    "eligible": "The eligible units",
}


class Answers(Record):
    """Null is unknown."""

    platform: Platform | None
    type: Audience | None
    version: str | None


class Review(Record):
    """The contents of review.json."""

    format: Literal[1] = 1
    id: str
    document: str
    verdict: Literal["pass", "needs_changes"]
    partial: list[str] = Field(description="What could not be gathered, and why.")
    sources: list[str] = Field(description="The results that the document was held against.")
    classification: Answers
    classification_evidence: dict[str, list[str]]
    claims: list[Claim]
    findings: list[Finding]
    advice: dict[Reviewer, list[str]] = Field(description="From the plugin's agents. It is not checked.")
    links: dict[str, str] = Field(default_factory=dict, description="To what was posted.")

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def __repr__(self) -> str:
        failed = [finding.id for finding in self.findings if finding.status == "fail"]
        return f"<Review of {self.document!r}: {self.verdict}, {len(self.claims)} claims, failed {failed}>"


def review_at(desk: Desk) -> Review:
    bundle, findings = desk.bundle, list(_findings(desk))
    gaps = [f"{_SOURCE_NAMES[source]}: {reason}" for source, reason in bundle.gaps.items()]
    gaps += [f"The document: {gap}" for gap in bundle.document.gaps]
    gaps += [f"Statsig: {gap}" for gap in (bundle.platform.gaps if bundle.platform else ())]
    return Review(
        id=desk.results.id,
        document=bundle.document.name,
        verdict="needs_changes" if any(finding.status == "fail" for finding in findings) else "pass",
        partial=gaps,
        sources=list(desk.sources),
        classification=Answers(**desk.classification.model_dump(exclude={"evidence"})),
        classification_evidence=desk.classification.evidence,
        claims=desk.claims,
        findings=findings,
        advice={reviewer: [*advice] for reviewer, advice in bundle.supplied.advice.items() if advice},
    )


def _findings(desk: Desk) -> Iterator[Finding]:
    """A rule about a source that nobody asked for returns None."""
    for reviewer, rules in REVIEWERS.items():
        given = desk.slice_for(reviewer)
        for rule in rules:
            if outcome := rule.check(given):
                yield Finding(reviewer=reviewer, id=rule.__name__.rpartition(".")[2], **outcome._asdict())
