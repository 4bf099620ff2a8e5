import pytest

from tests.reviewing import sample_repo
from truelift.reviewing.classification import classify
from truelift.reviewing.code import Checkouts, scan
from truelift.reviewing.records import CallSite, CodeScan, Flag, Targeting
from truelift.spec.review import Declared

APPS = Targeting(platform="mobile", version="5.12.0", apps={"iOS": "5.12.0"}, platform_evidence=["A rule for iOS."])


def site(place, **fields):
    """`path scope scope`."""
    file, *scope = place.split()
    return CallSite(
        **{"checkout": "app", "line": 1, "code": "", "logs_exposure": True} | fields, file=file, scope=scope
    )


def type_of(*sites, flag="quick_start"):
    return classify(None, None, CodeScan(flag=Flag(name=flag), checkouts=["app"], files=1, sites=sites)).type


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("src/onboarding/Step.tsx Step", "onboarding"),
        ("auth/SignUpViewController.swift", "onboarding"),
        ("accounts/views.py create_account", "onboarding"),
        ("app/controllers/registrations_controller.rb RegistrationsController create", "onboarding"),
        ("api/handlers.go Server Register", "onboarding"),
        ("onboarding/search/Interests.kt", "onboarding"),
        ("src/cart/View.tsx registerListeners", "existing_users"),
        ("account/settings/page.tsx", "existing_users"),
        ("design/upload.py assign_upstream", "existing_users"),
        ("app/controllers/users_controller.rb UsersController create", None),
        ("auth/Login.kt", None),
        ("blog/NewsletterSignup.tsx", None),
        ("push/registration.go", None),
        ("settings/ReplayOnboarding.swift", None),
        ("src/utils/index.ts run", None),
        ("src/main/java/com/acme/MainActivity.kt MainActivity onCreate", None),
    ],
)
def test_the_place_decides(place, expected):
    assert type_of(site(place)) == expected


@pytest.mark.parametrize(
    ("flag", "place", "expected"),
    [
        ("onboarding_tips", "profile/Page.tsx Page", "existing_users"),
        ("onboarding_tips", "home/Home.kt Home showOnboardingTips", "existing_users"),
        ("onboarding_tips", "widgets/OnboardingTips.tsx OnboardingTips", None),
        ("onboarding_tips", "experiments/onboarding_tips/index.ts", None),
        ("signup_flow", "people/views.py signup_flow", None),
        ("cart_badge", "signup/form.py", "onboarding"),
        ("onboarding", "onboarding/form.py", "onboarding"),
    ],
)
def test_the_flags_name_never_does(flag, place, expected):
    assert type_of(site(place), flag=flag) == expected


def test_every_place_that_lets_units_in_must_agree():
    signup = site("signup/form.py")
    assert type_of(signup, site("cart/view.py")) is None
    assert type_of(signup, site("src/main.py")) is None
    assert type_of(signup, site("cart/view.py", logs_exposure=False), site("flags.py", role="helper")) == "onboarding"
    assert type_of() is None


def test_the_sample_repository(tmp_path):
    checkouts = list(sample_repo.write(tmp_path).values())
    for flag, expected in ((sample_repo.CHECKOUT, "existing_users"), (sample_repo.WELCOME, "onboarding")):
        found = classify(None, None, scan(Checkouts(checkouts), flag))
        assert (found.type, found.platform, found.version) == (expected, None, None)
        assert sorted(line.split()[0] for line in found.evidence["type"]) == sample_repo.marked(flag.name)


def test_a_declared_value_wins_and_the_evidence_says_when_it_disagrees():
    same = classify(Declared(version="5.12"), APPS, None)
    assert (same.platform, same.apps, same.evidence["version"]) == ("mobile", APPS.apps, ["The spec declares 5.12."])
    other = classify(Declared(platform="web", type="onboarding"), APPS, None)
    assert (other.platform, other.type, other.apps) == ("web", "onboarding", {})
    assert other.evidence["platform"] == [
        "The spec declares web, which disagrees with the targeting: mobile.",
        "A rule for iOS.",
    ]


def test_each_unknown_says_why():
    assert [len(reasons) for reasons in classify(None, None, None).evidence.values()] == [1, 1, 1]
