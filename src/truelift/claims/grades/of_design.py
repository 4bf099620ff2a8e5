"""Claims that belong to no comparison: the size of the sample, the duration and the health checks."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from truelift.claims.grades.closeness import shown, status_of
from truelift.claims.grades.evidence import Evidence, pointer
from truelift.claims.grades.grade import NO_FIGURE, Grade, best, right_or_wrong
from truelift.claims.grades.of_tests import grade_p_value
from truelift.claims.quantities import SECONDS, Quantity
from truelift.claims.statements.statement import Statement
from truelift.claims.subjects.subject import Subject
from truelift.results import Results

_SRM_WARNS_BELOW = 0.01
_OTHER_COUNT = 20  # so many times off, a count is of something else


class _Count(NamedTuple):
    value: float
    name: str
    path: str
    is_remote: bool = False  # it may verify a figure, but a wrong one is not held against it


def grade_sample_size(statement: Statement, subject: Subject, evidence: Evidence) -> Grade:
    written = statement.figures[0]

    def grades(counts: Iterator[_Count]) -> Iterator[Grade]:
        for size, name, path, is_remote in counts:
            status = status_of(written, size, evidence.tolerance)
            is_comparable = not is_remote and size / _OTHER_COUNT < written.value < size * _OTHER_COUNT
            if is_comparable or (status == "verified" and not written.is_bound):
                yield Grade(status, partial(format, size, ",.0f"), name, path, abs(size - written.value))

    return best(grade for sizes in (_arm_sizes, _row_sizes) for grade in grades(sizes(statement, subject, evidence)))


def _arm_sizes(statement: Statement, subject: Subject, evidence: Evidence) -> Iterator[_Count]:
    results, cues, side = evidence.results, statement.cues, statement.side
    for name, count in results.excluded:
        yield _Count(count, f"the number left out ({name})", pointer("excluded", name), is_remote=True)
    if None not in subject.segments:
        return
    treatments = [] if side == "control" else evidence.treatments(subject if side else Subject())
    for arm in [results.control] * (side != "treatment") + treatments:
        if arm in results.arms and (side or "total" not in cues or "each" in cues):
            yield _Count(results.arms[arm], f"the size of {arm}", pointer("arms", arm))
    total, left_out = sum(results.arms.values()), results.excluded.spammers + results.excluded.multiple_arms
    if "apiece" in cues:
        yield _Count(total / len(results.arms), "the mean size of an arm", pointer("arms"), is_remote=True)
    elif not side or "may_be_all" in cues:
        yield _Count(total, "the sample", pointer("arms"))
        yield _Count(total + left_out, "the sample with those left out", pointer("arms"), is_remote=True)


def _row_sizes(statement: Statement, subject: Subject, evidence: Evidence) -> Iterator[_Count]:
    """A segment's size, a metric's own where windows are open, and how many converted."""
    side, is_of_all, seen = statement.side, None in subject.segments, set()
    for row, path in evidence.rows(Subject(tuple(evidence.results.metrics), subject.arms, subject.segments)):
        is_named, sizes = subject.is_named and row.metric in subject.metrics, (row.control.n, row.treatment.n)
        if sizes in seen and not is_named:  # most metrics share their sizes
            continue
        seen.add(sizes)
        for name in [side] if side else ("control", "treatment"):
            arm = getattr(row, name)
            yield _Count(arm.n, f"the size of {name}", f"{path}/{name}/n", is_of_all)
            if is_named and arm.value is not None:
                events, label = round(arm.n * arm.value), f"the count of {row.metric} in {name}"
                yield _Count(events, label, f"{path}/{name}/value", "metric" not in statement.cues)
        if not side and "apiece" not in statement.cues:
            yield _Count(sum(sizes), "the size of both arms", f"{path}/treatment/n", is_of_all)


def grade_duration(written: Quantity, evidence: Evidence) -> Grade:
    """Writers count with or without the last day, and with or without the wait for the last windows."""
    dates, grades = evidence.results.dates, []
    if dates.first_exposure is None:
        return NO_FIGURE
    ends = [dates.last_exposure, dates.planned_end, dates.as_of and dates.as_of.date()]
    for days in [(end - dates.first_exposure).days + last for end in ends if end for last in (1, 0)]:
        length = days * SECONDS["day"] / SECONDS[written.time_unit or "day"]
        status = status_of(written, length, evidence.tolerance)
        grades.append(Grade(status, partial(shown, round(length, 1), written), "the duration", pointer("dates")))
    return best(grades)


def grade_all_clear(results: Results) -> Grade:
    """Of the sample ratio, which is the one check that writers call sound in so many words."""
    for n, check in enumerate(results.checks):
        if check.id == "srm" and check.status != "skipped":
            is_sound, path = check.status != "fail", pointer("checks", n, "status")
            grade = Grade(right_or_wrong(is_sound), partial(str, check.status), "the sample ratio check", path)
            return grade if is_sound else grade._replace(remark=check.message)
    return NO_FIGURE


def grade_p_of_check(written: Quantity, results: Results, *, is_srm: bool) -> Grade:
    """Where the check is not known, a match verifies and a mismatch proves nothing."""
    checks = [(n, check) for n, check in enumerate(results.checks) if check.id == "srm" or not is_srm]
    values = {f"/checks/{n}/values/p_value": check.values.get("p_value") for n, check in checks}
    for n, test in enumerate([] if is_srm else results.segment_tests):
        values |= {f"/segment_tests/{n}/{name}": getattr(test, name) for name in ("p_value", "p_adjusted")}
    grade = grade_p_value(written, values, _SRM_WARNS_BELOW)
    return grade if is_srm or grade.is_verified else NO_FIGURE
