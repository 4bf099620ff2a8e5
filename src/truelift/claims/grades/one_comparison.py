"""One statement held against one comparison."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

from truelift import wording
from truelift.claims.grades.closeness import RANKS, Tolerance, holds_as_bound, is_rounding, shown, status_of
from truelift.claims.grades.true_figures import Truth, Truths
from truelift.claims.quantities import Quantity
from truelift.claims.records import ClaimStatus, Side
from truelift.claims.statements.statement import Statement
from truelift.display import Figures
from truelift.results import Comparison, Results

_OTHER_QUANTITY = 30  # so many times off, a sum of money or a count is of something else, such as a total
_INTERVAL_LEEWAY = 0.05  # of its width: sound methods differ by so much at either end


class Grade(NamedTuple):
    status: ClaimStatus
    truth: str | None = None
    name: str = ""  # of the true figure
    path: str = ""
    remark: str = ""
    distance: float = 0
    side: Side | None = None

    @property
    def rank(self) -> tuple[int, float]:
        return RANKS.index(self.status), self.distance


NO_FIGURE = Grade("unverified")


def best(grades: Iterable[Grade]) -> Grade:
    """The first that is verified, or else the nearest. A value that fits both arms goes to the nearer."""
    found = NO_FIGURE
    for grade in grades:
        if grade.status == "verified" and grade.side is None and found.status != "verified":
            return grade
        found = min(found, grade, key=lambda one: one.rank)
    return found


def grade_p_value(written: Quantity, values: dict[str, float], alpha: float) -> Grade:
    """Another sound test gives another p, so only one on the other side of alpha from them all is wrong."""
    if written.unit == "percent":
        written = replace(written, value=written.value / 100, precision=written.precision / 100)
    for path, p in values.items():
        if holds_as_bound(written, p) or (
            written.hedge in (None, "about") and is_rounding(written.value, p, written.precision)
        ):
            return Grade("verified", wording.p_value(p), "the p-value", path)
    if not values:
        return NO_FIGURE
    says_significant = written.value <= alpha if written.hedge == "below" else written.value < alpha
    is_silent = (written.hedge == "below") != says_significant and written.hedge in ("below", "above")
    is_wrong = not is_silent and all((p < alpha) != says_significant for p in values.values())
    path, p = next(iter(values.items()))
    remark = f"That is on the other side of {alpha:g}." * is_wrong
    return Grade(
        "contradicted" if is_wrong else "imprecise",
        wording.p_value(p),
        "the p-value",
        path,
        remark,
        abs(p - written.value),
    )


def _with_sign(written: Quantity, sign: int) -> Quantity:
    if written.value * sign > 0:
        return written
    other = written.other_value and sign * abs(written.other_value)
    return replace(written, value=sign * abs(written.value), other_value=other)


class Grader:
    def __init__(
        self,
        results: Results,
        row: Comparison,
        statement: Statement,
        tolerance: Tolerance,
        *,
        is_reversed: bool = False,
    ) -> None:
        self._results, self._row, self._statement, self._tolerance = results, row, statement, tolerance
        self._metric, self._is_reversed = results.metrics[row.metric], is_reversed
        good = 1 if self._metric.better == "higher" else -1
        signs = {"up": 1, "down": -1, "good": good, "bad": -good}
        self._signs = {signs[way] * (-1 if is_reversed else 1) for way in statement.ways}

    def grade(self) -> Grade:
        statement, row = self._statement, self._row
        if not statement.figures:
            return self._finding() if statement.finding else self._direction()
        written = statement.figures[0]
        if statement.kind == "p_value":
            values = {"p_value": row.p_value, "p_adjusted": row.p_adjusted}
            return grade_p_value(written, {path: p for path, p in values.items() if p is not None}, self._results.alpha)
        if statement.kind == "chance_to_win":
            return best(self._chances(written))
        truths = Truths(row, self._metric, written, statement.cues)
        grade = best(self._figures(truths))
        if grade.status == "imprecise" and self._is_swapped(truths):
            return grade._replace(status="contradicted", remark="That is the other arm's value.")
        return NO_FIGURE if grade.status == "contradicted" and self._is_out_of_scale(grade, written) else grade

    def _is_swapped(self, truths: Truths) -> bool:
        """However close the arms are, giving one the other's value turns the sign of the effect."""
        side = self._statement.side if self._statement.kind in ("level", "figure") else None
        others = truths.levels("control" if side == "treatment" else "treatment") if side else ()
        written = self._statement.figures[0]
        return any(abs(written.value - truth.values[0]) <= written.precision / 2 for truth in others)

    def _is_out_of_scale(self, grade: Grade, written: Quantity) -> bool:
        kind, is_per_unit = self._statement.kind, "per_unit" in self._statement.cues
        if written.unit not in ("money", "plain", "time") or grade.distance <= math.log(_OTHER_QUANTITY):
            return False
        scale = max(abs(self._row.control.value or 0), abs(self._row.treatment.value or 0))
        is_large = kind == "level" or (kind == "change" and abs(written.value) > scale)
        return kind == "figure" or (is_large and not (is_per_unit and written.unit == "money"))

    def _figures(self, truths: Truths) -> Iterator[Grade]:
        statement, kind = self._statement, self._statement.kind
        critical = NormalDist().inv_cdf(1 - self._results.alpha / 2)
        if kind in ("change", "figure"):
            yield from self._changes(truths.changes(is_reversed=self._is_reversed))
        if kind in ("level", "figure") or ("maybe_level" in statement.cues and statement.figures[0].value < 0):
            is_of_both = statement.side is None and "paired" not in statement.cues
            levels = self._plain([*truths.levels(statement.side), *(truths.pooled() if is_of_both else ())])
            yield from (grade for grade in levels if kind != "change" or grade.status == "verified")
        if kind in ("interval", "range"):
            yield from self._intervals([*truths.intervals(), *truths.arm_intervals(critical)])
        if kind == "range":
            yield from self._ranges(truths)
        if kind == "interval_end":
            others = [*truths.changes(), *truths.levels(None)] if statement.is_doubtful else []  # `up to 12%`
            yield from self._changes([*truths.ends(), *(truth._replace(is_remote=True) for truth in others)])
        if kind == "spread":
            yield from self._plain(truths.spreads(critical))
        if kind == "events":
            yield from self._plain(truths.events(statement.side))
        if kind == "expected_loss":
            yield from self._plain(truths.losses())

    def _held(self, written: Quantity, truth: Truth, *, signed: bool = False) -> Iterator[Grade]:
        (value,) = truth.values
        if truth.is_remote and written.hedge in ("above", "below"):  # some stretch or other meets any bound
            return
        status = status_of(written, value, self._tolerance)
        if written.unit == "multiple" and (written.value - 1) * (value - 1) < 0:
            status = "contradicted"
        is_cut_short = not written.hedge and abs(value) - abs(written.value) > written.precision * 0.501
        if truth.is_second and is_cut_short and status == "verified":
            status = "imprecise"  # or a posterior of 39.9% would verify 39% for 40%
        if truth.is_remote and status != "verified" and not truth.is_misnamed:
            return
        is_flipped = signed and written.value * value < 0
        remark = "The sign is wrong." * is_flipped
        distance = abs(math.log((abs(written.value) or 1e-9) / (abs(value) or 1e-9)))
        text = shown(
            value,
            replace(written, unit="points") if truth.is_misnamed and truth.name != "the lift" else written,
            signed=signed,
        )
        yield from self._named(Grade(status, text, truth.name, truth.path, remark, distance, truth.side), truth)

    @staticmethod
    def _named(grade: Grade, truth: Truth) -> Iterator[Grade]:
        if truth.is_misnamed and grade.status != "contradicted":
            yield grade._replace(
                status="imprecise", distance=grade.distance + truth.is_second, remark="Points and percent are mixed up."
            )
        elif grade.status == "verified" or not truth.is_remote:
            yield grade._replace(distance=grade.distance + truth.is_misnamed + truth.is_remote + truth.is_second)

    def _plain(self, truths: Iterable[Truth]) -> Iterator[Grade]:
        for truth in truths:
            yield from self._held(self._statement.figures[0], truth)

    def _changes(self, truths: Iterable[Truth]) -> Iterator[Grade]:
        written = self._statement.figures[0]
        options = [_with_sign(written, sign) for sign in sorted(self._allowed_signs(written))]
        for truth in truths:
            if written.unit == "multiple":
                yield from self._multiples(written, truth)
            else:
                yield from (grade for option in options for grade in self._held(option, truth, signed=True))

    def _multiples(self, written: Quantity, truth: Truth) -> Iterator[Grade]:
        inverse = truth._replace(values=(1 / (truth.values[0] or 1e-9),))
        if self._is_reversed:
            yield from self._held(written, inverse._replace(is_remote=True))
        is_inverse = self._signs == {-1} and written.value > 1  # `2x faster`
        yield from self._held(written, inverse if is_inverse else truth)

    def _allowed_signs(self, written: Quantity) -> set[int]:
        if written.signed:
            sign = -1 if math.copysign(1, written.value) < 0 else 1
            # `+4% better` may be a fall, where lower is better.
            is_judged = sign > 0 and self._statement.ways <= {"good"}
            return {sign, *(self._signs if is_judged else ()), *([-sign] if self._is_reversed else ())}
        return self._signs or {1, -1}

    def _intervals(self, truths: Iterable[Truth]) -> Iterator[Grade]:
        figures = [
            replace(figure, hedge=figure.hedge if figure.hedge == "about" else None)
            for figure in self._statement.figures
        ]
        options = [sorted(figures, key=lambda figure: figure.value)]
        has_sign = any(figure.signed for figure in figures) or self._signs == {1}  # `fell 4% (CI 2% to 6%)` has none
        if self._is_reversed or not has_sign:
            options.append([replace(figure, value=-figure.value) for figure in reversed(options[0])])
        for truth in truths:
            width = truth.values[1] - truth.values[0]
            for option in options:
                pairs = list(zip(option, truth.values, strict=True))
                statuses = [
                    status_of(figure, end, self._tolerance, leeway=_INTERVAL_LEEWAY * width) for figure, end in pairs
                ]
                unit = replace(figures[0], unit="points") if truth.is_misnamed else figures[0]
                text = " to ".join(shown(end, unit, signed=True) for end in truth.values)
                distance = sum(abs(figure.value - end) for figure, end in pairs) / (width or 1)
                yield from self._named(
                    Grade(max(statuses, key=RANKS.index), text, truth.name, truth.path, "", distance), truth
                )

    def _ranges(self, truths: Truths) -> Iterator[Grade]:
        """`up 3-5%` holds if the change lies inside, and `10% to 14%` if those are the arms' values."""
        figures = self._statement.figures
        for truth in truths.changes():
            for sign in {1} if any(figure.signed for figure in figures) else self._signs or {1, -1}:
                low, high = sorted(sign * figure.value for figure in figures)
                if low <= truth.values[0] <= high and self._statement.ways:
                    yield from self._named(
                        Grade("verified", shown(truth.values[0], figures[0], signed=True), truth.name, truth.path),
                        truth,
                    )
        sides = [
            best(grade for truth in truths.levels(None) for grade in self._held(figure, truth)) for figure in figures
        ]
        if any(grade.status == "verified" for grade in sides):
            yield max(sides, key=lambda grade: grade.rank)._replace(distance=0)

    def _chances(self, written: Quantity) -> Iterator[Grade]:
        chance = self._row.chance_to_win
        if written.unit == "plain" and written.value <= 1:
            written = replace(written, value=100 * written.value, precision=100 * written.precision)
        for value in [] if chance is None else [chance, *[1 - chance] * ("either_way" in self._statement.cues)]:
            status = status_of(replace(written, unit="percent"), 100 * value, self._tolerance)
            yield Grade(
                status,
                wording.chance(value),
                "the chance to win",
                "chance_to_win",
                "",
                abs(100 * value - written.value),
            )

    def _direction(self) -> Grade:
        sign = self._true_sign()
        if sign is None:
            return NO_FIGURE
        path = "lift/estimate" if self._row.lift else "diff/estimate"
        is_right = sign in self._signs or self._raw_sign() in self._signs
        remark = "The direction is wrong." * (not is_right)
        return Grade(
            "verified" if is_right else "contradicted",
            Figures(self._results, self._row).measured,
            "the change",
            path,
            remark,
        )

    def _true_sign(self) -> int | None:
        effect = self._row.diff or self._row.lift
        return None if effect is None else (effect.estimate > 0) - (effect.estimate < 0)

    def _raw_sign(self) -> int | None:
        """Adjustment can turn the sign of an effect that is too small to tell."""
        control, treatment = self._row.control.value, self._row.treatment.value
        if control is None or treatment is None or self._row.verdict != "inconclusive":
            return None
        return (treatment > control) - (treatment < control)

    def _finding(self) -> Grade:
        row, finding = self._row, self._statement.finding
        if finding == "within_margin":
            status: ClaimStatus = "verified" if row.within_margin else "contradicted"
            proof = "proven" if row.within_margin else "not proven"
            return NO_FIGURE if row.within_margin is None else Grade(status, proof, "the margin", "within_margin")
        if row.verdict == "no_data":
            return NO_FIGURE
        is_clear = row.verdict != "inconclusive"
        is_clear_alone = row.p_value is not None and row.p_value < self._results.alpha
        is_this_way = not self._signs or self._true_sign() in self._signs
        options = {is_clear, is_clear_alone} if "uncorrected" in self._statement.cues else {is_clear}
        is_right = any((option and is_this_way) == (finding == "significant") for option in options)
        p = row.p_value if row.p_adjusted is None else row.p_adjusted
        figures = [
            Figures(self._results, row).measured,
            *(["adjusted " * (p != row.p_value) + wording.p_equals(p)] if p is not None else []),
        ]
        truth = f"{f'significantly {row.verdict}' if is_clear else 'not significant'} ({', '.join(figures)})"
        remark = (row.note or "") if is_clear != is_clear_alone and not is_right else ""
        return Grade("verified" if is_right else "contradicted", truth, "the change", "verdict", remark)
