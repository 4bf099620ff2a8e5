"""Sample ratio mismatch: did each arm get its planned share?"""

import math

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import FAIL_BELOW, WARN_BELOW, Outcome, skipped
from truelift.stats.counts import sample_ratio_p, sequential_sample_ratio_p


def check(evidence: Evidence) -> Outcome:
    arms, counts = evidence.study.arms, evidence.assigned()[0].T
    is_enrolling = not evidence.study.timeline.enrolment_is_over
    p = (sequential_sample_ratio_p if is_enrolling else sample_ratio_p)(counts, arms.shares)
    if math.isnan(p):
        return skipped("Only one arm was meant to get units.")
    observed, expected = counts.sum(0), counts.sum(1) @ arms.shares
    values = {
        "p_value": p,
        "observed": dict(zip(arms.names, map(round, observed), strict=True)),
        "expected": dict(zip(arms.names, expected.tolist(), strict=True)),
        "split_assumed": arms.is_assumed,
        "always_valid": is_enrolling,
    }
    sizes = wording.joined([f"{arm} {n:,.0f}" for arm, n in zip(arms.names, observed, strict=True)])
    plan = "an assumed equal split" if arms.is_assumed else "the planned split"
    figures = f"({sizes} {evidence.randomised}s; {wording.p_equals(p)})"
    if p >= WARN_BELOW:
        return Outcome("pass", f"Arm sizes match {plan} {figures}.", values)
    fix = " If it was not equal, give the `split`." if arms.is_assumed else ""
    if p >= FAIL_BELOW:
        return Outcome("warn", f"Arm sizes are further from {plan} than is usual {figures}.{fix}", values)
    cause = "Assignment or logging treats the arms differently, so they cannot be compared."
    return Outcome("fail", f"Arm sizes do not match {plan} {figures}. {cause}{fix}", values)
