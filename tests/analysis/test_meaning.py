"""Raw logs give the numbers that pandas, SciPy and statsmodels give."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import truelift
from tests import messy
from tests.agreement import differences
from tests.analysis import oracle

FINISHED = {"as_of": "2026-03-25", "test": "welch"}


def close(value):
    return pytest.approx(value, rel=1e-9)


def row_of(results, metric, variant="b", segment=None):
    (row,) = [
        row for row in results.comparisons if (row.metric, row.variant, row.segment) == (metric, variant, segment)
    ]
    return row


def by_arm(values, people):
    return [values[people.variant.reindex(values.index) == arm] for arm in ("control", "b")]


def assert_means(row, values, people):
    control, treatment = by_arm(values, people)
    assert (row.control.n, row.treatment.n) == (len(control), len(treatment))
    assert (row.control.value, row.treatment.value) == close((control.mean(), treatment.mean()))


@pytest.fixture(scope="module")
def running(shop):
    """Some windows are still open."""
    return truelift.analyze(messy.write_spec(shop, messy.CHANGES["every kind"]))


@pytest.fixture
def analyze(shop):
    return lambda changes, **options: truelift.analyze(messy.write_spec(shop, FINISHED | changes), **options)


PER_UNIT = {
    "conversion": lambda people: oracle.total(oracle.closed(people), "orders") > 0,
    "orders": lambda people: oracle.total(oracle.closed(people), "orders"),
    "revenue": lambda people: oracle.total(oracle.closed(people), "orders", "amount"),
    "capped": lambda people: oracle.capped(oracle.total(oracle.closed(people), "orders", "amount"), 0.95),
    "items": lambda people: oracle.capped(oracle.total(oracle.closed(people), "orders", "items"), 0.9),
    "d1": lambda people: oracle.total(oracle.closed(people, 2), "loads", begins=1, ends=2) > 0,
    "score": lambda people: oracle.closed(people).score.dropna(),
    "score_or_zero": lambda people: oracle.closed(people).score.fillna(0),
}


@pytest.mark.parametrize("metric", PER_UNIT)
def test_arm_values(metric, running):
    assert_means(row_of(running, metric), PER_UNIT[metric](oracle.units()), oracle.units())


def test_who_is_counted_and_who_is_left_out(running):
    people = oracle.units()
    assert running.arms == people.variant.value_counts().to_dict()
    still_open = people.drop(oracle.closed(people).index).variant.value_counts()
    assert row_of(running, "revenue").control.open_windows == still_open["control"] > 0
    rows = messy.frames()["exposures"].query("experiment == 'ours' and env == 'prod'")
    rows = rows[rows.exposed_at.between(messy.START, messy.START + 14 * messy.DAY, inclusive="left")]
    has_arm = rows.variant.notna() & ~rows.variant.isin(["", "NA"])
    assert running.excluded.no_arm == (~has_arm).sum() > 0
    assert running.excluded.multiple_arms == (rows[has_arm].groupby("user_id").variant.nunique() > 1).sum() > 0
    assert running.excluded.unknown_arm == (rows.variant == "holdout").sum() > 0


def test_a_window_that_has_not_begun_is_no_data_and_not_zero(running):
    row = row_of(running, "m1")
    assert (row.verdict, row.control.value, row.p_value) == ("no_data", None, None)
    assert "Not yet mature" in row.note


@pytest.mark.parametrize(("column", "label"), [("viewport", "tablet"), ("viewport", None), ("country", "NA")])
def test_segments(column, label, running):
    people = oracle.units()
    labels = people[column].str.strip().replace("", None)
    people = people[labels.isna() if label is None else labels == label]
    assert_means(row_of(running, "revenue", segment={column: label}), PER_UNIT["revenue"](people), people)


def test_quantiles(running):
    people = oracle.closed(oracle.units())
    loads = oracle.in_window(people, oracle.events("loads")).dropna(subset="ms")
    row = row_of(running, "load_p90")
    assert row.treatment.value == close(np.quantile(loads.ms[loads.variant == "b"], 0.9))
    control, _ = by_arm(oracle.total(people, "loads", "ms"), people)
    assert row_of(running, "waiting_p50").control.value == close(control.median())


def test_the_textbook_test_is_welchs(analyze):
    people, row = oracle.units(), row_of(analyze({}), "revenue")
    welch = stats.ttest_ind(*by_arm(oracle.total(people, "orders", "amount"), people)[::-1], equal_var=False)
    assert (row.p_value, row.diff.low, row.diff.high) == close((welch.pvalue, *welch.confidence_interval()))


def test_a_ratio_has_the_delta_methods_error(analyze):
    people, row = oracle.units(), row_of(analyze({"metrics": messy.EVERY_KIND}), "order_value")
    tops, bottoms = (by_arm(oracle.total(people, "orders", column), people) for column in ("amount", None))
    ratios = [top.sum() / bottom.sum() for top, bottom in zip(tops, bottoms, strict=True)]
    errors = [stats.sem((y - r * x) / x.mean()) for y, x, r in zip(tops, bottoms, ratios, strict=True)]
    assert (row.diff.estimate, row.standard_error) == close((ratios[1] - ratios[0], np.hypot(*errors)))


def regression_effect(values, covariates, people):
    pair = people.loc[values.index].query("variant in ('control', 'b')")
    design = pd.concat([(pair.variant == "b").rename("b"), covariates.loc[pair.index]], axis=1).astype(float)
    return sm.OLS(values[pair.index], sm.add_constant(design)).fit().params["b"]


def test_cuped_is_a_regression_on_the_past(analyze):
    people, results = oracle.units(), analyze(messy.CHANGES["cuped"])
    revenue, past = oracle.total(people, "orders", "amount"), oracle.total(people, "orders", "amount", -10, 0)
    assert row_of(results, "revenue").diff.estimate == close(regression_effect(revenue, past, people))
    assert_means(row_of(results, "revenue"), revenue, people)
    history = pd.DataFrame({"past": people.past_score.fillna(0), "has": people.past_score.notna()})
    assert row_of(results, "score").diff.estimate == close(regression_effect(people.score.dropna(), history, people))


def test_a_ramp_compares_within_each_period(analyze):
    people = oracle.units()
    revenue, is_late = oracle.total(people, "orders", "amount"), people.exposed_at >= "2026-03-06"
    effect = row_of(analyze(messy.CHANGES["ramp"]), "revenue").diff.estimate
    assert effect == close(regression_effect(revenue, is_late, people))


def test_clusters_have_the_cluster_robust_error(analyze):
    people, row = oracle.units().dropna(subset="team"), row_of(analyze({"cluster": "team"}), "revenue")
    people = people[people.groupby("team").variant.transform("nunique") == 1]
    revenue = oracle.total(people, "orders", "amount")
    assert_means(row, revenue, people)
    fits = [
        sm.OLS(values, np.ones(len(values))).fit(
            cov_type="cluster", cov_kwds={"groups": people.team[values.index].astype(int)}
        )
        for values in by_arm(revenue, people)
    ]
    assert row.standard_error == close(np.hypot(*(fit.bse.iloc[0] for fit in fits)))


def test_excluded_spammers_are_also_shown_kept(analyze):
    people, results = oracle.units(), analyze(messy.CHANGES["spammers excluded"])
    is_spammer = (people.is_bot == 1) | (oracle.total(people, "loads") > 9)
    revenue = oracle.total(people, "orders", "amount")
    assert results.excluded.spammers == is_spammer.sum()
    assert_means(row_of(results, "revenue"), revenue[~is_spammer], people)
    kept = next(row for row in results.with_spammers if (row.metric, row.variant) == ("revenue", "b"))
    assert_means(kept, revenue, people)


def test_a_capped_spammer_counts_as_the_largest_of_the_others():
    frame = pd.DataFrame({"arm": list("aaabbb"), "y": [1, 2, 900, 3, 4, 2], "bot": [0, 0, 1, 0, 0, 1]})
    (row,) = truelift.analyze(frame, variant="arm", control="a", spammer_column="bot", spammers="cap").overall
    assert (row.control.value, row.treatment.value) == close((7 / 3, 3))


def test_a_source_of_dates_counts_whole_days_and_other_spellings_agree(analyze):
    results, people = analyze(messy.CHANGES["times"] | {"timezone": "UTC"}), oracle.units()
    exact = oracle.total(people, "orders", "items")
    for metric in ("ordered_at", "ordered_zoned", "ordered_text"):
        assert_means(row_of(results, metric), exact, people)
    by_day = oracle.events("orders").assign(ts=lambda rows: rows.ts.dt.floor("D"))
    counted = oracle.in_window(people.assign(exposed_at=people.exposed_at.dt.floor("D")), by_day)
    for metric in ("ordered_on", "ordered_ymd"):
        assert_means(
            row_of(results, metric),
            counted.groupby("user_id")["items"].sum().reindex(people.index, fill_value=0),
            people,
        )


@pytest.mark.parametrize("column", ["far_from_zero", "huge", "spend"])
def test_large_values_lose_no_precision(column, analyze):
    people, row = messy.frames()["people"], row_of(analyze(messy.CHANGES["one table"] | {"as_of": None}), column)
    control, treatment = by_arm((people[column] - people[column].min()).astype(float), people)
    assert row.p_value == pytest.approx(stats.ttest_ind(control, treatment, equal_var=False).pvalue, rel=1e-7)


def test_totals_give_what_their_units_would():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"arm": random.choice(["a", "b"], 900, p=[0.8, 0.2]), "bought": random.random(900) < 0.1})
    totals = rows.groupby("arm").bought.agg(n="size", bought="sum").reset_index()
    ours = truelift.analyze(totals, variant="arm", control="a", count="n").overall[0]
    theirs = truelift.analyze(rows, variant="arm", control="a").overall[0]
    assert (ours.p_value, ours.chance_to_win, ours.lift.low) == close(
        (theirs.p_value, theirs.chance_to_win, theirs.lift.low)
    )


def test_the_order_of_rows_changes_nothing(running, tmp_path):
    random = np.random.default_rng(1)
    messy.write_files(tmp_path, {name: t.take(random.permutation(len(t))) for name, t in messy.tables().items()})
    assert differences(running, truelift.analyze(messy.write_spec(tmp_path, messy.CHANGES["every kind"]))) == []


def test_wide_segment_columns_add_cells_and_do_not_multiply_them(analyze):
    results = analyze(messy.CHANGES["wide segments"])
    assert len(results.in_segments("revenue", "city")) == 2 * 52  # 50 values, the others, and the empty ones
    for column in results.segments:
        assert (
            sum(row.control.n for row in results.in_segments("revenue", column) if row.variant == "b")
            == results.arms["control"]
        )
