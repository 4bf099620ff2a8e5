"""A guardrail that looks harmed until the correction for multiple comparisons, or that cannot be tested."""

from truelift import wording
from truelift.analysis.judging.evidence import Verdicts
from truelift.outcome import Outcome, skipped, warn_of


def check(verdicts: Verdicts) -> Outcome:
    names = verdicts.with_role("guardrail")
    if not names:
        return skipped("There are no guardrails.")
    problems = []
    for row in (row for row in verdicts.overall if row.metric in names):
        if row.diff is None:
            problems.append(f"The guardrail {row.metric} has no data in {row.variant}.")
        elif row.p_value is not None and row.p_value < verdicts.rules.alpha and row.verdict == "inconclusive":
            points_the_right_way = (row.diff.estimate > 0) == (verdicts.metrics[row.metric].better == "higher")
            if not points_the_right_way:
                p = wording.p_equals(row.p_value)
                problems.append(f"The guardrail {row.metric} may be harmed in {row.variant}: {p} before correction.")
    return warn_of(problems, "No guardrail's harm is hidden by the correction for multiple comparisons.", {})
