"""The skill folder: rounds, sweeps, status, and what survives a change or a move."""

import json
import shutil
from pathlib import Path

import pytest

from tests.jab.projects import FIRES_ON_HUGE_X1, FIT, SPEC, lay, project
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill, init_skill
from truelift.jab.folder.status import accept, status
from truelift.jab.steps import rounds
from truelift.jab.steps.round_run import run_round
from truelift.jab.steps.sweep import sweep
from truelift.jab.stones import BUILT_IN
from truelift.jab.workbench.session import Effort, establish_baseline
from truelift.workflows.crash_test import crash_test

EFFORT = Effort(workers=2)


def baseline(folder):
    return establish_baseline(Skill(folder / "skill"), EFFORT, sizes=(), target_n=None, ram_mb=None)


def play(folder, *stones, level=1.0, after_stage=None, doses=None, number=None):
    if number is None:
        rounds.new_round(Skill(folder / "skill"))
    rounds.plant_stones(
        Skill(folder / "skill"), number, stones, level=level, seed=None, after_stage=after_stage, doses=doses
    )
    return run_round(Skill(folder / "skill"), number, EFFORT)


def standing(folder):
    return status(Skill(folder / "skill"))


def accept_all_but(folder, *kept):
    for name in sorted(set(BUILT_IN) - set(kept)):
        accept(Skill(folder / "skill"), name, "known")


@pytest.fixture(scope="module")
def _jabbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jabbed") / "project"
    clean = "sh ../lib/copy.sh {in} {out} && cat settings.txt tables/* > log.txt"
    files = {
        "settings.txt": "1",
        "tables/a.dat": "1",
        "../lib/copy.sh": 'cp "$1" "$2"',
        "skill/checks/c.sh": "true",
    }
    project(folder, clean, extra="checks: [checks/c.sh]", files=files)
    baseline(folder)
    accept_all_but(folder, "rare_category")
    play(folder, "rare_category")
    return folder


@pytest.fixture
def jabbed(_jabbed, tmp_path):
    """A copy in another place, as after a clone."""
    return shutil.copytree(_jabbed.parent, tmp_path / "moved") / "project"


def test_a_moved_project_is_still_jabbed_and_still_runs(jabbed):
    assert standing(jabbed)["jabbed"]
    assert play(jabbed, "target_leakage")["class"] == "harmless"


@pytest.mark.parametrize(
    ("file", "part"),
    [
        ("fit.awk", "pipeline"),
        ("pipeline.yaml", "pipeline"),
        ("settings.txt", "pipeline"),
        ("tables/new.dat", "pipeline"),
        ("../lib/copy.sh", "pipeline"),
        ("skill/checks/c.sh", "checkers"),
        ("skill/checks/helper.py", "checkers"),
    ],
)
def test_a_change_undoes_the_jab(jabbed, file, part):
    with (jabbed / file).open("a") as changed:
        changed.write("\n# changed")
    assert (standing(jabbed)["jabbed"], standing(jabbed)["changed"]) == (False, [part])


def test_reports_notes_and_the_pipelines_own_scratch_do_not_undo_it(jabbed):
    lay(jabbed, {"README.md": "", "status.json": "{}", "log.txt": "from a real run", "result.json": "{}"})
    assert standing(jabbed)["jabbed"]


def test_a_new_baseline_does_not_bring_back_stones_tried_on_another_spec(jabbed):
    (jabbed / "skill/sim/spec.yaml").write_text(SPEC.replace("120", "130"))
    result = baseline(jabbed)
    assert result["recovered_planted_truth"]
    assert "differs from it" in result["notes"][0]
    assert standing(jabbed)["missing"] == ["untried: rare_category"]


def test_a_silent_stone_stays_until_it_is_accepted(jabbed):
    accept(Skill(jabbed / "skill"), "unit_mix", None, withdraw=True)
    assert play(jabbed, "unit_mix")["class"] == "silent"
    assert play(jabbed, "unit_mix", level=0.01, number=2)["class"] == "harmless"
    assert not standing(jabbed)["jabbed"]
    assert accept(Skill(jabbed / "skill"), "unit_mix", "one source only")["jabbed"]
    assert standing(jabbed)["accepted"]["unit_mix"].reason == "one source only"


@pytest.mark.parametrize("how", [{"level": 0}, {"level": 0.01}, {"doses": {"unit_mix": {"col": "x2"}}}])
def test_a_gentle_or_misaimed_stone_does_not_count_as_tried(jabbed, how):
    accept(Skill(jabbed / "skill"), "unit_mix", None, withdraw=True)
    assert play(jabbed, "unit_mix", **how)["class"] in ("harmless", "not_applied")
    assert standing(jabbed)["untried"] == ["unit_mix"]


