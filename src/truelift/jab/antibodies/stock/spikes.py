"""A few values that stand apart from the rest. A long tail thins out by degrees, and is left alone."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .measures import median, tail_bounds
from .sample import Known, Sample

_MOST_SHARE = 0.1
_TAIL = 20
_FEWEST_BELOW = 6
_LEAST_WEIGHT = 0.3
_WITNESSES = 6
# For a pile of one value, and for any other group: the least jump to it, and how unlikely that is (-log p).
_PILE, _GROUP = (1.5, 7), (2.5, 14)


def find(sample: Sample, known: Known) -> Iterator[str]:
    for name in filter(sample.is_numeric, known.watched):
        values = sample.numbers(name)
        # Zero often means "none", however far it is from the rest.
        rows = [row for row, value in enumerate(values) if value and value == value]
        centre = median([values[row] for row in rows] or [0])
        rows.sort(key=lambda row: -abs(values[row] - centre))
        distances = [abs(values[row] - centre) for row in rows]
        count = _apart(distances)
        if count and not _are_explained(rows[:count], name, sample, known):
            yield (
                f"{count / len(values):.2%} of {name!r} stands apart, such as {values[rows[0]]:.6g}: "
                f"{distances[count - 1] / distances[count]:.1f} times as far from the median as any other value."
            )


def _apart(distances: Sequence[float]) -> int:
    """How many of the largest lie beyond a gap that the tail below them cannot account for."""
    for count in range(2, int(_MOST_SHARE * len(distances)) + 1):
        if not distances[count]:
            break
        jump = distances[count - 1] / distances[count]
        least_jump, least_surprise = _PILE if distances[0] < 1.1 * distances[count - 1] else _GROUP
        if jump < least_jump:
            continue
        nearer = sorted(set(distances[count:]) - {0}, reverse=True)[: _TAIL + 1]
        # A few values say nothing of a tail, unless they are a count's or a rating's, with no step left out.
        if len(nearer) < _FEWEST_BELOW and (len(nearer) < 2 or nearer != list(range(len(nearer), 0, -1))):
            break
        below = list(map(math.log, nearer))
        # In a power-law tail, rank times log gap is exponential, with Hill's estimate as its mean.
        hill = max(sum(below) / len(below) - below[-1], 0.1)
        is_a_tier = math.log(jump) < 1.5 * max(outer - inner for outer, inner in pairwise(below[:4])) and count > _TAIL
        weight = sum(distance**2 for distance in distances[:count]) / sum(distance**2 for distance in distances)
        if count * math.log(jump) / hill >= least_surprise and weight >= _LEAST_WEIGHT and not is_a_tier:
            return count
    return 0


def _are_explained(rows: Sequence[int], name: str, sample: Sample, known: Known) -> bool:
    """Whether these rows are rare in other columns too, as a large customer's are."""
    share = max(len(rows) / len(sample.rows), 0.01)
    others = [other for other in (*known.watched, *known.others) if other != name and other in sample]
    rare = {row for other in others[:_WITNESSES] for row in _rare_rows(sample, other, share)}
    usual = len(rare) / len(sample.rows)
    return sum(row in rare for row in rows) / len(rows) > (1 + usual) / 2


def _rare_rows(sample: Sample, name: str, share: float) -> list[int]:
    if sample.is_numeric(name):
        low, high = tail_bounds(sample.numbers(name), 1.2 * share)
        return [row for row, value in enumerate(sample.numbers(name)) if value < low or value > high]
    cells = sample.cells(name)
    counts = Counter(cells)
    rare = [row for row, cell in enumerate(cells) if counts[cell] <= 2 * share * len(cells)]
    return rare if len(rare) <= 3 * share * len(cells) else []
