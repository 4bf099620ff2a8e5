"""Inputs unlike the simulator's, as people export them: `python -m benchmarks.speed.unlike_data FOLDER`.

All are CSV with text ids. The folder gets `small`, `wide` and `year`, each with an experiment.yaml.
"""

import sys
from pathlib import Path

import duckdb
import yaml

_ID = "md5(CAST({0} AS TEXT))::UUID"
_SEGMENT_SIZES = {"plan": 2, "device": 3, "channel": 5, "age_band": 8, "region": 12, "country": 30}
# Hashes stand in for random draws, so that the files are the same whatever the number of threads.
_DRAW = "CREATE MACRO draw(row, salt) AS (hash(md5_number(row || '/' || salt)) % 1000000 + 0.5) / 1000000"
_METRIC_SHAPES = ("CAST({0} < 0.2 AS INT)", "CAST(floor(-3 * ln({0})) AS INT)", "round(5 / sqrt({0}), 2)")


def write_table(folder: Path, units: int, metrics: int, arms: int, segments: int) -> None:
    sizes = dict(list(_SEGMENT_SIZES.items())[:segments])
    columns = {"user_id": _ID.format("i"), "variant": _label("arm", arms)}
    columns |= {name: _label(name, size) for name, size in sizes.items()}
    values = {f"metric_{k}": _METRIC_SHAPES[k % 3].format(f"draw(i, {k})") for k in range(metrics)}
    _write_csv(folder / "units.csv", columns | values, units)
    _write_spec(
        folder,
        exposures={"table": "units.csv", "unit": "user_id", "variant": "variant"},
        metrics={name: {"value": name} for name in values},
        primary=["metric_0"],
        segments=list(sizes),
    )


def write_year(folder: Path, units: int) -> None:
    """A year of enrolment, and ten orders a unit around its exposure."""
    exposed = "TIMESTAMP '2025-01-01' + to_seconds(CAST(draw({0}, 'time') * 365 * 86400 AS BIGINT))"
    exposures = {"user_id": _ID.format("i"), "variant": _label("arm", 2), "exposed_at": exposed.format("i")}
    _write_csv(folder / "exposures.csv", exposures | {"device": _label("device", 3)}, units)
    buyer = f"CAST(floor(draw(i, 'buyer') * {units}) AS BIGINT)"
    orders = {
        "user_id": _ID.format(buyer),
        "ordered_at": f"{exposed.format(buyer)} + to_seconds(CAST((draw(i, 'lag') - 0.5) * 28 * 86400 AS BIGINT))",
        "amount": _METRIC_SHAPES[2].format("draw(i, 'amount')"),
    }
    _write_csv(folder / "orders.csv", orders, 10 * units)
    _write_spec(
        folder,
        exposures={"table": "exposures.csv", "unit": "user_id", "variant": "variant", "time": "exposed_at"},
        window="7d",
        lookback="14d",
        sources={"orders": {"table": "orders.csv", "unit": "user_id", "time": "ordered_at"}},
        metrics={
            "conversion": {"kind": "proportion", "source": "orders"},
            "revenue": {"kind": "mean", "source": "orders", "value": "amount", "cap": 0.999},
            "order_p90": {"kind": "quantile", "source": "orders", "value": "amount", "q": 0.9},
        },
        segments=["device"],
    )


def _label(name: str, values: int) -> str:
    return f"'{name}_' || CAST(floor(draw(i, '{name}') * {values}) AS INT)"


def _write_csv(path: Path, columns: dict[str, str], rows: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    select = ", ".join(f"{expression} AS {name}" for name, expression in columns.items())
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false").execute(_DRAW)
        connection.sql(f"SELECT {select} FROM range({rows}) AS numbers(i)").write_csv(str(path))


def _write_spec(folder: Path, **keys: object) -> None:
    (folder / "experiment.yaml").write_text(yaml.safe_dump({"id": folder.name, "control": "arm_0"} | keys))


if __name__ == "__main__":
    root = Path(sys.argv[1])
    write_table(root / "small", 2_000, metrics=4, arms=2, segments=1)
    write_table(root / "wide", 100_000, metrics=200, arms=10, segments=6)
    write_year(root / "year", 300_000)
