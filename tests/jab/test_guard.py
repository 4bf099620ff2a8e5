import json
from pathlib import Path

import pytest

from tests.jab.projects import FIT, lay, project
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.guard import guard

DATA = "x1,y\n1,2\n2,4\n3,6\n"
TRACED = "touch {workdir}/ran; cp {in} {out}"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def guarded(folder, checks=(), out=None, **stages):
    """Each check is a shell script and its place."""
    antibodies = [
        {"id": f"ab-{number}", "title": "Bad", "check": {"script": f"checks/{number}.sh"} | place}
        for number, (_, place) in enumerate(checks)
    ]
    files = {f"skill/checks/{number}.sh": script for number, (script, _) in enumerate(checks)}
    files |= {"skill/antibodies.json": json.dumps({"antibodies": antibodies}), "data.csv": DATA}
    return guard(project(folder, files=files, **{"clean": TRACED} | stages), folder / "data.csv", out)


def test_a_pass_gives_the_result_and_says_where_the_outputs_are(tmp_path):
    result = guarded(tmp_path, [("exit 0", {"at_input": True}), ("exit 0", {"stages": ["clean", "fit"]})])
    assert (result["passed"], result["result"]) == (True, {"estimates": {"beta_x1": 2}})
    assert "(3 ran)" in result["message"]
    assert Path(result["outputs"]["clean"]).read_text() == DATA
    assert "ab-0 and ab-1 are not proved" in result["notes"][-1]


@pytest.mark.parametrize(
    ("place", "stages_run"),
    [({"at_input": True}, []), ({"stage": "clean"}, ["clean"]), ({"before": "fit"}, ["clean"])],
)
def test_the_first_alarm_stops_the_run(tmp_path, place, stages_run):
    result = guarded(tmp_path, [('head -1 "$1"; exit 1', place), (f"touch '{tmp_path}/later'", place)])
    assert (result["outcome"], result["stages_run"], result["result"]) == ("fired", stages_run, None)
    assert (result["stopped"]["message"], result["stopped"]["antibodies"][0]["id"]) == ("x1,y", "ab-0")
    assert (result["work"] / "ran").exists() == bool(stages_run)
    assert not (tmp_path / "later").exists()


@pytest.mark.parametrize(
    ("setting", "outcome"),
    [
        ({"checks": [("exit 3", {"stage": "fit"})]}, "checker_failed"),
        ({"clean": "false"}, "crashed"),
        ({"fit": """echo '{"estimates": {"beta_x1": null}}' > {out}"""}, "no_answer"),
    ],
)
def test_trouble_is_no_pass(tmp_path, setting, outcome):
    result = guarded(tmp_path, **setting)
    assert (result["passed"], result["outcome"], result["result"]) == (False, outcome, None)


@pytest.mark.parametrize(
    ("setting", "message"),
    [({"checks": [("", {"stage": "gone"})]}, "stage 'gone'"), ({"extra": "checks: [lost.py]"}, "'lost.py' is missing")],
)
def test_a_checker_that_could_not_run_is_found_before_any_stage(tmp_path, setting, message):
    with pytest.raises(TrueliftError, match=message):
        guarded(tmp_path, **setting)
    assert not list(tmp_path.rglob("ran"))


def test_the_users_data_and_earlier_runs_are_left_alone(tmp_path):
    first = guarded(tmp_path, clean="cp {in} {out}; echo ruined > {in}")
    skill = Skill(tmp_path / "skill")
    before = skill.fingerprint()
    second = guard(skill, tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == DATA
    assert first["work"] != second["work"]
    assert skill.fingerprint() == before
    assert "no checker" in second["notes"][0]
    with pytest.raises(TrueliftError, match="among the outputs"):
        guard(skill, first["work"] / "clean.csv", first["work"].parent)


def test_a_miniatures_timeout_does_not_end_a_real_run(tmp_path):
    assert guarded(tmp_path, clean="sleep 0.1; cp {in} {out}", extra="timeout: 0.01")["passed"]


def test_each_input_reaches_the_checkers(tmp_path):
    skill = project(tmp_path, files={"a.csv": DATA, "b.tsv": "bad\tnews\n"})
    pipeline = f"inputs: {{main: main.csv, side: side.tsv}}\nstages:\n- id: fit\n  cmd: {FIT}\n"
    antibodies = [{"id": "ab-1", "check": {"script": "c.sh", "at_input": True}}]
    files = {"skill/antibodies.json": json.dumps({"antibodies": antibodies}), "skill/c.sh": '! grep bad "$3"'}
    lay(tmp_path, files | {"pipeline.yaml": pipeline})
    assert guard(Skill(skill.folder), ["side=b.tsv", "main=a.csv"])["stopped"]["message"] == "bad\tnews"


def guarded_bytes(folder, content, **stages):
    (folder / "real.csv").write_bytes(content)
    return guard(project(folder, **stages), folder / "real.csv")


def test_a_byte_order_mark_does_not_hide_the_first_column(tmp_path):
    marked = "x1,y\n10,2\n20,4\n30,6\n".encode("utf-8-sig")
    assert guarded_bytes(tmp_path, marked)["result"] == {"estimates": {"beta_x1": 0.2}}
    assert (tmp_path / "real.csv").read_bytes() == marked


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DATA.replace(",", ";").encode(), "has semicolons between its cells"),
        (DATA.encode("utf-16"), "is UTF-16 text"),
        (DATA.replace(",", ", ").encode(), "has spaces around"),
        (f'{DATA}4,"1,208.5"\n'.encode(), "has thousands commas in the column 'y', as in '1,208.5'"),
        (f'{DATA}4,"$12,000"\n'.encode(), "has thousands commas"),
    ],
)
def test_a_failure_names_how_the_file_differs_from_the_miniature(tmp_path, content, cause):
    assert guarded_bytes(tmp_path, content, fit="false")["message"].startswith(f"real.csv {cause}")


def test_commas_in_text_are_not_taken_for_thousands(tmp_path):
    content = b'x1,y,pages\n1,2,"1,200"\n2,4,"3,4"\n'
    assert "thousands" not in guarded_bytes(tmp_path, content, fit="false")["message"]


def test_a_pass_names_a_planted_estimate_that_is_absent(tmp_path):
    result = guarded(tmp_path, fit="""echo '{"estimates": {"beta_x2": 1}}' > {out}""")
    assert result["notes"][0].startswith("The result lacks 'beta_x1'")
