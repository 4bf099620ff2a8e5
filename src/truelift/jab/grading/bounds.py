"""Confidence bounds. `alpha` is the chance of error at each end."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Values = NDArray[np.floating[Any]]
_LARGEST = 1e150  # its square still fits a float


@dataclass(frozen=True)
class Bounded:
    estimate: float
    low: float
    high: float

    @property
    def nearest(self) -> float:
        """The least distance from zero that the bounds allow."""
        return max(self.low, -self.high, 0)

    @property
    def farthest(self) -> float:
        return max(-self.low, self.high)

    def __str__(self) -> str:
        return f"{self.estimate:.3g} ({self.low:.3g} to {self.high:.3g})"


def tamed(values: Values) -> Values:
    """Values cut to a size at which their sums and squares do not overflow."""
    return np.clip(values, -_LARGEST, _LARGEST)


def mean_of(values: Values, alpha: float) -> Bounded:
    """Student's interval."""
    count, values = len(values), tamed(values)
    if count < 2:
        return Bounded(float(values[0]) if count else math.nan, -math.inf, math.inf)
    mean = float(values.mean())
    margin = float(-special.stdtrit(count - 1, alpha) * values.std(ddof=1) / math.sqrt(count))
    return Bounded(mean, mean - margin, mean + margin)


def rms_of(values: Values, alpha: float) -> Bounded:
    """The root mean square.

    The mean of the squares is taken as a scaled chi-square whose degrees of freedom match their spread
    (Satterthwaite 1946), which holds for a steady shift as for pure noise. They shrink by (z / t)²,
    since that spread is itself estimated.
    """
    count, sizes = len(values), np.abs(tamed(values))
    scale = float(sizes.max(initial=0))
    if count < 2:
        return Bounded(scale if count else math.nan, 0, math.inf)
    squares = (sizes / (scale or 1)) ** 2
    rms = scale * math.sqrt(squares.mean())
    if squares.var() < 1e-20:
        return Bounded(rms, rms, rms)
    shrink = (special.ndtri(alpha) / special.stdtrit(count - 1, alpha)) ** 2
    return _scaled_chi(rms, float(2 * count * squares.mean() ** 2 / squares.var(ddof=1) * shrink), alpha)


def sd_of(values: Values, alpha: float) -> Bounded:
    """The standard deviation of normal values."""
    if len(values) < 2:
        return Bounded(0, 0, math.inf)
    return _scaled_chi(float(tamed(values).std(ddof=1)), len(values) - 1, alpha)


def share_of(hits: int, count: int, alpha: float) -> Bounded:
    """Clopper and Pearson's interval."""
    low = float(special.betaincinv(hits, count - hits + 1, alpha)) if hits else 0.0
    high = float(special.betaincinv(hits + 1, count - hits, 1 - alpha)) if hits < count else 1.0
    return Bounded(hits / count if count else math.nan, low, high)


def _scaled_chi(root: float, freedom: float, alpha: float) -> Bounded:
    upper, lower = (max(float(special.chdtri(freedom, tail)), 1e-300) for tail in (alpha, 1 - alpha))
    low, high = root * math.sqrt(freedom / upper), root * math.sqrt(freedom / lower)
    return Bounded(root, min(low, root), high)
