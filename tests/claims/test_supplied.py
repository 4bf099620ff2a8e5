import pytest

from truelift import TrueliftError
from truelift.claims.checker import check_claims
from truelift.claims.supplied import SuppliedClaim, read_claims

TEXT = "Stickiness **fell 25%**, to 26.6% of users.\n\nConversion rose 32%.\n\nStickiness was a non-event.\n"


def _graded(results, **fields):
    claims = check_claims(TEXT, results, extra=[SuppliedClaim(**fields)])
    return [(TEXT[slice(*claim.span)], claim.metric, claim.status) for claim in claims if claim.status != "unverified"]


@pytest.mark.parametrize(
    ("fields", "written", "status"),
    [
        ({"quote": "Stickiness **fell 25%**"}, "25%", "contradicted"),
        ({"quote": "fell 25%, to 26.6%", "kind": "level", "figure": "26.6%", "arm": "one_page"}, "26.6%", "verified"),
        ({"quote": "26.6% of users", "kind": "level", "arm": "control"}, "26.6%", "contradicted"),
        ({"quote": "a non-event", "kind": "not_significant"}, "a non-event", "contradicted"),
        ({"quote": "Stickiness fell", "kind": "direction", "direction": "down"}, "Stickiness **fell", "verified"),
    ],
)
def test_a_supplied_claim_is_graded_like_any_other(two_arms, fields, written, status):
    assert (written, "retention_7", status) in _graded(two_arms, metric="retention_7", **fields)


def test_it_does_not_displace_a_parsed_claim(two_arms):
    found = [one for one in _graded(two_arms, quote="rose 32%", metric="revenue") if one[0] == "32%"]
    assert found == [("32%", "conversion", "contradicted"), ("32%", "revenue", "verified")]


def test_it_cannot_turn_the_sign_that_the_text_gives(two_arms):
    text, claim = "Takings fell 32%.", SuppliedClaim(quote="32%", metric="revenue", direction="up")
    assert [found.status for found in check_claims(text, two_arms, extra=[claim])] == ["contradicted"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"quote": "Stickiness fell 11%"}, "no sentence or cell of the document"),
        ({"quote": "Stickiness fell 2"}, "no sentence or cell of the document"),
        ({"quote": "**"}, "no sentence or cell of the document"),
        ({"quote": "fell 25%", "line": 3}, "no sentence or cell of line 3"),
        ({"quote": "fell 25%", "figure": "26.6%"}, "the figure '26.6%' is not in the quote"),
        ({"quote": "fell 25%, to 26.6%"}, "Give them as `figure`"),
        ({"quote": "fell 25%", "metric": "retention7"}, "Did you mean 'retention_7'"),
        ({"quote": "fell 25%", "arm": "B"}, "there is no arm 'B'"),
    ],
)
def test_what_the_document_does_not_say_is_refused(two_arms, fields, message):
    with pytest.raises(TrueliftError, match=message):
        _graded(two_arms, **{"metric": "retention_7"} | fields)


@pytest.mark.parametrize(
    ("content", "message"),
    [("[{", "not valid JSON"), ('[{"quote": "a", "status": "verified"}]', "unknown key 'status'"), ("3", "expected")],
)
def test_a_bad_file_of_claims_is_named(tmp_path, content, message):
    (tmp_path / "claims.json").write_text(content)
    with pytest.raises(TrueliftError, match=message):
        read_claims(tmp_path / "claims.json")
