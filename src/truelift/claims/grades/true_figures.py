"""The true figures that a written one may fairly stand for, each in the unit that it was written in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelift.claims.quantities import SECONDS, Quantity
from truelift.claims.records import Side
from truelift.results import Comparison, Interval, MetricSummary

_SIDES: tuple[Side, ...] = ("treatment", "control")
_OF_TIME = re.compile(
    r"(?i)\b(?:ms|millis\w*|secs?|seconds|mins?|minutes|hours|time|latency|load|duration|length|wait|delay|dwell|speed"
    r"|ttfb|ttf\w|lcp|fcp|inp|days)\b"
)
_FAR_APART = 0.1
_CLOCKS = ("ms", "s", "min", "h", "day")
_OF_MONEY = re.compile(r"(?i)revenue|arpu|spend|sales|profit|cost")


class Truth(NamedTuple):
    values: tuple[float, ...]  # one figure, or an interval's ends
    name: str
    path: str  # within the comparison
    is_misnamed: bool = False  # right but for its unit, as points are with a % sign
    is_remote: bool = False  # a stretch, which may verify a figure but is never what a wrong one is held against
    side: Side | None = None
    is_second: bool = False  # a sound alternative, such as the posterior's figure or the one before adjustment


class _Scale(NamedTuple):
    factor: float
    is_misnamed: bool = False
    is_remote: bool = False


class Truths:
    """One comparison's figures, as a writer who used the unit of `written` would give them."""

    def __init__(self, row: Comparison, metric: MetricSummary, written: Quantity, cues: set[str]) -> None:
        self._row, self._written, self._cues = row, written, cues
        values = [arm.value for arm in (row.control, row.treatment) if arm.value is not None]
        self._is_in_percent = bool(re.search("(?i)pct|percent|rate|share|%", row.metric))
        about = " ".join([row.metric, *metric.aliases, *metric.definition.split(",")[:1]])
        self._is_time = bool(_OF_TIME.search(about.replace("_", " ")))
        self._is_total = "total" in cues and metric.kind == "mean" and metric.cap is None
        self._is_proportion = metric.kind == "proportion"
        is_small = bool(values) and all(0 <= value <= 1 for value in values)
        self._is_rate = self._is_proportion or (is_small and not _OF_MONEY.search(row.metric))

    def levels(self, side: Side | None) -> Iterator[Truth]:
        for name in [side] if side else _SIDES:
            arm = getattr(self._row, name)
            if arm.value is None:
                continue
            label, path = f"the value in {name}", f"{name}/value"
            for scale in self._own_scales(is_level=True):
                yield Truth((arm.value * scale.factor,), label, path, scale.is_misnamed, scale.is_remote, name)
            if self._written.unit in ("plain", "money"):
                is_meant = self._is_total or ("counted" in self._cues and self._is_proportion)
                is_meant &= bool(side or "paired" in self._cues)
                yield Truth((arm.value * arm.n,), f"the total in {name}", path, is_remote=not is_meant, side=name)

    def pooled(self) -> Iterator[Truth]:
        """Where the arms are far apart, a figure between them is of everyone only if the words say so."""
        arms, lift = (self._row.control, self._row.treatment), self._row.lift
        if lift and abs(lift.estimate) > _FAR_APART and "pooled" not in self._cues:
            return
        if (size := sum(arm.n for arm in arms)) and all(arm.value is not None for arm in arms):
            mean = sum(arm.n * (arm.value or 0) for arm in arms) / size
            for scale in self._own_scales(is_level=True):
                yield Truth((mean * scale.factor,), "the value in both arms", "control/value", is_remote=True)

    def events(self, side: Side | None) -> Iterator[Truth]:
        for name in [side] if side else _SIDES:
            arm = getattr(self._row, name)
            if arm.value is not None:
                yield Truth(
                    (round(arm.value * arm.n),),
                    f"the count in {name}",
                    f"{name}/value",
                    is_remote=not self._is_proportion,
                )

    def changes(self, *, is_reversed: bool = False) -> Iterator[Truth]:
        row, control, treatment = self._row, self._row.control.value, self._row.treatment.value
        lifts = [(bounds.estimate, path + "/estimate") for bounds, path in self._bounds("lift")]
        diffs = [(bounds.estimate, path + "/estimate") for bounds, path in self._bounds("diff")]
        if control is not None and treatment is not None:  # before any adjustment
            diffs.append((treatment - control, "treatment/value"))
            lifts += [((treatment - control) / abs(control), "treatment/value")] if control else []
            if "total" in self._cues and control and row.control.n:
                lifts.append((treatment * row.treatment.n / (control * row.control.n) - 1, "treatment/value"))
            lifts += [((treatment - control) / abs(treatment), "treatment/value")] if treatment and is_reversed else []
        if self._written.unit == "multiple":
            yield from self._multiples(lifts)
            return
        for name, found, scales in (
            ("the lift", lifts, self._lift_scales()),
            ("the difference", diffs, self._own_scales()),
        ):
            for scale in scales:
                for rank, (value, path) in enumerate(found):
                    yield Truth(
                        (value * scale.factor,), name, path, scale.is_misnamed, scale.is_remote, is_second=rank > 0
                    )
        if self._written.unit in ("plain", "money") and diffs:
            yield Truth((diffs[0][0] * row.treatment.n,), "the total difference", diffs[0][1], is_remote=True)

    def intervals(self) -> Iterator[Truth]:
        for name, scales in (("lift", self._lift_scales()), ("diff", self._own_scales())):
            label = "the lift's interval" if name == "lift" else "the difference's interval"
            for scale in scales:
                for rank, (bounds, path) in enumerate([*self._bounds(name), *self._simple_lift() * (name == "lift")]):
                    if bounds.low is not None and bounds.high is not None:
                        ends = bounds.low * scale.factor, bounds.high * scale.factor
                        yield Truth(ends, label, path, scale.is_misnamed, scale.is_remote, is_second=rank > 0)
        if self._written.unit == "multiple":
            for bounds, path in self._bounds("lift"):
                if bounds.low is not None and bounds.high is not None:
                    yield Truth((1 + bounds.low, 1 + bounds.high), "the ratio's interval", path)

    def ends(self) -> Iterator[Truth]:
        for name, scales in (("lift", self._lift_scales()), ("diff", self._own_scales())):
            for scale in scales:
                for bounds, path in self._bounds(name):
                    for end in ("low", "high"):
                        if (value := getattr(bounds, end)) is not None:
                            yield Truth(
                                (value * scale.factor,), f"the interval's {end} end", f"{path}/{end}", *scale[1:]
                            )

    def spreads(self, critical: float) -> Iterator[Truth]:
        """Half an interval, a standard error or a test statistic, of the change or of an arm."""
        for truth in self.intervals():
            yield truth._replace(values=((truth.values[1] - truth.values[0]) / 2,), name="half the interval")
            yield truth._replace(
                values=((truth.values[1] - truth.values[0]) / 2 / critical,), name="the standard error", is_remote=True
            )
        if self._row.diff and self._row.standard_error and self._written.unit == "plain":
            score = self._row.diff.estimate / self._row.standard_error
            yield from (
                Truth((way * score,), "the test statistic", "standard_error", is_remote=True) for way in (1, -1)
            )
        for name in () if "of_change" in self._cues else _SIDES:
            for scale in self._own_scales(is_level=True) if (error := getattr(self._row, name).standard_error) else ():
                for width in (error, error * critical):
                    yield Truth(
                        (width * scale.factor,), f"the error in {name}", f"{name}/standard_error", is_remote=True
                    )

    def arm_intervals(self, critical: float) -> Iterator[Truth]:
        for name in _SIDES:
            arm = getattr(self._row, name)
            for scale in self._own_scales(is_level=True) if arm.standard_error and arm.value is not None else ():
                ends = tuple((arm.value + sign * critical * arm.standard_error) * scale.factor for sign in (-1, 1))
                yield Truth(ends, f"the interval in {name}", f"{name}/standard_error", is_remote=True)

    def losses(self) -> Iterator[Truth]:
        loss, control = self._row.expected_loss, self._row.control.value
        if loss is not None:
            yield from (
                Truth((loss * scale.factor,), "the expected loss", "expected_loss", is_remote=scale.is_remote)
                for scale in self._own_scales()
            )
            if control and self._written.unit == "percent":
                yield Truth((100 * loss / abs(control),), "the expected loss", "expected_loss")

    def _multiples(self, lifts: list[tuple[float, str]]) -> Iterator[Truth]:
        for rank, (lift, path) in enumerate(lifts):
            yield Truth((1 + lift,), "the ratio", path, is_second=rank > 0)

    def _bounds(self, name: str) -> list[tuple[Interval, str]]:
        holders = ((self._row, ""), (self._row.credible, "credible/"))
        return [(bounds, prefix + name) for holder, prefix in holders if (bounds := getattr(holder, name, None))]

    def _simple_lift(self) -> list[tuple[Interval, str]]:
        """Other tools divide the difference's interval by the control value, or centre one on the lift."""
        diff, lift, control = self._row.diff, self._row.lift, abs(self._row.control.value or 0)
        found = []
        if diff and control and diff.low is not None and diff.high is not None:
            found.append((Interval(estimate=0, low=diff.low / control, high=diff.high / control), "diff"))
        if lift and lift.low is not None and lift.high is not None:
            half = (lift.high - lift.low) / 2
            found.append((Interval(estimate=0, low=lift.estimate - half, high=lift.estimate + half), "lift"))
        return found

    def _lift_scales(self) -> list[_Scale]:
        unit, cues = self._written.unit, self._cues
        if unit == "percent":
            is_absolute = "absolute" in cues and "relative" not in cues and self._is_proportion
            return [_Scale(100, is_misnamed=is_absolute, is_remote=is_absolute)]
        if unit == "points":
            is_relative = "relative" in cues and "absolute" not in cues
            return [_Scale(100, is_misnamed=True, is_remote=self._is_rate)] * (is_relative or not self._is_rate)
        return [_Scale(1, is_remote=True), _Scale(100, is_remote=True)] if unit == "plain" else []

    def _own_scales(self, *, is_level: bool = False) -> list[_Scale]:
        """From the metric's own units to the written one."""
        unit, cues = self._written.unit, self._cues
        if unit == "percent":
            if not is_level and "relative" in cues and "absolute" not in cues:
                return []
            is_misnamed = not is_level and "absolute" not in cues
            if self._is_rate:
                return [_Scale(100, is_misnamed, is_remote="share" in cues and not self._is_proportion)]
            return [_Scale(1, is_misnamed, is_remote=True)] * (is_level or self._is_in_percent or not is_misnamed)
        if unit == "points":
            return [_Scale(100)] * self._is_rate + [_Scale(1)] * (not self._is_proportion)
        if unit == "plain":
            is_count = self._written.precision >= 1 and "cell" not in cues  # a rate in prose has its % sign
            return [
                _Scale(1, is_remote=is_count and self._is_proportion),
                *[_Scale(100, is_remote=is_count)] * self._is_proportion,
                *[_Scale(1000, is_remote=True)] * self._is_rate,
            ]
        if self._is_proportion or unit == "multiple":
            return []
        if unit == "money":
            return [_Scale(1, is_remote=self._is_time), _Scale(0.01, is_remote=True)]
        written = SECONDS[self._written.time_unit or "s"]
        return [_Scale(SECONDS[clock] / written, is_remote=not self._is_time) for clock in _CLOCKS]
