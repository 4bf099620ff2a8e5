import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.accuracy.jab_in_process import design_of
from tests.jab.projects import lay
from truelift.errors import TrueliftError
from truelift.jab.design import Design
from truelift.jab.tables.table import Aim

CHURN = {
    "generator": "tabular_classification",
    "features": {
        "numeric": {"age": {"mean": 5, "sd": 3, "min": 0, "integer": True}, "bill": {}},
        "categorical": {"plan": ["x", "y", "z"]},
    },
    "truth": {"effects": {"age": 0.2, "bill": -0.6}, "cat_effects": {"plan": {"y": 0.5}}, "outcome": "left"},
}


@pytest.mark.parametrize("varied", [False, True])
def test_statsmodels_finds_the_planted_regression(varied):
    truth = {"outcome": "sales", "intercept": 3, "noise_sd": 2, "effects": {"a": 0.7, "b": -0.2}}
    miniature = design_of(n=40_000, features={"numeric": ["a", "b"]}, truth=truth).miniature(varied=varied)
    fit = smf.ols("sales ~ a + b", pd.DataFrame(miniature.table)).fit()
    for name in "ab":
        assert fit.params[name] == pytest.approx(miniature.truth[f"beta_{name}"], abs=4 * fit.bse[name])
        assert miniature.noise[f"beta_{name}"] == pytest.approx(fit.bse[name], rel=0.05)


@pytest.mark.parametrize("varied", [False, True])
def test_statsmodels_finds_the_planted_classification(varied):
    miniature = design_of(n=40_000, **CHURN).miniature(varied=varied)
    fit = smf.logit("left ~ age + bill + plan", pd.DataFrame(miniature.table)).fit(disp=False)
    for estimand, term in {"beta_age": "age", "beta_bill": "bill", "beta_plan_y": "plan[T.y]"}.items():
        assert fit.params[term] == pytest.approx(miniature.truth[estimand], abs=4 * fit.bse[term])
    assert miniature.table["left"].mean() == pytest.approx(miniature.truth["prevalence"], abs=0.01)


@pytest.mark.parametrize(("base_rate", "lift"), [(0.1, 0.03), (0.95, 0.05), (0.02, -0.02), (0.5, 0.5), (0, 1)])
@pytest.mark.parametrize("varied", [False, True])
def test_the_groups_differ_by_the_lift(base_rate, lift, varied):
    design = design_of(generator="two_group_lift", n=60_000, truth={"base_rate": base_rate, "lift": lift})
    miniature = design.miniature(varied=varied)
    rates = pd.DataFrame(miniature.table).groupby("group")["y"].mean()
    assert pytest.approx(miniature.truth, abs=0.015) == {"base_rate": rates.A, "lift": rates.B - rates.A}
    assert (miniature.truth["lift"] != lift) == varied


def test_a_seed_gives_the_table_that_skilljab_gave():
    miniature = design_of(seed=7, **CHURN).miniature()
    first_rows = [[column[row] for column in miniature.table.values()] for row in range(2)]
    assert first_rows == [[5, 0.17533484346507067, "y", 1], [6, 0.39209478666557296, "y", 1]]
    assert miniature.truth["prevalence"] == pytest.approx(0.7355550634968996)
    assert list(design_of(generator="two_group_lift", n=20, seed=7).miniature().table["group"][:3]) == [*"BBA"]
    regression = design_of(n=20, seed=7, features={"categorical": 1}).miniature()
    assert regression.table["y"][0] == pytest.approx(0.89770802857192)


def test_varying_the_truth_keeps_the_draws_and_moves_every_estimand():
    design = design_of(**CHURN)
    plain, varied = design.miniature(3), design.miniature(3, varied=True)
    assert np.array_equal(plain.table["bill"], varied.table["bill"])
    assert all(abs(varied.truth[name] / plain.truth[name] - 1) > 0.1 for name in plain.truth)


def test_the_aim_is_the_strongest_effect_in_standard_deviations():
    features = {"numeric": {"small": {"sd": 0.1}, "wide": {"sd": 100}, "idle": {}}}
    design = design_of(features=features, truth={"effects": {"small": 2, "wide": -0.01}})
    assert design.aim == Aim("y", ("wide", "small"))


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("generator: tabular_regresion", "Did you mean 'tabular_regression'"),
        ("truth: {effect: {x1: 1}}", "Did you mean 'effects'"),
        ("truth: {effects: {x9: 1}}", "'x9', which is no numeric feature"),
        ("truth: {outcome: x1}", "both a feature and the outcome"),
        ("truth: {effects: {x1: .nan}}", "effects.x1"),
        ("{generator: two_group_lift, truth: {lift: 2}}", "lift is absolute"),
        ("{generator: tabular_classification, truth: {cat_effects: {plan: {a: 1}}}}", "'plan'"),
        ("n: 9999999999", "limit"),
        ("features: {numeric: 999999999}", "up to 2,000"),
        ("tolerance: 0.1", "key: value"),
        ("generator: nowhere.py:make", "'nowhere.py' is not in"),
    ],
)
def test_a_bad_spec_names_its_fault(tmp_path, spec, says):
    with pytest.raises(TrueliftError, match=says):
        Design.read(lay(tmp_path, {"spec.yaml": spec}) / "spec.yaml")


def custom(folder, code):
    spec = "{generator: 'mine.py:make', n: 30, truth: {slope: 2, groups: 3, noise: 0.5}}"
    return Design.read(lay(folder, {"mine.py": code, "spec.yaml": spec}) / "spec.yaml")


def test_a_users_generator_has_only_its_planted_numbers_varied(tmp_path, capsys):
    design = custom(
        tmp_path,
        """
        import pandas as pd
        def make(n, rng, truth):
            print("drawing")
            dose = rng.choice(range(truth["groups"]), n)
            y = truth["slope"] * dose + rng.normal(0, truth["noise"], n)
            table = pd.DataFrame({"id": range(n), "age": rng.random(n), "dose": dose, "y": y})
            return table, {"per_dose": truth["slope"]}
        """,
    )
    plain, varied = design.miniature(), design.miniature(varied=True)
    assert (plain.truth, varied.truth) == ({"per_dose": 2}, {"per_dose": 1})
    assert plain.table["y"] - varied.table["y"] == pytest.approx(plain.table["dose"])
    assert design.aim == Aim("y", ("dose",))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("def make(n):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def make(:", "SyntaxError"),
        ("def mak(n): pass", "Did you mean 'mak'"),
        ("def make(size): pass", "takes 'size'"),
        ("def make(n): return {'y': [1]}", "must return a table and"),
        ("def make(n): return {'x': [1], 'y': [1, 2]}, {'m': 1}", "all of one length"),
        ("import random\ndef make(n): return {'y': [random.random()]}, {'m': 1}", "two tables for one seed"),
    ],
)
def test_a_broken_generator_gets_one_message(tmp_path, code, says):
    with pytest.raises(TrueliftError, match=says):
        custom(tmp_path, code)
