"""From silent stones to a guarded run, through the command."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.jab import healthy
from tests.jab.projects import PATH, SPEC, project
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import accept, open_stones
from truelift.jab.workbench.session import Effort
from truelift.workflows.crash_test import crash_test
from truelift.workflows.improve import improve


def jab(folder, *words):
    command = [sys.executable, "-m", "truelift", "jab", *words]
    ended = subprocess.run(command, cwd=folder, env={"PATH": PATH}, capture_output=True, text=True, check=False)
    assert ended.stdout, ended.stderr
    return ended.returncode, json.loads(ended.stdout)


@pytest.fixture(scope="module")
def improved(tmp_path_factory):
    """A slope that a Ghost and a Martian break. The Spike is accepted, to keep this quick."""
    folder = tmp_path_factory.mktemp("improved")
    skill = project(
        folder, files={"spec.yaml": SPEC.replace("n: 120", "n: 300, sizes: [1], tolerance: {relative: 0.1}")}
    )
    accept(skill, "outliers", "Capped upstream")
    code, result = jab(folder, "improve", "--skill", "skill", "--seed", "1", "--replicates", "16")
    assert code == 0
    return folder, result


def test_stock_checkers_answer_what_can_be_seen_and_the_rest_is_named(improved):
    _, result = improved
    added = {antibody["provenance"]["stone"]: antibody["evidence"] for antibody in result["added"]}
    assert added == {"mnar_missing": "simulated", "unit_mix": "simulated"}
    assert set(result["silent_before"]) - set(result["silent"]) >= set(added)
    assert {"batch_shift", "measurement_error"} <= {left["stone"] for left in result["unrevealable"]}


def test_a_second_improve_has_nothing_to_add(improved):
    folder, first = improved
    second = improve(folder / "skill")
    assert (second["added"], second["proved_again"], second["silent"]) == ([], [], first["silent"])


def test_a_clone_guards_real_data(improved, tmp_path):
    clone = shutil.copytree(improved[0], tmp_path / "another machine")
    assert not any(str(improved[0]) in file.read_text() for file in clone.glob("skill/checks/**/*.py"))
    real = pd.DataFrame(healthy.lognormal(np.random.default_rng(0), 5_000))
    real.to_csv(clone / "healthy.csv", index=False)
    real.assign(y=real.y.where(real.y < real.y.quantile(0.8))).to_csv(clone / "censored.csv", index=False)
    code, passed = jab(clone, "guard", "--skill", "skill", "--data", "healthy.csv")
    assert (code, passed["result"]["estimates"]["beta_x1"]) == (0, pytest.approx(np.polyfit(real.x1, real.y, 1)[0]))
    code, stopped = jab(clone, "guard", "--skill", "skill", "--data", "censored.csv")
    assert (code, stopped["stages_run"], stopped["stopped"]["antibodies"][0]["evidence"]) == (1, [], "simulated")


def test_removing_the_stock_antibodies_leaves_no_script(improved, tmp_path):
    clone = shutil.copytree(improved[0], tmp_path / "clone")
    for antibody in improved[1]["added"]:
        assert jab(clone, "antibody", "remove", antibody["id"], "--skill", "skill")[0] == 0
    assert [file.name for file in clone.glob("skill/checks/*")] == [".gitkeep"]


def test_a_failed_baseline_stops_it(tmp_path):
    with pytest.raises(TrueliftError, match="until the baseline passes"):
        improve(project(tmp_path, clean="false").folder, Effort(workers=1))


def test_a_failure_between_stages_is_found_and_does_not_pass_for_cured(tmp_path):
    """The first stage stops at any blank or any wild outcome, so only stones after it do harm."""
    strict = """awk -F, 'NR > 1 && ($NF == "" || $NF * $NF > 36) { exit 1 } 1' {in} > {out}"""
    spec = SPEC.replace("n: 120", "n: 300, sizes: [1], tolerance: {relative: 0.1}")
    skill = project(tmp_path, clean=strict, files={"spec.yaml": spec})
    for stone in set(skill.spec.stone_names) - {"mnar_missing", "heavy_tails"}:
        accept(skill, stone, "To keep this quick")
    quick = Effort(replicates=4)
    stones = crash_test(tmp_path / "pipeline.yaml", None, skill.folder, quick, every_stage=True)["stones"]
    blanks = {stone["after_stage"]: stone["class"] for stone in stones if stone["stone"] == "mnar_missing"}
    assert blanks == {None: "crashed", "clean": "silent"}
    result = improve(skill.folder, quick, seed=1)
    assert result["added"][0]["where"] == "before stage 'fit'"
    assert "mnar_missing" not in result["silent"]
    assert ("heavy_tails", "clean") in open_stones(Skill(skill.folder))
