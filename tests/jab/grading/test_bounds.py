import numpy as np
import pytest
from scipy import stats

from truelift.jab.grading.bounds import mean_of, rms_of, sd_of, share_of

VALUES = np.random.default_rng(0).normal(3, 2, 12)


def test_the_mean_matches_scipy():
    bounded = mean_of(VALUES, 0.01)
    assert (bounded.low, bounded.high) == pytest.approx(stats.ttest_1samp(VALUES, 0).confidence_interval(0.98))


def test_the_standard_deviation_matches_scipy():
    bounded = sd_of(VALUES, 0.05)
    expected = np.sqrt(11 * VALUES.var(ddof=1) / stats.chi2.ppf([0.95, 0.05], 11))
    assert [bounded.low, bounded.high] == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 1, 9, 16])
def test_a_share_matches_scipy(hits):
    bounded = share_of(hits, 16, 0.01)
    assert (bounded.low, bounded.high) == pytest.approx(stats.binomtest(hits, 16).proportion_ci(0.98))


@pytest.mark.parametrize("count", [4, 8, 32])
@pytest.mark.parametrize("shift", [0, 1, 10])
def test_the_root_mean_square_is_covered_for_noise_and_for_a_shift(count, shift):
    samples = np.random.default_rng(count).normal(shift, 1, (1500, count))
    bounds, truth = [rms_of(sample, 0.01) for sample in samples], np.hypot(shift, 1)
    assert np.mean([bounded.low > truth for bounded in bounds]) < 0.025
    assert np.mean([bounded.high < truth for bounded in bounds]) < 0.04


def test_huge_values_do_not_overflow():
    values = np.array([1e308, -1e308, 3.0, 1e200])
    assert rms_of(values, 0.01).low > 1e100
    assert np.isfinite(mean_of(values, 0.01).high)
