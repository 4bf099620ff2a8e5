import numpy as np
import pandas as pd
import pytest
from scipy import stats

import truelift
from truelift import Summary, TrueliftError, compare

USUAL = Summary(n=100, mean=10, variance=4)


def summary_of(values):
    return Summary(n=np.int64(len(values)), mean=values.mean(), variance=values.var(ddof=1))


@pytest.mark.parametrize(("n_control", "n_treatment", "mean"), [(2, 2, 5), (900, 40, -10), (500, 500, 1e6)])
def test_it_is_welchs_test(n_control, n_treatment, mean):
    random = np.random.default_rng(1)
    control, treatment = random.normal(mean, 1, n_control), random.normal(mean + 0.5, 3, n_treatment)
    found = compare(summary_of(control), summary_of(treatment), alpha=0.1)
    welch = stats.ttest_ind(treatment, control, equal_var=False)
    assert found.p_value == found.p_adjusted == pytest.approx(welch.pvalue, rel=1e-9)
    assert (found.diff.low, found.diff.high) == pytest.approx(welch.confidence_interval(0.9), rel=1e-9)
    assert found.lift.estimate == pytest.approx((treatment.mean() - control.mean()) / abs(control.mean()))
    assert found.chance_to_win == pytest.approx(stats.norm.cdf(welch.statistic), rel=1e-9)


def test_it_agrees_with_analyze_on_the_rows():
    values = np.random.default_rng(2).lognormal(size=300)
    frame = pd.DataFrame({"arm": ["control"] * 250 + ["treatment"] * 50, "metric": values})
    (row,) = truelift.analyze(frame, variant="arm", control="control", test="welch").comparisons
    found = compare(summary_of(values[:250]), summary_of(values[250:]))
    assert pd.json_normalize(found.model_dump()).iloc[0].to_dict() == pytest.approx(
        pd.json_normalize(row.model_dump()).iloc[0].to_dict()
    )


def test_the_verdict_follows_which_way_is_better():
    higher = Summary(n=100, mean=12, variance=4)
    assert compare(USUAL, higher).verdict == "better"
    found = compare(USUAL, higher, better="lower", metric="latency")
    assert (found.metric, found.verdict) == ("latency", "worse")
    assert found.expected_loss == pytest.approx(2)


@pytest.mark.parametrize(
    ("control", "treatment", "note"),
    [
        (USUAL, Summary(n=1, mean=11, variance=0), "one unit"),
        (Summary(n=9, mean=3, variance=0), Summary(n=9, mean=3, variance=0), "do not vary"),
        (Summary(n=9, mean=0, variance=0), Summary(n=9, mean=0, variance=0), "any events"),
    ],
)
def test_what_cannot_be_tested_has_a_reason(control, treatment, note):
    found = compare(control, treatment)
    assert (found.p_value, found.verdict) == (None, "inconclusive")
    assert note in found.note


def test_a_control_of_zero_has_an_effect_but_no_lift():
    found = compare(Summary(n=1000, mean=0, variance=0), Summary(n=1000, mean=0.05, variance=0.0475))
    assert (found.verdict, found.lift) == ("better", None)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n", 0), ("n", 2.5), ("n", None), ("mean", np.nan), ("mean", "many"), ("variance", -1), ("variance", 1e300)],
)
def test_a_bad_figure_is_named(name, value):
    with pytest.raises(TrueliftError, match=f"Summary.*`{name}`"):
        Summary(**vars(USUAL) | {name: value})


@pytest.mark.parametrize(
    ("arm", "options", "message"),
    [([1, 2], {}, "Pass Summary"), (USUAL, {"alpha": 5}, "`alpha`"), (USUAL, {"better": "up"}, "`better`")],
)
def test_a_bad_argument_is_named(arm, options, message):
    with pytest.raises(TrueliftError, match=message):
        compare(USUAL, arm, **options)
