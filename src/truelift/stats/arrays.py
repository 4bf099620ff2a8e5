"""Array types, and the convention that 0/0 is a quiet NaN."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def quietly(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Empty arms and zero baselines are ordinary input, and NaN is their answer."""
    return np.errstate(all="ignore")(function)
