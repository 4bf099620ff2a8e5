import json
from pathlib import Path

import duckdb
import sqlglot

from tests.jab.projects import lay
from tests.mcp_server.client import answer, refusal
from tests.mcp_server.logs import SPEC, write_logs
from truelift.mcp_server.experiments import _results_in
from truelift.workflows.review_agents import reopen

ELIGIBLE = "window: 7d\neligible: {table: exposures.csv, unit: user_id, time: exposed_at}\n"


def test_an_agents_classification_lets_exposures_be_reconciled(tmp_path):
    write_logs(lay(tmp_path, {"spec.yaml": SPEC + ELIGIBLE, "readout.md": "Conversion rose 50%."}))
    first = answer("review", document="readout.md", experiment="spec.yaml", out="out")
    assert "exposure_reconciliation" not in first["passed"]
    answer("review", document="out/bundle.json")  # adding to a bundle keeps its spec
    answer("submit_classification", folder="out", type="onboarding", evidence=["signup.py:3: in sign-up"])
    assert "exposure_reconciliation" in answer("read_review", folder="out")["passed"]
    given = answer("read_slice", folder="out", reviewer="data_engineer")
    assert given["reconciliation"]["days"][-1]["cumulative_exposed"] == 2000
    assert given["classification"]["evidence"]["type"] == ["signup.py:3: in sign-up", "An agent says onboarding."]
    assert "unknown key" in refusal("review", document="out/bundle.json", options={"post": True})
    assert "Notion" in refusal("post_review", folder="out")


def test_a_team_can_run_the_reconciliation_through_its_own_connection(tmp_path):
    write_logs(tmp_path)
    remote = (SPEC + ELIGIBLE).replace(".csv", "") + "start: 2026-03-01\nend: 2026-03-15"
    lay(tmp_path, {"local.yaml": SPEC, "remote.yaml": remote, "readout.md": "Conversion rose."})
    answer("review", document="readout.md", experiment="local.yaml", out="out")
    answer("submit_classification", folder="out", type="onboarding", evidence=["signup.py:3: in sign-up"])
    sql = answer("reconciliation_query", document="out/bundle.json", experiment="remote.yaml")["sql"]
    with duckdb.connect() as own:
        own.execute("CREATE TABLE exposures AS FROM 'exposures.csv'")
        found = own.execute(sqlglot.transpile(sql, "snowflake", "duckdb")[0])
        rows = [dict(zip((column[0] for column in found.description), row, strict=True)) for row in found.fetchall()]
    (tmp_path / "rows.json").write_text(json.dumps(rows, default=str))
    again = answer("review", document="out/bundle.json", options={"counts": "rows.json"})
    assert (again["folder"], "exposure_reconciliation" in again["passed"]) == ("out", True)
    assert "other type" in refusal("submit_classification", folder="out", type="existing_users", evidence=["none"])


def test_a_long_document_comes_in_pages_with_nothing_lost(tmp_path):
    lines = [f"Remark {'abcdefghij'[n % 10]} is " + "数" * 900 + " long." for n in range(20)]
    write_logs(lay(tmp_path, {"spec.yaml": SPEC, "readout.md": "\n".join(lines)}))
    answer("review", document="readout.md", experiment="spec.yaml", out="out")
    asked = {"folder": "out", "reviewer": "statistician", "part": "document"}
    first = answer("read_slice", **asked)
    second = answer("read_slice", **asked, offset=first["next_offset"])
    assert "next_offset" not in second
    numbered = " ".join(f"{number}: {line}" for number, line in enumerate(lines, 1))
    assert " ".join(first["document"] + second["document"]).split() == numbered.split()
    assert "holds no bundle.json" in refusal("read_review", folder="nowhere")


