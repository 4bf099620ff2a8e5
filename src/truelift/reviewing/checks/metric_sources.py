"""Null or missing data in a metric, other than in a cohort that is too young to have any."""

from datetime import date

from truelift import wording
from truelift.outcome import Outcome
from truelift.results import Check, Comparison, Status
from truelift.reviewing.checks.told import worst_of
from truelift.reviewing.reading.glossary import meaning_of
from truelift.reviewing.reading.slices import DataEngineerSlice

_TRACE = "Trace its source before relying on it."


def check(given: DataEngineerSlice) -> Outcome:
    problems: dict[Status, list[str]] = {"fail": [], "warn": [], "pass": [], "skipped": []}
    young = []
    for row in given.results.overall:
        if (found := _lack(given, row)) is None:
            continue
        if not _is_too_young(given, row):
            problems[found[0]].append(f"{given.about(row)} {found[1]}. {_TRACE}")
        elif given.classification.type == "existing_users" and _is_tenure(given, row):
            problems["warn"].append(
                f"{given.about(row)} {found[1]}. That is expected if it counts from exposure, but if it counts from "
                "sign-up, existing users should have values. Set `matures_after` in the glossary."
            )
        else:
            young.append(row.metric)
    young = list(dict.fromkeys(young))
    for check in given.checks:
        if check.status in ("fail", "warn") and not _is_expected(check, young):
            problems["fail" if _loses_data(check) else check.status].append(check.message)
    passed = "Every metric has its data" + f", but for {wording.joined(young)}, which it is too early for" * bool(young)
    return worst_of(problems["fail"], problems["warn"], f"{passed}.", {"too_young": young})


def _lack(given: DataEngineerSlice, row: Comparison) -> tuple[Status, str] | None:
    arms, sizes = (row.control, row.treatment), given.results.arms
    if all(arm.value is None for arm in arms):
        return "fail", "has no data"
    for name, arm in zip((given.results.control, row.variant), arms, strict=True):
        if arm.value is None:
            return "fail", f"has no data for {name}"
        if arm.missing > given.policy.max_missing * max(sizes.get(name, 0) - arm.open_windows, arm.missing):
            share = wording.percent(arm.missing / max(sizes.get(name, 0) - arm.open_windows, arm.missing))
            return "fail", f"is empty for {wording.plural(arm.missing, 'unit')} of {name} ({share})"
    if all(arm.value == 0 for arm in arms):
        is_good_news = given.results.metrics[row.metric].better == "lower"
        return "warn" if is_good_news else "fail", "is 0 for every unit"
    return None


def _is_too_young(given: DataEngineerSlice, row: Comparison) -> bool:
    """Where values are wholly absent no unit may be old enough; where only some are, the newest units."""
    arms, dates, period = (row.control, row.treatment), given.results.dates, given.period
    if any(arm.open_windows and not arm.n for arm in arms):
        return True
    wait = meaning_of(row.metric, given.results, given.glossary).matures_after
    if wait is None or period is None:
        return False
    today: date = dates.as_of.date() if dates.as_of else period.last
    has_values = all(arm.value for arm in arms)
    return (today - (period.last if has_values else period.first)).days < wait


def _is_tenure(given: DataEngineerSlice, row: Comparison) -> bool:
    return not row.control.open_windows and meaning_of(row.metric, given.results, given.glossary).is_tenure


def _is_expected(check: Check, young: list[str]) -> bool:
    """Empty values that all belong to young cohorts."""
    by_metric = check.values.get("units_by_metric", {}) if check.id == "empty_values" else {}
    empty = {name for name, units in by_metric.items() if units}
    return bool(empty) and empty <= set(young)


def _loses_data(check: Check) -> bool:
    """A source of events with a hole in it. An analysis only warns of that, since both arms have it."""
    if check.id == "missing_days":
        return any(table != "exposures" for table in check.values.get("days", ()))
    return check.id == "stale_data" and bool(check.values.get("behind"))
