"""Inputs on which other tools give a wrong number, or none."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import truelift
from tests.stats.samples import events

NOISE = np.random.default_rng(0).standard_normal((2, 1000))


def table(control, treatment):
    return pd.DataFrame({"arm": ["C"] * len(control) + ["T"] * len(treatment), "y": np.hstack([control, treatment])})


def analyzed(frame, **options):
    return truelift.analyze(frame, variant="arm", control="C", **options)


def compared(control, treatment, **options):
    return analyzed(table(control, treatment), **options).comparisons[0]


def test_a_mean_of_a_billion_is_tested_as_one_of_ten():
    small, large = (compared(NOISE[0] + mean, NOISE[1, :200] + mean + 0.2) for mean in (10, 1e9))
    expected = (small.p_value, small.diff.low, small.diff.high)
    assert (large.p_value, large.diff.low, large.diff.high) == pytest.approx(expected, rel=1e-4)


def test_a_rise_from_zero_is_a_win_with_no_lift():
    row = compared(events(0, 1000), events(50, 1000))
    assert (row.diff.estimate, row.lift, row.verdict) == (pytest.approx(0.05), None, "better")
    assert row.chance_to_win > 0.999


def test_diff_and_lift_agree_with_the_one_verdict():
    row = compared(events(30, 1000), events(48, 1000))
    assert (row.p_value, row.verdict) == (pytest.approx(0.038, abs=0.001), "better")
    assert min(row.diff.low, row.lift.low) > 0


def test_a_rise_from_a_negative_mean_is_a_positive_lift():
    noise = NOISE[0] - NOISE[0].mean()
    lift = compared(noise - 10, noise - 9).lift
    assert lift.estimate == pytest.approx(0.1)
    assert 0 < lift.low < 0.1 < lift.high


def test_n_is_the_rows_used():
    row = compared(*np.where(np.arange(1000) < 200, NOISE, np.nan), missing="drop")
    assert (row.control.n, row.control.missing) == (200, 800)
    assert row.p_value == pytest.approx(stats.ttest_ind(*NOISE[:, :200], equal_var=False).pvalue, rel=1e-9)


def test_half_a_covariate_removes_its_share_of_the_variance_and_drops_nobody(tmp_path):
    past = np.random.default_rng(1).standard_normal(NOISE.shape)
    frame = table(*(100 + past + NOISE)).assign(past=np.where(np.arange(2000) % 2, 100 + past.ravel(), np.nan))
    frame.to_csv(tmp_path / "units.csv", index=False)
    spec = {"id": "e", "exposures": {"table": "units.csv", "variant": "arm"}, "control": "C"}
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(spec | {"metrics": {"y": {"value": "y", "pre": "past"}}}))
    row = truelift.analyze(tmp_path / "spec.yaml").comparisons[0]
    assert (row.control.n, row.variance_reduction) == (1000, pytest.approx(0.25, abs=0.05))


def test_one_nan_is_named():
    with pytest.raises(truelift.TrueliftError, match="missing"):
        compared([1.0, 2, np.nan], [2.0, 3, 4])


def test_one_unit_in_an_arm_gives_a_difference_and_a_reason():
    row = compared([1.0, 2, 3], [5.0])
    assert (row.diff.estimate, row.p_value) == (3, None)
    assert "one unit" in row.note


def test_a_row_with_no_arm_is_counted():
    frame = table([1.0, 2, 3], [4.0, 5, 6, 99])
    frame.loc[6, "arm"] = None
    results = analyzed(frame)
    assert (results.excluded.no_arm, results.comparisons[0].diff.estimate) == (1, 3)


def test_a_control_near_zero_gives_an_unbounded_lift():
    row = compared(NOISE[0] - NOISE[0].mean() + 1e-12, NOISE[1] + 1)
    assert (row.verdict, row.lift.high) == ("better", None)
    assert "unbounded" in row.note
