"""Statsig's health checks as ours, and a test of our own on its counts."""

import math
import re

import numpy as np

from truelift import wording
from truelift.outcome import FAIL_BELOW, WARN_BELOW
from truelift.results import Check, Status
from truelift.reviewing.services.statsig.shapes import Experiment, HealthCheck
from truelift.stats.counts import sample_ratio_p

_STATUSES: dict[str, Status] = {"PASSED": "pass", "WARNING": "warn", "FAILED": "fail"}
_SEVERITY = ("skipped", "pass", "warn", "fail")
_OUR_IDS = {"has_balanced_exposures": "srm", "pre_experimental_bias_check": "pre_experiment_bias"}
# For a check that comes without its type.
_NAMES = {"srm": r"\bbalanced?\b|sample.ratio|\bsrm\b|imbalance", "pre_experiment_bias": r"pre.?experiment"}


def checks(experiment: Experiment, counts: dict[str, int]) -> list[Check]:
    """One check an id. `counts` is empty when the units in each group are not known."""
    found = [_sample_ratio(experiment, counts), *map(_theirs, experiment.health_checks)]
    overall = _STATUSES.get(experiment.health_check_status.upper())
    if overall in ("warn", "fail") and all(_severity(check) < _SEVERITY.index(overall) for check in found[1:]):
        message = f"Statsig's health checks stand at {experiment.health_check_status}. See its Diagnostics tab."
        found.append(Check(id="health_check_status", status=overall, message=message))
    return [_merged([check for check in found if check.id == name]) for name in dict.fromkeys(c.id for c in found)]


def _theirs(check: HealthCheck) -> Check:
    kind, name = check.type, check.name.lower()
    by_name = next((ours for ours, pattern in reversed(_NAMES.items()) if re.search(pattern, name)), None)
    label = f"Statsig's check {check.name or kind} stands at {check.status or 'no status'}"
    return Check(
        id=_OUR_IDS.get(kind, kind) or by_name or "_".join(re.findall(r"\w+", name)) or "health_check",
        status=_STATUSES.get(check.status.upper(), "skipped"),
        message=f"{label}: {check.description.rstrip('.')}." if check.description else f"{label}.",
        values={"statsig_status": check.status} | check.metadata,
    )


def _sample_ratio(experiment: Experiment, counts: dict[str, int]) -> Check:
    # A group that was switched off stopped growing, which is no fault of assignment.
    names = [group.name for group in experiment.groups if group.size and not group.disabled and group.name in counts]
    observed = np.array([[counts[name] for name in names]], dtype=float)
    shares = np.array([[experiment.split.get(name, 0) for name in names]])
    p = sample_ratio_p(observed, shares / shares.sum()) if observed.any() and shares.any() else math.nan
    if math.isnan(p):
        return Check(
            id="srm", status="skipped", message="Statsig gave no counts of exposed units to test the split on."
        )
    expected = (observed.sum() * shares[0] / shares.sum()).tolist()
    status: Status = "fail" if p < FAIL_BELOW else "warn" if p < WARN_BELOW else "pass"
    verb = {"pass": "match", "warn": "are unusually far from", "fail": "do not match"}[status]
    sizes = wording.joined([f"{name} {counts[name]:,}" for name in names])
    return Check(
        id="srm",
        status=status,
        message=f"Statsig's group sizes {verb} the planned split ({sizes} units; {wording.p_equals(p)}).",
        values={
            "p_value": p,
            "observed": {name: counts[name] for name in names},
            "expected": dict(zip(names, expected, strict=True)),
        },
    )


def _merged(namesakes: list[Check]) -> Check:
    worst = max(namesakes, key=_severity)
    messages = [
        check.message for check in namesakes if check.status == worst.status or check.status in ("warn", "fail")
    ]
    values = {key: value for check in reversed(namesakes) for key, value in check.values.items()}
    return Check(id=worst.id, status=worst.status, message=" ".join(messages), values=values)


def _severity(check: Check) -> int:
    return _SEVERITY.index(check.status)
