"""The difference between two quantiles, from a few order statistics of each arm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from truelift.stats.arrays import Floats, quietly
from truelift.stats.effects import Contrast

_NEAR, _FAR, _FARTHEST = 1.96, 4.0, 8.0
PROBES = (-_FARTHEST, -_FAR, -_NEAR, 0.0, _NEAR, _FAR, _FARTHEST)
_CENTRE = PROBES.index(0.0)


@dataclass(frozen=True)
class OrderStatistics:
    """For an array of groups, the values that lie `PROBES` standard errors of rank from the quantile."""

    q: float
    n: Floats
    owners: Floats  # the effective number of independent units or clusters
    step: Floats  # the standard error of the quantile's rank
    probes: Floats  # [groups, PROBES]

    def __getitem__(self, index: Any) -> "OrderStatistics":
        return OrderStatistics(self.q, self.n[index], self.owners[index], self.step[index], self.probes[index])

    @property
    def value(self) -> Floats:
        return self.probes[..., _CENTRE]

    @property
    def variance(self) -> Floats:
        """NaN where the sample does not reach far enough into the tail to bound the quantile."""
        reaches = (_NEAR * self.step <= min(self.q, 1 - self.q) * self.n) & (self.owners > 1.5)
        width = self.probes[..., _CENTRE + 1] - self.probes[..., _CENTRE - 1]
        return np.where(reaches, (width / 2 / _NEAR) ** 2, np.nan)


@quietly
def quantile_contrast(control: OrderStatistics, treatment: OrderStatistics) -> Contrast:
    diff = treatment.value - control.value
    variance_c = _variance_facing(control, diff) * _unseen_likeness(control, treatment)
    variance_t = _variance_facing(treatment, -diff) * _unseen_likeness(treatment, control)
    third = _skew(treatment) * variance_t**1.5 - _skew(control) * variance_c**1.5
    n_c, n_t, df_c, df_t = np.broadcast_arrays(control.n, treatment.n, control.owners - 1, treatment.owners - 1)
    return Contrast(n_c, n_t, diff, variance_c, variance_t, df_c, df_t, variance_c + variance_t, third)


def _skew(arm: OrderStatistics) -> Floats:
    """The skew whose Cornish-Fisher interval is as lopsided as the arm's own order statistics. Ties tell none."""
    below, above = arm.value - arm.probes[..., _CENTRE - 1], arm.probes[..., _CENTRE + 1] - arm.value
    lopsided = np.where(np.minimum(below, above) > 0, (above - below) / (above + below), 0)
    return np.asarray(lopsided * 6 * _NEAR / (2 * _NEAR**2 + 1))


def _unseen_likeness(arm: OrderStatistics, other: OrderStatistics) -> Floats:
    """An arm that happens to lack the clusters in the tail understates its design effect, so both arms' is a floor."""
    ratio = (other.step**2 / other.n) / (arm.step**2 / arm.n)
    return np.asarray(np.maximum((arm.owners + other.owners * ratio) / (arm.owners + other.owners), 1))


def _variance_facing(arm: OrderStatistics, gap: Floats) -> Floats:
    """Among tied values a quantile moves in jumps, so what counts is how near it is to jumping across the gap."""
    distance = np.abs(arm.probes - arm.value[..., None])
    facing = np.where(gap[..., None] > 0, distance[..., _CENTRE + 1 :], distance[..., _CENTRE - 1 :: -1])
    to_jump = (np.minimum(facing, np.abs(gap)[..., None]) / PROBES[_CENTRE + 1 :]).max(-1)
    to_jump = np.maximum(to_jump, np.abs(gap) / (2 * _FARTHEST))
    is_tied = np.minimum(distance[..., _CENTRE - 1], distance[..., _CENTRE + 1]) == 0
    return np.maximum(arm.variance, np.where(is_tied, to_jump**2, 0))
