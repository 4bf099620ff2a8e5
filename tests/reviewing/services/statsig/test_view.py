import json
import re
import subprocess
import sys
from datetime import date

import pytest
from scipy.stats import chisquare

from tests.services import contract
from tests.services.statsig import experiment, exposures, gate, group, health, pulse, replies, row, rule, segment, when
from truelift.errors import TrueliftError
from truelift.results import Results
from truelift.reviewing.reading.period import period_of
from truelift.reviewing.services.statsig import fetch, find_experiment, platform_view, read_replies
from truelift.spec.review import Term

LINK = "https://console.statsig.com/4kTz9/experiments"
WIN = row("Conversion", 0.1, 0.107)


def three_groups():
    return replies(
        experiment=experiment(
            groups=[group("Test", 25), group("Control", 50), group("Test 2", 25)], targetingGateID="outer"
        ),
        exposures=exposures(**{"Control": 20_000, "Test": 10_010, "Test 2": 9_990}),
        results={
            "id-Test": pulse([row("Conversion", 0.1, 0.12, units=(20_000, 10_010))]),
            "id-Test 2": pulse([row("Conversion", 0.1, 0.08, units=(20_000, 9_990))]),
        },
        gates={
            "outer": gate("outer", rule(when("passes_gate", value="inner"), when("fails_segment", value="staff"))),
            "inner": gate("inner", rule(when("app_version", "version_gte", "5.12.0"))),
        },
        segments={"staff": segment("staff")},
    )


def results_of(*rows, secondary=(), glossary=None, **settings):
    parts = replies(experiment=experiment(**settings), results={"id-Test": pulse(rows, secondary)})
    return platform_view(parts, glossary).results


def check(results, name):
    (found,) = (check for check in results.checks if check.id == name)
    return found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"See [Statsig]({LINK}/checkout_v2/results?tab=1).", "checkout_v2"),
        (f"It is at {LINK}/checkout\\_v2.", "checkout_v2"),
        (f"[{LINK}/check…]({LINK}/checkout_v2) and {LINK}/checkout_v2/setup", "checkout_v2"),
        (f"~~{LINK}/old~~ console.statsig.com/4kTz9/experiments/new", "new"),
        ("https://docs.statsig.com/experiments/overview", None),
        ("https://console.statsig.com.example.com/p/experiments/x", None),
        ("https://example.com/console.statsig.com/p/experiments/x", None),
        ("https://console.statsig.com/4kTz9/gates/mobile", None),
    ],
)
def test_the_experiment_is_found_by_its_link(text, found):
    assert find_experiment(text) == found


def test_links_to_two_experiments_ask_for_one():
    with pytest.raises(TrueliftError, match=r"'a', 'b'.*--statsig"):
        find_experiment(f"{LINK}/a {LINK}/b")


def test_every_part_is_fetched_with_the_experiments_own_settings(statsig):
    statsig.replies = three_groups()
    statsig.replies["experiment"] |= {"defaultConfidenceInterval": "90", "bonferroniCorrection": True}
    assert fetch(f"{LINK}/checkout_v2/results") == statsig.replies
    settings = {"control": "id-Control", "confidence": "90", "applyBonferroniPerVariant": "true"}
    assert all(settings.items() < request.query.items() for request in statsig.seen("pulse_results"))
    assert not statsig.writes


def test_gates_that_refer_to_each_other_are_fetched_once(statsig):
    statsig.replies = three_groups()
    statsig.replies["gates"]["inner"] = gate("inner", rule(when("passes_gate", value="outer")))
    assert platform_view(fetch("checkout_v2")).targeting.platform is None
    assert len(statsig.seen("gates/")) == 2


def test_groups_without_ids_take_them_from_the_exposures(statsig):
    statsig.replies["experiment"]["groups"] = [group("Control", 50, id=None), group("Test", 50, id=None)]
    assert platform_view(fetch("checkout_v2")).results.decision["Test"].action == "ship"


