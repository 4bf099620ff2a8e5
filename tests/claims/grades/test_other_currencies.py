import pytest

from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims
from truelift.results import Results


@pytest.mark.parametrize(
    "marked",
    [
        "Revenue per user rose by «+$0.80», or €0.70.",
        "Revenue per user rose by «?€0.77».\n\nRevenue per user rose by «+0.80 USD».",
        "Revenue per user was «+$3.30» in one_page (A$5.30).",
        "Revenue per user rose by «-$1.80», or €1.60.",
        "Revenue per user rose by «-€1.80».",
        "Revenue per user was «+$2.50» in control and «-4.30 dollars» in one_page.",
        "| Metric | control |\n|--|--|\n| Revenue (€) | «?2.30» |\n| Revenue ($) | «+2.50» |",
    ],
)
def test_only_the_currency_of_the_results_is_held_against_them(two_arms, marked):
    assert mistakes(marked, lambda text: check_claims(text, two_arms)) == []


def test_a_metrics_name_may_give_its_currency(two_arms):
    results = Results.model_validate_json(two_arms.to_json().replace('"revenue"', '"revenue_usd"'))
    marked = "Revenue rose by «?€0.70».\n\nRevenue rose by «-$0.70»."
    assert mistakes(marked, lambda text: check_claims(text, results)) == []
