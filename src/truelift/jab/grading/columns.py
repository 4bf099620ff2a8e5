"""One estimand's numbers across a series of runs."""

from collections.abc import Sequence

import numpy as np

from truelift.jab.grading.bounds import Values, tamed
from truelift.jab.workbench.lab import Observation

Runs = Sequence[Observation]


def truths(runs: Runs, name: str) -> Values:
    return np.array([run.truth.get(name, np.nan) for run in runs])


def estimates(runs: Runs, name: str) -> Values:
    """NaN where there is no finite estimate."""
    values = np.array([run.answer.estimate(name) for run in runs])
    return tamed(np.where(np.isfinite(values), values, np.nan))


def errors(runs: Runs, name: str) -> Values:
    return estimates(runs, name) - truths(runs, name)


def typical_truth(runs: Runs, name: str) -> float:
    """The size of the truth, which may differ a little from draw to draw."""
    return float(np.abs(truths(runs, name)).mean())


def misses(runs: Runs, name: str) -> Values:
    """How far the truth lies from the middle of each interval, in half-widths: beyond 1 is outside.

    NaN where there is no usable interval.
    """
    ends = np.array([run.answer.interval(name) for run in runs]).reshape(-1, 2)
    low, high = tamed(np.where(np.isfinite(ends), ends, np.nan)).T
    half_width = np.where(high >= low, np.maximum((high - low) / 2, 1e-12 * np.abs(high) + 1e-100), np.nan)
    return np.asarray(np.clip((truths(runs, name) - (low + high) / 2) / half_width, -1e6, 1e6))


def comparison(truth: float, estimate: float) -> dict[str, float]:
    error = abs(estimate - truth)
    return {"truth": truth, "estimate": estimate, "abs_err": error, "rel_err": error / (abs(truth) or 1)}