@pytest.mark.parametrize("name", ["nothing", "../gates/outer", "..", "a?b#c", ""])
def test_an_unknown_id_is_named_and_stays_in_its_path(statsig, name):
    with pytest.raises(TrueliftError, match="console's address"):
        fetch(name)
    assert all(re.fullmatch("/console/v1/experiments/[^/]+", request.path) for request in statsig.requests)


def test_a_part_that_fails_leaves_the_rest(statsig):
    statsig.replies = three_groups()
    del statsig.replies["results"]["id-Test 2"]
    statsig.fail("gates/inner|cumulative", 503, times=99)
    view = platform_view(fetch("checkout_v2"))
    assert [comparison.variant for comparison in view.results.comparisons] == ["Test"]
    assert [gap.partition(" could not")[0] for gap in view.gaps] == [
        "Statsig's results for 'Test 2'",
        "Statsig's cumulative exposures",
        "Statsig's gate 'inner'",
    ]
    assert "503" in view.gaps[1]
    assert (view.exposed, view.targeting.platform, view.results.arms["Test"]) == ({}, None, 10_010)
    assert "p_value" not in check(view.results, "srm").values


def test_an_experiment_without_results_still_has_its_configuration():
    parts = replies(experiment=experiment(allocation=40, layerID="checkout"), results={"id-Test": pulse([])})
    view = platform_view(parts)
    assert (view.results, view.allocation, view.split) == (None, 0.4, {"Control": 0.5, "Test": 0.5})
    assert (view.flag.layer, view.flag.parameters, len(view.gaps)) == ("checkout", ["layout"], 1)


def test_percent_half_widths_and_standard_errors_become_our_units():
    view = platform_view(replies())
    (found,) = Results.model_validate_json(view.results.to_json()).comparisons
    assert (found.diff.low, found.diff.high) == pytest.approx((0.00103, 0.01297), abs=1e-5)
    assert (found.lift.estimate, found.lift.low, found.lift.high) == pytest.approx((0.07, 0.0103, 0.1297), abs=1e-4)
    assert (found.standard_error, found.p_adjusted) == pytest.approx((0.003046, 0.0216), rel=3e-3)
    assert (found.verdict, found.control.n, view.results.metrics["Conversion"].kind) == ("better", 20_000, "proportion")
    assert (view.exposed[date(2026, 3, 15)], min(view.exposed), view.gaps) == (40_000, date(2026, 3, 2), [])


def test_each_treatment_gets_its_own_decision():
    results = platform_view(three_groups()).results
    assert results.control == "Control"
    assert {arm: one.action for arm, one in results.decision.items()} == {"Test": "ship", "Test 2": "do_not_ship"}


def test_snake_case_rows_read_alike():
    snake = {re.sub("([A-Z]+)", r"_\1", key).lower(): value for key, value in WIN.items()}
    snake["value"] = snake.pop("absolute_change")
    del snake["metric_name"], snake["directionality"]
    assert results_of(snake).comparisons == results_of(WIN).comparisons


@pytest.mark.parametrize("absent", [key for key, value in WIN.items() if not isinstance(value, str)])
def test_any_one_number_may_be_absent(absent):
    (found,) = results_of(WIN | {absent: None}).comparisons
    assert (found.verdict, found.lift.low, found.diff.high) == (
        "better",
        pytest.approx(0.0103, abs=1e-4),
        pytest.approx(0.01297, abs=1e-5),
    )


