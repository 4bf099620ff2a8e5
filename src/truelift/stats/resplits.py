"""Deal groups of units into arms many times over, by one matrix product an arm."""

import numpy as np
from scipy.special import betaincinv, ndtri

from truelift.stats.arrays import Flags, Floats, Ints, quietly
from truelift.stats.moments import Moments, outer, third_from_offset

_ROUNDING_NOISE = 1e-12


def deal(occupied: Flags, shares: Floats, splits: int, random: np.random.Generator) -> Ints:
    """Each group's arm, as [split, group]. The arms get their shares of the occupied groups; the others get -1."""
    edges = np.round(np.cumsum(shares) / shares.sum() * occupied.sum()).astype(int)
    hand = np.repeat(np.arange(len(shares)), np.diff(edges, prepend=0))
    arms = np.full((splits, len(occupied)), -1)
    arms[:, occupied] = random.permuted(np.broadcast_to(hand, (splits, len(hand))), axis=1)
    return arms


class Sums:
    """The moments of [group, period] as sums of powers, which unlike moments add up."""

    def __init__(self, groups: Moments) -> None:
        # Around the median group, a huge mean costs no digits and an arm with no events stays exactly constant.
        self._centre = np.stack([_median(groups[:, period]) for period in range(groups.n.shape[1])])
        self._has_third = groups.third is not None
        offset = groups.mean - self._centre
        second = groups.covariance + outer(offset)
        powers = [np.ones_like(groups.n), offset, second]
        if groups.third is not None:
            powers.append(groups.third + third_from_offset(offset, groups.covariance))
        self.columns = groups.n[..., None] * np.concatenate([x.reshape(*groups.n.shape, -1) for x in powers], -1)

    def moments(self, totals: Floats) -> Moments:
        """From totals of `columns`, as [..., period, column]."""
        k = self._centre.shape[-1]
        n, first, second, third = np.split(totals, [1, 1 + k, 1 + k + k**2], -1)
        shape = n.shape[:-1]
        cubes = third.reshape(*shape, k, k, k) if self._has_third else None
        around = from_sums(n[..., 0], first, second.reshape(*shape, k, k), cubes)
        return Moments(around.n, np.where(n > 0, around.mean + self._centre, 0), around.covariance, around.third)


def from_sums(n: Floats, first: Floats, second: Floats, third: Floats | None) -> Moments:
    """From the sums of some variables, of the products of their pairs, and of their triples."""
    count = np.maximum(n, 1)[..., None]
    mean, raw = first / count, second / count[..., None]
    covariance = raw - outer(mean)
    varies = np.einsum("...ii->...i", covariance) > _ROUNDING_NOISE * np.einsum("...ii->...i", raw)
    covariance = covariance * varies[..., :, None] * varies[..., None, :]
    central = None if third is None else third / count[..., None, None] - third_from_offset(mean, covariance)
    return Moments(n, mean, covariance, central)


def independent_splits(splits: int, groups: int, units: float, alpha: float) -> float:
    """What the splits are worth as trials of the test.

    They all share one grouping, whose spread is off that of the units by a relative variance of 2 / groups.
    """
    z = -ndtri(alpha / 2)
    slope = z * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)  # of the rate, against the log of the variance
    grouping = slope**2 * 2 * max(1 / groups - 1 / units, 0)
    return float(1 / (1 / splits + grouping / (alpha * (1 - alpha))))


@quietly
def rate_bounds(rate: float, trials: float, level: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    hits, misses, tail = rate * trials, (1 - rate) * trials, (1 - level) / 2
    low = betaincinv(hits, misses + 1, tail) if hits else 0
    return float(low), float(betaincinv(hits + 1, misses, 1 - tail) if misses else 1)


def _median(groups: Moments) -> Floats:
    means = groups.mean[groups.n > 0]
    return np.asarray(np.median(means, axis=0)) if len(means) else np.zeros(means.shape[-1])
