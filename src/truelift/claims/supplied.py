"""Claims that a model found and handed over. It may say what a figure is about; the figure and the grade are ours."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from truelift.claims.documents.markup import plain
from truelift.claims.grades.best_match import judge
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.messages import claim_of
from truelift.claims.quantities import quantities
from truelift.claims.reading import Reading
from truelift.claims.records import Claim, Side
from truelift.claims.sentences.tokens import Token
from truelift.claims.statements.statement import Finding, Statement
from truelift.claims.subjects.subject import EVERYONE, Hold, Subject
from truelift.documents import Section, read_json, validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.results import Results

MAX_CLAIMS = 1000
_MAX_BYTES = 2_000_000
_FINDINGS: dict[str, Finding] = {"significant": "significant", "not_significant": "flat"}


class SuppliedClaim(Section):
    """One claim, as a reader of the document understood it."""

    quote: str = Field(min_length=1, description="Words copied from one sentence or one table cell.")
    metric: str | None = Field(None, description="Its name in the results. Only a sample size needs none.")
    kind: Literal[
        "change",
        "level",
        "interval",
        "p_value",
        "chance_to_win",
        "sample_size",
        "significant",
        "not_significant",
        "direction",
    ] = "change"
    figure: str | None = Field(None, description="As the quote writes it. Needed if the quote has several.")
    direction: Literal["up", "down"] | None = Field(None, description="Where words carry the sign.")
    arm: str | None = None
    segment: dict[str, str | None] | None = None
    line: int | None = Field(None, description="Needed if the quote occurs more than once.")


class _Supplied(Section):
    claims: tuple[SuppliedClaim, ...] = Field(max_length=MAX_CLAIMS)


def read_claims(path: Path) -> tuple[SuppliedClaim, ...]:
    """A JSON list of claims, or an object that holds one under `claims`."""
    document = read_json(path, max_bytes=_MAX_BYTES)
    return validated(_Supplied, {"claims": document} if isinstance(document, list) else document, path).claims


def graded(extra: Sequence[SuppliedClaim], readings: list[Reading], evidence: Evidence) -> Iterator[Claim]:
    for supplied in extra:
        reading, span = _located(supplied, readings)
        subject = _subject(supplied, evidence.results)
        statement = _statement(supplied, reading, span, evidence.results)
        grade = judge(statement, subject, evidence)
        claim = claim_of(reading.passage, statement, subject, grade, evidence.results)
        claim.asserts_effect = supplied.kind == "significant" and grade.row is not None
        yield claim


def _refusal(supplied: SuppliedClaim, reason: str) -> TrueliftError:
    return TrueliftError(f"The claim {quoted(supplied.quote)} is refused: {reason}")


def _located(supplied: SuppliedClaim, readings: list[Reading]) -> tuple[Reading, tuple[int, int]]:
    """The quote may have the document's markup, or none."""
    words = plain(supplied.quote, [(0, len(supplied.quote))]).text.split()
    pattern = re.compile(
        r"(?<![\w.])" * (bool(words) and words[0][0].isalnum()) + r"\s+".join(map(re.escape, words)) + r"(?!\d|\.\d)"
    )
    for reading in readings if words else ():
        passage = reading.passage
        if (match := pattern.search(passage.text)) and supplied.line in (
            None,
            *range(passage.line, passage.line_at(-1) + 1),
        ):
            return reading, match.span()
    place = "the document" if supplied.line is None else f"line {supplied.line}"
    raise _refusal(supplied, f"no sentence or cell of {place} has those words. Copy them exactly.")


def _subject(supplied: SuppliedClaim, results: Results) -> Subject:
    if supplied.metric not in results.metrics and (supplied.metric or supplied.kind != "sample_size"):
        raise _refusal(
            supplied, f"it names no metric of the results. {suggestion(supplied.metric or '', results.metrics)}"
        )
    if supplied.arm is not None and supplied.arm not in results.arms:
        raise _refusal(supplied, f"there is no arm {quoted(supplied.arm)}. {suggestion(supplied.arm, results.arms)}")
    segments = (tuple(supplied.segment.items()),) if supplied.segment else EVERYONE
    return Subject(
        tuple(filter(None, [supplied.metric])), tuple(filter(None, [supplied.arm])), segments, Hold.FIRM, is_named=True
    )


def _in_words(supplied: SuppliedClaim, span: tuple[int, int]) -> Statement:
    if supplied.kind == "direction" and not supplied.direction:
        raise _refusal(supplied, "it needs a `direction`.")
    finding = _FINDINGS.get(supplied.kind)
    ways = frozenset([supplied.direction] if supplied.direction and finding != "flat" else [])
    return Statement("significance" if finding else "direction", (Token("", span, set()),), ways=ways, finding=finding)


def _statement(supplied: SuppliedClaim, reading: Reading, span: tuple[int, int], results: Results) -> Statement:
    if supplied.kind in ("significant", "not_significant", "direction"):
        return _in_words(supplied, span)
    tokens = _figure_tokens(supplied, reading, span)
    # The parser's own reading of the figure knows its sign and the unit that a header gives it.
    parsed = next((said.statement for said in reading.said if said.statement.tokens == tokens), None)
    figures = parsed.figures if parsed else tuple(token.quantity for token in tokens if token.quantity)
    ways = (parsed and parsed.ways) or frozenset(filter(None, [supplied.direction]))
    side: Side | None = None if supplied.arm is None else "control" if supplied.arm == results.control else "treatment"
    return Statement(supplied.kind, tokens, figures, ways, side=side, cues=parsed.cues if parsed else set())


def _figure_tokens(supplied: SuppliedClaim, reading: Reading, span: tuple[int, int]) -> tuple[Token, ...]:
    tokens = [
        token for token in reading.sentence.every("number") if span[0] < token.span[1] and token.span[0] < span[1]
    ]
    count = 2 if supplied.kind == "interval" else 1
    if supplied.figure is not None:
        wanted = [abs(figure.value) for figure in quantities(plain(supplied.figure, [(0, len(supplied.figure))]).text)]
        sizes = [abs(token.quantity.value) for token in tokens if token.quantity]
        start = next((n for n in range(len(sizes)) if wanted and sizes[n : n + len(wanted)] == wanted), None)
        if start is None:
            raise _refusal(supplied, f"the figure {quoted(supplied.figure)} is not in the quote.")
        tokens = tokens[start : start + len(wanted)]
    if len(tokens) != count:
        raise _refusal(
            supplied, f"it needs {count} of the quote's numbers, and has {len(tokens)}. Give them as `figure`."
        )
    return tuple(tokens)
