import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

from truelift.stats.multiple import adjust

METHODS = pytest.mark.parametrize(("method", "theirs"), [("holm", "holm"), ("benjamini_hochberg", "fdr_bh")])


@METHODS
def test_each_row_is_a_family(method, theirs):
    p_values = (np.random.default_rng(0).random((6, 12)) ** 3).round(2)  # with ties and zeros
    assert_allclose(adjust(p_values, method), [multipletests(row, method=theirs)[1] for row in p_values], rtol=1e-9)


@METHODS
def test_a_missing_p_value_is_no_test(method, theirs):
    adjusted = adjust(np.array([0.04, np.nan, 0.01, 0.03, np.nan]), method)
    assert np.isnan(adjusted[[1, 4]]).all()
    assert_allclose(adjusted[[0, 2, 3]], multipletests([0.04, 0.01, 0.03], method=theirs)[1], rtol=1e-9)


def test_an_empty_family():
    assert adjust(np.array([]), "holm").shape == (0,)