def test_a_round_reuses_the_baselines_clean_runs(jabbed):
    assert play(jabbed, "unit_mix")["runs"] <= 1 + 6 + 4  # the first run, those side by side, and the stone's


def test_no_stone_is_thrown_without_a_passing_baseline(tmp_path):
    project(tmp_path)
    with pytest.raises(TrueliftError, match="no baseline yet"):
        play(tmp_path, "duplicates")
    baseline(tmp_path)
    lay(tmp_path, {"fit.awk": 'END { print "{\\"estimates\\": {\\"beta_x1\\": 1}}" }'})
    with pytest.raises(TrueliftError, match="does not follow"):
        play(tmp_path, "duplicates")
    assert "baseline failed" in standing(tmp_path)["reason"]


def test_each_stone_has_its_own_class_and_none_is_named_before_the_reveal(tmp_path):
    skill = project(tmp_path, extra="checks: [checks/c.py]", files={"skill/checks/c.py": FIRES_ON_HUGE_X1})
    baseline(tmp_path)
    public = play(tmp_path, "unit_mix", "outliers")
    assert (public["class"], public["classes"], public["class_together"]) == (
        "silent",
        ["silent", "caught"],
        "caught",
    )
    files = [file for file in skill.folder.rglob("*") if file.is_file() and "private" not in file.parts]
    shown = [public, standing(tmp_path), rounds.show_round(skill, None, reveal=False)]
    exposed = "".join([*map(str, shown), *(f"{file.name}{file.read_text()}" for file in files)])
    assert not [word for word in ("unit_mix", "outliers", "Spike", "Martian") if word in exposed]
    revealed = rounds.show_round(skill, None, reveal=True)["stones"]
    assert {stone["stone"]: stone["class"] for stone in revealed} == {
        "unit_mix": "caught",
        "outliers": "silent",
    }
    assert standing(tmp_path)["silent"] == ["outliers"]


def test_an_antibodys_checker_counts(tmp_path):
    antibodies = [{"check": None}, {"check": {"script": "checks/c.py", "stages": ["clean"]}}]
    files = {
        "skill/antibodies.json": json.dumps({"antibodies": antibodies}),
        "skill/checks/c.py": FIRES_ON_HUGE_X1,
    }
    project(tmp_path, files=files)
    baseline(tmp_path)
    assert play(tmp_path, "unit_mix")["class"] == "caught"
    assert play(tmp_path, "unit_mix", after_stage="clean")["class"] == "silent"


def test_the_baseline_names_checkers_that_count_for_nothing(tmp_path):
    files = {
        "skill/loud.py": "raise SystemExit(1)",
        "skill/broken.py": "import nothing_at_all",
        "skill/fine.py": "",
    }
    project(tmp_path, extra="checks: [loud.py, broken.py, gone.py, fine.py]", files=files)
    bad = baseline(tmp_path)["bad_checkers"]
    assert {name: why.split()[0] for name, why in bad.items()} == {
        "loud.py": "fires",
        "broken.py": "crashed",
        "gone.py": "is",
    }
    assert play(tmp_path, "unit_mix")["class"] == "silent"


def test_a_sweep_finds_the_knee(jabbed):
    options = {"levels": 5, "after_stage": None, "seed": 11}
    result = sweep(Skill(jabbed / "skill"), "measurement_error", EFFORT, fixed=None, **options)
    assert [level["class"] for level in result["levels"]][::2] == ["not_applied", "silent", "silent"]
    # Noise of s standard deviations shrinks a slope by s² / (1 + s²).
    assert result["levels"][2]["worst_rel_err"] == pytest.approx(1.25**2 / (1 + 1.25**2), abs=0.08)
    assert result["knee_level"] in (0.25, 0.5)
    assert (
        sweep(Skill(jabbed / "skill"), "measurement_error", EFFORT, fixed={"col": "x2"}, **options)["knee_level"]
        is None
    )


def test_a_crash_test_goes_on_to_the_dose_that_a_checker_misses(tmp_path):
    project(
        tmp_path,
        extra="checks: [c.sh]",
        files={"c.sh": """awk -F, 'NR > 1 && $1 * $1 > 900 { exit 1 }' "$1" """},
    )
    result = crash_test(tmp_path / "pipeline.yaml", None, tmp_path / "skill", Effort(replicates=32))
    stone = next(stone for stone in result["stones"] if stone["stone"] == "unit_mix")
    assert [level["class"] for level in stone["levels"]] == ["caught", "caught", "silent"]
    assert (stone["class"], stone["level"], result["passed"]) == ("silent", 0.3, False)
    assert standing(tmp_path)["untried"] == []


