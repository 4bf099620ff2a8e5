import pytest

from tests.services.statsig import experiment, gate, replies, rule, segment, when
from truelift.reviewing.records import Limit, Targeting
from truelift.reviewing.services.statsig import platform_view

EVERYONE, PHONES = when("public"), when("os_name", "any", ["iOS", "Android"])
IOS, ANDROID, DESKTOPS = (when("os_name", "any", names) for names in ("iOS", ["android"], ["Windows", "Mac OS X"]))
STAFF = when("email", "str_contains_any", ["@example.com"])
INTERNAL_JSON = '[{"groupName": "a", "percentagePass": 100, "conditionJSON": [{"conditionType": 4, "operator": 2}]}]'


def version(operator, value):
    return when("app_version", f"version_{operator}", value)


def targeting(*rules, **settings):
    gates = [
        gate("main", *rules),
        gate("phones", rule(PHONES)),
        gate("new_phones", rule(when("passes_gate", value=["phones"]), version("gte", "5.9"))),
        gate("off", rule(PHONES), isEnabled=False),
    ]
    parts = replies(
        experiment=experiment(**{"targetingGateID": "main"} | settings),
        gates={one["id"]: one for one in gates},
        segments={"old": segment("old", rule(version("lt", "6.1.0"))), "testers": segment("testers")},
    )
    return platform_view(parts).targeting


@pytest.mark.parametrize(
    ("rules", "platform", "lowest"),
    [
        ([rule(EVERYONE)], "both", None),
        ([rule(when("country", "any", ["DE"]), passes=50)], "both", None),
        ([rule(PHONES, version("gte", "5.12.0"))], "mobile", "5.12.0"),
        ([rule(version("gte", 5.12))], "mobile", "5.12"),
        ([rule(version("gt", ["5.11.0"]))], "mobile", "5.11.1"),
        ([rule(when("app_version", "any", ["5.10.0", "5.9.2"]))], "mobile", "5.9.2"),
        ([rule(version("gte", "5.2"), version("gte", "5.10"), version("lt", "7"))], "mobile", "5.10"),
        ([rule(PHONES, version("lt", "5.0"))], "mobile", None),
        ([rule(IOS, version("gte", "5.10")), rule(ANDROID, version("gte", "5.9"))], "mobile", "5.9"),
        ([rule(IOS, version("gte", "5.10")), rule(ANDROID)], "mobile", None),
        ([rule(PHONES, version("gte", "5.12")), rule(DESKTOPS)], "both", "5.12"),
        ([rule(DESKTOPS)], "web", None),
        ([rule(when("os_name", "none", ["iOS", "Android"]))], "web", None),
        ([rule(IOS, when("browser_name", "any", ["Safari"]))], "web", None),
        ([rule(when("custom_field", "any", ["web"], field="platform"))], "web", None),
        ([rule(when("custom_field", "version_gte", "3.1", field="appVersion"))], "mobile", "3.1"),
        # The first rule that matches settles it, even at 0%.
        ([rule(PHONES, passes=0), rule(EVERYONE)], "web", None),
        ([rule(EVERYONE), rule(PHONES, passes=0)], "both", None),
        ([rule(version("lt", "5.12"), passes=0), rule(PHONES)], "mobile", "5.12"),
        ([rule(PHONES, when("country", "any", ["DE"]), passes=0), rule(EVERYONE)], "both", None),
        ([rule(EVERYONE, passes=0), rule(PHONES)], None, None),
        # Only production counts.
        ([rule(EVERYONE, environments=["staging"]), rule(PHONES, environments=["production"])], "mobile", None),
        ([rule(when("environment_tier", "any", ["development"])), rule(DESKTOPS)], "web", None),
        # Named people are the audience only when there is no other.
        ([rule(STAFF), rule(when("passes_segment", value="testers")), rule(version("gte", "5"))], "mobile", "5"),
        ([rule(STAFF, PHONES)], "mobile", None),
        # Gates and segments nest.
        ([rule(when("passes_gate", value="new_phones"))], "mobile", "5.9"),
        ([rule(when("fails_gate", value="phones"))], "web", None),
        ([rule(PHONES, when("fails_segment", value="segment:old"))], "mobile", "6.1.0"),
        # What cannot be read makes unknown just the answers that hang on it.
        ([rule(when("passes_gate", value="lost"))], None, None),
        ([rule(when("passes_gate", value="off"))], None, None),
        ([rule(when("passes_gate", value="lost"), version("gte", "5"))], "mobile", None),
        ([rule(when("javascript", value="true")), rule(PHONES)], None, None),
        ([rule(EVERYONE), rule(when("kind_of_the_future"))], "both", None),
        ([rule(PHONES, version("gte", "latest"))], "mobile", None),
        ([], None, None),
    ],
)
def test_platform_and_version_follow_the_rules(rules, platform, lowest):
    found = targeting(*rules)
    assert (found.platform, found.version) == (platform, lowest)
    assert found.platform_evidence[0].startswith("Unknown") == (platform is None)
    assert found.version_evidence


@pytest.mark.parametrize("no_gate", [None, ""])
def test_no_targeting_is_everyone(no_gate):
    assert targeting(targetingGateID=no_gate).platform == "both"


def test_inline_rules_and_the_gate_must_both_pass():
    found = targeting(rule(IOS), inlineTargetingRules=[rule(version("gte", "4.2"))], inlineTargetingRulesJSON="[{}]")
    assert (found.platform, found.version, found.apps) == ("mobile", "4.2", {"iOS": "4.2"})


def test_what_narrows_the_audience_further_is_listed():
    found = targeting(rule(IOS, version("gte", "6")), rule(ANDROID, when("country", "any", ["DE"]), passes=50))
    assert found.apps == {"iOS": "6", "Android": None}
    assert found.limits == [Limit(text="country any DE", field="country"), Limit(text="50% passing")]
    assert Targeting(limits=["country any DE", "50% passing"]).limits == found.limits  # as earlier bundles have them
    assert targeting(rule(STAFF), rule(PHONES, version("gte", "6"))).limits == []


def test_rules_in_the_internal_format_are_unreadable_not_everyone():
    found = targeting(targetingGateID=None, inlineTargetingRulesJSON=INTERNAL_JSON)
    assert found.platform is None
    assert "unreadable" in found.platform_evidence[1]


def test_the_evidence_quotes_the_rules_but_names_no_person():
    found = targeting(rule(STAFF), rule(PHONES, version("gte", "5.12.0"), passes=50))
    assert found.version_evidence == [
        "The rules let in iOS from 5.12.0 and Android from 5.12.0.",
        "Gate main, rule Audience: os_name any iOS, Android and app_version version_gte 5.12.0; 50% pass.",
    ]
    assert "example.com" not in str(found)


def test_a_share_that_passes_under_every_rule_scales_the_allocation():
    gates = {
        "main": gate("main", rule(STAFF), rule(IOS, passes=50), rule(DESKTOPS, passes=0), rule(ANDROID, passes=50))
    }
    view = platform_view(replies(experiment=experiment(targetingGateID="main", allocation=40), gates=gates))
    assert (view.allocation, view.targeting.limits) == (0.2, [])
