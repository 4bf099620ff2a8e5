import json

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from typer.testing import CliRunner

import truelift
from truelift import TrueliftError
from truelift.cli import app
from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.simulate.tables import write_table

ARMS = {"variant": "arm", "control": "a"}
EVERY_KIND = {
    "conversion": {"kind": "proportion", "source": "orders"},
    "revenue": {"kind": "mean", "source": "orders", "value": "amount", "cap": 0.9},
    "orders": {"kind": "mean", "source": "orders"},
    "order_value": {"kind": "ratio", "numerator": "revenue", "denominator": "orders"},
    "load_p90": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.9, "better": "lower"},
    "load_p50": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.5},
    "waited": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.5, "per": "unit"},
}


def revenue_frame(control=3600, treatment=400):
    random, n = np.random.default_rng(1), control + treatment
    revenue = random.lognormal(3, 1, n) * (random.random(n) < 0.02)
    return pd.DataFrame(
        {"arm": ["a"] * control + ["b"] * treatment, "revenue": revenue, "score": random.normal(size=n)}
    )


def rates(calibration):
    return {row.metric: row.false_positives.estimate for row in calibration.metrics}


def spec_in(folder, table, **keys):
    table.to_parquet(folder / "units.parquet")
    exposures = {"table": "units.parquet", "variant": "arm", **keys.pop("exposures", {})}
    (folder / "spec.yaml").write_text(yaml.safe_dump({"exposures": exposures, "control": "a", **keys}))
    return folder / "spec.yaml"


def test_welch_on_skewed_revenue_errs_as_often_as_when_scipy_splits_the_rows():
    frame, random = revenue_frame(), np.random.default_rng(2)
    shuffled = random.permuted(np.tile(frame.revenue, (2000, 1)), axis=1)
    welch = stats.ttest_ind(shuffled[:, 3600:], shuffled[:, :3600], axis=1, equal_var=False)
    found = truelift.calibrate(frame, **ARMS, test="welch", splits=4000)
    revenue, score = found.metrics
    assert revenue.false_worse == pytest.approx(((welch.pvalue < 0.05) & (welch.statistic < 0)).mean(), abs=0.025)
    assert revenue.false_better < 0.01
    assert (found.too_high, score.verdict) == (["revenue"], "ok")
    assert "too high for revenue" in str(found)
    assert "Leave out `test: welch`" in found.notes[0]
    assert truelift.calibrate(frame, **ARMS).too_high == []


def test_a_real_effect_neither_adds_false_positives_nor_hides_them():
    frame = revenue_frame()
    changed = frame.assign(**{name: frame[name] + 1e4 * (frame.arm == "b") for name in ("revenue", "score")})
    before, after = (rates(truelift.calibrate(table, **ARMS, test="welch")) for table in (frame, changed))
    assert after == pytest.approx(before, abs=0.01)
    assert after["revenue"] > 0.1


def test_nor_does_one_among_clusters():
    frame = revenue_frame().assign(shop=lambda table: table.index // 40)
    changed = frame.assign(revenue=frame.revenue + 1e4 * (frame.arm == "b"))
    before, after = (rates(truelift.calibrate(t, **ARMS, test="welch", cluster="shop")) for t in (frame, changed))
    assert after == pytest.approx(before, abs=0.015)
    assert after["revenue"] > 0.1


@pytest.mark.parametrize("ramp", [False, True])
def test_every_kind_of_metric_from_logs_with_a_large_effect(ramp, tmp_path):
    shop = Shop(6000, {"a": Treatment(), "b": Treatment(conversion=1, order_value=1, load_time=2)}, conversion=0.1)
    for name, table in Visitors(shop, seed=1).logs().items():
        write_table(table, tmp_path / f"{name}.parquet")
    periods = [{"from": "2026-03-01", "split": {"a": 8, "b": 2}}, {"from": "2026-03-10", "split": {"a": 1, "b": 1}}]
    spec = {
        "exposures": {"table": "exposures.parquet", "unit": "user_id", "variant": "variant", "time": "exposed_at"},
        "sources": {
            name: {"table": f"{name}.parquet", "unit": "user_id", "time": time}
            for name, time in (("orders", "ordered_at"), ("loads", "loaded_at"))
        },
        "control": "a",
        "window": "7d",
        "lookback": "14d",
        "segments": ["viewport"],
        "metrics": EVERY_KIND,
        "split": periods if ramp else None,
    }
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(spec))
    found = truelift.calibrate(tmp_path / "spec.yaml", splits=3000)
    assert rates(found) == pytest.approx(dict.fromkeys(EVERY_KIND, 0.05), abs=0.015)
    assert [row["b"] for row in found.split] == pytest.approx([0.2, 0.5] if ramp else [0.5], abs=0.02)
    assert any("load_p90" in note and "stands in" in note for note in found.notes)


