"""Hold what a review said against a readout's labels."""

from collections import defaultdict
from dataclasses import dataclass

from benchmarks.readouts.experiments import FAULTS
from benchmarks.readouts.labels import by_finding

FAULTS_FOUND = "Planted faults found"
CLAIMS_FOUND = "Of those, wrong claims"
FINDINGS_FOUND = "Of those, findings"
TRUE_CONTRADICTED = "True claims contradicted"
TRUE_VERIFIED = "True claims verified"
IMPRECISE = "Points written as %, called imprecise"
STRAY = "Readouts with a contradiction where there is no claim"
FAILED_FALSELY = "Findings that failed falsely"
WARNED_FALSELY = "Findings that warned falsely"
SOUND_REJECTED = "Sound readouts sent back"

WANTED = (FAULTS_FOUND, CLAIMS_FOUND, FINDINGS_FOUND, TRUE_VERIFIED, IMPRECISE)
UNWANTED = (TRUE_CONTRADICTED, STRAY, FAILED_FALSELY, WARNED_FALSELY, SOUND_REJECTED)

_RAISED = {"fail": {"fail"}, "warn": {"warn", "fail"}}


@dataclass(frozen=True)
class Case:
    happened: bool
    detail: str


class Score:
    def __init__(self):
        self._cases = defaultdict(dict)

    def cases(self, measure):
        if measure == FAULTS_FOUND:
            return self.cases(CLAIMS_FOUND) + self.cases(FINDINGS_FOUND)
        return list(self._cases[measure].values())

    def add_claims(self, readout, marks, claims):
        for mark in marks:
            self._add_mark(readout, mark, _claims_on(mark, marks, claims))
        stray = [
            f"{readout.name}:{claim.line} {claim.quote!r}: {claim.message}"
            for claim in claims
            if claim.status == "contradicted" and not any(mark.touches(claim.span) for mark in marks)
        ]
        self._cases[STRAY][readout.name] = Case(bool(stray), "\n".join(stray))

    def add_findings(self, readout, marks, review):
        in_data = by_finding(FAULTS.get(readout.experiment, {}))
        expected = in_data | readout.expected
        if any(mark.label == "false" for mark in marks):
            expected["claims"] = "open"  # its faults are counted one by one
        findings = {finding.id: finding for finding in review.findings}
        for name in sorted(findings.keys() | expected.keys()):
            owner = readout.experiment if name in in_data else readout.name
            self._add_finding(readout, (owner, name), expected.get(name), findings.get(name))
        if not expected:
            self._cases[SOUND_REJECTED][readout.name] = Case(review.verdict != "pass", readout.name)

    def _add_mark(self, readout, mark, claims):
        statuses = {claim.status for claim in claims}
        said = "; ".join(f"{claim.status}: {claim.message}" for claim in claims) or "not read as a claim"
        outcomes = {
            "false": {CLAIMS_FOUND: "contradicted" in statuses},
            "true": {TRUE_CONTRADICTED: "contradicted" in statuses, TRUE_VERIFIED: statuses == {"verified"}},
            "imprecise": {IMPRECISE: statuses - {"verified"} == {"imprecise"}},
            "open": {},
        }
        for measure, happened in outcomes[mark.label].items():
            self._cases[measure][readout.name, mark] = Case(
                happened, f"{readout.name}:{mark.line} {mark.text!r} {said}"
            )

    def _add_finding(self, readout, key, expected, finding):
        status, message = (finding.status, finding.message) if finding else ("absent", "")
        detail = f"{readout.name} {key[1]} {status}: {message}"
        if expected in _RAISED:
            # A fault in the data counts once, and only if the review of every readout of it raises it.
            earlier = self._cases[FINDINGS_FOUND].get(key)
            if earlier is None or earlier.happened:
                self._cases[FINDINGS_FOUND][key] = Case(status in _RAISED[expected], detail)
        elif expected is None and status != "skipped":
            self._cases[FAILED_FALSELY][key] = Case(status == "fail", detail)
            self._cases[WARNED_FALSELY][key] = Case(status == "warn", detail)


def _claims_on(mark, marks, claims):
    """A claim that spans a true and a false figure is wrong, so it answers for the false one alone."""
    wrong = [other for other in marks if other.label == "false" and mark.label != "false"]
    touching = [claim for claim in claims if mark.touches(claim.span)]
    return [claim for claim in touching if not any(other.touches(claim.span) for other in wrong)]
