"""Cells that are typed unlike the rest of their column."""

import math
from collections import Counter
from collections.abc import Iterator

from .sample import Known, Sample


def find(sample: Sample, known: Known) -> Iterator[str]:
    for name in known.watched:
        yield from (_among_numbers if sample.is_numeric(name) else _among_labels)(sample, name)


def _among_numbers(sample: Sample, name: str) -> Iterator[str]:
    cells = zip(sample.cells(name), sample.numbers(name), sample.blanks(name), strict=True)
    if odd := [cell for cell, number, is_blank in cells if math.isnan(number) and not is_blank]:
        yield f"{name!r} holds numbers, but {len(odd) / len(sample.rows):.2%} of it does not, such as {odd[0][:40]!r}."


def _among_labels(sample: Sample, name: str) -> Iterator[str]:
    usual: dict[str, str] = {}
    for label, _ in Counter(sample.cells(name)).most_common():
        first = usual.setdefault(label.strip().casefold(), label)
        if first != label and label.strip():
            yield f"{name!r} spells one label in two ways: {first[:40]!r} and {label[:40]!r}."
