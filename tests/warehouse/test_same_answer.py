"""Changing `warehouse:` is all it takes: every engine gives the files' results."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import truelift
from tests import messy
from tests.agreement import differences
from tests.warehouses import REMOTE
from truelift.workflows.demo import write_project

ENGINES = ("duckdb", *REMOTE)


@pytest.mark.parametrize("case", messy.CHANGES)
@pytest.mark.parametrize("engine", ENGINES)
def test_edge_cases(engine, case, shop, address_of):
    spec = messy.write_spec(shop, messy.CHANGES[case])
    assert differences(truelift.analyze(spec), truelift.analyze(spec, warehouse=address_of(engine))) == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    spec = write_project(tmp_path_factory.mktemp("demo"))
    files = [path for path in spec.parent.iterdir() if path.suffix in (".csv", ".parquet")]
    return spec, {path.stem: duckdb.sql(f"FROM '{path}'").to_arrow_table() for path in files}, truelift.analyze(spec)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_demo(engine, demo, load, tmp_path):
    spec, tables, from_files = demo
    assert differences(from_files, truelift.analyze(spec, warehouse=load(engine, tables, tmp_path))) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_the_hours_that_a_change_of_clocks_skips_and_repeats(engine, load, tmp_path):
    """Each unit's events lie half an hour apart, around the end of a window of one day."""
    nights = np.repeat(np.array(["2025-03-08", "2025-11-01"], "datetime64[us]"), 24)
    exposed = nights + np.tile(np.arange(24), 2) * np.timedelta64(10, "m")
    times = np.repeat(nights + np.timedelta64(1, "D"), 10) + np.tile(np.arange(10), 48) * np.timedelta64(30, "m")
    tables = {
        "seen": pa.table({"id": np.arange(48), "arm": ["control", "b"] * 24, "ts": exposed}),
        "clicks": pa.table({"id": np.repeat(np.arange(48), 10), "ts": times}),
    }
    changes = messy.ONE_TABLE | {
        "timezone": "America/New_York",
        "as_of": "2025-12-01",
        "exposures": {"table": "seen.parquet", "unit": "id", "variant": "arm", "time": "ts"},
        "sources": {"clicks": {"table": "clicks.parquet", "unit": "id", "time": "ts"}},
        "metrics": {"clicks": {"kind": "mean", "source": "clicks", "window": "1d"}},
    }
    messy.write_files(tmp_path, tables)
    spec = messy.write_spec(tmp_path, changes)
    assert differences(truelift.analyze(spec), truelift.analyze(spec, warehouse=load(engine, tables, tmp_path))) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metrics": {"score": {"value": "score"}}}, "could mean zero or unknown"),
        ({"metrics": {"score": {"value": "scor"}}}, "(?i)Did you mean 'score'"),
        ({"metrics": {"age": {"value": "age", "kind": "proportion", "missing": "drop"}}}, "other than 0 and 1"),
        ({"metrics": {"place": {"value": "country", "missing": "drop"}}}, "(?i)column '?country"),
        ({"id": "our"}, "Did you mean 'ours'"),
        ({"control": "ctrl", "split": None}, "not an arm in the data"),
        ({"start": "2020-01-01", "end": "2020-01-02"}, "no rows within"),
        ({"units": {"table": "nobody.parquet", "unit": "id"}}, "nobody"),
        ({"units": {"table": "padded.parquet", "unit": "id"}}, "leading zeros"),
    ],
)
@pytest.mark.parametrize("engine", ENGINES)
def test_bad_input_is_refused_alike(engine, changes, message, shop, address_of):
    with pytest.raises(truelift.TrueliftError, match=message):
        truelift.analyze(messy.write_spec(shop, changes), warehouse=address_of(engine))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_repeated_address_is_noticed_with_no_unit_named(engine, load, tmp_path):
    emails = [f"{n}@example.com" for n in [*range(97), 0, 1, 2]] + ["", "", None, None]
    tables = {"seen": pa.table({"email": emails, "arm": ["control", "b"] * 52, "paid": np.arange(104.0)})}
    results = truelift.analyze("seen", variant="arm", control="control", warehouse=load(engine, tables, tmp_path))
    assert {check.id: check.values for check in results.checks}["duplicates"] == {"repeats_in_first_rows": 3}
