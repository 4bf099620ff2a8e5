"""Corrections for testing many things at once. A NaN is no test and does not count."""

import numpy as np

from truelift.spec.values import Correction
from truelift.stats.arrays import Floats


def adjust(p_values: Floats, method: Correction) -> Floats:
    """Adjusted p-values for families that lie along the last axis."""
    order = np.argsort(p_values, axis=-1)  # NaN sorts last
    rising = np.take_along_axis(p_values, order, axis=-1)
    tests = np.isfinite(p_values).sum(-1, keepdims=True)
    rank = np.arange(1, p_values.shape[-1] + 1)
    if method == "holm":
        corrected = np.maximum.accumulate(rising * (tests - rank + 1), axis=-1)
    else:
        corrected = np.fmin.accumulate((rising * tests / rank)[..., ::-1], axis=-1)[..., ::-1]
    adjusted = np.empty_like(p_values)
    np.put_along_axis(adjusted, order, np.minimum(corrected, 1), axis=-1)
    return adjusted
