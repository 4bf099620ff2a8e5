import pytest
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import proportion_effectsize

import truelift
from tests.reviewing.experiments import METRICS, analyzed, arm, finding, reviewed, write_spec
from truelift import TrueliftError
from truelift.results import Check
from truelift.reviewing.reading.desk import Desk
from truelift.reviewing.reading.evidence import aligned
from truelift.workflows.review import compute

SOUND = "Conversion rose from 10% to 14%. Revenue per user rose by $1.00. The crash rate was flat."
RETENTION = {"retention_7": {"kind": "proportion", "value": "kept"}}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return analyzed(tmp_path_factory.mktemp("healthy"))


@pytest.fixture(scope="module")
def harmed(tmp_path_factory):
    units = [arm("old", bought=100, crashed=20, kept=300), arm("new", bought=140, crashed=60, kept=220)]
    return analyzed(tmp_path_factory.mktemp("harmed"), units, metrics=METRICS | RETENTION)


def test_a_time_of_day_names_no_retention_metric(tmp_path):
    units = [arm(name, bought=100, crashed=20, kept=300) for name in ("old", "new")]
    results = analyzed(tmp_path, units, metrics=METRICS | {"d30_retention": RETENTION["retention_7"]})
    assert finding(reviewed(tmp_path, "Conversion was flat. We meet at 10:30.", results), "tradeoffs").status == "warn"


def test_a_sound_write_up_passes_and_what_lacks_evidence_is_skipped(tmp_path, healthy):
    review = reviewed(tmp_path, SOUND, healthy)
    assert review.verdict == "pass"
    assert {found.id: found.status for found in review.findings} == {
        **dict.fromkeys(["health", "duration", "intervals", "metric_sources", "claims"], "pass"),
        **dict.fromkeys(["completeness", "guardrails"], "pass"),
        **dict.fromkeys(["sample_size", "tradeoffs"], "warn"),
        **dict.fromkeys(["exposure_reconciliation", "direction", "revenue"], "skipped"),
    }
    assert not any(
        "\n" in found.message or ". " in found.message for found in review.findings if found.status == "pass"
    )


@pytest.mark.parametrize(
    ("name", "status", "text", "settings"),
    [
        ("duration", "fail", SOUND, {"policy": {"min_days": 15}}),
        ("duration", "fail", "Conversion rose 40%.", {"glossary": {"conversion": {"measures": "retention"}}}),
        ("duration", "pass", "Conversion rose 40%. Retention was flat.", {}),
        ("duration", "fail", "Day-30 retention is up 4%.", {}),
        ("duration", "fail", "The new page improved retention as well.", {}),
        ("duration", "pass", "Conversion rose 40%.", {"glossary": {"conversion": {"aliases": ["return rate"]}}}),
        ("tradeoffs", "warn", "The holdback group converted at 10%.", {}),
        ("sample_size", "pass", SOUND, {"planned_effect": "45%"}),
        ("sample_size", "fail", SOUND, {"planned_effect": "10%"}),
        ("intervals", "fail", "The crash rate rose 10%.", {}),
        ("intervals", "skipped", "The crash rate rose 10%, which is not significant.", {}),
        ("claims", "fail", "Conversion rose 45%.", {}),
        ("claims", "warn", "Conversion rose 45%.", {"policy": {"max_points_off": 6, "max_share_off": "20%"}}),
        ("claims", "pass", "Take rate rose 40%.", {"glossary": {"conversion": {"aliases": ["take rate"]}}}),
        ("claims", "skipped", "It went well.", {}),
        ("completeness", "warn", "ARPU rose by $1.00.", {}),
        ("completeness", "fail", "Conversion rose 40%.", {"glossary": {"ARPU": {"top_line": True}}}),
        ("completeness", "fail", SOUND, {"glossary": {"refunds": {"top_line": True}}}),
        ("completeness", "pass", "Refunds do not apply here.", {"glossary": {"refunds": {"top_line": True}}}),
        ("direction", "pass", SOUND, {"glossary": {"conversion": {"moves_with": ["ARPU"]}}}),
        ("tradeoffs", "pass", f"{SOUND} A holdout will show whether it lasts.", {}),
    ],
)
def test_a_finding_on_a_healthy_experiment(tmp_path, healthy, name, status, text, settings):
    found = finding(reviewed(tmp_path, text, healthy, **settings), name)
    assert found.status == status, found.message


BOTH_TOLD = "The crash rate rose from 2% to 6%. Day-7 retention fell from 30% to 22%."


@pytest.mark.parametrize(
    ("name", "status", "text", "settings"),
    [
        ("guardrails", "fail", "Conversion rose 40%. We will not ship.", {}),
        ("guardrails", "fail", f"{BOTH_TOLD} We recommend shipping.", {}),
        ("guardrails", "warn", f"{BOTH_TOLD} We do not recommend shipping.", {}),
        ("duration", "fail", BOTH_TOLD, {}),
        ("duration", "pass", "The crash rate rose from 2% to 6%.", {}),
        ("direction", "warn", SOUND, {}),
        ("direction", "warn", SOUND, {"glossary": {"conversion": {"moves_with": ["retention_7"]}}}),
        ("direction", "pass", SOUND, {"glossary": {"crash_rate": {"moves_with": ["retention_7"]}}}),
        ("tradeoffs", "warn", "Day-7 retention fell.", {}),
    ],
)
def test_a_finding_on_a_harmful_one(tmp_path, harmed, name, status, text, settings):
    found = finding(reviewed(tmp_path, text, harmed, **settings), name)
    assert found.status == status, found.message


