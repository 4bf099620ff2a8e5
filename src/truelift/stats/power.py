"""The chance that the test finds an effect, and the size or the effect at which that chance is high enough."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from scipy.special import nctdtr, ndtr, stdtrit

# A rate lies between 0 and 1. A total of events, such as revenue, is 0 for a unit that has none.
Shape = Literal["rate", "total", "free"]

MOST_UNITS = 1e15
_HALVINGS = 50
_NORMAL_DF = 1e6
_MOST_STANDARD_ERRORS = 1e4


@dataclass(frozen=True)
class Baseline:
    """A metric with no treatment. Over n independent units, an arm's value has the variance `variance` / n."""

    value: float
    variance: float
    shape: Shape = "free"
    worth: float = 1.0  # in degrees of freedom, of one unit: less than 1 where units weigh unequally

    def variance_at(self, diff: float) -> float:
        """A total is taken to change by having more or fewer events, so its variance grows as it does."""
        if self.shape == "free":
            return self.variance
        growth = (1 + diff / self.value) * (1 - diff / (1 - self.value) if self.shape == "rate" else 1)
        return self.variance * max(growth, 0)

    def room(self, direction: float) -> float:
        """How far it can go up or down."""
        if direction < 0:
            return math.inf if self.shape == "free" else self.value
        return 1 - self.value if self.shape == "rate" else math.inf


@dataclass(frozen=True)
class Design:
    """One comparison. `n` counts the independent units of all arms, of which these two get their shares."""

    baseline: Baseline
    control_share: float
    treatment_share: float
    alpha: float
    textbook: bool = False

    @property
    def fewest(self) -> float:
        """With fewer units an arm has no degree of freedom."""
        return 2 / self.baseline.worth / min(self.control_share, self.treatment_share)

    def power(self, n: float, diff: float) -> float:
        """From the noncentral t, with Satterthwaite's degrees of freedom."""
        baseline, n_c, n_t = self.baseline, n * self.control_share, n * self.treatment_share
        control, treatment = baseline.variance / n_c, baseline.variance_at(diff) / n_t
        variance = control + treatment
        share = control / variance
        df = 1 / (share**2 / (n_c * baseline.worth - 1) + (1 - share) ** 2 / (n_t * baseline.worth - 1))
        # Corrected for skew, the test is close to one that takes the variance at the pooled value.
        pooled = baseline.variance_at(diff * n_t / (n_c + n_t)) * (1 / n_c + 1 / n_t)
        critical = -float(stdtrit(df, self.alpha / 2)) * (1 if self.textbook else math.sqrt(pooled / variance))
        shift = abs(diff) / math.sqrt(variance)
        return _below(df, -shift, -critical) + _below(df, shift, -critical)

    def units_for(self, diff: float, power: float) -> float:
        """NaN if no number is enough."""
        return _reaching(lambda n: self.power(n, diff), power, self.fewest, MOST_UNITS)

    def detectable(self, n: float, power: float, sign: int) -> float:
        """The least difference, up or down, that has this power. NaN if none has."""
        baseline = self.baseline
        error = math.sqrt(baseline.variance / n * (1 / self.control_share + 1 / self.treatment_share))
        most = min(baseline.room(sign), _MOST_STANDARD_ERRORS * error)
        return sign * _reaching(lambda size: self.power(n, sign * size), power, min(error, most) * 1e-6, most)


def _below(df: float, shift: float, x: float) -> float:
    """The noncentral t has no value far out in a tail, where the normal's 0 or 1 is as good."""
    exact = nctdtr(df, shift, x) if df < _NORMAL_DF else math.nan
    return float(ndtr(x - shift) if math.isnan(exact) else exact)


def _reaching(rising: Callable[[float], float], target: float, low: float, high: float) -> float:
    """By halving on a log scale, since importing scipy.optimize would take longer than the rest of a review."""
    if low > high or rising(high) < target:
        return math.nan
    if rising(low) >= target:
        return low
    for _ in range(_HALVINGS):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if rising(middle) < target else (low, middle)
    return high
