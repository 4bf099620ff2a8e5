"""The pipeline's answer: the estimates and intervals in its last output."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from truelift.errors import TrueliftError

_SAME = 1e-9


@dataclass(frozen=True)
class Answer:
    """Whatever is not a number is NaN."""

    estimates: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, result: object) -> "Answer":
        if not isinstance(result, dict) or not isinstance(result.get("estimates"), dict):
            raise TrueliftError('The result should hold {"estimates": {name: number}}.')
        intervals = result.get("intervals") or {}
        if not isinstance(intervals, dict):
            raise TrueliftError('In the result, "intervals" should be {name: [low, high]}.')
        estimates = {name: _number(value) for name, value in result["estimates"].items()}
        return cls(estimates, {name: _interval(ends) for name, ends in intervals.items() if ends is not None})

    def estimate(self, name: str) -> float:
        return self.estimates.get(name, math.nan)

    def interval(self, name: str) -> tuple[float, float]:
        return self.intervals.get(name, (math.nan, math.nan))

    def agrees_with(self, other: "Answer") -> bool:
        """The same, but for the last digits, which depend on how many threads added the numbers up."""
        if (self.estimates.keys(), self.intervals.keys()) != (other.estimates.keys(), other.intervals.keys()):
            return False
        pairs = [(value, other.estimates[name]) for name, value in self.estimates.items()]
        for name, ends in self.intervals.items():
            pairs += zip(ends, other.intervals[name], strict=True)
        return all(repr(a) == repr(b) or math.isclose(a, b, rel_tol=_SAME, abs_tol=1e-14) for a, b in pairs)


def _number(value: object) -> float:
    if isinstance(value, dict):  # an estimate beside its standard error
        value = value.get("estimate", value.get("value"))
    if isinstance(value, list) and len(value) == 1:  # how R's jsonlite writes a scalar
        value = value[0]
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            return float(value)
    return math.nan


def _interval(ends: object) -> tuple[float, float]:
    if isinstance(ends, dict):
        ends = [ends.get("low"), ends.get("high")]
    if isinstance(ends, list) and len(ends) == 2:
        return _number(ends[0]), _number(ends[1])
    return math.nan, math.nan
