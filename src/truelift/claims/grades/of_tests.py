"""What a statement says of a test, held against one comparison: its p-value, its chance to win, or a word."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from truelift import wording
from truelift.claims.grades.closeness import Tolerance, holds_as_bound, is_rounding, status_of
from truelift.claims.grades.grade import NO_FIGURE, Grade, right_or_wrong
from truelift.claims.quantities import Quantity
from truelift.claims.statements.statement import Statement
from truelift.display import Figures
from truelift.results import Comparison, Results


def grade_p_value(written: Quantity, by_path: dict[str, float | None], alpha: float) -> Grade:
    """Another sound test gives another p, so only one on the other side of alpha from them all is wrong."""
    if not (values := {path: p for path, p in by_path.items() if isinstance(p, float)}):
        return NO_FIGURE
    if written.unit == "percent":
        written = replace(written, value=written.value / 100, precision=written.precision / 100)
    for path, p in values.items():
        if holds_as_bound(written, p) if written.is_bound else is_rounding(written.value, p, written.precision):
            return Grade("verified", partial(wording.p_value, p), "the p-value", path)
    says_significant = written.value <= alpha if written.hedge == "below" else written.value < alpha
    is_silent = written.is_bound and (written.hedge == "below") != says_significant  # `p < 0.5` takes no side
    path, p = next(iter(values.items()))
    grade = Grade("imprecise", partial(wording.p_value, p), "the p-value", path, abs(p - written.value))
    if is_silent or any((p < alpha) == says_significant for p in values.values()):
        return grade
    return grade._replace(status="contradicted", remark=f"That is on the other side of {alpha:g}.")


def grade_chances(statement: Statement, row: Comparison, tolerance: Tolerance) -> Iterator[Grade]:
    written, chance = statement.figures[0], row.chance_to_win
    scale = 100 if written.unit == "plain" and written.value <= 1 else 1
    written = replace(written, unit="percent", value=scale * written.value, precision=scale * written.precision)
    for value in [] if chance is None else [chance, *[1 - chance] * ("either_way" in statement.cues)]:
        status, distance = status_of(written, 100 * value, tolerance), abs(100 * value - written.value)
        yield Grade(status, partial(wording.chance, value), "the chance to win", "chance_to_win", distance)


def grade_words(statement: Statement, signs: set[int], row: Comparison, results: Results) -> Grade:
    """`signs` are those of a change that the words allow."""
    if statement.finding == "within_margin":
        proof = "proven" if row.within_margin else "not proven"
        grade = Grade(right_or_wrong(bool(row.within_margin)), lambda: proof, "the margin", "within_margin")
        return NO_FIGURE if row.within_margin is None else grade
    return _significance(statement, signs, row, results) if statement.finding else _direction(signs, row, results)


def _direction(signs: set[int], row: Comparison, results: Results) -> Grade:
    if (sign := _true_sign(row)) is None:
        return NO_FIGURE
    is_right, path = sign in signs or _raw_sign(row) in signs, "lift/estimate" if row.lift else "diff/estimate"
    remark = "" if is_right else "The direction is wrong."
    return Grade(right_or_wrong(is_right), lambda: Figures(results, row).measured, "the change", path, remark=remark)


def _true_sign(row: Comparison) -> int | None:
    effect = row.diff or row.lift
    return None if effect is None else (effect.estimate > 0) - (effect.estimate < 0)


def _raw_sign(row: Comparison) -> int | None:
    """Adjustment can turn the sign of an effect that is too small to tell."""
    control, treatment = row.control.value, row.treatment.value
    if control is None or treatment is None or row.verdict != "inconclusive":
        return None
    return (treatment > control) - (treatment < control)


def _significance(statement: Statement, signs: set[int], row: Comparison, results: Results) -> Grade:
    if row.verdict == "no_data":
        return NO_FIGURE
    is_clear = row.verdict != "inconclusive"
    is_clear_alone = row.p_value is not None and row.p_value < results.alpha
    is_this_way = not signs or _true_sign(row) in signs
    options = {is_clear, is_clear_alone} if "uncorrected" in statement.cues else {is_clear}
    is_right = any((option and is_this_way) == (statement.finding == "significant") for option in options)
    remark = (row.note or "") if is_clear != is_clear_alone and not is_right else ""
    return Grade(right_or_wrong(is_right), partial(_verdict, row, results), "the change", "verdict", remark=remark)


def _verdict(row: Comparison, results: Results) -> str:
    p = row.p_value if row.p_adjusted is None else row.p_adjusted
    test = "" if p is None else ", " + "adjusted " * (p != row.p_value) + wording.p_equals(p)
    verdict = "not significant" if row.verdict == "inconclusive" else f"significantly {row.verdict}"
    return f"{verdict} ({Figures(results, row).measured}{test})"