def test_no_reading_of_a_false_claim_overturns_its_finding(tmp_path):
    write_logs(lay(tmp_path, {"spec.yaml": SPEC + "window: 7d", "readout.md": "Conversion rose 30%."}))
    assert answer("review", document="readout.md", experiment="spec.yaml", out="out")["claims"] == {"contradicted": 1}
    as_a_level = {"quote": "Conversion rose 30%", "metric": "conversion", "kind": "level", "arm": "new"}
    answer("submit_review", folder="out", reviewer="business_analyst", claims=[as_a_level], advice=["It is fine."])
    after = answer("read_review", folder="out")
    assert (after["verdict"], after["claims"]["contradicted"]) == ("needs_changes", 1)


def test_advice_may_hold_only_figures_that_the_reviewer_was_given(tmp_path):
    write_logs(lay(tmp_path, {"spec.yaml": SPEC + "window: 7d", "readout.md": "Conversion rose 31.7%."}))
    answer("review", document="readout.md", experiment="spec.yaml", out="out")
    own = {"folder": "out", "reviewer": "business_analyst"}
    assert "'43.21%', '$2M'" in refusal("submit_review", **own, advice=["Expect 43.21% more, or $2M a year."])
    assert answer("read_review", folder="out")["advice"] == {}
    change = answer("read_slice", **own)["comparisons"][0]["change"]
    advice = [f"Write {change} for 31.7%, and look again in 6 weeks."]
    answer("submit_review", **own, advice=advice)
    assert answer("read_review", folder="out")["advice"] == {"business_analyst": advice}


def test_a_sentence_of_several_true_figures_is_listed_once(tmp_path):
    write_logs(lay(tmp_path, {"spec.yaml": SPEC + "window: 7d"}))
    row = answer("read_results", readout=answer("analyze", source="spec.yaml", out="out")["readout"])["comparisons"][0]
    lay(tmp_path, {"readout.md": "Conversion rose {change}, from {control} to {treatment}.".format(**row)})
    assert answer("review", document="readout.md", results="out", out="out")["claims"] == {"verified": 3}
    assert len(answer("read_slice", folder="out", reviewer="statistician", part="claims")["claims"]) == 1


def test_a_reviewer_gets_the_deciding_metrics_first(tmp_path):
    rows = "".join(f"{'ab'[n % 2]},{n % 3},{n % 5}\n" for n in range(60))
    lay(tmp_path, {"users.csv": "arm,clicks,spend\n" + rows, "readout.md": "Ship it."})
    options = {"variant": "arm", "control": "a", "metrics": ["clicks", "spend"], "primary": ["spend"]}
    answer("analyze", source="users.csv", out="out", options=options)
    answer("review", document="readout.md", results="out", out="out")
    given = answer("read_slice", folder="out", reviewer="statistician")["comparisons"]
    assert [row["metric"] for row in given] == ["spend", "clicks"]


def test_no_tool_changes_what_the_server_keeps_in_memory(tmp_path):
    text = "Conversion rose 30%. Stickiness fell 2%. Ship it."
    write_logs(lay(tmp_path, {"spec.yaml": SPEC + "window: 7d", "readout.md": text}))
    answer("analyze", source="spec.yaml", out="out")
    answer("review", document="readout.md", experiment="spec.yaml", results="out", out="out")
    results, done = _results_in("out"), reopen(Path("out"))
    kept = (results, done.review, done.desk.bundle, done.desk.results)
    before = [record.model_dump_json() for record in kept]
    for part in ("overview", "comparisons", "segments", "checks", "metrics"):
        answer("read_results", readout="out", part=part)
    answer("check_commentary", readout="out", text=text)
    for reviewer in ("statistician", "data_engineer", "business_analyst"):
        answer("read_slice", folder="out", reviewer=reviewer)
    answer("read_call_sites", folder="out")
    assert _results_in("out") is results
    assert reopen(Path("out")) is done
    claim = {"quote": "Stickiness fell 2%", "metric": "conversion"}
    answer("submit_review", folder="out", reviewer="statistician", claims=[claim], advice=["Wait."])
    assert [record.model_dump_json() for record in kept] == before
    assert answer("read_review", folder="out")["advice"] == {"statistician": ["Wait."]}
