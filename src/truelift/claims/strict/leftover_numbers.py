"""For the strict check: the numbers that no claim accounts for, and where else in the results they may stand."""

from collections.abc import Iterator
from typing import Any

from truelift.claims.documents.markup import Plain
from truelift.claims.documents.passages import sentences
from truelift.claims.grades.closeness import is_rounding
from truelift.claims.grades.evidence import pointer
from truelift.claims.quantities import Quantity
from truelift.claims.reading import Reading
from truelift.claims.records import Claim
from truelift.claims.sentences.tokens import Token
from truelift.results import Results

_OF_FACTS = ("health", "left_out", "setting", "sample", "error", "passed", "failed")


def copied_from(results: Results, readings: list[Reading]) -> tuple[list[Reading], list[Claim]]:
    """The writer's own passages, and a claim for each number of a sentence that is copied from the results."""
    origins = dict(_sentences(results))
    own, claims = [], []
    for reading in readings:
        if (origin := origins.get(" ".join(reading.passage.text.split()))) is None:
            own.append(reading)
        else:
            claims += [_claim(reading, token, origin) for token in reading.sentence.every("number")]
    return own, claims


def with_leftovers(readings: list[Reading], claims: list[Claim], results: Results) -> list[Claim]:
    """The claims, and one more for each number that is in none yet."""
    facts = list(_facts(results))
    covered = {
        place for claim in claims if claim.kind not in ("significance", "direction") for place in range(*claim.span)
    }
    untied = {claim.span for claim in claims if claim.status == "unverified" and claim.metric is None}
    found: dict[tuple[int, int], Claim] = {}
    for reading in readings:
        for token in _needing_a_source(reading):
            span = reading.passage.span(*token.span)
            is_of_design = span in untied and reading.sentence.has("health", "sample")  # `50.4% are in B, an SRM`
            if span[0] not in covered or is_of_design:
                origin = _origin(reading, token, facts)
                if origin or not is_of_design:
                    found[span] = _claim(reading, token, origin)
    return [*(claim for claim in claims if claim.span not in found), *found.values()]


def _needing_a_source(reading: Reading) -> list[Token]:
    """Settings and plans are no results."""
    planned = [token for said in reading.said if said.mood == "plan" for token in said.statement.tokens]
    numbers = [] if reading.mood == "plan" else reading.sentence.every("number")
    exempt = {*planned, *reading.settings}
    return [token for token in numbers if token not in exempt and token.quantity and not token.quantity.is_small_count]


def _origin(reading: Reading, token: Token, facts: list[tuple[str, float]]) -> str | None:
    """Two digits match something by chance, unless the sentence is about such things."""
    written = token.quantity
    assert written
    is_exact = abs(written.value) >= 100 * written.precision
    is_telling = is_exact or reading.sentence.has(*_OF_FACTS) or "guardrail" in reading.passage.text
    known = "/" if is_telling else "/arms/" if reading.sentence.has("arm") else None  # `control: 50%`
    return next((path for path, value in facts if known and path.startswith(known) and _gives(written, value)), None)


def _gives(written: Quantity, value: float) -> bool:
    scale = {"percent": 100, "plain": 1}.get(written.unit)
    return bool(scale and written.value and is_rounding(written.value, value * scale, written.precision))


def _claim(reading: Reading, token: Token, origin: str | None) -> Claim:
    span, written = reading.passage.span(*token.span), reading.passage.text[slice(*token.span)]
    return Claim(
        quote=reading.passage.quote(token.span[0]),
        line=reading.passage.line_at(token.span[0]),
        metric=None,
        status="verified" if origin else "unverified",
        message=f"“{written}” stands at {origin}." if origin else f"“{written}” does not trace to the results.",
        span=span,
        source=origin,
    )


def _sentences(results: Results) -> Iterator[tuple[str, str]]:
    texts = {pointer("checks", n, "message"): check.message for n, check in enumerate(results.checks)}
    texts |= {f"/comparisons/{n}/note": row.note for n, row in enumerate(results.comparisons) if row.note}
    texts |= {pointer("metrics", name, "definition"): metric.definition for name, metric in results.metrics.items()}
    for arm, decision in results.decision.items():
        texts |= {pointer("decision", arm, "reasons", n): reason for n, reason in enumerate(decision.reasons)}
    for text, path in {text: path for path, text in texts.items()}.items():  # many rows have the same note
        yield from ((" ".join(part.text.split()), path) for part in sentences(Plain(text, range(len(text)))))


def _facts(results: Results) -> Iterator[tuple[str, float]]:
    """The figures of the results that belong to no comparison."""
    yield from _numbers({"checks": [{"values": check.values} for check in results.checks]})
    yield from _numbers(results.model_dump(include={"arms", "excluded", "metrics", "alpha"}))
    yield pointer("metrics"), len(results.metrics)
    for status in ("pass", "warn", "fail"):
        yield pointer("checks"), sum(check.status == status for check in results.checks)
    for n, row in enumerate(results.comparisons):
        if row.segment is None and row.variance_reduction:
            yield pointer("comparisons", n, "variance_reduction"), row.variance_reduction
        for side, arm in (("control", row.control), ("treatment", row.treatment)):
            if row.segment is None and arm.missing:
                yield pointer("comparisons", n, side, "missing"), arm.missing
    total = sum(results.arms.values())
    yield from ((pointer("arms", arm), size / total) for arm, size in results.arms.items() if total)
    yield from ((pointer("arms", arm), abs(size - results.arms[results.control])) for arm, size in results.arms.items())


def _numbers(value: Any, *path: object) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(inner, *path, key)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield pointer(*path), value
