"""The five rules of `truelift check`."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import Field

from truelift import display, wording
from truelift.claims.checker import claims_in
from truelift.claims.grades.closeness import Tolerance
from truelift.claims.grades.evidence import Evidence
from truelift.claims.grades.messages import name_of
from truelift.claims.reading import Reading, read
from truelift.claims.recommendations import Recommendation, recommendations
from truelift.claims.records import Claim
from truelift.claims.strict.leftover_numbers import copied_from, with_leftovers
from truelift.claims.supplied import SuppliedClaim
from truelift.results import Check, Comparison, Record, Results

RULES = {
    "traced": "Every number and every claim traces to results.json.",
    "raw_numbers": "Every claim of an effect has both arms' values somewhere in the text.",
    "decision": "The prose does not go against the decision.",
    "failed_checks": "Every failed check is mentioned.",
    "no_false_wins": "Nothing inconclusive is called a win, or presented as an effect.",
}
_CHECK_WORDS = {
    "srm": r"\bsrm\b|sample[- ]ratio|arm sizes|(?:uneven|unequal|imbalanced?|unbalanced|mismatch\w*|skewed|lopsided)\b",
    "allocation": r"allocation|arms?'?s?'? shares|(?:split|shares?) (?:chang|shift|drift|var)",
    "spammers": r"spam|\bbots?\b",
}
# Advice that a decision allows besides its own. Not to ship is what every decision but one comes to.
_ALSO_ALLOWED = {
    "keep_running": ("do_not_ship", "inconclusive"),
    "inconclusive": ("do_not_ship", "keep_running"),
    "invalid": ("do_not_ship", "inconclusive"),
}


class RuleFinding(Record):
    id: str
    status: Literal["pass", "fail"]
    message: str
    values: dict[str, Any] = Field(default_factory=dict)


class Checked(Record):
    """What `truelift check` found."""

    format: Literal[1] = 1
    verdict: Literal["pass", "needs_changes"]
    claims: list[Claim]
    findings: list[RuleFinding]

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def __str__(self) -> str:
        """The claims that are not verified, under their quotes; then the rules; then the verdict."""
        lines = []
        faulty = [claim for claim in self.claims if claim.status != "verified"]
        for (line, quote), claims in groupby(faulty, lambda claim: (claim.line, claim.quote)):
            lines += [f"Line {line}: {quote}", *(f"  {claim.status}: {claim.message}" for claim in claims), ""]
        lines += [f"{finding.status}  {finding.id}: {finding.message}" for finding in self.findings]
        verdict = "Passed" if self.verdict == "pass" else "Needs changes"
        count = f"{len(self.claims) - len(faulty):,} of {wording.plural(len(self.claims), 'claim')} verified"
        return "\n".join([*lines, "", f"{verdict}: {count}."])


Fault = tuple[int | None, str]  # a line, and what is wrong there


def check_commentary(text: str, results: Results, extra: Sequence[SuppliedClaim] = ()) -> Checked:
    readings, evidence = read(text, results), Evidence(results, Tolerance())
    own, copied = copied_from(results, readings)
    claims = with_leftovers(own, claims_in(own, evidence, extra), results)
    claims = sorted([*claims, *copied], key=lambda claim: claim.span)
    faults = {
        "traced": ((claim.line, claim.message) for claim in claims if claim.status != "verified"),
        "raw_numbers": _without_raw_numbers(claims, results),
        "decision": _against_decision(own, results),
        "failed_checks": _unmentioned(readings, claims, results),
        "no_false_wins": _false_wins(own, claims, results),
    }
    findings = [_finding(rule, list(dict.fromkeys(found))) for rule, found in faults.items()]
    is_sound = all(finding.status == "pass" for finding in findings)
    return Checked(verdict="pass" if is_sound else "needs_changes", claims=claims, findings=findings)


def _finding(rule: str, faults: list[Fault]) -> RuleFinding:
    if not faults:
        return RuleFinding(id=rule, status="pass", message=RULES[rule])
    lines = sorted({line for line, _ in faults if line})
    if rule == "traced":
        where = f"line{'s' * (len(lines) > 1)} {wording.joined([str(line) for line in lines])}"
        message = f"Not verified: {wording.plural(len(faults), 'claim')}, on {where}. Correct or remove each."
    else:
        message = " ".join(f"Line {line}: {fault}" if line else fault for line, fault in faults)
    return RuleFinding(id=rule, status="fail", message=message, values={"lines": lines})


def _asserted(claims: list[Claim], results: Results) -> Iterator[tuple[Claim, Comparison]]:
    """The first claim of an effect on each comparison."""
    seen = set()
    for claim in claims:
        if claim.asserts_effect and claim.source and (number := int(claim.source.split("/")[2])) not in seen:
            seen.add(number)
            yield claim, results.comparisons[number]


def _without_raw_numbers(claims: list[Claim], results: Results) -> Iterator[Fault]:
    given = {
        (claim.metric, str(claim.segment), claim.variant if side == "treatment" else None)
        for claim in claims
        if claim.side and claim.status == "verified"
        for side in (("control", "treatment") if claim.kind == "range" else (claim.side,))
    }
    for claim, row in _asserted(claims, results):
        has_values = row.control.value is not None and row.treatment.value is not None
        if has_values and not given >= {(row.metric, str(row.segment), arm) for arm in (row.variant, None)}:
            values = " and ".join(map(display.Figures(results, row).value, (row.control.value, row.treatment.value)))
            arms = f"{results.control} and {row.variant}"
            yield claim.line, f"Give the values of {name_of(row, results)} in {arms}: {values}."


def _against_decision(readings: list[Reading], results: Results) -> Iterator[Fault]:
    def is_allowed(said: Recommendation, arm: str) -> bool:
        action = results.decision[arm].action
        return said.advice in (action, *_ALSO_ALLOWED.get(action, ()))

    for said in recommendations(readings):
        arms = [arm for arm in said.arms if arm in results.decision] or list(results.decision)
        if arms and not any(is_allowed(said, arm) for arm in arms):
            decision = display.ACTIONS[results.decision[arms[0]].action].lower()
            advice = said.advice.replace("_", " ")
            yield said.line, f"It says “{advice}”, but the decision for {arms[0]} is “{decision}”."


def _unmentioned(readings: list[Reading], claims: list[Claim], results: Results) -> Iterator[Fault]:
    def is_mentioned(check: Check) -> bool:
        if check.id == "srm" and any(claim.kind == "health" for claim in claims):  # it is called sound
            return False
        words = re.compile(_CHECK_WORDS.get(check.id, re.escape(check.id).replace("_", "[_ -]")), re.IGNORECASE)
        return any(words.search(reading.passage.text) or reading.passage.text == check.message for reading in readings)

    for check in results.checks:
        if check.status == "fail" and not is_mentioned(check):
            yield None, f"Say that the {check.id} check failed: {check.message}"


def _false_wins(readings: list[Reading], claims: list[Claim], results: Results) -> Iterator[Fault]:
    for claim, row in _asserted(claims, results):
        if row.verdict in ("inconclusive", "no_data"):
            name = name_of(row, results)
            yield claim.line, f"The change in {name} is inconclusive. Say so, or do not call it an effect."
    wins = [row for row in results.overall if row.verdict == "better" and results.metrics[row.metric].role == "primary"]
    winners = set() if display.is_invalid(results) else {row.variant for row in wins}
    for reading in readings:
        for statement, subject, mood in () if reading.mood else reading.said:
            is_said = (
                statement.first.has("win") and statement.finding == "significant" and not (mood or subject.is_named)
            )
            if is_said and winners.isdisjoint(subject.arms or results.decision):
                yield reading.passage.line, f"It says “{statement.first.text}”, but the results show no win."
