"""Only a proof makes an antibody `simulated`, and only while its checker stays as it was."""

import json
import shutil

import pytest

from tests.jab.projects import SPEC, lay, project
from truelift.errors import TrueliftError
from truelift.jab.antibodies.keeping import add_antibody, bump_skill, list_antibodies, prove_antibody, remove_antibody
from truelift.jab.folder.skill import Skill
from truelift.jab.workbench.session import Effort

EFFORT = Effort(workers=1)
NEW_COLUMN = """
import sys
from expected import HEADER
sys.exit(open(sys.argv[1]).readline().strip() != HEADER)
"""
BY_NAME = "import sys\nsys.exit('x_score' in open(sys.argv[1]).readline())\n"
BY_ROW_COUNT = "import sys\nsys.exit(len(open(sys.argv[1]).readlines()) != 121)\n"
ONLY_X1 = "import csv, sys\nsys.exit(any(abs(float(row['x1'])) > 5 for row in csv.DictReader(open(sys.argv[1]))))\n"
TWO_SLOPES = """
import csv, json, statistics, sys
rows = list(csv.DictReader(open(sys.argv[1])))
def slope(name):
    return statistics.linear_regression(*([float(row[key]) for row in rows] for key in (name, "y"))).slope
with open(sys.argv[2], "w") as out:
    json.dump({"estimates": {"beta_x1": slope("x1"), "beta_x2": slope("x2")}}, out)
"""


def add(skill, **fields):
    return add_antibody(Skill(skill.folder), {"title": "Trouble"} | fields, EFFORT, seed=1)


def listed(skill):
    return list_antibodies(Skill(skill.folder))


def skill_md(skill):
    return (skill.folder / "SKILL.md").read_text()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proved")
    skill = project(folder, files={"skill/checks/expected.py": "HEADER = 'x1,x2,cat1,y'\n"})
    add(skill, title="A stray column", stone="target_leakage", check={"source": NEW_COLUMN})
    return folder


@pytest.fixture
def proved(original, tmp_path):
    """A copy, as on another machine."""
    return Skill(shutil.copytree(original, tmp_path / "clone") / "skill")


def test_a_proof_stores_both_rates_and_survives_a_move(proved):
    (antibody,) = listed(proved)
    proof = antibody["proof"]
    assert (antibody["evidence"], antibody["where"], antibody["outdated"]) == ("simulated", "on the input", False)
    assert (proof.caught, proof.thrown, proof.catch_rate) == (32, 32, 1)
    assert (proof.clean_runs, proof.false_alarm_rate) == (100, 0)
    assert "caught 32 of 32 fresh throws of target_leakage" in skill_md(proved)


@pytest.mark.parametrize(
    ("file", "old", "new", "doubt"),
    [
        ("checks/check_target_leakage.py", "!=", "is", "changed"),
        ("checks/expected.py", "x1", "x0", "changed"),
        ("antibodies.json", '"at_input": true', '"stage": "fit"', "moved"),
        ("antibodies.json", '"caught": 32', '"caught": 320', "edited"),
        ("antibodies.json", '"stone": "target_leakage"', '"stone": "outliers"', "edited"),
    ],
)
def test_an_edit_voids_the_proof(proved, file, old, new, doubt):
    (proved.folder / file).write_text((proved.folder / file).read_text().replace(old, new))
    (antibody,) = listed(proved)
    assert (antibody["evidence"], antibody["proof"]) == ("elicited_unverified", None)
    assert doubt in antibody["doubt"]
    assert bump_skill(Skill(proved.folder)) == {"version": 1}
    assert "A stray column" not in skill_md(proved)


def test_a_changed_pipeline_dates_the_proof(proved):
    lay(proved.folder.parent, {"more.py": ""})
    assert [(found["evidence"], found["outdated"]) for found in listed(proved)] == [("simulated", True)]


def test_new_words_keep_the_proof_and_a_worse_checker_cannot_replace_it(proved):
    reworded = add(proved, id="ab-001", title="Scores from the CRM", headsup="They are filled in later.")
    assert (reworded["evidence"], reworded["passed"]) == ("simulated", True)
    worse = add(proved, replaces="ab-001", check={"source": "raise SystemExit(1)"})
    assert (worse["stored"], worse["passed"]) == (False, False)
    assert [(found["title"], found["evidence"]) for found in listed(proved)] == [("Scores from the CRM", "simulated")]
    assert sorted(file.name for file in proved.folder.glob("checks/*.py")) == ["check_target_leakage.py", "expected.py"]


def test_a_removed_antibody_stops_running_and_its_id_is_not_reused(proved):
    remove_antibody(Skill(proved.folder), "ab-001")
    assert not any(Skill(proved.folder).subject().checkers.values())
    assert add(proved)["id"] == "ab-002"


