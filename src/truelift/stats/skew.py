"""Welch's statistic on a scale where it is symmetric, and back. Both ways are monotone, and the identity at no skew.

With positive skew a sample that lacks its large values has both a low mean and a low variance, so the statistic has a
long lower tail and a short upper one. Hall's cubic fits the short tail. In the long one it overshoots at moderate
skew and falls short at high skew, so there a result has to pass two tests: one on the arms' own variances, whose
critical value grows with skew as Cornish and Fisher's does, and a gamma one on the variance that the arms would
share if there were no effect.
"""

from dataclasses import dataclass

import numpy as np

from truelift.stats.arrays import Floats, quietly

# Past these the expansions overshoot (benchmarks/accuracy/calibration.py).
_MAX_HALL_SKEW, _MAX_GAMMA_SKEW = 0.75, 1.0
# At first order this is 1, which leaves the long end of an interval a little short (the same benchmark).
_LONG_BEND = 1.25


@dataclass(frozen=True)
class Skew:
    skew: Floats  # of the difference, if both arms had one distribution
    pooled_ratio: Floats  # its variance in that case, over Welch's

    @quietly
    def removed(self, statistic: Floats) -> Floats:
        short = _hall(self._sign * statistic, self._hall_skew)
        reach = self._centre - self._sign * statistic
        own = _cubic_inverse(reach, _LONG_BEND * np.abs(self.skew))
        shared = _cubic_inverse(reach / np.sqrt(np.minimum(1 + self._slope * reach, self._most)), self._gamma_bend)
        return np.asarray(self._sign * np.where(reach > 0, -np.minimum(own, shared), short))

    @quietly
    def restored(self, score: Floats) -> Floats:
        short = _cubic_inverse(self._sign * score - self._hall_skew / 6, self._hall_skew)
        depth = -self._sign * score
        own, gamma = _cubic(depth, _LONG_BEND * np.abs(self.skew)), _cubic(depth, self._gamma_bend)
        half = gamma * self._slope / 2
        shared = gamma * np.minimum(half + np.hypot(half, 1), np.sqrt(self._most))
        return np.asarray(self._sign * np.where(depth > 0, self._centre - np.maximum(own, shared), short))

    @property
    def _sign(self) -> Floats:
        return np.where(self.skew < 0, -1.0, 1.0)

    @property
    def _hall_skew(self) -> Floats:
        return np.minimum(np.abs(self.skew), _MAX_HALL_SKEW)

    @property
    def _centre(self) -> Floats:
        """The statistic whose score is 0."""
        return _cubic_inverse(-self._hall_skew / 6, self._hall_skew)

    @property
    def _gamma_bend(self) -> Floats:
        """A gamma's quantiles follow the same cubic (Wilson and Hilferty 1931)."""
        return -np.minimum(np.abs(self.skew), _MAX_GAMMA_SKEW) / 2

    @property
    def _slope(self) -> Floats:
        """Only the part of a gap in variances that skew explains is closed, so unequal variances stay Welch's."""
        return np.asarray(np.abs(self.skew) * np.sqrt(self.pooled_ratio))

    @property
    def _most(self) -> Floats:
        return np.maximum(self.pooled_ratio, 1)


def _hall(statistic: Floats, skew: Floats) -> Floats:
    """Hall 1992, "On the removal of skewness by transformation"."""
    return _cubic(statistic, skew) + skew / 6


def _cubic(x: Floats, bend: Floats) -> Floats:
    return x * (1 + bend * x / 3 + (bend * x) ** 2 / 27)


def _cubic_inverse(y: Floats, bend: Floats) -> Floats:
    root = np.cbrt(1 + bend * y)
    return np.asarray(3 * y / (root**2 + root + 1))
