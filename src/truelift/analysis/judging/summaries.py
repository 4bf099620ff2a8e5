"""Compare two arms of which only the count, mean and variance are known."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from truelift.analysis.judging.comparisons import Rules, compare_all
from truelift.analysis.measuring.estimates import Estimate
from truelift.documents import Section, validated
from truelift.errors import TrueliftError
from truelift.results import Comparison, MetricSummary
from truelift.spec.values import Alpha, AnyCase, Magnitude
from truelift.stats.effects import Layout, level, moment_effect
from truelift.stats.moments import Moments


class _Figures(Section):
    n: Annotated[int, Field(ge=1, le=10**15)]
    mean: Magnitude
    variance: Annotated[Magnitude, Field(ge=0)]


class _Settings(Section):
    alpha: Alpha
    better: Annotated[Literal["higher", "lower"], AnyCase]
    metric: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    """One arm's units, their mean, and their sample variance, which divides by n - 1."""

    n: int
    mean: float
    variance: float

    def __post_init__(self) -> None:
        for name, value in validated(_Figures, asdict(self), "Summary"):
            object.__setattr__(self, name, value)


def compare(
    control: Summary,
    treatment: Summary,
    *,
    alpha: float = 0.05,
    better: Literal["higher", "lower"] = "higher",
    metric: str = "metric",
) -> Comparison:
    """Welch's test of two arms' means, with the lift's interval and the posterior under a flat prior."""
    settings = validated(_Settings, {"alpha": alpha, "better": better, "metric": metric}, "compare")
    for arm in (control, treatment):
        if not isinstance(arm, Summary):
            raise TrueliftError(f"Cannot compare a {type(arm).__name__}. Pass Summary(n=, mean=, variance=).")
    described = MetricSummary(kind="mean", role="primary", better=settings.better, definition="")
    estimates, metrics = {settings.metric: _estimate(control, treatment)}, {settings.metric: described}
    return compare_all(estimates, metrics, [None], ["treatment"], Rules(alpha=settings.alpha))[0]


def _estimate(*arms: Summary) -> Estimate:
    n, mean, variance = np.array([[[arm.n, arm.mean, arm.variance] for arm in arms]], float).transpose(2, 0, 1)
    pooled = Moments(n, mean[..., None], (variance * (n - 1) / n)[..., None, None])
    by_period = pooled[:, :, None]
    effect = moment_effect(by_period[:, :1], by_period[:, 1:], Layout(), textbook=True)
    nobody = np.zeros_like(n)
    return Estimate(n, n, nobody, nobody, *level(pooled, Layout()), effect)
