"""Sample ratio, bias from before the experiment, and the other diagnostics."""

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.reviewing.checks.told import worst_of
from truelift.reviewing.reading.slices import StatisticianSlice

_NAMED = {"srm": "the sample ratio", "pre_experiment_bias": "pre-experiment bias"}


def check(given: StatisticianSlice) -> Outcome:
    ran = [check for check in given.checks if check.status != "skipped"]
    if not ran:
        return skipped("The results hold no health checks. Pass --experiment to run them on the raw data.")
    failures = [check.message for check in ran if check.status == "fail"]
    warnings = [check.message for check in ran if check.status == "warn"]
    if failures:
        failures.append("Find and fix the cause before anyone decides on these results.")
    ids = {check.id for check in ran}
    covered = [name for check, name in _NAMED.items() if check in ids]
    lacking = [name for check, name in _NAMED.items() if check not in ids]
    passed = f"Every health check passes ({len(ran)})"
    passed += f", among them {wording.joined(covered)}" * bool(covered)
    passed += f"; {wording.joined(lacking)} could not be tested" * bool(lacking)
    values = {status: [check.id for check in ran if check.status == status] for status in ("fail", "warn")}
    return worst_of(failures, warnings, f"{passed}.", values)
