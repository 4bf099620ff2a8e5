"""From estimates to comparisons: tests, posteriors, corrections and one verdict each."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from truelift.analysis.judging.grids import Grid, bases, intervals, records
from truelift.analysis.measuring.estimates import Estimate, Slice
from truelift.collector import uncollected
from truelift.results import Comparison, Credible, Interval, MetricSummary, Verdict
from truelift.spec import Spec
from truelift.spec.values import Correction
from truelift.stats import bayes, beta, frequentist, multiple
from truelift.stats.arrays import Floats, quietly
from truelift.stats.effects import Effect

_SEQUENTIAL_TUNING = 10_000  # units


@dataclass(frozen=True)
class Rules:
    """How effects are judged."""

    alpha: float = 0.05
    correction: Correction = "holm"
    is_final: bool = True
    planned_effect: float | None = None
    clustered: bool = False
    has_periods: bool = False

    @classmethod
    def of(cls, spec: Spec, *, is_final: bool) -> "Rules":
        has_periods = len(spec.split) > 1
        return cls(spec.alpha, spec.correction, is_final, spec.planned_effect, spec.cluster is not None, has_periods)

    @quietly
    def infer(self, effect: Effect, n: Floats) -> frequentist.Inference:
        """`n` is [slice, arm]."""
        if self.is_final:
            return frequentist.infer(effect, self.alpha)
        mixture = frequentist.mixture_for(4 / (1 / n[:, :1] + 1 / n[:, 1:]), _SEQUENTIAL_TUNING, self.alpha)
        if self.planned_effect:
            mixture = np.where(effect.base != 0, (self.planned_effect * effect.base) ** 2 / effect.variance, mixture)
        return frequentist.infer(effect, self.alpha, mixture)


@uncollected()
def compare_all(
    estimates: dict[str, Estimate],
    metrics: dict[str, MetricSummary],
    slices: list[Slice],
    treatments: list[str],
    rules: Rules,
) -> list[Comparison]:
    """The overall comparisons first, then the segments'."""
    judged = [_Judged(name, estimate, metrics[name], rules) for name, estimate in estimates.items()]
    p_values = np.stack([metric.inference.p_value for metric in judged])
    families = np.full(p_values.shape, "segments", dtype=object)
    families[:, 0] = np.array([metrics[name].role for name in estimates])[:, None]
    adjusted = np.empty_like(p_values)
    for family in set(families.flat):
        adjusted[families == family] = multiple.adjust(p_values[families == family], rules.correction)
    grids = [metric.comparisons(slices, treatments, own) for metric, own in zip(judged, adjusted, strict=True)]
    parts = [grid[:1] for grid in grids] + [grid[1:] for grid in grids]
    return [comparison for part in parts for row in part for comparison in row]


