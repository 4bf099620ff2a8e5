"""What the moments show that must stop the run, because any answer would be a guess."""

import numpy as np

from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate, analyzed_units
from truelift.analysis.measuring.plan import Plan
from truelift.analysis.measuring.terms import MetricPlan
from truelift.analysis.reading.inputs import CLUSTER, Inputs
from truelift.errors import TrueliftError, quoted
from truelift.spec.metrics import Kind
from truelift.warehouse.engine import Engine
from truelift.wording import plural

MAX_COMPARISONS = 300_000  # many more would make a results.json too large to open


def refuse_too_many_comparisons(plan: Plan) -> None:
    metrics, treatments, values = len(plan.metrics), len(plan.arms) - 1, sum(len(s.values) for s in plan.segments)
    if (comparisons := metrics * treatments * (1 + values)) > MAX_COMPARISONS:
        raise TrueliftError(
            f"{plural(metrics, 'metric')} in {plural(treatments, 'treatment')} and {plural(values, 'segment')} make "
            f"{comparisons:,} comparisons, past the limit of {MAX_COMPARISONS:,}. Ask for fewer segments or metrics."
        )


def refuse_unsound_data(engine: Engine, inputs: Inputs, cells: Cells) -> None:
    _refuse_no_units(inputs, cells)
    _refuse_disagreeing_rows(engine, inputs, cells)
    _refuse_infinities(cells)
    if cells.plan.size:
        _refuse_impossible_totals(inputs, cells)


def refuse_empty_cells(inputs: Inputs, estimates: dict[str, Estimate]) -> None:
    for name, metric in inputs.spec.metrics.items():
        empty = estimates[name].missing[0].sum()
        if empty and metric.value and not metric.source and inputs.spec.parts(name)[0].missing is None:
            raise TrueliftError(
                f"The column {quoted(metric.value)} is empty for {plural(empty, 'unit')}, which could mean zero "
                "or unknown. Say which: `missing: zero|drop` in the spec, or --missing zero|drop."
            )


def settle_kind(inputs: Inputs, cells: Cells, name: str) -> Kind:
    """A column with no declared kind is a proportion if it holds only 0 and 1. One declared so must."""
    metric = inputs.spec.metrics[name]
    if metric.source or metric.kind not in (None, "proportion") or cells.plan.size:
        return metric.kind or "proportion"
    if _is_binary(cells, cells.plan.metrics[name]):
        return "proportion"
    if metric.kind:
        raise TrueliftError(
            f"The metric {quoted(name)} is a proportion, but its column {quoted(metric.value)} holds values "
            "other than 0 and 1 (or true and false). Use `kind: mean`, or correct the column."
        )
    return "mean"


def _is_binary(cells: Cells, metric: MetricPlan) -> bool:
    if cells.plan.clustered:
        return not cells.values(f"fractional_{metric.outcome}").any()
    ends = cells.extremes(metric.outcome)
    pooled = cells.moments(metric)[0].pool(0).pool(0)
    # Between 0 and 1, the variance is mean * (1 - mean) only if no value lies inside.
    inside = pooled.mean[0] * (1 - pooled.mean[0]) - pooled.covariance[0, 0]
    return bool(np.isin(ends, (0, 1)).all() and inside < 1e-11)


def _refuse_no_units(inputs: Inputs, cells: Cells) -> None:
    if len(cells.values("units")) and analyzed_units(cells).any():
        return
    spec, plan = inputs.spec, cells.plan
    if cells.units_coded(plan.MULTIPLE_ARMS):
        what, column = ("cluster", spec.cluster) if spec.cluster else ("unit", spec.exposures.unit)
        raise TrueliftError(
            f"Every {what} in {quoted(column)} is in more than one arm, so none is left to analyze. "
            "Check that it is the column that was randomised, and that the rows are of one experiment."
        )
    raise TrueliftError(
        f"No unit of {inputs.exposures.label} is left to analyze. Check `cluster`, `count` and `spammers`."
    )


def _refuse_disagreeing_rows(engine: Engine, inputs: Inputs, cells: Cells) -> None:
    columns = {ours: theirs for (_, theirs), ours in inputs.numbers.items()} | {CLUSTER: inputs.spec.cluster}
    for name in cells.plan.must_agree:
        if units := cells.total(f"conflicts_{name}"):
            example = engine.first(
                "Finding a unit whose rows disagree", engine.render("conflict", plan=cells.plan, column=name)
            )
            table = inputs.units if inputs.units and name not in inputs.exposures.columns else inputs.exposures
            raise TrueliftError(
                f"In {table.label}, the rows of {plural(units, 'unit')} (such as "
                f"{quoted(example)}) disagree in the column {quoted(columns[name])}. Keep one row a unit or, if "
                "the rows are events, declare the table under `sources` to sum them, or pass the unit as --cluster."
            )


def _refuse_infinities(cells: Cells) -> None:
    for name, metric in cells.plan.metrics.items():
        if not cells.plan.size and not all(map(cells.is_finite, metric.variables)):
            raise TrueliftError(
                f"The metric {quoted(name)} has an infinite value. Correct it, or leave it out with `where`."
            )


def _refuse_impossible_totals(inputs: Inputs, cells: Cells) -> None:
    count, sizes = quoted(inputs.spec.exposures.count), cells.values("units")
    if (sizes < 0).any() or (sizes % 1).any() or len(sizes) < len(cells.values("arm")):
        raise TrueliftError(f"The column {count} should hold a whole number of units in every row.")
    for name, plan in cells.plan.metrics.items():
        metric = inputs.spec.metrics[name]
        if cells.total(f"impossible_{plan.outcome}"):
            raise TrueliftError(
                f"The column {quoted(metric.sd)} should hold a standard deviation in every row."
                if metric.sd
                else f"The column {quoted(metric.value)} should hold how many of the units in {count} converted: a "
                "whole number, and no more than they. For a mean, use `kind: mean` with `sd` in a spec."
            )
