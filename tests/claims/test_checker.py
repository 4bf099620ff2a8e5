from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.claims.experiments import analyzed, mistakes
from truelift import TrueliftError
from truelift.claims.checker import check_claims, mentions
from truelift.claims.documents.passages import MAX_CHARACTERS
from truelift.claims.reading import read
from truelift.claims.sentences.vocabulary import CUES
from truelift.claims.strict.rules import check_commentary


def _cases(name):
    """One text a line, with \\n and \\t spelled out. A line that starts with % is a title."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n").replace("\\t", "\t") for line in lines if line and not line.startswith("%")]


def _mistakes(name, results):
    found = {marked: mistakes(marked, lambda text: check_claims(text, results)) for marked in _cases(name)}
    return {marked: wrong for marked, wrong in found.items() if wrong}


def test_what_is_written_of_two_arms(two_arms):
    assert _mistakes("two_arms.txt", two_arms) == {}


def test_what_is_written_of_three_arms(three_arms):
    assert _mistakes("three_arms.txt", three_arms) == {}


def test_a_claim_gives_its_line_the_truth_and_where_that_stands(two_arms):
    text = "\ufeff# Title\r\n\r\nThe new page did well over the two weeks, and D7 retention\r\nfell by **20%**.\r\n"
    (claim,) = check_claims(text, two_arms)
    assert (claim.line, claim.metric, claim.truth, text[slice(*claim.span)]) == (4, "retention_7", "-11.3%", "20%")
    assert claim.quote == "The new page did well over the two weeks, and D7 retention fell by 20%."
    assert claim.message == "Says “20%”, but the lift of retention_7 is -11.3%."
    _, _, number, *path = claim.source.split("/")
    assert (two_arms.comparisons[int(number)].metric, path) == ("retention_7", ["lift", "estimate"])


@pytest.mark.parametrize(
    ("text", "is_asserted"),
    [
        ("The crash rate rose 10%.", True),
        ("The crash rate rose significantly (p = 0.49).", True),
        ("We saw a 1.3% lift in D1 retention.", True),
        ("D1 retention improved.", True),
        ("D1 retention may have improved.", False),
        ("D1 retention is a win.", True),
        ("The crash rate rose 10% (p = 0.49).", False),
        ("The crash rate rose 10% (95% CI -16% to +45%).", False),
        ("The crash rate rose 10%. That is not significant.", False),
        ("The crash rate was flat, up 10%.", False),
        ("The crash rate ticked up.", False),
        ("D1 retention is directionally up by 1.3%.", False),
        ("The crash rate went from 2.0% to 2.2%.", False),
        ("Crash rate: +10%", False),
        ("| Metric | Lift |\n|--|--|\n| Crash rate | 10% |", False),
        ("If D1 retention rose 1.3%, we would see it.", False),
    ],
)
def test_what_presents_a_change_as_real(two_arms, text, is_asserted):
    assert any(claim.asserts_effect for claim in check_claims(text, two_arms)) == is_asserted


def test_the_thresholds_are_the_callers(two_arms):
    def status(**limits):
        return check_claims("Conversion rose 21.5%.", two_arms, **limits)[0].status

    assert status() == "contradicted"
    assert status(max_share_off=0.1) == "imprecise"
    assert status(max_share_off=0.1, max_points_off=1) == "contradicted"


def test_a_forecast_is_no_claim(two_arms):
    assert check_claims("Full rollout would add about $8,000 in revenue every 14 days.", two_arms) == []


def test_mentions_are_by_name_alias_or_column(two_arms):
    text = "ARPU is up.\n\nGuardrails held.\n\n| Arm | 7-day retention |\n|--|--|\n| control | 30% |\n\nAnd revenue.\n"
    assert mentions(read(text, two_arms), two_arms) == {"revenue": [1, 9], "retention_7": [7]}


def test_figures_that_a_platform_lacks_are_unverified(two_arms):
    results = two_arms.model_copy(deep=True)
    for row in results.comparisons:
        row.basis = row.credible = row.chance_to_win = row.diff = row.control.value = row.treatment.value = None
    text = "Conversion rose «+20%» («?2 pp») from «?10%», with a «?99%» chance to win. Revenue «-fell»."
    assert mistakes(text, lambda text: check_claims(text, results)) == []


def test_a_word_on_significance_follows_the_correction(two_arms):
    results = two_arms.model_copy(deep=True)
    row = next(row for row in results.overall if row.metric == "retention_7")
    row.p_value, row.p_adjusted, row.verdict = 0.03, 0.09, "inconclusive"
    text = (
        "D7 retention fell «-significantly» (p = «+0.03»).\n\n"
        "D7 retention is «+flat» (p = «+0.09», or p = «~0.5»).\n\n"
        "The fall in D7 retention is «+significant» before correction."
    )
    assert mistakes(text, lambda text: check_claims(text, results)) == []


def test_a_failed_sample_ratio_is_not_passed(tmp_path):
    results = analyzed(tmp_path, "one_page", split={"control": 55, "one_page": 45})
    text = "The SRM check «-passed» (p = «-0.4»).\n\nThere is «-no» sample ratio mismatch.\n\nThe SRM check failed."
    assert mistakes(text, lambda text: check_claims(text, results)) == []


def test_a_document_past_the_limit_is_refused(two_arms):
    with pytest.raises(TrueliftError, match="limit of 1,000,000 characters"):
        check_claims("a" * (MAX_CHARACTERS + 1), two_arms)


_PIECES = [
    *(phrase.split(",")[0] for phrase in CUES.values()),
    *["conversion", "ARPU", "D7", "day 7", "latency", "control", "one_page", "mobile", "guardrails", "gadget"],
    *["0", "0%", "4%", "-2.5 pp", "$3", "1,250", "1e99", "1e-99", "2x", "0.05", "30 ms", "14 days", "95%", "٣", "²"],
    *["\n", "\n\n", "\n- ", "\n## ", "\n|", "|", "\n|--|--|\n", "\t", "**", "~~", "`", "\n```\n", "<table>", "<td>"],
    *",:=()[]/.?\\",
]
_TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=40).map(" ".join)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(_TEXTS)
def test_any_text_gives_claims_that_lie_in_it(three_arms, text):
    for claim in check_commentary(text, three_arms).claims:
        start, end = claim.span
        assert 0 <= start < end <= len(text)
        assert claim.line == text.count("\n", 0, start) + 1


def test_a_name_that_fits_several_metrics_goes_to_the_one_that_moved(two_arms):
    results = two_arms.model_copy(deep=True)
    next(row for row in results.overall if row.metric == "retention_1").diff.estimate = -0.001
    assert [claim.metric for claim in check_claims("It hurt retention.", results)] == ["retention_7"]


def test_a_metric_whose_true_figure_stands_under_other_words_is_addressed(two_arms):
    (row,) = (row for row in two_arms.overall if row.metric == "retention_7")
    text = f"Stickiness fell {-row.lift.estimate:.1%}, from {row.control.value:.1%} to {row.treatment.value:.1%}."
    readings = read(text, two_arms)
    assert mentions(readings, two_arms) == {}
    assert mentions(readings, two_arms, check_claims(text, two_arms)) == {"retention_7": [1]}


def test_a_figure_with_no_sign_is_not_said_to_have_the_wrong_one(two_arms):
    (claim,) = check_claims("The change in conversion was 45%.", two_arms)
    assert claim.message == "Says “45%”, but the lift of conversion is +20.0%."


def test_among_many_metrics_a_few_digits_name_none(two_arms):
    text, wide = "Stickiness was 26.60% with the new page.", two_arms.model_copy(deep=True)
    for n in range(100):
        wide.metrics[f"usage_{n}"] = wide.metrics["support_tickets"]
    assert [claim.metric for claim in check_claims(text, two_arms)] == ["retention_7"]
    assert all(claim.status == "unverified" for claim in check_claims(text, wide))


def test_a_figure_for_converters_or_for_a_later_day_is_not_held_against_the_metric(two_arms):
    first, seventh = (row.control.value for row in two_arms.overall if row.metric in ("retention_1", "retention_7"))
    text = f"In control, {first:.1%} of users came back the next day and {seventh:.1%} after a week."
    assert "contradicted" not in {claim.status for claim in check_claims(text, two_arms)}
    unconverted = two_arms.model_copy(update={"metrics": {"revenue": two_arms.metrics["revenue"]}})
    claims = check_claims("Revenue per converted user fell 15%.", unconverted)
    assert [claim.status for claim in claims] == ["unverified"]
