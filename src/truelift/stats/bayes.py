"""Posteriors for an effect: normal in general, and shrunk when there is a prior on lift."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from truelift.stats.arrays import Floats, quietly
from truelift.stats.effects import Effect
from truelift.stats.frequentist import fieller

Quantiles = tuple[Floats, Floats, Floats]  # median, low, high

_SPREADS = np.geomspace(1e-3, 2, 400)


@dataclass(frozen=True)
class Posterior:
    chance_higher: Floats
    shortfall: Floats  # E[max(control - treatment, 0)]
    excess: Floats  # E[max(treatment - control, 0)]
    diff: Quantiles
    lift: Quantiles


@quietly
def normal_posterior(effect: Effect, alpha: float) -> Posterior:
    """Under a flat prior."""
    z, error = float(-ndtri(alpha / 2)), effect.standard_error
    score = effect.diff / error
    density = np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi)
    return Posterior(
        chance_higher=ndtr(score),
        shortfall=error * np.maximum(density - score * ndtr(-score), 0),
        excess=error * np.maximum(density + score * ndtr(score), 0),
        diff=(effect.diff, effect.diff - z * error, effect.diff + z * error),
        lift=(effect.lift, *fieller(effect, z, -z)),
    )


@quietly
def shrunk(effect: Effect, mean: float, sd: float) -> Effect:
    """The effect after a normal prior on lift, as the mean and variance of its posterior.

    Where control is 0 there is no lift to have a belief about, and the effect stays as it is.
    """
    prior_variance = np.where(effect.base != 0, (sd * effect.base) ** 2, np.inf)
    trust = 1 / (1 + effect.variance / prior_variance)
    return replace(
        effect,
        diff=trust * effect.diff + (1 - trust) * mean * np.abs(effect.base),
        variance=trust * effect.variance,
        base_variance=np.zeros_like(trust),
        covariance=np.zeros_like(trust),
    )


def fit_prior_sd(lifts: Floats, variances: Floats) -> float:
    """The spread of true lifts around 0 that makes past estimates most likely, given their own noise."""
    total = _SPREADS[:, None] ** 2 + variances
    return float(_SPREADS[(np.log(total) + lifts**2 / total).sum(1).argmin()])
