"""Where the marks of the crash-test report go, in percent of their chart. Every mark is a measurement."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from truelift.jab.history.grids import Curve
from truelift.jab.history.overview import CleanRecord, Overview
from truelift.jab.history.records import Shift, Trial
from truelift.jab.stones.throws import CURVE_LEVELS
from truelift.report.crash_test.words import is_overconfident

_MOST_ROWS = 6
# Beyond this many tolerances a run is pinned to the edge, so that one wild run cannot flatten the rest.
_WIDEST = 12
_DECADES = 2
_TOP, _BOTTOM = 16.0, 96.0
NO_NUMBER = 6.0
"""The height of the lane for levels that gave no estimate."""


@dataclass(frozen=True)
class Axis:
    """One estimand's scale, which stays as it is while the slider moves."""

    name: str
    truth: float
    tolerance: float
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)

    def side(self, value: float) -> str:
        return "below" if value < self.low else "above" if value > self.high else ""


class Stop(NamedTuple):
    """A position of the slider. The one with no trial is the clean data."""

    level: float
    trial: Trial | None
    shifts: dict[str, Shift]


class Slider(NamedTuple):
    curve: Curve
    axes: list[Axis]
    stops: list[Stop]
    left_out: int


class Mark(NamedTuple):
    trial: Trial
    x: float
    y: float
    ratio: float | None
    whisker: tuple[float, float] | None

    @property
    def is_about_intervals(self) -> bool:
        """The harm is not the one that the chart shows."""
        hurt = [shift for shift in self.trial.estimands.values() if shift.degraded]
        return bool(hurt) and all(map(is_overconfident, hurt))


def slider(curve: Curve, baseline: CleanRecord | None) -> Slider:
    stops = [Stop(point.level or 0, point, point.estimands) for point in curve.points]
    if not curve.by_skilljab:
        stops.insert(0, Stop(0, None, _clean_shifts(curve.points, baseline)))
    names = dict.fromkeys(name for stop in reversed(stops) for name in stop.shifts)
    axes = [axis for name in names if (axis := _axis(name, [s.shifts[name] for s in stops if name in s.shifts]))]
    shown = sorted(axes[:_MOST_ROWS], key=lambda axis: axis.name)
    return Slider(curve, shown, stops, len(axes) - len(shown))


def marks(curve: Curve) -> list[Mark]:
    """The change in the estimate that moved most, in tolerances. Format 1 kept no numbers for some levels."""
    return [_mark(point) for point in curve.points if point.replicates]


def are_rough(found: Overview) -> bool:
    """Whether a silent stone has fewer levels than a sweep would give it."""
    silent = {risk.name for risk in found.silent}
    return any(curve.stone in silent and len(curve.points) < len(CURVE_LEVELS) for curve in found.curves)


def height(ratio: float) -> float:
    """A log scale that holds a hundredth of the tolerance to a hundred times it."""
    decades = min(max(math.log10(max(ratio, 1e-300)), -_DECADES), _DECADES)
    return round(_BOTTOM - (decades + _DECADES) / (2 * _DECADES) * (_BOTTOM - _TOP), 2)


def bar(ends: Sequence[float], longest: float) -> str:
    """The style of a range on a scale from zero."""
    low, high = (100 * end / (longest or 1) for end in ends)
    return f"left: {low:.1f}%; width: {high - low:.1f}%"


def _mark(trial: Trial) -> Mark:
    x = round(100 * (trial.level or 0), 2)
    ratios = [
        (shift.rms_change.estimate / shift.tolerance, shift.tolerance, shift.rms_change)
        for shift in trial.estimands.values()
        if shift.rms_change.estimate is not None and shift.tolerance
    ]
    if not ratios or any(shift.estimate is None for shift in trial.estimands.values()):
        return Mark(trial, x, NO_NUMBER, None, None)
    ratio, tolerance, change = max(ratios, key=lambda found: found[0])
    high = math.inf if change.high is None else change.high
    whisker = None if change.low is None else (height(change.low / tolerance), height(high / tolerance))
    return Mark(trial, x, height(ratio), ratio, whisker)


def _clean_shifts(points: Sequence[Trial], baseline: CleanRecord | None) -> dict[str, Shift]:
    """The undamaged twins of the runs with the stone, or else the baseline's means."""
    clean = {
        name: Shift(truth=known.truth, estimate=known.estimate, tolerance=known.tolerance)
        for name, known in (baseline.estimands if baseline else {}).items()
    }
    for point in sorted(points, key=lambda point: point.replicates):
        for name, shift in point.estimands.items():
            if runs := shift.clean_runs:
                clean[name] = Shift(truth=shift.truth, estimate=fmean(runs), tolerance=shift.tolerance, runs=runs)
    return clean


def _axis(name: str, shifts: Sequence[Shift]) -> Axis | None:
    truth, tolerance = shifts[-1].truth, shifts[-1].tolerance
    if truth is None or not tolerance:
        return None
    values = [value for shift in shifts for value in (shift.estimate, *shift.runs) if value is not None]
    low = max(min([truth - 2 * tolerance, *values]), truth - _WIDEST * tolerance)
    high = min(max([truth + 2 * tolerance, *values]), truth + _WIDEST * tolerance)
    room = 0.04 * (high - low)
    return Axis(name, truth, tolerance, low - room, high + room) if room > 0 else None
