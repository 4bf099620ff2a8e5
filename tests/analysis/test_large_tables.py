"""A large table's moments come from plain sums, and must be as good as a small one's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import truelift
from tests.agreement import differences
from truelift.analysis.measuring import plan

UNITS = 210_000


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"arm": random.choice(["a", "b"], UNITS, p=[0.8, 0.2]), "tier": random.integers(0, 3, UNITS)})
    rows["before"] = random.lognormal(size=UNITS)
    rows["spend"] = rows.before * random.lognormal(size=UNITS)
    rows["visits"] = random.poisson(2, UNITS)
    rows["bought"] = rows.spend > 1
    rows["price"] = np.array([0, 9.99, 0.1])[rows.tier]
    rows["far"] = 1e9 + random.normal(size=UNITS)
    rows["far_in_a_tier"] = 1e7 * (rows.tier == 1) + random.normal(size=UNITS)
    return rows


def analyze(rows, metrics):
    return truelift.analyze(rows, variant="arm", control="a", segments=["tier"], metrics=metrics)


def passes(results):
    return sum(statement.purpose.startswith("Measuring") for statement in results.sql)


@pytest.mark.parametrize(
    ("metrics", "is_one_pass"),
    [
        (
            {
                "spend": {"value": "spend", "pre": "before"},
                "visits": {"value": "visits", "pre": "tier"},
                "bought": {"value": "bought"},
                "price": {"value": "price", "pre": "before"},
                "a_visit": {"kind": "ratio", "numerator": "spend", "denominator": "visits"},
            },
            True,
        ),
        ({"spend": {"value": "spend", "pre": "price"}}, False),
        ({"spend": {"value": "spend", "pre": "far"}}, False),
    ],
)
def test_sums_give_what_the_engines_covariances_give(metrics, is_one_pass, table, monkeypatch):
    summed = analyze(table, metrics)
    careful = plan.Plan.careful
    monkeypatch.setattr("truelift.analysis.study.Plan", lambda *arguments: careful(plan.Plan(*arguments)))
    expected = analyze(table, metrics)
    assert (passes(summed) == 1) == is_one_pass
    assert "COVAR_POP" in expected.sql[-1].sql
    assert not differences(summed, expected)


@pytest.mark.parametrize("column", ["far", "far_in_a_tier"])
def test_a_mean_far_from_zero_costs_no_digits(column, table):
    (row,) = [row for row in analyze(table, {"y": {"value": column}}).comparisons if row.segment == {"tier": "1"}]
    values = table[column][(table.tier == 1) & (table.arm == "a")]
    assert row.control.standard_error == pytest.approx(stats.sem(values - values.min()), rel=1e-7)


def test_a_late_empty_cell_is_not_missed(table):
    rows = table.assign(spend=table.spend.mask(table.index == UNITS - 1))
    (row,) = analyze(rows, {"spend": {"value": "spend", "missing": "drop"}}).overall
    assert row.control.n + row.treatment.n == UNITS - 1
    assert [row.control.value, row.treatment.value] == pytest.approx(rows.groupby("arm").spend.mean().tolist())


def test_too_many_comparisons_are_refused():
    rows = pd.DataFrame({"arm": np.arange(50), "city": np.arange(50)} | {f"y{i}": np.ones(50) for i in range(121)})
    with pytest.raises(truelift.TrueliftError, match="make 302,379 comparisons, past the limit of 300,000"):
        truelift.analyze(rows, variant="arm", control="0", segments=["city"])


def test_many_segment_columns_give_what_each_gives_alone():
    random, sizes = np.random.default_rng(0), {"arm": 2, "a": 30, "b": 20, "c": 3}
    rows = pd.DataFrame({name: random.integers(0, size, 3000) for name, size in sizes.items()})
    rows = rows.assign(b=rows.b.mask(rows.b == 0), y=random.normal(size=3000))
    together = truelift.analyze(rows, variant="arm", control="0", segments=["a", "b", "c"])
    assert "GROUPING SETS" in together.sql[-1].sql
    for column in "abc":
        expected = rows[rows.arm == 0].groupby(column, dropna=False).y.mean()
        assert [row.control.value for row in together.in_segments("y", column)] == pytest.approx(expected.tolist())
