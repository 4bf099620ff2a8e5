"""Changing `warehouse:` is all it takes: every engine gives the files' results."""

import pytest

import truelift
from tests import messy
from tests.agreement import differences
from tests.warehouses import REMOTE

ENGINES = ("duckdb", *REMOTE)


@pytest.mark.parametrize("case", messy.CHANGES)
@pytest.mark.parametrize("engine", ENGINES)
def test_edge_cases(engine, case, shop, address_of):
    spec = messy.write_spec(shop, messy.CHANGES[case])
    assert differences(truelift.analyze(spec), truelift.analyze(spec, warehouse=address_of(engine))) == []
