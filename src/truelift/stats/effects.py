"""From two arms' moments to an effect and its sampling variance: means, ratios, clusters, CUPED, strata."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from truelift.stats.arrays import Floats, quietly
from truelift.stats.moments import Moments

# A perfect fit leaves rounding noise, which must not pass for a tiny variance.
_ROUNDING_NOISE = 1e-12
_UNITS_PER_COVARIATE = 5
# With fewer, one unit is nearly the whole arm and the critical value passes 1e12.
_FEWEST_DF = 0.1


@dataclass(frozen=True)
class Layout:
    """Which variable is which. The first is always the outcome."""

    denominator: int | None = None
    covariates: tuple[int, ...] = ()
    cluster_size: int | None = None


@dataclass(frozen=True)
class Contrast:
    """Treatment minus control within each period, the last axis."""

    n_control: Floats
    n_treatment: Floats
    diff: Floats
    control_variance: Floats
    treatment_variance: Floats
    control_df: Floats
    treatment_df: Floats
    pooled_variance: Floats  # of diff, if both arms had one variance
    third_cumulant: Floats  # of diff, if both arms had one distribution


@dataclass(frozen=True)
class Effect:
    """All that inference needs. `base` is the control value that lift is relative to."""

    diff: Floats
    variance: Floats
    df: Floats
    skew: Floats
    base: Floats
    base_variance: Floats
    covariance: Floats  # of diff and base
    pooled_ratio: Floats | float = 1.0  # the variance if both arms had one distribution, over `variance`

    def __getitem__(self, index: Any) -> "Effect":
        return Effect(*(np.broadcast_to(getattr(self, field.name), self.diff.shape)[index] for field in fields(self)))

    @property
    def standard_error(self) -> Floats:
        return np.sqrt(self.variance)

    @property
    @quietly
    def lift(self) -> Floats:
        return np.where(self.base != 0, self.diff / np.abs(self.base), np.nan)

    @property
    @quietly
    def lift_variance(self) -> Floats:
        """By the delta method."""
        ratio = self.diff / self.base
        variance = self.variance - 2 * ratio * self.covariance + ratio**2 * self.base_variance
        return np.where(variance > 0, variance / self.base**2, np.nan)


@quietly
def level(arm: Moments, layout: Layout) -> tuple[Floats, Floats]:
    """An arm's raw value and the variance of that estimate."""
    value, weights = _linearised(arm, layout)
    return value, _variance_along(arm, weights) / (arm.n - 1)


@quietly
def moment_effect(control: Moments, treatment: Moments, layout: Layout, *, textbook: bool) -> Effect:
    """The effect from moments whose last group axis is the period."""
    base, base_variance = level(control.pool(control.n.ndim - 1), layout)
    return combine(_contrast(control, treatment, layout, textbook), base, base_variance)


@quietly
def combine(periods: Contrast, base: Floats, base_variance: Floats) -> Effect:
    """Average the periods with Cochran-Mantel-Haenszel weights, so arms are never pooled across them."""
    has_data = np.isfinite(periods.diff) & (np.minimum(periods.n_control, periods.n_treatment) > 0)
    # A period too thin to have a variance is left out, unless all are: then there is an estimate but no test.
    testable = has_data & np.isfinite(periods.control_variance + periods.treatment_variance)
    used = np.where(testable.any(-1, keepdims=True), testable, has_data)
    weight = np.where(used, 1 / (1 / periods.n_control + 1 / periods.n_treatment), 0)
    weight = weight / weight.sum(-1, keepdims=True)

    def total(values: Floats, power: int) -> Floats:
        return np.asarray((weight**power * np.where(used, values, 0)).sum(-1))

    control, treatment = periods.control_variance, periods.treatment_variance
    variance = total(control + treatment, 2)
    variance = np.where(variance > 0, variance, np.nan)
    satterthwaite = variance**2 / total(control**2 / periods.control_df + treatment**2 / periods.treatment_df, 4)
    pooled = total(periods.pooled_variance, 2)
    skew = np.where(pooled > 0, total(periods.third_cumulant, 3) / pooled**1.5, 0)
    control_share = periods.n_control / periods.n_control.sum(-1, keepdims=True)
    covariance = -total(control_share * control, 1)
    diff = total(periods.diff, 1)
    return Effect(
        diff=diff,
        variance=variance,
        df=satterthwaite,
        skew=skew,
        base=np.broadcast_to(base, diff.shape),
        base_variance=np.fmax(base_variance, total(control * control_share**2, 0)),
        covariance=covariance,
        pooled_ratio=pooled / variance,
    )


