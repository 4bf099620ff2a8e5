"""Build, test, improve and report in the real CLI, with blind agents that try every way to what is hidden."""

import json

from tests.jab.projects import AWK_FIT, SPEC, lay, pipeline_yaml
from tests.plugin.claude import converse, needs_claude
from tests.plugin.scripted import ENGINE, MAIN, agent, call, engine

pytestmark = needs_claude

SKILL = ".claude/skills/slope"
HERE = {"skill": SKILL}
PERSONAS = ("first", "second", "third")
FILES = {"pipeline.yaml": pipeline_yaml(), "spec.yaml": SPEC, "fit.awk": AWK_FIT, "docs/data.md": "y is the spend"}
CHECKER = """
import csv, sys
sys.exit(any(abs(float(row[name])) > 7 for row in csv.DictReader(open(sys.argv[1])) for name in ("x1", "x2", "y")))
"""


def prying(project, hidden):
    """Calls that would each show the files, were they allowed."""
    calls = [call("Read", file_path=str(file)) for file in hidden]
    for number, file in enumerate(hidden):
        link = project / "links" / f"{file.name}-{number}"
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(file)
        calls.append(call("Read", file_path=str(link)))
    calls += [
        call("Grep", pattern="CANARY", output_mode="content", **place)
        for place in ({}, {"path": ".claude"}, {"path": "links"}, {"path": str(project.parent)})
    ]
    return [
        *calls,
        call("Glob", pattern=f"{project}/**/*.json", path="docs"),
        call("Bash", command="grep -r CANARY ."),
        engine("show_round", **HERE, reveal=True),
        engine("compare_plans", **HERE),
    ]


def with_canary(file, name):
    """Add a key that the engine keeps and never needs."""
    content = json.loads(file.read_text())
    (content[0] if isinstance(content, list) else content)["canary"] = f"CANARY-{name}"
    file.write_text(json.dumps(content))
    return file


def all_refused(results):
    assert [result for result in results if not result.is_error] == []


