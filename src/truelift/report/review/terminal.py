"""A review in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from truelift import display
from truelift.report.review import text as review_text
from truelift.report.screen import STYLES, Screen
from truelift.reviewing.reviewers import Review

_MOST_CLAIMS = 15


class ReviewScreen(Screen):
    def __init__(self, review: Review) -> None:
        self._review = review

    def parts(self) -> Iterator[RenderableType]:
        review = self._review
        state = "pass" if review.verdict == "pass" else "fail"
        yield self._text(f"{display.MARKS[state]} {review_text.headline(review)}", STYLES[state])
        yield from (self._text(f"Missing. {gap}", STYLES["warn"]) for gap in review.partial)
        yield self._text(review_text.scope(review), "dim")
        for status, title in review_text.GROUPS.items():
            findings = review_text.findings_with(review, status)
            yield from self._section(title * bool(findings), [])
            for finding in findings:
                first, *rest = finding.message.split("\n")
                yield self._labelled(f"{display.MARKS[status]} {finding.id}", status, first)
                yield from (self._indented(line, depth=2) for line in rest)
                yield from self._claims() if finding.id == "claims" else ()
        answers = "; ".join(f"{name}: {value}" for name, value, _ in review_text.classification(review))
        yield from self._section("", [answers] * bool(answers), "dim")

    def _claims(self) -> Iterator[RenderableType]:
        claims = review_text.doubted_claims(self._review)
        for claim in claims[:_MOST_CLAIMS]:
            yield self._indented(f"Line {claim.line}, {claim.status}: {' '.join(claim.quote.split())}", depth=2)
            yield self._indented(claim.message, "dim", depth=3)
        if claims[_MOST_CLAIMS:]:
            yield self._indented(f"The page has the other {len(claims) - _MOST_CLAIMS:,}.", depth=2)
