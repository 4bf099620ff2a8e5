"""What must hold on any data."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.stats import test_quantiles
from tests.stats.samples import MEAN, RATIO, effect_of, periods
from truelift.stats.effects import Layout
from truelift.stats.frequentist import infer

quick = settings(derandomize=True, database=None, deadline=None, max_examples=300)

SHAPES = {
    "normal": lambda random, n: random.normal(1, 1, n),
    "around zero": lambda random, n: random.normal(0, 1, n),
    "negative": lambda random, n: -random.lognormal(0, 1, n),
    "flags": lambda random, n: (random.random(n) < 0.2) * 1.0,
    "revenue": lambda random, n: (random.random(n) < 0.3) * random.lognormal(0, 1.5, n),
}
CUPED = Layout(covariates=(2,))
layouts = st.sampled_from([MEAN, RATIO, CUPED, Layout(denominator=1, covariates=(2,), cluster_size=1)])
alphas = st.sampled_from([1e-6, 0.01, 0.05, 0.2, 0.5])
mixtures = st.none() | st.floats(0.01, 1000).map(np.array)


@st.composite
def arms(draw):
    """Two arms, with columns for an outcome, a denominator and a covariate."""
    random, shape = np.random.default_rng(draw(st.integers(0, 9999))), SHAPES[draw(st.sampled_from(list(SHAPES)))]

    def arm(factor):
        n = draw(st.sampled_from([2, 3, 8, 30, 200]))
        outcome = shape(random, n) * factor
        return np.column_stack([outcome, random.integers(1, 6, n), outcome + random.normal(0, 1, n)])

    return arm(1), arm(draw(st.sampled_from([-1, 0, 0.3, 1, 1.5, 5])))


@st.composite
def effects(draw):
    control, treatment = draw(arms())
    if q := draw(st.sampled_from([None, None, 0.5, 0.9])):
        return test_quantiles.effect_of(*(test_quantiles.ranks(arm[:, 0], q) for arm in (control, treatment)))
    return effect_of(control, treatment, draw(layouts), textbook=draw(st.booleans()))


def excludes_zero(bounds):
    return bounds[0] > 0 or bounds[1] < 0


@settings(quick, max_examples=1500)
@given(effects(), alphas, mixtures)
def test_intervals_exclude_zero_exactly_when_p_is_under_alpha(effect, alpha, mixture):
    inference = infer(effect, alpha, mixture)
    assert excludes_zero(inference.diff) == (inference.p_value < alpha)
    if np.isfinite(effect.lift):
        assert excludes_zero(inference.lift) == (inference.p_value < alpha)


@quick
@given(effects(), alphas, mixtures)
def test_intervals_hold_their_estimates(effect, alpha, mixture):
    inference = infer(effect, alpha, mixture)
    for estimate, (low, high) in ((effect.diff, inference.diff), (effect.lift, inference.lift)):
        assert not (low > estimate or high < estimate)


@quick
@given(effects(), st.floats(0.01, 1000))
def test_an_early_look_never_says_more_than_a_final_one(effect, mixture):
    final, early = infer(effect, 0.05), infer(effect, 0.05, np.array(mixture))
    assume(np.isfinite(final.p_value))
    assert early.p_value >= final.p_value
    assert not (early.diff[0] > final.diff[0] or early.diff[1] < final.diff[1])


@quick
@given(arms(), layouts, st.sampled_from([1e-9, 0.37, 1e12]))
def test_the_unit_of_measure_does_not_matter(arms, layout, scale):
    plain, scaled = (infer(effect_of(*(arm * [by, 1, 1 / by] for arm in arms), layout), 0.05) for by in (1, scale))
    assert_allclose([scaled.p_value, *scaled.lift], [plain.p_value, *plain.lift], rtol=1e-6, atol=1e-9)
    assert_allclose(np.divide(scaled.diff, scale), plain.diff, rtol=1e-6, atol=1e-9)


@quick
@given(arms(), st.sampled_from([MEAN, CUPED]), st.sampled_from([-1024.0, 0.5, 1e6]))
def test_the_origin_does_not_matter(arms, layout, shift):
    plain, shifted = (infer(effect_of(*(arm + by for arm in arms), layout), 0.05) for by in (0, shift))
    assert_allclose([shifted.p_value, *shifted.diff], [plain.p_value, *plain.diff], rtol=1e-5, atol=1e-7)


@quick
@given(arms(), layouts, mixtures)
def test_swapping_the_arms_mirrors_the_result(arms, layout, mixture):
    plain, swapped = (infer(effect_of(*order, layout), 0.05, mixture) for order in (arms, arms[::-1]))
    assert_allclose([swapped.p_value, *swapped.diff], [plain.p_value, -plain.diff[1], -plain.diff[0]], rtol=1e-7)


@quick
@given(arms(), st.lists(st.integers(0, 200), max_size=6), st.randoms())
def test_groups_can_be_pooled_in_any_order(arms, cuts, random):
    parts = np.split(arms[0], sorted(cuts))
    random.shuffle(parts)
    whole, pooled = periods(arms[0])[0], periods(*parts).pool(0)
    for name in vars(whole):
        assert_allclose(getattr(pooled, name), getattr(whole, name), rtol=1e-9, atol=1e-10)


def test_a_treatment_of_zero_has_no_sure_lift_while_the_difference_is_unbounded():
    inference = infer(effect_of([0.9, 1.1], [0, 0], textbook=True), 1e-6)
    assert np.isnan([*inference.diff, *inference.lift]).all()
