"""The order statistics behind the quantile metrics: one query for each table that they are taken from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.plan import Plan
from truelift.analysis.measuring.terms import Quantile, SourcePlan, Span
from truelift.stats.arrays import Floats
from truelift.stats.quantiles import PROBES, OrderStatistics
from truelift.warehouse.engine import Engine
from truelift.warehouse.templates import Sql

PURPOSE = "Ranking the values for the quantiles"


def order_statistics(engine: Engine, cells: Cells) -> dict[str, OrderStatistics]:
    """By metric, as [slice, arm, period], where the last period of a ramp is all of them together."""
    found = {}
    for quantiles, sql in rank_statements(engine, cells.plan):
        rows = engine.numbers(PURPOSE, sql)
        for number, (name, quantile) in enumerate(quantiles.items()):
            own = {column: values[rows["metric"] == number] for column, values in rows.items()}
            found[name] = _dense(cells, quantile.q, own)
    return found


def rank_statements(engine: Engine, plan: Plan) -> Iterator[tuple[dict[str, Quantile], Sql]]:
    for source, quantiles in by_source(plan):
        narrowed = plan.narrowed([quantile.variable for quantile in quantiles.values()])
        values = {"plan": narrowed, "quantiles": list(quantiles.values()), "source": source, "probes": PROBES}
        yield quantiles, engine.render("quantiles", **values)


def by_source(plan: Plan) -> Iterator[tuple[SourcePlan | None, dict[str, Quantile]]]:
    """The quantiles of one value a unit, then those of each source's events."""
    for source in (None, *plan.sources):
        quantiles = {
            name: quantile
            for name, metric in plan.metrics.items()
            if (quantile := metric.quantile)
            and (quantile.events and quantile.events.source) == (source and source.table.name)
        }
        if quantiles:
            spans = [quantile.events.span for quantile in quantiles.values() if quantile.events]
            yield source and replace(source, span=Span.covering(spans)), quantiles


def _dense(cells: Cells, q: float, rows: dict[str, Floats]) -> OrderStatistics:
    plan = cells.plan
    places = [(index, code) for index, by in enumerate(plan.breakdowns) for code in cells.levels(by)]
    slice_of = {place: number for number, place in enumerate(places)}
    # A warehouse's table can gain a segment between two queries.
    found = np.array([slice_of.get(place, -1) for place in zip(rows["breakdown"], rows["segment"], strict=True)], int)
    known = found >= 0

    def spread(name: str, empty: float) -> Floats:
        dense = np.full((len(places), len(plan.arms), len(plan.changes) + 2 if plan.changes else 1), empty)
        dense[found[known], rows["arm"][known].astype(int), rows["period"][known].astype(int)] = rows[name][known]
        return dense

    probes = np.stack([spread(f"probe_{number}", np.nan) for number in range(len(PROBES))], -1)
    return OrderStatistics(q, spread("n", 0.0), spread("owners", 0.0), spread("step", 0.0), probes)
