import json

import numpy as np

from tests.jab.projects import AWK_FIT, FIRES_ON_HUGE_X1, SPEC, lay, pipeline_yaml, project
from tests.mcp_server.client import answer, refusal


def planted(stones, **dose):
    assert answer("baseline", skill="skill")["recovered_planted_truth"]
    answer("new_round", skill="skill")
    assert answer("plant_stones", skill="skill", stones=stones, level=1, **dose) == {"round": 1, "planted": True}


def test_the_blind_run_shows_symptoms_and_no_stone(tmp_path):
    project(tmp_path, extra="checks: [huge.py]", files={"huge.py": FIRES_ON_HUGE_X1})
    planted(["unit_mix", "rare_category"])
    seen = answer("run_blind", skill="skill")
    assert seen.keys() == {"round", "estimates", "alarms", "broken_checkers", "crash"}
    assert [alarm["checker"] for alarm in seen["alarms"]] == ["huge.py"]

    graded = answer("show_round", skill="skill")
    assert graded["class"] == "caught"
    public = [file for file in (tmp_path / "skill/history/round-001").rglob("*.*") if "private" not in file.parts]
    told = json.dumps([seen, graded, *(f"{file.name} {file.read_text()}" for file in public)]).lower()
    names = [
        stone[key].lower() for stone in answer("list_stones", skill="skill")["stones"] for key in ("id", "character")
    ]
    assert [name for name in names if name in told] == []

    revealed = answer("show_round", skill="skill", reveal=True)["stones"]
    assert {stone["stone"]: stone["class"] for stone in revealed} == {"unit_mix": "caught", "rare_category": "harmless"}


def test_an_error_that_names_a_stone_does_not_reach_the_blind(tmp_path):
    own = {"spec.yaml": SPEC[:-1] + ", stones: ['own.py:jam']}", "own.py": "def jam(table):\n    raise OSError('jam')"}
    project(tmp_path, files=own)
    planted(["jam"])
    assert "jam" in refusal("run_round", skill="skill")
    assert "jam" not in refusal("run_blind", skill="skill")


def test_a_crash_test_its_status_and_an_accepted_risk(tmp_path):
    project(tmp_path)
    found = answer("crash_test", pipeline="pipeline.yaml", skill="skill")
    silent = [stone["stone"] for stone in found["stones"] if stone["class"] == "silent"]
    assert "unit_mix" in silent
    assert {stone["id"] for stone in answer("list_stones", skill="skill")["stones"]} >= set(silent)
    assert answer("sweep", skill="skill", stone="unit_mix")["silent_from"] == 0.25
    answer("accept_risk", skill="skill", stone="unit_mix", reason="One unit")
    assert set(answer("status", skill="skill")["silent"]) == set(silent) - {"unit_mix"}


def test_a_skill_can_be_modelled_on_a_real_table(tmp_path):
    draws = np.random.default_rng(1).normal(size=(600, 2))
    real = "x1,y\n" + "".join(f"{x:.4f},{x + noise:.4f}\n" for x, noise in draws)
    lay(tmp_path, {"pipeline.yaml": pipeline_yaml(), "fit.awk": AWK_FIT, "real.csv": real})
    named = {"name": "slope", "pipeline": "pipeline.yaml"}
    assert "needs a miniature" in refusal("init_skill", **named)
    created = answer("init_skill", **named, like={"files": ["real.csv"], "outcome": "y"})
    assert list(created["estimates"]) == ["beta_x1"]
    assert answer("baseline", skill=created["skill"])["recovered_planted_truth"]
