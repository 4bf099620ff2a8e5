"""Health checks: one rule a file. A check's id is its file's name."""

from truelift.analysis.checks import (
    allocation,
    bots,
    clock_shift,
    duplicates,
    empty_values,
    few_events,
    guardrails,
    late_data,
    missing_days,
    multiple_arms,
    novelty,
    odd_metrics,
    outliers,
    pre_experiment_bias,
    spammers,
    srm,
    srm_segments,
    stale_data,
    unknown_arms,
    unmatched_units,
)
from truelift.analysis.judging.evidence import Evidence
from truelift.results import Check

CHECKS = (
    srm,
    allocation,
    srm_segments,
    multiple_arms,
    unknown_arms,
    duplicates,
    empty_values,
    unmatched_units,
    missing_days,
    stale_data,
    late_data,
    clock_shift,
    spammers,
    bots,
    odd_metrics,
    pre_experiment_bias,
    novelty,
    few_events,
    outliers,
    guardrails,
)


def run_checks(evidence: Evidence) -> list[Check]:
    return [rule.check(evidence).named(rule.__name__.rpartition(".")[2]) for rule in CHECKS]
