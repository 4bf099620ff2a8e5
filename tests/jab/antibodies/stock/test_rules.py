"""Each rule against its stone, and against healthy tables that look nothing like the miniature."""

from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tests.jab import healthy
from truelift.jab.antibodies.profile import profile
from truelift.jab.antibodies.recipes import DRIFT, RECIPES
from truelift.jab.antibodies.stock import measures
from truelift.jab.antibodies.stock.running import first_finding
from truelift.jab.design import Design
from truelift.jab.stones.throws import land
from truelift.jab.tables.files import write_table

DESIGN = Design.read(Path(__file__).parents[4] / "examples" / "naive_regression" / "spec.yaml")
REVEALED = [stone for stone, recipe in RECIPES.items() if recipe.rungs]


@cache
def known():
    return profile("", [DESIGN.miniature(100 + draw, size=10).table for draw in range(4)], DESIGN.aim)


def finding(rung, file):
    rule = import_module(f"truelift.jab.antibodies.stock.{rung.rule}").find
    return first_finding(rule, [known()], [file], **rung.settings)


@pytest.fixture
def saved(tmp_path):
    def save(table, stone=None, level=1, **dose):
        if stone:
            table, _ = land([DESIGN.catalogue.throw(stone, level, dose=dose)], table, DESIGN.aim)
        write_table(tmp_path / "data.csv", table)
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize("level", [0.35, 1])
@pytest.mark.parametrize("stone", REVEALED)
def test_a_rule_catches_its_stone(stone, level, saved):
    assert finding(RECIPES[stone].rungs[0], saved(DESIGN.miniature().table, stone, level))


@pytest.mark.parametrize("stone", REVEALED)
def test_a_rule_catches_its_stone_in_skewed_data(stone, saved):
    table = healthy.lognormal(np.random.default_rng(1), 2_000)
    assert finding(RECIPES[stone].rungs[0], saved(table, stone))


@pytest.mark.parametrize("shape", healthy.SHAPES)
def test_no_rule_fires_on_healthy_data(shape, saved):
    file = saved(shape(np.random.default_rng(5), 2_000))
    findings = {stone: finding(RECIPES[stone].rungs[0], file) for stone in REVEALED}
    # That rule is kept only for a pipeline that a new label breaks.
    expected = {"rare_category"} if shape is healthy.export else set()
    assert {stone for stone, found in findings.items() if found} == expected


@pytest.mark.parametrize("level", [0.35, 1])
@pytest.mark.parametrize("stone", ["outliers", "unit_mix"])
def test_a_rule_catches_its_stone_in_a_rating_from_one_to_five(stone, level, saved):
    table, rung = DESIGN.miniature(size=5).table, RECIPES[stone].rungs[0]
    table["x1"] = np.clip(table["x1"].round() + 3, 1, 5)
    assert not finding(rung, saved(table))
    assert "'x1'" in finding(rung, saved(table, stone, level, col="x1"))


def test_a_stricter_setting_finds_another_unit_in_a_count_that_the_outcome_does_not_follow(saved):
    table, rungs = DESIGN.miniature(size=5).table, RECIPES["unit_mix"].rungs
    table["x1"] = np.random.default_rng(0).poisson(3, 2_000) + 1.0
    assert not finding(rungs[1], saved(table))
    assert [bool(finding(rung, saved(table, "unit_mix", 0.6, col="x1"))) for rung in rungs] == [False, True]


def test_square_feet_among_skewed_square_metres_are_found(saved):
    rng, rung = np.random.default_rng(2), RECIPES["unit_mix"].rungs[0]
    area = rng.lognormal(4, 0.6, 5_000)
    table = {"x1": area * np.where(rng.random(5_000) < 0.25, 10.76, 1), "x2": rng.normal(size=5_000)}
    assert "'x1'" in finding(rung, saved(table | {"y": area + rng.normal(0, 30, 5_000)}))
    assert not finding(rung, saved(table | {"y": np.log(table["x1"]) + rng.normal(size=5_000)}))


def test_a_leak_is_found_in_a_known_column_and_in_text(saved):
    table, leak = DESIGN.miniature().table, RECIPES["target_leakage"].rungs[0]
    assert "'x4'" in finding(leak, saved(table | {"x4": 3 - 2 * table["y"]}))
    verdicts = np.where(table["y"] > 1, "good", "poor").astype(object)
    assert "'verdict'" in finding(leak, saved(table | {"verdict": verdicts}))


def test_a_copy_of_a_feature_is_no_leak(saved):
    table = DESIGN.miniature().table
    table["y"] = table["y"] + table["x1"]
    assert not finding(RECIPES["target_leakage"].rungs[0], saved(table | {"twin": table["x1"]}))


def test_gaps_that_go_with_a_label_are_not_called_higher_or_lower(saved):
    groups = np.array(["a", "b"] * 500)
    table = DESIGN.miniature(size=10).table
    table = {name: values[:1000] for name, values in table.items()} | {"x2": groups}
    table["y"] = np.where((groups == "b") & (np.arange(1000) < 600), np.nan, table["y"])
    assert "another mix of 'x2'" in finding(RECIPES["mnar_missing"].rungs[0], saved(table))


def test_a_stricter_setting_also_minds_random_gaps(saved):
    file = saved(healthy.missing_at_random(np.random.default_rng(0), 1_000))
    assert [bool(finding(rung, file)) for rung in RECIPES["mnar_missing"].rungs] == [False, True, True]


@pytest.mark.parametrize("stone", ["measurement_error", "batch_shift", "heavy_tails", None])
def test_drift_sees_what_shape_alone_cannot(stone, saved):
    assert bool(finding(DRIFT, saved(DESIGN.miniature().table, stone, 0.7))) == bool(stone)


def test_measures_agree_with_scipy():
    rng = np.random.default_rng(3)
    x, y = rng.poisson(3, 200).astype(float), rng.normal(size=200)
    y += x
    fit, expected = measures.line([np.nan, *x], [1, *y]), stats.linregress(x, y)
    assert (fit.n, fit.slope, fit.r, fit.x_sd) == pytest.approx((200, expected.slope, expected.rvalue, x.std()))
    assert measures.ranks(x.tolist()) == pytest.approx((stats.rankdata(x) - 0.5) / 200)
