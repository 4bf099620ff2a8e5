"""The parts that a query is planned from. Equal parts are computed once, whatever number of metrics use them."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from truelift.stats.effects import Layout
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql

Form = Literal["as_is", "or_zero", "present", "any", "one"]

DAY = timedelta(days=1)
# For the check on bots, units are tallied by whether they have at least so many rows.
ROW_COUNTS = tuple(2**power for power in range(1, 11))
# For the check on clocks: the day before last, the last day and the day after a unit's exposure. The visit in which
# it was exposed counts as after.
NEARBY = (-2 * DAY, -DAY, -timedelta(minutes=30), DAY)


@dataclass(frozen=True)
class Span:
    """Time since a unit's first exposure."""

    begins: timedelta = timedelta()
    ends: timedelta | None = None

    @classmethod
    def covering(cls, spans: list["Span"]) -> "Span":
        ends = [span.ends for span in spans if span.ends is not None]
        return cls(min(span.begins for span in spans), max(ends) if len(ends) == len(spans) else None)


@dataclass(frozen=True)
class Measure:
    """One raw number a unit: a column of its own, or a total of its events."""

    column: Sql | None
    source: Sql | None = None
    how: Literal["column", "sum", "count", "positives", "empties"] = "column"
    span: Span = Span()


@dataclass(frozen=True)
class Gate:
    """Which units count in a metric: those whose window has closed, with no value missing."""

    exposed_by: datetime | None = None
    exposed_by_day: date | None = None
    needs: tuple[Measure, ...] = ()


@dataclass(frozen=True)
class Variable:
    """What moments are taken of."""

    gate: Gate
    measure: Measure | None = None
    form: Form = "as_is"
    cap: float | None = None
    caps_spammers: bool = False
    sd: Measure | None = None  # for rows that sum up many units


@dataclass(frozen=True)
class Quantile:
    q: float
    variable: Variable  # the value or, for a quantile of events, one that says which units count
    events: Measure | None  # None for a quantile of one value a unit
    empty_is_zero: bool


@dataclass(frozen=True)
class MetricPlan:
    variables: tuple[Sql, ...]
    labels: tuple[str, ...]  # of the variables, for results.json
    layout: Layout
    open_tally: Sql | None
    zero_tally: Sql | None
    quantile: Quantile | None = None

    @property
    def outcome(self) -> Sql:
        return self.variables[0]

    def unadjusted(self) -> "MetricPlan":
        return replace(self, layout=replace(self.layout, covariates=()))


@dataclass(frozen=True)
class SourcePlan:
    table: Relation
    measures: list[Measure]
    merges_repeats: bool
    span: Span  # covers every measure's
    edges: dict[timedelta, Sql]  # where any span begins or ends; none for a source with no times
    earliest: datetime | None
    cutoff: datetime | None
    rows: Measure | None = None  # the count over `span`, where the health checks watch this source
    is_clocked: bool = False  # whether each unit's first event in `NEARBY` is tallied

    @property
    def nearby(self) -> Span:
        return Span(NEARBY[0], NEARBY[-1])

    @property
    def reach(self) -> Span:
        """What is joined to each unit."""
        return Span.covering([self.span, self.nearby]) if self.is_clocked else self.span

    @property
    def busy_tallies(self) -> dict[int, Sql]:
        return {count: Sql(f"busy_{count}_{self.table.name}") for count in ROW_COUNTS if self.rows}

    @property
    def nearby_tallies(self) -> dict[timedelta, Sql]:
        """Of the units that have had an event by each edge of `NEARBY` but the first."""
        edges = NEARBY[1:] if self.is_clocked else ()
        return {edge: Sql(f"nearby_{index}_{self.table.name}") for index, edge in enumerate(edges)}
