"""A review in a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from truelift import display
from truelift.console import printable
from truelift.report import review_text
from truelift.review.reviewers import Review

_STYLES = {"fail": "bold red", "warn": "bold yellow", "pass": "bold blue", "skipped": "dim"}
_MOST_CLAIMS = 15


def review_view(review: Review) -> RenderableType:
    return Group(*_parts(review))


def _parts(review: Review) -> Iterator[RenderableType]:
    state = "pass" if review.verdict == "pass" else "fail"
    yield _line(f"{display.MARKS[state]} {review_text.headline(review)}", style=_STYLES[state])
    yield from (_line(f"Missing. {gap}", style=_STYLES["warn"]) for gap in review.partial)
    yield _line(review_text.scope(review), style="dim")
    for status, title in review_text.GROUPS.items():
        findings = review_text.findings_with(review, status)
        yield from (Text(), _line(title, style="bold")) if findings else ()
        for finding in findings:
            first, *rest = finding.message.split("\n")
            label = Text(f"{display.MARKS[status]} {finding.id}: ", style=_STYLES[status])
            yield Padding(Text.assemble(label, printable(first)), (0, 0, 0, 2), expand=False)
            yield from (_line(line, indent=4) for line in rest)
            yield from _claims(review) if finding.id == "claims" else ()
    if answers := review_text.classification(review):
        yield from (Text(), _line("; ".join(f"{name}: {value}" for name, value, _ in answers), style="dim"))


def _claims(review: Review) -> Iterator[RenderableType]:
    claims = review_text.doubted_claims(review)
    for claim in claims[:_MOST_CLAIMS]:
        yield _line(f'Line {claim.line}, {claim.status}: "{" ".join(claim.quote.split())}"', indent=4)
        yield _line(claim.message, indent=6, style="dim")
    if claims[_MOST_CLAIMS:]:
        yield _line(f"The page has the other {len(claims) - _MOST_CLAIMS:,}.", indent=4)


def _line(text: str, *, indent: int = 0, style: str = "") -> RenderableType:
    return Padding(Text(printable(text), style=style), (0, 0, 0, indent), expand=False)
