"""Which platform and app version an experiment is for, and whether it runs during sign-up."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from truelift import wording
from truelift.reviewing.bundle import Bundle
from truelift.reviewing.code.names import ABOUT_FLAGS
from truelift.reviewing.records import CallSite, Classification, CodeScan, Targeting
from truelift.spec.review import Audience, Declared
from truelift.wording import words_of

_SITES_SHOWN = 10
# Each is matched against the words of a name, joined by spaces.
_SIGN_UP = re.compile(
    r"\b(on ?board(ing|ings)?|sign ?ups?|create account|account creation|first (run|launch|time user)|ftue|nux"
    r"|registrations?|register (user|account|screen|page|view|form|activity|fragment|controller|flow)|register$)\b"
)
_ANOTHER_SIGN_UP = re.compile(
    r"\b(newsletter|push|device|token|notifications?|webinar|events?|waitlist|worker|merchant|seller|course|vehicle"
    r"|domain|product|cash|post|after|re)\b"
)
_EITHER = re.compile(
    r"\b(auth\w*|log ?in|sign ?in|welcome|intro|tutorial|landing|splash|verif\w+|paywall|wizard|accounts?|join|invit\w+"
    r"|(create|new) (user|member|customer)|users? create|get(ting)? started|register|activation|consent|startup)\b"
)
_SIGNED_UP = re.compile(r"\b(settings|dashboard|home|feed|inbox|search|cart|checkout|orders?|billing)\b")
_PLUMBING = (
    "src lib libs source sources main app apps application index init java kotlin com org net io example internal pkg "
    "cmd core common shared util utils helper helpers service services server client api backend frontend web mobile "
    "ios android ui view views model models controller controllers handler handlers handle component components hook "
    "hooks screen screens page pages route routes router module modules package packages config configuration base "
    "manager provider providers activity fragment delegate root layout middleware widget widgets store state context "
    "get set is use on create did load run start setup render build body call check show should new enabled user "
    "users do process fetch data value with for the to of if in py js ts go rb"
)
_SAYS_NOTHING = ABOUT_FLAGS | set(_PLUMBING.split())


class _Reading(NamedTuple):
    type: Audience | Literal["unclear"]
    reason: str


def classification_of(bundle: Bundle) -> Classification:
    """The spec's word stands above an agent's, and both above what the engine makes of the code."""
    supplied, declared = bundle.supplied, bundle.settings.classification
    theirs = supplied.classification.model_dump(exclude_none=True) if supplied.classification else {}
    ours = declared.model_dump(exclude_none=True) if declared else {}
    targeting = bundle.platform.targeting if bundle.platform else None
    by_agent = theirs.keys() - ours.keys()
    found = classify(Declared(**theirs | ours), targeting, bundle.scan, by_agent)
    for answer in by_agent:
        found.evidence[answer] = [*supplied.classification_evidence, *found.evidence.get(answer, ())]
    return found


def classify(
    declared: Declared | None, targeting: Targeting | None, scan: CodeScan | None, by_agent: Collection[str] = ()
) -> Classification:
    """`by_agent` names the declared answers that are an agent's, and not the spec's."""
    declared, rules = declared or Declared(), targeting or Targeting()
    no_rules = "The targeting rules do not say." if targeting else "There are no targeting rules to read."
    found = {
        "platform": (rules.platform, rules.platform_evidence or ([] if rules.platform else [no_rules])),
        "version": (rules.version, rules.version_evidence or ([] if rules.version else [no_rules])),
        "type": _type_from(scan),
    }
    answers, evidence = {}, {}
    for name, (value, reasons) in found.items():
        own, origin = getattr(declared, name), "the code" if name == "type" else "the targeting"
        answers[name] = own or value
        source = "An agent says" if name in by_agent else "The spec declares"
        if not own:
            evidence[name] = reasons or [f"From {origin}."]
        elif not value or _same(own, value):
            evidence[name] = [f"{source} {own}.", *(reasons if value else [])]
        else:
            evidence[name] = [f"{source} {own}, which disagrees with {origin}: {value}.", *reasons]
    is_as_targeted = answers["platform"] == rules.platform and _same(answers["version"] or "", rules.version or "")
    return Classification.model_validate(answers | {"evidence": evidence, "apps": rules.apps if is_as_targeted else {}})


def _same(one: str, other: str) -> bool:
    """5.12 is 5.12.0."""
    return len({re.sub(r"^(>=|≥)? *v?|(\.0+)+$", "", value.strip().lower()) for value in (one, other)}) == 1


def _type_from(scan: CodeScan | None) -> tuple[Audience | None, list[str]]:
    if scan is None:
        return None, ["No code was scanned."]
    used = [site for site in scan.sites if site.role != "helper"]
    # Only a place that logs an exposure lets units in. A helper that nothing is seen to call has only its own place.
    sites = [site for site in used if site.logs_exposure] or used or scan.sites
    if not sites:
        return None, [f"No check of {scan.flag.name} was found in the code."]
    readings = [_reading(site, scan.flag.name) for site in sites]
    evidence = [f"{site.place} {reading.reason}." for site, reading in zip(sites, readings, strict=True)]
    if len(evidence) > _SITES_SHOWN:  # with each kind of place among those shown
        kinds = [reading.type for reading in readings]
        order = sorted(range(len(kinds)), key=lambda index: kinds.index(kinds[index]) != index)
        evidence = [*(evidence[i] for i in order[:_SITES_SHOWN]), f"And {len(order) - _SITES_SHOWN:,} more places."]
    match sorted({reading.type for reading in readings}):
        case ["onboarding" | "existing_users" as only]:
            return only, evidence
        case ["unclear"]:
            return None, evidence
    return None, ["The places where the flag is checked do not agree.", *evidence]


def _reading(site: CallSite, flag: str) -> _Reading:
    names = _telling_names(site, flag)
    if signing_up := [name for name, words in names.items() if _SIGN_UP.search(words)]:
        if _may_be_another_sign_up(list(names.values())):
            return _Reading("unclear", f"may or may not be part of creating an account ({signing_up[0]})")
        return _Reading("onboarding", f"is checked during sign-up ({signing_up[0]})")
    # A name that only repeats the flag's is no evidence for sign-up, but it casts doubt on the opposite.
    doubts = [name for name in names if _EITHER.search(names[name]) or _SIGN_UP.search(" ".join(words_of(name)))]
    if doubts and not any(map(_SIGNED_UP.search, names.values())):
        return _Reading("unclear", f"could be reached during sign-up or after it ({doubts[0]})")
    telling = [name for name, words in names.items() if {w for w in words.split() if len(w) > 2} - _SAYS_NOTHING]
    if telling and site.role != "helper":
        return _Reading("existing_users", f"is checked outside sign-up ({wording.joined(telling[-3:])})")
    return _Reading("unclear", "is in general code, which does not say when it runs")


def _may_be_another_sign_up(names: list[str]) -> bool:
    """As in settings/ReplayOnboarding, NewsletterSignup or push/registration. The outermost such name decides."""
    first = next(index for index, words in enumerate(names) if _SIGN_UP.search(words))
    subject = names[max(first - 1, 0) if "regist" in names[first] else first : first + 1]
    return any(map(_SIGNED_UP.search, names[:first])) or any(map(_ANOTHER_SIGN_UP.search, subject))


def _telling_names(site: CallSite, flag: str) -> dict[str, str]:
    """The folders, the file and the scopes, each with its words. What is only named after the flag loses them."""
    *folders, file = site.file.split("/")
    # A package's name begins with the company's.
    path = re.sub(r"(^|/)(com|org|net|io)/[^/]+", "", "/".join(folders)).split("/")
    checkout = [site.checkout] if _SIGN_UP.search(" ".join(words_of(site.checkout))) else []
    places, own = [*checkout, *filter(None, path), file.rpartition(".")[0]], " ".join(words_of(flag))
    is_plumbing = site.role == "helper" or any(set(words_of(place)) & {"experiments", "flags"} for place in places)

    def words(name: str, *, may_echo: bool) -> str:
        joined = " ".join(words_of(name))
        return re.sub(rf"\b{re.escape(own)}\b", "", joined).strip() if may_echo and own else joined

    names = {place: words(place, may_echo=is_plumbing or (place == places[-1] and " " in own)) for place in places}
    return names | {name: words(name, may_echo=True) for name in site.scope if name not in names}
