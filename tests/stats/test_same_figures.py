"""The calibration suite does in NumPy what the product does in SQL. On the same data the figures must be the same."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import yaml

import truelift
from benchmarks.accuracy import calibration_scenarios as scenarios
from benchmarks.accuracy import calibration_suite as suite
from benchmarks.accuracy.calibration_metrics import Quantile
from benchmarks.accuracy.calibration_scenarios import Scenario
from truelift.stats.multiple import adjust

START = date(2026, 3, 1)
METRICS = scenarios.METRICS | {name: scenarios.HARD_QUANTILES[name] for name in ("p65 of counts", "p95 of revenue")}
SCENARIOS = {
    "unequal": lambda: Scenario(scenarios.split(2700, 300), metrics=METRICS),
    "no history": lambda: Scenario(scenarios.split(2700, 300, people=scenarios.half_new())),
    "clusters": lambda: Scenario(scenarios.clustered(30, 12, size=60, size_sigma=1.0), metrics=METRICS),
    "five arms": lambda: Scenario(scenarios.split(*[600] * 5)),
    "ramp": lambda: Scenario(scenarios.ramp()),
    "before the end": lambda: Scenario(scenarios.split(2700, 900), looks=3),
}


def declared(name, metric):
    """The metric as a user would write it, with the parts that it needs."""
    if isinstance(metric, Quantile):
        origin = {"value": metric.column} if metric.column else {"source": "loads", "value": "ms"}
        return {name: {"kind": "quantile", "q": metric.q, **origin}}

    def mean(column):
        return {"kind": "mean", "value": column, "cap": metric.cap, "pre": f"past_{column}" if metric.cuped else None}

    if not metric.denominator:
        return {name: mean(metric.column)}
    ratio = {"kind": "ratio", "numerator": f"{name} above", "denominator": f"{name} below"}
    return {name: ratio, f"{name} above": mean(metric.column), f"{name} below": mean(metric.denominator)}


def write_tables(arms, folder):
    units, loads = [], []
    for arm, periods in enumerate(arms):
        for period, sample in enumerate(periods):
            ids = sum(map(len, units)) + np.arange(sample.who.shape[1])
            when = pd.Timestamp(START + timedelta(days=period))
            columns = {name: sample[name][0] for name in sample.population.columns}
            if sample.cluster is not None:
                columns["cluster"] = arm * 1000 + sample.cluster[0]
            units.append(pd.DataFrame({"unit": ids, "arm": f"arm{arm}", "at": when, **columns}))
            place, ms = sample.population.loads_of(sample.who[0])
            loads.append(pd.DataFrame({"unit": ids[place], "ms": ms}))
    pd.concat(units).to_parquet(folder / "units.parquet", index=False)
    pd.concat(loads).to_parquet(folder / "loads.parquet", index=False)


def write_spec(scenario, folder):
    periods = [
        {"from": START + timedelta(days=day), "split": {f"arm{arm}": group.units for arm, group in enumerate(groups)}}
        for day, groups in enumerate(zip(*scenario.arms, strict=True))
    ]
    spec = {
        "id": "trial",
        "exposures": {"table": "units.parquet", "unit": "unit", "variant": "arm", "time": "at"},
        "control": "arm0",
        "split": periods,
        "end": START + timedelta(days=27) if scenario.looks > 1 else None,
        "cluster": "cluster" if scenario.arms[0][0].clusters else None,
        "sources": {"loads": {"table": "loads.parquet", "unit": "unit"}},
        "metrics": {key: part for item in scenario.metrics.items() for key, part in declared(*item).items()},
        "primary": ["Mean"],
    }
    (folder / "experiment.yaml").write_text(yaml.safe_dump(spec))
    return folder / "experiment.yaml"


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("name", SCENARIOS)
def test_analyze_gives_the_figures_of_the_suite(name, seed, tmp_path):
    scenario = SCENARIOS[name]()
    arms = suite.draw(scenario, 1, np.random.default_rng(seed))
    # Of several looks, the first is checked.
    write_tables(suite.at_look(arms, 1 / scenario.looks), tmp_path)
    results = truelift.analyze(write_spec(scenario, tmp_path))

    assert results.dates.finished == (scenario.looks == 1)
    for metric, looks in suite.measure(scenario, 1, seed).items():
        effect, inference = suite.judged(scenario, looks)[0]
        rows = [row for row in results.overall if row.metric == metric]
        found = [
            [row.diff.estimate, row.standard_error, row.p_value, row.diff.low, row.diff.high]
            + ([row.lift.estimate, row.lift.low, row.lift.high] if row.lift else [None] * 3)
            for row in rows
        ]
        expected = [
            effect.diff,
            effect.standard_error,
            inference.p_value,
            *inference.diff,
            effect.lift,
            *inference.lift,
        ]
        np.testing.assert_allclose(np.array(found, float), np.vstack(expected).T, rtol=1e-7, atol=1e-9, err_msg=metric)
        if metric == "Mean":
            assert [row.p_adjusted for row in rows] == pytest.approx(adjust(inference.p_value, "holm")[0])
