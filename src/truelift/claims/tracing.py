"""For the strict check: the numbers that no claim accounts for, and where else in the results they may stand."""

from collections.abc import Iterator
from typing import Any

from truelift.claims.closeness import is_rounding
from truelift.claims.evidence import pointer
from truelift.claims.inline import Plain
from truelift.claims.judging import quote_of
from truelift.claims.passages import Lines, sentences
from truelift.claims.quantities import Quantity
from truelift.claims.reading import Reading
from truelift.claims.records import Claim
from truelift.claims.tokens import Token
from truelift.results import Results

_OF_FACTS = ("health", "left_out", "setting", "sample", "error", "passed", "failed")
_SMALL_COUNT = 12  # `two arms` and `3 things to note` are not results


def copied_from(results: Results, readings: list[Reading], text: str) -> tuple[list[Reading], list[Claim]]:
    """The writer's own passages, and a claim for each number of a sentence that is copied from the results."""
    origins, lines = dict(_sentences(results)), Lines(text)
    own, claims = [], []
    for reading in readings:
        if (origin := origins.get(" ".join(reading.passage.text.split()))) is None:
            own.append(reading)
        else:
            claims += [_claim(reading, token, lines, origin) for token in reading.sentence.every("number")]
    return own, claims


def leftovers(text: str, readings: list[Reading], claims: list[Claim], results: Results) -> Iterator[Claim]:
    """A claim for each number that is in none yet. Settings and plans are no results, so they need no source."""
    lines, facts = Lines(text), list(_facts(results))
    covered = {
        place for claim in claims if claim.kind not in ("significance", "direction") for place in range(*claim.span)
    }
    for reading in readings:
        planned = {token for said in reading.said if said.mood == "plan" for token in said.statement.tokens}
        for token in reading.sentence.every("number"):
            assert token.quantity
            if token in planned or token in reading.settings or reading.mood == "plan" or _is_trivial(token.quantity):
                continue
            if reading.passage.span(*token.span)[0] not in covered:
                # Two digits match something by chance, unless the sentence is about such things.
                is_telling = (
                    abs(token.quantity.value) >= 100 * token.quantity.precision
                    or reading.sentence.has(*_OF_FACTS)
                    or "guardrail" in reading.passage.text
                )
                origin = next((path for path, value in facts if is_telling and _gives(token.quantity, value)), None)
                yield _claim(reading, token, lines, origin)


def _is_trivial(written: Quantity) -> bool:
    return written.unit == "plain" and written.precision == 1 and not written.signed and written.value <= _SMALL_COUNT


def _gives(written: Quantity, value: float) -> bool:
    scale = {"percent": 100, "plain": 1}.get(written.unit)
    return bool(scale and written.value and is_rounding(written.value, value * scale, written.precision))


def _claim(reading: Reading, token: Token, lines: Lines, origin: str | None) -> Claim:
    span, written = reading.passage.span(*token.span), reading.passage.text[slice(*token.span)]
    return Claim(
        quote=quote_of(reading.passage, token.span),
        line=lines.at(span[0]),
        metric=None,
        status="verified" if origin else "unverified",
        message=f"“{written}” stands at {origin}." if origin else f"“{written}” does not trace to the results.",
        span=span,
        source=origin,
    )


def _sentences(results: Results) -> Iterator[tuple[str, str]]:
    texts = {pointer("checks", n, "message"): check.message for n, check in enumerate(results.checks)}
    texts |= {pointer("comparisons", n, "note"): row.note for n, row in enumerate(results.comparisons) if row.note}
    texts |= {pointer("metrics", name, "definition"): metric.definition for name, metric in results.metrics.items()}
    for arm, decision in results.decision.items():
        texts |= {pointer("decision", arm, "reasons", n): reason for n, reason in enumerate(decision.reasons)}
    for path, text in texts.items():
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


def _numbers(value: Any, *path: object) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(inner, *path, key)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield pointer(*path), value
