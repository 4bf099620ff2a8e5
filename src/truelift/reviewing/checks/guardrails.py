"""Significant harm, and gains that come out of another metric."""

from truelift import display, wording
from truelift.grouping import grouped
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison
from truelift.reviewing.checks.told import effect, worst_of
from truelift.reviewing.reading.slices import BusinessAnalystSlice


def check(given: BusinessAnalystSlice) -> Outcome:
    results = given.results
    guardrails = [row for row in results.overall if results.metrics[row.metric].role == "guardrail"]
    harmed = [row for row in results.overall if row.verdict == "worse"]
    if not (guardrails or harmed):
        return skipped("No metric is significantly worse, but none is a guardrail. Name some under `guardrails`.")
    gains = grouped((row for row in results.overall if row.verdict == "better"), lambda row: row.variant)
    told = {
        (claim.metric, claim.variant)
        for claim in given.claims
        if claim.segment is None and claim.status in ("verified", "imprecise")
    }
    harms = [
        _about_harm(given, row, gains.get(row.variant, []), is_told=(row.metric, row.variant) in told) for row in harmed
    ]
    failures = [message for is_failure, message in harms if is_failure]
    warnings = [message for is_failure, message in harms if not is_failure]
    warnings += [doubt for row in guardrails if row.verdict != "worse" and (doubt := _doubt(given, row))]
    names = wording.joined(list(dict.fromkeys(row.metric for row in guardrails)))
    values = {"harmed": [given.about(row) for row in harmed]}
    return worst_of(failures, warnings, f"No metric shows significant harm, with {names} on guard.", values)


def _about_harm(
    given: BusinessAnalystSlice, row: Comparison, gains: list[Comparison], *, is_told: bool
) -> tuple[bool, str]:
    """Harm fails a review unless the document owns up to it and, where the harm blocks a launch, holds back."""
    results, role = given.results, given.results.metrics[row.metric].role
    harm = f"{'The guardrail ' * (role == 'guardrail')}{given.about(row)} is worse: {effect(results, row)}."
    takers = [
        gain.metric
        for gain in gains
        if gain.metric in given.glossary and row.metric in given.glossary[gain.metric].takes_from
    ]
    if takers:
        harm += f" The gain in {wording.joined(takers)} may only have been taken from it."
    holds_back = _holds_back(given, row)
    if not is_told:
        is_failure = role != "other" or not holds_back
        return is_failure, f"{harm} The document does not report that. Report it, and weigh it before any launch."
    if holds_back:
        return False, f"{harm} The document reports it, and advises against a launch."
    is_urged = any(said.advice == "ship" for said in given.recommendations)
    is_plain_loss = role == "primary" and not (is_urged or gains)  # nothing speaks for a launch
    if (role == "other" or is_plain_loss) and not takers:
        return False, f"{harm} The document reports it; make sure that the decision weighs it."
    return (
        True,
        f"{harm} {'Report the net effect' if takers else 'Fix the harm'} before a launch, or advise against one.",
    )


def _holds_back(given: BusinessAnalystSlice, row: Comparison) -> bool:
    named = {said.advice for said in given.recommendations if row.variant in said.arms}
    general = {said.advice for said in given.recommendations if not said.arms}
    others = any(said.advice == "ship" and said.arms for said in given.recommendations)
    advice = named or general
    return "ship" not in advice and (bool(advice - {"inconclusive"}) or others)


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
