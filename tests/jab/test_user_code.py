import pytest

from tests.jab.projects import lay
from truelift.cancelling import Terminated
from truelift.errors import TrueliftError
from truelift.jab.user_code import load_function


def test_each_load_gets_its_own_neighbours_as_they_are_now(tmp_path):
    for folder, size in (("first", "1"), ("second", "2"), ("second", "300")):
        files = {"own.py": "from shelf import SIZE\ndef size(): return SIZE", "shelf.py": f"SIZE = {size}"}
        assert load_function("own.py:size", [lay(tmp_path / folder, files)])() == int(size)


def test_a_signal_is_not_taken_for_the_users_error(tmp_path):
    lay(tmp_path, {"own.py": "def call(then): then()"})

    def receive_signal():
        raise Terminated(143)

    with pytest.raises(Terminated):
        load_function("own.py:call", [tmp_path])(then=receive_signal)


def test_a_stones_name_cannot_be_a_path(tmp_path):
    lay(tmp_path, {"own.py": "globals()['../state'] = lambda table: table"})
    with pytest.raises(TrueliftError, match="should have the form"):
        load_function("own.py:../state", [tmp_path])
