from functools import cache

import pytest

from tests import messy, warehouses


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """A folder with the messy experiment's tables as files."""
    folder = tmp_path_factory.mktemp("shop")
    warehouses.write_files(messy.tables(), folder)
    return folder


@pytest.fixture(scope="session")
def address_of(load, shop):
    """The address of an engine that holds the same tables."""
    return cache(lambda engine: load(engine, messy.tables(), shop))
