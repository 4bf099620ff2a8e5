"""A statement held against every comparison that it may be about, and the outcome as a claim."""

import re
from itertools import product

from truelift import display
from truelift.claims.documents.passages import Lines, Passage
from truelift.claims.grades.closeness import RANKS
from truelift.claims.grades.evidence import Evidence, Row
from truelift.claims.grades.one_comparison import NO_FIGURE, Grade, Grader
from truelift.claims.records import Claim
from truelift.claims.statements.statement import Statement
from truelift.claims.subjects.from_sentence import Hold, Subject

_DENIAL = re.compile(r"(?i)\b(?:(?:did |does )?not|no|\w+n['’]t) (?:[a-z]+ )?$")
_LONGEST_DENIAL = 30
_LONGEST_QUOTE = 300


def judge(statement: Statement, subject: Subject, evidence: Evidence) -> tuple[Grade, Row | None]:
    """The kindest grade, from the likeliest comparison that gives it."""
    if statement.kind == "sample_size":
        return evidence.sample_size(statement, subject), None
    if statement.kind == "duration":
        return evidence.duration(statement), None
    outcome: tuple[Grade, Row | None] = NO_FIGURE, None
    rows = evidence.rows(subject) if subject.hold > Hold.FOREIGN and not subject.is_elsewhere else []
    for row, is_reversed in product(rows, subject.viewpoints):
        grade = Grader(evidence.results, row.comparison, statement, evidence.tolerance, is_reversed=is_reversed).grade()
        # `It hurt retention` is about the retention that it clearly hurt, if there is one.
        is_telling = bool(statement.figures) or not statement.is_assertive or row.comparison.verdict != "inconclusive"
        is_settled = grade.status == "verified" and is_telling
        if is_settled or RANKS.index(grade.status) < RANKS.index(outcome[0].status):
            outcome = grade._replace(path=f"{row.pointer}/{grade.path}"), row
        if is_settled:
            break
    return outcome


def claim_of(
    passage: Passage,
    statement: Statement,
    subject: Subject,
    grade: Grade,
    row: Row | None,
    evidence: Evidence,
    lines: Lines,
) -> Claim:
    span, comparison = passage.span(*statement.span), row.comparison if row else None
    is_named = (
        subject.is_named
        and subject.hold > Hold.FOREIGN
        and len(subject.metrics) == 1
        and statement.kind != "sample_size"
    )
    return Claim(
        quote=quote_of(passage, statement.span),
        line=lines.at(span[0]),
        metric=comparison.metric if comparison else str(subject.metrics[0]) if is_named else None,
        status=grade.status,
        message=_message(_written(passage.text, *statement.span), subject, grade, row, evidence),
        kind=statement.kind,
        side=grade.side,
        variant=comparison.variant if comparison else None,
        segment=comparison.segment if comparison else None,
        span=span,
        truth=grade.truth,
        source=grade.path or None,
    )


def quote_of(passage: Passage, span: tuple[int, int]) -> str:
    """The sentence or the cell, or of a very long one the part around the span."""
    start = max(min(span[0] - _LONGEST_QUOTE // 2, len(passage.text) - _LONGEST_QUOTE), 0)
    return passage.text[start : start + _LONGEST_QUOTE]


def _written(text: str, start: int, end: int) -> str:
    """With the denial before it, without which `did not change` would be quoted as its opposite."""
    denial = _DENIAL.search(text, max(start - _LONGEST_DENIAL, 0), start)
    return text[denial.start() if denial else start : end]


def _message(written: str, subject: Subject, grade: Grade, row: Row | None, evidence: Evidence) -> str:
    if grade.status == "unverified":
        if subject.is_narrowed or subject.is_broken_down:
            return f"“{written}” may be about a part of the experiment that the results do not single out."
        if subject.hold == Hold.FOREIGN:
            return f"“{written}” is about nothing that the results name. If it is one of their metrics, add an alias."
        return f"Nothing in the results answers to “{written}”."
    where = ""
    if row:
        comparison = row.comparison
        where = f" of {comparison.metric}" + f" for {comparison.variant}" * (len(evidence.results.arms) > 2)
        where += f" in {display.segment_label(comparison)}" if comparison.segment else ""
    name = grade.name.replace(" in ", f"{where} in ", 1) if " in " in grade.name else grade.name + where
    link = ":" if grade.status == "verified" else ", but"
    return f"Says “{written}”{link} {name} is {grade.truth}. {grade.remark}".strip()
