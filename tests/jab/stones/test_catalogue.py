from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy.jab_in_process import design_of, least_squares
from tests.jab.projects import lay
from truelift.errors import TrueliftError
from truelift.jab.design import Design
from truelift.jab.stones import BUILT_IN
from truelift.jab.stones.throws import Catalogue, land
from truelift.jab.tables.table import Aim, as_table, cells, differences, is_numeric

NAMES = list(BUILT_IN)
CATALOGUE = Catalogue()
REGRESSION = design_of(features={"numeric": 3, "categorical": 1}, truth={"effects": {"x1": 0.1, "x2": 0.8}})
COUNTS = design_of(
    generator="tabular_classification",
    features={"numeric": {"visits": {"mean": 4, "sd": 3, "min": 0, "integer": True}}},
    truth={"effects": {"visits": 0.3}, "intercept": -1},
)
LIFT = design_of(generator="two_group_lift")


def thrown(design, name, level, draw=0, **options):
    miniature = design.miniature(draw)
    table, (landing,) = land([design.catalogue.throw(name, level, **options)], miniature.table, miniature.aim, draw)
    return table, landing


@pytest.mark.parametrize("name", NAMES)
def test_level_0_is_no_stone_and_any_other_changes_something(name):
    assert thrown(REGRESSION, name, 0)[1].entry()["status"] == "not_applied"
    assert thrown(REGRESSION, name, 0.01)[1].entry()["status"] == "applied"


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"type_corruption"}))
def test_harm_grows_with_the_level(name):
    def slopes(level):
        tables = (thrown(REGRESSION, name, level, draw)[0] for draw in range(25))
        return np.array([least_squares(table, "y").estimates["beta_x2"] for table in tables])

    harms = [np.sqrt(np.mean((slopes(level) - slopes(0)) ** 2)) for level in (0.1, 0.3, 0.6, 1)]
    assert all(more >= 0.98 * less for less, more in pairwise(harms))
    assert harms[-1] > harms[0] or name == "rare_category"  # a dummy of its own absorbs the rare label


@pytest.mark.parametrize("name", ["mnar_missing", "outliers", "unit_mix", "type_corruption", "batch_shift"])
def test_a_higher_level_damages_the_same_cells_and_more(name):
    clean = REGRESSION.miniature().table

    def damaged_cells(level):
        table = thrown(REGRESSION, name, level)[0]
        pairs = ((column, zip(cells(clean[column]), cells(table[column]), strict=True)) for column in clean)
        return {(column, row) for column, texts in pairs for row, (old, new) in enumerate(texts) if old != new}

    assert damaged_cells(0.3) < damaged_cells(0.6) < damaged_cells(1)


@pytest.mark.parametrize("name", NAMES)
def test_a_stone_damages_only_what_an_estimand_depends_on(name):
    changes = thrown(REGRESSION, name, 1)[1].changes
    assert set(changes.get("cells_changed", ())) <= {"x2", "y"}


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"type_corruption"}))
def test_counts_stay_counts_and_a_yes_or_no_stays_one(name):
    table = thrown(COUNTS, name, 1)[0]
    assert set(cells(table["y"])) - {""} == {"0", "1"}
    assert all(text.isdecimal() for column in table if "visits" in column for text in cells(table[column]))


@pytest.mark.parametrize("name", ["outliers", "unit_mix", "heavy_tails"])
def test_a_stone_for_amounts_is_not_applied_where_only_labels_matter(name):
    landing = thrown(LIFT, name, 1)[1]
    assert not landing.changes
    assert "no column" in landing.reason


def test_small_numbers_are_corrupted_too():
    assert any("," in text for text in thrown(REGRESSION, "type_corruption", 0.01)[0]["x2"])


def test_a_dose_can_aim_elsewhere_and_then_is_no_fair_trial():
    _, landing = thrown(REGRESSION, "outliers", 1, dose={"col": "x3", "frac": 0.01})
    assert landing.changes == {"cells_changed": {"x3": 4}}
    assert not landing.throw.is_fair_trial
    assert [CATALOGUE.throw("outliers", level).is_fair_trial for level in (0.1, 0.3, 1)] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("name", "level", "dose", "says"),
    [
        ("outlier", 1, None, "Did you mean 'outliers'"),
        ("outliers", 1.5, None, "from 0"),
        ("outliers", float("nan"), None, "from 0"),
        ("outliers", 1, {"fraq": 1}, "Did you mean 'frac'"),
        ("outliers", 1, {"frac": 7}, "frac"),
        ("outliers", 1, [1], "JSON object"),
        ("unit_mix", 1, {"col": "X2"}, "Did you mean 'x2'"),
    ],
)
def test_a_bad_throw_is_refused(name, level, dose, says):
    with pytest.raises(TrueliftError, match=says):
        thrown(REGRESSION, name, level, dose=dose)


def test_all_stones_land_together_whatever_their_order():
    miniature = REGRESSION.miniature()
    _, landings = land([CATALOGUE.throw(name, 0.5) for name in reversed(NAMES)], miniature.table, miniature.aim)
    assert all(landing.changes for landing in landings)


def test_with_no_spec_the_aim_skips_identifiers():
    table = as_table(
        {"user_id": [5, 9, 2], "row": [1, 2, 3], "arm": [*"aba"], "spend": [1.5, 0, 9], "Churn": [0, 1, 1]}
    )
    assert Aim().within(table) == Aim("Churn", ("spend", "arm"))


def test_a_users_stone_joins_the_catalogue_and_cannot_spoil_the_clean_table(tmp_path):
    code = "def floor(table, level, outcome):\n    table[outcome][table[outcome] < level] = level\n    return table"
    design = Design.read(lay(tmp_path, {"spec.yaml": "stones: ['mine.py:floor']", "mine.py": code}) / "spec.yaml")
    miniature = design.miniature()
    table, _ = land([design.catalogue.throw("floor", 0.5)], miniature.table, miniature.aim)
    assert table["y"].min() == 0.5 > miniature.table["y"].min()
    assert list(design.catalogue.stones) == [*NAMES, "floor"]


_NUMBERS = st.none() | st.integers(-3, 3) | st.floats(-1e6, 1e6)
_COLUMNS = st.integers(1, 6).flatmap(
    lambda rows: st.lists(
        st.lists(_NUMBERS, min_size=rows, max_size=rows)
        | st.lists(st.sampled_from(["", "a", "b", "1"]), min_size=rows, max_size=rows),
        min_size=1,
        max_size=3,
    )
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(_COLUMNS, st.sampled_from(NAMES), st.floats(0, 1))
def test_a_stone_copes_with_any_table_and_leaves_the_original_alone(columns, name, level):
    given_columns = dict(zip("abc", columns, strict=False))
    table = as_table(given_columns)
    damaged, (landing,) = land([CATALOGUE.throw(name, level)], table, Aim())
    assert not differences(as_table(given_columns), table)
    assert landing.changes == differences(table, damaged)
    assert len({len(column) for column in damaged.values()}) == 1
    assert name == "type_corruption" or all(is_numeric(table[key]) == is_numeric(damaged[key]) for key in table)
