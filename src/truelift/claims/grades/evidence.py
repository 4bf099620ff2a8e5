"""The results, laid out for looking up: comparisons by name, and the figures that belong to none of them."""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import NamedTuple

from truelift.claims.grades.closeness import Tolerance, shown, status_of
from truelift.claims.grades.one_comparison import NO_FIGURE, Grade, best, grade_p_value
from truelift.claims.quantities import SECONDS
from truelift.claims.statements.statement import Statement
from truelift.claims.subjects.from_sentence import Subject
from truelift.results import Comparison, Results

_SRM_WARNS_BELOW = 0.01
_OTHER_COUNT = 20  # so many times off, a count is of something else


class Row(NamedTuple):
    comparison: Comparison
    pointer: str


class _Count(NamedTuple):
    value: float
    name: str
    path: str
    is_remote: bool = False  # it may verify a figure, but a wrong one is not held against it


def pointer(*parts: object) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)


def _indexed(results: Results, field: str) -> dict[tuple[Hashable, ...], Row]:
    return {
        (row.metric, tuple(row.segment.items()) if row.segment else None, row.variant): Row(row, pointer(field, n))
        for n, row in enumerate(getattr(results, field))
    }


class Evidence:
    def __init__(self, results: Results, tolerance: Tolerance) -> None:
        self.results, self.tolerance = results, tolerance
        self._treatments = tuple(dict.fromkeys(row.variant for row in results.comparisons))
        self._rows, self._with_spammers = _indexed(results, "comparisons"), _indexed(results, "with_spammers")

    def rows(self, subject: Subject) -> list[Row]:
        """The likeliest first."""
        rows = self._with_spammers if subject.keeps_spammers else self._rows
        keys = dict.fromkeys(product(subject.metrics, subject.segments, self._arms(subject)))
        return [rows[key] for key in keys if key in rows]

    def sample_size(self, statement: Statement, subject: Subject) -> Grade:
        written, grades = statement.figures[0], []
        is_bound = written.hedge in ("above", "below")
        for count in (*self._arm_sizes(statement, subject), *self._row_sizes(statement, subject)):
            status = status_of(written, count.value, self.tolerance)
            is_comparable = (
                not count.is_remote and count.value / _OTHER_COUNT < written.value < count.value * _OTHER_COUNT
            )
            if is_comparable or (status == "verified" and not is_bound):
                distance = abs(count.value - written.value)
                grades.append(Grade(status, f"{count.value:,.0f}", count.name, count.path, "", distance))
        return best(grades)

    def _arm_sizes(self, statement: Statement, subject: Subject) -> Iterator[_Count]:
        results, cues, side = self.results, statement.cues, statement.side
        for name, count in results.excluded:
            yield _Count(count, f"the number left out ({name})", pointer("excluded", name), is_remote=True)
        if None not in subject.segments:
            return
        arms = [results.control] * (side != "treatment") + self._arms(subject if side else Subject()) * (
            side != "control"
        )
        if side or "total" not in cues or "each" in cues:
            yield from (
                _Count(results.arms[arm], f"the size of {arm}", pointer("arms", arm))
                for arm in arms
                if arm in results.arms
            )
        total, left_out = sum(results.arms.values()), results.excluded.spammers + results.excluded.multiple_arms
        if "apiece" in cues:
            yield _Count(total / len(results.arms), "the mean size of an arm", pointer("arms"), is_remote=True)
        elif not side or "may_be_all" in cues:
            yield _Count(total, "the sample", pointer("arms"))
            yield _Count(total + left_out, "the sample with those left out", pointer("arms"), is_remote=True)

    def _row_sizes(self, statement: Statement, subject: Subject) -> Iterator[_Count]:
        """A segment's size, a metric's own where windows are open, and how many converted."""
        side, is_of_all = statement.side, None in subject.segments
        for row, path in self.rows(Subject(tuple(self.results.metrics), subject.arms, subject.segments)):
            for name in [side] if side else ("control", "treatment"):
                arm = getattr(row, name)
                yield _Count(arm.n, f"the size of {name}", f"{path}/{name}/n", is_of_all)
                if row.metric in subject.metrics and arm.value is not None and subject.is_named:
                    events, label = round(arm.n * arm.value), f"the count of {row.metric} in {name}"
                    yield _Count(events, label, f"{path}/{name}/value", "metric" not in statement.cues)
            if not side and "apiece" not in statement.cues:
                yield _Count(row.control.n + row.treatment.n, "the size of both arms", f"{path}/treatment/n", is_of_all)

    def _arms(self, subject: Subject) -> list[str]:
        return [arm for arm in map(str, subject.arms) if arm in self._treatments] or list(self._treatments)

    def duration(self, statement: Statement) -> Grade:
        """Writers count with or without the last day, and with or without the wait for the last windows."""
        dates, written = self.results.dates, statement.figures[0]
        if dates.first_exposure is None:
            return NO_FIGURE
        ends = [dates.last_exposure, dates.planned_end, dates.as_of and dates.as_of.date()]
        days = [(end - dates.first_exposure).days + last for end in ends if end for last in (1, 0)]
        lengths = [count * SECONDS["day"] / SECONDS[written.time_unit or "day"] for count in days]
        return best(
            Grade(
                status_of(written, length, self.tolerance),
                shown(round(length, 1), written),
                "the duration",
                pointer("dates"),
                "",
                rank,
            )
            for rank, length in enumerate(lengths)
        )

    def health(self, statement: Statement, *, is_srm: bool) -> Grade:
        """The all-clear on the sample ratio, or the p-value of a check."""
        checks = [(n, check) for n, check in enumerate(self.results.checks) if check.id == "srm" or not is_srm]
        if statement.kind == "health":
            return best(
                Grade(
                    "contradicted" if check.status == "fail" else "verified",
                    check.status,
                    "the sample ratio check",
                    pointer("checks", n, "status"),
                    check.message * (check.status == "fail"),
                )
                for n, check in checks
                if check.status != "skipped"
            )
        values = {pointer("checks", n, "values", "p_value"): check.values.get("p_value") for n, check in checks}
        for n, test in enumerate([] if is_srm else self.results.segment_tests):
            values |= {pointer("segment_tests", n, name): getattr(test, name) for name in ("p_value", "p_adjusted")}
        grade = grade_p_value(
            statement.figures[0], {path: p for path, p in values.items() if isinstance(p, float)}, _SRM_WARNS_BELOW
        )
        return grade if is_srm or grade.status == "verified" else NO_FIGURE
