import gc

import pytest

from truelift.collector import uncollected


def test_the_collector_is_left_as_it_was_found():
    with pytest.raises(KeyError), uncollected():
        with uncollected():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
