import json
import math

import numpy as np
import pandas as pd
import pytest
import yaml
from statsmodels.stats.power import TTestIndPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail
from typer.testing import CliRunner

import truelift
from truelift import TrueliftError
from truelift.cli import app
from truelift.stats.effects import Layout, moment_effect
from truelift.stats.frequentist import infer
from truelift.stats.moments import Moments

METRICS = {
    "bought": {"value": "bought"},
    "spend": {"kind": "mean", "value": "spend", "pre": "before", "cap": 0.99},
    "visits": {"value": "visits"},
    "per_visit": {"kind": "ratio", "numerator": "spend", "denominator": "visits"},
    "rating": {"value": "rating", "missing": "drop"},
    "median": {"kind": "quantile", "value": "spend", "q": 0.5},
}


def only(*source, **options):
    (row,) = truelift.power(*source, **options).metrics
    return row


def people(n=4000):
    random, shop = np.random.default_rng(1), np.arange(n) // 20
    before = 10 + random.normal(size=n) + random.normal(size=n)[shop]
    columns = {
        "shop": shop,
        "at": pd.Timestamp("2026-03-01") + pd.to_timedelta(shop % 10 * 24 + 1, "h"),
        "bought": random.random(n) < 0.3,
        "before": before,
        "spend": before + random.normal(size=n) + random.normal(size=n)[shop],
        "visits": 1 + random.poisson(2, n),
        "rating": np.where(random.random(n) < 0.25, random.normal(4, 1, n), np.nan),
    }
    return pd.DataFrame(columns)


def spec_in(folder, table, **keys):
    table.to_parquet(folder / "units.parquet")
    exposures = {"table": "units.parquet", "time": "at", **({"variant": "arm"} if "arm" in table else {})}
    (folder / "spec.yaml").write_text(yaml.safe_dump({"exposures": exposures, "metrics": METRICS, **keys}))
    return folder / "spec.yaml"


def test_a_mean_matches_statsmodels():
    each = math.ceil(TTestIndPower().solve_power(0.5 / 30, alpha=0.05, power=0.8))
    row = only(mean=-10, sd=30, lift="5%", units_per_day=10_000)
    assert (row.arms, row.units, row.days) == ({"control": each, "treatment": each}, 2 * each, 12)
    assert only(mean=-10, sd=30, diff=0.5).units == row.units


def test_a_rate_in_unequal_arms_matches_statsmodels():
    small = samplesize_proportions_2indep_onetail(0.005, 0.05, 0.9, ratio=9, alpha=0.01)
    for split in ("90/10", "0.9:0.1", [9, 1], "new=10%,Control=90%", {"old": 9, "new": 1}):
        arms = only(rate="5%", lift=0.1, power="90%", alpha=0.01, split=split).arms
        assert list(arms.values()) == pytest.approx([9 * small, small], rel=5e-4)


def test_more_arms_share_alpha():
    each = math.ceil(TTestIndPower().solve_power(0.1, alpha=0.05 / 3, power=0.8))
    assert only(mean=1, sd=1, diff=0.1, arms=4).units == 4 * each


def test_a_size_gives_the_effect_and_both_give_the_power():
    found = truelift.power(mean=10, sd=2, days=10, units_per_day=100)
    (row,) = found.metrics
    assert (found.solved_for, row.units, row.days) == ("effect", 1000, 10)
    assert TTestIndPower().power(row.diff / 2, 500, 0.05) == pytest.approx(0.8, rel=1e-9)
    assert only(mean=10, sd=2, units=1000, lift=0.02).power == pytest.approx(TTestIndPower().power(0.1, 500, 0.05))


def test_few_events_get_a_caution():
    assert "fewer than 10 events" in only(rate=0.001, units=2000).note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Pass the effect|give either `rate`"),
        ({"rate": 0.05}, "Pass the effect"),
        ({"rate": 5, "lift": 0.1}, "`rate`"),
        ({"mean": 5, "lift": 0.1}, "`mean` and `sd`"),
        ({"mean": 0, "sd": 1, "lift": 0.1}, "--diff"),
        ({"rate": 0.5, "lift": "500%"}, "past 100%"),
        ({"rate": 0.05, "lift": 10}, "with its % sign"),
        ({"rate": 0.5, "lift": 0}, "effect of 0"),
        ({"rate": 0.5, "lift": 1e-12}, "No number of units"),
        ({"rate": 0.5, "lift": 0.1, "diff": 0.1}, "not both"),
        ({"rate": 0.5, "lift": 0.1, "units": 100, "power": 0.8}, "settle the power"),
        ({"rate": 0.5, "lift": 0.1, "power": 80}, "`power`"),
        ({"rate": 0.5, "lift": 0.1, "power": 0.01}, "above `alpha`"),
        ({"rate": 0.5, "days": 7}, "--units-per-day"),
        ({"rate": 0.5, "units": 10, "split": "99/1"}, "too small"),
        ({"rate": 0.5, "units": 99, "split": "1/0"}, "`split"),
        ({"rate": 0.5, "units": 99, "split": "1/1", "arms": 3}, "Give one of them"),
        ({"rate": 0.5, "units": 99, "cluster": "shop"}, "describes data"),
        ({"rate": 0.5, "lfit": 0.1}, "Did you mean 'lift'"),
        ({"source": "users.csv", "rate": 0.5}, "figures or data"),
    ],
)
def test_bad_questions(options, message):
    with pytest.raises(TrueliftError, match=message):
        truelift.power(**options)


