"""Small statistics on lists of floats, in which NaN is an empty cell."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

Values = Sequence[float]


class Line(NamedTuple):
    """The least-squares line through the rows that have both values."""

    n: int = 0
    x: float = 0
    y: float = 0
    x_sd: float = 0
    slope: float = 0
    r: float = 0

    @property
    def z(self) -> float:
        return abs(self.r) * math.sqrt(self.n)


def line(xs: Values, ys: Values) -> Line:
    if math.isnan(sum(xs) + sum(ys)):
        pairs = [(x, y) for x, y in zip(xs, ys, strict=True) if x == x and y == y]
        xs, ys = [x for x, _ in pairs], [y for _, y in pairs]
    n = len(xs)
    if n < 3 or min(xs) == max(xs) or min(ys) == max(ys):
        return Line()
    x_mean, y_mean = sum(xs) / n, sum(ys) / n
    xs, ys = [x - x_mean for x in xs], [y - y_mean for y in ys]
    xx, xy, yy = (sum(map(mul, *pair)) for pair in ((xs, xs), (xs, ys), (ys, ys)))
    if not xx or not yy:
        return Line()
    return Line(n, x_mean, y_mean, math.sqrt(xx / n), xy / xx, xy / math.sqrt(xx) / math.sqrt(yy))


def filled(values: Values) -> list[float]:
    return [value for value in values if value == value]


def median(values: Values) -> float:
    return sorted(values)[len(values) // 2]


def ranks(values: Values) -> list[float]:
    """From 0 to 1, with ties at their middle."""
    ordered = sorted(filled(values))
    scale = 2 * len(ordered)
    rank_of = {value: (bisect_left(ordered, value) + bisect_right(ordered, value)) / scale for value in set(ordered)}
    return [rank_of.get(value, math.nan) for value in values]


def tail_bounds(values: Values, share: float) -> tuple[float, float]:
    """At most `share` of the values lie below the first, and as many above the second."""
    ordered = sorted(filled(values)) or [math.nan]
    outside = int(share * len(ordered))
    return ordered[outside], ordered[-1 - outside]
