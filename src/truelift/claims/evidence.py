"""The results, laid out for looking up: comparisons by name, and the figures that belong to none of them."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from truelift.claims.binding import Subject
from truelift.claims.closeness import Tolerance, shown, status_of
from truelift.claims.grading import NO_FIGURE, Grade, best, grade_p_value
from truelift.claims.quantities import SECONDS
from truelift.claims.statements import Statement
from truelift.results import Comparison, Results

_SRM_WARNS_BELOW = 0.01


class Row(NamedTuple):
    comparison: Comparison
    pointer: str


def pointer(*parts: object) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)


class Evidence:
    def __init__(self, results: Results, tolerance: Tolerance) -> None:
        self.results, self.tolerance = results, tolerance
        self._treatments = tuple(dict.fromkeys(row.variant for row in results.comparisons))
        self._rows: dict[tuple[Hashable, ...], Row] = {
            (row.metric, row.variant, tuple(row.segment.items()) if row.segment else None): Row(
                row, pointer("comparisons", n)
            )
            for n, row in enumerate(results.comparisons)
        }

    def rows(self, subject: Subject) -> list[Row]:
        """The likeliest first."""
        arms = [arm for arm in subject.arms if arm in self._treatments] or self._treatments
        keys = dict.fromkeys(
            (metric, arm, part) for metric in subject.metrics for part in subject.segments for arm in arms
        )
        return [self._rows[key] for key in keys if key in self._rows]

    def sample_size(self, statement: Statement, subject: Subject) -> Grade:
        written = statement.figures[0]
        grades = []
        for count, name, path, is_remote in self._counts(statement, subject):
            status = status_of(written, count, self.tolerance)
            if status == "verified" or not is_remote:
                grades.append(Grade(status, f"{count:,.0f}", name, path, "", abs(count - written.value)))
        return best(grades)

    def _counts(self, statement: Statement, subject: Subject) -> Iterator[tuple[float, str, str, bool]]:
        """Each count, what it is, where it stands, and whether it is only a stretch."""
        results, cues, side = self.results, statement.cues, statement.side
        arms = [results.control] * (side != "treatment")
        arms += [arm for arm in (subject.arms if side else ()) or self._treatments if isinstance(arm, str)] * (
            side != "control"
        )
        total, is_of_all = sum(results.arms.values()), None in subject.segments
        may_be_total, may_be_arm = (
            not side and ("each" not in cues or "total" in cues),
            "total" not in cues or bool(side) or "each" in cues,
        )
        if is_of_all:
            yield from (
                (results.arms[arm], f"the size of {arm}", pointer("arms", arm), not may_be_arm)
                for arm in arms
                if arm in results.arms and (may_be_arm)
            )
            if may_be_total or "each" in cues:
                yield total, "the sample", pointer("arms"), not may_be_total
                yield (
                    total + results.excluded.spammers + results.excluded.multiple_arms,
                    "the sample with those left out",
                    pointer("arms"),
                    True,
                )
            if "each" in cues:
                yield total / len(results.arms), "the mean size of an arm", pointer("arms"), True
        for name, count in results.excluded:
            yield count, f"the number left out ({name})", pointer("excluded", name), True
        for row, path in self.rows(Subject(tuple(results.metrics), tuple(arms), subject.segments)):
            for name in [side] if side else ("control", "treatment"):
                arm = getattr(row, name)
                yield arm.n, f"the size of {name}", f"{path}/{name}/n", is_of_all
                if row.metric in subject.metrics and arm.value is not None and subject.is_named:
                    yield (
                        round(arm.n * arm.value),
                        f"the count of {row.metric} in {name}",
                        f"{path}/{name}/value",
                        "metric" not in cues,
                    )
            if not side:
                yield row.control.n + row.treatment.n, "the size of both arms", f"{path}/treatment/n", is_of_all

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
