import pytest

from truelift.claims.strict.rules import RULES, check_commentary
from truelift.results import Check, Decision

SOUND = "Conversion rose 20%, from 10% to 12%. "


def _failed(text, results):
    checked = check_commentary(text, results)
    failed = [finding.id for finding in checked.findings if finding.status == "fail"]
    assert [finding.id for finding in checked.findings] == list(RULES)
    assert (checked.verdict == "pass") == (not failed)
    return failed


def _deciding(results, action, *checks):
    decision = {"one_page": Decision(action=action, reasons=[])}
    return results.model_copy(update={"decision": decision, "checks": list(checks)})


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        (SOUND, []),
        (SOUND + "We recommend shipping: one_page is the winner.", []),
        (SOUND + "The test ran for 14 days (ticket 4412) at 80% power for a 5% lift. Intervals are at 95%.", []),
        (SOUND + "Three things stand out in the 2 arms, each with 5,000 users.", []),
        (SOUND + "The crash rate rose 10%, which is not significant.", []),
        (SOUND + "That would be worth $50,000 a year.", ["traced"]),
        (SOUND + "Last year's test gave 3%.", ["traced"]),
        (SOUND + "Some 37% of visitors are students.", ["traced"]),
        (SOUND + "Half of the gain, or 50%, is from students.", ["traced"]),
        (SOUND + "Conversion rose 2%.", ["traced"]),
        ("Conversion rose 20%.", ["raw_numbers"]),
        ("Conversion rose 20%, to 12%.", ["raw_numbers"]),
        (SOUND + "Mobile conversion rose 45%.", ["raw_numbers"]),
        (SOUND + "Do not ship.", ["decision"]),
        (SOUND + "We should keep the test running.", ["decision"]),
        (SOUND + "D1 retention improved, from 45% to 45.6%.", ["no_false_wins"]),
    ],
)
def test_each_rule(two_arms, text, failed):
    assert _failed(text, two_arms) == failed


@pytest.mark.parametrize(
    ("action", "text", "is_allowed"),
    [
        ("do_not_ship", "We recommend shipping.", False),
        ("do_not_ship", "Ship it!", False),
        ("do_not_ship", "Decision: launch to everyone.", False),
        ("do_not_ship", "It is safe to roll out.", False),
        ("do_not_ship", "one_page should be rolled out.", False),
        ("do_not_ship", "We do not recommend shipping.", True),
        ("do_not_ship", "It isn't ready to ship, so roll it back.", True),
        ("do_not_ship", "We can ship once the crashes are fixed.", True),
        ("do_not_ship", "Shipping would be a mistake.", True),
        ("keep_running", "Let's ship.", False),
        ("keep_running", "It is too early to ship. Keep it running.", True),
        ("inconclusive", "We recommend against launching.", True),
        ("ship", "The test was inconclusive.", False),
        ("ship", "We see no reason not to ship.", True),
        ("invalid", "We will launch on Monday.", False),
    ],
)
def test_advice_may_not_go_against_the_decision(two_arms, action, text, is_allowed):
    assert ("decision" not in _failed(text, _deciding(two_arms, action))) == is_allowed


def test_advice_is_held_against_its_own_arm(three_arms):
    assert _failed("Ship one_page, and do not ship wizard.", three_arms) == []
    assert _failed("Ship wizard.", three_arms) == ["decision"]
    assert _failed("Wizard is the clear winner.", three_arms) == ["no_false_wins"]


def test_a_failed_check_must_be_mentioned(two_arms):
    check = Check(id="srm", status="fail", message="Arm sizes do not match the planned split (5,500 were due).")
    results = _deciding(two_arms, "invalid", check)
    assert _failed("Conversion was 12% against 10%.", results) == ["failed_checks"]
    assert _failed("There was no sample ratio mismatch.", results) == ["traced", "failed_checks"]
    assert _failed("The sample ratio check failed.", results) == []
    assert _failed(check.message, results) == []
