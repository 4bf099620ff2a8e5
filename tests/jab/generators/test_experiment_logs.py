"""The experiment miniature and its stones: they fool a naive analysis, and truelift's own sees every one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import truelift
from truelift.jab.design import Design
from truelift.jab.folder.skill import Skill, init_skill
from truelift.jab.spec import Spec
from truelift.jab.stones.throws import LEVELS, land_among
from truelift.jab.tables.files import write_table
from truelift.jab.tables.table import differences_among
from truelift.jab.workbench.session import Effort, open_session
from truelift.workflows.crash_test import crash_test

EXAMPLES = Path(__file__).parents[3] / "examples"
NAIVE, OURS = EXAMPLES / "naive_experiment", EXAMPLES / "truelift_analyze"
SEEN_BY = {
    "lost_exposures": "srm",
    "both_arms": "multiple_arms",
    "bots": "bots",
    "duplicated_events": "duplicates",
    "shifted_zone": "clock_shift",
    "late_data": "late_data",
    "undeclared_ramp": "allocation",
}


def design(n, **truth):
    return Design(Spec.model_validate({"generator": "experiment_logs", "n": n, "truth": truth}))


def thrown(made, stone, level, draw=0):
    miniature = made.miniature(draw)
    return land_among([made.catalogue.throw(stone, level)], miniature.tables, miniature.aim, draw)[0]


@pytest.mark.parametrize("truth", [{}, {"conversion": 0.3, "lift": -0.4, "trend": -1, "window_days": 2}])
def test_the_planted_truth_is_what_the_logs_hold(truth):
    miniature = design(100_000, **truth).miniature()
    exposures, orders = map(pd.DataFrame, miniature.tables.values())
    users = exposures.groupby("user_id").first()
    since = pd.to_datetime(orders.ordered_at) - orders.user_id.map(pd.to_datetime(users.exposed_at))
    counted = orders[since.between(pd.Timedelta(0), pd.Timedelta(days=truth.get("window_days", 7)), "left")]
    counts = counted.user_id.value_counts().reindex(users.index, fill_value=0)
    rates, means = ((values.groupby(users.variant).mean()) for values in (counts > 0, counts))
    found = [rates.control, rates.treatment - rates.control, means.treatment - means.control]
    assert np.all(np.abs(np.subtract(found, list(miniature.truth.values()))) < [0.005, 0.007, 0.011])  # 3 SE


@pytest.mark.parametrize("stone", SEEN_BY)
def test_a_stone_damages_one_log_and_the_same_way_each_time(stone):
    made = design(500)
    assert len(differences_among(made.miniature().tables, thrown(made, stone, 0.3))) == 1
    assert not differences_among(thrown(made, stone, 0.3), thrown(made, stone, 0.3))


@pytest.mark.parametrize(
    ("column", "reason"),
    [("ordered_at", "ordered_at does not hold times"), ("user_id", "the ids of orders are not numbers")],
)
def test_logs_of_another_shape_are_left_alone(column, reason):
    made = design(100)
    tables = made.miniature().tables
    tables["orders"][column] = np.full(len(tables["orders"][column]), "soon", object)
    _, (landing,) = land_among([made.catalogue.throw("late_data", 1)], tables, made.aim)
    assert not landing.changes and reason in landing.reason


def test_every_stone_is_silent_in_the_naive_analysis():
    result = crash_test(NAIVE / "pipeline.yaml", NAIVE / "spec.yaml")
    assert result["baseline"]["recovered_planted_truth"]
    assert {entry["stone"]: entry["class"] for entry in result["stones"]} == dict.fromkeys(SEEN_BY, "silent")


def test_no_stone_is_silent_in_truelifts_analysis_at_the_level_that_is_hardest_to_see(tmp_path):
    init_skill("ours", OURS / "pipeline.yaml", tmp_path, OURS / "spec.yaml", force=False)
    skill = Skill(tmp_path)
    trials = [(skill.design.catalogue.throw(stone, min(LEVELS)),) for stone in SEEN_BY]
    with skill.lock(), open_session(skill, Effort(budget=600, replicates=20)) as session:
        baseline = session.baseline()
        assert baseline.passed and not baseline.bad_checkers, baseline.message
        verdicts = session.trials(baseline, trials, "Stones")
    failed = {v.throws[0].stone.id: v.message for v in verdicts if v.found not in ("caught", "harmless")}
    assert failed == {}


@pytest.mark.parametrize("level", LEVELS[:-1])
@pytest.mark.parametrize("stone", SEEN_BY)
def test_at_the_stronger_levels_the_right_check_speaks(stone, level, tmp_path):
    for name, table in thrown(Design.read(OURS / "spec.yaml"), stone, level, draw=1000).items():
        write_table(tmp_path / f"{name}.csv", table)
    (tmp_path / "experiment.yaml").write_bytes((OURS / "experiment.yaml").read_bytes())
    assert SEEN_BY[stone] in [check.id for check in truelift.analyze(tmp_path / "experiment.yaml").problems]
