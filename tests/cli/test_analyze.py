"""`truelift analyze` as a person runs it."""

import errno
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
import yaml

import truelift
from tests import messy
from tests.agreement import differences
from truelift.cli import main

TABLE = "id,arm,bought,spend\n1,a,1,5\n2,a,0,0\n3,a,1,7\n4,b,1,9\n5,b,1,4\n6,b,0,0\n"
FLAGS = ("users.csv", "--variant", "arm", "--control", "a")


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Exit code, stdout and stderr, in a folder with users.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "users.csv").write_text(TABLE)

    def analyze(*arguments):
        monkeypatch.setattr(sys, "argv", ["truelift", "analyze", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return analyze


def test_one_table_gives_three_files_and_a_table(run, tmp_path):
    code, printed, said = run(*FLAGS)
    assert (code, "bought" in printed, "spend" in printed) == (0, True, True)
    assert {path.name for path in (tmp_path / "readouts/users").iterdir()} == {
        "results.json",
        "report.html",
        "notebook.py",
    }
    assert said.count("Wrote") == 3


def test_json_is_strict_and_the_same_each_time(run, tmp_path):
    first, second = (run(*FLAGS, "--json", "--no-report", "--out", "out")[1] for _ in range(2))
    assert json.loads(first, parse_constant=pytest.fail)["arms"] == {"a": 3, "b": 3}
    assert first == second == (tmp_path / "out/results.json").read_text()
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["results.json"]


def test_a_teams_file_and_an_id_need_no_arms_or_dates(run, shop):
    team = messy.write_spec(shop, messy.CHANGES["no dates"] | {"id": None, "control": None}, "team.yaml")
    code, printed, _ = run(team, "--id", "ours", "--control", "control", "--window", "3d", "--json", "--no-report")
    (shop / "own.yaml").write_text(yaml.safe_dump({"extends": "team.yaml", "id": "ours", "control": "control"}))
    ours = truelift.Results.model_validate_json(printed)
    assert (code, set(ours.arms)) == (0, {*messy.ARMS, "holdout"})
    assert differences(truelift.analyze(shop / "own.yaml", window="3d"), ours) == []


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pl.scan_csv])
def test_a_frame_gives_what_its_file_does(read, run):
    options = {"variant": "arm", "control": "a", "id": "users"}
    assert differences(truelift.analyze("users.csv", **options), truelift.analyze(read("users.csv"), **options)) == []


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        (None, (), "does not exist"),
        ("", (), "empty"),
        ("id,arm,spend\n", (), "no rows"),
        (TABLE, ("--metric", "spent"), "Did you mean 'spend'"),
        (TABLE, ("--control", "c"), "not an arm"),
        (TABLE, ("--split", "a=1;b"), "split"),
        (TABLE + "7,b,1,lots\n", (), "'lots'"),
        (TABLE + "7,b,1,\n", (), "--missing zero|drop"),
        (TABLE + "7,b,1,inf\n", (), "'spend'"),
        (TABLE + "6,b,1,3\n", ("--unit", "id"), "disagree"),
    ],
)
def test_bad_input_is_one_message_and_leaves_the_last_results(table, flags, message, run, tmp_path):
    run(*FLAGS, "--no-report", "--out", "out")
    before = (tmp_path / "out/results.json").read_bytes()
    (tmp_path / "users.csv").unlink() if table is None else (tmp_path / "users.csv").write_text(table)
    code, printed, said = run(*FLAGS, "--out", "out", *flags)
    assert (code, printed, said.count("\n")) == (2, "", 1)
    assert message in said
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == {"results.json": before}


def test_a_failure_while_drawing_leaves_the_last_outputs(run, tmp_path, monkeypatch):
    run(*FLAGS, "--out", "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    monkeypatch.setattr("truelift.workflows.report.readout_page", lambda *_: sys.exit(143))
    assert run(*FLAGS, "--out", "out", "--alpha", "0.2")[0] == 143
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "numpy duckdb pydantic"), (["analyze", *FLAGS, "--no-report"], "plotly scipy.stats sqlglot pandas")],
)
def test_heavy_imports_wait_until_needed(arguments, unwanted, run):
    command = [sys.executable, "-X", "importtime", "-m", "truelift", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {line.rpartition("|")[2].strip() for line in imports.splitlines()} & set(unwanted.split())


def test_new_results_never_stand_beside_the_old_report(run, tmp_path):
    run(*FLAGS, "--out", "out")
    code, _, said = run(*FLAGS, "--out", "out", "--no-report", "--alpha", "0.2")
    assert (code, "Removed out/report.html" in said) == (0, True)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"results.json", "notebook.py"}


def test_a_full_temporary_folder_is_one_message(run, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.mkdtemp", full)
    code, _, said = run(*FLAGS)
    assert (code, said.count("\n"), "TMPDIR" in said) == (2, 1, True)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["users.csv"], "--variant COLUMN. The column 'arm' holds 'a', 'b'. Name the control too"),
        (["users.csv", "--variant", "arm"], "The column 'arm' holds 'a', 'b'."),
        (["other.csv"], "The columns are 'side', 'paid'."),
        (["users.csv", "my orders.csv"], "truelift init users.csv 'my orders.csv'"),
    ],
)
def test_a_first_try_is_told_what_to_pass(run, tmp_path, arguments, says):
    (tmp_path / "other.csv").write_text("side,paid\nl,1\nr,2\n")
    code, _, said = run(*arguments)
    assert (code, says in said) == (2, True), said
