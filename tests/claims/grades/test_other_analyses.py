import pytest

from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims


@pytest.fixture(scope="module")
def in_a_week(two_arms):
    results = two_arms.model_copy(deep=True)
    results.metrics["conversion"].definition = "Share of units with a row in orders, in the 7d from first exposure."
    return results


@pytest.mark.parametrize(
    "marked",
    [
        "Conversion rose «?31%» using a 14-day window (p = «?0.3»).",
        "With a 3-day attribution window, conversion rose «?31%».",
        "Conversion rose «?31%» within 24 hours of exposure.",
        "Conversion rose «?31%» when measured over 10 days.",
        "With a longer window, conversion rose «?31%».",
        "Conversion rose «+20%» using a 14-day window.",
        "Conversion rose «-31%» using a 7-day window.",
        "Conversion rose «-31%» using a one-week window.",
        "Conversion rose «-31%» over the 14-day test window.",
        "D7 retention fell «-31%» using a 7-day window.",
        "The test ran using a 7-day window.",
        "Conversion rose «?31%» using last-click attribution.",
        "Conversion rose «?31%» after adjusting for seasonality.",
        "Conversion rose «-31%» after adjusting for pre-experiment behaviour.",
        "Conversion was «-not significant» after adjusting for multiple comparisons.",
        "Conversion rose «?31%» according to Google Analytics.",
        "Conversion rose «-31%» according to our test.",
        "Revenue rose «?21%» net of refunds.",
        "Revenue rose «?21%» week on week.",
        "The offer in one_page (spend $25, pay nothing) raised revenue.",
    ],
)
def test_a_figure_by_another_method_is_not_held_against_the_results(in_a_week, marked):
    assert mistakes(marked, lambda text: check_claims(text, in_a_week)) == []
