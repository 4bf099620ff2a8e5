"""One test for an effect, and the confidence intervals that invert it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from truelift.stats.arrays import Floats, quietly
from truelift.stats.effects import Effect
from truelift.stats.skew import Skew

Bounds = tuple[Floats, Floats]

# In standard errors. An always-valid interval on a dozen units reaches this far, and its ends are then rounding noise.
_AS_GOOD_AS_UNBOUNDED = 1e4


@dataclass(frozen=True)
class Inference:
    p_value: Floats
    diff: Bounds
    lift: Bounds


@quietly
def infer(effect: Effect, alpha: float, mixture: Floats | None = None) -> Inference:
    """Welch's test corrected for skew. With `mixture`, it stays valid under any number of looks.

    `mixture` is the variance of the effects that the sequential test looks for, over the effect's own.
    """
    skew = Skew(effect.skew, np.asarray(effect.pooled_ratio))
    statistic = skew.removed(effect.diff / effect.standard_error)
    p_value = 2 * stdtr(effect.df, -np.abs(statistic))
    level = np.asarray(alpha)
    if mixture is not None:
        p_value, level = _always_valid_p(p_value, mixture), _always_valid_level(alpha, mixture)
    critical = -stdtrit(effect.df, level / 2)
    critical = np.where((critical > _AS_GOOD_AS_UNBOUNDED) & ~(p_value < alpha), np.nan, critical)
    above, below = skew.restored(critical), skew.restored(-critical)
    diff = effect.diff - above * effect.standard_error, effect.diff - below * effect.standard_error
    return Inference(p_value, diff, fieller(effect, above, below))


@quietly
def fieller(effect: Effect, above: Floats | float, below: Floats | float) -> Bounds:
    """The lifts around the estimate whose t statistic lies between two critical values (Fieller 1954)."""
    base, covariance = np.abs(effect.base), np.sign(effect.base) * effect.covariance

    def nearest_root(critical: Floats | float, side: int) -> Floats:
        # Solved for the distance from the estimate, which avoids cancellation when the interval is narrow.
        curvature = base**2 - critical**2 * effect.base_variance
        slope = critical**2 * (effect.lift * effect.base_variance - covariance) * side
        spread = critical**2 * np.nan_to_num(effect.lift_variance * base**2) + 0 * effect.variance
        distance = spread / (np.sqrt(slope**2 + curvature * spread) - slope)
        return np.where(np.isfinite(distance) & (distance > 0), effect.lift + side * distance, np.nan)

    low, high = nearest_root(above, -1), nearest_root(below, 1)
    # A treatment that is exactly 0 has a lift of exactly -100%, whatever control is.
    exact = np.isnan(effect.lift_variance) & np.isfinite(effect.variance + above)
    low, high = np.where(exact, effect.lift, low), np.where(exact, effect.lift, high)
    # When control may be 0 the set is two rays. If the far one holds 0, the near one's end would hide that.
    statistic = effect.diff / effect.standard_error
    holds_zero = (below <= statistic) & (statistic <= above)
    return np.where(holds_zero & (low > 0), np.nan, low), np.where(holds_zero & (high < 0), np.nan, high)


def mixture_for(n: Floats, tuned_for: Floats | float, alpha: float) -> Floats:
    """The mixture that is tightest at `tuned_for` units (Waudby-Smith et al. 2024, appendix B.2)."""
    log_level = -2 * np.log(alpha)
    return np.asarray(n / tuned_for * (log_level + np.log1p(log_level)))


def _always_valid_p(p_value: Floats, mixture: Floats) -> Floats:
    """One over the normal mixture's likelihood ratio (Johari, Koomen, Pekelis and Walsh 2017)."""
    log_ratio = ndtri(p_value / 2) ** 2 * mixture / (1 + mixture) / 2 - np.log1p(mixture) / 2
    return np.asarray(np.exp(-np.maximum(log_ratio, 0)))


def _always_valid_level(alpha: float, mixture: Floats) -> Floats:
    """The one-look p-value at which the always-valid one reaches alpha."""
    level = 2 * ndtr(-np.sqrt((1 + 1 / mixture) * (np.log1p(mixture) - 2 * np.log(alpha))))
    return np.asarray(np.where(level > 0, level, np.nan))
