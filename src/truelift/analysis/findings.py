"""From what was measured to the results."""

import platform
from dataclasses import replace

import numpy as np
import scipy

from truelift.analysis.checks import run_checks
from truelift.analysis.definitions import define
from truelift.analysis.judging import trends
from truelift.analysis.judging.comparisons import Rules, compare_all
from truelift.analysis.judging.decision import decide_all
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate, analyzed_units, slices
from truelift.analysis.measuring.refusals import settle_kind
from truelift.analysis.reading.arms import enrolled
from truelift.analysis.reading.timeline import TICK
from truelift.analysis.study import Study
from truelift.results import ArmMoments, Comparison, Dates, Excluded, MetricSummary, Results, Statement
from truelift.version import __version__


def results_of(
    study: Study, cells: Cells, estimates: dict[str, Estimate], priors: dict[str, tuple[float, float]]
) -> Results:
    spec, treatments = study.spec, study.arms.treatments
    metrics = {name: _summary(study, cells, name, priors.get(name)) for name in spec.metrics}
    rules = rules_for(study, estimates)
    comparisons = compare_all(estimates, metrics, slices(cells), treatments, rules)
    overall = [row for row in comparisons if row.segment is None]
    excluded, with_spammers = _excluded(study, cells), _with_spammers(study, cells, metrics, rules)
    checks = run_checks(Evidence(metrics, rules, overall, with_spammers, study, cells, estimates, excluded))
    return Results(
        id=spec.id,
        control=study.arms.names[0],
        arms=dict(zip(study.arms.names, map(round, analyzed_units(cells)[0]), strict=True)),
        excluded=excluded,
        checks=checks,
        comparisons=comparisons,
        decision=decide_all(overall, metrics, checks, finished=rules.is_final),
        alpha=spec.alpha,
        metrics=metrics,
        dates=_dates(study, cells, rules),
        segment_tests=trends.between_segments(estimates, slices(cells), treatments, rules),
        with_spammers=with_spammers,
        series=trends.over_time(cells, rules),
        moments=_moments(cells),
        spec=spec.public_document(),
        segment_columns=study.inputs.segment_columns,
        sql=[Statement(purpose=purpose, sql=sql) for purpose, sql in study.engine.statements],
        versions={
            "truelift": __version__,
            "python": platform.python_version(),
            **{module.__name__: module.__version__ for module in (np, scipy)},
            **study.engine.versions(),
        },
    )


def rules_for(study: Study, estimates: dict[str, Estimate]) -> Rules:
    """Only what can still change a decision keeps an experiment unfinished."""
    spec = study.spec
    is_waiting = any(estimates[name].open_windows[0].any() for name in spec.metrics if spec.role(name) != "other")
    return Rules.of(spec, is_final=spec.end is None or (study.timeline.enrolment_is_over and not is_waiting))


def _summary(study: Study, cells: Cells, name: str, prior: tuple[float, float] | None) -> MetricSummary:
    spec, metric = study.spec, study.spec.metrics[name]
    kind = settle_kind(study.inputs, cells, name)
    caps = cells.values(f"cap_{cells.plan.metrics[name].outcome}") if metric.cap else np.zeros(0)
    return MetricSummary(
        kind=kind,
        role=spec.role(name),
        better=metric.better,
        definition=" ".join(filter(None, [metric.description, define(spec, name, kind)])),
        aliases=list(metric.aliases),
        margin=metric.margin,
        cuped=bool(cells.plan.metrics[name].layout.covariates),
        cap=caps[0] if len(caps) and caps[0] > 0 else None,
        prior=prior,
    )


def _with_spammers(study: Study, cells: Cells, metrics: dict[str, MetricSummary], rules: Rules) -> list[Comparison]:
    rule = study.spec.spammers
    if rule is None or rule.action == "keep" or not cells.total("is_spammer"):
        return []
    keeping = study.with_spec(spammers=rule.model_copy(update={"action": "keep"}))
    _, estimates = replace(keeping, filled=cells.plan.filled).measure()
    return compare_all(estimates, metrics, [None], study.arms.treatments, rules)


def _excluded(study: Study, cells: Cells) -> Excluded:
    plan, exposures = cells.plan, study.exposures
    rows = enrolled(exposures, study.timeline)
    return Excluded(
        multiple_arms=cells.units_coded(plan.MULTIPLE_ARMS),
        no_arm=sum(row.n for row in rows if row.arm is None),
        spammers=cells.total("is_spammer") if plan.spammers == "exclude" else 0,
        unknown_arm=cells.units_coded(len(plan.arms)),
        no_unit=sum(row.no_unit for row in rows if row.arm is not None),
        no_time=exposures.no_time,
        no_cluster=cells.units_coded(plan.NO_CLUSTER),
    )


def _dates(study: Study, cells: Cells, rules: Rules) -> Dates:
    spec, timeline, days = study.spec, study.timeline, cells.plan.days
    return Dates(
        timezone=spec.timezone,
        first_exposure=days[0] if days else None,
        last_exposure=days[-1] if days else None,
        as_of=timeline.cutoff and timeline.local(timeline.cutoff - TICK),
        planned_end=spec.end and timeline.day_of(spec.instant_after(spec.end) - TICK),
        finished=rules.is_final,
    )


def _moments(cells: Cells) -> list[ArmMoments]:
    records = []
    for name, metric in cells.plan.metrics.items():
        moments = cells.moments(metric)[0]
        for arm, period in zip(*np.nonzero(moments.n), strict=True):
            group = moments[arm, period]
            records.append(
                ArmMoments(
                    metric=name,
                    arm=cells.plan.arms[arm],
                    period=int(period),
                    n=round(float(group.n)),
                    variables=list(metric.labels),
                    mean=group.mean.tolist(),
                    covariance=group.covariance.tolist(),
                    third=None if group.third is None else group.third.tolist(),
                )
            )
    return records
