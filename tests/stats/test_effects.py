import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from tests.stats.samples import MEAN, RATIO, effect_of, events, one_period, periods
from truelift.stats.effects import Layout, level, moment_effect
from truelift.stats.frequentist import infer
from truelift.stats.moments import Moments

CLUSTERS = Layout(denominator=1, cluster_size=1)


def close(expected):
    return pytest.approx(np.array(expected), rel=1e-9)


def spending(n, seed):
    """Columns: revenue, orders, and both in the past."""
    random = np.random.default_rng(seed)
    keenness = random.gamma(2, 1, (n, 1))
    orders = random.poisson(keenness, (n, 2))
    revenue = orders * random.lognormal(0, 0.5, (n, 2))
    return np.column_stack([revenue[:, 0], orders[:, 0], revenue[:, 1], orders[:, 1]])


def linearised(values):
    ratio = values[:, 0].sum() / values[:, 1].sum()
    return ratio + (values[:, 0] - ratio * values[:, 1]) / values[:, 1].mean()


def regression(control, treatment):
    """The first column on the arm and the other columns."""
    both = np.vstack([control, treatment])
    return sm.OLS(both[:, 0], np.column_stack([np.ones(len(both)), 1 - events(len(control), len(both)), both[:, 1:]]))


def assert_welch(effect, control, treatment):
    expected, inference = stats.ttest_ind(treatment, control, equal_var=False), infer(effect, 0.1)
    assert (effect.df, inference.p_value) == close((expected.df, expected.pvalue))
    assert inference.diff == close(tuple(expected.confidence_interval(0.9)))


CONTROL, TREATMENT = spending(300, 1), spending(80, 2)


@pytest.mark.parametrize(("n_control", "n_treatment"), [(300, 80), (2, 3), (5, 80)])
def test_welch(n_control, n_treatment):
    control, treatment = CONTROL[:n_control, 0], TREATMENT[:n_treatment, 0]
    assert_welch(effect_of(control, treatment, textbook=True), control, treatment)


def test_the_default_is_welch_in_equal_arms():
    assert_welch(effect_of(CONTROL[:80, 0], TREATMENT[:, 0]), CONTROL[:80, 0], TREATMENT[:, 0])


def test_a_ratio_is_welch_on_the_linearised_values():
    assert_welch(effect_of(CONTROL, TREATMENT, RATIO, textbook=True), linearised(CONTROL), linearised(TREATMENT))


def test_an_arms_level():
    assert np.ravel(level(one_period(CONTROL), MEAN)) == close([CONTROL[:, 0].mean(), stats.sem(CONTROL[:, 0]) ** 2])
    values = linearised(CONTROL)
    assert np.ravel(level(one_period(CONTROL), RATIO)) == close([values.mean(), stats.sem(values) ** 2])


def test_a_ratio_that_rests_on_one_buyer_has_no_test():
    effect = effect_of([[0, 0]] * 29 + [[10, 1]], [[0, 0]] * 27 + [[50, 1], [51, 1], [52, 1]], RATIO)
    assert effect.diff == close(41)
    assert np.isnan(infer(effect, 0.05).p_value)


def test_a_ratio_over_a_flag_is_a_mean_among_the_flagged():
    control, treatment = np.array([3.0, 9, 4, 1]), np.array([8.0, 12, 30, 7])
    arms = (np.vstack([np.column_stack([arm, np.ones(4)]), np.zeros((96, 2))]) for arm in (control, treatment))
    assert_welch(effect_of(*arms, RATIO), control, treatment)


@pytest.mark.parametrize("covariates", [(1,), (1, 2, 3)])
def test_cuped_gives_the_estimate_of_least_squares(covariates):
    columns = [0, *covariates]
    expected = regression(CONTROL[:, columns], TREATMENT[:, columns]).fit()
    assert effect_of(CONTROL, TREATMENT, Layout(covariates=covariates)).diff == close(expected.params[1])


def test_cuped_gives_the_standard_error_of_least_squares_in_equal_arms():
    effect = effect_of(CONTROL[:80], TREATMENT, Layout(covariates=(1, 2, 3)), textbook=True)
    assert effect.standard_error == close(regression(CONTROL[:80], TREATMENT).fit().bse[1])


def test_cuped_on_a_ratio_regresses_the_linearised_values():
    control, treatment = (np.column_stack([linearised(arm), arm[:, 2:]]) for arm in (CONTROL[:80], TREATMENT))
    expected = regression(control, treatment).fit()
    effect = effect_of(CONTROL[:80], TREATMENT, Layout(denominator=1, covariates=(2, 3)), textbook=True)
    assert (effect.diff, effect.standard_error) == close((expected.params[1], expected.bse[1]))


def test_constant_and_repeated_covariates_change_nothing():
    padded = (np.column_stack([arm[:, :2], np.full(len(arm), 0.1), arm[:, 1] * 1e6]) for arm in (CONTROL, TREATMENT))
    effect, plain = effect_of(*padded, Layout(covariates=(1, 2, 3))), effect_of(CONTROL, TREATMENT, Layout(None, (1,)))
    assert (effect.diff, effect.variance, effect.df) == close((plain.diff, plain.variance, plain.df))


