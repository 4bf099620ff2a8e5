"""What an analysis asks of a warehouse: few scans, only of the days that it needs, and nothing in a dry run."""

import json
import re
from collections import Counter
from pathlib import Path

import pyarrow.parquet
import pytest
from typer.testing import CliRunner

import truelift
from tests import messy, warehouses
from tests.agreement import differences
from truelift.cli import app
from truelift.workflows.analyze import rehearse, subject_of


def in_trino(address, sql):
    return warehouses.trino(sql, schema=address.rpartition("/")[2])


def scans(spec, address):
    """By table, in the plans of the statements that measure."""
    steps = rehearse(subject_of(spec, {"warehouse": address})).would_run
    heavy = [step.sql for step in steps if step.purpose.startswith(("Measuring", "Ranking"))]
    plans = "".join(in_trino(address, f"EXPLAIN {sql}")[0][0] for sql in heavy)
    return Counter(re.findall(r"table = hive:\w+:([a-z]+)", plans))


def test_scans_do_not_grow_with_metrics_arms_or_segments(shop, address_of):
    address, few = address_of("trino"), messy.some("revenue", "d1")
    small = scans(messy.write_spec(shop, {"metrics": few, "segments": ["country"]}), address)
    many = {f"{name}{days}": metric | {"window": f"{days}d"} for name, metric in few.items() for days in range(1, 6)}
    changes = {"metrics": many, "segments": ["country", "viewport", "city"], "lookback": "7d"}
    changes["split"] = dict.fromkeys(["control", *"abcdefg"], 1)
    assert scans(messy.write_spec(shop, changes), address) == small
    assert (small["orders"], small["loads"], small["exposures"]) == (1, 1, 3)


def test_caps_and_quantiles_cost_a_fixed_number_of_scans(shop, address_of):
    def with_each(count):
        shares = [0.9 + number / 100 for number in range(count)]
        metrics = {f"cap {q}": messy.EVERY_KIND["capped"] | {"cap": q} for q in shares}
        metrics |= {f"quantile {q}": messy.EVERY_KIND["load_p90"] | {"q": q} for q in shares}
        return scans(messy.write_spec(shop, {"metrics": metrics}), address_of("trino"))

    one = with_each(1)
    assert with_each(4) == one
    assert max(one["orders"], one["loads"]) <= 5


@pytest.mark.parametrize("as_of", ["2026-03-19", None])
@pytest.mark.parametrize("key", ["time", "partition"])
def test_partitions_outside_the_dates_are_never_opened(key, as_of, shop, address_of):
    """They hold files that cannot be read."""
    address, table = address_of("trino"), f"by_day_{key}_{bool(as_of)}".lower()
    place = Path(warehouses.server_state()["folder"], "tables", address.rpartition("/")[2], table)
    orders = messy.tables()["orders"].select(["user_id", "amount", "ordered_at", "ordered_on"])
    pyarrow.parquet.write_to_dataset(orders, place, partition_cols=["ordered_on"])
    for day in ("2025-12-01", "2026-06-01"):
        (place / f"ordered_on={day}").mkdir()
        (place / f"ordered_on={day}" / "rows.parquet").write_text("not Parquet")
    columns = "user_id BIGINT, amount DECIMAL(6, 2), ordered_at TIMESTAMP(6), ordered_on DATE"
    properties = f"format = 'PARQUET', external_location = '{place.as_uri()}', partitioned_by = ARRAY['ordered_on']"
    in_trino(address, f"CREATE TABLE {table} ({columns}) WITH ({properties})")
    in_trino(address, f"CALL system.sync_partition_metadata('{address.rpartition('/')[2]}', '{table}', 'ADD')")

    def spec(name):
        source = {"table": name, "unit": "user_id", "time": "ordered_at"} | {key: "ordered_on"}
        return messy.write_spec(shop, {"sources": {"orders": source}, "as_of": as_of, "end": "2026-03-08"})

    with pytest.raises(Exception, match="Parquet"):
        in_trino(address, f"SELECT SUM(amount) FROM {table}")
    expected = truelift.analyze(spec("orders.parquet"))
    assert differences(expected, truelift.analyze(spec(table), warehouse=address)) == []


@pytest.mark.parametrize("case", ["every kind", "no dates", "one table", "totals", "ramp"])
@pytest.mark.parametrize("engine", ["duckdb", "postgres"])
def test_a_dry_run_prints_sql_that_runs_and_runs_none_of_it(engine, case, shop, address_of, tmp_path):
    spec, address = messy.write_spec(shop, messy.CHANGES[case]), address_of(engine)
    arguments = ["analyze", str(spec), "--warehouse", address, "--dry-run", "--out", str(tmp_path / "out")]
    script = CliRunner().invoke(app, arguments).stdout
    document = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert not (tmp_path / "out").exists()
    assert not any("GROUP BY" in step["sql"] for step in document["ran"] if engine == "postgres")
    assert any(step["purpose"].startswith(("Measuring", "Reading the totals")) for step in document["would_run"])
    if engine == "postgres":
        with warehouses.postgres(address.rpartition("/")[2]) as connection:
            answers = list(connection.execute(script.encode()).results())
        assert len(answers) == len(document["ran"]) + len(document["would_run"])


def test_postgres_finds_a_cap_once_even_with_no_statistics(shop, address_of):
    spec = messy.write_spec(shop, messy.CHANGES["spammers capped"] | {"metrics": messy.some("capped")})
    address = address_of("postgres")
    sql = rehearse(subject_of(spec, {"warehouse": address})).would_run[-1].sql
    with warehouses.postgres(address.rpartition("/")[2]) as connection:
        steps = {line.strip() for (line,) in connection.execute(f"EXPLAIN {sql}".encode())}
    assert {"CTE caps", "CTE largest"} <= steps
