import numpy as np
import pytest
from numpy.testing import assert_allclose

from truelift.stats.moments import Moments

VALUES = np.random.default_rng(0).lognormal(size=(200, 3)) @ np.triu(np.ones((3, 3)))


def assert_moments_of(moments, values):
    centred = values - values.mean(0)
    assert moments.n == len(values)
    assert_allclose(moments.mean, values.mean(0), rtol=1e-9)
    assert_allclose(moments.covariance, np.cov(values.T, ddof=0), rtol=1e-9)
    if moments.third is not None:
        assert_allclose(moments.third, np.einsum("ui,uj,uk->ijk", centred, centred, centred) / len(values), rtol=1e-9)


def groups(*parts):
    return Moments.concatenate([Moments.of(part[None]) for part in parts])


def test_moments_of_values():
    assert_moments_of(Moments.of(VALUES), VALUES)


def test_no_values_give_zeros():
    empty = Moments.of(VALUES[:0])
    assert not any(np.any(part) for part in (empty.n, empty.mean, empty.covariance, empty.third))


@pytest.mark.parametrize("cuts", [[100], [1, 2, 199], [0, 50, 50, 200], list(range(1, 200))])
def test_pooling_equals_the_moments_of_all_values(cuts):
    assert_moments_of(groups(*np.split(VALUES, cuts)).pool(0), VALUES)


def test_pooling_one_axis_of_several():
    blocks = VALUES.reshape(2, 4, 25, 3)
    assert_moments_of(Moments.of(blocks).pool(1)[1], VALUES[100:])
    assert_moments_of(Moments.of(blocks).pool(0)[3], blocks[:, 3].reshape(-1, 3))


def test_a_constant_stays_exactly_constant():
    pooled = groups(np.full((7, 1), 0.1), np.full((3, 1), 0.1), np.empty((0, 1))).pool(0)
    assert (pooled.mean[0], pooled.covariance[0, 0], pooled.third[0, 0, 0]) == (0.1, 0, 0)


def test_a_huge_mean_leaves_the_spread_alone():
    pooled, plain = groups(*np.split(VALUES + 1e9, [30, 90])).pool(0), Moments.of(VALUES)
    assert_allclose(pooled.covariance, plain.covariance, rtol=1e-6)
    assert_allclose(pooled.third, plain.third, rtol=1e-6)


def test_without_takes_units_out_of_their_own_groups():
    rest = groups(VALUES[:120], VALUES[120:]).without(np.array([0, 0, 1]), VALUES[[0, 1, 199]])
    assert_moments_of(rest[0], VALUES[2:120])
    assert_moments_of(rest[1], VALUES[120:199])


def test_take_reads_minus_one_as_an_empty_group():
    taken = groups(*np.split(VALUES, [50, 120])).take(np.array([[0, 1], [1, -1]])).pool(1)
    assert_moments_of(taken[0], VALUES[:120])
    assert_moments_of(taken[1], VALUES[50:120])


def test_projection_equals_the_moments_of_the_combinations():
    weights = np.array([[1.0, -2.0, 0.5], [0.0, 3.0, 1.0]])
    assert_moments_of(Moments.of(VALUES).project(weights), VALUES @ weights.T)
