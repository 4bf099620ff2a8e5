import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from tests.stats.samples import effect_of
from truelift.stats.frequentist import infer
from truelift.stats.skew import Skew

STATISTICS = np.linspace(-40, 40, 1601)


@pytest.mark.parametrize("pooled_ratio", [0.05, 1.0, 3.0, 500.0])
@pytest.mark.parametrize("skew", [-6.0, -0.4, 0.0, 0.01, 0.75, 2.0])
def test_the_transform_rises_with_no_jump_and_can_be_undone(skew, pooled_ratio):
    transform = Skew(np.array(skew), np.array(pooled_ratio))
    scores = transform.removed(STATISTICS)
    assert (np.diff(scores) > 0).all()
    assert_allclose(transform.restored(scores), STATISTICS, atol=1e-7)
    assert np.ptp(transform.restored(np.array([-1e-9, 1e-9]))) < 1e-7


def test_without_skew_unequal_variances_change_nothing():
    assert_allclose(Skew(np.array(0.0), np.array(4.0)).removed(STATISTICS), STATISTICS)


def test_the_short_tail_is_halls_transform_with_the_pooled_skew():
    random = np.random.default_rng(0)
    control, treatment = random.exponential(1, 400), random.exponential(1.5, 40)
    residuals = np.hstack([control - control.mean(), treatment - treatment.mean()])
    g = np.mean(residuals**3) * (1 / 40**2 - 1 / 400**2) / (residuals.var(ddof=2) * (1 / 400 + 1 / 40)) ** 1.5
    welch = stats.ttest_ind(treatment, control, equal_var=False)
    t = welch.statistic
    expected = 2 * stats.t.sf(t + g * t**2 / 3 + g**2 * t**3 / 27 + g / 6, welch.df)
    assert infer(effect_of(control, treatment), 0.05).p_value == pytest.approx(expected, rel=1e-9)
