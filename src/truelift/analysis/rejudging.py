"""Judge stored results at other thresholds, from the figures that they keep."""

import os
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from truelift.analysis.checks import guardrails, spammers
from truelift.analysis.judging import trends
from truelift.analysis.judging.comparisons import Rules, compare_all
from truelift.analysis.judging.decision import decide_all
from truelift.analysis.judging.evidence import Verdicts
from truelift.analysis.measuring.estimates import Estimate
from truelift.documents import validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.files import expanded
from truelift.results import ArmValue, Basis, Check, Comparison, MetricSummary, Results, Series
from truelift.spec import Spec
from truelift.stats.arrays import Floats
from truelift.stats.effects import Effect

_NOT_REPEATED = " This check needs the data, so it stands as it was made, at alpha"


def rejudge(
    results: Results | str | os.PathLike[str],
    *,
    alpha: float | str | None = None,
    correction: str | None = None,
    margins: Mapping[str, float | str] | None = None,
) -> Results:
    """The results at another alpha, correction or guardrail margin. No data is read, and nothing is written."""
    results = results if isinstance(results, Results) else Results.load(expanded(results))
    spec = _with_thresholds(results, {"alpha": alpha, "correction": correction}, margins or {})
    rules, treatments = Rules.of(spec, is_final=results.dates.finished), list(results.decision)
    metrics = {
        name: old.model_copy(update={"margin": spec.metrics[name].margin}) for name, old in results.metrics.items()
    }
    stored = _Stored(results.comparisons, treatments)
    comparisons = stored.judged(metrics, rules)
    overall = [row for row in comparisons if row.segment is None]
    with_spammers = _Stored(results.with_spammers, treatments).judged(metrics, rules) if results.with_spammers else []
    checks = [_rechecked(check, Verdicts(metrics, rules, overall, with_spammers)) for check in results.checks]
    changes = {
        "spec": spec.public_document(),
        "alpha": spec.alpha,
        "metrics": metrics,
        "comparisons": comparisons,
        "with_spammers": with_spammers,
        "checks": checks,
        "decision": decide_all(overall, metrics, checks, finished=rules.is_final),
        "segment_tests": trends.between_segments(stored.estimates, stored.slices, treatments, rules),
        "series": [_redrawn(series, rules) for series in results.series],
    }
    return results.model_copy(update=changes)


def _with_thresholds(results: Results, settings: dict[str, object], margins: Mapping[str, object]) -> Spec:
    document = validated(Spec, results.spec, "the results' spec").as_document()
    known = document["guardrails"]
    for name, margin in margins.items():
        if name not in known:
            raise TrueliftError(
                f"A margin is given as GUARDRAIL=5%, and {quoted(name)} is no guardrail. "
                + (suggestion(name, known) if known else "This experiment has none.")
            )
        document["metrics"][name]["margin"] = margin
    return validated(Spec, document | {key: value for key, value in settings.items() if value is not None}, "options")


class _Stored:
    """Comparisons as the arrays that they were made from."""

    def __init__(self, comparisons: list[Comparison], treatments: list[str]) -> None:
        self._treatments = treatments
        by_metric: dict[str, list[Comparison]] = {}
        for row in comparisons:
            by_metric.setdefault(row.metric, []).append(row)
        self.slices = [row.segment for row in by_metric[comparisons[0].metric][:: len(treatments)]]
        grid = [(segment, arm) for segment in self.slices for arm in treatments]
        if any([(row.segment, row.variant) for row in rows] != grid for rows in by_metric.values()):
            raise TrueliftError("Some of these comparisons were removed or moved. Run `truelift analyze` again.")
        self.estimates = {name: self._estimate(rows) for name, rows in by_metric.items()}

    def judged(self, metrics: dict[str, MetricSummary], rules: Rules) -> list[Comparison]:
        return compare_all(self.estimates, metrics, self.slices, self._treatments, rules)

    def _estimate(self, rows: list[Comparison]) -> Estimate:
        width = len(self._treatments)
        slices = [rows[at : at + width] for at in range(0, len(rows), width)]
        arms = [[piece[0].control, *(row.treatment for row in piece)] for piece in slices]

        def of_arms(figure: Callable[[ArmValue], float | None]) -> Floats:
            return np.array([list(map(figure, piece)) for piece in arms], dtype=float)

        return Estimate(
            n=of_arms(lambda arm: arm.n),
            independent=of_arms(lambda arm: arm.n if arm.clusters is None else arm.clusters),
            open_windows=of_arms(lambda arm: arm.open_windows),
            missing=of_arms(lambda arm: arm.missing),
            value=of_arms(lambda arm: arm.value),
            variance=of_arms(lambda arm: arm.standard_error) ** 2,
            effect=_effect([row.basis for row in rows], width),
            variance_reduction=np.array([row.variance_reduction for row in rows], dtype=float).reshape(-1, width),
        )


def _effect(bases: Sequence[Basis | None], width: int) -> Effect:
    if None in bases:
        raise TrueliftError("These results do not keep the figures behind their tests. Run `truelift analyze` again.")
    columns = {name: [getattr(basis, name) for basis in bases] for name in Basis.model_fields}
    return Effect(**{name: np.array(column, dtype=float).reshape(-1, width) for name, column in columns.items()})


def _redrawn(series: Series, rules: Rules) -> Series:
    curve = trends.Curve(_effect(series.bases, 1), np.array(series.units, dtype=float).reshape(-1, 2), rules)
    return curve.series(series.metric, series.variant, 0, dict(enumerate(series.days)))


def _rechecked(check: Check, verdicts: Verdicts) -> Check:
    """Only these checks look at verdicts."""
    if check.id == "guardrails":
        return guardrails.check(verdicts).named(check.id)
    if check.id == "spammers" and check.values:
        return spammers.judged(verdicts, check.values).named(check.id)
    if check.id == "outliers" and (made_at := check.values):
        message = check.message.partition(_NOT_REPEATED)[0]
        if (made_at["alpha"], made_at["correction"]) != (verdicts.rules.alpha, verdicts.rules.correction):
            message += f"{_NOT_REPEATED} {made_at['alpha']:g} with {made_at['correction']}."
        return check.model_copy(update={"message": message})
    return check
