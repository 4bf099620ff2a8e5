"""One text a line in plain/, with \\n spelled out. `{40%|55%}` is a true claim and a wrong one in its place.

A line's first sign may ask for something else:
    !  it passes the strict check          ^  it fails the strict check          ~  it need only escape contradiction
    +  it asserts an effect that is inconclusive                                 -  it asserts none
"""

import re
from pathlib import Path

import pytest

from tests.claims.plain_experiments import EXPERIMENTS, analyzed
from truelift.claims.checker import check_claims
from truelift.claims.strict.rules import check_commentary

_SLOT = re.compile(r"\{([^{}|]*)\|([^{}]*)\}")


def _true(marked):
    return _SLOT.sub(r"\1", marked)


def _claim_faults(marked, results):
    claims = check_claims(_true(marked), results)
    yield from (claim.message for claim in claims if claim.status != "verified")
    for slot in _SLOT.finditer(marked):
        before, after = _true(marked[: slot.start()]), _true(marked[slot.end() :])
        if not any(claim.span[0] < len(before + slot[1]) and len(before) < claim.span[1] for claim in claims):
            yield f"{slot[1]!r} is not read"
        if slot[2] and all(claim.status != "contradicted" for claim in check_claims(before + slot[2] + after, results)):
            yield f"{slot[2]!r} is not contradicted"


def faults(line, results):
    sign, text = line[0], line[2:].replace("\\n", "\n")
    if line[:2] not in ("! ", "^ ", "~ ", "+ ", "- "):
        return list(_claim_faults(line.replace("\\n", "\n"), results))
    checked = check_commentary(text, results)
    failed = {finding.id for finding in checked.findings if finding.status == "fail"}
    is_right = {
        "!": not failed,
        "^": bool(failed),
        "~": all(claim.status != "contradicted" for claim in checked.claims),
        "+": "no_false_wins" in failed,
        "-": failed.isdisjoint(("no_false_wins", "traced")),
    }
    return [] if is_right[sign] else [str(checked)]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_what_is_written_of_a_plain_experiment(tmp_path, name):
    results = analyzed(tmp_path, name)
    lines = (Path(__file__).with_name("plain") / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    assert {line: found for line in lines if (found := faults(line, results))} == {}
