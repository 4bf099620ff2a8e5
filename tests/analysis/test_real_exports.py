"""Tables as other tools hand them over."""

import numpy as np
import pandas as pd
import pytest

import truelift

ARMS = ["old", "new"] * 200


def warnings_of(results):
    return " ".join(check.message for check in results.checks if check.status == "warn")


@pytest.mark.parametrize(
    ("first", "is_metric"),
    [
        (np.arange(400)[::-1] + 7000, False),
        (np.arange(400) // 2, True),
        (np.arange(400) ** 3, True),
        (np.arange(400) + 0.5, True),
    ],
)
def test_a_first_column_that_numbers_the_rows_is_no_metric(first, is_metric):
    frame = pd.DataFrame({"Kundennummer": first, "arm": ARMS, "paid": np.arange(400)})
    results = truelift.analyze(frame, variant="arm", control="old")
    assert list(results.metrics) == ["Kundennummer"] * is_metric + ["paid"]
    assert ("Kundennummer looks like" in warnings_of(results)) != is_metric


def test_a_table_whose_only_numbers_look_like_ids_is_told_so():
    with pytest.raises(truelift.TrueliftError, match="'rank' looks like ids"):
        truelift.analyze(pd.DataFrame({"rank": np.arange(400), "arm": ARMS}), variant="arm", control="old")


def test_a_column_of_durations_is_named_as_no_metric():
    frame = pd.DataFrame({"arm": ARMS, "paid": np.arange(400), "watched": pd.to_timedelta(np.arange(400), "s")})
    assert "not read as a metric: watched" in warnings_of(truelift.analyze(frame, variant="arm", control="old"))


@pytest.mark.parametrize(
    ("name", "values", "repeats"),
    [
        ("Email", [f"{n // 2}@example.com" for n in range(400)], True),
        ("visitor", [f"v{n % 390}" for n in range(400)], True),
        ("email", [f"{n}@example.com" * (n % 3 > 0) for n in range(400)], False),
        ("visitor", ["new", "new", "returning", "returning"] * 100, False),
        ("customer", [True, True, False, False] * 100, False),
    ],
)
def test_repeats_are_noticed_under_a_bare_name_that_holds_ids(name, values, repeats):
    frame = pd.DataFrame({name: values, "arm": ARMS, "paid": np.arange(400)})
    assert (f"{name} repeats" in warnings_of(truelift.analyze(frame, variant="arm", control="old"))) == repeats


@pytest.mark.parametrize(("yes", "no"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("VERDADERO", "FALSO")])
def test_excels_true_and_false_in_other_languages(yes, no):
    frame = pd.DataFrame({"arm": ARMS[:4], "bought": [yes, yes, no, yes]})
    (row,) = truelift.analyze(frame, variant="arm", control="old").overall
    assert (row.control.value, row.treatment.value) == (0.5, 1)


@pytest.mark.parametrize(("arms", "control"), [(["0.0", "1.0"], 0), ([0.0, 1.0], 0.0)])
def test_a_numbered_arm_is_found_with_or_without_its_decimal(arms, control):
    frame = pd.DataFrame({"arm": arms * 2, "paid": [1, 5, 3, 7]})
    assert truelift.analyze(frame, variant="arm", control=control).overall[0].diff.estimate == 4


def test_a_grouped_frame_is_read_and_the_results_print_and_make_a_frame():
    orders = pd.DataFrame({"user": [1, 1, 2, 3, 4], "arm": ["old"] * 3 + ["new"] * 2, "paid": [1, 2, 5, 10, 20]})
    results = truelift.analyze(orders.groupby(["user", "arm"]).agg({"paid": ["sum"]}), variant="arm", control="old")
    (row,) = pd.DataFrame(results.rows()).itertuples()
    assert (row.metric, row.control, row.treatment_n, row.diff, row.lift) == ("paid_sum", 4, 2, 11, 2.75)
    assert "new: Inconclusive" in str(results) and "+275" in str(results)


def warnings(frame):
    return {check.id: check.message for check in truelift.analyze(frame, variant="arm", control="old").problems}


@pytest.mark.parametrize("name", ["client_id", "user_pseudo_id", "anonymousId", "app_user_id"])
def test_sessions_of_one_person_are_noticed_under_any_usual_name(name):
    frame = pd.DataFrame(
        {"session_id": range(400), name: np.arange(400) % 100, "arm": ARMS, "paid": np.arange(400) % 7}
    )
    assert f"{name} repeats" in warnings(frame)["duplicates"]


@pytest.mark.parametrize(("name", "least", "flag"), [("visitors", 90, "--count"), ("ts", 1_770_000_000, "--time")])
def test_a_column_with_another_role_is_not_silently_a_metric(name, least, flag):
    frame = pd.DataFrame({"arm": ARMS, name: least + np.arange(400) % 7, "conversions": np.arange(400) % 5})
    assert flag in warnings(frame)["odd_metrics"]
