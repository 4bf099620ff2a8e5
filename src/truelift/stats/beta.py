"""The Beta-Binomial posterior of two proportions, by quadrature: no random draws, so no run differs."""

from collections.abc import Callable
from types import EllipsisType

import numpy as np
from scipy.special import betainc, betaincinv, digamma, ndtr, ndtri

from truelift.stats.arrays import Flags, Floats, quietly
from truelift.stats.bayes import Posterior, Quantiles

Beta = tuple[Floats, Floats]

_PRIOR_EVENTS = 0.5
_SCORES = np.linspace(-5.5, 5.5, 33)
_NEARLY_NORMAL = 10  # events of either kind, from which every second score does as well
_ONE_STEP_AWAY = 3e-5  # an error, as a normal score, so small that the next step needs no check
_MAX_STEPS = 60


@quietly
def beta_posteriors(n_c: Floats, rate_c: Floats, n_t: Floats, rate_t: Floats) -> tuple[Beta, Beta]:
    """Each arm's posterior. The prior is centred on the pooled rate and worth half of the rarer outcome."""
    pooled = (n_c * rate_c + n_t * rate_t) / (n_c + n_t)
    strength = np.where((pooled > 0) & (pooled < 1), _PRIOR_EVENTS / np.minimum(pooled, 1 - pooled), np.nan)

    def posterior(n: Floats, rate: Floats) -> Beta:
        # Among very few events a prior that strong would outweigh those of a small arm. An arm that has none
        # keeps it all: with next to no prior events, 0 of 10 would pass for proof of a rate of 0.
        has_rarer = np.where(pooled < 0.5, rate > 0, rate < 1)
        own = np.where(has_rarer, np.minimum(strength, n), strength)
        return own * pooled + n * rate, own * (1 - pooled) + n * (1 - rate)

    return posterior(n_c, rate_c), posterior(n_t, rate_t)


@quietly
def compare_betas(control: Beta, treatment: Beta, alpha: float) -> Posterior:
    (mean_c, variance_c), (mean_t, variance_t) = _mean_and_variance(control), _mean_and_variance(treatment)
    diff = _Pair(control, treatment, variance_t < variance_c)
    ratio = _Pair(control, treatment, variance_t / mean_t**2 < variance_c / mean_c**2, like=diff)
    log_spread = np.sqrt(variance_c / mean_c**2 + variance_t / mean_t**2)
    median, low, high = _quantiles(ratio.log_ratio_cdf, _mean_log(treatment) - _mean_log(control), log_spread, alpha)
    shortfall, excess = diff.expected_losses()
    return Posterior(
        chance_higher=ratio.chance_higher(),
        shortfall=shortfall,
        excess=excess,
        diff=_quantiles(diff.diff_cdf, mean_t - mean_c, np.sqrt(variance_c + variance_t), alpha),
        lift=(np.expm1(median), np.expm1(low), np.expm1(high)),
    )


def difference_density(
    control: tuple[float, float], treatment: tuple[float, float], points: int
) -> tuple[Floats, Floats]:
    """Treatment minus control on a grid, and its posterior density there: for drawing."""
    ranges = [betaincinv(*arm, np.array([1e-4, 1 - 1e-4])) for arm in (control, treatment)]
    step = float(np.ptp(ranges, axis=1).sum()) / points
    edges = [np.arange(low, high + 2 * step, step) for low, high in ranges]
    mass_c, mass_t = (
        np.diff(betainc(*arm, np.minimum(x, 1))) for arm, x in zip((control, treatment), edges, strict=True)
    )
    density = np.convolve(mass_t, mass_c[::-1]) / step
    return edges[1][0] - edges[0][-2] + step * np.arange(len(density)), density