def test_a_new_checker_does_not_make_a_failure_between_stages_pass_for_cured(jabbed):
    accept(Skill(jabbed / "skill"), "unit_mix", None, withdraw=True)
    play(jabbed, "unit_mix", after_stage="clean")
    rounds.show_round(Skill(jabbed / "skill"), None, reveal=True)
    lay(jabbed, {"skill/checks/c.sh": "exit 0"})
    stones = crash_test(jabbed / "pipeline.yaml", None, jabbed / "skill", Effort(replicates=8))["stones"]
    assert [(stone["stone"], stone["class"]) for stone in stones if stone["after_stage"]] == [("unit_mix", "silent")]


def test_a_slow_pipeline_is_inconclusive_and_passes_no_gate(tmp_path):
    project(tmp_path, fit="sleep 0.4; " + FIT)
    result = crash_test(tmp_path / "pipeline.yaml", None, tmp_path / "skill", Effort(budget=1, workers=2))
    assert result["baseline"]["baseline_class"] == "inconclusive"
    assert {stone["class"] for stone in result["stones"]} == {"inconclusive"}
    assert not result["passed"]
    assert not result["jabbed"]


def test_a_dose_that_time_did_not_reach_keeps_the_pipeline_from_being_jabbed(jabbed):
    rounds.new_round(Skill(jabbed / "skill"))
    options = {"level": 0.5, "seed": None, "after_stage": None, "doses": None}
    rounds.plant_stones(Skill(jabbed / "skill"), None, ["rare_category"], **options)
    assert run_round(Skill(jabbed / "skill"), None, Effort(budget=1e-6))["class"] == "inconclusive"
    assert not standing(jabbed)["jabbed"]
    assert run_round(Skill(jabbed / "skill"), None, EFFORT)["class"] == "harmless"
    assert standing(jabbed)["jabbed"]


def test_one_slow_run_is_not_taken_for_growth(tmp_path):
    once = f"test $(wc -l < {{in}}) -lt 1000 || ! mkdir {tmp_path}/was-slow || sleep 2"
    project(tmp_path / "p", f"{once}; cp {{in}} {{out}}")
    assert baseline(tmp_path / "p")["timing"]["stages"]["clean"]["measured"][-1]["seconds"] < 2
    assert (tmp_path / "was-slow").exists()


def test_setting_up_again_loses_nothing(jabbed):
    edited = SPEC + "\n# edited by hand"
    lay(jabbed, {"skill/sim/spec.yaml": edited})
    arguments = ("test", jabbed / "pipeline.yaml", jabbed / "skill", jabbed / "spec.yaml")
    with pytest.raises(TrueliftError, match="--force"):
        init_skill(*arguments, force=False)
    init_skill(*arguments, force=True)
    assert (jabbed / "skill/sim/spec.previous.yaml").read_text() == edited
    assert standing(jabbed)["jabbed"]


def test_a_folder_of_format_1_opens(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "format_1", tmp_path / "project")
    found = standing(folder)
    assert (found["baseline_ok"], list(found["accepted"])) == (True, ["mnar_missing"])
    assert found["silent"] == ["unit_mix", "unit_mix + rare_category"]
    assert "rare_category" not in found["untried"]
    assert rounds.show_round(Skill(folder / "skill"), 1, reveal=True)["stones"][0]["class"] == "silent"
    assert run_round(Skill(folder / "skill"), 1, EFFORT)["classes"] == ["silent", "harmless"]


def test_a_folder_from_skilljab_opens_and_one_from_the_future_is_refused(tmp_path):
    project(tmp_path)
    state = {
        "name": "old",
        "pipeline_yaml": str(tmp_path / "pipeline.yaml"),
        "baseline_ok": True,
        "last_round": 3,
    }
    lay(tmp_path, {"skill/history/state.json": json.dumps(state)})
    assert standing(tmp_path)["reason"].startswith("no baseline")
    assert baseline(tmp_path)["recovered_planted_truth"]
    lay(tmp_path, {"skill/history/state.json": json.dumps(state | {"format": 2})})
    with pytest.raises(TrueliftError, match="Upgrade"):
        standing(tmp_path)
