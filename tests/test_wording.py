import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelift import wording


@pytest.mark.parametrize(("count", "text"), [(0, "0 units"), (1, "1 unit"), (1.0, "1 unit"), (12345, "12,345 units")])
def test_plural(count, text):
    assert wording.plural(count, "unit") == text


@pytest.mark.parametrize(
    ("items", "text"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abcd", "a, b, c and d"), ("abcde", "a, b, c and 2 more")],
)
def test_joined_is_cut_short_only_where_that_is_shorter(items, text):
    assert wording.joined(list(items), limit=3) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, "–"),
        (-0.0, "0"),
        (3.14159, "3.142"),
        (9.99996, "10.00"),
        (-0.000123456, "-0.0001235"),
        (1234567.8, "1,234,568"),
        (1.5e-9, "1.500e-09"),
        (2e20, "2.000e+20"),
    ],
)
def test_amount(value, text):
    assert wording.amount(value) == text


@given(st.floats(min_value=-1e300, max_value=1e300, allow_subnormal=False))
def test_an_amount_reads_back_as_its_value(value):
    assert float(wording.amount(value, signed=True).replace(",", "")) == pytest.approx(value, rel=6e-4, abs=0)


@pytest.mark.parametrize(
    ("share", "text"),
    [(None, "–"), (0, "0.0%"), (-0.0, "0.0%"), (0.1234, "+12.3%"), (-0.00004, "-0.0040%"), (25.0, "+2,500%")],
)
def test_percent_never_rounds_a_real_figure_to_nothing(share, text):
    assert wording.percent(share, signed=True) == text


@pytest.mark.parametrize(("share", "text"), [(0.05, "5%"), (1 - 0.025, "97.5%"), (0.07, "7%"), (1 - 1e-6, "99.9999%")])
def test_a_setting_reads_as_it_was_typed(share, text):
    assert wording.setting(share) == text


@pytest.mark.parametrize(("probability", "text"), [(None, "–"), (0, "<0.1%"), (0.5, "50.0%"), (1, ">99.9%")])
def test_a_chance_is_never_a_certainty(probability, text):
    assert wording.chance(probability) == text


@pytest.mark.parametrize(("p", "text"), [(0, "p < 0.0001"), (0.00164, "p = 0.0016"), (0.4321, "p = 0.432")])
def test_p_values(p, text):
    assert wording.p_equals(p) == text
    assert text.replace(" ", "").endswith(wording.p_value(p))