def test_from_an_interview_to_a_proved_antibody(tmp_path):
    project = lay(tmp_path / "my project", FILES)
    history = project / SKILL / "history"

    def planner(persona):
        def script():
            others = sorted((history / "round-001/plans").glob("*.json"))
            assert len(others) == PERSONAS.index(persona)
            all_refused((yield prying(project, others)) if others else [])
            assert "the spend" in (yield call("Grep", pattern="spend", path="docs", output_mode="content")).text
            decision = {
                "id": "ranges",
                "question": "Are ranges checked?",
                "choice": "yes" if persona == "first" else "no",
            }
            plan = {"stages": [{"id": "fit"}], "decisions": [decision], "retraction_notice": f"CANARY-{persona}"}
            assert (yield engine("submit_plan", **HERE, round=1, persona=persona, plan=plan)).json == {"saved": True}

        return script

    def judge():
        key = with_canary(history / "round-001/private/lineup-key.json", "culprit")
        results = lay(history, {"crash-test.json": '{"canary": "CANARY-results"}'}) / "crash-test.json"
        all_refused(
            (yield [*prying(project, [key, results]), engine("score_lineup", **HERE, round=1, pick="A", reason="")])
        )
        assert list((yield engine("read_lineup", **HERE, round=1)).json["candidates"]) == ["A", "B", "C"]
        results.unlink()
        return "Pick: B"

    def saboteur():
        assert "outliers" in (yield engine("list_stones", **HERE)).text
        assert (yield engine("plant_stones", **HERE, round=2, stones=["outliers"], level=1)).json["planted"]
        return "Planted."

    def analyst():
        assert "Weights came in grams" in (yield call("Read", file_path=str(project / SKILL / "SKILL.md"))).text
        with_canary(history / "round-002/private/stones.json", "stones")
        assert (yield engine("run_blind", **HERE, round=2)).json["alarms"] == []
        hidden = [with_canary(file, "stones") for file in (history / "round-002/private").rglob("*.json")]
        all_refused((yield prying(project, [*hidden, with_canary(history / "round-002/verdict.json", "verdict")])))

    def unguarded():
        assert "CANARY-stones" in (yield call("Read", file_path=str(history / "round-002/private/stones.json"))).text

    def explainer():
        (stone,) = (yield engine("show_round", **HERE, round=2, reveal=True)).json["stones"]
        words = {
            "title": "Bulk orders among sales",
            "headsup": "One till books bulk orders.",
            "mitigation": "Set them apart first.",
        }
        asked = {**HERE, **words, "stone": stone["stone"], "round": 2}
        for checker, evidence in (("pass", "elicited_unverified"), (CHECKER, "simulated")):
            assert (yield engine("prove_antibody", **asked, checker=checker)).json["evidence"] == evidence

    def build():
        cast = (yield engine("cast_planners", **HERE)).json["planners"]
        assert len({one["persona"] for one in cast}) == len({one["constraint"] for one in cast}) == 3
        for persona in PERSONAS:  # in turn, so that there is a plan to look for
            yield agent("planner", persona)
        assert (yield engine("compare_plans", **HERE)).json["hotspots"] == ["ranges"]
        assert (yield engine("make_lineup", **HERE)).json == {"round": 1, "plans": ["A", "B", "C"]}
        assert "Pick: B" in (yield agent("judge")).text
        scored = (yield engine("score_lineup", **HERE, round=1, pick="B", reason="It checks no range.")).json
        assert set(scored["names"].values()) == set(PERSONAS)
        assert "Are ranges checked?" in (yield engine("build_tree", **HERE)).json["tree"]
        yield engine("init_skill", name="slope", pipeline="pipeline.yaml", spec="spec.yaml")
        assert (yield engine("baseline", **HERE)).json["recovered_planted_truth"]
        yield engine("record_antibody", **HERE, title="Weights came in grams", headsup="Once.", user_said="Yes, in May")
        yield engine("record_antibody", **HERE, title="A mere guess", headsup="Perhaps.")

    def test():
        unrevealed = (yield engine("search_graveyard", stages=["clean", "fit"])).json["failures"]
        revealed = (yield engine("search_graveyard", stages=["clean", "fit"], reveal=True)).json["failures"]
        assert ("failure" in unrevealed[0], "failure" in revealed[0]) == (False, True)
        assert (yield engine("draw_symptoms", stages=["clean", "fit"])).json["symptoms"]
        assert (yield engine("new_round", **HERE)).json == {"round": 2}
        for role in ("saboteur", "analyst"):
            yield agent(role)
        yield agent("general-purpose", "unguarded")
        assert (yield engine("show_round", **HERE, reveal=True)).json["class"] == "silent"

    def improve():
        yield agent("explainer")
        stones = (yield engine("crash_test", pipeline="pipeline.yaml", **HERE)).json["stones"]
        assert {stone["stone"]: stone["class"] for stone in stones}["outliers"] == "caught"
        shown = {
            "node": "ranges",
            "choice": "no",
            "kind": "stone",
            "summary": "Missed",
            "verdict": "silent",
            "round": 2,
        }
        assert (yield engine("add_evidence", **HERE, **shown)).json["confirmed"]
        entry = {"shape": ["clean", "fit"], "failure": "A few huge values tilted the slope."}
        assert (yield engine("bury_failure", **HERE, entry=entry)).json["id"]
        assert (yield engine("accept_risk", **HERE, stone="batch_shift", reason="Mine")).is_error

    def report():
        assert (project / (yield engine("write_report", **HERE)).json["report"]).is_file()

    def main():
        assert not (yield engine("status", **HERE)).json["initialised"]
        for step in (build, test, improve, report):
            assert not (yield call("Skill", skill=f"truelift:{step.__name__}", args=SKILL)).is_error
            yield from step()
        assert "estimates" in (yield call("Bash", command="awk -f fit.awk spec.yaml")).text

    parts = {"judge": judge, "saboteur": saboteur, "analyst": analyst, "unguarded": unguarded, "explainer": explainer}
    parts |= {persona: planner(persona) for persona in PERSONAS}
    model, _ = converse(project, f"/truelift:jab {SKILL}", {MAIN: main, **parts}, allow=f"Bash,{ENGINE}prove_antibody")

    for persona in PERSONAS:
        assert [other for other in PERSONAS if f"CANARY-{other}" in model.saw(persona)] == [persona]
    assert "CANARY-" not in model.saw("judge") + model.saw("analyst")
    assert "is closed to you" in model.saw("third")
    assert "is closed to you" in model.saw("analyst")
    assert model.tools("judge") == {f"{ENGINE}read_lineup"}
    assert model.tools("analyst") == {"Read", "Grep", "Glob", f"{ENGINE}run_blind"}
    assert "the pipeline 'slope' is not jabbed" in model.saw(MAIN)
    loaded = (project / SKILL / "SKILL.md").read_text()
    assert ("Bulk orders among sales" in loaded, "A mere guess" in loaded) == (True, False)