def test_too_few_units_for_the_covariates_go_unadjusted():
    effect = effect_of(CONTROL[:6], TREATMENT[:6], Layout(covariates=(1, 2, 3)))
    assert_welch(effect, CONTROL[:6, 0], TREATMENT[:6, 0])


def in_clusters(count, seed, size=None):
    """Each unit's cluster and value, and each cluster's total and size."""
    random = np.random.default_rng(seed)
    sizes = np.full(count, size) if size else random.integers(1, 40, count)
    cluster = np.repeat(np.arange(count), sizes)
    values = random.normal(size=count)[cluster] + random.normal(size=len(cluster))
    return cluster, values, np.column_stack([np.bincount(cluster, values), sizes])


def test_clusters_give_the_cluster_robust_variance():
    arms = in_clusters(12, 1), in_clusters(20, 2)
    fits = [sm.OLS(y, np.ones(len(y))).fit(cov_type="cluster", cov_kwds={"groups": group}) for group, y, _ in arms]
    effect = effect_of(arms[0][2], arms[1][2], CLUSTERS, textbook=True)
    assert effect.diff == close(fits[1].params[0] - fits[0].params[0])
    assert effect.variance == close(fits[0].bse[0] ** 2 + fits[1].bse[0] ** 2)


def test_equal_clusters_are_welch_on_their_means():
    control, treatment = (in_clusters(6, seed, size=10)[2] for seed in (1, 2))
    assert_welch(effect_of(control, treatment, CLUSTERS), control[:, 0] / 10, treatment[:, 0] / 10)


def test_the_allowance_for_unequal_clusters_vanishes_among_many():
    control, treatment = (in_clusters(2000, seed)[2] for seed in (1, 2))
    default, textbook = (effect_of(control, treatment, CLUSTERS, textbook=flag) for flag in (False, True))
    assert 1 < default.variance / textbook.variance < 1.002


@pytest.mark.parametrize("layout", [CLUSTERS, RATIO])
@pytest.mark.parametrize(("count", "size_sigma"), [(8, 1.0), (20, 1.0), (20, 1.5), (100, 1.5)])
def test_a_few_large_clusters_or_denominators_do_not_pass_for_an_effect(count, size_sigma, layout):
    random = np.random.default_rng(0)
    sizes = np.ceil(50 * random.lognormal(0, size_sigma, (2, 10_000, 1, count)))
    control, treatment = (Moments.of(np.stack([random.normal(0, size), size], -1)) for size in sizes)
    p_values = infer(moment_effect(control, treatment, layout, textbook=False), 0.05).p_value
    assert 0.02 < (p_values < 0.05).mean() < 0.06


def test_strata_give_the_estimate_of_period_fixed_effects():
    control, treatment = (CONTROL[:250, 0], CONTROL[250:, 0] + 5), (TREATMENT[:20, 0], TREATMENT[20:, 0] + 5)
    effect = moment_effect(periods(*control), periods(*treatment), MEAN, textbook=True)
    is_late = 1 - events(250, 300), 1 - events(20, 80)
    arms = (np.column_stack([np.hstack(arm), late]) for arm, late in zip((control, treatment), is_late, strict=True))
    assert effect.diff == close(regression(*arms).fit().params[1])

    pairs = list(zip(control, treatment, strict=True))
    diffs, sizes = np.array([[t.mean() - c.mean(), 1 / len(c) + 1 / len(t)] for c, t in pairs]).T
    weights = combine_effects(diffs, sizes).weights_rel_fe
    assert effect.variance == close(weights**2 @ [stats.sem(c) ** 2 + stats.sem(t) ** 2 for c, t in pairs])


@pytest.mark.parametrize("late_units", [0, 1])
def test_a_period_with_too_few_in_an_arm_adds_nothing(late_units):
    control, treatment = periods(CONTROL[:, 0], CONTROL[:, 1] + 9), periods(TREATMENT[:, 0], np.ones(late_units))
    assert_welch(moment_effect(control, treatment, MEAN, textbook=True), CONTROL[:, 0], TREATMENT[:, 0])


def test_a_period_with_one_buyer_does_not_void_a_ratios_test():
    control, treatment = periods(CONTROL[:9, :2], CONTROL[:, :2]), periods([[0, 0], [5, 1]], TREATMENT[:, :2])
    effect, alone = moment_effect(control, treatment, RATIO, textbook=False), effect_of(CONTROL, TREATMENT, RATIO)
    assert infer(effect, 0.05).p_value == close(infer(alone, 0.05).p_value)


def test_an_arm_that_happens_to_be_constant_is_not_certain():
    control, treatment = events(100, 2000), events(0, 20)
    assert infer(effect_of(control, treatment, textbook=True), 0.05).p_value < 1e-9
    assert infer(effect_of(control, treatment), 0.05).p_value > 0.2


def test_two_constant_arms_are_tested_only_when_they_differ():
    assert np.isnan(infer(effect_of(np.ones(20), np.ones(20)), 0.05).p_value)
    assert infer(effect_of(np.zeros(2), np.ones(2)), 0.05).p_value > 0.05
    assert infer(effect_of(np.zeros(20), np.ones(20)), 0.05).p_value < 1e-6