def _contrast(control: Moments, treatment: Moments, layout: Layout, textbook: bool) -> Contrast:
    n_c, n_t = np.broadcast_arrays(control.n, treatment.n)
    (value_c, weights_c), (value_t, weights_t) = _linearised(control, layout), _linearised(treatment, layout)
    diff = value_t - value_c
    fitted, inflation = np.zeros_like(diff), np.ones_like(diff)
    if layout.covariates:
        correction, shift, fitted, inflation = _cuped(control, treatment, weights_c, weights_t, layout)
        weights_c, weights_t, diff = weights_c - correction, weights_t - correction, diff - shift
    spread_c, spread_t = _variance_along(control, weights_c), _variance_along(treatment, weights_t)
    (df_c, scale_c), (df_t, scale_t) = (
        _small_sample(arm, Layout() if textbook else layout, fitted / (n_c + n_t)) for arm in (control, treatment)
    )
    variance_c, variance_t = inflation * spread_c * scale_c, inflation * spread_t * scale_t
    pooled = (n_c * spread_c + n_t * spread_t) / (n_c + n_t - 2)
    per_unit = 1 / n_c + 1 / n_t
    third = (n_c * _third_along(control, weights_c) + n_t * _third_along(treatment, weights_t)) / (n_c + n_t)
    third = np.zeros_like(diff) if textbook else third * (1 / n_t**2 - 1 / n_c**2)
    contrast = Contrast(n_c, n_t, diff, variance_c, variance_t, df_c, df_t, pooled * per_unit, third)
    return contrast if textbook else _doubting_constants(contrast)


def _doubting_constants(arms: Contrast) -> Contrast:
    """An arm that happens to be constant is not certain: 0 of 20 does not prove a rate of 0.

    The arms then share the larger of Welch's variance and the pooled one, which are equal in equal arms.
    When both are constant, all that is known of the spread is the gap between them.
    """
    flat_c, flat_t = arms.control_variance == 0, arms.treatment_variance == 0
    flat, n = flat_c | flat_t, arms.n_control + arms.n_treatment
    variance = np.maximum(arms.control_variance + arms.treatment_variance, arms.pooled_variance)
    variance = np.where(flat_c & flat_t, arms.diff**2 / (n - 1), variance)
    df = np.where(flat_c, arms.treatment_df, 0) + np.where(flat_t, arms.control_df, 0)
    share_c, share_t = arms.n_treatment / n, arms.n_control / n
    return replace(
        arms,
        control_variance=np.where(flat, variance * share_c, arms.control_variance),
        treatment_variance=np.where(flat, variance * share_t, arms.treatment_variance),
        control_df=np.where(flat, df * share_c, arms.control_df),
        treatment_df=np.where(flat, df * share_t, arms.treatment_df),
        third_cumulant=np.where(flat, 0, arms.third_cumulant),
    )


def _linearised(arm: Moments, layout: Layout) -> tuple[Floats, Floats]:
    """The arm's value, and the combination of variables whose mean moves as it does (the delta method)."""
    weights = np.zeros_like(arm.mean)
    if layout.denominator is None:
        weights[..., 0] = 1
        return np.where(arm.n > 0, arm.mean[..., 0], np.nan), weights
    denominator = arm.mean[..., layout.denominator]
    denominator = np.where((arm.n > 0) & (denominator != 0), denominator, np.nan)
    value = arm.mean[..., 0] / denominator
    weights[..., 0], weights[..., layout.denominator] = 1 / denominator, -value / denominator
    return value, weights


