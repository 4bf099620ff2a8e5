"""What a miniature keeps of a real table, and what it must not."""

import re
import uuid

import numpy as np
import pandas as pd
import pytest

from benchmarks.accuracy.like_cases import clicks, customers, shop
from tests.jab.like.likenesses import frames_like, imitated, saved
from truelift.errors import TrueliftError
from truelift.jab.like.real import reading
from truelift.jab.like.real.portrait import portray


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_types_distributions_and_correlations_are_kept(tmp_path, rng):
    real = customers(rng)["input"]
    real["clicks"] = rng.binomial(real.visits, 0.6)
    fake = frames_like(tmp_path, {"input": real}, "churned", size=5)
    assert fake.dtypes.to_dict() == real.dtypes.to_dict()
    assert list(fake) == list(real)
    for name in ("age", "income", "visits", "bill", "revenue"):
        ranks = [0.1, 0.5, 0.8, 0.98]
        assert fake[name].quantile(ranks).tolist() == pytest.approx(real[name].quantile(ranks).tolist(), rel=0.15)
    for share in (lambda t: t.age.isna(), lambda t: t.revenue == 0, lambda t: t.plan == "pro", lambda t: t.churned):
        assert share(fake).mean() == pytest.approx(share(real).mean(), abs=0.02)
    ranked = [t.assign(pro=t.plan == "pro")[["age", "income", "visits", "pro", "smoker"]] for t in (fake, real)]
    np.testing.assert_allclose(*(table.corr("spearman") for table in ranked), atol=0.07)
    assert (fake.clicks <= fake.visits).all()


def test_nothing_that_tells_of_one_person_leaves_the_table(tmp_path, rng):
    n = 1200
    real = pd.DataFrame(
        {
            "id": np.arange(1, n + 1),
            "account": rng.choice(9 * 10**8, n, replace=False) + 10**8,
            "order": [f"ORD-{number:05d}" for number in range(n)],
            "token": [str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(n)],
            "firstName": rng.choice(["Amara", "Bjorn", "Chidi", "Dagny"], n),
            "seen_by": rng.choice(["wlodek", "xiomara"], n),
            "who": rng.choice(["Ines Okafor", "Jon Marsh", "Kim Ito", "Lea Roux", "Max Berg"], n),
            "salesperson": rng.choice(["Odile Brandt", "Piet Sandoval"], n),
            "contact": rng.choice(["ann@clinic.org", "bob@clinic.org"], n),
            "said": rng.choice(["my knee has hurt since the accident", "please do not call me at work"], n),
            "remark": [f"secret{number} words" for number in range(n)],
            "zip": rng.choice([94107, 10027, 60614], n),
            "diagnosis": ["kuru"] * 9 + list(rng.choice(["flu", "cold"], n - 9)),
            "salary": [7_654_321, 1_234, *rng.normal(50_000, 9_000, n - 2).round()],
            "born": ["1901-07-19", *(np.datetime64("1970-01-01") + rng.integers(9000, size=n - 1)).astype(str)],
            "y": rng.integers(2, size=n),
        }
    )
    spec, file = imitated(saved(tmp_path, {"input": real}), "y")
    fake = pd.read_csv(file)
    for name in real.columns[:12]:
        assert set(fake[name]).isdisjoint(real[name]), name
        if name != "id":
            assert not any(str(value) in spec for value in set(real[name])), name
    assert not re.search("kuru|7654321|1901-", spec + file.read_text())
    assert real.salary.nsmallest(2).max() < fake.salary.min() < fake.salary.max() < real.salary.nlargest(2).min()
    assert "The levels of 'firstName', 'seen_by', 'who', 'salesperson', 'contact', 'said' may be personal" in spec
    assert set(fake.diagnosis) == {"flu", "cold"}
    assert fake.order.str.fullmatch(r"ORD-\d{5}").all()
    assert all(map(uuid.UUID, fake.token))
    assert fake[["id", "account", "order", "token"]].nunique().tolist() == [len(fake)] * 4


