"""Simulated inputs for the speed benchmarks: `python -m benchmarks.speed.data FOLDER KIND N`."""

import sys
from functools import partial
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.harness import run
from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.simulate.tables import write_table

ARMS = {"control": Treatment(), "a": Treatment(conversion=0.02), "b": Treatment()}
METRICS = ["converted", "orders", "revenue", "sessions", "clicks", "minutes", "returned", "score"]
RATIOS = {"order_value": ("revenue", "orders"), "click_rate": ("clicks", "sessions")}
SEGMENTS = ["viewport", "country"]


def prepared(root: Path, kind: str, size: int) -> Path:
    """The folder of one input. It is made once, in another process, whose memory the timed ones do not inherit."""
    folder = root / f"{kind}-{size}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        draft.mkdir(parents=True, exist_ok=True)
        run([sys.executable, "-m", "benchmarks.speed.data", draft, kind, size])
        draft.rename(folder)
    return folder


def write_units(folder: Path, units: int, suffix: str = ".parquet") -> None:
    """One row a unit: eight metrics, each with its value before the experiment."""
    table, random = Visitors(Shop(units, ARMS), seed=1).per_unit(), np.random.default_rng(2)
    table["past_converted"] = table["past_orders"] > 0
    activity = random.gamma(2, 2, units)
    for prefix in ("", "past_"):
        sessions = table[f"{prefix}sessions"] = random.poisson(activity)
        table[f"{prefix}clicks"] = random.poisson(0.3 * sessions)
        table[f"{prefix}minutes"] = (sessions * random.lognormal(1, 0.5, units)).round(1)
        table[f"{prefix}returned"] = sessions > 3
        table[f"{prefix}score"] = random.normal(activity, 3)
    write_table(table, folder / f"units{suffix}")


def write_logs(folder: Path, exposures: int, days: int = 28) -> None:
    """Ten events for each exposure row."""
    shop = Shop(round(exposures / 1.2), ARMS, days=days, loads=12, repeats=0.2)
    logs = Visitors(shop, seed=1).logs()
    write_table(logs["exposures"], folder / "exposures.parquet")
    write_table(logs["loads"], folder / "events.parquet")


def write_text_logs(folder: Path, exposures: int) -> None:
    """The same logs with UUIDs for ids, as Parquet and as CSV."""
    write_logs(folder, exposures)
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        for name in ("exposures", "events"):
            path, numbered = folder / f"{name}.parquet", folder / "numbered.parquet"
            rows = connection.read_parquet(str(path.rename(numbered)))
            rows.select("* REPLACE (md5(user_id::TEXT)::UUID::TEXT AS user_id)").write_parquet(str(path))
            connection.read_parquet(str(path)).write_csv(str(path.with_suffix(".csv")))
            numbered.unlink()


KINDS = {
    "units": write_units,
    "csv-units": partial(write_units, suffix=".csv"),
    "logs": write_logs,
    "long-logs": partial(write_logs, days=280),
    "text-logs": write_text_logs,
}

if __name__ == "__main__":
    KINDS[sys.argv[2]](Path(sys.argv[1]), int(sys.argv[3]))
