"""New columns that are near copies of a feature."""

from collections import Counter
from collections.abc import Iterator
from operator import eq

from .measures import line
from .sample import Known, Sample

_ALONE = 0.95
_AMONG_AMOUNTS = 0.6
_AMONG_LABELS = 0.38
_LEAST_Z = 4
_MOST_PRODUCTS = 3_000_000
_FEWEST_ROWS = 400


def find(sample: Sample, known: Known) -> Iterator[str]:
    expected = {*known.watched, *known.others}
    new = [name for name in sample.names if name not in expected]
    rows = max(_FEWEST_ROWS, _MOST_PRODUCTS // max(len(new) * len(known.features), 1))
    step = max(len(sample.rows) // rows, 1)
    for feature in known.features if new else ():
        is_amount = sample.is_numeric(feature) and len(set(sample.cells(feature))) > 3
        likeness = {name: (_correlation if is_amount else _agreement)(sample, feature, name, step) for name in new}
        limit = max(_AMONG_AMOUNTS if is_amount else _AMONG_LABELS, _LEAST_Z / len(sample.rows) ** 0.5)
        alike = sorted((name for name in new if likeness[name] >= limit), key=lambda name: -likeness[name])
        if len(alike) > 1 or (alike and likeness[alike[0]] >= _ALONE):
            yield (
                f"The miniature lacks {', '.join(map(repr, alike[:4]))}{' and more' if alike[4:] else ''}, which "
                f"nearly copy the feature {feature!r} (up to {likeness[alike[0]]:.2f}) and would share its effect."
            )


def _correlation(sample: Sample, feature: str, other: str, step: int) -> float:
    return abs(line(sample.numbers(feature)[::step], sample.numbers(other)[::step]).r)


def _agreement(sample: Sample, feature: str, other: str, step: int) -> float:
    """Cohen's kappa."""
    first, second = sample.cells(feature)[::step], sample.cells(other)[::step]
    counts, n = Counter(second), len(first)
    by_chance = sum(count * counts[label] for label, count in Counter(first).items()) / n**2
    agreeing: int = sum(map(eq, first, second))
    return (agreeing / n - by_chance) / (1 - by_chance) if by_chance < 1 else 0
