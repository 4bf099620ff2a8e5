import math

import pytest

from truelift.errors import TrueliftError
from truelift.jab.runner.answer import Answer


@pytest.mark.parametrize("written", [0.5, "0.5", [0.5], {"value": 0.5, "se": 9}, {"estimate": 0.5}])
def test_a_number_is_read_as_languages_write_it(written):
    assert Answer.of({"estimates": {"a": written}}).estimate("a") == 0.5


@pytest.mark.parametrize("written", [None, "NA", True, [1, 2], {"se": 1}, 10**400])
def test_anything_else_is_not_a_number(written):
    assert math.isnan(Answer.of({"estimates": {"a": written}}).estimate("a"))


@pytest.mark.parametrize("result", [[], {}, {"estimates": [1]}, {"estimates": {}, "intervals": [1, 2]}])
def test_a_result_of_another_shape_is_refused(result):
    with pytest.raises(TrueliftError, match="should"):
        Answer.of(result)
