"""How an outcome responds to a row's score, which is the sum of its planted effects."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import expit, logit

from truelift.jab.like.model.shapes import Label, Number
from truelift.stats.arrays import Floats

LOGISTIC_SD = float(np.pi / np.sqrt(3))


class Response(Protocol):
    def at(self, scores: Floats, ranks: Floats) -> Floats:
        """The outcomes of rows whose luck has these ranks. A label is its place among the levels."""
        ...

    def chances(self, scores: Floats) -> tuple[Floats, Floats]:
        """For each score, a row of outcomes and a row of their chances."""
        ...


@dataclass(frozen=True)
class Logistic:
    """An ordered logistic model. The outcome keeps its distribution, and the score decides who gets the high values.

    With two levels it is the usual logistic model.
    """

    shape: Label | Number
    grid: Floats
    ranks: Floats
    """Of each point of the grid, in the population's score plus luck."""

    @classmethod
    def fitted(cls, shape: Label | Number, scores: Floats, weights: Floats | None = None) -> "Logistic":
        usual = np.quantile(scores, (np.arange(500) + 0.5) / 500, weights=weights, method="inverted_cdf")
        grid = np.linspace(usual[0] - 16, usual[-1] + 16, 2000)
        return cls(shape, grid, expit(grid[:, None] - usual).mean(axis=1))

    def at(self, scores: Floats, ranks: Floats) -> Floats:
        overall = np.interp(scores + logit(ranks), self.grid, self.ranks)
        if isinstance(self.shape, Number):
            return self.shape.at(overall)
        return np.searchsorted(self.shape.steps()[0], overall).astype(float)

    def chances(self, scores: Floats) -> tuple[Floats, Floats]:
        ends, values = self.shape.steps()
        below = expit(np.interp(ends, self.ranks, self.grid) - scores[:, None])
        return np.broadcast_to(values, (len(scores), len(values))), np.diff(below, prepend=0, append=1)


@dataclass(frozen=True)
class Linear:
    """The score plus noise of the outcome's shape, as least squares assumes it."""

    shape: Number
    shrink: float
    offset: float
    floor: float

    @classmethod
    def fitted(cls, shape: Number, scores: Floats) -> "Linear":
        """The outcome keeps its mean and spread, unless an outcome that is never negative needs a higher mean."""
        mean, sd = moments(shape)
        shrink = float(np.sqrt(max(1 - scores.var() / (sd**2 or 1), 0.25)))
        offset = (1 - shrink) * mean
        if shape.lowest < 0:
            return cls(shape, shrink, offset, -np.inf)
        lows = shrink * shape.at(np.linspace(0, 1, 101)) + np.quantile(scores, np.linspace(0.002, 1, 100))[:, None]
        floor = shape.lowest / 2
        return cls(shape, shrink, max(offset, floor - float(np.quantile(lows, 0.002))), floor)

    def at(self, scores: Floats, ranks: Floats) -> Floats:
        return self.shape.rounded(self._sum(scores, self.shape.at(ranks)))

    def chances(self, scores: Floats) -> tuple[Floats, Floats]:
        ends, noise = self.shape.steps()
        values = self._sum(scores[:, None], noise)
        return values, np.broadcast_to(np.diff(ends, prepend=0, append=1), values.shape)

    def _sum(self, scores: Floats, noise: Floats) -> Floats:
        return np.maximum(self.offset + scores + self.shrink * noise, self.floor)


def moments(shape: Label | Number) -> tuple[float, float]:
    """The mean and the standard deviation."""
    ends, values = shape.steps()
    chances = np.diff(ends, prepend=0, append=1)
    mean = float(values @ chances)
    return mean, float(np.sqrt((values - mean) ** 2 @ chances))