def test_clusters_stay_whole(tmp_path):
    """Were their units dealt apart, the test of clusters this alike would be far from its level."""
    random, shop = np.random.default_rng(1), np.arange(6000) // 30
    value = random.normal(size=200)[shop] + random.normal(0, 0.1, 6000)
    frame = pd.DataFrame({"arm": np.where(shop % 2, "a", "b"), "shop": shop, "value": value})
    metrics = {"mean": {"value": "value"}, "median": {"kind": "quantile", "value": "value", "q": 0.5}}
    found = truelift.calibrate(spec_in(tmp_path, frame, cluster="shop", metrics=metrics), splits=3000)
    assert (found.units, found.clusters) == (6000, 200)
    assert rates(found) == pytest.approx({"mean": 0.05, "median": 0.05}, abs=0.015)


def test_a_quantile_that_errs_upwards_counts_as_worse_where_lower_is_better(tmp_path):
    """A small arm often has no value past p99, which Welch's test takes for a surely lower quantile."""
    metrics = {"p99": {"kind": "quantile", "value": "score", "q": 0.99, "better": "lower"}}
    (row,) = truelift.calibrate(spec_in(tmp_path, revenue_frame(3900, 100), metrics=metrics), test="welch").metrics
    assert row.false_better > 0.2 > row.false_worse


@pytest.mark.parametrize(
    ("options", "split"),
    [
        (ARMS, {"a": 0.9, "b": 0.1}),
        (ARMS | {"split": "b=3,a=1"}, {"a": 0.25, "b": 0.75}),
        ({}, {"control": 0.5, "treatment": 0.5}),
        ({"split": "95/5"}, {"control": 0.95, "treatment": 0.05}),
        ({"arms": 3}, dict.fromkeys(["control", "treatment_1", "treatment_2"], 1 / 3)),
    ],
)
def test_the_split_is_the_one_asked_for_or_else_the_datas(options, split):
    found = truelift.calibrate(revenue_frame(), metric="score", **options)
    assert found.split == [pytest.approx(split)]
    assert [row.variant for row in found.metrics] == list(split)[1:]
    assert found.too_high == []


def test_data_with_one_arm():
    assert truelift.calibrate(revenue_frame(500, 0), **ARMS).split == [{"a": 0.5, "treatment": 0.5}]


def test_a_huge_mean_changes_nothing():
    frame = revenue_frame()
    assert rates(truelift.calibrate(frame.assign(score=frame.score + 1e9))) == rates(truelift.calibrate(frame))


def test_the_seed_settles_the_splits():
    first, again, other = (truelift.calibrate(revenue_frame(), seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert rates(first) != rates(other)


def test_what_has_no_test_has_no_rate():
    frame = pd.DataFrame({"constant": [0.1] * 300, "once": [1] + [0] * 299})
    constant, _, once, _ = truelift.calibrate(frame, arms=3).metrics
    assert (constant.false_positives, constant.verdict) == (None, "untested")
    assert "no metric had a test" in str(truelift.calibrate(frame, metric="constant"))
    assert once.false_positives.estimate == 0
    assert once.untested == pytest.approx(1 / 3, abs=0.05)


def test_too_few_splits_to_tell():
    found = truelift.calibrate(revenue_frame(), metric="score", splits=100, alpha=0.01)
    assert found.metrics[0].verdict == "unclear"
    assert "More splits" in found.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": 5}, "`splits`"),
        ({"splts": 500}, "Did you mean 'splits'"),
        ({"varient": "arm"}, "Did you mean 'variant'"),
        ({"split": "100"}, "2 to 50 arms"),
        ({"control": "a"}, "pass --variant"),
        ({"count": "score"}, "cannot be split"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(TrueliftError, match=message):
        truelift.calibrate(revenue_frame(), **options)


def test_an_empty_cell_stops_the_run_as_in_analyze():
    frame = revenue_frame().assign(score=lambda table: table.score.where(table.index % 2 == 0))
    with pytest.raises(TrueliftError, match="zero or unknown"):
        truelift.calibrate(frame)
    assert truelift.calibrate(frame, missing="drop").too_high == []


def test_the_command(tmp_path):
    path = tmp_path / "users.csv"
    revenue_frame().rename(columns={"score": "<b>{0}\x1b[2J"}).to_csv(path, index=False)
    command = ["calibrate", str(path), "--split", "90/10", "--test", "welch", "--splits", "500"]
    text, document = (CliRunner().invoke(app, command + flags).stdout for flags in ([], ["--json"]))
    expected = truelift.calibrate(path, split=[9, 1], test="welch", splits=500)
    assert json.loads(document) == expected.model_dump(mode="json")
    assert "TOO HIGH" in text
    assert r"<b>{0}\x1b[2J" in text
    assert "<b>" not in expected._repr_html_()
