import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from truelift import Results, TrueliftError
from truelift.cli import app
from truelift.workflows.demo import SHOP, crash_test_sample, write_project


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    run = CliRunner().invoke(app, ["demo", str(folder)])
    assert run.exit_code == 0, run.output
    return folder, run


def planted_lift(row):
    arm = SHOP.arms[row.variant]
    return {"load_p95": arm.load_time, "order_value": arm.order_value}.get(row.metric, arm.conversion)


def test_it_prints_the_decisions_the_truth_and_where_to_look(demo):
    folder, run = demo
    assert "one_page: Ship" in run.stdout
    assert "express: Do not ship" in run.stdout
    assert "Planted" in run.stderr
    last_words = run.stderr.partition("The demo is done")[2].split()
    assert [Path(word).is_file() for word in last_words if word.endswith(".html")] == [True] * 3
    for name in ("results.json", "report.html", "notebook.py"):
        assert (folder / "readout" / name).is_file()
        assert name in run.stderr


def test_the_readout_teaches_the_planted_truth(demo):
    results = Results.load(demo[0] / "readout")
    for row in results.overall:
        assert row.lift.low < planted_lift(row) < row.lift.high
        assert row.p_adjusted < 0.05 if planted_lift(row) else row.p_value > 0.2
    assert results.problems == []
    assert all(test.p_adjusted > 0.05 for test in results.segment_tests)


def test_it_can_run_again_in_its_own_folder_and_writes_the_same_logs(demo):
    orders = demo[0] / "orders.csv"
    first = orders.read_bytes()
    orders.unlink()
    write_project(demo[0])
    assert orders.read_bytes() == first


@pytest.mark.parametrize("name", ["experiment.yaml", "orders.csv"])
def test_it_never_overwrites_a_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(TrueliftError, match=name):
        write_project(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_its_crash_test_shows_four_classes_and_says_where_the_result_is(demo):
    folder, run = demo
    file = folder / "crash-test/skill/history/crash-test.json"
    classes = {stone["stone"]: stone["class"] for stone in json.loads(file.read_text())["stones"]}
    shown = [classes[name] for name in ("unit_mix", "type_corruption", "mnar_missing", "rare_category")]
    assert shown == ["silent", "crashed", "caught", "harmless"]
    assert "unit_mix" in run.stdout
    assert str(file.with_name("report.html")) in run.stderr
    curves = json.loads(file.with_name("report.json").read_text())["curves"]
    assert [len(curve["points"]) for curve in curves if curve["stone"] == "unit_mix"] == [6]


def test_it_never_overwrites_an_edit_to_the_sample_pipeline(tmp_path):
    edited = tmp_path / "crash-test/fit.py"
    edited.parent.mkdir()
    edited.write_text("mine")
    with pytest.raises(TrueliftError, match="would overwrite"):
        crash_test_sample(tmp_path)
    assert edited.read_text() == "mine"


def test_its_review_finds_each_flaw_of_the_write_up_and_no_other(demo):
    review = json.loads((demo[0] / "review/review.json").read_text(encoding="utf-8"))
    failed = {finding["id"] for finding in review["findings"] if finding["status"] == "fail"}
    assert failed == {"intervals", "exposure_reconciliation", "claims", "completeness", "guardrails", "revenue"}
    assert [claim["line"] for claim in review["claims"] if claim["status"] != "verified"] == [7, 7, 8, 17]
