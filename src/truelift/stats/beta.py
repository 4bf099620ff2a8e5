"""The Beta-Binomial posterior of two proportions, by quadrature: no random draws, so no run differs."""

from collections.abc import Callable

import numpy as np
from scipy.special import betainc, betaincinv, ndtr, ndtri

from truelift.stats.arrays import Flags, Floats, quietly
from truelift.stats.bayes import Posterior, Quantiles

Beta = tuple[Floats, Floats]

_PRIOR_EVENTS = 0.5
_SCORES = np.linspace(-5.5, 5.5, 33)
_WEIGHTS = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_TOLERANCE = 1e-6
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
    ratio = _Pair(control, treatment, variance_t / mean_t**2 < variance_c / mean_c**2)
    log_spread = np.sqrt(variance_c / mean_c**2 + variance_t / mean_t**2)
    median, low, high = _quantiles(ratio.log_ratio_cdf, np.log(mean_t / mean_c), log_spread, alpha)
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

    def __init__(self, control: Beta, treatment: Beta, over_treatment: Flags) -> None:
        narrow = np.where(over_treatment, treatment, control)[..., None]
        self._a, self._b = np.where(over_treatment, control, treatment)[..., None]
        self._nodes: Floats = betaincinv(narrow[0], narrow[1], ndtr(_SCORES))
        self._sign = np.where(over_treatment, -1.0, 1.0)

    def chance_higher(self) -> Floats:
        wide_is_higher = betainc(self._b, self._a, 1 - self._nodes) @ _WEIGHTS
        return np.asarray(np.where(self._sign > 0, wide_is_higher, betainc(self._a, self._b, self._nodes) @ _WEIGHTS))

    def expected_losses(self) -> tuple[Floats, Floats]:
        a, b, x = self._a, self._b, self._nodes
        under = np.maximum(x * betainc(a, b, x) - a / (a + b) * betainc(a + 1, b, x), 0) @ _WEIGHTS
        over = np.maximum(a / (a + b) * betainc(b, a + 1, 1 - x) - x * betainc(b, a, 1 - x), 0) @ _WEIGHTS
        return np.where(self._sign > 0, under, over), np.where(self._sign > 0, over, under)

    def diff_cdf(self, diff: Floats, rows: Flags) -> Floats:
        return self._cdf(self._nodes[rows] + (self._sign[rows] * diff)[:, None], rows)

    def log_ratio_cdf(self, log_ratio: Floats, rows: Flags) -> Floats:
        return self._cdf(self._nodes[rows] * np.exp(self._sign[rows] * log_ratio)[:, None], rows)

    def _cdf(self, points: Floats, rows: Flags) -> Floats:
        below = betainc(self._a[rows], self._b[rows], np.clip(points, 0, 1)) @ _WEIGHTS
        return np.asarray(np.where(self._sign[rows] > 0, below, 1 - below))


def _mean_and_variance(beta: Beta) -> tuple[Floats, Floats]:
    a, b = beta
    return a / (a + b), a * b / (a + b) ** 2 / (a + b + 1)


def _quantiles(cdf: Callable[[Floats, Flags], Floats], centre: Floats, spread: Floats, alpha: float) -> Quantiles:
    median, low, high = (_solve(cdf, float(ndtri(q)), centre, spread) for q in (0.5, alpha / 2, 1 - alpha / 2))
    return median, low, high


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
        rows &= np.abs(error) > _TOLERANCE
        if not rows.any():
            break
        low, high = np.where(error < 0, point, low), np.where(error > 0, point, high)
        if step:
            slope = (error - last_error) / (point - last_point)
        reach = spread * 2.0**step
        guess = point - np.clip(error / slope, -reach, reach)
        fallback = np.where(np.isfinite(low + high), (low + high) / 2, point - np.sign(error) * reach)
        last_point, last_error = point, error.copy()
        point = np.where(rows, np.where((low < guess) & (guess < high), guess, fallback), point)
    return point
