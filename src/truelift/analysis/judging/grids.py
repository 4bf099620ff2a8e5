"""From arrays of figures to the fields of results, whole arrays at a time."""

from typing import Any

import numpy as np

from truelift.results import Basis
from truelift.stats.arrays import Floats
from truelift.stats.effects import Effect

Grid = list[list[Any]]


def records(**fields: Floats | float) -> Grid:
    """A dict for each place of some two-dimensional arrays. What cannot be computed is null."""
    values = np.stack(np.broadcast_arrays(*fields.values()), -1) + 0.0  # adding 0.0 turns -0.0 into 0.0
    plain = values.astype(object)
    plain[~np.isfinite(values)] = None
    return [[dict(zip(fields, place, strict=True)) for place in row] for row in plain.tolist()]


def intervals(estimate: Floats, low: Floats, high: Floats) -> Grid:
    rows = records(estimate=estimate, low=low, high=high)
    return [[None if bounds["estimate"] is None else bounds for bounds in row] for row in rows]


def bases(effect: Effect) -> Grid:
    return records(**{name: getattr(effect, name) for name in Basis.model_fields})
