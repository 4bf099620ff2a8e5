"""A stray label among those that the pipeline was tested with."""

from collections import Counter
from collections.abc import Iterator

from .sample import EMPTY, Known, Sample

# Past this, the miniature's labels were only stand-ins for the real ones.
_MOST_SHARE = 0.2


def find(sample: Sample, known: Known) -> Iterator[str]:
    for name in filter(sample.__contains__, known.labels):
        expected = set(known.labels[name])
        new = Counter(cell for cell in sample.cells(name) if cell not in expected and cell.strip().lower() not in EMPTY)
        if 0 < new.total() <= _MOST_SHARE * len(sample.rows):
            yield f"{name!r} has the label {new.most_common(1)[0][0][:40]!r}, which the pipeline was not tested with."
