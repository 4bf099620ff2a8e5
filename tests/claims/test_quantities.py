import pytest

from truelift.claims.quantities import quantities


@pytest.mark.parametrize(
    ("text", "value", "unit", "precision", "hedge"),
    [
        ("-4.1%", -4.1, "percent", 0.1, None),
        ("4,1 %", 4.1, "percent", 0.1, None),
        ("about four percent", 4, "percent", 1, "about"),
        ("down by a fifth", 20, "percent", 5, "about"),
        ("+0.25pp", 0.25, "points", 0.01, None),
        ("a 3-point gain", 3, "points", 1, None),
        ("50 bps", 0.5, "points", 0.01, None),
        ("~$1.2M", 1_200_000, "money", 100_000, "about"),
        ("-$0.80", -0.8, "money", 0.01, None),
        ("1.234,50 €", 1234.5, "money", 0.01, None),
        ("80 cents", 0.8, "money", 0.01, None),
        ("1.4×", 1.4, "multiple", 0.1, None),
        ("it doubled", 2, "multiple", 0.1, "about"),
        ("more than 45k users", 45_000, "plain", 1000, "above"),
        ("90,189", 90_189, "plain", 1, None),
        ("p<.001", 0.001, "plain", 0.001, "below"),
        ("p = 3.2e-5", 3.2e-5, "plain", 1e-6, None),
        ("p = 3.2 × 10⁻⁵", 3.2e-5, "plain", 1e-6, None),
        ("141ms", 141, "time", 1, None),
    ],
)
def test_a_number_as_people_write_it(text, value, unit, precision, hedge):
    (found,) = quantities(text)
    assert (found.value, found.precision) == pytest.approx((value, precision))
    assert (found.unit, found.hedge) == (unit, hedge)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14, 14/03/2026 and 02.03.2026 at 09:30",
        "from 1 to 14 March 2026, or Mar 2-29, 2026",
        "Day-7, D30, p95, week 2 and Q3 2025",
        "ticket 4412, #88, PUR-2281",
        "v2.3.1 and version 5.11",
        "a 50/50 split on the 3rd",
    ],
)
def test_what_is_no_number(text):
    assert quantities(text) == []


def test_a_dash_between_numbers_is_no_sign():
    assert [found.value for found in quantities("4-6%, 4%–6% and -3% to –1%")] == [4, 6, 4, 6, -3, -1]
