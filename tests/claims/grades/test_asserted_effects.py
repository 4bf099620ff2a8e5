import pytest

from truelift.claims.checker import check_claims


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
