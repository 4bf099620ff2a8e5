"""Inputs that could change a decision without a word."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import truelift
from tests import messy
from truelift import TrueliftError
from truelift.warehouse.keys import FIRST_ROWS

ARMS = {"variant": "arm", "control": "a"}


def status(results, check):
    return next(one.status for one in results.checks if one.id == check)


def project(folder, spec, **tables):
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
    (folder / "experiment.yaml").write_text(yaml.safe_dump({"control": "a"} | spec, sort_keys=False))
    return folder / "experiment.yaml"


def test_a_metric_is_not_an_id_for_ending_in_user():
    names = ["revenue_per_user", "is_paying_user", "price_per_unit", "paid"]
    frame = pd.DataFrame({"arm": list("aabb")} | dict.fromkeys([*names, "user", "user_id", "sessionId"], range(4)))
    assert list(truelift.analyze(frame, **ARMS).metrics) == names


@pytest.mark.parametrize("primary", [["conversion"], None])
def test_flags_promote_no_metric_that_was_not_named(primary, shop):
    spec = messy.write_spec(shop, {"metrics": messy.EVERY_KIND, "primary": primary})
    roles = {name: metric.role for name, metric in truelift.analyze(spec, metrics=["order_value"]).metrics.items()}
    assert roles == {"revenue": "other", "orders": "other", "order_value": "primary"}


def test_the_only_primary_metric_cannot_just_become_a_guardrail(shop):
    with pytest.raises(TrueliftError, match="--primary"):
        truelift.analyze(messy.write_spec(shop, {"primary": ["conversion"]}), guardrails=["conversion"])


def test_whole_clusters_of_bots_are_no_imbalance():
    for seed in range(10):
        random, team = np.random.default_rng(seed), np.repeat(np.arange(200), 30)
        frame = pd.DataFrame({"team": team, "arm": np.where(team % 2, "a", "b"), "y": random.normal(size=6000)})
        frame["bot"] = (random.random(200) < 0.08)[team]
        results = truelift.analyze(frame, **ARMS, cluster="team", spammer_column="bot", spammers="exclude")
        assert status(results, "spammers") != "fail"


def test_where_tells_long_ids_apart(tmp_path):
    ids = 1234567890123457000 + np.arange(300)
    spec = {"exposures": {"table": "t.csv", "variant": "arm", "where": f"u NOT IN ({ids[7]})"}}
    results = truelift.analyze(project(tmp_path, spec, t={"u": ids, "arm": list("ab") * 150, "y": range(300)}))
    assert results.arms == {"a": 150, "b": 149}


def test_rows_of_the_units_table_that_disagree_in_a_metric_stop_the_run(tmp_path):
    spec = {"exposures": {"table": "t.csv", "variant": "arm", "unit": "id"}, "units": {"table": "u.csv", "unit": "id"}}
    spec |= {"metrics": {"y": {"value": "y", "missing": "zero"}}}
    tables = {"t": {"id": range(4), "arm": list("aabb")}, "u": {"id": [0, 1, 2, 3, 3], "y": range(5)}}
    with pytest.raises(TrueliftError, match=r"u\.csv, the rows of 1 unit \(such as '3'\) disagree"):
        truelift.analyze(project(tmp_path, spec, **tables))


def test_the_start_of_1970_is_no_time():
    times = pd.to_datetime(["1970-01-01", *["2026-03-01 10:00"] * 4], format="mixed")
    results = truelift.analyze(pd.DataFrame({"arm": list("aaabb"), "t": times, "y": range(5)}), **ARMS, time="t")
    assert (results.excluded.no_time, results.arms) == (1, {"a": 2, "b": 2})


def test_a_column_of_mostly_dashes_is_not_passed_over(tmp_path):
    table = {"arm": list("ab") * 5, "clicks": range(10), "revenue": ["-"] * 8 + ["5", "7"]}
    with pytest.raises(TrueliftError, match="'revenue'"):
        truelift.analyze(project(tmp_path, {"exposures": {"table": "t.csv", "variant": "arm"}}, t=table))


def test_one_extreme_unit_is_found_in_small_arms():
    y = np.random.default_rng(0).normal(10, 1, 180) + np.tile([0, 1], 90)
    y[0] = 5000
    assert status(truelift.analyze(pd.DataFrame({"arm": list("ab") * 90, "y": y}), **ARMS), "outliers") == "warn"


@pytest.mark.parametrize("alone", [False, True], ids=["among others", "alone in its cell"])
@pytest.mark.parametrize("late", [np.nan, np.inf, None])
def test_an_odd_value_past_the_first_rows_is_seen(late, alone, tmp_path):
    count = FIRST_ROWS + 10
    columns = {"arm": ["a", "b"] * (count // 2), "os": ["ios"] * (count - 1) + ["tv" if alone else "ios"]}
    pq.write_table(pa.table(columns | {"y": [0.5, 1.5] * (count // 2 - 1) + [0.5, late]}), tmp_path / "t.parquet")
    analyze = partial(truelift.analyze, tmp_path / "t.parquet", **ARMS, segments=["os"])
    with pytest.raises(TrueliftError, match="infinite" if late == np.inf else "empty for 1 unit"):
        analyze()
    if late != np.inf:
        treatment = analyze(missing="drop").overall[0].treatment
        assert (treatment.n, treatment.value) == (count // 2 - 1, 1.5)


def outcomes(**columns):
    random = np.random.default_rng(0)
    arm = np.array(list("ab") * 2000)
    made = {name: random.random(4000) < np.where(arm == "a", *rates) for name, rates in columns.items()}
    return pd.DataFrame({"arm": arm} | made)


def test_neither_a_prior_nor_a_choice_of_metrics_hides_a_harmed_guardrail(tmp_path):
    metrics = {"bought": {"value": "bought"}, "crashed": {"value": "crashed", "better": "lower", "margin": "10%"}}
    spec = {"exposures": {"table": "t.csv", "variant": "arm"}, "metrics": metrics, "guardrails": ["crashed"]}
    table = outcomes(bought=(0.5, 0.8), crashed=(0.05, 0.09))
    with_prior = truelift.analyze(project(tmp_path, spec | {"prior": {"sd": "2%"}}, t=table))
    narrowed = truelift.analyze(project(tmp_path, spec, t=table), metrics=["bought"])
    assert with_prior.decision["b"].action == narrowed.decision["b"].action == "do_not_ship"


def test_a_metric_that_may_count_the_wrong_way_or_name_the_arm_is_pointed_out():
    frame = outcomes(bought=(0.2, 0.6), churned=(0.1, 0.2), in_test=(0, 1))
    frame["bucket"] = np.arange(4000) // 2 % 50 + 50 * (frame.arm == "b")
    (check,) = [check for check in truelift.analyze(frame, **ARMS).problems if check.id == "odd_metrics"]
    assert check.values == {"lower_may_be_better": ["churned"], "tell_the_arms_apart": ["in_test", "bucket"]}
    assert (
        status(truelift.analyze(frame, **ARMS, metrics=["bought"], lower_is_better=["churned"]), "odd_metrics")
        == "pass"
    )


@pytest.mark.parametrize(("ids", "expected"), [(np.arange(4000) % 1000, "warn"), (np.arange(4000), "skipped")])
def test_an_undeclared_unit_that_repeats_is_pointed_out(ids, expected):
    frame = outcomes(bought=(0.2, 0.2)).assign(session_id=range(4000), user_id=ids)
    assert status(truelift.analyze(frame, **ARMS), "duplicates") == expected


def test_a_frame_takes_metrics_written_as_in_a_spec():
    frame = outcomes(bought=(0.2, 0.3), before=(0.2, 0.2))
    results = truelift.analyze(
        frame, **ARMS, metrics={"bought": {"value": "bought", "pre": "before"}}, prior={"sd": 0.1}
    )
    assert [(name, metric.cuped, metric.prior) for name, metric in results.metrics.items()] == [
        ("bought", True, (0, 0.1))
    ]


def test_hours_cannot_count_from_a_date(tmp_path):
    spec = {"exposures": {"table": "t.csv", "variant": "arm", "unit": "id", "time": "day"}, "window": "12h"}
    spec |= {
        "sources": {"e": {"table": "e.csv", "unit": "id", "time": "ts"}},
        "metrics": {"n": {"kind": "mean", "source": "e"}},
    }
    tables = {"t": {"id": [1, 2], "arm": ["a", "b"], "day": "2026-03-01"}, "e": {"id": [1], "ts": ["2026-03-01 09:00"]}}
    with pytest.raises(TrueliftError, match=r"t\.csv has dates with no time of day"):
        truelift.analyze(project(tmp_path, spec, **tables))


def test_an_accountants_zero(tmp_path):
    table = {"arm": list("aabb"), "revenue": [" $-   ", " $1,234.00 ", " $-   ", " $(4.00)"]}
    (row,) = truelift.analyze(project(tmp_path, {"exposures": {"table": "t.csv", "variant": "arm"}}, t=table)).overall
    assert (row.control.value, row.treatment.value) == (617, -2)
