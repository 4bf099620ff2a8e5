import json

import pytest

from tests.jab.projects import lay, project
from truelift.errors import TrueliftError
from truelift.jab.steps.by_hand import run_once, simulate


def test_killed_runs_do_not_push_out_the_last_one_that_finished(tmp_path):
    project(tmp_path)
    data, out = simulate(tmp_path / "spec.yaml", tmp_path / "sim", size=1, seed=None)["data"], tmp_path / "out"
    for label in ("finished", "killed", "killed again", "last"):
        run_once(tmp_path / "pipeline.yaml", data, out, skill=None, manifest=None, label=label)
        if "killed" in label:
            (out / "run.json").unlink()
    assert json.loads((out / "work.previous/run.json").read_text())["label"] == "finished"
    assert sorted(file.name for file in out.iterdir()) == [".lock", "run.json", "work", "work.previous"]


def test_a_tables_name_cannot_be_a_path(tmp_path):
    world = "def world(): return {'a': {'y': [1, 2]}, '../a': {'x': [3, 4]}}, {'mean': 1}"
    lay(tmp_path, {"spec.yaml": "generator: own.py:world", "own.py": world})
    with pytest.raises(TrueliftError, match="cannot name a file"):
        simulate(tmp_path / "spec.yaml", tmp_path / "sim", size=1, seed=None)
