"""Is the pipeline jabbed, and if not, what is missing?"""

import json
from collections.abc import Iterator, Sequence

from truelift.errors import TrueliftError, quoted
from truelift.jab.antibodies.standing import standings
from truelift.jab.folder.findings import Finding, read_findings
from truelift.jab.folder.skill import Acceptance, Fingerprint, Skill
from truelift.jab.folder.storage import Document, now
from truelift.jab.grading.classes import Class
from truelift.jab.steps.rounds import all_rounds, is_clean
from truelift.jab.stones import require_stone

Labelled = tuple[str, Finding]
"""A finding, and what may be said of its stones."""


def status(skill: Skill) -> Document:
    if not skill.exists:
        reason = f"{skill.folder} is not a skill folder: run `truelift jab init`"
        return {"initialised": False, "jabbed": False, "reason": reason, "missing": [reason]}
    present, state = skill.fingerprint(), skill.state
    changed = [part for part in present if state.baseline and state.baseline.fingerprint.get(part) != present[part]]
    stones = unsettled_stones(skill, present)
    baseline_problem = _baseline_problem(skill, changed)
    missing = [baseline_problem] if baseline_problem else []
    missing += [f"{problem}: {', '.join(names)}" for problem, names in stones.items() if names]
    return {
        "initialised": True,
        "name": state.name,
        "jabbed": not missing,
        "reason": "; ".join(missing) or "the baseline passed, and no stone is silent or untried",
        "missing": missing,
        **stones,
        "accepted": state.accepted,
        "baseline_ok": not baseline_problem,
        "pipeline_changed": "pipeline" in changed,
        "changed": changed,
        **_rounds_so_far(skill),
        "skill_version": skill.antibodies.version,
        "n_antibodies": len(skill.antibodies.antibodies),
        "n_proved": sum(bool(found.proof) for found in standings(skill, present)),
    }


def unsettled_stones(skill: Skill, version: Fingerprint) -> dict[str, list[str]]:
    """What stands between that version and `jabbed`."""
    findings = list(_present_findings(skill, version))
    tried = {finding.stones[0] for _, finding in findings if finding.counts_as_tried}
    return {
        "silent": _open_risks(skill, findings, Class.SILENT),
        "inconclusive": _open_risks(skill, findings, Class.INCONCLUSIVE),
        "untried": [name for name in skill.spec.stone_names if name not in {*tried, *skill.state.accepted}],
    }


def open_stones(skill: Skill) -> list[tuple[str, str]]:
    """Each stone that is silent or inconclusive alone, and the stage after which it landed. No blind round's."""
    return _open_places(skill, list(_present_findings(skill, skill.fingerprint())))


def stones_open_before(skill: Skill, present: Fingerprint) -> list[tuple[str, str]]:
    """Those that were open when the same pipeline and spec had other checkers."""

    def had_other_checkers(version: Fingerprint) -> bool:
        return version != present and version | {"checkers": present["checkers"]} == present

    return _open_places(skill, [found for found in _all_findings(skill) if had_other_checkers(found[1].fingerprint)])


def _open_places(skill: Skill, findings: Sequence[Labelled]) -> list[tuple[str, str]]:
    labels = [*_open_risks(skill, findings, Class.SILENT), *_open_risks(skill, findings, Class.INCONCLUSIVE)]
    found = (
        (label, json.loads(finding.setup)[0][1] or "")
        for label, finding in findings
        if label in labels and [label] == finding.stones and not finding.verdict.passes
    )
    return list(dict.fromkeys(found))


def accept(skill: Skill, stone: str, reason: str | None, *, withdraw: bool = False) -> Document:
    """Record a stone as a known risk, which then no longer stands in the way of `jabbed`."""
    from truelift.jab.antibodies.changes import changing  # which shows the status, so it imports this module

    with skill.lock():
        if withdraw:
            if skill.state.accepted.pop(stone, None) is None:
                raise TrueliftError(f"{quoted(stone)} was not accepted, so there is nothing to withdraw.")
        elif not reason or not reason.strip():
            raise TrueliftError("Say with --reason why this risk is acceptable.")
        else:
            require_stone(stone, skill.spec.stone_names)
            skill.state.accepted[stone] = Acceptance(reason=reason, added=now())
        after = status(skill)
        with changing(skill):
            skill.save()
    return {"stone": stone, **{key: after[key] for key in ("accepted", "jabbed", "missing")}}


def _present_findings(skill: Skill, present: Fingerprint) -> Iterator[Labelled]:
    return ((label, found) for label, found in _all_findings(skill) if found.fingerprint == present)


def _all_findings(skill: Skill) -> Iterator[Labelled]:
    sources: list[tuple[str | None, list[Finding]]] = [(None, read_findings(skill.history))]
    for past in all_rounds(skill):
        disguise = f"round {past.number} (see `truelift jab round show --round {past.number} --reveal`)"
        sources.append((None if past.reveal_file.exists() else disguise, read_findings(past.private)))
    for label, findings in sources:
        yield from ((label or " + ".join(found.stones), found) for found in findings)


def _open_risks(skill: Skill, findings: Sequence[Labelled], verdict: Class) -> list[str]:
    """The stones with this verdict that nobody has accepted and no better evidence has settled."""
    decided = [finding for _, finding in findings if finding.verdict is not Class.INCONCLUSIVE]

    def is_settled(doubt: Finding) -> bool:
        same_stones = (finding for finding in decided if finding.stones == doubt.stones)
        return any(finding.setup == doubt.setup or finding.verdict is Class.SILENT for finding in same_stones)

    labels = (
        label
        for label, finding in findings
        if finding.verdict is verdict
        and skill.state.accepted.keys().isdisjoint(finding.stones)
        and (verdict is Class.SILENT or not is_settled(finding))
    )
    return list(dict.fromkeys(labels))


def _baseline_problem(skill: Skill, changed: Sequence[str]) -> str | None:
    baseline = skill.state.baseline
    if baseline is None:
        return "no baseline: run `truelift jab baseline`"
    if changed:
        return f"the {' and '.join(changed)} changed since the baseline: run `truelift jab crash-test`"
    if baseline.verdict is Class.INCONCLUSIVE:
        return "the baseline was inconclusive"
    return None if baseline.verdict is Class.HARMLESS else "the baseline failed"


def _rounds_so_far(skill: Skill) -> Document:
    rounds = all_rounds(skill)

    def latest_first() -> Iterator[tuple[int, Document]]:
        return ((past.number, verdict) for past in reversed(rounds) if (verdict := past.verdict()))

    return {
        "last_round": rounds[-1].number if rounds else 0,
        "last_clean_round": next((number for number, verdict in latest_first() if is_clean(verdict)), None),
        "last_round_class": next((verdict.get("class") for _, verdict in latest_first()), None),
    }
