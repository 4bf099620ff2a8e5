"""Empty cells that do not fall at random."""

import math
from collections.abc import Iterator

from .measures import Line, line, ranks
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
        elif unusual >= _LEAST_SHARE and share < 1 and (difference := _difference(blanks, name, sample, known)):
            yield f"{lead}, and not at random: those rows have {difference}."


def _difference(blanks: list[bool], name: str, sample: Sample, known: Known) -> str:
    """How the blank rows differ from the rest: in one column, or in the model's columns together."""
    others = [other for other in (*known.watched, *known.others) if other != name and other in sample][:_WITNESSES]
    fits = {other: line(blanks, ranks(values)) for other in others if (values := sample.amounts(other))}
    groups = [[other] for other in fits] + [[other for other in fits if other in known.watched]]
    for group in filter(None, groups):
        if _stands_apart([fits[other] for other in group]):
            strongest = max(group, key=lambda other: fits[other].z)
            if not sample.is_numeric(strongest):
                return f"another mix of {strongest!r}"
            return f"{'higher' if fits[strongest].r > 0 else 'lower'} {strongest!r}"
    return ""


def _stands_apart(fits: list[Line]) -> bool:
    """The gap is in standard deviations of rank. The bar is about what a chi-square passes once in 15,000 times."""
    gap = math.hypot(*(fit.r / fit.x_sd for fit in fits if fit.x_sd))
    return gap >= _LEAST_GAP and sum(fit.z**2 for fit in fits) >= _LEAST_Z**2 + 3.3 * (len(fits) - 1)
