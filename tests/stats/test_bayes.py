import numpy as np
import pytest
from scipy import integrate, optimize, stats

from tests.stats.samples import effect_of, events
from truelift.stats.bayes import fit_prior_sd, normal_posterior, shrunk

RANDOM = np.random.default_rng(0)
CONTROL, TREATMENT = RANDOM.normal(10, 3, 200), RANDOM.normal(10.4, 3, 150)


def test_the_flat_posterior_is_normal_around_the_estimate():
    effect = effect_of(CONTROL, TREATMENT)
    posterior, belief = normal_posterior(effect, 0.1), stats.norm(effect.diff, effect.standard_error)
    assert posterior.chance_higher == pytest.approx(belief.sf(0), rel=1e-9)
    assert posterior.diff == pytest.approx(belief.ppf([0.5, 0.05, 0.95]), rel=1e-9)
    assert posterior.shortfall == pytest.approx(-belief.expect(ub=0, epsabs=0), rel=1e-9)
    assert posterior.excess == pytest.approx(belief.expect(lb=0, epsabs=0), rel=1e-9)


def test_the_flat_posterior_of_lift_is_that_of_a_ratio_of_normals():
    control, treatment = (stats.norm(arm.mean(), stats.sem(arm)) for arm in (CONTROL, TREATMENT))
    lifts = normal_posterior(effect_of(CONTROL, TREATMENT), 0.1).lift
    below = [control.expect(lambda base, lift=lift: treatment.cdf(base * (1 + lift)), lb=5, ub=15) for lift in lifts]
    assert below == pytest.approx([0.5, 0.05, 0.95], rel=1e-7)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_prior_on_lift_follows_bayes_rule(sign):
    effect = effect_of(sign * CONTROL, sign * TREATMENT)
    lifts, base = np.linspace(-0.3, 0.3, 4001), CONTROL.mean()
    density = stats.norm.pdf(lifts, 0.01, 0.02) * stats.norm.pdf(effect.diff, lifts * base, effect.standard_error)
    density /= integrate.trapezoid(density, lifts)
    mean = integrate.trapezoid(lifts * density, lifts)
    sd = integrate.trapezoid((lifts - mean) ** 2 * density, lifts) ** 0.5
    posterior = normal_posterior(shrunk(effect, 0.01, 0.02), 0.05)
    assert posterior.lift == pytest.approx(stats.norm.ppf([0.5, 0.025, 0.975], mean, sd), rel=1e-9)


def test_a_prior_on_lift_leaves_a_rise_from_zero_alone():
    effect = effect_of(events(0, 100), events(9, 100))
    believed = shrunk(effect, 0.0, 0.05)
    assert (believed.diff, believed.variance) == (effect.diff, effect.variance)


def test_the_fitted_prior_is_the_most_likely_spread():
    random = np.random.default_rng(1)
    variances = random.uniform(0.01, 0.08, 300) ** 2
    lifts = random.normal(0, np.sqrt(0.04**2 + variances))
    best = optimize.minimize_scalar(
        lambda sd: -stats.norm.logpdf(lifts, 0, np.sqrt(sd**2 + variances)).sum(), bounds=(0, 1)
    )
    assert fit_prior_sd(lifts, variances) == pytest.approx(best.x, rel=0.01)
