import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestIndPower
from statsmodels.stats.proportion import power_proportions_2indep

from tests.stats.samples import MEAN, binomial_effect
from truelift.stats.effects import moment_effect
from truelift.stats.frequentist import infer
from truelift.stats.moments import Moments
from truelift.stats.power import Baseline, Design

TRIALS = 20_000


def rate(value):
    return Baseline(value, value * (1 - value), "rate")


@pytest.mark.parametrize(("n", "diff", "alpha"), [(4, 3, 0.05), (20, -2, 0.1), (400, 0.5, 0.01), (60_000, 0.03, 0.05)])
def test_a_mean_in_equal_arms_matches_statsmodels(n, diff, alpha):
    expected = TTestIndPower().power(diff / 2, n / 2, alpha)
    assert Design(Baseline(10, 4), 0.5, 0.5, alpha).power(n, diff) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("value", "diff", "share"), [(0.05, 4e-4, 0.5), (0.05, -5e-4, 0.1), (0.9, 6e-4, 0.8)])
@pytest.mark.parametrize(("n", "tolerance"), [(20_000_000, 1e-6), (2000, 2e-3)])
def test_a_rate_matches_statsmodels_but_for_students_t(value, diff, share, n, tolerance):
    diff *= math.sqrt(20_000_000 / n) / 2
    expected = power_proportions_2indep(diff, value, n * share, ratio=(1 - share) / share, return_results=False)
    assert Design(rate(value), 1 - share, share, 0.05).power(n, diff) == pytest.approx(expected, abs=2 * tolerance)


def test_the_size_matches_statsmodels():
    expected = 2 * TTestIndPower().solve_power(0.1, alpha=0.05, power=0.9)
    assert Design(Baseline(0, 1), 0.5, 0.5, 0.05).units_for(0.1, 0.9) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("baseline", [rate(0.001), rate(0.97), Baseline(-3, 1e-12), Baseline(1e9, 1e6, worth=0.3)])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("n", [1e5, 3e6, 1e12])
def test_the_size_and_the_effect_undo_each_other(baseline, sign, n):
    design = Design(baseline, 0.7, 0.3, 0.01)
    diff = design.detectable(n, 0.9, sign)
    assert np.sign(diff) == sign
    assert design.power(n, diff) == pytest.approx(0.9, rel=1e-9)
    assert design.units_for(diff, 0.9) == pytest.approx(n, rel=1e-6)


@pytest.mark.parametrize("alpha", [1e-8, 0.05, 0.5])
@pytest.mark.parametrize("n", [4, 7, 100, 1e5, 1e9])
def test_power_rises_from_alpha_to_one(n, alpha):
    powers = [Design(Baseline(0, 1), 0.5, 0.5, alpha).power(n, diff) for diff in np.geomspace(1e-12, 1e6, 200)]
    assert powers[0] == pytest.approx(alpha, rel=1e-3)
    assert np.diff(powers).min() > -1e-9
    assert max(powers) <= 1


def test_what_is_out_of_reach_is_nan():
    design = Design(rate(0.01), 0.5, 0.5, 0.05)
    assert math.isnan(design.detectable(100, 0.8, -1))
    assert math.isnan(design.units_for(1e-12, 0.8))


@pytest.mark.parametrize(
    ("value", "lift", "share"), [(0.05, 0.1, 0.5), (0.05, 0.3, 0.1), (0.05, -0.3, 0.1), (0.01, 1, 0.9), (0.6, 0.3, 0.5)]
)
def test_the_default_test_of_a_rate_has_the_planned_power(value, lift, share):
    n = Design(rate(value), 1 - share, share, 0.05).units_for(value * lift, 0.8)
    n_c, n_t, random = math.ceil(n * (1 - share)), math.ceil(n * share), np.random.default_rng(1)
    control, treatment = random.binomial(n_c, value, TRIALS), random.binomial(n_t, value * (1 + lift), TRIALS)
    found = infer(binomial_effect(control, n_c, treatment, n_t), 0.05).p_value < 0.05
    assert 0.785 < found.mean() < 0.84


@pytest.mark.parametrize(("diff", "share"), [(1.5, 0.5), (1, 0.1), (-0.5, 0.75)])
def test_the_default_test_of_a_mean_has_the_planned_power(diff, share):
    design, random = Design(Baseline(0, 1), 1 - share, share, 0.05), np.random.default_rng(1)
    n = 20 * math.ceil(design.units_for(diff, 0.8) / 20)
    control, treatment = (
        Moments.of(stats.norm.rvs(mean, size=(TRIALS, 1, round(n * own), 1), random_state=random))
        for mean, own in ((0, 1 - share), (diff, share))
    )
    found = infer(moment_effect(control, treatment, MEAN, textbook=False), 0.05).p_value < 0.05
    assert found.mean() == pytest.approx(design.power(n, diff), abs=0.015)