@pytest.mark.parametrize(
    ("fields", "settings", "verdict"),
    [
        ({"directionality": "decrease"}, {}, "worse"),
        ({"adjustedAlpha": 0.0125}, {}, "inconclusive"),
        ({"confidenceIntervalDelta": 0.008}, {"bonferroniCorrection": True}, "inconclusive"),
        ({"sequentialTestingConfidenceIntervalDelta": 0.009}, {"sequentialTesting": True}, "inconclusive"),
        ({"percentSequentialTestingConfidenceIntervalDelta": 9}, {"sequentialTesting": True}, "inconclusive"),
        ({"sequentialTestingConfidenceIntervalDelta": 0.009}, {}, "better"),
        ({"sequentialTestingConfidenceIntervalDelta": -0.009}, {"sequentialTesting": True}, "better"),
        ({"confidenceInterval": {"lower": -0.001, "upper": 0.015}}, {}, "inconclusive"),
        ({"pValue": 0.07, "confidenceIntervalDelta": 0.0064}, {"defaultConfidenceInterval": "90"}, "better"),
        ({"pValue": 0.9892, "directionality": "decrease"}, {}, "worse"),  # one-sided
        ({"pValue": "NaN", "surprise": 1}, {}, "better"),
        ({"error": "no_data"}, {}, "no_data"),
    ],
)
def test_the_verdict_follows_statsigs_own_test(fields, settings, verdict):
    (found,) = results_of(WIN | fields, **settings).comparisons
    assert found.verdict == verdict
    assert bool(found.note) == (verdict in ("inconclusive", "no_data"))


def test_a_metric_without_numbers_has_no_data_and_no_zeros():
    young = {"metricID": "M3 retention::user_warehouse", "metricName": "M3 retention", "directionality": "increase"}
    results = results_of(WIN, secondary=[young], secondaryMetrics=[{"name": "Refunds", "type": "event_count"}])
    assert [(found.metric, found.verdict, found.diff, found.p_value) for found in results.comparisons[1:]] == [
        ("Refunds", "no_data", None, None),
        ("M3 retention", "no_data", None, None),
    ]


def test_lift_keeps_the_sign_of_the_change_when_control_is_negative():
    (found,) = results_of(row("Conversion", -2.0, -1.0, sd=5)).comparisons
    assert (found.lift.estimate, found.lift.low > 0, found.verdict) == (0.5, True, "better")


def test_roles_and_kinds_come_from_the_glossary_the_tags_and_the_figures():
    crashes, latency = row("Crashed", 0.02, 0.03), row("Load time", 0.4, 0.4, sd=0.1, direction="decrease")
    glossary = {"crashes": Term(aliases=("crashed",), guardrail=True, better="lower")}
    results = results_of(WIN, secondary=[crashes, latency], glossary=glossary)
    assert [(m.role, m.kind, m.better) for m in results.metrics.values()] == [
        ("primary", "proportion", "higher"),
        ("guardrail", "proportion", "lower"),
        ("other", "mean", "lower"),
    ]
    assert (results.metrics["Crashed"].aliases, results.decision["Test"].action) == (
        ["crashes", "crashed"],
        "do_not_ship",
    )
    tagged = results_of(WIN, secondary=[latency], secondaryMetricTags=["★ Guardrails"])
    assert tagged.metrics["Load time"].role == "guardrail"


def test_two_metrics_of_one_name_are_kept_apart():
    results = results_of(WIN, secondary=[WIN, row("Conversion", 2, 2.1, sd=3, metricID="Conversion::event_count")])
    assert list(results.metrics) == ["Conversion (user_warehouse)", "Conversion (event_count)"]


def test_our_own_sample_ratio_test_overrules_a_pass():
    results = platform_view(replies(exposures=exposures(Control=20_000, Test=19_000))).results
    assert check(results, "srm").values["p_value"] == pytest.approx(chisquare([20_000, 19_000]).pvalue)
    assert (check(results, "srm").status, results.decision["Test"].action) == ("fail", "invalid")


