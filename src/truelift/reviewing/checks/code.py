"""Does the code read the flag where the targeting says, and log an exposure when it does?"""

from collections.abc import Sequence

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.results import Status
from truelift.reviewing.code.languages import LANGUAGES
from truelift.reviewing.reading.slices import DataEngineerSlice
from truelift.reviewing.records import CallSite, CodeScan, Mention, Targeting

_FAMILIES = {language.name: language.family for language in LANGUAGES}
_Problem = tuple[str, Status, str]


def check(given: DataEngineerSlice) -> Outcome | None:
    if "code" in given.gaps:
        return skipped(given.gaps["code"])
    return judge(given.scan, given.targeting) if given.scan else None


def judge(scan: CodeScan, targeting: Targeting | None) -> Outcome:
    if not scan.files:
        unread = f" Not scanned: {wording.joined(scan.unread, 3)}." if scan.unread else ""
        return skipped(f"There is no source file in {wording.joined(scan.checkouts)}. Check --code.{unread}")
    checks = [site for site in scan.sites if site.role == "check"]
    reads = checks or [site for site in scan.sites if site.role == "helper"]
    found = [None if checks else _never_read(scan), _unlogged(scan, reads), _against(targeting, scan, reads)]
    problems = sorted(filter(None, found), key=lambda problem: problem[1] != "fail")
    values = {"sites": [site.place for site in reads], "problems": [name for name, _, _ in problems]}
    unread = f"not scanned: {wording.joined(scan.unread, 3)}" if scan.unread else ""
    if not problems:
        message = f"{scan.flag.name} is checked, and its exposure logged, at {_places(checks)}"
        return Outcome("pass", f"{message}; {unread}." if unread else f"{message}.", values)
    message = " ".join(text for _, _, text in problems) + (f" N{unread[1:]}." if unread else "")
    return Outcome(problems[0][1], message, values)


def _never_read(scan: CodeScan) -> _Problem:
    name = scan.flag.name
    if helpers := [site for site in scan.sites if site.role == "helper"]:
        message = f"{name} is read only by a helper, at {_places(helpers)}, and no call of it was found."
        return "never_read", "warn", f"{message} Check that it is used."
    if scan.unfollowed:
        message = f"No check of {name} was found, though the scan could not follow {_places(scan.unfollowed)}."
        return "never_read", "warn", f"{message} Check that the flag is read there."
    layer = f" (nor are its parameters in the layer {scan.flag.layer})" if scan.flag.layer else ""
    message = (
        f"{name} is never read{layer} in the {wording.plural(scan.files, 'source file')} of "
        f"{wording.joined(scan.checkouts)}, so the arms may be alike. Check the name, and scan every checkout at a "
        "commit from the experiment's dates."
    )
    return "never_read", "warn" if scan.unread else "fail", message


def _unlogged(scan: CodeScan, reads: list[CallSite]) -> _Problem | None:
    """An exposure that another app logs does nothing for the users of this one."""
    by_hand = {_app(site) for site in scan.sites if site.role == "manual_log"}
    if not (silent := [site for site in reads if not site.logs_exposure and _app(site) not in by_hand]):
        return None
    logging = {_app(site) for site in reads if site.logs_exposure}
    message = (
        f"No exposure is logged at {_places(silent)}, and none by hand, so units can get the treatment there without "
        "being counted. Turn the logging on, or log the exposure where the user sees the change."
    )
    return "no_exposure", "warn" if logging.issuperset(map(_app, silent)) else "fail", message


def _against(targeting: Targeting | None, scan: CodeScan, reads: list[CallSite]) -> _Problem | None:
    """A server, or code whose platform is unknown, may serve any platform."""
    if not (reads and targeting and (wanted := targeting.platform)):
        return None
    runtimes = {site.runs_on for site in reads}
    if wanted == "both":
        if runtimes not in ({"web"}, {"mobile"}):
            return None
        message = f"The targeting lets in web and mobile, but only {reads[0].runs_on} code checks the flag"
        return "targeting", "warn", f"{message} ({_places(reads)}). Narrow the targeting, or scan the other checkouts."
    other = "web" if wanted == "mobile" else "mobile"
    if not (outside := [site for site in reads if site.runs_on == other]):
        return None
    message = f"The targeting is for {wanted} only, but {other} code checks the flag at {_places(outside)}."
    if runtimes != {other}:
        return "targeting", "warn", f"{message} Remove that check, or widen the targeting."
    return (
        "targeting",
        "warn" if scan.unread or scan.unfollowed else "fail",
        f"{message} No {wanted} or server code does. Correct the targeting, or scan the {wanted} checkout.",
    )


def _app(site: CallSite) -> tuple[str, str | None]:
    return site.checkout, _FAMILIES.get(site.language)


def _places(sites: Sequence[Mention]) -> str:
    return wording.joined([site.place for site in sites], 4)
