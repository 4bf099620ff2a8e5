from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.claims.experiments import mistakes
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


def test_mentions_are_by_name_alias_or_column(two_arms):
    text = "ARPU is up.\n\nGuardrails held.\n\n| Arm | 7-day retention |\n|--|--|\n| control | 30% |\n\nAnd revenue.\n"
    assert mentions(read(text, two_arms), two_arms) == {"revenue": [1, 9], "retention_7": [7]}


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


def test_a_metric_whose_true_figure_stands_under_other_words_is_addressed(two_arms):
    (row,) = (row for row in two_arms.overall if row.metric == "retention_7")
    text = f"Stickiness fell {-row.lift.estimate:.1%}, from {row.control.value:.1%} to {row.treatment.value:.1%}."
    readings = read(text, two_arms)
    assert mentions(readings, two_arms) == {}
    assert mentions(readings, two_arms, check_claims(text, two_arms)) == {"retention_7": [1]}
