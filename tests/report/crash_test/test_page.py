"""The crash-test report, from the history on disk to the page in a browser."""

import json
import shutil
from pathlib import Path

import pytest

from tests.jab.projects import AWK_FIT, lay, project
from tests.report.crash_test import histories
from tests.report.crash_test.histories import HOSTILE, QUICK
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import accept, status
from truelift.jab.steps import rounds
from truelift.jab.steps.round_run import run_round
from truelift.jab.steps.sweep import sweep
from truelift.jab.workbench.session import establish_baseline
from truelift.workflows.crash_test import crash_test
from truelift.workflows.jab_report import jab_report

FORMAT_1 = Path(__file__).parents[2] / "jab" / "format_1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("improved")
    return folder, histories.improved(folder)


@pytest.fixture
def improved(original, tmp_path):
    return Path(shutil.copytree(original[0], tmp_path / "project")) / "skill"


def reported(folder, **options):
    written = jab_report(Skill(folder), **options)
    return json.loads(written["json"].read_text()), written["report"].read_text()


def baseline(skill):
    return establish_baseline(skill, QUICK, sizes=(1, 2), target_n=None, ram_mb=None)


def swept(folder, stone, levels=3, after_stage=None, fixed=None):
    return sweep(Skill(folder), stone, QUICK, levels=levels, after_stage=after_stage, fixed=fixed, seed=0)


def names(risks):
    return {risk["name"] for risk in risks}


def test_a_crash_test_writes_a_small_page_that_opens_with_what_is_silent_now(original):
    folder, first = original
    assert first["report"] == folder / "skill/history/report.html"
    found, page = json.loads(first["report"].with_suffix(".json").read_text()), first["report"].read_text()
    assert names(found["silent"]) == set(status(Skill(folder / "skill"))["silent"])
    assert f"{len(found['silent'])} kinds of bad data give a wrong result" in page
    assert str(folder) not in page
    assert len(page) < 300_000


def test_the_card_keeps_the_red_that_a_checker_turned_green(improved):
    found, _ = reported(improved)
    assert [column["cells"]["unit_mix"]["state"] for column in found["card"]] == ["silent", "caught"]
    assert found["card"][1]["changed"] == ["pipeline", "checkers"]
    assert "unit_mix" not in names(found["silent"])


def test_a_stage_earns_stars_only_for_fair_stones_that_landed_on_it(improved):
    assert [stage["stars"] is None for stage in reported(improved)[0]["stages"]] == [False, True]
    swept(improved, "outliers", 2, "clean", {"scale": 0, "frac": 0.001})
    fit = reported(improved)[0]["stages"][1]
    assert (fit["stars"], fit["cells"]["outliers"]["state"]) == (None, "too_gentle")
    swept(improved, "rare_category", 2, "clean")
    fit = reported(improved)[0]["stages"][1]
    assert (fit["stars"], fit["withstood"], fit["applicable"]) == (0, 1, 11)


def test_a_crash_test_sketches_the_curve_of_each_silent_stone(original):
    found = json.loads(original[1]["report"].with_suffix(".json").read_text())
    points = next(curve["points"] for curve in found["curves"] if curve["stone"] == "measurement_error")
    assert [point["level"] for point in points] == [0.1, 0.4, 1]
    for point in points:  # noise of 2.5 x level standard deviations flattens a slope of 1 by a known factor
        flattened = 1 / (1 + (2.5 * point["level"]) ** 2)
        assert point["estimands"]["beta_x1"]["estimate"] == pytest.approx(flattened, abs=0.1)


def test_a_change_is_told_first_and_old_results_do_not_pass_for_new(improved):
    lay(improved.parent, {"fit.awk": AWK_FIT + "# edited"})
    found, page = reported(improved)
    assert (found["changed"], found["jabbed"]) == (["pipeline"], False)
    assert page.index("The pipeline changed after the last test") < page.index("Silently wrong, in the earlier version")
    with pytest.raises(TrueliftError, match="has not been tested"):
        reported(improved, sweep=QUICK)
    swept(improved, "rare_category", 2)
    found, page = reported(improved)
    assert ([curve["stone"] for curve in found["curves"]], found["silent"]) == (["rare_category"], [])
    assert "not fully tested" in page
    assert "made for an earlier version of the pipeline" in page


def test_a_pipeline_that_is_gone_is_not_vouched_for(improved):
    (improved.parent / "pipeline.yaml").unlink()
    found, page = reported(improved)
    assert (found["changed"], len(found["card"])) == (None, 2)
    assert "The present version cannot be read" in page


def test_accepted_risks_leave_the_headline_but_stay_red(improved):
    found, _ = reported(improved)
    for name in names(found["silent"] + found["inconclusive"]):
        accept(Skill(improved), name, "Checked upstream")
    after, page = reported(improved)
    assert after["jabbed"]
    assert f"Jabbed, with {len(after['accepted'])} accepted risks" in page
    assert after["stages"] == found["stages"]


def test_a_round_is_not_given_away_before_its_reveal(tmp_path):
    skill = project(tmp_path)
    assert "Not tested yet" in reported(skill.folder)[1]
    baseline(skill)
    assert "11 stones are still untried" in reported(skill.folder)[1]
    rounds.new_round(skill)
    rounds.plant_stones(skill, 1, ["unit_mix"], level=1, seed=0, after_stage=None, doses=None)
    run_round(skill, 1, QUICK)
    found, _ = reported(skill.folder)
    assert found["silent"][0]["name"].startswith("round 1")
    assert "unit_mix" not in json.dumps(found | {"stones": None})
    rounds.show_round(skill, 1, reveal=True)
    assert names(reported(skill.folder)[0]["silent"]) == {"unit_mix"}


