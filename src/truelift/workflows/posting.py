"""Answer on the page: the charts in Metabase, then the review as comments in Notion."""

import hashlib
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from truelift import console, display
from truelift.claims.records import Document
from truelift.errors import TrueliftError
from truelift.report.review import text as review_text
from truelift.reviewing.bundle import Bundle
from truelift.reviewing.records import Reviewer
from truelift.reviewing.reviewers import Review
from truelift.reviewing.services import metabase
from truelift.reviewing.services.notion import page_url
from truelift.reviewing.services.notion.comments import Comment, Span, page_of, post
from truelift.spec.address import Address

_CHART_NAMES = {"daily": "Daily exposure", "cumulative": "Cumulative exposure"}
_EVIDENCE_SHOWN = 3
_QUOTED_CHARACTERS = 60
_LINES = re.compile(r"\b[Ll]ines? (\d+(?:(?:, | and )\d+\b(?! more| other))*)")
_MARKUP = re.compile(r"^\s*(?:(?:[-*>]|#+|\d+\.|\[[ x]\]) +)*|~~.*?~~|\]\([^)]*\)|(?<!\\)[*`[]|\\(?=\W|_)")


def post_review(review: Review, bundle: Bundle) -> dict[str, str]:
    """The links to what was posted, by name. Trouble with the charts does not hold back the comments."""
    document = bundle.document
    page = page_of(document)
    warnings: list[str] = []
    with console.progress("Posting the review"):
        charts = _charts(review, bundle, warnings)
        comments = [
            Comment("summary", list(_summary(review, charts, warnings))),
            *(
                Comment(reviewer, list(_findings(review, reviewer, document, page)))
                for reviewer in review_text.REVIEWER_NAMES
            ),
            *_on_blocks(review, document),
        ]
        claimed = [document.blocks[claim.line] for claim in review.claims if claim.line in document.blocks]
        posted = post(document, comments, also_check=claimed)
    for warning in dict.fromkeys(warnings + posted.warnings):
        console.say(warning)
    return {"Notion": posted.url} | charts


def _charts(review: Review, bundle: Bundle, warnings: list[str]) -> dict[str, str]:
    if not ((counts := bundle.reconciliation) and counts.days and metabase.is_set_up()):
        return {}
    try:
        links = metabase.publish(
            review.id, counts.sql, counts.dialect, days=counts.days, catalog=_catalog(bundle), warn=warnings.append
        )
    except TrueliftError as error:
        warnings.append(f"The charts were not saved to Metabase. {error}")
        return {}
    return {_CHART_NAMES[chart]: link for chart, link in links.items()}


def _catalog(bundle: Bundle) -> str:
    with suppress(ValueError):
        return Address.parse(bundle.recomputed and bundle.recomputed.spec.get("warehouse")).path.partition("/")[0]
    return ""


def _summary(review: Review, charts: dict[str, str], warnings: list[str]) -> Iterator[Span]:
    mark = display.MARKS["pass" if review.verdict == "pass" else "fail"]
    yield Span(f"{mark} {review_text.headline(review)}", bold=True)
    for gap in review.partial:
        yield from _line("Missing.", gap)
    yield Span(f"\n{review_text.scope(review)}")
    for status in ("fail", "warn"):
        if findings := review_text.findings_with(review, status):
            yield from _line(f"{review_text.GROUPS[status]}:", ", ".join(f"`{finding.id}`" for finding in findings))
    told: list[str] = []  # one rule often settles both the platform and the version
    for name, value, why in review_text.classification(review):
        reasons = [reason for reason in why[:_EVIDENCE_SHOWN] if reason not in told]
        told += reasons
        yield from _line(f"{name}:", " ".join([f"{value}.", *reasons]))
    for number, (name, link) in enumerate(charts.items()):
        yield from (Span(" · " if number else "\n"), Span(name, link=link))
    yield from (Span(f"\n{warning}") for warning in warnings)


def _findings(review: Review, reviewer: Reviewer, document: Document, page: str) -> Iterator[Span]:
    yield Span(review_text.REVIEWER_NAMES[reviewer], bold=True)
    for finding in review_text.findings_of(review, reviewer):
        yield Span(f"\n{review_text.GROUPS[finding.status]}, {finding.id}. ", bold=True)
        yield from _with_lines_quoted(finding.message.replace("\n", "\n  • "), document, page)
        if finding.id == "claims":
            yield from _doubted(review, document, page)
    for advice in review.advice.get(reviewer, ()):
        yield from _line("The agent's advice, which the engine has not checked:", advice)


def _with_lines_quoted(message: str, document: Document, page: str) -> Iterator[Span]:
    """Notion shows no line numbers, so each gives way to the line's first words, linked to its block."""
    lines, done = document.text.split("\n"), 0
    for found in _LINES.finditer(message):
        parts = re.split(r"(\d+)", found[1])
        if not all(0 < int(number) <= len(lines) for number in parts[1::2]):
            continue
        yield from _words(message[done : found.start()])
        for part in parts:
            yield _linked(_opening(lines[int(part) - 1]), int(part), document, page) if part.isdigit() else Span(part)
        done = found.end()
    yield from _words(message[done:])


def _opening(line: str) -> str:
    return textwrap.shorten(_MARKUP.sub("", line).strip("| "), _QUOTED_CHARACTERS, placeholder="…")


def _linked(words: str, line: int, document: Document, page: str) -> Span:
    block = document.blocks.get(line)
    return Span(_quote(words), link=page_url(page, block) if block else None)


def _doubted(review: Review, document: Document, page: str) -> Iterator[Span]:
    claims = review_text.doubted_claims(review)
    for claim in claims[: review_text.MOST_CLAIMS]:
        yield Span(f"\n  • {claim.status.capitalize()}: ")
        yield _linked(claim.quote, claim.line, document, page)
        yield from _words(f" {claim.message}")
    if others := claims[review_text.MOST_CLAIMS :]:
        yield Span(f"\n  • review.json has the other {len(others):,}.")


def _on_blocks(review: Review, document: Document) -> Iterator[Comment]:
    """One comment a block, however many of its claims are wrong."""
    spans: dict[str, list[Span]] = {}
    for claim in review.claims:
        if claim.status == "contradicted" and (block := document.blocks.get(claim.line)):
            label = Span("\n" * (block in spans) + "Contradicted: ", bold=True)
            spans.setdefault(block, []).extend([label, Span(_quote(claim.quote)), *_words(f" {claim.message}")])
    for block, text in spans.items():
        yield Comment(f"claim-{hashlib.sha256(block.encode()).hexdigest()[:8]}", text, block)


def _quote(words: str) -> str:
    return f"“{' '.join(words.split())}”"


def _line(label: str, text: str) -> Iterator[Span]:
    yield Span(f"\n{label} ", bold=True)
    yield from _words(text)


def _words(text: str) -> Iterator[Span]:
    """Plain text, but for the `options` that a message names."""
    for number, part in enumerate(review_text.CODE.split(text)):
        yield Span(part.strip("`"), code=True) if number % 2 else Span(part)
