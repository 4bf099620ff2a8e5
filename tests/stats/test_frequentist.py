import numpy as np
import pytest
from scipy import integrate, optimize, stats

from tests.stats.samples import effect_of
from truelift.stats.frequentist import infer, mixture_for

RANDOM = np.random.default_rng(0)
CONTROL, TREATMENT = RANDOM.normal(2, 3, 60), RANDOM.normal(4, 1, 25)


@pytest.mark.parametrize("sign", [1, -1])
def test_fieller_holds_the_ratios_that_a_t_test_accepts(sign):
    control, treatment = sign * CONTROL, sign * TREATMENT
    effect = effect_of(control, treatment, textbook=True)
    critical = stats.t.ppf(0.975, effect.df)

    def past_critical(ratio):
        return abs(stats.ttest_ind(treatment, ratio * control, equal_var=False).statistic) - critical

    estimate = treatment.mean() / control.mean()
    ratios = [optimize.brentq(past_critical, estimate, end, xtol=1e-14) for end in (0.01, 100)]
    assert infer(effect, 0.05).lift == pytest.approx(sorted(sign * (ratio - 1) for ratio in ratios), rel=1e-9)


def test_lift_has_an_unbounded_end_when_control_may_be_zero():
    low, high = infer(effect_of(CONTROL - CONTROL.mean() + 0.1, TREATMENT), 0.05).lift
    assert low > 0
    assert np.isnan(high)


def test_a_treatment_of_exactly_zero_has_a_lift_of_minus_one():
    assert infer(effect_of(TREATMENT, np.zeros(25), textbook=True), 0.05).lift == pytest.approx((-1, -1))


def test_lift_variance_by_the_delta_method():
    ratio = TREATMENT.mean() / CONTROL.mean()
    expected = (stats.sem(TREATMENT) ** 2 + ratio**2 * stats.sem(CONTROL) ** 2) / CONTROL.mean() ** 2
    assert effect_of(CONTROL, TREATMENT).lift_variance == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("mixture", [0.5, 8.0, 300.0])
def test_the_always_valid_p_is_one_over_the_mixtures_likelihood_ratio(mixture):
    effect = effect_of(CONTROL, TREATMENT)
    score = stats.norm.isf(infer(effect, 0.05).p_value / 2)
    mixed, _ = integrate.quad(
        lambda mean: stats.norm.pdf(score, mean) * stats.norm.pdf(mean, 0, mixture**0.5), -30, 30, epsabs=0
    )
    p_value = infer(effect, 0.05, np.array(mixture)).p_value
    assert p_value == pytest.approx(stats.norm.pdf(score) / mixed, rel=1e-9)


def test_the_mixture_is_nearly_the_tightest_at_the_size_it_is_tuned_for():
    effect = effect_of(CONTROL, TREATMENT)
    widths = np.subtract(*infer(effect, 0.05, np.geomspace(0.1, 1000, 500)).diff[::-1])
    low, high = infer(effect, 0.05, mixture_for(np.array(85.0), 85, 0.05)).diff
    assert high - low == pytest.approx(widths.min(), rel=1e-3)


def test_an_overwhelming_effect_has_a_p_of_zero_at_any_look():
    effect = effect_of(np.tile(CONTROL, 100), np.tile(TREATMENT, 100) + 1e4)
    assert infer(effect, 0.05).p_value == infer(effect, 0.05, np.array(2.0)).p_value == 0
