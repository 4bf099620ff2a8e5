"""Corrections, priors, and what must hold of any comparison."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

import truelift
from tests import messy


@pytest.mark.parametrize(("correction", "method"), [("holm", "holm"), ("benjamini_hochberg", "fdr_bh")])
def test_each_family_is_corrected_on_its_own(correction, method, shop):
    changes = messy.CHANGES["every kind"] | {"primary": ["revenue", "d1"], "as_of": "2026-03-25"}
    results, families = truelift.analyze(messy.write_spec(shop, changes), correction=correction), {}
    for row in results.comparisons:
        if row.p_value is not None:
            families.setdefault("segments" if row.segment else results.metrics[row.metric].role, []).append(row)
    assert len(families) == 4
    for rows in families.values():
        expected = multipletests([row.p_value for row in rows], method=method)[1]
        assert [row.p_adjusted for row in rows] == pytest.approx(expected, rel=1e-9)


def sample(lift, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame({"arm": ["a", "b"] * 2000, "y": random.normal(10, 5, 4000) + np.tile([0, 10 * lift], 2000)})


def test_a_prior_from_past_results_shrinks_a_lucky_win(tmp_path):
    for seed in range(12):
        past = sample(0.005 * (-1) ** seed, seed)
        truelift.analyze(
            past, variant="arm", control="a", id=f"past {seed}", out=tmp_path / f"past/{seed}", report=False
        )
    sample(0.05, 99).to_csv(tmp_path / "now.csv", index=False)
    spec = {"exposures": {"table": "now.csv", "variant": "arm"}, "control": "a", "prior": {"from": "past"}}
    (tmp_path / "now.yaml").write_text(yaml.safe_dump(spec))
    results = truelift.analyze(tmp_path / "now.yaml")
    (row,), prior_variance = results.overall, (results.metrics["y"].prior[1] * results.overall[0].control.value) ** 2
    weight = prior_variance / (prior_variance + row.standard_error**2)
    assert weight < 0.7
    assert row.credible.diff.estimate == pytest.approx(weight * row.diff.estimate, rel=1e-9)


VALUES = st.lists(st.sampled_from([0, 0, 0, 1, 1, 2.5, -3, 40, 1e6]), min_size=1, max_size=30)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(VALUES, VALUES)
def test_any_comparison_is_at_one_with_itself(control, treatment):
    frame = pd.DataFrame({"arm": ["a"] * len(control) + ["b"] * len(treatment), "y": control + treatment})
    (row,) = truelift.analyze(frame, variant="arm", control="a").overall
    assert row.diff.estimate == pytest.approx(np.mean(treatment) - np.mean(control), abs=1e-6)
    assert (row.lift is None) == (row.control.value == 0)
    if row.p_value is None:
        assert row.note
        assert row.verdict == "inconclusive"
        return
    excludes_zero = (row.diff.low or -1) > 0 or (row.diff.high or 1) < 0
    assert excludes_zero == (row.p_value < 0.05) == (row.verdict != "inconclusive")
