"""The planted truth, and how it meets a pipeline's own estimates."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from typer.testing import CliRunner

from benchmarks.accuracy.jab_in_process import design_of
from benchmarks.accuracy.like_cases import CORRECT, WRONG, baseline_of, players
from tests.jab.like.likenesses import saved
from tests.jab.projects import lay
from truelift.cli.jab import app
from truelift.errors import TrueliftError
from truelift.jab.like.estimates.meanings import Meanings
from truelift.jab.stones.throws import land_among
from truelift.jab.workbench.session import Effort
from truelift.workflows.crash_test import crash_test

USERS = {
    "id": {"type": "id"},
    "arm": {"type": "label", "levels": {"control": 1, "new": 1}},
    "age": {"type": "number", "quantiles": {0.01: 18, 0.5: 35, 0.99: 80}, "empty": 0.1},
    "age_2": {"type": "label", "levels": {"FALSE": 3, "TRUE": 1}},
}
ORDERS = {
    "rows_per_key": {"levels": {0: 0.6, 1: 0.3, 4: 0.1}},
    "columns": {
        "user": {"type": "key", "of": "id"},
        "paid": {"type": "number", "zeros": 0.4, "quantiles": {0.01: 1, 0.5: 10, 0.99: 90}},
    },
}
NEW = {"by": "arm", "level": "new", "versus": "control"}


def shop(n=100, correlations=(), **truth):
    truth = {"outcome": "paid", "effects": {"arm": {"new": 0.8}, "age": 0.03}} | truth
    tables = {"users": {"columns": USERS}, "orders": ORDERS}
    return design_of(generator="like", n=n, tables=tables, truth=truth, correlations=correlations)


def test_each_truth_is_what_pandas_and_statsmodels_find_in_a_large_miniature():
    estimates = {
        "any": {"kind": "difference", "of": "any", **NEW},
        "total": {"kind": "relative_difference", "of": "total", **NEW, "times": 100},
        "rows": {"kind": "ratio", "of": "rows", **NEW},
        "order": {"kind": "mean", "by": "arm", "level": "new"},
        "each": {"kind": "mean", "of": "mean_per_key"},
        "slope": {"kind": "coefficient", "of": "log1p", "by": "log(age)", "given": ["arm"]},
        "odds": {"kind": "log_odds", "of": "any", **NEW, "given": ["age"]},
    }
    miniature = shop(n=120_000, estimates=estimates).miniature()
    users, orders = (pd.DataFrame(table) for table in miniature.tables.values())
    users = users.join(orders.groupby("user").paid.agg(["sum", "size", "mean"]), on="id").fillna({"sum": 0, "size": 0})
    users["bought"], orders = (users["sum"] > 0) * 1, orders.merge(users, left_on="user", right_on="id")
    control, new = (users[users.arm == arm].mean(numeric_only=True) for arm in ("control", "new"))
    found = {
        "any": new.bought - control.bought,
        "total": 100 * (new["sum"] / control["sum"] - 1),
        "rows": new["size"] / control["size"],
        "order": orders[orders.arm == "new"].paid.mean(),
        "each": users["mean"].mean(),
        "slope": smf.ols("np.log1p(paid) ~ arm + np.log(age)", orders).fit().params["np.log(age)"],
        "odds": smf.logit("bought ~ arm + age", users).fit(disp=False).params["arm[T.new]"],
    }
    assert miniature.truth == pytest.approx(found, rel=0.05)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"outcome": "paiid"}, "Did you mean 'paid'"),
        ({"outcome": "id"}, "must be a number, or a label with two levels"),
        ({"effects": {"agee": 1}}, "Did you mean 'age'"),
        ({"effects": {"arm": 1}}, "Name its levels"),
        ({"effects": {"arm": {"old": 1}}}, "no level of 'arm'"),
        ({"estimates": {"lift": {"kind": "difference", "by": "arm"}}}, "needs both `level` and `versus`"),
        ({"correlations": [["age", "paid", 0.5]]}, "cannot name 'paid'"),
    ],
)
def test_a_slip_in_an_edited_spec_is_named(changes, says):
    with pytest.raises(TrueliftError, match=says):
        shop(**changes)


def test_a_batch_of_users_reaches_their_orders():
    design = shop(n=500, estimates={"lift": {"kind": "difference", **NEW}})
    miniature = design.miniature()
    tables, _ = land_among([design.catalogue.throw("batch_shift", 1)], miniature.tables, miniature.aim)
    raised = tables["orders"]["user"][tables["orders"]["paid"] > miniature.tables["orders"]["paid"]]
    assert set(pd.DataFrame(tables["users"]).set_index("id").arm[raised]) == {"new"}


def test_names_are_read_as_formulas_and_people_write_them():
    meanings = Meanings(shop().generator().planting)
    for text, columns, levels, is_understood in [
        ("C(arm, Treatment('control'))[T.new]", ("arm",), (("arm", "new"),), True),
        ("age_2TRUE", ("age_2",), (("age_2", "TRUE"),), True),
        ("beta_np.log1p(age)", ("age",), (), True),
        ("paidLiftPct", (), (), True),
        ("rate_new", (), (("arm", "new"),), True),
        ("lift_ci_low", (), (), False),
    ]:
        name = meanings.read(text)
        assert (name.columns, name.levels, name.is_understood) == (columns, levels, is_understood), text


@pytest.mark.parametrize(
    ("case", "graded"),
    [
        ("among active players", ["lift"]),
        ("relative lift, rounded", ["lift", "control_rate"]),
        ("logistic with a logarithm", ["C(version)[T.gate_40]", "np.log1p(sum_gamerounds)"]),
        ("imputed and capped", ["coef_age", "coef_income"]),
        ("conversion, joined", ["conversion_lift"]),
        ("orders within a week", ["lift"]),
    ],
)
def test_a_correct_analysis_passes(case, graded):
    baseline, _ = baseline_of(*CORRECT[case])
    assert baseline.passed, baseline.message
    assert list(baseline.estimands) == graded
    assert all(abs(row["truth"]) > 3 * row["sd"] for row in baseline.estimands.values())


@pytest.mark.parametrize("case", ["a lift of the wrong sign", "a constant", "swapped coefficients"])
def test_a_wrong_analysis_fails_and_learns_how_it_was_read(case):
    baseline, _ = baseline_of(*WRONG[case])
    assert baseline.faults
    assert "is read as" in baseline.message


LIFT = r"""
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
$column["retention_7"] != "" { arm = $column["version"]; rows[arm]++; kept[arm] += $column["retention_7"] == "TRUE" }
function rate(arm) { return kept[arm] / rows[arm] }
END { printf "{\"estimates\": {\"lift\": %.4f}}", rate("gate_40") - rate("gate_30") }
"""


def test_from_a_real_file_to_a_crash_test(tmp_path):
    (real,) = saved(tmp_path, players(np.random.default_rng(0), 2000)).values()
    stages = "stages: [{id: fit, cmd: 'awk -F, -f fit.awk {in} > {out}'}]"
    lay(tmp_path, {"pipeline.yaml": stages, "fit.awk": 'END { print "{\\"estimates\\": {\\"lines\\": " NR "}}" }'})
    pipeline, skill = tmp_path / "pipeline.yaml", tmp_path / "skill"
    words = ["init", "--name", "a", "--pipeline", pipeline, "--skill-dir", skill, "--like", real]
    assert "needs --outcome" in str(CliRunner().invoke(app, list(map(str, words))).exception)
    started = json.loads(CliRunner().invoke(app, [*map(str, words), "--outcome", "retention_7"]).stdout)
    assert started["estimates"] == {}
    assert "None of the estimates ('lines') is matched" in crash_test(pipeline, None, skill)["baseline"]["message"]

    lay(tmp_path, {"fit.awk": LIFT})
    real.unlink()
    result = crash_test(pipeline, None, skill, Effort(replicates=8))
    assert result["baseline"]["recovered_planted_truth"]
    assert {"mnar_missing", "measurement_error"} <= {
        row["stone"] for row in result["stones"] if row["class"] == "silent"
    }
    assert "lift: {kind: difference, by: version" in (skill / "sim" / "spec.yaml").read_text()
