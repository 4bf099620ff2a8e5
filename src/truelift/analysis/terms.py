"""The parts that a query is planned from. Equal parts are computed once, whatever number of metrics use them."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from truelift.stats.effects import Layout
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql

Form = Literal["as_is", "or_zero", "present", "any", "one"]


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
