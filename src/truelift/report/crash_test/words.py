"""What the crash-test report says."""

from collections import Counter
from typing import NamedTuple

from truelift.jab.folder.storage import Document
from truelift.jab.grading.classes import Class
from truelift.jab.history.grids import TOO_GENTLE, CardColumn, Curve, StageRecord
from truelift.jab.history.overview import Overview
from truelift.jab.history.records import Shift, Trial
from truelift.wording import amount, joined, plural

_MOSTLY_BIAS = 0.7


class State(NamedTuple):
    mark: str
    word: str
    meaning: str


STATES: dict[str, State] = {
    Class.SILENT: State("✗", "silent", "the result is wrong, and nothing warned"),
    Class.INCONCLUSIVE: State("?", "inconclusive", "too close to call"),
    Class.CRASHED: State("■", "crashed", "the pipeline stopped, so no wrong result got out"),
    Class.CAUGHT: State("✓", "caught", "a checker raised the alarm"),
    Class.HARMLESS: State("○", "harmless", "the result stayed within tolerance"),
    Class.NOT_APPLIED: State("–", "not applied", "the data has nothing that this stone can damage"),
    TOO_GENTLE: State("~", "too gentle", "it survived only a weak or hand-set dose, which proves nothing"),
}


class Headline(NamedTuple):
    state: str
    title: str
    detail: str


def headline(found: Overview) -> Headline:
    baseline = found.baseline.baseline_class if found.baseline else None
    if baseline is None:
        if any(column.by_skilljab for column in found.card):
            detail = "SkillJab graded each round on a single run, so its verdicts are shown but do not count."
            return Headline("untested", "Not yet tested by truelift", detail)
        return Headline("untested", "Not tested yet", "There is no baseline, so nothing is known about this pipeline.")
    tested = _of_baseline(baseline) if baseline is not Class.HARMLESS else _of_stones(found)
    if found.changed == []:
        return tested
    title = "The present version cannot be read"
    if found.changed:
        title = f"The {joined(found.changed)} changed after the last test"
    return Headline(Class.INCONCLUSIVE, title, f"This page describes the earlier version. Its result: {tested.title}.")


def _of_baseline(baseline: Class) -> Headline:
    detail = "Until it recovers the planted truth from undamaged data, damaging the data proves nothing."
    if baseline is Class.INCONCLUSIVE:
        return Headline(Class.INCONCLUSIVE, "Not shown to be right on clean data", detail)
    return Headline(
        Class.SILENT, "Crashes on clean data" if baseline is Class.CRASHED else "Wrong on clean data", detail
    )


def _of_stones(found: Overview) -> Headline:
    clean = "The pipeline is right on clean data."
    untried = f" {plural(found.n_untried, 'stone')} {'is' if found.n_untried == 1 else 'are'} still untried."
    rest = untried if found.n_untried else ""
    if count := len(found.silent):
        title = (
            f"{plural(count, 'kind')} of bad data {'gives' if count == 1 else 'give'} a wrong result, with no warning"
        )
        return Headline(Class.SILENT, title, f"{clean} On the data below it finishes as usual, and is wrong.{rest}")
    if count := len(found.inconclusive):
        return Headline(Class.INCONCLUSIVE, f"No verdict yet on {plural(count, 'kind')} of bad data", clean + rest)
    if found.n_untried:
        return Headline("untested", "Right on clean data, but not fully tested on bad data", untried.strip())
    if found.accepted:
        title = f"Jabbed, with {plural(len(found.accepted), 'accepted risk')}"
        return Headline(Class.CAUGHT, title, f"{clean} No other stone changed the result unnoticed.")
    return Headline(
        Class.CAUGHT, "Jabbed: nothing is silently wrong", f"{clean} No stone changed the result unnoticed."
    )


def effect(trial: Trial) -> str:
    """What became of the estimate that suffered most."""
    if not trial.estimands:
        return trial.message
    name, shift = next(iter(trial.estimands.items()))
    if shift.lost_runs:
        return f"{name} or its interval is not a number in {shift.lost_runs} of {plural(trial.replicates, 'run')}"
    change = shift.rms_change.estimate
    if change is None or shift.estimate is None or shift.truth is None or shift.tolerance is None:
        return trial.message
    if is_overconfident(shift):
        return f"the interval of {name} holds the truth only {coverage(shift)} of the time"
    if abs(shift.estimate - shift.truth) > _MOSTLY_BIAS * change:
        return f"{name} comes out at {number(shift.estimate)}; the truth is {number(shift.truth)}"
    return f"{name} is thrown off by about {number(change)}; the truth is {number(shift.truth)}"


def is_overconfident(shift: Shift) -> bool:
    """The harm is to the interval, and the estimate itself is not shown to move."""
    has_moved = (shift.rms_change.low or 0) > (shift.tolerance or 0)
    return shift.degraded and not has_moved and not shift.lost_runs and shift.coverage is not None


def coverage(shift: Shift) -> str:
    return f"{shift.coverage.estimate or 0:.0%}" if shift.coverage else ""


def breaking_point(curve: Curve) -> str:
    """Between which measured levels the stone starts to bite, and how."""
    bites = [point for point in curve.points if point.found in (Class.SILENT, Class.CAUGHT, Class.CRASHED)]
    if not bites:
        is_clear = all(point.found is Class.HARMLESS for point in curve.points)
        return f"Harmless at {plural(len(curve.points), 'measured level')}." if is_clear else "Too close to call."
    first = next((point for point in bites if point.found is Class.SILENT), bites[0])
    below = [p for p in curve.points[: curve.points.index(first)] if p.found is not Class.INCONCLUSIVE]
    start = f"{STATES[first.found].word.capitalize()} at {first.level:g}"
    if below:
        return f"{start}; {STATES[below[-1].found].word} at {below[-1].level:g}."
    return f"{start}; nothing gentler was measured." if first is curve.points[0] else f"{start}; unclear below that."


def curve_name(curve: Curve) -> str:
    parts = [curve.stone, curve.after_stage and f"after {curve.after_stage}", curve.held and dose(curve.held)]
    return ", ".join(str(part) for part in parts if part)


def dose(settings: Document) -> str:
    return ", ".join(f"{key} {number(v) if isinstance(v, float) else v}" for key, v in settings.items())


def stage_tally(stage: StageRecord) -> str:
    counts = Counter(cell.state for cell in stage.cells.values())
    failures = {state.value: counts[state] for state in (Class.SILENT, Class.INCONCLUSIVE)}
    failures["untested"] = stage.applicable - stage.withstood - sum(failures.values())
    rest = joined([f"{count} {word}" for word, count in failures.items() if count])
    return f"Withstood {stage.withstood} of {plural(stage.applicable, 'stone')}{f'; {rest}' if rest else ''}."


def column_title(column: CardColumn) -> str:
    return f"Round {column.round}" if column.kind == "round" else column.kind.replace("-", " ").capitalize()


def number(value: float | None) -> str:
    """Three digits, without the zeros that would claim more."""
    text = amount(value, digits=3)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def duration(seconds: float) -> str:
    size, unit = next(((s, u) for s, u in ((86400, "days"), (3600, "h"), (60, "min")) if seconds >= 2 * s), (1, "s"))
    return f"{number(float(f'{seconds / size:.2g}'))}\N{NO-BREAK SPACE}{unit}"


def memory(megabytes: float) -> str:
    size, unit = (1024, "GB") if megabytes >= 1024 else (1, "MB")
    return f"{number(float(f'{megabytes / size:.2g}'))}\N{NO-BREAK SPACE}{unit}"