def test_a_checker_that_knows_only_the_usual_name_is_refused(tmp_path):
    refused = add(project(tmp_path), stone="target_leakage", evidence="simulated", check={"source": BY_NAME})
    assert (refused["evidence"], refused["passed"]) == ("elicited_unverified", False)
    assert "caught 0 of 32" in refused["doubt"]


def test_a_checker_of_one_column_is_refused_and_told_which_it_missed(tmp_path):
    files = {"fit.py": TWO_SLOPES, "spec.yaml": SPEC.replace("x1: 1", "x1: 1, x2: 1")}
    skill = project(tmp_path, fit="python3 fit.py {in} {out}", files=files)
    refused = add(skill, stone="unit_mix", stage="clean", check={"source": ONLY_X1})
    assert "that moved an estimate" in refused["doubt"]
    assert '"col": "x2"' in refused["doubt"]


@pytest.mark.parametrize(
    ("source", "doubt"),
    [("raise SystemExit(1)", "fired on 4 of 4"), ("import nothing", "crashed"), (BY_ROW_COUNT, "one of 480 rows")],
)
def test_an_unquiet_checker_is_refused_and_never_runs(tmp_path, source, doubt):
    skill = project(tmp_path)
    before = skill.fingerprint()
    refused = add(skill, stone="duplicates", check={"source": source})
    assert doubt in refused["doubt"]
    assert (refused["passed"], refused["check"]["source"]) == (False, source)
    assert Skill(skill.folder).fingerprint() == before


def test_a_second_attempt_takes_the_place_of_a_refused_one(tmp_path):
    skill = project(tmp_path)
    for source in ("raise SystemExit(1)", "raise SystemExit(3)"):
        add(skill, stone="duplicates", check={"source": source})
    assert [found["check"]["source"] for found in listed(skill)] == ["raise SystemExit(3)"]


def test_a_claim_and_a_borrowed_proof_earn_nothing(proved):
    borrowed = json.loads((proved.folder / "antibodies.json").read_text())["antibodies"][0]["proof"]
    claimed = add(proved, evidence="simulated", stone="target_leakage", proof=borrowed)
    assert (claimed["evidence"], claimed["passed"]) == ("elicited_unverified", False)
    assert "Trouble" not in skill_md(proved)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"title": " "}, "needs a `title`"),
        ({"evidence": "proved"}, "no class of evidence"),
        ({"mitigaton": "x"}, "Did you mean 'mitigation'"),
        ({"check": "absent.py"}, "is not in"),
        ({"check": {"stage": "fit"}}, "needs a `script`"),
        ({"check": {"source": "pass", "stage": "clena"}}, "Did you mean 'clean'"),
        ({"check": {"source": "pass"}, "stone": "outlier"}, "Did you mean 'outliers'"),
        ({"replaces": "ab-009"}, "no antibody 'ab-009'"),
    ],
)
def test_a_bad_antibody_is_refused_and_leaves_nothing(tmp_path, fields, message):
    skill = project(tmp_path)
    with pytest.raises(TrueliftError, match=message):
        add(skill, **fields)
    assert not listed(skill)
    assert not list(skill.folder.glob("checks/*.py"))


def test_a_folder_that_skilljab_made_opens_and_its_labels_must_be_earned(tmp_path):
    antibodies = [
        {
            "id": "ab-001",
            "title": "Leak",
            "check": {"script": "checks/leak.py", "stages": ["clean"]},
            "evidence": "simulated",
            "provenance": {"round": 1, "stone": "target_leakage", "worst_rel_err": 0.9},
        },
        {"id": "ab-002", "title": "Seen", "check": None, "evidence": "user_recognized", "provenance": "a call"},
    ]
    state = {"name": "old", "pipeline_yaml": str(tmp_path / "pipeline.yaml"), "baseline_ok": True, "last_round": 1}
    skill = project(tmp_path)
    files = {
        "antibodies.json": json.dumps({"name": "old", "version": 3, "pipeline": "p", "antibodies": antibodies}),
        "history/state.json": json.dumps(state),
        "checks/leak.py": NEW_COLUMN,
        "checks/expected.py": "HEADER = 'x1,x2,cat1,y'",
    }
    lay(skill.folder, files)
    assert [found["evidence"] for found in listed(skill)] == ["elicited_unverified", "user_recognized"]
    assert prove_antibody(Skill(skill.folder), "ab-001", EFFORT, seed=1)["evidence"] == "simulated"
    stored = json.loads((skill.folder / "antibodies.json").read_text())
    assert (stored["version"], stored["pipeline"]) == (3, "p")
    assert stored["antibodies"][0]["provenance"] == antibodies[0]["provenance"]
