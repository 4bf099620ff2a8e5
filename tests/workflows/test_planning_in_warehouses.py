"""`power` and `calibrate` give in every engine what they give on files."""

import numpy as np
import pyarrow as pa
import pytest
import yaml

import truelift
from tests import messy, warehouses

METRICS = {
    "spend": {"kind": "mean", "source": "orders", "value": "amount", "cap": 0.99},
    "orders": {"kind": "mean", "source": "orders"},
    "order_value": {"kind": "ratio", "numerator": "spend", "denominator": "orders"},
    "order_p90": {"kind": "quantile", "source": "orders", "value": "amount", "q": 0.9},
    "score": {"value": "score"},
    "median": {"kind": "quantile", "value": "score", "q": 0.5},
}
SPECS = {
    "experiment": {"exposures": {"unit": "user_id", "variant": "arm"}, "control": "a", "metrics": METRICS},
    "clusters with no arms": {"exposures": {"unit": "user_id"}, "cluster": "shop", "metrics": METRICS},
    "rows with no ids": {"exposures": {}, "metrics": {name: METRICS[name] for name in ("score", "median")}},
}


@pytest.fixture(scope="module")
def tables():
    random, users = np.random.default_rng(1), np.arange(1500)
    return {
        "users": pa.table(
            {
                "user_id": users,
                "arm": np.where(users % 4, "a", "b"),
                "shop": users // 9,
                "score": random.normal(size=1500),
            }
        ),
        "orders": pa.table({"user_id": random.choice(users, 3000), "amount": random.lognormal(size=3000)}),
    }


@pytest.fixture(scope="module", params=warehouses.REMOTE)
def address(request, load, tables, tmp_path_factory):
    return load(request.param, tables, tmp_path_factory.mktemp("tables"))


def written(spec, path, warehouse=None):
    suffix = "" if warehouse else ".parquet"
    exposures = spec["exposures"] | {"table": f"users{suffix}"}
    sources = {"orders": {"table": f"orders{suffix}", "unit": "user_id"}}
    path.write_text(yaml.safe_dump(spec | {"exposures": exposures, "sources": sources, "warehouse": warehouse}))
    return path


@pytest.mark.parametrize("name", SPECS)
def test_the_same_answers(name, address, tables, tmp_path):
    messy.write_files(tmp_path, tables)
    specs = written(SPECS[name], tmp_path / "remote.yaml", address), written(SPECS[name], tmp_path / "files.yaml")
    found, expected = ([row.diff for row in truelift.power(spec).metrics] for spec in specs)
    assert found == pytest.approx(expected, rel=1e-7)
    found, expected = ([row.false_better for row in truelift.calibrate(spec).metrics] for spec in specs)
    # With no ids, a row's bucket follows from the order in which the engine reads it.
    assert found == pytest.approx(expected, abs=1e-9 if SPECS[name]["exposures"] else 0.02)
