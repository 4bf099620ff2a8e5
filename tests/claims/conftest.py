import pytest

from tests.claims.experiments import analyzed


@pytest.fixture(scope="session")
def two_arms(tmp_path_factory):
    return analyzed(tmp_path_factory.mktemp("two_arms"), "one_page")


@pytest.fixture(scope="session")
def three_arms(tmp_path_factory):
    return analyzed(tmp_path_factory.mktemp("three_arms"), "one_page", "wizard")
