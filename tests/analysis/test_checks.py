"""Each health check is quiet on a healthy experiment, and speaks up when its fault is planted."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import truelift

UNITS, DAYS = 12_000, 14
START, DAY = pd.Timestamp("2026-03-01"), pd.Timedelta(days=1)


class Experiment:
    def __init__(self):
        self.random = random = np.random.default_rng(4)
        exposed = START + pd.to_timedelta(random.uniform(0, DAYS, UNITS), "D").round("s")
        own = {"arm": random.choice(["a", "b"], UNITS), "os": random.choice(["ios", "web"], UNITS)}
        self.seen = pd.DataFrame({"id": np.arange(UNITS), "ts": exposed, "bot": random.random(UNITS) < 0.01} | own)
        self.orders = self.new_orders(self.seen.sample(60_000, replace=True, random_state=random), -7, 14)
        self.spec = {
            "exposures": {"table": "seen.parquet", "unit": "id", "variant": "arm", "time": "ts"},
            "sources": {"orders": {"table": "orders.parquet", "unit": "id", "time": "ts", "id": "order"}},
            "metrics": {
                "revenue": {"kind": "mean", "source": "orders", "value": "amount"},
                "orders": {"kind": "mean", "source": "orders"},
            },
            "split": {"a": 1, "b": 1},
            "spammers": {"column": "bot"},
            "control": "a",
            "window": "6d",
            "lookback": "7d",
            "as_of": "2026-03-21",
            "segments": ["os"],
            "guardrails": ["orders"],
        }

    def new_orders(self, buyers, first_day, last_day, amount=10):
        n, random = len(buyers), self.random
        ts = buyers.ts + pd.to_timedelta(random.uniform(first_day, last_day, n), "D").round("s")
        columns = {"order": random.integers(0, 2**60, n), "amount": random.gamma(4, amount / 4, n)}
        return pd.DataFrame({"id": buyers.id.to_numpy(), "ts": ts.to_numpy()} | columns)

    def add_orders(self, count, first_day, last_day, amount=10):
        buyers = self.seen.query("arm == 'b'").sample(count, replace=True, random_state=self.random)
        self.orders = pd.concat([self.orders, self.new_orders(buyers, first_day, last_day, amount)])

    def lose(self, query, share):
        self.seen = self.seen.drop(self.seen.query(query).sample(frac=share, random_state=self.random).index)

    def analyzed(self, folder):
        self.seen.to_parquet(folder / "seen.parquet")
        self.orders.to_parquet(folder / "orders.parquet")
        (folder / "experiment.yaml").write_text(yaml.safe_dump(self.spec, sort_keys=False))
        return truelift.analyze(folder / "experiment.yaml")


def allocation(it):
    it.lose("arm == 'a' and ts < '2026-03-08'", 0.3)
    it.lose("arm == 'b' and ts >= '2026-03-08'", 0.3)


def srm(it):
    it.lose("arm == 'b'", 0.1)


def srm_segments(it):
    it.lose("(arm == 'a') == (os == 'ios')", 0.2)


def multiple_arms(it):
    it.seen = pd.concat([it.seen, it.seen.head(200).assign(arm="b")])


def unknown_arms(it):
    it.seen.loc[:20, "arm"] = "c"


def duplicates(it):
    it.orders = pd.concat([it.orders, it.orders.head(100)])


def empty_values(it):
    it.orders.loc[:100, "amount"] = np.nan


def unmatched_units(it):
    it.orders["id"] += UNITS


def missing_days(it):
    it.orders = it.orders[it.orders.ts.dt.floor("D") != "2026-03-09"]


def stale_data(it):
    it.orders = it.orders[it.orders.ts < "2026-03-15"]


def late_data(it):
    arrives = it.orders.ts + pd.to_timedelta(it.random.exponential(6, len(it.orders)), "D")
    it.orders = it.orders[arrives < "2026-03-22"]


def clock_shift(it):
    it.orders = pd.concat([it.orders, it.new_orders(it.seen.head(6000), 0, 0.01)])
    it.orders["ts"] -= pd.Timedelta(hours=2)


def bots(it):
    it.orders = pd.concat([it.orders, it.new_orders(pd.concat([it.seen.query("~bot").head(40)] * 200), 0, 6)])


def spammers(it):
    it.seen["bot"] = (it.seen.arm == "b") & (it.seen.id % 20 == 0)
    it.spec["spammers"]["action"] = "exclude"


def pre_experiment_bias(it):
    it.add_orders(1500, -7, 0)


def novelty(it):
    it.spec["metrics"] = {"late": {"kind": "mean", "source": "orders", "delay": "3d"}} | it.spec["metrics"]
    it.add_orders(2000, 0, 2)


def few_events(it):
    it.orders = it.orders.head(30)


def outliers(it):
    it.add_orders(1500, 0, 6)
    it.add_orders(1, 0, 6, amount=1e6)


FAILS, WARNS = (srm, allocation, spammers), (srm_segments, multiple_arms, unknown_arms, duplicates, empty_values)
WARNS += (unmatched_units, missing_days, stale_data, pre_experiment_bias, novelty, few_events, outliers)
WARNS += (late_data, clock_shift, bots)


def test_a_healthy_experiment_passes_every_check(tmp_path):
    results = Experiment().analyzed(tmp_path)
    assert {check.id: check.message for check in results.checks if check.status != "pass"} == {}
    sizes = list(results.arms.values())
    assert results.checks[0].values["p_value"] == pytest.approx(stats.chisquare(sizes).pvalue, rel=1e-9)


@pytest.mark.parametrize("fault", FAILS + WARNS)
def test_a_planted_fault_is_found(fault, tmp_path):
    fault(experiment := Experiment())
    results = experiment.analyzed(tmp_path)
    assert {check.id: check.status for check in results.checks}[fault.__name__] == (
        "fail" if fault in FAILS else "warn"
    )
    assert (results.decision["b"].action == "invalid") == (fault in FAILS)


def test_a_declared_ramp_is_no_fault(tmp_path):
    allocation(experiment := Experiment())
    shares = {"2026-03-01": {"a": 7, "b": 10}, "2026-03-08": {"a": 10, "b": 7}}
    experiment.spec["split"] = [{"from": day, "split": split} for day, split in shares.items()]
    assert experiment.analyzed(tmp_path).problems == []


@pytest.mark.parametrize(
    ("extra_orders", "changes", "action"),
    [
        (1500, {}, "ship"),
        (1500, {"metrics": {"orders": {"better": "lower"}}}, "do_not_ship"),
        (1500, {"metrics": {"revenue": {"better": "lower"}}}, "do_not_ship"),
        (0, {}, "inconclusive"),
        (0, {"end": "2026-04-30"}, "keep_running"),
        (1500, {"metrics": {"orders": {"margin": "1%"}}}, "ship"),
        (1500, {"prior": {"sd": 0.001}}, "inconclusive"),
    ],
)
def test_the_decision(extra_orders, changes, action, tmp_path):
    experiment = Experiment()
    experiment.add_orders(extra_orders, 0, 6)
    metrics = {name: own | changes.get("metrics", {}).get(name, {}) for name, own in experiment.spec["metrics"].items()}
    experiment.spec |= changes | {"metrics": metrics}
    assert experiment.analyzed(tmp_path).decision["b"].action == action


def test_a_win_does_not_ship_while_a_margin_is_unproven(tmp_path):
    experiment = Experiment()
    experiment.orders.loc[experiment.orders.id.isin(experiment.seen.query("arm == 'b'").id), "amount"] *= 1.3
    experiment.spec["metrics"]["orders"]["margin"] = "0.01%"
    results = experiment.analyzed(tmp_path)
    assert (results.overall[0].verdict, results.decision["b"].action) == ("better", "inconclusive")


@pytest.mark.parametrize("differs", [False, True])
def test_segments_differ_only_when_they_do(differs, tmp_path):
    experiment = Experiment()
    favoured = experiment.seen.query("arm == 'b'" + " and os == 'ios'" * differs).id
    experiment.orders.loc[experiment.orders.id.isin(favoured), "amount"] *= 1.3
    test = next(test for test in experiment.analyzed(tmp_path).segment_tests if test.metric == "revenue")
    assert (test.p_adjusted < 0.05) == differs


def test_ids_that_change_midway_are_found(tmp_path):
    experiment = Experiment()
    experiment.orders.loc[experiment.orders.ts >= "2026-03-10", "id"] += UNITS
    del experiment.spec["lookback"]
    (check,) = [check for check in experiment.analyzed(tmp_path).problems if check.id == "unmatched_units"]
    assert "first exposed on 2026-03-10" in check.message


def test_the_advice_on_bots_removes_them_and_nobody_else(tmp_path):
    bots(experiment := Experiment())
    (check,) = [check for check in experiment.analyzed(tmp_path).problems if check.id == "bots"]
    experiment.spec |= yaml.safe_load(check.message.split("`")[1])
    results = experiment.analyzed(tmp_path)
    assert (check.values["groups"]["orders"]["units"], results.excluded.spammers) == (40, 40)
    assert "bots" not in [check.id for check in results.problems]


def test_copies_are_counted_in_a_source_with_no_id(tmp_path):
    experiment = Experiment()
    del experiment.spec["sources"]["orders"]["id"]
    experiment.orders = pd.concat([experiment.orders.head(900), experiment.orders])
    (check,) = [check for check in experiment.analyzed(tmp_path).problems if check.id == "duplicates"]
    in_dates = experiment.orders.query("'2026-03-01' <= ts < '2026-03-22'")
    copies = in_dates.head(20_000).duplicated(["id", "ts", "amount"]).sum()
    assert check.values["copies_in_first_rows"] == {"orders": copies}


def long_tail(it):
    weights = it.random.pareto(1.1, UNITS)
    it.orders = it.new_orders(it.seen.sample(60_000, replace=True, weights=weights, random_state=1), -7, 14)


def bursts_within_seconds(it):
    visits = it.new_orders(it.seen, 0, 6)
    it.orders = it.new_orders(pd.concat([visits] * 4), 0, 8 / 86_400).sort_values("ts").assign(amount=1.0)


def times_in_whole_hours(it):
    bursts_within_seconds(it)
    it.orders["ts"] = it.orders.ts.dt.floor("h")


def events_that_lead_up_to_exposure(it):
    it.orders = pd.concat([it.orders, it.new_orders(it.seen, -0.03, 0.01)])


def quiet_weekends(it):
    it.orders = it.orders[(it.orders.ts.dt.day_of_week < 5) | (it.random.random(len(it.orders)) < 0.1)]


def only_the_windows_were_exported(it):
    it.orders = it.new_orders(pd.concat([it.seen] * 4), 0, 7)


HARMLESS = (long_tail, bursts_within_seconds, times_in_whole_hours, events_that_lead_up_to_exposure, quiet_weekends)


@pytest.mark.parametrize("habit", [*HARMLESS, only_the_windows_were_exported])
def test_what_only_resembles_a_fault_of_the_logs_is_none(habit, tmp_path):
    habit(experiment := Experiment())
    del experiment.spec["sources"]["orders"]["id"]
    warned = {check.id for check in experiment.analyzed(tmp_path).problems}
    assert not warned & {"bots", "duplicates", "clock_shift", "late_data"}