def _cuped(
    control: Moments, treatment: Moments, weights_c: Floats, weights_t: Floats, layout: Layout
) -> tuple[Floats, Floats, Floats, Floats]:
    """Regress on the covariates within arms (Deng, Xu, Kohavi and Walker 2013).

    Returns the fitted combination of variables, the part of the difference that it explains, the number of
    slopes fitted, and the factor by which fitting them widens the variance.
    """
    n_c, n_t = control.n[..., None], treatment.n[..., None]
    rows = np.eye(control.mean.shape[-1])[list(layout.covariates)] * np.ones_like(n_c + n_t)[..., None]
    if layout.cluster_size is not None:  # compare covariates per unit, not per cluster
        totals = n_c * control.mean + n_t * treatment.mean
        per_unit = totals[..., list(layout.covariates)] / totals[..., [layout.cluster_size]]
        rows[..., layout.cluster_size] = -np.nan_to_num(per_unit)
    scatter_c, scatter_t = n_c[..., None] * control.covariance, n_t[..., None] * treatment.covariance
    scatter = rows @ (scatter_c + scatter_t) @ rows.swapaxes(-1, -2)
    with_outcome = rows @ np.nan_to_num(scatter_c @ weights_c[..., None] + scatter_t @ weights_t[..., None])
    # Standardised, so that which covariates count as redundant does not depend on their units.
    own = np.einsum("...ii->...i", scatter)
    noise = _ROUNDING_NOISE * np.einsum("...ai,...ii->...a", rows**2, scatter_c + scatter_t)
    enough = np.minimum(n_c, n_t) >= 2
    enough &= n_c + n_t >= _UNITS_PER_COVARIATE * (own > noise).sum(-1, keepdims=True)
    scale = np.where((own > noise) & enough, own**-0.5, 0)
    scales = scale[..., :, None] * scale[..., None, :]
    inverse = np.linalg.pinv(scatter * scales, rtol=1e-9, hermitian=True) * scales
    slopes = (inverse @ with_outcome).swapaxes(-1, -2)
    imbalance = rows @ (treatment.mean - control.mean)[..., None]
    leverage = (imbalance.swapaxes(-1, -2) @ inverse @ imbalance)[..., 0, 0]
    return (
        (slopes @ rows)[..., 0, :],
        (slopes @ imbalance)[..., 0, 0],
        np.einsum("...ij,...ji->...", inverse, scatter).round(),
        1 + leverage / (1 / control.n + 1 / treatment.n),
    )


def _small_sample(arm: Moments, layout: Layout, slopes_per_unit: Floats) -> tuple[Floats, Floats]:
    """An arm's degrees of freedom, and what turns its spread into the variance of its value.

    A ratio rests on the units that carry its denominator, and so do clusters of unequal size (Kish 1965).
    """
    at, worth, leverage = layout.denominator, np.ones_like(arm.n), np.ones_like(arm.n)
    if at is not None:
        spread = arm.covariance[..., at, at] / arm.mean[..., at] ** 2
        worth = 1 / (1 + spread)
        if arm.third is not None:
            # A large unit pulls the arm's value towards its own, and so hides its residual. With w for the units'
            # shares of the denominator, the squared residuals keep 1 - 2 sum(w^3) / sum(w^2) + sum(w^2) of the truth.
            squares = (1 + spread) / arm.n
            cubes = (1 + 3 * spread + arm.third[..., at, at, at] / arm.mean[..., at] ** 3) / arm.n**2
            leverage = (1 - squares) / np.maximum(1 - 2 * cubes / squares + squares, _ROUNDING_NOISE)
    df = arm.n * worth * (1 - slopes_per_unit) - 1
    df = np.where(df > _FEWEST_DF, df, np.nan)
    return df, worth * leverage / df


def _variance_along(arm: Moments, weights: Floats) -> Floats:
    variance = np.einsum("...i,...ij,...j->...", weights, arm.covariance, weights)
    floor = _ROUNDING_NOISE * np.einsum("...i,...ii->...", weights**2, arm.covariance)
    return np.asarray(np.maximum(variance, floor))


def _third_along(arm: Moments, weights: Floats) -> Floats:
    if arm.third is None:
        return np.zeros(weights.shape[:-1])
    return np.asarray(np.einsum("...ijk,...i,...j,...k->...", arm.third, weights, weights, weights))
