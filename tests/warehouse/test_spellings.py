"""Ids, times and numbers that are stored oddly give the clean table's answer on every engine, or a refusal."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import truelift
from tests import messy
from tests.agreement import differences
from tests.warehouses import REMOTE

UNITS, FIRST_ID = 400, 1_700_000_000_000_000
SEEN = pd.Timestamp("2026-07-01 12:00") + pd.to_timedelta(np.arange(UNITS) % 7, "D")


def tables():
    ids, random = FIRST_ID + np.arange(UNITS), np.random.default_rng(0)
    buyers = np.flatnonzero(random.random(UNITS) < 0.5)
    at, rare = SEEN[buyers] + pd.Timedelta(hours=1), np.arange(len(buyers)) % 10 == 9
    in_utc = (at - pd.Timedelta(minutes=30)).tz_localize("Europe/Paris").tz_convert("UTC").as_unit("us")
    seconds = in_utc.as_unit("s").asi8
    orders = {
        "id": ids[buyers],
        "float_id": ids[buyers].astype(float),
        "rounded_id": ids[buyers] * 100.0,
        "decimal_id": pa.array([Decimal(int(one)) for one in ids[buyers]], pa.decimal128(20, 2)),
        "text_id": [f"{one}.0" if one % 3 else str(one) for one in ids[buyers]],
        "ts": at.as_unit("us"),
        "zoned": in_utc,
        "hour": at.strftime("%Y%m%d%H").astype(int),
        "mixed_epoch": np.where(rare, seconds * 1000, seconds),
        "mixed_text": np.where(rare, at.strftime("%m/%d/%Y %H:%M"), at.strftime("%Y-%m-%d %H:%M:%S")),
        "amount": np.where(rare, np.inf, 1.0),
    }
    seen = {"id": ids, "arm": ["control", "b"] * (UNITS // 2), "ts": SEEN.as_unit("us")}
    seen |= {
        "test": ["ours", " ours ", "ours", "ours"] * (UNITS // 4),
        "device": ["iOS", "iOS", "IOS", " ios", "Smart TV", "Smart TV", "smart  tv", "Smart TV"] * (UNITS // 8),
        "liked": random.choice(["true", "false"], UNITS),
    }
    return {"seen": pa.table(seen), "orders": pa.table(orders)}


@pytest.fixture(scope="module", params=["files", *REMOTE])
def analyze(request, load, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    messy.write_files(folder, tables())
    address = None if request.param == "files" else load(request.param, tables(), folder)

    def run(source, changes=None, *, on_files=False):
        exposures = {"table": "seen.parquet", "unit": "id", "variant": "arm", "time": "ts", "experiment": "test"}
        spec = messy.ONE_TABLE | {
            "exposures": exposures,
            "timezone": "CET",
            "window": "2h",
            "as_of": "2026-07-20",
            "sources": {"orders": {"table": "orders.parquet", "unit": "id", "time": "ts"} | source},
            "metrics": messy.some("conversion"),
        }
        return truelift.analyze(
            messy.write_spec(folder, spec | (changes or {})), warehouse=None if on_files else address
        )

    return run


@pytest.mark.parametrize(
    "source",
    [
        *({"unit": name} for name in ("float_id", "decimal_id", "text_id")),
        *({"time": name} for name in ("zoned", "hour")),
        {"partition": "hour"},
    ],
    ids=str,
)
def test_the_clean_answer(source, analyze):
    clean = analyze({}, on_files=True)
    assert sum(clean.arms.values()) == UNITS
    assert clean.overall[0].control.value > 0.4
    assert differences(clean, analyze(source)) == []


def test_spellings_of_a_segment_are_one(analyze):
    rows = analyze({}, {"segments": ["device"]}).in_segments("conversion", "device")
    assert {row.segment["device"]: row.control.n + row.treatment.n for row in rows} == {"iOS": 200, "Smart TV": 200}


def test_a_column_of_true_and_false_as_text_is_a_metric(analyze):
    assert [name.lower() for name in analyze({}, {"metrics": None}).metrics] == ["liked"]


@pytest.mark.parametrize(
    ("source", "changes", "column"),
    [
        ({"time": "mixed_epoch"}, {}, "mixed_epoch"),
        ({"time": "mixed_text"}, {}, "mixed_text"),
        ({"unit": "rounded_id"}, {}, "rounded_id"),
        ({}, {"metrics": {"capped": messy.EVERY_KIND["capped"] | {"cap": 0.5}}}, "amount"),
    ],
)
def test_a_refusal_that_names_the_column(source, changes, column, analyze):
    with pytest.raises(truelift.TrueliftError, match=f"(?i)column '?{column}"):
        analyze(source, changes)
