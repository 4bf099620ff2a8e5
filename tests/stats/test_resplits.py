import numpy as np
import pytest
from scipy import stats

from truelift.stats.moments import Moments
from truelift.stats.resplits import Sums, deal, independent_splits, rate_bounds


def dealt_moments(values, chosen):
    """`values` is [group, unit, variable]."""
    sums = Sums(Moments.of(values[:, None]))
    return sums.moments(sums.columns[chosen].sum(0))[0]


@pytest.mark.parametrize("mean", [0, 1e9])
def test_totals_give_the_moments_of_the_chosen_units(mean):
    values = mean + np.random.default_rng(1).lognormal(size=(40, 7, 3))
    found, own = dealt_moments(values, slice(5, 20)), values[5:20].reshape(-1, 3)
    centred = own - own.mean(0)
    assert found.n == len(own)
    np.testing.assert_allclose(found.mean, own.mean(0), rtol=1e-12)
    np.testing.assert_allclose(found.covariance, np.cov(own.T, ddof=0), atol=1e-6)
    np.testing.assert_allclose(found.third, np.einsum("ni,nj,nk->ijk", *[centred] * 3) / len(own), atol=1e-5)


@pytest.mark.parametrize("usual", [0, 0.1])
def test_an_arm_with_no_events_is_exactly_constant(usual):
    values = np.full((30, 5, 1), float(usual))
    values[0, 0] = 7.3
    found = dealt_moments(values, slice(3, 9))
    assert (found.mean[0], found.covariance[0, 0]) == (usual, 0)


def test_each_arm_gets_its_share_of_the_occupied_groups():
    occupied = np.arange(25) % 5 > 0
    arms = deal(occupied, np.array([0.7, 0, 0.3]), 4000, np.random.default_rng(1))
    assert (arms[:, ~occupied] == -1).all()
    assert {tuple(np.bincount(row)) for row in arms[:, occupied]} == {(14, 0, 6)}
    assert (arms[:, occupied] == 2).mean(0) == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("hits", [0, 1, 53, 1000])
def test_the_interval_matches_scipy(hits):
    assert rate_bounds(hits / 1000, 1000) == pytest.approx(stats.binomtest(hits, 1000).proportion_ci(), rel=1e-9)


def test_the_worth_of_the_splits_allows_for_the_luck_of_one_grouping():
    groups, z = 500, stats.norm.isf(0.025)
    rates = 2 * stats.norm.sf(z / np.sqrt(np.random.default_rng(1).chisquare(groups, 20_000) / groups))
    assert 0.05 * 0.95 / independent_splits(10**9, groups, 10**9, 0.05) == pytest.approx(rates.var(), rel=0.05)
    assert independent_splits(1000, groups, groups, 0.05) == pytest.approx(1000)