def test_a_gain_that_is_taken_from_another_metric_fails_even_when_reported(tmp_path):
    units = [arm("old", bought=100, crashed=20, kept=300), arm("new", bought=140, crashed=20, kept=220)]
    results = analyzed(tmp_path, units, metrics=METRICS | RETENTION)
    text = "Day-7 retention fell from 30% to 22%."
    assert finding(reviewed(tmp_path, text, results), "guardrails").status == "warn"
    found = finding(
        reviewed(tmp_path, text, results, glossary={"conversion": {"takes_from": "retention_7"}}), "guardrails"
    )
    assert (found.status, "taken from it" in found.message) == ("fail", True)


def test_power_is_for_the_planned_effect_whatever_was_observed(tmp_path, healthy):
    null = analyzed(tmp_path, [arm("old", bought=100, crashed=20), arm("new", bought=100, crashed=20)])
    expected = NormalIndPower().power(proportion_effectsize(0.13, 0.10), 1000, 0.05)
    for results in (healthy, null):
        found = finding(reviewed(tmp_path, SOUND, results, planned_effect="30%"), "sample_size")
        assert found.values["power"]["conversion"] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("days", "spec", "counted"),
    [
        (13, {}, 13),
        (14, {"start": None, "end": None}, 14),
        (10, {"end": "2026-03-28"}, 10),
        (10, {"start": "2026-02-01"}, 10),
    ],
)
def test_the_days_are_those_that_the_data_covers(tmp_path, days, spec, counted):
    found = finding(reviewed(tmp_path, SOUND, analyzed(tmp_path, days=days, **spec)), "duration")
    assert (found.values["days"], found.status) == (counted, "pass" if counted >= 14 else "fail")


def test_a_sample_ratio_mismatch_fails_health(tmp_path):
    results = analyzed(tmp_path, [arm("old", 1300, bought=130, crashed=20), arm("new", bought=140, crashed=22)])
    assert finding(reviewed(tmp_path, SOUND, results), "health").status == "fail"


@pytest.mark.parametrize(
    ("metric", "values", "settings", "status"),
    [
        ("tips", [None] * 100 + [1.5] * 900, {}, "fail"),
        ("tips", [None] * 10 + [1.5] * 990, {}, "warn"),
        ("tips", [0] * 1000, {}, "fail"),
        ("tips", [0] * 1000, {"glossary": {"tips": {"matures_after": 30}}}, "pass"),
        ("m2_retention", [0] * 1000, {}, "pass"),
        ("m2_retention", [0] * 1000, {"classification": {"type": "existing_users"}}, "warn"),
        ("d1_retention", [0] * 1000, {}, "fail"),
        ("d7_spend", [None] * 500 + [1.5] * 500, {}, "pass"),
    ],
)
def test_missing_data_is_flagged_unless_the_cohort_is_too_young(tmp_path, metric, values, settings, status):
    units = [arm(name, bought=100, crashed=20).assign(extra=values) for name in ("old", "new")]
    results = analyzed(tmp_path, units, metrics=METRICS | {metric: {"value": "extra", "missing": "drop"}})
    found = finding(reviewed(tmp_path, SOUND, results, **settings), "metric_sources")
    assert found.status == status, found.message


def test_two_sources_are_matched_by_alias_and_only_a_real_gap_fails(tmp_path, healthy):
    (tmp_path / "text.md").write_text("Purchases rose 40%.")
    metrics = {"Purchases": METRICS["conversion"] | {"aliases": ["conversion"]}, "crash_rate": METRICS["crash_rate"]}
    statuses = []
    for bought in (137, 95):
        units = [arm("A", bought=100, crashed=20), arm("B", bought=bought, crashed=22)]
        spec = write_spec(tmp_path, units, control="A", metrics=metrics, primary=["Purchases"])
        review = truelift.review(tmp_path / "text.md", experiment=spec, results=healthy)
        assert [claim.status for claim in review.claims] == ["verified"]
        statuses.append(finding(review, "agreement").status)
    assert statuses == ["pass", "fail"]


def test_arms_that_differ_only_in_a_sign_are_not_taken_for_each_other(tmp_path):
    def results(*names):
        counts = zip(("old", *names), (100, 160, 60), strict=True)
        return analyzed(tmp_path, [arm(name, bought=bought, crashed=20) for name, bought in counts])

    theirs = aligned({"ours": results("price_-10", "price_+10"), "theirs": results("Price -10", "Price +10")}, {})
    assert len(theirs["theirs"].arms) == 3
    assert len({(row.metric, row.variant) for row in theirs["theirs"].overall}) == 2 * len(METRICS)


def test_a_platforms_health_check_may_hold_any_values(tmp_path, healthy):
    theirs = Check(id="has_data_gaps", status="warn", message="Gaps.", values={"days": 3, "units_by_metric": 1})
    review = reviewed(tmp_path, SOUND, healthy.model_copy(update={"checks": [theirs]}))
    assert finding(review, "metric_sources").status == "warn"


def test_the_glossary_sets_which_way_is_better_in_the_analysis_and_never_against_it(tmp_path, healthy):
    glossary = {"conversion": {"better": "lower"}}
    assert analyzed(tmp_path, glossary=glossary).overall[0].verdict == "worse"
    with pytest.raises(TrueliftError, match="analyze again"):
        reviewed(tmp_path, SOUND, healthy, glossary=glossary)


def test_only_the_business_analyst_gets_the_document_and_nobody_gets_the_spec(tmp_path, healthy):
    (tmp_path / "text.md").write_text(f"{SOUND}\n\nCANARY")
    desk = Desk(compute(tmp_path / "text.md", {"results": healthy}).desk.bundle)
    slices = {
        name: desk.slice_for(name).model_dump_json() for name in ("statistician", "data_engineer", "business_analyst")
    }
    assert [name for name, given in slices.items() if "CANARY" in given] == ["business_analyst"]
    assert not any("units.csv" in given for given in slices.values())
