"""A review in words: the same for the terminal, a comment and the page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelift import display, wording
from truelift.claims.records import Claim
from truelift.console import printable
from truelift.results import Status
from truelift.reviewing.records import Finding, Reviewer
from truelift.reviewing.reviewers import Review

REVIEWER_NAMES: dict[Reviewer, str] = {
    "statistician": "Statistician",
    "data_engineer": "Data engineer",
    "business_analyst": "Business analyst",
}
GROUPS: dict[Status, str] = {"fail": "To fix", "warn": "Worth a look", "pass": "Passed", "skipped": "Not checked"}
CLAIM_STATES: dict[str, Status] = {
    "contradicted": "fail",
    "imprecise": "warn",
    "unverified": "skipped",
    "verified": "pass",
}
_ANSWER_NAMES = {"type": "Audience", "platform": "Platform", "version": "Lowest app version"}
MOST_CLAIMS = 25
CODE = re.compile(r"(`[\w .:-]+`)")
_MARKUP = re.compile(r"[\\`*\[\]<>~|$&]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|:(?=//)|(?<=www)\.")


class Answer(NamedTuple):
    name: str
    value: str
    evidence: list[str]


def headline(review: Review) -> str:
    counts = {status: len(findings_with(review, status)) for status in GROUPS}
    outcomes = {"fail": "failed", "warn": "with a warning", "pass": "passed", "skipped": "not checked"}
    told = ", ".join(f"{count} {outcomes[status]}" for status, count in counts.items() if count)
    verdict = "Needs changes" if review.verdict == "needs_changes" else "Passes"
    return f"{verdict}{', but the review is partial' * bool(review.partial)}: {told}"


def scope(review: Review) -> str:
    return f"{review.document}, held against {wording.joined(review.sources)} of {review.id}."


def findings_with(review: Review, status: Status) -> list[Finding]:
    return [finding for finding in review.findings if finding.status == status]


def findings_of(review: Review, reviewer: Reviewer) -> list[Finding]:
    """Failures first."""
    return [finding for status in GROUPS for finding in findings_with(review, status) if finding.reviewer == reviewer]


def doubted_claims(review: Review) -> list[Claim]:
    """The contradicted first."""
    return [claim for status in list(CLAIM_STATES)[:-1] for claim in review.claims if claim.status == status]


def classification(review: Review) -> list[Answer]:
    """Empty where nothing is known."""
    answers = review.classification.model_dump()
    told = [
        Answer(name, (answers[key] or "unknown").replace("_", " "), review.classification_evidence.get(key, []))
        for key, name in _ANSWER_NAMES.items()
    ]
    return told if any(answers.values()) else []


def as_markdown(review: Review) -> str:
    """For a comment on a pull request or a page."""
    return printable("\n\n".join(_markdown_blocks(review))) + "\n"


def _markdown_blocks(review: Review) -> Iterator[str]:
    yield f"## {display.MARKS['pass' if review.verdict == 'pass' else 'fail']} {headline(review)}"
    yield from (f"> **Missing.** {_escaped(gap)}" for gap in review.partial)
    yield _escaped(scope(review))
    for status, title in GROUPS.items():
        if findings := findings_with(review, status):
            yield f"### {title}"
            yield "\n".join(line for finding in findings for line in _finding_lines(review, finding))
    if answers := classification(review):
        yield "### Classification"
        yield "\n".join(f"- **{name}:** {_escaped(f'{value}. ' + ' '.join(why[:3]))}" for name, value, why in answers)
    for reviewer, advice in review.advice.items():
        yield f"### Advice from the {REVIEWER_NAMES[reviewer].lower()} agent, which the engine has not checked"
        yield "\n".join(f"- {_escaped(text)}" for text in advice)
    if review.links:
        yield " · ".join(f"[{_escaped(name)}](<{link}>)" for name, link in review.links.items())


def _finding_lines(review: Review, finding: Finding) -> Iterator[str]:
    first, *rest = finding.message.split("\n")
    yield f"- **{REVIEWER_NAMES[finding.reviewer]}, `{finding.id}`.** {_escaped(first)}"
    yield from (f"  - {_escaped(line)}" for line in rest)
    if finding.id == "claims":
        claims = doubted_claims(review)
        for claim in claims[:MOST_CLAIMS]:
            yield f"  - Line {claim.line}, {claim.status}: {_code(claim.quote)} {_escaped(claim.message)}"
        if claims[MOST_CLAIMS:]:
            yield f"  - review.json has the other {len(claims) - MOST_CLAIMS:,}."


def _escaped(text: str) -> str:
    """No markup, link or mention comes out of it, but for the `options` that a message names."""
    parts = CODE.split(" ".join(text.split()))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part).replace("@", "@\N{WORD JOINER}") for part in parts[::2]]
    return "".join(parts)


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    return f"{fence}{pad}{' '.join(text.split())}{pad}{fence}"
