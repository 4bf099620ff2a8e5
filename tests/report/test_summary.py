import pytest

from tests.report import scenarios
from truelift.claims.strict.rules import check_commentary
from truelift.report import method, summary


def headlines(results, arm="new"):
    return [finding.headline for finding in summary.answers(results)[arm].findings]


def row_of(results, metric):
    return next(row for row in results.overall if row.metric == metric)


@pytest.mark.parametrize(
    ("scenario", "title", "first"),
    [
        (scenarios.shop, "new: Ship", "It raised conversion by 30.2%."),
        (scenarios.totals, "new: Do not ship", "It lowered bought by 11.4%."),
        (scenarios.unfinished, "new: Keep running", "There is no clear effect on conversion yet."),
        (scenarios.open_windows, "new: Keep running", "There is no result for month_2."),
        (scenarios.zero_control, "new: Ship", "It raised bought by 26.4 pp."),
        (scenarios.no_events, "new: Inconclusive", "The effect on bought could not be tested."),
        (scenarios.one_unit, "new: Inconclusive", "The effect on spend could not be tested."),
    ],
)
def test_the_first_sentence_is_the_reason_for_the_decision(results_of, scenario, title, first):
    (answer,) = summary.answers(results_of(scenario)).values()
    assert (answer.title, answer.findings[0].headline) == (title, first)


def test_an_invalid_experiment_has_one_answer_and_claims_no_effect(results_of):
    results = results_of(scenarios.invalid)
    results.decision["other"] = results.decision["new"]
    (answer,) = summary.answers(results).values()
    assert [finding.headline for finding in answer.findings] == results.decision["new"].reasons


def test_under_a_prior_the_headline_is_the_shrunk_lift(results_of):
    results = results_of(scenarios.prior)
    row, finding = row_of(results, "conversion"), summary.answers(results)["new"].findings[0]
    assert finding.headline == f"It raised conversion by {row.credible.lift.estimate:.1%}."
    assert f"before the prior: {row.lift.estimate:+.1%}" in finding.detail


def test_raw_values_say_why_the_lift_does_not_follow_from_them(results_of):
    assert "adjusting for the changing split" in summary.answers(results_of(scenarios.ramp))["new"].findings[0].detail


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({}, "The guardrail latency stayed within its 10% margin."),
        ({"within_margin": False}, "The guardrail latency could still be more than 10% worse."),
        ({"within_margin": None}, "The guardrail latency showed no clear harm."),
        ({"within_margin": None, "p_value": None}, "The guardrail latency could not be tested."),
    ],
)
def test_a_guardrail_is_always_accounted_for(results_of, changes, sentence):
    results = results_of(scenarios.shop)
    vars(row_of(results, "latency")).update(changes)
    assert headlines(results)[1:] == [sentence]


def test_a_harmed_guardrail_comes_before_a_win(results_of):
    results = results_of(scenarios.shop)
    row = row_of(results, "latency")
    row.verdict, row.lift.estimate = "worse", 0.04
    first = summary.answers(results)["new"].findings[0]
    assert first.headline == "It harmed the guardrail latency, which rose by 4.0%."
    assert "inside the 10% margin" in first.detail


def test_a_fall_that_is_good_says_so(results_of):
    results = results_of(scenarios.totals)
    results.metrics["bought"].better, results.overall[0].verdict = "lower", "better"
    assert headlines(results) == ["It lowered bought by 11.4%, which is better."]


def test_harm_that_does_not_decide_is_still_told(results_of):
    results = results_of(scenarios.shop)
    row_of(results, "revenue").verdict = "worse"
    assert headlines(results)[-1] == "Worse, but not part of the decision: revenue."


def test_many_metrics_take_few_sentences(results_of):
    *wins, rest = headlines(results_of(scenarios.forty_metrics))
    assert len(wins) == 2
    assert rest.endswith("metric_03 and 34 more.")


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (scenarios.totals, "the one look"),
        (scenarios.shop, "ended on 2026-03-14 as planned"),
        (scenarios.unfinished, "runs until 2026-03-28"),
        (scenarios.open_windows, "windows are still open"),
        (scenarios.ten_arms, "does not rank them"),
    ],
)
def test_caveats(results_of, scenario, words):
    assert words in " ".join(summary.caveats(results_of(scenario)))


def test_only_a_tested_difference_between_segments_is_a_finding(results_of):
    results = results_of(scenarios.fifty_segments)
    assert summary.about_segments(results, "city") == "The effect of new on spend really differs by city."
    assert "may be luck" in summary.about_segments(results_of(scenarios.shop), "device")
    results.segment_tests = []
    assert "too small or too few" in summary.about_segments(results, "city")


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (scenarios.shop, "is marked in is_bot is left out"),
        (scenarios.shop, "delta method"),
        (scenarios.shop, "order statistics"),
        (scenarios.shop, "Cochran's Q"),
        (scenarios.shop, "as large as the margin"),
        (scenarios.unfinished, "mSPRT"),
        (scenarios.prior, "normal prior on lift"),
        (scenarios.prior, "Benjamini-Hochberg"),
        (scenarios.ramp, "Planned from 2026-03-01: 80.0% in old"),
        (scenarios.clusters, "Each store is one independent observation"),
        (scenarios.clusters, "CUPED"),
        (scenarios.totals, "sums up visitors units"),
    ],
)
def test_the_method_names_what_was_used_and_nothing_else(results_of, scenario, words):
    assert words in " ".join(method.steps(results_of(scenario)).values())
    assert words not in " ".join(method.steps(results_of(scenarios.zero_control)).values())


# In `hostile` each metric has the name of an arm, so no reader could tell which is meant.
@pytest.mark.parametrize("scenario", [one for one in scenarios.SIMULATED if one is not scenarios.hostile])
def test_the_summary_passes_the_check_of_a_commentary(results_of, scenario):
    results = results_of(scenario)
    checked = check_commentary(summary.as_markdown(results), results)
    assert checked.verdict == "pass", str(checked)
