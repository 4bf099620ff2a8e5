"""The true figures that a written one may fairly stand for, each in the unit that it was written in."""

import re
from collections.abc import Iterator
from itertools import product
from statistics import NormalDist
from typing import NamedTuple

from truelift.claims.quantities import SECONDS, Quantity
from truelift.claims.records import Side
from truelift.results import ArmValue, Comparison, Interval, MetricSummary, Results

_SIDES: tuple[Side, ...] = ("treatment", "control")
_OF_TIME = re.compile(
    r"(?i)\b(?:ms|millis\w*|secs?|seconds|mins?|minutes|hours|time|latency|load|duration|length|wait|delay|dwell|speed"
    r"|ttfb|ttf\w|lcp|fcp|inp|days)\b"
)
_EFFECTS = {"lift": "the lift", "diff": "the difference"}
_FAR_APART = 0.1
_CLOCKS = ("ms", "s", "min", "h", "day")
_IN_PERCENT = re.compile(r"(?i)pct|percent|rate|share|%")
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

    def truth(
        self, values: list[float], name: str, path: str, side: Side | None = None, is_second: bool = False
    ) -> Truth:
        scaled = tuple([value * self.factor for value in values])
        return Truth(scaled, name, path, self.is_misnamed, self.is_remote, side, is_second)


def is_a_time(name: str, metric: MetricSummary) -> bool:
    about = " ".join([name, *metric.aliases, *metric.definition.split(",")[:1]])
    return bool(_OF_TIME.search(about.replace("_", " ")))


