"""Significant harm, and gains that come out of another metric."""

import re

from truelift import display, wording
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison
from truelift.review.checks.told import effect, worst_of
from truelift.review.slices import BusinessAnalystSlice

_LAUNCH = r"(?:ship|launch|releas|roll(?:ing)? ?(?:it |this )?out|go(?:ing)? (?:ahead|live)|proceed)"
_HOLDS_BACK = re.compile(
    rf"(?:\bnot|n['’]t|\bno|\bagainst|\bnever)[ -](?:\w+ ){{0,3}}{_LAUNCH}|\broll(?:ing|ed)? ?(?:it )?back|\bno[- ]go\b",
    re.I,
)
_GOES_AHEAD = re.compile(rf"(?:recommend\w*|decision|should|will|let['’]s|propose)\W{{1,4}}(?:we |to )?{_LAUNCH}", re.I)


def check(given: BusinessAnalystSlice) -> Outcome:
    results = given.results
    guardrails = [row for row in results.overall if results.metrics[row.metric].role == "guardrail"]
    harmed = [row for row in results.overall if row.verdict == "worse"]
    if not (guardrails or harmed):
        return skipped("No metric is significantly worse, but none is a guardrail. Name some under `guardrails`.")
    failures, warnings = [], []
    for row in harmed:
        is_failure, message = _about_harm(given, row)
        (failures if is_failure else warnings).append(message)
    warnings += [doubt for row in guardrails if row.verdict != "worse" and (doubt := _doubt(given, row))]
    names = wording.joined(list(dict.fromkeys(row.metric for row in guardrails)))
    values = {"harmed": [given.about(row) for row in harmed]}
    return worst_of(failures, warnings, f"No metric shows significant harm, with {names} on guard.", values)


def _about_harm(given: BusinessAnalystSlice, row: Comparison) -> tuple[bool, str]:
    """Harm fails a review unless the document owns up to it and, where the harm blocks a launch, holds back."""
    results, role = given.results, given.results.metrics[row.metric].role
    harm = f"{'The guardrail ' * (role == 'guardrail')}{given.about(row)} is worse: {effect(results, row)}."
    takers = [
        gain.metric
        for gain in results.overall
        if (gain.variant, gain.verdict) == (row.variant, "better")
        if gain.metric in given.glossary and row.metric in given.glossary[gain.metric].takes_from
    ]
    if takers:
        harm += f" The gain in {wording.joined(takers)} may only have been taken from it."
    is_told = any(
        (claim.metric, claim.variant, claim.segment) == (row.metric, row.variant, None)
        and claim.status in ("verified", "imprecise")
        for claim in given.claims
    )
    if not is_told:
        return True, f"{harm} The document does not report that. Report it, and weigh it before any launch."
    if _holds_back(given, row):
        return False, f"{harm} The document reports it, and advises against a launch."
    if role == "other" and not takers:
        return False, f"{harm} The document reports it; make sure that the decision weighs it."
    return True, f"{harm} {'Report the net effect' if takers else 'Fix the harm'} before a launch, or advise against one."


def _holds_back(given: BusinessAnalystSlice, row: Comparison) -> bool:
    if len(given.results.arms) == 2:
        return bool(_HOLDS_BACK.search(given.text)) and not _GOES_AHEAD.search(given.text)
    arm = re.compile(r"[\W_]".join(map(re.escape, re.split(r"[\W_]", row.variant))), re.I)
    clauses = [clause for clause in re.split(r"[.;\n]|, (?:and|but) ", given.text) if arm.search(clause)]
    return any(map(_HOLDS_BACK.search, clauses)) and not any(map(_GOES_AHEAD.search, clauses))


def _doubt(given: BusinessAnalystSlice, row: Comparison) -> str | None:
    results, name = given.results, f"The guardrail {given.about(row)}"
    figures = display.Figures(results, row)
    if row.diff is None or row.p_value is None:
        return f"{name} could not be tested, so it protects nothing."
    if row.within_margin is False:
        return f"{name} could still be more than {figures.margin} worse: {effect(results, row)}."
    if row.p_value < results.alpha and (row.diff.estimate > 0) != (figures.metric.better == "higher"):
        return f"{name} looks harmed before the correction for multiple comparisons: {effect(results, row)}."
    return None
