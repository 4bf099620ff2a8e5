"""A graded statement as a claim, with the words that tell the writer what is true."""

import re

from truelift import display
from truelift.claims.documents.passages import Passage
from truelift.claims.grades.grade import Grade
from truelift.claims.records import Claim
from truelift.claims.statements.statement import Statement
from truelift.claims.subjects.subject import Hold, Subject
from truelift.results import Comparison, Results

_DENIAL = re.compile(r"(?i)\b(?:(?:did |does )?not|no|\w+n['’]t) (?:[a-z]+ )?$")
_LONGEST_DENIAL = 30


def claim_of(passage: Passage, statement: Statement, subject: Subject, grade: Grade, results: Results) -> Claim:
    row, truth = grade.row, grade.truth() if grade.truth else None
    is_named = subject.is_named and subject.hold > Hold.FOREIGN and statement.kind != "sample_size"
    written = _written(passage.text, *statement.span)
    return Claim(
        quote=passage.quote(statement.span[0]),
        line=passage.line_at(statement.span[0]),
        metric=row.metric if row else str(subject.metrics[0]) if is_named and len(subject.metrics) == 1 else None,
        status=grade.status,
        message=_against(written, truth, grade, results) if truth else _unanswered(written, subject),
        kind=statement.kind,
        side=grade.side,
        variant=row.variant if row else None,
        segment=row.segment if row else None,
        span=passage.span(*statement.span),
        truth=truth,
        source=grade.path or None,
    )


def name_of(row: Comparison, results: Results) -> str:
    arm = f" for {row.variant}" * (len(results.arms) > 2)
    return row.metric + arm + (f" in {display.segment_label(row)}" if row.segment else "")


def _written(text: str, start: int, end: int) -> str:
    """With the denial before it, without which `did not change` would be quoted as its opposite."""
    denial = _DENIAL.search(text, max(start - _LONGEST_DENIAL, 0), start)
    return text[denial.start() if denial else start : end]


def _against(written: str, truth: str, grade: Grade, results: Results) -> str:
    what, link, arm = grade.name.partition(" in ")
    whose = f" of {name_of(grade.row, results)}" if grade.row else ""
    says = f"Says “{written}”{':' if grade.is_verified else ', but'}"
    return f"{says} {what}{whose}{link}{arm} is {truth}. {grade.remark}".strip()


def _unanswered(written: str, subject: Subject) -> str:
    if subject.is_narrowed or subject.is_broken_down:
        return f"“{written}” may be about a part of the experiment that the results do not single out."
    if subject.hold == Hold.FOREIGN:
        return f"“{written}” is about nothing that the results name. If it is one of their metrics, add an alias."
    return f"Nothing in the results answers to “{written}”."
