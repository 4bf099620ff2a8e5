"""Part of a column on another scale: a second hump or two far wings, which the outcome does not follow."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from .measures import Values, filled, line, median
from .sample import Known, Sample

_LEAST_Z = 3.5
_WING = 5 / 0.6745
"""Five standard deviations of a normal curve, in median distances."""
_WING_SHARE = 0.025
_FEWEST_DISTINCT = 8
# How far out, in standard deviations, the outcome of honest rows would place them at the least.
_REACH_OF_A_HUMP, _REACH_OF_WINGS = 2, 3.3
# The least rise from the valley, as a factor and in standard errors. A small factor in a skewed column gives a faint
# hump, and any factor in a count gives one of few values. The outcome must put such rows well inside the bulk.
_PLAIN_HUMP, _FAINT_HUMP = (2.5, 2.5), (1.3, 4)
_REACH_OF_A_FAINT_HUMP = 1
_FEWEST_COUNTS = 4

Bounds = tuple[float, float]


def find(sample: Sample, known: Known, needs_link: bool = True) -> Iterator[str]:
    """Without `needs_link` the shape alone fires, unless the outcome is shown to follow it."""
    outcome = sample.amounts(known.outcome) if known.outcome else None
    for name in filter(sample.is_numeric, known.features or known.watched):
        values = sample.numbers(name)
        sizes = [value for value in filled(values) if value]
        for bounds, least_reach, is_plain in _shapes(sizes):
            far = [value < bounds[0] or value > bounds[1] for value in values]
            reach = _reach(values, far, outcome) if outcome and name != known.outcome else None
            if is_plain and not needs_link if reach is None else reach < least_reach:
                yield _message(name, values, far, is_linked=reach is not None)


def _shapes(sizes: Values) -> Iterator[tuple[Bounds, float, bool]]:
    """The bulk's bounds, the least reach of honest rows beyond them, and whether the shape alone is telling."""
    variety = len(set(sizes))
    if variety >= 2 * _FEWEST_DISTINCT and (wings := _wings(sizes)):
        yield wings, _REACH_OF_WINGS, True
    if variety >= 2 * _FEWEST_DISTINCT and (hump := _hump(sizes, _PLAIN_HUMP, _FEWEST_DISTINCT)):
        yield hump, _REACH_OF_A_HUMP, True
    elif variety > _FEWEST_COUNTS and (hump := _hump(sizes, _FAINT_HUMP, 2)):
        is_a_count = all(size % 1 == 0 for size in sizes)
        yield hump, _REACH_OF_A_FAINT_HUMP, is_a_count and bool(_hump(sizes, _PLAIN_HUMP, 2))


def _wings(values: Values) -> Bounds | None:
    """The bounds of the bulk, if many values lie far out on both sides of it. Skew gives one side only."""
    centre = median(values)
    width = _WING * median([abs(value - centre) for value in values])
    low, high = centre - width, centre + width
    sides = sum(value < min(low, 0) for value in values), sum(value > max(high, 0) for value in values)
    has_wings = width and sum(sides) >= _WING_SHARE * len(values) and min(sides) >= max(2, 0.05 * sum(sides))
    return (low, high) if has_wings else None


def _hump(values: Values, shape: tuple[float, float], fewest_distinct: int) -> Bounds | None:
    """The bounds of the bulk, if the count in each doubling of size falls and then rises again."""
    sizes = sorted(map(abs, values))
    least_rise, least_z = shape
    start = centre = median(sizes)
    valley, floor = centre, len(sizes)
    while start <= sizes[-1]:
        window = sizes[bisect_left(sizes, start) : bisect_left(sizes, 2 * start)]
        count = len(window)
        if count < floor:
            valley, floor = 1.5 * start, count
        rises = count >= max(least_rise * floor, 0.01 * len(sizes)) and count - floor >= least_z * math.sqrt(
            count + floor
        )
        if rises and start >= 3 * centre and len(set(window)) >= fewest_distinct:
            return -valley, valley
        start *= 2**0.25
    return None


def _reach(values: Values, far: list[bool], outcome: Values) -> float | None:
    """Where the outcome says that the far rows lie, in the bulk's standard deviations. None if it says nothing."""
    bulk = line([math.nan if is_far else value for value, is_far in zip(values, far, strict=True)], outcome)
    pairs = [(x, y) for x, y, is_far in zip(values, outcome, far, strict=True) if is_far and y == y]
    if bulk.z < _LEAST_Z or not pairs:
        return None
    return sum(math.copysign(1, x - bulk.x) * (y - bulk.y) for x, y in pairs) / len(pairs) / bulk.slope / bulk.x_sd


def _message(name: str, values: Values, far: list[bool], *, is_linked: bool) -> str:
    outer, inner = (
        median([abs(value) for value, is_far in zip(values, far, strict=True) if is_far == side and abs(value) > 0])
        for side in (True, False)
    )
    ending = ", and the outcome does not follow" if is_linked else ""
    return (
        f"{sum(far) / len(far):.0%} of {name!r} is about {outer / inner:,.0f} times the size of the rest{ending}. "
        "It may be in another unit."
    )