class _Pair:
    """Integrates over the narrower posterior, against which the other's exact CDF is smooth."""

    def __init__(self, control: Beta, treatment: Beta, over_treatment: Flags, like: "_Pair | None" = None) -> None:
        """Nodes are costly, so they are taken from `like` where it integrates over the same arm."""
        narrow = np.where(over_treatment, treatment, control)[..., None]
        self._a, self._b = np.where(over_treatment, control, treatment)[..., None]
        self._sign = np.where(over_treatment, -1.0, 1.0)
        self._narrow_mean = narrow[0] / narrow.sum(0)
        is_smooth = np.minimum(narrow.min(0), np.minimum(self._a, self._b)) >= _NEARLY_NORMAL
        self._is_used = ~is_smooth | (np.arange(len(_SCORES)) % 2 == 0)
        weights = np.exp(-(_SCORES**2) / 2) * self._is_used
        self._weights = weights / weights.sum(-1, keepdims=True)
        self._nodes: Floats = like._nodes.copy() if like else np.zeros_like(weights)
        is_new = self._is_used & (self._sign != like._sign)[..., None] if like else self._is_used
        self._nodes[is_new] = betaincinv(*(each[is_new] for each in np.broadcast_arrays(*narrow, ndtr(_SCORES))))

    def chance_higher(self) -> Floats:
        return self._mean(self._under(*self._mirrored(self._sign[..., None] > 0)))

    def expected_losses(self) -> tuple[Floats, Floats]:
        """The smaller is integrated, and the other exceeds it by the gap between the means."""
        gap = self._a / (self._a + self._b) - self._narrow_mean
        a, b, x = self._mirrored(gap < 0)
        smaller = self._mean(np.maximum(x * self._under(a, b, x) - a / (a + b) * self._under(a + 1, b, x), 0))
        diff = self._sign * gap[..., 0]
        return smaller + np.maximum(-diff, 0), smaller + np.maximum(diff, 0)

    def diff_cdf(self, diff: Floats, rows: Flags) -> Floats:
        return self._cdf(self._nodes[rows] + (self._sign[rows] * diff)[:, None], rows)

    def log_ratio_cdf(self, log_ratio: Floats, rows: Flags) -> Floats:
        return self._cdf(self._nodes[rows] * np.exp(self._sign[rows] * log_ratio)[:, None], rows)

    def _cdf(self, points: Floats, rows: Flags) -> Floats:
        below = self._mean(self._under(self._a[rows], self._b[rows], np.clip(points, 0, 1), rows), rows)
        return np.asarray(np.where(self._sign[rows] > 0, below, 1 - below))

    def _mirrored(self, where: Flags) -> tuple[Floats, Floats, Floats]:
        """The wider posterior and the nodes, in places as those of one minus the rate."""
        a, b, x = self._a, self._b, self._nodes
        return np.where(where, b, a), np.where(where, a, b), np.where(where, 1 - x, x)

    def _under(self, a: Floats, b: Floats, x: Floats, rows: Flags | EllipsisType = ...) -> Floats:
        """The CDF, at the nodes in use."""
        is_used, found = self._is_used[rows], np.zeros_like(x)
        found[is_used] = betainc(*(each[is_used] for each in np.broadcast_arrays(a, b, x)))
        return found

    def _mean(self, values: Floats, rows: Flags | EllipsisType = ...) -> Floats:
        return np.asarray((values * self._weights[rows]).sum(-1))


def _mean_log(beta: Beta) -> Floats:
    return np.asarray(digamma(beta[0]) - digamma(beta[0] + beta[1]))


def _mean_and_variance(beta: Beta) -> tuple[Floats, Floats]:
    a, b = beta
    return a / (a + b), a * b / (a + b) ** 2 / (a + b + 1)


def _quantiles(cdf: Callable[[Floats, Flags], Floats], mean: Floats, spread: Floats, alpha: float) -> Quantiles:
    """The median's distance from the mean gives the skew, and so a close guess at both ends (Cornish and Fisher)."""
    median, z = _solve(cdf, 0, mean, spread), float(-ndtri(alpha / 2))
    centre = median + np.clip((mean - median) * z**2, -spread, spread)
    return median, _solve(cdf, -z, centre, spread), _solve(cdf, z, centre, spread)


def _solve(cdf: Callable[[Floats, Flags], Floats], score: float, centre: Floats, spread: Floats) -> Floats:
    """Secant steps on the normal-score scale, where these CDFs are nearly straight, kept inside a bracket.

    Written out because importing scipy.optimize would take longer than most analyses.
    """
    point, slope = centre + score * spread, 1 / spread
    low, high = np.full_like(point, -np.inf), np.full_like(point, np.inf)
    last_point, last_error, error = (np.full_like(point, np.nan) for _ in range(3))
    rows = np.isfinite(point)
    for step in range(_MAX_STEPS):
        error[rows] = ndtri(np.clip(cdf(point[rows], rows), 1e-15, 1 - 1e-15)) - score
        low, high = np.where(error < 0, point, low), np.where(error > 0, point, high)
        if step:
            slope = (error - last_error) / (point - last_point)
        reach = spread * 2.0**step
        guess = point - np.clip(error / slope, -reach, reach)
        fallback = np.where(np.isfinite(low + high), (low + high) / 2, point - np.sign(error) * reach)
        last_point, last_error = point, error.copy()
        is_far = np.abs(error) > _ONE_STEP_AWAY
        stray = np.where(is_far, fallback, point)
        point = np.where(rows, np.where((low < guess) & (guess < high), guess, stray), point)
        rows &= is_far
        if not rows.any():
            break
    return point
