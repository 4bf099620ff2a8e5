"""A written change, value or interval held against the true figures of one comparison."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from truelift.claims.grades.closeness import Tolerance, shown, status_of
from truelift.claims.grades.grade import NO_FIGURE, RANKS, Grade, best
from truelift.claims.grades.true_figures import Truth, Truths
from truelift.claims.quantities import Quantity
from truelift.claims.records import ClaimStatus
from truelift.claims.statements.statement import VALUES, Statement
from truelift.results import Comparison, Results

_OTHER_QUANTITY = 30  # so many times off, a sum of money or a count is of something else, such as a total
_INTERVAL_LEEWAY = 0.05  # of its width: sound methods differ by so much at either end


class FigureGrader:
    def __init__(self, statement: Statement, signs: set[int], tolerance: Tolerance, *, is_reversed: bool) -> None:
        """`signs` are those of a change that the words allow."""
        self._statement, self._written = statement, statement.figures[0]
        self._signs, self._tolerance, self._is_reversed = signs, tolerance, is_reversed

    def grade(self, row: Comparison, results: Results) -> Grade:
        truths = Truths(row, results, self._written, self._statement.cues)
        grade = best(self._candidates(truths))
        if grade.status == "imprecise" and self._is_swapped(truths):
            return grade._replace(status="contradicted", remark="That is the other arm's value.")
        return NO_FIGURE if grade.status == "contradicted" and self._is_out_of_scale(grade, row) else grade

    def _is_swapped(self, truths: Truths) -> bool:
        """However close the arms are, giving one the other's value turns the sign of the effect."""
        side = self._statement.side if self._statement.kind in VALUES else None
        others = truths.levels("control" if side == "treatment" else "treatment") if side else ()
        return any(abs(self._written.value - truth.values[0]) <= self._written.precision / 2 for truth in others)

    def _is_out_of_scale(self, grade: Grade, row: Comparison) -> bool:
        kind, written = self._statement.kind, self._written
        if written.unit not in ("money", "plain", "time") or grade.distance <= math.log(_OTHER_QUANTITY):
            return False
        scale = max(abs(row.control.value or 0), abs(row.treatment.value or 0))
        is_large = kind == "level" or (kind == "change" and abs(written.value) > scale)
        return kind == "figure" or (is_large and not ("per_unit" in self._statement.cues and written.unit == "money"))

    def _candidates(self, truths: Truths) -> Iterator[Grade]:
        statement, kind, written = self._statement, self._statement.kind, self._written
        if kind in ("change", "figure"):
            yield from self._changes(truths.changes(is_reversed=self._is_reversed))
        if kind in VALUES or ("maybe_level" in statement.cues and written.value < 0):
            is_of_both = statement.side is None and "paired" not in statement.cues
            levels = self._held(written, [*truths.levels(statement.side), *(truths.pooled() if is_of_both else ())])
            yield from (grade for grade in levels if kind != "change" or grade.is_verified)
        if kind in ("interval", "range"):
            yield from self._intervals([*truths.intervals(), *truths.arm_intervals()])
        if kind == "range":
            yield from self._ranges(truths)
        if kind == "interval_end":
            others = [*truths.changes(), *truths.levels(None)] if statement.is_doubtful else []  # `up to 12%`
            yield from self._changes([*truths.ends(), *(truth._replace(is_remote=True) for truth in others)])
        if kind == "spread":
            yield from self._held(written, truths.spreads())
        if kind == "events":
            yield from self._held(written, truths.events(statement.side))
        if kind == "expected_loss":
            yield from self._held(written, truths.losses())

    def _held(self, written: Quantity, truths: Iterable[Truth], *, signed: bool = False) -> Iterator[Grade]:
        for truth in truths:
            (value,) = truth.values
            if truth.is_remote and written.is_bound:  # some stretch or other meets any bound
                continue
            status = status_of(written, value, self._tolerance)
            if written.unit == "multiple" and (written.value - 1) * (value - 1) < 0:
                status = "contradicted"
            is_cut_short = not written.hedge and abs(value) - abs(written.value) > written.precision * 0.501
            if truth.is_second and is_cut_short and status == "verified":
                status = "imprecise"  # or a posterior of 39.9% would verify 39% for 40%
            distance = abs(math.log((abs(written.value) or 1e-9) / (abs(value) or 1e-9)))
            remark = "The sign is wrong." * (signed and written.value * value < 0)
            yield from _graded(truth, written, status, distance, remark, signed=signed)

    def _changes(self, truths: Iterable[Truth]) -> Iterator[Grade]:
        written = self._written
        options = {sign: _with_sign(written, sign) for sign in self._allowed_signs()}
        for truth in truths:
            if written.unit == "multiple":
                inverse = truth._replace(values=(1 / (truth.values[0] or 1e-9),))
                is_inverse = self._signs == {-1} and written.value > 1  # `2x faster`
                from_control = [inverse._replace(is_remote=True)] * self._is_reversed
                yield from self._held(written, [*from_control, inverse if is_inverse else truth])
            else:
                kindest = options.get(1 if truth.values[0] > 0 else -1) or next(iter(options.values()))
                yield from self._held(kindest, [truth], signed=True)

    def _allowed_signs(self) -> set[int]:
        if not self._written.signed:
            return self._signs or {1, -1}
        sign = -1 if math.copysign(1, self._written.value) < 0 else 1
        is_judged = sign > 0 and self._statement.ways <= {"good"}  # `+4% better` may be a fall, where lower is better
        return {sign, *(self._signs if is_judged else ()), *[-sign] * self._is_reversed}

    def _intervals(self, truths: Iterable[Truth]) -> Iterator[Grade]:
        figures = [replace(figure, hedge=None) if figure.is_bound else figure for figure in self._statement.figures]
        options = [sorted(figures, key=lambda figure: figure.value)]
        has_sign = any(figure.signed for figure in figures) or self._signs == {1}  # `fell 4% (CI 2% to 6%)` has none
        if self._is_reversed or not has_sign:
            options.append([replace(figure, value=-figure.value) for figure in reversed(options[0])])
        for truth in truths:
            width = truth.values[1] - truth.values[0]
            for option in options:
                pairs, leeway = list(zip(option, truth.values, strict=True)), _INTERVAL_LEEWAY * width
                status = max((status_of(*pair, self._tolerance, leeway=leeway) for pair in pairs), key=RANKS.index)
                distance = sum(abs(figure.value - end) for figure, end in pairs) / (width or 1)
                yield from _graded(truth, figures[0], status, distance, signed=True)

    def _ranges(self, truths: Truths) -> Iterator[Grade]:
        """`up 3-5%` holds if the change lies inside, and `10% to 14%` if those are the arms' values."""
        figures = self._statement.figures
        for truth in truths.changes() if self._statement.ways else ():
            for sign in {1} if any(figure.signed for figure in figures) else self._signs:
                low, high = sorted(sign * figure.value for figure in figures)
                if low <= truth.values[0] <= high:
                    yield from _graded(truth, figures[0], "verified", 0, signed=True)
        sides = [best(self._held(figure, truths.levels(None))) for figure in figures]
        if any(grade.is_verified for grade in sides):
            yield max(sides, key=lambda grade: grade.rank)._replace(distance=0)


def _graded(
    truth: Truth, written: Quantity, status: ClaimStatus, distance: float, remark: str = "", *, signed: bool
) -> Iterator[Grade]:
    """The less likely a reading, the farther off it counts. A remote one is never held against a wrong figure."""
    if truth.is_misnamed and status != "contradicted":
        status, distance, remark = "imprecise", distance + truth.is_second, "Points and percent are mixed up."
    elif status == "verified" or not truth.is_remote:
        distance = distance + truth.is_misnamed + truth.is_remote + truth.is_second
    else:
        return
    yield Grade(status, partial(_text, truth, written, signed), truth.name, truth.path, distance, remark, truth.side)


def _text(truth: Truth, written: Quantity, signed: bool) -> str:
    if truth.is_misnamed and truth.name != "the lift":
        written = replace(written, unit="points")
    return " to ".join(shown(value, written, signed=signed) for value in truth.values)


def _with_sign(written: Quantity, sign: int) -> Quantity:
    if written.value * sign > 0:
        return written
    other = written.other_value and sign * abs(written.other_value)
    return replace(written, value=sign * abs(written.value), other_value=other)