@pytest.mark.parametrize("cluster", [None, "shop"])
def test_data_gives_the_standard_errors_of_the_real_test(cluster, tmp_path):
    """The experiment to come is two copies of the history, so the plan should foresee its standard errors."""
    history = people()
    planned = truelift.power(spec_in(tmp_path, history, cluster=cluster), units=8000)
    experiment = pd.concat([history.assign(arm="a"), history.assign(arm="b", shop=history.shop + 1000)])
    results = truelift.analyze(spec_in(tmp_path, experiment, cluster=cluster, control="a"))
    for plan, row in zip(planned.metrics, results.comparisons, strict=True):
        assert plan.baseline == pytest.approx(row.control.value, rel=1e-4)
        assert plan.sd * math.sqrt(2 / 4000) == pytest.approx(row.standard_error, rel=1e-3), row.metric
        # At 80% power and alpha shared among six metrics, an effect is 3.48 standard errors.
        assert plan.diff == pytest.approx(3.48 * row.standard_error, rel=0.03), row.metric
        assert (plan.days, plan.clusters) == (20, cluster and 400)


def test_an_experiment_is_planned_from_its_control(tmp_path):
    history = people()
    experiment = pd.concat([history.assign(arm="a"), history.assign(arm="b", visits=history.visits * 9)])
    spec = spec_in(tmp_path, experiment, control="a", split={"a": 3, "b": 1}, planned_effect="2%", primary=["visits"])
    found = truelift.power(spec, metric="visits", lower_is_better="visits")
    expected = only(mean=history.visits.mean(), sd=history.visits.std(), lift=-0.02, split="a=3,b=1")
    assert (found.solved_for, found.units_per_day) == ("units", 800)
    assert (found.metrics[0].arms, found.metrics[0].lift) == (expected.arms, pytest.approx(-0.02))


def test_one_arm_no_arm_and_totals_give_the_same_plan():
    history, arms = people()[["bought"]], {"variant": "arm", "control": "a"}
    totals = pd.DataFrame({"n": [len(history)], "bought": [history.bought.sum()]})
    plans = [only(history), only(history.assign(arm="a"), **arms), only(totals, count="n")]
    assert [plan.diff for plan in plans] == pytest.approx([only(rate=history.bought.mean(), units=4000).diff] * 3, 1e-3)


@pytest.mark.parametrize(("lift", "share"), [(0.5, 0.5), (-0.4, 0.5), (0.5, 0.2)])
def test_a_count_has_the_planned_power_though_its_variance_moves_with_it(lift, share):
    random = np.random.default_rng(1)
    history = pd.DataFrame({"orders": random.poisson(0.5, 200_000)})
    sizes = only(history, lift=lift, split=[1 - share, share]).arms.values()
    control, treatment = (
        Moments.of(random.poisson(mean, (4000, 1, n, 1))) for mean, n in zip((0.5, 0.5 + lift / 2), sizes, strict=True)
    )
    found = infer(moment_effect(control, treatment, Layout(), textbook=False), 0.05).p_value < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.025)


def test_a_diff_is_for_one_metric(tmp_path):
    spec = spec_in(tmp_path, people())
    with pytest.raises(TrueliftError, match="Pick one of"):
        truelift.power(spec, diff=0.1)
    assert only(spec, diff=0.1, metric="per_visit").metric == "per_visit"


def test_a_metric_that_cannot_be_planned_has_a_reason(tmp_path):
    frame = people().assign(bought=False, rating=np.nan, spend=lambda table: table.visits)
    found = truelift.power(spec_in(tmp_path, frame), lift=0.05)
    notes = {row.metric: row.note for row in found.metrics if row.units is None}
    assert "do not vary" in notes["bought"]
    assert "too few values" in notes["rating"]
    assert "around this quantile" in notes["median"]
    assert "visits" not in notes


def test_open_windows_are_waited_for_and_do_not_count_as_lost_units(tmp_path):
    history = people().reset_index(names="user")
    history[history.bought].to_parquet(tmp_path / "orders.parquet")
    history.to_csv(tmp_path / "users.csv", index=False)
    spec = {
        "exposures": {"table": "users.csv", "unit": "user", "time": "at"},
        "sources": {"orders": {"table": "orders.parquet", "unit": "user", "time": "at"}},
        "metrics": {"bought": {"kind": "proportion", "source": "orders", "window": "5d"}},
    }
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(spec))
    row = only(tmp_path / "spec.yaml", lift=0.1)
    assert row.units == pytest.approx(only(rate=row.baseline, lift=0.1).units, rel=2e-3)
    assert (row.days, row.days_to_wait) == (math.ceil(row.units / 400), 5)


def test_the_command():
    command = ["power", "--rate", "5%", "--lift", "10%", "--units-per-day", "4000", "--power", "90%"]
    text, document = (CliRunner().invoke(app, command + flags).stdout for flags in ([], ["--json"]))
    expected = truelift.power(rate=0.05, lift=0.1, units_per_day=4000, power=0.9)
    assert json.loads(document) == expected.model_dump(mode="json")
    assert f"{expected.metrics[0].units:,}" in text
    assert "+0.500 pp" in text
