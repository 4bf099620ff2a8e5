"""Under a limit on memory, an analysis spills to disk, and says so when that is full."""

import resource
import subprocess
import sys

import duckdb
import numpy as np
import pytest
import yaml

import truelift
from truelift.errors import TrueliftError
from truelift.simulate.tables import write_table
from truelift.warehouse.embedded import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")

GIGABYTE, UNITS = 10**9, 1000
REPORT_THE_SETTINGS = """
import os
from truelift.warehouse.embedded.memory import connect_within_limits
os.cpu_count = lambda: 64
connection = connect_within_limits({})
settings = "SELECT parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
print(*connection.execute(settings).fetchall()[0])
"""


@pytest.fixture(scope="module")
def times():
    return np.random.default_rng(1).lognormal(6, 1, 1_500_000)


@pytest.fixture(scope="module")
def spec(times, tmp_path_factory):
    """All events but every thousandth are control's."""
    folder, ids = tmp_path_factory.mktemp("large"), np.arange(UNITS)
    write_table({"id": ids, "arm": (ids == 0).astype(int)}, folder / "exposures.parquet")
    write_table({"id": np.arange(len(times)) % UNITS, "ms": times}, folder / "loads.parquet")
    document = {
        "exposures": {"table": "exposures.parquet", "unit": "id", "variant": "arm"},
        "control": "0",
        "sources": {"loads": {"table": "loads.parquet", "unit": "id"}},
        "metrics": {"p90": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.9}},
    }
    (folder / "experiment.yaml").write_text(yaml.safe_dump(document))
    return folder / "experiment.yaml"


@pytest.fixture
def small_job(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "400")


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_ulimit_bounds_the_memory_and_the_threads(limit):
    command = [sys.executable, "-c", REPORT_THE_SETTINGS]
    output = subprocess.check_output(command, preexec_fn=lambda: resource.setrlimit(limit, (2 * GIGABYTE,) * 2))
    allowed, threads = map(int, output.split())
    assert 0.3 * GIGABYTE < allowed < GIGABYTE
    assert 0 < threads <= 2


def test_a_ulimit_too_low_to_start_under_is_refused(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (GIGABYTE // 5,) * 2)
    with pytest.raises(TrueliftError, match="too little memory to start"):
        memory.connect_within_limits({})


def test_a_quantile_of_more_values_than_fit_in_memory_is_exact(spec, times, small_job):
    [row] = truelift.analyze(spec).overall
    assert row.control.value == pytest.approx(np.quantile(times[np.arange(len(times)) % UNITS > 0], 0.9), rel=1e-12)


def test_a_full_temporary_disk_gives_one_message(spec, small_job):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, before[1]))
    try:
        with pytest.raises(
            TrueliftError, match=r"^The data does not fit in memory, and the temporary folder .* TMPDIR"
        ):
            truelift.analyze(spec)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("disk", "query", "message"),
    [
        ("1MB", "CREATE TEMP TABLE numbers AS FROM range(10000000)", "is full"),
        ("1GB", "SELECT list(range) FROM range(10000000)", "too little memory"),
    ],
)
def test_duckdbs_own_refusals_are_told_apart(disk, query, message, tmp_path):
    config = {"memory_limit": "20MB", "temp_directory": str(tmp_path), "threads": 1}
    with duckdb.connect(config=config) as connection, pytest.raises(duckdb.OutOfMemoryException) as refusal:
        connection.execute(f"SET max_temp_directory_size = '{disk}'; {query}")
    assert message in str(memory.shortage(refusal.value))
