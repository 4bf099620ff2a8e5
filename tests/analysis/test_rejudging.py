import json

import pytest
from typer.testing import CliRunner

import truelift
from tests import messy
from tests.agreement import differences
from truelift import Results, TrueliftError
from truelift.cli import app

GUARDED = {"guardrails": ["revenue"]}
CASES = {name: messy.CHANGES[name] for name in ("every kind", "cuped", "ramp", "no as_of", "clusters", "totals")}
CASES |= {"spammers": messy.CHANGES["spammers excluded"] | GUARDED, "prior": {"prior": {"sd": 0.05}}}


def without_outliers(results):
    return results.model_copy(update={"checks": [check for check in results.checks if check.id != "outliers"]})


@pytest.mark.parametrize("case", CASES)
def test_other_thresholds_give_what_a_new_analysis_would(case, shop):
    spec, thresholds = messy.write_spec(shop, CASES[case]), {"alpha": 0.45, "correction": "benjamini_hochberg"}
    first = Results.model_validate_json(truelift.analyze(spec).to_json())
    again, fresh = truelift.rejudge(first, **thresholds), truelift.analyze(spec, **thresholds)
    assert differences(first, again) != []
    assert differences(without_outliers(fresh), without_outliers(again)) == []
    assert again.spec == fresh.spec
    assert differences(first, truelift.rejudge(again, alpha=0.05, correction="holm")) == []


def test_the_check_that_needs_data_says_at_which_alpha_it_was_made(shop):
    results = truelift.analyze(messy.write_spec(shop, messy.CHANGES["whales"]))
    twice = truelift.rejudge(truelift.rejudge(results, alpha=0.2), alpha=0.1)
    (check,) = [check for check in twice.checks if check.id == "outliers"]
    assert check.message.count("at alpha 0.05 with holm") == 1


def test_report_takes_a_margin_and_needs_no_data(tmp_path):
    messy.write_files(tmp_path)
    out = tmp_path / "out"
    truelift.analyze(messy.write_spec(tmp_path, GUARDED | {"as_of": "2026-03-25"}), out=out, report=False)
    for table in tmp_path.glob("*.parquet"):
        table.unlink()

    def proven(margin):
        printed = CliRunner().invoke(app, ["report", str(out), "--margin", f"revenue={margin}", "--json"]).stdout
        assert json.loads(printed) == json.loads((out / "results.json").read_text())
        return [row.within_margin for row in Results.load(out).overall if row.metric == "revenue"]

    assert (proven("90%"), proven("0.1%")) == ([True, True], [False, False])
    assert "0.1%" in (out / "report.html").read_text()


@pytest.mark.parametrize(
    ("thresholds", "message"),
    [({"margins": {"revenu": 0.1}}, "Did you mean 'revenue'"), ({"alpha": 2}, "alpha"), ({"correction": "x"}, "holm")],
)
def test_a_bad_threshold_is_refused(thresholds, message, shop):
    with pytest.raises(TrueliftError, match=message):
        truelift.rejudge(truelift.analyze(messy.write_spec(shop, GUARDED)), **thresholds)
