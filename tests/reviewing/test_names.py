import pytest

from truelift.reviewing.names import is_named_in, name_key


def test_spellings_of_one_name_share_a_key():
    assert len({*map(name_key, ["Café rate (7d)", "cafe\u0301_rate_7D", "CaféRate-7d"])}) == 1
    assert name_key("+") != name_key("-")


@pytest.mark.parametrize(
    ("name", "text", "is_named"),
    [
        ("one_page", "the OnePage arm", True),
        ("OnePage", "One page's gain", True),
        ("variant_1", "Variant 1 would add", True),
        ("country", "userCountry = 'DE'", True),
        ("variant_1", "Variant 10 would add", False),
        ("variant_a", "The variant adds", False),
        ("new", "renewals", False),
        ("age", "page = 'home'", False),
        ("plan tier", "plan = 'pro'", False),
        ("age", "", False),
    ],
)
def test_a_name_is_found_by_whole_words(name, text, is_named):
    assert is_named_in(name, text) is is_named
