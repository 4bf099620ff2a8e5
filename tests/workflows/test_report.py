import shutil

import pytest
from typer.testing import CliRunner

from tests.report import scenarios
from truelift import TrueliftError
from truelift.cli import app
from truelift.workflows import report


@pytest.fixture
def readout(tmp_path):
    return scenarios.analyzed(scenarios.totals, tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["", "results.json"])
def test_results_alone_give_the_same_files_again(readout, tmp_path, name):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    shutil.copy(readout / "results.json", elsewhere)
    first = contents(readout)
    shutil.rmtree(readout.parent)
    assert CliRunner().invoke(app, ["report", str(elsewhere / name)]).exit_code == 0
    assert contents(elsewhere) == first


def test_an_edited_notebook_is_kept(readout, capsys):
    notebook = readout / "notebook.py"
    edited = notebook.read_bytes() + b"# mine \xff\n"
    notebook.write_bytes(edited)
    assert report.redraw(readout)[1] == [readout / "report.html"]
    assert notebook.read_bytes() == edited
    assert "Delete it to get a fresh one" in capsys.readouterr().err


def test_an_untouched_notebook_of_another_release_is_replaced(readout, tmp_path, monkeypatch):
    (tmp_path / "notebook.py.txt").write_text("import marimo  # newer\n")
    monkeypatch.setattr("truelift.report.notebook.TEMPLATES", tmp_path)
    report.redraw(readout)
    assert (readout / "notebook.py").read_text().endswith("# newer\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ("[]", "not a truelift results file"), ('{"format": 99}', "newer truelift")],
)
def test_bad_results_leave_the_last_report_whole(readout, text, cause):
    (readout / "results.json").write_text(text)
    before = contents(readout)
    with pytest.raises(TrueliftError, match=cause):
        report.redraw(readout)
    assert contents(readout) == before


def test_a_folder_with_no_results(tmp_path):
    with pytest.raises(TrueliftError, match=r"results\.json does not exist"):
        report.redraw(tmp_path)


def test_results_under_another_name_are_refused(readout):
    with pytest.raises(TrueliftError, match=r"not named results\.json"):
        report.redraw(shutil.copy(readout / "results.json", readout / "older.json"))