@pytest.mark.parametrize(
    ("fit", "title"),
    [("""echo '{"estimates": {"beta_x1": 5}}' > {out}""", "Wrong on clean data"), ("false", "Crashes on clean data")],
)
def test_a_failed_baseline_is_the_headline(tmp_path, fit, title):
    project(tmp_path, fit=fit)
    page = crash_test(tmp_path / "pipeline.yaml", None, tmp_path / "skill", QUICK)["report"].read_text()
    assert title in page
    assert "baseline did not pass" in page


def test_format_1_is_shown_and_outlives_the_next_run(tmp_path):
    skill = Path(shutil.copytree(FORMAT_1, tmp_path / "project")) / "skill"
    found, page = reported(skill)
    assert names(found["silent"]) == {"unit_mix"}
    assert "beta_x1 comes out at 0.00098; the truth is 1" in page
    run_round(Skill(skill), 1, QUICK)
    assert [column["cells"]["unit_mix"]["state"] for column in reported(skill)[0]["card"]] == ["silent", "silent"]


def test_a_crash_test_of_format_1_is_matched_to_its_version(improved):
    recorded, _ = reported(improved)
    shutil.rmtree(improved / "history/sittings")
    pieced, _ = reported(improved)
    assert names(pieced["silent"]) == names(recorded["silent"])
    assert pieced["stages"] == recorded["stages"]
    swept(improved, "rare_category", 2)
    assert [column["kind"] for column in reported(improved)[0]["card"]] == ["crash-test", "sweep"]


def test_skilljabs_verdicts_are_shown_and_do_not_count(tmp_path):
    found, page = reported(histories.from_skilljab(tmp_path).folder)
    assert "Not yet tested by truelift" in page
    assert (found["silent"], [column["by_skilljab"] for column in found["card"]]) == ([], [True, True])
    assert [point["class"] for point in found["curves"][0]["points"]] == ["harmless", "silent"]
    assert "no longer at" in found["problems"][0]
    assert "<img" not in page


def test_a_damaged_record_is_named_and_hides_no_silent_stone(improved):
    before, _ = reported(improved)
    last = max((improved / "history/sittings").iterdir())
    last.write_text("<<<<<<< HEAD")
    found, _ = reported(improved)
    assert last.name in found["problems"][0]
    assert names(found["silent"]) == names(before["silent"])


def test_a_pipeline_named_like_an_option_is_a_path_in_the_commands(tmp_path, monkeypatch):
    project(tmp_path / "-p")
    monkeypatch.chdir(tmp_path)
    assert "crash-test ./-p/pipeline.yaml" in jab_report(Skill(Path("-p/skill")))["report"].read_text()


def test_out_replaces_only_a_report(improved):
    for _ in range(2):
        reported(improved, out=improved.parent / "shared.html")
    assert not reported(improved)[0]["changed"]
    for name, message in (("antibodies.html", "would replace"), ("report.json", "ends in .html")):
        with pytest.raises(TrueliftError, match=message):
            reported(improved, out=improved / name)


def test_the_slider_moves_the_estimate_through_the_measured_levels(tmp_path, page):
    skill = histories.hostile(tmp_path)
    baseline(skill)
    swept(skill.folder, "unit_mix", 2)
    swept(skill.folder, "shrink", 2)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = jab_report(Skill(skill.folder), sweep=QUICK)["report"].as_uri()
    page.goto(address)
    page.select_option("#stone", label="shrink")
    page.locator("#dose input:visible").press("Home")
    stop = page.locator("#dose .stop:visible")
    for level in (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1):
        # The stone scales a slope of 2 by 1 - level, and the tolerance is 0.5.
        assert float(stop.get_attribute("data-level")) == level
        assert float(stop.locator("output").inner_text()) == pytest.approx(2 * (1 - level), abs=0.02)
        band, mean = (stop.locator(part).bounding_box() for part in (".band", ".mean"))
        in_tolerances = (mean["x"] + mean["width"] / 2 - band["x"]) / (band["width"] / 2) - 1
        assert in_tolerances == pytest.approx(-2 * level / 0.5, abs=0.05)
        assert ("silent" in stop.inner_text()) == (level > 0.25)
        page.keyboard.press("ArrowRight")

    chart = page.locator("#curves figure", has_text="shrink")
    limit, points = chart.locator(".limit").bounding_box()["y"], chart.locator("circle").all()
    assert [point.bounding_box()["y"] + 6 < limit for point in points] == [False] * 2 + [True] * 4
    assert "Silent at 0.4; harmless at 0.2." in chart.inner_text()

    assert page.locator("img").count() == 0
    for part in ("h1", "#silent", "#stages", "#dose", "#matrix", "#cost", "#clean"):
        assert HOSTILE in page.inner_text(part)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert requests == [address]


def test_stock_checkers_are_not_offered_for_an_input_that_they_cannot_read(improved):
    def offered():
        return [risk["name"] for risk in reported(improved)[0]["silent"] if risk["has_stock_checker"]]

    assert offered()
    lay(improved.parent, {"pipeline.yaml": "inputs: {cohort: cohort}\nstages: [{id: fit, cmd: 'true'}]"})
    assert not offered()
