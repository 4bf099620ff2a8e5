"""What a stone did to one estimand, from pairs of runs on the same draw with and without it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from truelift.jab.folder.storage import Document
from truelift.jab.grading import columns
from truelift.jab.grading.bounds import Bounded, Values, mean_of, rms_of, sd_of
from truelift.jab.grading.columns import Runs
from truelift.jab.spec import Spec

ALPHA = 0.01
COVERAGE_LOSS = 0.05
FEWEST_FOR_HARM = 4
FEWEST_FOR_NO_HARM = 8
# The clean runs' standard deviation is an estimate too. Its bounds are mild: they add to the change's.
_ALPHA_OF_SD = 0.15


@dataclass(frozen=True)
class Harm:
    name: str
    truth: float
    estimate: float
    movement: Bounded
    """The mean paired change."""
    change: Bounded
    """The root-mean-square paired change."""
    tolerance: Bounded
    lost: int
    """The runs that ended without a finite estimate, or without their interval."""
    coverage: Bounded | None
    least_coverage: float
    harmed: NDArray[np.bool_]

    @property
    def moves_estimate(self) -> bool:
        return len(self.harmed) >= FEWEST_FOR_HARM and self.change.low > self.tolerance.high

    @property
    def breaks_interval(self) -> bool:
        is_judged = len(self.harmed) >= FEWEST_FOR_NO_HARM
        return is_judged and self.coverage is not None and self.coverage.high < self.least_coverage

    @property
    def is_shown(self) -> bool:
        return bool(self.lost) or self.moves_estimate or self.breaks_interval

    @property
    def keeps_estimate(self) -> bool:
        return len(self.harmed) >= FEWEST_FOR_NO_HARM and self.change.high < self.tolerance.low

    @property
    def is_ruled_out(self) -> bool:
        keeps_interval = self.coverage is None or self.coverage.low >= self.least_coverage
        return not self.lost and self.keeps_estimate and keeps_interval

    @property
    def severity(self) -> tuple[bool, bool, float]:
        in_tolerances = self.change.estimate / self.tolerance.estimate
        return self.is_shown, not self.is_ruled_out, math.inf if math.isnan(in_tolerances) else in_tolerances

    def __str__(self) -> str:
        if self.lost:
            return f"{self.name} or its interval is not a number in {self.lost} of {len(self.harmed)} runs"
        verb = "rises" if self.movement.low > 0 else "falls" if self.movement.high < 0 else "moves"
        moves = f"{self.name} {verb} by {self.change} against a tolerance of {self.tolerance.estimate:.3g}"
        if self.moves_estimate or self.coverage is None or self.coverage.low >= self.least_coverage:
            return moves
        share = f"{self.coverage.estimate:.0%} ({self.coverage.low:.0%} to {self.coverage.high:.0%})"
        return f"{moves}; its interval holds the truth {share} of the time"

    def entry(self) -> Document:
        return columns.comparison(self.truth, self.estimate) | {
            "degraded": self.is_shown,
            "movement": self.movement,
            "rms_change": self.change,
            "tolerance": self.tolerance.estimate,
            "coverage": self.coverage,
            "lost_runs": self.lost,
        }


def measure_harm(name: str, spec: Spec, before: Runs, after: Runs, all_clean: Runs) -> Harm:
    changes = columns.estimates(after, name) - columns.estimates(before, name)
    misses_before, misses_after = columns.misses(before, name), columns.misses(after, name)
    lost = np.isnan(changes) | (np.isnan(misses_after) & ~np.isnan(misses_before))
    truth, sd = columns.typical_truth(all_clean, name), sd_of(columns.errors(all_clean, name), _ALPHA_OF_SD)
    tolerance = Bounded(*(spec.tolerance.of_change(truth, end) for end in (sd.estimate, sd.low, sd.high)))
    coverage = _coverage(misses_before, misses_after, columns.misses(all_clean, name), spec.coverage)
    least_coverage = spec.coverage - COVERAGE_LOSS
    # Coverage belongs to the method and not to one draw, so a loss of it harms every run.
    undercovers = coverage is not None and coverage.estimate < least_coverage
    return Harm(
        name,
        truth=float(columns.truths(after, name).mean()),
        estimate=mean_of(columns.estimates(after, name)[~lost], ALPHA).estimate,
        movement=mean_of(changes[~lost], ALPHA),
        change=rms_of(changes[~lost], ALPHA),
        tolerance=tolerance,
        lost=int(lost.sum()),
        coverage=coverage,
        least_coverage=least_coverage,
        harmed=lost | (np.abs(changes) > tolerance.estimate) | undercovers,
    )


def _coverage(before: Values, after: Values, all_clean: Values, nominal: float) -> Bounded | None:
    """How often the interval holds the truth under the stone.

    Counting hits would take hundreds of runs. But coverage follows from the mean square of the error in
    half-widths, and the paired clean run, whose mean square is known, removes most of the noise from that
    (a control variate).
    """
    usable = ~np.isnan(before) & ~np.isnan(after)
    if not usable.any():
        return None
    before, after = before[usable], after[usable]
    critical = float(ndtri((1 + nominal) / 2))
    # A clean interval counts as exact, unless it is shown to be wider than it need be.
    clean_square = min(1 / critical, rms_of(all_clean[~np.isnan(all_clean)], ALPHA).high) ** 2
    slope = float(before @ after / (before @ before)) if before.any() else 0.0
    square = mean_of(after**2 - slope**2 * (before**2 - clean_square), ALPHA)
    ends = (square.estimate, square.high, square.low)
    return Bounded(*(2 * float(ndtr(max(end, 1e-12) ** -0.5)) - 1 for end in ends))
