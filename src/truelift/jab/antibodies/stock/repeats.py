"""Identical rows that chance does not explain. Counts, labels and zeros repeat by nature, and are left alone."""

import math
from collections import Counter
from collections.abc import Iterator

from .sample import EMPTY, Known, Sample

_LEAST_SHARE = 0.05
_FEWEST = 5
_BY_CHANCE = 0.01
_TIMES_CHANCE = 20
_UNIQUE_DIGITS = 10


def find(sample: Sample, known: Known) -> Iterator[str]:
    if max(sample.counts, default=1) == 1:
        return
    # In a small table no value can be shown to be rare, so the bar is what two unique values give.
    bar = max(_BY_CHANCE, 9 / sample.total)
    telling = [(count, twins) for count, twins in zip(sample.counts, _twins(sample, known), strict=True) if twins < bar]
    repeated = sum(count > 1 for count, _ in telling)
    expected = min(_TIMES_CHANCE * sum(twins for _, twins in telling), 3 * _LEAST_SHARE * len(telling))
    if repeated >= max(_FEWEST, _LEAST_SHARE * len(telling), expected):
        yield f"{repeated / len(telling):.0%} of the rows whose values are too rare to meet by chance occur again."


def _twins(sample: Sample, known: Known) -> list[float]:
    """For each row, how many copies it would have if the fine columns were independent."""
    twins, size = [float(sample.total)] * len(sample.rows), sum(sample.counts)
    for name in filter(sample.__contains__, [*known.keys, *known.fine]):
        cells = sample.cells(name)
        counts: Counter[str] = Counter()
        for cell, count in zip(cells, sample.counts, strict=True):
            counts[cell] += count
        is_key = len(counts) > 0.9 * len(cells) and (name in known.keys or _is_unrounded(cells))
        shares = {cell: count / size for cell, count in counts.items()}
        shares |= {cell: 0 for cell in counts if is_key and cell.strip().lower() not in EMPTY}
        twins = [product * shares[cell] for product, cell in zip(twins, cells, strict=True)]
    return twins


def _is_unrounded(cells: list[str]) -> bool:
    """Whether the values have so many digits that no two meet, unlike ratios of small counts."""
    long = [cell for cell in cells if len(cell) > _UNIQUE_DIGITS]
    return len(long) > 0.9 * len(cells) and len(set(long)) >= math.floor(0.995 * len(long))
