import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from truelift.stats.counts import heterogeneity_p, same_shares_p, sample_ratio_p, sequential_sample_ratio_p

COUNTS = np.array([[880.0, 70, 50], [310, 280, 410]])
SHARES = np.array([[0.9, 0.05, 0.05], [0.3, 0.3, 0.4]])


def close(expected):
    return pytest.approx(expected, rel=1e-9)


def test_sample_ratio_is_pearsons_test():
    assert sample_ratio_p(COUNTS[:1], SHARES[:1]) == close(stats.chisquare(COUNTS[0], 1000 * SHARES[0]).pvalue)
    assert sample_ratio_p(COUNTS, SHARES) == close(stats.chisquare(COUNTS, 1000 * SHARES, ddof=1, axis=None).pvalue)


@pytest.mark.parametrize("test", [sample_ratio_p, sequential_sample_ratio_p])
def test_an_arm_with_no_share_must_have_no_units(test):
    shares = np.array([[0.5, 0.5, 0]])
    assert test(np.array([[560.0, 440, 1]]), shares) == 0
    assert test(np.array([[560.0, 440, 0]]), shares) == close(test(np.array([[560.0, 440]]), shares[:, :2]))


@pytest.mark.parametrize("test", [sample_ratio_p, sequential_sample_ratio_p])
def test_a_period_with_no_units_changes_nothing(test):
    assert test(COUNTS * [[3], [0]], SHARES) == close(test(COUNTS[:1] * 3, SHARES[:1]))


@pytest.mark.parametrize("test", [sample_ratio_p, sequential_sample_ratio_p])
def test_one_planned_arm_has_no_sample_ratio_test(test):
    assert np.isnan(test(np.array([[50.0, 0]]), np.array([[1.0, 0]])))


def test_the_sequential_p_is_one_over_a_dirichlet_mixtures_bayes_factor():
    counts = 3 * COUNTS
    planned = stats.multinomial.pmf(counts, 3000, SHARES).prod()
    mixed = np.mean([stats.dirichlet_multinomial.pmf(counts, worth * SHARES, 3000).prod() for worth in (1000, 10)])
    assert sequential_sample_ratio_p(counts, SHARES) == close(planned / mixed)


def test_a_gross_mismatch_shows_among_the_first_units():
    assert sequential_sample_ratio_p(np.array([[30.0, 0]]), np.array([[0.5, 0.5]])) < 0.001


def test_same_shares_adds_up_the_tables_tests_of_independence():
    tables = [np.array([[50.0, 40], [45, 60], [70, 52]]), np.array([[20.0, 30, 25], [31, 22, 28]])]
    tests = [stats.chi2_contingency(table, correction=False) for table in tables]
    assert same_shares_p(tables[:1]) == close(tests[0].pvalue)
    assert same_shares_p(tables) == close(stats.chi2.sf(sum(t.statistic for t in tests), sum(t.dof for t in tests)))


def test_thin_rows_are_joined_to_their_neighbours():
    expected = stats.chi2_contingency([[52, 40], [45, 61]], correction=False).pvalue
    assert same_shares_p([np.array([[2.0, 0], [50, 40], [45, 60], [0, 1]])]) == close(expected)


@pytest.mark.parametrize("table", [[[50, 40]], [[2, 1], [1, 3]], [[50, 0], [60, 1]], [[0, 0], [0, 0]]])
def test_too_little_to_compare_is_no_test(table):
    assert np.isnan(same_shares_p([np.array(table, float)]))


def test_heterogeneity_is_cochrans_q_among_the_known_estimates():
    estimates, variances = np.array([0.1, 0.5, -0.2, 0.3]), np.array([0.01, 0.04, 0.02, 0.09])
    expected = combine_effects(estimates, variances).test_homogeneity().pvalue
    assert heterogeneity_p(np.append(estimates, [np.nan, 9]), np.append(variances, [1, np.nan])) == close(expected)


def test_one_estimate_has_no_heterogeneity_test():
    assert np.isnan(heterogeneity_p(np.array([0.1, np.nan]), np.array([0.01, 0.01])))
