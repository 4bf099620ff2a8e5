import pytest

from tests.reviewing import sample_repo
from truelift.reviewing.checks.code import judge
from truelift.reviewing.code import Checkouts, scan
from truelift.reviewing.records import Flag, Targeting

WEB = {"app/a.tsx": 'import "@statsig/react-bindings"\nuseExperiment("pay")'}
IOS = {"app/a.swift": 'Statsig.getExperiment("pay")'}
SERVER = {"app/a.py": 'statsig.get_experiment(user, "pay")'}
SILENT = {"app/b.swift": 'Statsig.getExperimentWithExposureLoggingDisabled("pay")'}
BY_HAND = {"app/c.swift": 'Statsig.manuallyLogExperimentExposure("pay")'}
UNUSED = {"app/a.py": 'PAY = "pay"\n# statsig.get_experiment(user, PAY)'}


@pytest.mark.parametrize(
    ("files", "platform", "status", "words"),
    [
        (IOS, "mobile", "pass", "app/a.swift:1"),
        (SERVER, "mobile", "pass", "app/a.py:1"),
        (WEB | IOS, "both", "pass", "app/a.swift:1 and app/a.tsx:2"),
        (WEB, None, "pass", "is checked"),
        (WEB, "mobile", "fail", "web code checks the flag at app/a.tsx:2"),
        (WEB | IOS, "web", "warn", "mobile code checks the flag at app/a.swift:1"),
        (IOS, "both", "warn", "only mobile code"),
        (SILENT, None, "fail", "No exposure is logged at app/b.swift:1"),
        (SILENT | SERVER, None, "fail", "No exposure"),
        (SILENT | IOS, None, "warn", "No exposure"),
        (SILENT | BY_HAND, None, "pass", "is checked"),
        (BY_HAND, None, "fail", "never read"),
        (UNUSED, None, "fail", "never read in the 1 source file of app"),
        (UNUSED | {"app/.gitmodules": "path = ios"}, None, "warn", "app/ios is not checked out"),
        (IOS | {"app/.gitmodules": "path = web"}, None, "pass", "app/web is not checked out"),
        ({"app/a.js": 'useFlag("pay")'}, None, "warn", "could not follow app/a.js:1"),
        ({"app/flags.py": 'def on(u):\n    return check_gate(u, "pay")'}, None, "warn", "no call of it"),
        ({"app/notes.txt": "pay"}, None, "skipped", "no source file"),
    ],
)
def test_verdicts(files, platform, status, words, tmp_path):
    found = judge(
        scan(Checkouts([sample_repo.write(tmp_path, files)["app"]]), Flag(name="pay")), Targeting(platform=platform)
    )
    assert (found.status, words in found.message) == (status, True), found.message