def test_health_checks_take_our_ids_where_they_match():
    untyped = {"name": "Balanced exposures", "description": "Uneven.", "status": "FAILED"}
    theirs = [untyped, health("pre_experimental_bias_check", "WARNING"), health("has_crossover", "NOT_APPLIED")]
    assert {found.id: found.status for found in results_of(WIN, healthChecks=theirs).checks} == {
        "srm": "fail",
        "pre_experiment_bias": "warn",
        "has_crossover": "skipped",
    }
    assert check(results_of(WIN, healthChecks=None, healthCheckStatus="FAILED"), "health_check_status").status == "fail"


def test_days_are_eight_hours_behind_utc_even_in_summer():
    july_first_0730_utc = 1782891000000
    parts = replies(
        experiment=experiment(startTime=july_first_0730_utc, endTime=july_first_0730_utc + 9 * 86_400_000),
        results={"id-Test": pulse([WIN], ds="2026-07-20")},
    )
    results = platform_view(parts).results
    assert (results.dates.first_exposure, results.dates.last_exposure) == (date(2026, 6, 30), date(2026, 7, 9))
    assert (results.spec["start"], results.spec["end"]) == ("2026-06-30", "2026-07-09")


def test_a_running_experiment_lasts_as_far_as_its_results_not_its_plan():
    results = results_of(row("Conversion", 0.1, 0.101), status="active", endTime=None, duration=28)
    assert (results.dates.last_exposure, results.dates.planned_end) == (date(2026, 3, 15), date(2026, 3, 29))
    assert results.decision["Test"].action == "keep_running"


@pytest.mark.parametrize(
    ("fields", "days"),
    [
        ({"status": "active", "endTime": None, "duration": 7}, 19),
        ({"status": "decision_made", "endTime": 1772470800000 + 4 * 86_400_000, "duration": 28}, 5),
    ],
)
def test_the_planned_duration_is_not_taken_for_the_time_run(fields, days):
    parts = replies(
        experiment=experiment(startTime=1772470800000, **fields), results={"id-Test": pulse([WIN], ds="2026-03-20")}
    )
    assert period_of(platform_view(parts).results).days == days


def test_the_view_loads_no_warehouse():
    code = (
        "import sys; from tests.services.statsig import replies; from truelift.reviewing.services import statsig;"
        "statsig.platform_view(replies()); sys.exit('duckdb' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "wrap",
    [
        lambda data: data,
        lambda data: {"message": "ok", "data": data},
        lambda data: {"content": [{"type": "text", "text": json.dumps({"message": "ok", "data": data})}]},
    ],
)
@pytest.mark.parametrize("names", [("results-test", "results_test_2"), ("e", "f")])
def test_saved_replies_are_recognised_by_their_shape(tmp_path, wrap, names):
    parts = three_groups()
    files = {"a": parts["experiment"], "b": parts["exposures"], "c": parts["segments"]["staff"], **parts["gates"]}
    for name, data in (files | dict(zip(names, parts["results"].values(), strict=True))).items():
        (tmp_path / f"{name}.json").write_text(json.dumps(wrap(data)))
    assert read_replies([tmp_path]) == parts


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([pulse([WIN])], "experiment's details"),
        ([three_groups()["experiment"], pulse([WIN])], "group's name in the file's name"),
        ([experiment(), {"status": 404, "message": "Not found"}], "1.json is not a Statsig"),
        ([experiment(), experiment(id="other")], "second experiment"),
        ([experiment(), pulse([WIN]), pulse([])], "second set"),
    ],
)
def test_files_that_do_not_make_one_experiment_are_refused(tmp_path, files, words):
    for number, data in enumerate(files):
        (tmp_path / f"{number}.json").write_text(json.dumps(data))
    with pytest.raises(TrueliftError, match=words):
        read_replies(sorted(tmp_path.iterdir()))


def test_the_test_server_keeps_to_statsigs_contract(statsig):
    statsig.replies = three_groups()
    fetch("checkout_v2")
    assert len({path for path, _ in statsig.sent}) == 5
    assert contract.breaches(statsig.sent) == []
    assert contract.breaches([(path, body["data"]) for path, body in statsig.sent[:1]])
