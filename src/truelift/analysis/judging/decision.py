"""One decision per treatment, with its reasons. The first rule that matches decides."""

from truelift import wording
from truelift.results import Check, Comparison, Decision, MetricSummary

UNDERMINING_CHECKS = ("srm", "allocation", "spammers")


def decide_all(
    overall: list[Comparison], metrics: dict[str, MetricSummary], checks: list[Check], *, finished: bool
) -> dict[str, Decision]:
    return {
        arm: decide([row for row in overall if row.variant == arm], metrics, checks, finished=finished)
        for arm in dict.fromkeys(row.variant for row in overall)
    }


def decide(
    overall: list[Comparison], metrics: dict[str, MetricSummary], checks: list[Check], *, finished: bool
) -> Decision:
    """`overall` holds one treatment's comparisons."""
    if broken := [check for check in checks if check.id in UNDERMINING_CHECKS and check.status == "fail"]:
        return Decision(action="invalid", reasons=[check.message for check in broken])
    deciding = [row for row in overall if metrics[row.metric].role != "other"]
    primary = [row for row in deciding if metrics[row.metric].role == "primary"]
    if worse := [row for row in deciding if row.verdict == "worse"]:
        return Decision(action="do_not_ship", reasons=[_finding(row, metrics[row.metric]) for row in worse])
    wins = [_finding(row, metrics[row.metric]) for row in primary if row.verdict == "better"]
    unproven = [_unproven(row, metrics[row.metric]) for row in deciding if row.within_margin is False]
    if wins and not unproven:
        return Decision(action="ship", reasons=wins + _guardrail_reasons(deciding, metrics))
    reasons = wins + unproven if wins else _why_no_win(primary)
    is_immature = all(
        row.verdict == "no_data" and row.control.open_windows + row.treatment.open_windows for row in primary
    )
    if not finished or (primary and is_immature):
        return Decision(action="keep_running", reasons=[*reasons, "The experiment has not finished."])
    return Decision(action="inconclusive", reasons=reasons)


def _finding(row: Comparison, metric: MetricSummary) -> str:
    """Names the role and the measured change, as in: The guardrail errors is worse (+12.0%)."""
    role = "guardrail" if metric.role == "guardrail" else "primary metric"
    change = wording.percent(row.lift.estimate, signed=True) if row.lift else "from 0 in control"
    return f"The {role} {row.metric} is {row.verdict} ({change})."


def _unproven(row: Comparison, metric: MetricSummary) -> str:
    return f"The guardrail {row.metric} is not proven to be within its margin of {wording.percent(metric.margin)}."


def _guardrail_reasons(deciding: list[Comparison], metrics: dict[str, MetricSummary]) -> list[str]:
    guardrails = [row for row in deciding if metrics[row.metric].role == "guardrail"]
    if untested := [row.metric for row in guardrails if row.p_value is None]:
        return [f"No guardrail is shown to be worse, but {wording.joined(untested)} could not be tested."]
    return ["No guardrail is shown to be worse."] if guardrails else []


def _why_no_win(primary: list[Comparison]) -> list[str]:
    if not primary:
        return ["Every metric is a guardrail, so none can show a win."]
    unclear = [row.metric for row in primary if row.verdict == "inconclusive"]
    reasons = [f"There is no clear effect on {wording.joined(unclear)}."] if unclear else []
    return reasons + [f"{row.metric} has no data. {row.note}" for row in primary if row.verdict == "no_data"]
