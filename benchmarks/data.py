"""Simulated inputs for the speed benchmarks: `python -m benchmarks.data FOLDER units|logs N`."""

import sys
from pathlib import Path

import numpy as np

from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.simulate.tables import write_table

ARMS = {"control": Treatment(), "a": Treatment(conversion=0.02), "b": Treatment()}
METRICS = ["converted", "orders", "revenue", "sessions", "clicks", "minutes", "returned", "score"]
RATIOS = {"order_value": ("revenue", "orders"), "click_rate": ("clicks", "sessions")}
SEGMENTS = ["viewport", "country"]


def write_units(folder: Path, units: int) -> None:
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
    write_table(table, folder / "units.parquet")


def write_logs(folder: Path, exposures: int) -> None:
    """Ten events for each exposure row."""
    shop = Shop(round(exposures / 1.2), ARMS, loads=12, repeats=0.2)
    logs = Visitors(shop, seed=1).logs()
    write_table(logs["exposures"], folder / "exposures.parquet")
    write_table(logs["loads"], folder / "events.parquet")


if __name__ == "__main__":
    {"units": write_units, "logs": write_logs}[sys.argv[2]](Path(sys.argv[1]), int(sys.argv[3]))
