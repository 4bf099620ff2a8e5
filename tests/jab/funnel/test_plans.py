import json

import pytest

from tests.jab.funnel.plans import plan
from truelift.errors import TrueliftError
from truelift.jab.funnel.plans import Plan, diff_plans, read_plans
from truelift.jab.funnel.spelling import folded


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Drop rows", " drop \t ROWS. ", True),
        ("log-transform", "Log_Transform", True),
        ("p<0.05", "p <\xa00.05", True),
        ("p < 0.05", "p > 0.05", False),
        ("lag -1", "lag 1", False),
        ("1e-5", "1e5", False),
        ("knots 1 5", "knots 15", False),
        ("C++", "C", False),
    ],
)
def test_spelling_is_no_difference_but_signs_and_digits_are(one, other, same):
    assert (folded(one) == folded(other)) is same


def test_the_map_puts_the_most_contested_decision_first():
    found = diff_plans(
        [
            plan("a", assumptions=["Rows are independent", "No drift"], errors="robust", model="OLS", missing="drop"),
            plan("b", ["Clean", "FIT"], ["rows  are independent."], Model="ols ", missing="impute"),
            plan("c", ["fit"], model="O L S", missing="Drop"),
        ]
    )
    assert found["hotspots"] == ["missing", "errors", "clean"]
    assert found["decisions"]["missing"]["choices"] == {"drop": ["a", "c"], "impute": ["b"]}
    assert found["decisions"]["errors"]["not_addressed_by"] == ["b", "c"]
    assert found["stages"]["fit"]["present_in"] == ["a", "b", "c"]
    assert found["unique_assumptions"] == {"No drift": ["a"]}


def test_one_question_under_two_ids_is_one_decision_unless_one_plan_asks_both():
    def asking(name, *ids):
        return Plan(name=name, decisions=[{"id": key, "question": "Which cut?", "choice": 0.05} for key in ids])

    assert diff_plans([asking("a", "alpha"), asking("b", "cut")])["hotspots"] == []
    assert list(diff_plans([asking("a", "alpha", "cut"), asking("b", "cut", "alpha")])["decisions"]) == ["alpha", "cut"]


def test_files_of_one_name_keep_their_votes_and_a_file_given_twice_has_one(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"name": "churn", "stages": [{"id": 1}], "assumptions": None}))
    (tmp_path / "b.yaml").write_text("name: Churn\ndecisions: [{id: scale, choice: no}]")
    plans = read_plans([tmp_path, tmp_path / "a.json"])
    assert [found.name for found in plans] == ["a", "b"]
    assert plans[1].decisions[0].choice == "no"


@pytest.mark.parametrize(
    ("text", "message"),
    [("{}", "needs `stages` or"), ("[]", "key: value"), ('{"decisions": [{"id": "x"}]}', "decisions.0.choice")],
)
def test_a_file_that_is_no_plan_is_refused(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(TrueliftError, match=message):
        read_plans([tmp_path / "a.json"])