class _Judged:
    """One metric's inference, for all slices and treatments at once."""

    def __init__(self, name: str, estimate: Estimate, metric: MetricSummary, rules: Rules) -> None:
        self._name, self._estimate, self._metric, self._rules = name, estimate, metric, rules
        effect = estimate.effect
        self.inference = rules.infer(effect, estimate.n)
        self._betas: tuple[beta.Beta, beta.Beta] | None = None
        is_plain = not (rules.clustered or rules.has_periods or metric.cuped or metric.prior)
        if metric.kind == "proportion" and is_plain:
            n, rate = estimate.n, estimate.value
            self._betas = beta.beta_posteriors(n[:, :1], rate[:, :1], n[:, 1:], rate[:, 1:])
            self._posterior = beta.compare_betas(*self._betas, rules.alpha)
        else:
            believed = bayes.shrunk(effect, *metric.prior) if metric.prior else effect
            self._posterior = bayes.normal_posterior(believed, rules.alpha)

    def comparisons(self, slices: list[Slice], treatments: list[str], p_adjusted: Floats) -> list[list[Comparison]]:
        """By slice and treatment."""
        figures, parts = self._figures(p_adjusted), self._parts()
        return [
            [
                self._comparison(
                    {"metric": self._name, "variant": treatment, "segment": segment, "verdict": "no_data"}
                    | figures[row][column]
                    | {name: grid[row][column] for name, grid in parts.items()}
                )
                for column, treatment in enumerate(treatments)
            ]
            for row, segment in enumerate(slices)
        ]

    def _figures(self, p_adjusted: Floats) -> Grid:
        posterior, higher, reduction = (
            self._posterior,
            self._metric.better == "higher",
            self._estimate.variance_reduction,
        )
        return records(
            standard_error=self._estimate.effect.standard_error,
            p_value=self.inference.p_value,
            p_adjusted=p_adjusted,
            chance_to_win=np.clip(posterior.chance_higher if higher else 1 - posterior.chance_higher, 0, 1),
            expected_loss=posterior.shortfall if higher else posterior.excess,
            variance_reduction=np.nan if reduction is None else reduction,
        )

    def _parts(self) -> dict[str, Grid]:
        effect = self._estimate.effect
        control, treatment = self._betas or (None, None)
        return {
            "control": self._arms(slice(0, 1), control),
            "treatment": self._arms(slice(1, None), treatment),
            "diff": intervals(effect.diff, *self.inference.diff),
            "lift": intervals(effect.lift, *self.inference.lift),
            "credible": self._credible(),
            "basis": bases(effect),
        }

    def _credible(self) -> Grid:
        (diff, *diff_bounds), (lift, *lift_bounds) = self._posterior.diff, self._posterior.lift
        diffs = intervals(np.where(np.isfinite(self._posterior.chance_higher), diff, np.nan), *diff_bounds)
        lifts = intervals(np.where(np.isfinite(self._estimate.effect.lift), lift, np.nan), *lift_bounds)
        return [
            [diff and {"diff": diff, "lift": lift} for diff, lift in zip(*row, strict=True)]
            for row in zip(diffs, lifts, strict=True)
        ]

    @quietly
    def _arms(self, which: slice, shape: beta.Beta | None) -> Grid:
        """Control is repeated beside each treatment."""
        estimate = self._estimate
        a, b = shape or (np.full_like(estimate.effect.diff, np.nan),) * 2
        arms = records(
            n=estimate.n[:, which],
            value=estimate.value[:, which],
            standard_error=np.sqrt(estimate.variance[:, which]),
            clusters=estimate.independent[:, which] if self._rules.clustered else np.nan,
            open_windows=estimate.open_windows[:, which],
            missing=estimate.missing[:, which],
            a=a,
            b=b,
        )
        for arm in chain.from_iterable(arms):
            arm.update(
                {count: arm[count] and round(arm[count]) for count in ("n", "clusters", "open_windows", "missing")}
            )
            pair = arm.pop("a"), arm.pop("b")
            arm["beta"] = None if None in pair else pair
        return arms

    def _comparison(self, fields: dict[str, Any]) -> Comparison:
        comparison = Comparison.model_validate(fields)
        comparison.verdict = self._verdict(comparison)
        comparison.within_margin = self._within_margin(comparison)
        comparison.note = " ".join(self._notes(comparison)) or None
        return comparison

    def _deciding(self, comparison: Comparison) -> Credible | Comparison:
        """Whose intervals decide."""
        return comparison.credible if self._metric.prior and comparison.credible else comparison

    def _verdict(self, comparison: Comparison) -> Verdict:
        diff = self._deciding(comparison).diff
        if diff is None:
            return "no_data"
        if self._metric.prior and comparison.lift:
            is_clear = excludes_zero(diff)
        else:
            is_clear = comparison.p_adjusted is not None and comparison.p_adjusted < self._rules.alpha
        if not is_clear:
            return "inconclusive"
        return "better" if (diff.estimate > 0) == (self._metric.better == "higher") else "worse"

    def _within_margin(self, comparison: Comparison) -> bool | None:
        """Proven when the interval rules out a loss as large as the margin."""
        lift, margin = comparison.lift, self._metric.margin
        if margin is None:
            return None
        if self._metric.better == "higher":
            return bool(lift and lift.low is not None and lift.low > -margin)
        return bool(lift and lift.high is not None and lift.high < margin)

    def _notes(self, comparison: Comparison) -> list[str]:
        if comparison.diff is None:
            return [self._why_no_data(comparison)]
        notes = [self._why_no_test(comparison)] if comparison.p_value is None else self._why_they_differ(comparison)
        if comparison.lift is None:
            notes.append("Control is 0, so there is no relative lift.")
        elif comparison.p_value is not None and None in (comparison.lift.low, comparison.lift.high):
            notes.append("Control may be near 0, so the lift's interval is unbounded.")
        return notes

    def _why_no_data(self, comparison: Comparison) -> str:
        for role, arm in (("control", comparison.control), ("treatment", comparison.treatment)):
            if arm.n == 0 and arm.open_windows:
                return f"Not yet mature: no {role} unit's window has closed."
            if arm.n == 0:
                return f"Every {role} unit's value is empty." if arm.missing else f"The {role} arm has no units."
            if arm.value is None:
                is_ratio = self._metric.kind == "ratio"
                return f"The {role} arm's denominator is 0." if is_ratio else f"The {role} arm has no events."
        return "No period of the split has data for both arms."

    def _why_no_test(self, comparison: Comparison) -> str:
        control, treatment = comparison.control, comparison.treatment
        if self._rules.clustered and min(control.clusters or 0, treatment.clusters or 0) < 2:
            return "An arm has one cluster, so there is no test."
        if max(control.n, treatment.n) == 1:
            return "Each arm has one unit, so there is no test. If the rows are totals, name their `count` column."
        if min(control.n, treatment.n) == 1:
            return "An arm has one unit, so there is no test."
        if None in (control.standard_error, treatment.standard_error):
            return "There are too few values to bound this quantile, so there is no test."
        if control.value == treatment.value == 0 and self._metric.kind != "quantile":
            return "Neither arm has any events, so there is no test."
        return "The values do not vary, so there is no test."

    def _why_they_differ(self, comparison: Comparison) -> list[str]:
        is_significant = comparison.p_value is not None and comparison.p_value < self._rules.alpha
        is_clear = comparison.verdict != "inconclusive"
        if is_significant != is_clear:
            if self._metric.prior:
                return ["The verdict follows the posterior under the prior, which differs from the plain test."]
            return ["Significant on its own, but not after correcting for the number of comparisons."]
        if not is_clear and comparison.credible and excludes_zero(comparison.credible.diff):
            cause = "small or skewed samples" if self._rules.is_final else "looking before the end"
            return [f"The credible interval excludes 0, but the test, which allows for {cause}, does not."]
        return []


def excludes_zero(bounds: Interval) -> bool:
    return (bounds.low is not None and bounds.low > 0) or (bounds.high is not None and bounds.high < 0)
