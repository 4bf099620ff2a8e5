"""A column that is distributed unlike the miniature's. It suits only a miniature that has the real data's scales."""

import math
from collections.abc import Iterator

from .measures import filled
from .sample import Known, Sample

_LEAST_ODDS = 1.4
_LEAST_EXCESS = 0.005
_LEAST_SURPRISE = 9.5


def find(sample: Sample, known: Known) -> Iterator[str]:
    for name in filter(sample.__contains__, known.bands):
        values = filled(sample.amounts(name) or [])
        for low, high, usual in known.bands[name] if values else ():
            share = sum(not low <= value <= high for value in values) / len(values)
            is_large = share > usual + _LEAST_EXCESS and share * (1 - usual) > _LEAST_ODDS * usual * (1 - share)
            if is_large and len(values) * _divergence(share, usual) > _LEAST_SURPRISE:
                where = f"outside {low:.4g} to {high:.4g}"
                if max(-low, high) > 1e300:
                    where = f"above {high:.4g}" if low < -1e300 else f"below {low:.4g}"
                yield f"{share:.1%} of {name!r} lies {where}, against {usual:.2%} in the miniature."


def _divergence(share: float, usual: float) -> float:
    """Kullback-Leibler. Times the rows, it bounds the log of the chance of such a share (Chernoff)."""
    return sum(p * math.log(p / q) for p, q in ((share, usual), (1 - share, 1 - usual)) if p)