def test_joined_tables_keep_their_keys_and_rules_through_sampling(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(reading, "_SAMPLE_ROWS", 4000)
    real = shop(rng)
    fake = frames_like(tmp_path, real, "spent", size=3)
    users, groups, activity = fake["users"], fake["groups"], fake["activity"]
    assert users.id.is_unique
    assert set(activity.uid) < set(groups.uid) == set(users.id)
    assert set(users.id).isdisjoint(real["users"].id)
    rows = activity.uid.value_counts().reindex(groups.uid, fill_value=0)
    assert [(rows == count).mean() for count in range(3)] == pytest.approx([0.94, 0.05, 0.01], abs=0.012)
    joined = activity.merge(groups, on="uid")
    assert (joined.device_x == joined.device_y).all()
    assert (joined.dt >= joined.join_dt).all()
    assert (joined.dt == joined.join_dt).mean() == pytest.approx(0.7, abs=0.08)


def test_a_star_of_tables_with_lookups_and_ids_that_overlap_by_chance(tmp_path, rng):
    people, count = np.arange(1, 601), 2000
    orders = {"id": np.arange(1, count + 1), "customer_id": rng.choice(people, count)}
    orders |= {"product_id": rng.integers(1, 41, count), "amount": rng.gamma(2, 20, count).round(2)}
    real = {
        "items": {"order_id": np.repeat(orders["id"], 2), "grams": rng.normal(500, 50, 2 * count).round()},
        "products": {"id": np.arange(1, 41), "price": rng.gamma(2, 5, 40).round(2)},
        "orders": orders,
        "customers": {"id": people, "country": rng.choice(["DE", "FR", "PT"], 600)},
        "countries": {"code": ["DE", "FR", "PT", "ES"], "vat": [0.19, 0.2, 0.23, 0.21]},
        "profiles": {"customer_id": people[:450], "age": rng.integers(18, 80, 450)},
    }
    fake = frames_like(tmp_path, {name: pd.DataFrame(table) for name, table in real.items()}, "amount")
    assert set(fake["orders"].customer_id) <= set(fake["customers"].id) > set(fake["profiles"].customer_id)
    assert set(fake["orders"].product_id) == set(fake["products"].id)
    assert set(fake["customers"].country) == set(fake["countries"].code)
    assert fake["items"].order_id.value_counts().to_dict() == dict.fromkeys(fake["orders"].id, 2)
    assert len(fake["products"]) == 40
    assert len(fake["orders"]) / len(fake["customers"]) == pytest.approx(count / 600, rel=0.1)
    assert len(fake["profiles"]) / len(fake["customers"]) == pytest.approx(0.75, abs=0.04)


def test_a_log_keeps_its_rows_for_each_user_and_one_arm_for_each(tmp_path, rng):
    fake = frames_like(tmp_path, clicks(rng), "clicked")
    assert fake.groupby("user_id").variant.nunique().max() == 1
    assert fake.user_id.value_counts().mean() == pytest.approx(1 / 0.3, rel=0.12)


def test_a_very_rare_outcome_is_made_common_enough(tmp_path, rng):
    real = pd.DataFrame({"x": rng.normal(size=4000), "fraud": np.arange(4000) < 6})
    assert frames_like(tmp_path, {"input": real}, "fraud").fraud.sum() > 200


@pytest.mark.parametrize(
    ("text", "outcome", "says"),
    [
        ("a,y\n" + "1,2\n3,4\n" * 20, "yy", "no column 'yy' for --outcome. Did you mean 'y'"),
        ("a,y\n" + "1,2\n3,4\n" * 5, "y", "fewer than 30 rows"),
        ("a,y\n" + "1,2\n" * 40, "y", "neither a number that varies nor a yes/no"),
        ("a,y\n" + "1,\n" * 40, "y", "neither a number that varies nor a yes/no"),
        ("a,y\n" + "1,p\n1,q\n1,r\n" * 20, "y", "neither a number that varies nor a yes/no"),
        ("a,a,y\n1,2,3\n", "y", "two columns named 'a'"),
        ("a,y\n", "y", "has no rows"),
    ],
    ids=range(7),
)
def test_a_table_that_cannot_be_imitated_says_why(tmp_path, text, outcome, says):
    (tmp_path / "real.csv").write_text(text)
    with pytest.raises(TrueliftError, match=says):
        portray({"input": tmp_path / "real.csv"}, outcome, {})


def measured(folder, rng, changes):
    real = pd.DataFrame({"site": rng.choice(["a", "b"], 200), "dose": rng.integers(99, size=200), "y": rng.random(200)})
    real = real.astype(str)
    for (row, name), text in changes.items():
        real.loc[row, name] = text
    return portray(saved(folder, {"input": real}), "y", {})


def test_a_row_of_units_is_refused(tmp_path, rng):
    with pytest.raises(TrueliftError, match=r"a row of units .* 'dose' holds numbers, but begins with 'mg/m2'"):
        measured(tmp_path, rng, {(0, "site"): "", (0, "dose"): "mg/m2", (0, "y"): "%"})


@pytest.mark.parametrize(
    ("rows", "text", "said"),
    [
        ([5], "\uff11\uff12", "full-width"),
        (range(200), "\uff11\uff12", "full-width"),
        ([0], "ask Odile", "count as empty"),
        ([0], "NA", None),
        (range(20), "missing", None),
    ],
)
def test_cells_that_are_not_read_as_numbers_get_a_remark_that_does_not_quote_them(tmp_path, rng, rows, text, said):
    remarks = measured(tmp_path, rng, {(row, "dose"): text for row in rows}).remarks
    assert [said in remark and "'dose'" in remark and text not in remark for remark in remarks] == [True] * bool(said)
