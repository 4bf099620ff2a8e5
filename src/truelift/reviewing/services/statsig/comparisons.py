"""One row of Statsig's results as a Comparison. The figures stay Statsig's; only their units change."""

import math
from statistics import NormalDist

from truelift.results import ArmValue, Comparison, Interval, MetricSummary, Verdict
from truelift.reviewing.services.statsig.shapes import Bounds, Experiment, Row

Reach = tuple[float, float]  # how far an interval goes below and above its estimate


def comparison(name: str, metric: MetricSummary, variant: str, row: Row, experiment: Experiment) -> Comparison:
    diff, lift = _estimates(row)
    p = row.p_value if row.p_value is not None and 0 <= row.p_value <= 1 else None
    error = math.hypot(row.control_std, row.test_std) if row.control_std and row.test_std else None
    diff_reach, lift_reach = _reaches(row, diff, lift, experiment, error)
    intervals = _interval(diff, diff_reach), _interval(lift, lift_reach)
    effect = intervals[0] if diff_reach and diff is not None else intervals[1] or intervals[0]
    threshold = row.adjusted_alpha if row.adjusted_alpha and 0 < row.adjusted_alpha < 1 else experiment.alpha
    verdict, note = _verdict(effect, p, threshold, metric, row)
    adjusted = None if p is None else min(p * experiment.alpha / threshold, 1)
    if verdict == "inconclusive" and p is not None and p < experiment.alpha:
        note = "Statsig's correction for several comparisons or looks leaves this short of significance."
        adjusted = adjusted if p >= threshold else None  # only the interval was corrected
    return Comparison(
        metric=name,
        variant=variant,
        control=ArmValue(n=round(row.control_units or 0), value=row.control_mean, standard_error=row.control_std),
        treatment=ArmValue(n=round(row.test_units or 0), value=row.test_mean, standard_error=row.test_std),
        diff=intervals[0],
        lift=intervals[1],
        standard_error=error or (sum(diff_reach) / 2 / _critical(experiment) if diff_reach else None),
        p_value=p,
        p_adjusted=adjusted,
        credible=None,
        chance_to_win=None,
        expected_loss=None,
        verdict=verdict,
        note=note,
    )


def _estimates(row: Row) -> tuple[float | None, float | None]:
    """The difference, and the lift with the difference's sign even where control is negative."""
    if row.error or 0 in (row.control_units, row.test_units):
        return None, None
    base = row.control_mean
    diff = row.value if row.absolute_change is None else row.absolute_change
    lift = None if row.percent_change is None or base == 0 else row.percent_change / 100
    if diff is None and lift is not None and base and base > 0:
        diff = lift * base  # unlike the means, it carries any CUPED adjustment
    if diff is None and base is not None and row.test_mean is not None:
        diff = row.test_mean - base
    if diff is not None and base and (lift is None or base < 0):
        lift = diff / abs(base)
    return diff, lift


def _reaches(
    row: Row, diff: float | None, lift: float | None, experiment: Experiment, error: float | None
) -> tuple[Reach | None, Reach | None]:
    """Of the difference and of the lift: sequential where that is on and usable, else at a fixed horizon."""
    percent, base = None if lift is None else 100 * lift, abs(row.control_mean or 0)
    absolute = relative = None
    if experiment.sequential_testing:
        absolute = _reach(
            diff, row.sequential_testing_confidence_interval, row.sequential_testing_confidence_interval_delta
        )
        relative = _reach(
            percent,
            row.percent_sequential_testing_confidence_interval,
            row.percent_sequential_testing_confidence_interval_delta,
        )
    if not absolute and not relative:
        half = row.confidence_interval_delta or row.absolute_confidence_interval_delta
        absolute = _reach(diff, row.confidence_interval, half)
        relative = _reach(percent, row.percent_confidence_interval, row.percent_confidence_interval_delta)
    if not absolute and not relative and error:
        absolute = _reach(diff, None, error * _critical(experiment))
    relative = _scaled(relative, 1 / 100)
    return absolute or _scaled(relative, base), relative or _scaled(absolute, base and 1 / base)


def _reach(estimate: float | None, bounds: Bounds | None, half: float | None) -> Reach | None:
    if estimate is not None and bounds and bounds.lower is not None and bounds.upper is not None:  # noqa: SIM102
        if bounds.lower < estimate < bounds.upper:
            return estimate - bounds.lower, bounds.upper - estimate
    return (half, half) if half and half > 0 else None


def _scaled(reach: Reach | None, factor: float) -> Reach | None:
    return (reach[0] * factor, reach[1] * factor) if reach and factor else None


def _interval(estimate: float | None, reach: Reach | None) -> Interval | None:
    if estimate is None:
        return None
    if reach is None:
        return Interval(estimate=estimate)
    return Interval(estimate=estimate, low=estimate - reach[0], high=estimate + reach[1])


def _verdict(
    effect: Interval | None, p: float | None, threshold: float, metric: MetricSummary, row: Row
) -> tuple[Verdict, str | None]:
    """An effect is real when the interval and the p-value, as far as they are given, both say so."""
    if effect is None:
        return "no_data", f"Statsig has no result for it{f' ({row.error})' if row.error else ''}."
    signs = []
    if effect.low is not None and effect.high is not None:
        signs.append(effect.low > 0 or effect.high < 0)
    if p is not None:
        # Beside an interval that excludes zero, a p near 1 is one-sided, and the effect goes the other way.
        signs.append((2 * (1 - p) if any(signs) and p > 0.5 else p) < threshold)
    if not signs:
        return "no_data", "Statsig gives no interval or p-value for it."
    if not all(signs) or not effect.estimate:
        return "inconclusive", None
    return "better" if (effect.estimate > 0) == (metric.better == "higher") else "worse", None


def _critical(experiment: Experiment) -> float:
    return NormalDist().inv_cdf(1 - experiment.alpha / 2)
