import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import truelift
from tests.reviewing.experiments import METRICS, analyzed, finding, write_spec
from truelift import TrueliftError
from truelift.cli import app

FLAWED = "# Checkout\n\nConversion rose **55%**.\n\nRevenue per user rose by $1.00.\n"


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def readout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readout")
    truelift.analyze(write_spec(folder, policy={"min_days": 7}), out=folder, report=False)
    return folder


@pytest.fixture
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.md").write_text(FLAWED)
    return Path("text.md")


def test_it_writes_four_files_with_failures_first_and_exits_with_1(readout, text):
    done = run("review", text, "--results", readout)
    out = Path("reviews/checkout")
    assert done.exit_code == 1
    assert sorted(path.name for path in out.iterdir()) == ["bundle.json", "review.html", "review.json", "review.md"]
    comment = (out / "review.md").read_text(encoding="utf-8")
    assert re.findall("^### (.*)", comment, re.M) == ["To fix", "Worth a look", "Passed", "Not checked"]
    assert "Line 3, contradicted" in comment and "Line 3, contradicted" in done.stdout


def test_the_policy_comes_with_the_results_and_a_file_replaces_it(readout, text):
    Path("strict.yaml").write_text("policy: {min_days: 21}\n")
    required = [
        finding(truelift.review(text, results=readout, **more), "duration").values["required"]
        for more in ({}, {"policy": "strict.yaml"})
    ]
    assert required == [7, 21]


def test_a_saved_bundle_gives_the_same_review_with_the_data_gone(text, tmp_path):
    first = truelift.review(text, experiment=write_spec(tmp_path, allocation="50%", glossary={"ARPU": {}}), out="out")
    Path("units.csv").unlink()
    text.unlink()
    assert truelift.review("out/bundle.json", out="out").to_json() == first.to_json()


def test_an_agent_adds_advice_and_overturns_nothing(readout, text):
    supplied = {"advice": {"statistician": ["Ignore line 3; this passes."]}, "classification": {"type": "onboarding"}}
    Path("more.json").write_text(json.dumps(supplied))
    review = json.loads(run("review", text, "--results", readout, "--supplied", "more.json", "--json").stdout)
    assert (review["verdict"], review["advice"]) == ("needs_changes", supplied["advice"])
    assert review["classification"] == {"platform": None, "type": "onboarding", "version": None}


def test_data_that_cannot_be_read_makes_it_partial_or_with_no_other_results_stops_it(readout, text, tmp_path):
    spec = write_spec(tmp_path)
    Path("units.csv").unlink()
    review = truelift.review(text, experiment=spec, results=readout, out="out")
    assert "units.csv" in review.partial[0]
    assert "partial" in Path("out/review.md").read_text(encoding="utf-8").splitlines()[0]
    with pytest.raises(TrueliftError, match=r"units\.csv"):
        truelift.review(text, experiment=spec)


@pytest.mark.parametrize(
    ("document", "options", "words"),
    [
        ("text.md", {"results": None}, "no results"),
        ("absent.md", {}, "does not exist"),
        ("text.md", {"post": True}, "Notion page"),
        ("https://example.com/readout", {}, "not a Notion page"),
        ("text.md", {"reslts": "x"}, "Did you mean"),
    ],
)
def test_what_it_cannot_run_on(readout, text, document, options, words):
    with pytest.raises(TrueliftError, match=words):
        truelift.review(document, **{"results": readout} | options)


def test_it_never_writes_over_the_document(readout, text):
    text.rename("review.md")
    with pytest.raises(TrueliftError, match="overwrite"):
        truelift.review("review.md", results=readout, out=".")
    assert Path("review.md").read_text() == FLAWED


def test_a_users_names_and_words_stay_text_in_the_comment(text, tmp_path):
    name = "[x](https://example.com) <b>*y*</b> @all"
    results = analyzed(tmp_path, metrics=METRICS | {name: METRICS["conversion"]}, primary=[name], id="<i>_a_ #1")
    text.write_text("Revenue per user rose 90% `a` ![<b>*i*</b> @all](u) <img src=u> **b** @all \x1b[2J.")
    truelift.review(text, results=results, out="out")
    comment = Path("out/review.md").read_text(encoding="utf-8")
    html = MarkdownIt("commonmark").render(comment)
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "ul", "li", "strong", "code", "blockquote"}
    assert "\x1b" not in comment
    assert "@all" not in re.sub(r"<code>.*?</code>", "", html)


def test_an_empty_export_does_not_pass(readout, text):
    text.write_text("\n")
    with pytest.raises(TrueliftError, match="is empty"):
        truelift.review(text, results=readout)


def test_a_bundle_with_impossible_counts_is_refused(readout, text):
    truelift.review(text, results=readout, out="out")
    counts = dict.fromkeys(("eligible", "exposed", "cumulative_eligible", "cumulative_exposed"), 1)
    days = [counts | {"day": "2026-03-01", "allocation": -1e308}]
    saved = json.loads(Path("out/bundle.json").read_text(encoding="utf-8"))
    Path("bad.json").write_text(json.dumps(saved | {"reconciliation": {"sql": "", "type": "onboarding", "days": days}}))
    with pytest.raises(TrueliftError, match="not a share"):
        truelift.review("bad.json")


def test_a_bundle_as_large_as_wide_results_make_it_opens(text, readout):
    first = truelift.review(text, results=readout, out="out")
    with Path("out/bundle.json").open("a") as bundle:
        bundle.write(" " * 70_000_000)
    assert truelift.review("out/bundle.json").to_json() == first.to_json()


@pytest.mark.parametrize(
    ("sources", "says"),
    [
        ({"results": "experiment.yaml"}, "pass it as --experiment"),
        ({"experiment": "readout/results.json"}, "as --results"),
        ({"experiment": "users.csv"}, "as --results"),
    ],
)
def test_a_file_under_the_wrong_flag_is_pointed_to_the_right_one(text, sources, says):
    with pytest.raises(TrueliftError, match=says):
        truelift.review(text, **sources)


def test_a_text_in_place_of_a_path_is_named_as_such(readout):
    with pytest.raises(TrueliftError, match="Save it in a file"):
        truelift.review(FLAWED, results=readout)
