"""Split the user's own units at random many times, and count how often each metric's test finds an effect."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from truelift import wording
from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import analyzed_units
from truelift.analysis.measuring.plan import BUCKET
from truelift.analysis.measuring.refusals import settle_kind
from truelift.analysis.planning.buckets import BUCKETS, Bucketed, bucketed
from truelift.analysis.planning.sheet import Sheet, as_ratio
from truelift.analysis.study import Study
from truelift.console import progress
from truelift.errors import TrueliftError
from truelift.results import Interval, Record
from truelift.spec import Spec
from truelift.spec.metrics import Kind
from truelift.spec.planning import CalibrationQuestion
from truelift.stats.arrays import Flags, Floats
from truelift.stats.effects import moment_effect
from truelift.stats.frequentist import infer
from truelift.stats.resplits import Sums, deal, independent_splits, rate_bounds

Verdict = Literal["ok", "too_high", "unclear", "untested"]

_TOLERATED = 1.2  # times alpha
_SPLITS_IN_A_BATCH = 250
_MANY_UNTESTED = 0.05


class MetricCalibration(Record):
    """One treatment against control. Every rate is a share of all splits."""

    metric: str
    variant: str
    kind: Kind
    false_positives: Interval | None = Field(description="With a 95% interval. Null if no split had a test.")
    false_better: float
    false_worse: float
    untested: float = Field(description="Splits with no test, as when neither arm had any events.")
    verdict: Verdict


class Calibration(Sheet):
    """What `truelift calibrate` answers."""

    id: str
    alpha: float
    test: str
    splits: int
    seed: int
    units: int
    clusters: int | None
    split: list[dict[str, float]] = Field(description="The arms' shares in each period.")
    metrics: list[MetricCalibration]

    @property
    def too_high(self) -> list[str]:
        """The metrics whose p-values and intervals claim too much."""
        return _named(self.metrics, "too_high")

    def headline(self) -> str:
        shares = ", then ".join(map(as_ratio, self.split))
        what = wording.plural(self.units, "unit") + (f" in {self.clusters:,} clusters" if self.clusters else "")
        found = f"too high for {wording.joined(self.too_high)}" if self.too_high else "none is shown to be too high"
        found = found if any(row.false_positives for row in self.metrics) else "no metric had a test"
        promise = wording.setting(self.alpha)
        return f"{self.splits:,} A/A splits of {what} at {shares}. False positives should be {promise}; {found}."

    def table(self) -> list[dict[str, str]]:
        has_arms = len({row.variant for row in self.metrics}) > 1
        return [
            {
                "Metric": row.metric,
                **({"Arm": row.variant} if has_arms else {}),
                "False positives": wording.percent(rate.estimate if rate else None),
                "95% interval": f"{wording.percent(rate.low)} to {wording.percent(rate.high)}" if rate else "",
                "As better": wording.percent(row.false_better if rate else None),
                "As worse": wording.percent(row.false_worse if rate else None),
                "Verdict": "TOO HIGH" if row.verdict == "too_high" else row.verdict,
            }
            for row in self.metrics
            for rate in [row.false_positives]
        ]


@dataclass(frozen=True)
class _Dealer:
    arms: list[str]
    shares: Floats  # [period, arm]
    occupied: Flags  # [bucket, period]


def run_calibration(study: Study, question: CalibrationQuestion) -> Calibration:
    spec = study.spec
    cells, estimates = study.measure(BUCKETS)
    kinds = {name: settle_kind(study.inputs, cells, name) for name in estimates}
    metrics = bucketed(study.engine, cells, estimates, {name for name, kind in kinds.items() if kind == "proportion"})
    dealer = _dealer(study, cells, question)
    with progress("Splitting the units"):
        counts = _count_errors(metrics, dealer, question, spec)
    randomised = cells.total("clusters" if spec.cluster else "units")
    trials = independent_splits(question.splits, int(dealer.occupied.sum()), randomised, spec.alpha)
    rows = [
        _row(spec, name, arm, kinds[name], counted / question.splits, trials)
        for name in metrics
        for arm, counted in zip(dealer.arms[1:], counts[name], strict=True)
    ]
    return Calibration(
        id=spec.id,
        alpha=spec.alpha,
        test=spec.test,
        splits=question.splits,
        seed=question.seed,
        units=round(analyzed_units(cells).sum()),
        clusters=randomised if spec.cluster else None,
        split=[dict(zip(dealer.arms, row, strict=True)) for row in dealer.shares.tolist()],
        metrics=rows,
        notes=_notes(spec, rows),
    )


def refuse_totals(spec: Spec) -> None:
    if spec.exposures.count:
        raise TrueliftError("Rows with a `count` are totals, which cannot be split again. Use one row a unit.")


def _dealer(study: Study, cells: Cells, question: CalibrationQuestion) -> _Dealer:
    """At the split that was asked for, else at the declared one, else at the one in the data."""
    arms, sizes = study.arms, cells.sum("clusters" if study.spec.cluster else "units", BUCKET)
    names, shares = arms.names, sizes.sum(0).T / sizes.sum() if arms.is_assumed else arms.shares
    if asked := question.allocation(names[0]):
        names, shares = list(asked), np.tile(list(asked.values()), (len(shares), 1))
    return _Dealer(names, shares, sizes.sum(1) > 0)


def _count_errors(
    metrics: dict[str, Bucketed], dealer: _Dealer, question: CalibrationQuestion, spec: Spec
) -> dict[str, Floats]:
    """For each treatment, the splits in which it was clearly higher, clearly lower, and not tested."""
    random = np.random.default_rng(question.seed)
    sums = {name: Sums(metric.moments) for name, metric in metrics.items()}
    columns = np.concatenate([own.columns for own in sums.values()], -1)
    edges = np.cumsum([own.columns.shape[-1] for own in sums.values()])
    counts = {name: np.zeros((len(dealer.arms) - 1, 3)) for name in metrics}
    for done in range(0, question.splits, _SPLITS_IN_A_BATCH):
        totals = _dealt_totals(columns, dealer, min(_SPLITS_IN_A_BATCH, question.splits - done), random)
        for name, own in zip(metrics, np.split(totals, edges[:-1], -1), strict=True):
            arms = sums[name].moments(own)
            effect = moment_effect(arms[:, :1], arms[:, 1:], metrics[name].layout, textbook=spec.test == "welch")
            p_value = infer(effect, spec.alpha).p_value
            # More values under a quantile mean a lower quantile.
            rise = np.where(p_value < spec.alpha, effect.diff, 0) * (-1 if spec.metrics[name].q else 1)
            counts[name] += np.stack([rise > 0, rise < 0, np.isnan(p_value)], -1).sum(0)
    return counts


def _dealt_totals(columns: Floats, dealer: _Dealer, splits: int, random: np.random.Generator) -> Floats:
    """From [bucket, period, column] to [split, arm, period, column]."""
    totals = np.empty((splits, len(dealer.arms), *columns.shape[1:]))
    for period, shares in enumerate(dealer.shares):
        dealt = deal(dealer.occupied[:, period], shares, splits, random)
        for arm in range(len(shares)):
            totals[:, arm, period] = (dealt == arm).astype(float) @ columns[:, period]
    return totals


def _row(spec: Spec, name: str, arm: str, kind: Kind, shares: Floats, trials: float) -> MetricCalibration:
    higher, lower, untested = shares.tolist()
    better, worse = (higher, lower) if spec.metrics[name].better == "higher" else (lower, higher)
    rate = round(higher + lower, 12)
    low, high = rate_bounds(rate, trials)
    return MetricCalibration(
        metric=name,
        variant=arm,
        kind=kind,
        false_positives=None if untested == 1 else Interval(estimate=rate, low=low, high=high),
        false_better=better,
        false_worse=worse,
        untested=untested,
        verdict="untested" if untested == 1 else _verdict(low, high, spec.alpha),
    )


def _verdict(low: float, high: float, alpha: float) -> Verdict:
    if low > _TOLERATED * alpha:
        return "too_high"
    return "ok" if high <= _TOLERATED * alpha or (low <= alpha and high <= 2 * alpha) else "unclear"


def _named(rows: list[MetricCalibration], verdict: Verdict | None = None) -> list[str]:
    return list(dict.fromkeys(row.metric for row in rows if verdict in (None, row.verdict)))


def _notes(spec: Spec, rows: list[MetricCalibration]) -> list[str]:
    remedy = (
        "Leave out `test: welch`, which does not allow for skew."
        if spec.test == "welch"
        else ("Try a `cap`, a more even split or more units.")
    )
    groups = {
        f"Do not trust the p-values and intervals of {{}} at this size and split. {remedy}": _named(rows, "too_high"),
        "The rate of {} may be too high. More splits would tell: pass --splits 10000.": _named(rows, "unclear"),
        "No split had a test of {}: too few units count (or have closed windows), or their values do not vary.": _named(
            rows, "untested"
        ),
        "Some splits had no test of {}, for want of events or units. They count as no false positive.": _named(
            [row for row in rows if _MANY_UNTESTED <= row.untested < 1]
        ),
        "For {}, the test of the share of values under the quantile stands in for the quantile's own.": _named(
            [row for row in rows if row.kind == "quantile"]
        ),
    }
    notes = [line.format(wording.joined(names)) for line, names in groups.items() if names]
    return [*notes, "Rates are for one look at one comparison, before any correction or prior."]
