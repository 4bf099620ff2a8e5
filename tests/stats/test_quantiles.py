import numpy as np
import pytest
from scipy import stats

from benchmarks.accuracy.calibration_metrics import order_statistics
from truelift.stats.effects import combine
from truelift.stats.frequentist import infer
from truelift.stats.quantiles import OrderStatistics, quantile_contrast


def ranks(values, q, owner=None):
    figures = order_statistics(np.asarray(values, float), owner, q)[None]
    return OrderStatistics(q, figures[:, 0], figures[:, 1], figures[:, 2], figures[:, 3:])


def effect_of(control, treatment):
    return combine(quantile_contrast(control, treatment), control.value[0], control.variance[0])


def p_value(control, treatment, q):
    return infer(effect_of(ranks(control, q), ranks(treatment, q)), 0.05).p_value


def evenly(distribution, n):
    return distribution.ppf((np.arange(n) + 0.5) / n)


@pytest.mark.parametrize("q", [0.1, 0.5, 0.9, 0.99])
def test_the_variance_is_the_asymptotic_one(q):
    arm, density = ranks(evenly(stats.lognorm(1), 100_000), q), stats.lognorm(1).pdf(stats.lognorm(1).ppf(q))
    assert arm.variance[0] == pytest.approx(q * (1 - q) / 100_000 / density**2, rel=0.01)


def test_against_a_known_value_the_interval_is_near_the_distribution_free_one():
    treatment = evenly(stats.lognorm(1), 400)
    control = ranks(evenly(stats.norm(0, 1e-9), 400), 0.9)
    expected = stats.quantile_test(treatment, p=0.9).confidence_interval(0.95)
    assert infer(effect_of(control, ranks(treatment, 0.9)), 0.05).diff == pytest.approx(tuple(expected), rel=0.03)


def test_repeating_each_units_value_adds_no_certainty():
    values = evenly(stats.norm(), 2000)
    repeated = ranks(np.repeat(values, 10), 0.9, np.repeat(np.arange(2000), 10))
    assert repeated.variance == pytest.approx(ranks(values, 0.9).variance, rel=0.05)


@pytest.mark.parametrize(("q", "fewest"), [(0.5, 4), (0.9, 35), (0.01, 381), (0.999, 3838)])
def test_a_sample_must_reach_past_the_quantile_to_be_tested(q, fewest):
    plenty = np.arange(10_000)
    assert np.isnan(p_value(plenty, np.arange(fewest - 1), q))
    assert np.isfinite(p_value(plenty, np.arange(fewest), q))


def test_a_jump_between_tied_values_counts_only_as_much_as_the_shares_differ():
    control = np.repeat([3, 4], [505, 495])
    assert p_value(control, np.repeat([3, 4], [495, 505]), 0.5) > 0.1
    assert p_value(np.repeat([3, 4], [600, 400]), np.repeat([3, 4], [400, 600]), 0.5) < 0.01


def test_arms_deep_in_the_same_tie_have_no_test():
    values = np.repeat([1, 2, 3], [100, 800, 100])
    assert np.isnan(p_value(values, values, 0.5))


def test_an_arm_with_no_values_has_no_effect():
    assert np.isnan(effect_of(ranks(np.arange(100), 0.5), ranks([], 0.5)).diff)
