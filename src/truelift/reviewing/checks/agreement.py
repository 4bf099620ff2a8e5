"""The platform's figures beside our own. Two sound analyses differ a little, so only a real gap is flagged."""

from truelift import display, wording
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison
from truelift.reviewing.checks.told import effect, worst_of
from truelift.reviewing.reading.slices import DataEngineerSlice

_STANDARD_ERRORS = 2.0
_CAUSES = "Compare the dates, windows, caps, filters and unit ids on the two sides."


def check(given: DataEngineerSlice) -> Outcome | None:
    (ours, own_rows), *others = given.sources.items()
    if not others:
        reasons = [given.gaps[source] for source in ("experiment", "statsig") if source in given.gaps]
        return skipped(f"There is only {ours} to go by. {' '.join(reasons)}") if reasons else None
    own = {(row.metric, row.variant): row for row in own_rows if row.diff}
    pairs = [
        (label, own[row.metric, row.variant], row)
        for label, rows in others
        for row in rows
        if row.diff and (row.metric, row.variant) in own
    ]
    if not pairs:
        return skipped("The sources share no metric and arm by name. Add the platform's names as `aliases`.")
    failures, warnings, table = [], [], []
    for label, mine, theirs in pairs:
        effects = {ours: effect(given.results, mine), label: effect(given.results, theirs)}
        table.append({"metric": given.about(mine), **effects})
        both = f"{given.about(mine)} is {effects[label]} in {label}, and {effects[ours]} in {ours}."
        if _effects_differ(mine, theirs):
            failures.append(both)
        elif gap := _other_gap(given, mine, theirs):
            warnings.append(f"{given.about(mine)} {gap[0]} in {label}, and {gap[1]} in {ours}.")
    names = wording.joined([label for label, _ in others])
    passed = f"{names} and {ours} agree on {wording.plural(len(pairs), 'comparison')}."
    warnings += [_CAUSES] * bool(failures or warnings)
    return worst_of(failures, warnings, passed, {"side_by_side": table})


def _effects_differ(mine: Comparison, theirs: Comparison) -> bool:
    """By lift, which does not depend on the unit. On the same data, CUPED or a cap moves it by under one error."""
    if not (mine.lift and theirs.lift):
        return False
    errors = [
        abs(row.standard_error / row.control.value)
        for row in (mine, theirs)
        if row.standard_error and row.control.value
    ]
    return abs(mine.lift.estimate - theirs.lift.estimate) > max(_STANDARD_ERRORS * max(errors, default=0.005), 1e-3)


def _other_gap(given: DataEngineerSlice, mine: Comparison, theirs: Comparison) -> tuple[str, str] | None:
    """Theirs and ours, in words."""
    tolerance, figures = given.policy.max_total_off, display.Figures(given.results, mine)
    own, other = mine.control, theirs.control
    noise = _STANDARD_ERRORS * (own.standard_error or 0)
    if own.value and other.value is not None and abs(other.value - own.value) > max(tolerance * abs(own.value), noise):
        return f"is {figures.value(other.value)} in control", figures.value(own.value)
    is_per_unit = figures.metric.kind in ("proportion", "mean")  # a platform counts a ratio's participants only
    if is_per_unit and other.n and abs(other.n - own.n) > tolerance * own.n + own.open_windows:
        return f"has {wording.plural(other.n, 'unit')} in control", f"{own.n:,}"
    if mine.verdict != theirs.verdict:
        return f"is {theirs.verdict.replace('_', ' ')}", mine.verdict.replace("_", " ")
    return None
