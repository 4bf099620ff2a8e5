"""Power for the planned effect. The observed effect plays no part: its "power" only restates the p-value."""

import math

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison
from truelift.reviewing.checks.told import worst_of
from truelift.reviewing.reading.slices import StatisticianSlice
from truelift.stats.power import Baseline, Design

_ROUNDING = 0.005


def check(given: StatisticianSlice) -> Outcome:
    results = given.results
    primary = [row for row in results.overall if results.metrics[row.metric].role == "primary"]
    is_corrected = any(row.p_adjusted != row.p_value for row in primary)
    alpha = results.alpha / (len(primary) if is_corrected else 1)
    designs = [(row, design) for row in primary if (design := _design(given, row, alpha))]
    if not designs:
        return skipped("No primary metric has a value and a standard error in control, so power cannot be computed.")
    planned = [(row, design) for row, design in designs if row.metric in given.planned_effect]
    return _for_planned(given, planned) if planned else _detectable(given, designs)


def _design(given: StatisticianSlice, row: Comparison, alpha: float) -> Design | None:
    control, treatment = _independent(row)
    value, error = row.control.value, row.control.standard_error
    if not (value and error and min(control, treatment) > 2):
        return None
    variance = error**2 * control * (1 - (row.variance_reduction or 0))
    is_rate = given.results.metrics[row.metric].kind == "proportion" and 0 < value < 1
    share = control / (control + treatment)
    return Design(Baseline(value, variance, "rate" if is_rate else "free"), share, 1 - share, alpha)


def _independent(row: Comparison) -> tuple[int, int]:
    return row.control.clusters or row.control.n, row.treatment.clusters or row.treatment.n


def _sign(given: StatisticianSlice, row: Comparison) -> int:
    return 1 if given.results.metrics[row.metric].better == "higher" else -1


def _for_planned(given: StatisticianSlice, designs: list[tuple[Comparison, Design]]) -> Outcome:
    """One primary metric that can show the effect is enough to decide on, so the others only warn."""
    wanted, powers, short = given.policy.min_power, {}, []
    for row, design in designs:
        lift, sign, n = given.planned_effect[row.metric], _sign(given, row), sum(_independent(row))
        diff = sign * min(lift * abs(design.baseline.value), design.baseline.room(sign))
        power = powers[given.about(row)] = design.power(n, diff)
        if power < wanted - _ROUNDING:
            growth = design.units_for(diff, wanted) / n
            units = row.control.n + row.treatment.n
            needs = f"about {units * growth:,.0f} units in the two arms, not {units:,}"
            short.append(
                f"{given.about(row)} has {power:.0%} power for the planned {wording.setting(lift)} effect; "
                f"{wording.setting(wanted)} needs {'more units than there can be' if math.isnan(growth) else needs}."
            )
    advice = "Run it longer, or say that no effect is ruled out and that a win is probably overstated."
    problems = [*short, advice] if short else []
    passed = f"Power for the planned effect is at least {min(min(powers.values()), 0.99):.0%}."
    is_blind = len(short) == len(designs)
    return worst_of(problems * is_blind, problems * (not is_blind), passed, {"power": powers})


def _detectable(given: StatisticianSlice, designs: list[tuple[Comparison, Design]]) -> Outcome:
    wanted, lifts = given.policy.min_power, {}
    for row, design in designs:
        diff = design.detectable(sum(_independent(row)), wanted, _sign(given, row))
        lifts[given.about(row)] = None if math.isnan(diff) else abs(diff / design.baseline.value)
    reach = [f"{wording.percent(lift) if lift else 'no change'} in {name}" for name, lift in lifts.items()]
    message = (
        f"No planned effect is named. With {wording.setting(wanted)} power this sample can detect "
        f"{wording.joined(reach, limit=3)}. If a smaller one matters, it is too small. Set `planned_effect`."
    )
    return Outcome("warn", message, {"detectable_lift": lifts})
