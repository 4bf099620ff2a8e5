import pytest

from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims


@pytest.mark.parametrize(
    "marked",
    [
        "Conversion rose «+45%» on mobile and «+20%» on average.",
        "Conversion rose «+45%» on mobile («+20%» on average).",
        "Conversion on mobile rose «+45%», well above the average lift of «+20%».",
        "On mobile, conversion rose «+45%»; the test as a whole saw «+20%».",
        "## Mobile\n\nConversion rose «+45%». On average, it rose «+20%».",
        "## Mobile\n\nConversion rose «+45%» on average.",
        "Conversion rose «+45%» on mobile and «-30%» on average.",
        "On mobile, conversion rose «-20%» on average.",
        "Conversion rose «+3.3%» on desktop and «-20%» on average on mobile.",
    ],
)
def test_an_average_beside_a_segment_may_be_everyones(two_arms, marked):
    assert mistakes(marked, lambda text: check_claims(text, two_arms)) == []
