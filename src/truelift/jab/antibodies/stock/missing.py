"""Empty cells that do not fall at random."""

import math
from collections.abc import Iterator

from .measures import line, ranks
from .sample import Known, Sample

_LEAST_SHARE = 0.02
_LEAST_GAP = 0.4
_LEAST_Z = 4
_WITNESSES = 12


def find(sample: Sample, known: Known, most_empty: float = 0.9) -> Iterator[str]:
    """`most_empty` is the share beyond the usual one at which any empty cells fire, also random ones."""
    for name in known.watched:
        blanks = sample.blanks(name)
        share, usual = sum(blanks) / len(blanks), known.empty.get(name, 0)
        unusual = share - usual - _LEAST_Z * math.sqrt(usual * (1 - usual) / len(blanks))
        lead = f"{name!r} is empty in {share:.1%} of the rows"
        if unusual > most_empty:
            yield f"{lead}, against {usual:.1%} in the miniature."
        elif unusual >= _LEAST_SHARE and share < 1:
            for other in [other for other in (*known.watched, *known.others) if other != name][:_WITNESSES]:
                if other in sample and (gap := _gap(blanks, share, sample.amounts(other))):
                    yield f"{lead}, and not at random: those rows have {'higher' if gap > 0 else 'lower'} {other!r}."


def _gap(blanks: list[bool], share: float, values: list[float] | None) -> float:
    """How far the blank rows stand from the rest, in standard deviations of rank. 0 if it is slight or unsure."""
    if values is None:
        return 0
    fit = line(blanks, ranks(values))
    gap = fit.r / math.sqrt(share * (1 - share))
    return gap if abs(gap) >= _LEAST_GAP and fit.z >= _LEAST_Z else 0
