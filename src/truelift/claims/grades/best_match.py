"""A statement held against every comparison that it may be about."""

from itertools import product

from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.grade import NO_FIGURE, RANKS, Grade, best
from truelift.claims.grades.of_design import grade_duration, grade_sample_size
from truelift.claims.grades.of_figures import FigureGrader
from truelift.claims.grades.of_tests import grade_chances, grade_p_value, grade_words
from truelift.claims.statements.statement import Statement
from truelift.claims.subjects.subject import Hold, Subject
from truelift.results import Comparison


def judge(statement: Statement, subject: Subject, evidence: Evidence) -> Grade:
    """The kindest grade, from the likeliest comparison that gives it."""
    if statement.kind == "sample_size":
        return grade_sample_size(statement, subject, evidence)
    if statement.kind == "duration":
        return grade_duration(statement.figures[0], evidence)
    found = NO_FIGURE
    rows = evidence.rows(subject) if subject.hold > Hold.FOREIGN and not subject.is_elsewhere else []
    for (row, pointer), is_reversed in product(rows, subject.viewpoints):
        grade = _against(row, statement, evidence, is_reversed=is_reversed)
        # `It hurt retention` is about the retention that it clearly hurt, if there is one.
        is_telling = bool(statement.figures) or not statement.is_assertive or row.verdict != "inconclusive"
        is_settled = grade.is_verified and is_telling
        if is_settled or RANKS.index(grade.status) < RANKS.index(found.status):
            found = grade._replace(path=f"{pointer}/{grade.path}", row=row)
        if is_settled:
            break
    return found


def _against(row: Comparison, statement: Statement, evidence: Evidence, *, is_reversed: bool) -> Grade:
    results, up = evidence.results, -1 if is_reversed else 1
    good = up if results.metrics[row.metric].better == "higher" else -up
    signs = {{"up": up, "down": -up, "good": good, "bad": -good}[way] for way in statement.ways}
    if not statement.figures:
        return grade_words(statement, signs, row, results)
    if statement.kind == "p_value":
        values = {"p_value": row.p_value, "p_adjusted": row.p_adjusted}
        return grade_p_value(statement.figures[0], values, results.alpha)
    if statement.kind == "chance_to_win":
        return best(grade_chances(statement, row, evidence.tolerance))
    return FigureGrader(statement, signs, evidence.tolerance, is_reversed=is_reversed).grade(row, results)