class Truths:
    """One comparison's figures, as a writer who used the unit of `written` would give them."""

    def __init__(self, row: Comparison, results: Results, written: Quantity, cues: set[str]) -> None:
        self._row, self._written, self._cues, self._alpha = row, written, cues, results.alpha
        self._metric = metric = results.metrics[row.metric]
        self._is_proportion = metric.kind == "proportion"
        values = [arm.value for arm in (row.control, row.treatment) if arm.value is not None]
        is_small = bool(values) and all(0 <= value <= 1 for value in values)
        self._is_rate = self._is_proportion or (is_small and not _OF_MONEY.search(row.metric))

    def levels(self, side: Side | None) -> Iterator[Truth]:
        for name, arm, value in self._arms(side):
            path = f"{name}/value"
            for scale in self._own_scales(is_level=True):
                yield scale.truth([value], f"the value in {name}", path, side=name)
            if self._written.unit in ("plain", "money"):
                is_total = "total" in self._cues and self._metric.kind == "mean" and self._metric.cap is None
                is_meant = is_total or ("counted" in self._cues and self._is_proportion)
                is_meant &= bool(side or "paired" in self._cues)
                yield Truth((value * arm.n,), f"the total in {name}", path, is_remote=not is_meant, side=name)

    def pooled(self) -> Iterator[Truth]:
        """Where the arms are far apart, a figure between them is of everyone only if the words say so."""
        arms, lift = (self._row.control, self._row.treatment), self._row.lift
        if lift and abs(lift.estimate) > _FAR_APART and "pooled" not in self._cues:
            return
        if (size := sum(arm.n for arm in arms)) and all(arm.value is not None for arm in arms):
            mean = sum(arm.n * (arm.value or 0) for arm in arms) / size
            yield from self._stretches([mean], "the value in both arms", "control/value")

    def events(self, side: Side | None) -> Iterator[Truth]:
        for name, arm, value in self._arms(side):
            count = round(value * arm.n)
            yield Truth((count,), f"the count in {name}", f"{name}/value", is_remote=not self._is_proportion)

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
        if is_reversed and row.lift and row.lift.estimate > -1:  # as a share of the treatment's adjusted value
            lifts.append((row.lift.estimate / (1 + row.lift.estimate), "lift/estimate"))
        if self._written.unit == "multiple":
            yield from (Truth((1 + lift,), "the ratio", path, is_second=n > 0) for n, (lift, path) in enumerate(lifts))
        for effect, scale in self._effect_scales():
            for n, (value, path) in enumerate(lifts if effect == "lift" else diffs):
                yield scale.truth([value], _EFFECTS[effect], path, is_second=n > 0)
        if self._written.unit in ("plain", "money") and diffs:
            yield Truth((diffs[0][0] * row.treatment.n,), "the total difference", diffs[0][1], is_remote=True)

    def intervals(self) -> Iterator[Truth]:
        for effect, scale in self._effect_scales():
            for n, (bounds, path) in enumerate(
                self._bounds(effect) + (self._simple_lift() if effect == "lift" else [])
            ):
                if bounds.low is not None and bounds.high is not None:
                    yield scale.truth(
                        [bounds.low, bounds.high], f"{_EFFECTS[effect]}'s interval", path, is_second=n > 0
                    )
        for bounds, path in self._bounds("lift") if self._written.unit == "multiple" else ():
            if bounds.low is not None and bounds.high is not None:
                yield Truth((1 + bounds.low, 1 + bounds.high), "the ratio's interval", path)

    def ends(self) -> Iterator[Truth]:
        for effect, scale in self._effect_scales():
            for (bounds, path), end in product(self._bounds(effect), ("low", "high")):
                if (value := getattr(bounds, end)) is not None:
                    yield scale.truth([value], f"the interval's {end} end", f"{path}/{end}")

    def spreads(self) -> Iterator[Truth]:
        """Half an interval, a standard error or a test statistic, of the change or of an arm."""
        for truth in self.intervals():
            half = (truth.values[1] - truth.values[0]) / 2
            yield truth._replace(values=(half,), name="half the interval")
            yield truth._replace(values=(half / self._critical,), name="the standard error", is_remote=True)
        if self._row.diff and self._row.standard_error and self._written.unit == "plain":
            score = self._row.diff.estimate / self._row.standard_error
            for way in (1, -1):
                yield Truth((way * score,), "the test statistic", "standard_error", is_remote=True)
        for name, arm, _ in () if "of_change" in self._cues else self._arms(None):
            for width in (arm.standard_error, arm.standard_error * self._critical) if arm.standard_error else ():
                yield from self._stretches([width], f"the error in {name}", f"{name}/standard_error")

    def arm_intervals(self) -> Iterator[Truth]:
        for name, arm, value in self._arms(None):
            if half := self._critical * (arm.standard_error or 0):
                ends = [value - half, value + half]
                yield from self._stretches(ends, f"the interval in {name}", f"{name}/standard_error")

    def losses(self) -> Iterator[Truth]:
        loss, control = self._row.expected_loss, self._row.control.value
        if loss is not None:
            relative = [_Scale(100 / abs(control))] if control and self._written.unit == "percent" else []
            for scale in self._own_scales() + relative:
                yield scale._replace(is_misnamed=False).truth([loss], "the expected loss", "expected_loss")

    @property
    def _critical(self) -> float:
        return NormalDist().inv_cdf(1 - self._alpha / 2)

    def _arms(self, side: Side | None) -> list[tuple[Side, ArmValue, float]]:
        arms = [(name, getattr(self._row, name)) for name in ([side] if side else _SIDES)]
        return [(name, arm, arm.value) for name, arm in arms if arm.value is not None]

    def _stretches(self, values: list[float], name: str, path: str) -> Iterator[Truth]:
        """Figures in the metric's own units that a writer seldom means."""
        for scale in self._own_scales(is_level=True):
            yield _Scale(scale.factor, is_remote=True).truth(values, name, path)

    def _effect_scales(self) -> list[tuple[str, _Scale]]:
        return [("lift", scale) for scale in self._lift_scales()] + [("diff", scale) for scale in self._own_scales()]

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
            return self._percent_scales(is_level=is_level)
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
        is_time = is_a_time(self._row.metric, self._metric)
        if unit == "money":
            return [_Scale(1, is_remote=is_time), _Scale(0.01, is_remote=True)]
        written = SECONDS[self._written.time_unit or "s"]
        return [_Scale(SECONDS[clock] / written, is_remote=not is_time) for clock in _CLOCKS]

    def _percent_scales(self, *, is_level: bool) -> list[_Scale]:
        """A difference with a % sign is misnamed, unless it is called absolute."""
        cues = self._cues
        if not is_level and "relative" in cues and "absolute" not in cues:
            return []
        is_misnamed = not is_level and "absolute" not in cues
        if self._is_rate:
            return [_Scale(100, is_misnamed, is_remote="share" in cues and not self._is_proportion)]
        return [_Scale(1, is_misnamed, is_remote=True)] * bool(not is_misnamed or _IN_PERCENT.search(self._row.metric))
