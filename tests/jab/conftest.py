import pytest

from tests.jab.projects import PATH


@pytest.fixture(autouse=True)
def _own_python_first(monkeypatch):
    monkeypatch.setenv("PATH", PATH)
