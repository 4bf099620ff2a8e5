"""Translate metrics into measures and variables."""

from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from truelift.analysis.measuring.terms import DAY, Form, Gate, Measure, MetricPlan, Quantile, Span, Variable
from truelift.analysis.reading.inputs import Inputs
from truelift.analysis.reading.timeline import Timeline
from truelift.errors import TrueliftError, quoted
from truelift.spec import Metric
from truelift.stats.effects import Layout
from truelift.warehouse.templates import Sql, alias

_FIRST_DAYS = 3 * DAY

_Term = TypeVar("_Term")


class MetricPlanner:
    def __init__(self, inputs: Inputs, timeline: Timeline, filled: frozenset[Sql]) -> None:
        """`filled` names the units' own columns that have no empty cell."""
        self._inputs, self._spec, self._timeline, self._filled = inputs, inputs.spec, timeline, filled
        self.measures: dict[Measure, Sql] = {}
        self.variables: dict[Variable, Sql] = {}
        self.remainders: dict[Measure, tuple[Measure, Measure]] = {}  # each is the first less the second
        self.open_tallies: dict[Gate, Sql] = {}
        self.zero_tallies: dict[tuple[Gate, tuple[Measure, ...]], Sql] = {}

    def plan(self, name: str) -> MetricPlan:
        parts = self._spec.parts(name)
        for part in parts:
            self._refuse_hours_on_dates(name, part)
        return self._plan(parts)

    def early_and_late(self, name: str) -> tuple[MetricPlan, MetricPlan] | None:
        """The metric in the first and in the second part of each unit's window, to see whether an effect fades."""
        metric, (part, *_) = self._spec.metrics[name], self._spec.parts(name)
        if metric.kind not in ("mean", "proportion") or not (part.source and self._spec.sources[part.source].time):
            return None
        first = _FIRST_DAYS if part.window is None else part.window // 2 // DAY * DAY
        if not first:
            return None
        span, gate = self._span(part), self._gate([part])
        halves = Span(span.begins, span.begins + first), Span(span.begins + first, span.ends)
        known = set(self.measures)
        early, late = (self._of_span(part, half, gate) for half in halves)
        whole, start, rest = (self._measure(part, each) for each in (span, *halves))
        if rest not in known and not {whole, start} & self.remainders.keys():  # saves a total over every event
            self.remainders[rest] = whole, start
        return early, late

    def column(self, name: str) -> Measure:
        return self.use(Measure(self._inputs.numbers[None, name]))

    def use(self, measure: Measure) -> Measure:
        _named(self.measures, measure, "m")
        return measure

    def _of_span(self, part: Metric, span: Span, gate: Gate) -> MetricPlan:
        variables = {"value": self._variable(part, span, gate)}
        if self._spec.cluster:
            variables["units"] = Variable(gate, form="one")
        return self._finish(variables, Layout(denominator=1, cluster_size=1) if self._spec.cluster else Layout())

    def _plan(self, parts: list[Metric]) -> MetricPlan:
        gate, (first, *_) = self._gate(parts), parts
        labels = ["numerator", "denominator"] if len(parts) == 2 else ["value"]
        variables = {label: self._outcome(part, gate) for label, part in zip(labels, parts, strict=True)}
        size = len(variables) if self._spec.cluster else None
        if size:
            variables["units"] = Variable(gate, form="one")
        first_covariate = len(variables)
        for label, part in zip(labels, parts, strict=True):
            if part.kind != "quantile":
                variables |= self._covariates(label, part, gate)
        layout = Layout(
            denominator=1 if len(parts) == 2 else size,
            covariates=tuple(range(first_covariate, len(variables))),
            cluster_size=size,
        )
        zeroed = tuple(
            self._emptiness(part) for part in parts if self._may_be_empty(part) and not self._drops_empty(part)
        )
        return replace(
            self._finish(variables, layout),
            open_tally=_named(self.open_tallies, replace(gate, needs=()), "open")
            if gate != Gate(needs=gate.needs)
            else None,
            zero_tally=_named(self.zero_tallies, (gate, zeroed), "zeroed") if zeroed else None,
            quantile=self._quantile(first, variables[labels[0]]),
        )

    def _finish(self, variables: dict[str, Variable], layout: Layout) -> MetricPlan:
        names = tuple(_named(self.variables, variable, "v") for variable in variables.values())
        return MetricPlan(names, tuple(variables), layout, None, None)

    def _quantile(self, part: Metric, outcome: Variable) -> Quantile | None:
        if part.q is None:
            return None
        if part.per_event:
            return Quantile(part.q, Variable(outcome.gate, form="one"), outcome.measure, part.missing == "zero")
        return Quantile(part.q, outcome, None, empty_is_zero=False)

    def _outcome(self, part: Metric, gate: Gate) -> Variable:
        caps_spammers = self._spec.spammers is not None and self._spec.spammers.action == "cap"
        variable = self._variable(part, self._span(part), gate)
        is_zeroed = not part.source and part.missing == "zero" and self._may_be_empty(part)
        return replace(
            variable,
            form="or_zero" if is_zeroed else variable.form,
            cap=part.cap,
            caps_spammers=caps_spammers and part.kind in ("mean", None),
            sd=self.column(part.sd) if part.sd else None,
        )

    def _covariates(self, label: str, part: Metric, gate: Gate) -> dict[str, Variable]:
        """An empty `pre` is 0 beside a flag, so units with no history stay in and get a level of their own."""
        if part.pre:
            before = self.column(part.pre)
            if before.column in self._filled:
                return {f"{label} before": Variable(gate, before, cap=part.cap)}
            return {
                f"{label} before": Variable(gate, before, "or_zero", cap=part.cap),
                f"{label} has history": Variable(gate, before, "present"),
            }
        if self._spec.lookback and part.source and self._spec.sources[part.source].time:
            history = self._variable(part, Span(-self._spec.lookback, timedelta()), gate)
            return {f"{label} before": replace(history, cap=part.cap)}
        return {}

    def _variable(self, part: Metric, span: Span, gate: Gate) -> Variable:
        form: Form = "any" if part.source and part.kind == "proportion" else "as_is"
        return Variable(gate, self._measure(part, span), form)

    def _may_be_empty(self, part: Metric) -> bool:
        return part.value is not None and self._inputs.numbers[part.source, part.value] not in self._filled

    def _measure(self, part: Metric, span: Span) -> Measure:
        column = self._inputs.numbers[part.source, part.value] if part.value else None
        if not part.source:
            return self.use(Measure(column))
        source = self._inputs.sources[part.source].name
        if part.kind == "proportion":
            return self.use(Measure(column, source, "positives" if column else "count", span))
        return self.use(Measure(column, source, "sum" if column and not part.per_event else "count", span))

    def _emptiness(self, part: Metric) -> Measure:
        measure = self._measure(part, self._span(part))
        return self.use(replace(measure, how="empties")) if part.source else measure

    def _gate(self, parts: list[Metric]) -> Gate:
        instants, days, cutoff = set(), set(), self._timeline.cutoff
        for part in parts:
            if cutoff and (reach := part.reach):
                if part.source and self._inputs.sources[part.source].is_dated:
                    days.add(self._timeline.day_of(cutoff) - reach)
                else:
                    instants.add(cutoff - reach)
        needs = tuple(self._emptiness(part) for part in parts if self._may_be_empty(part) and self._drops_empty(part))
        return Gate(min(instants, default=None), min(days, default=None), needs)

    @staticmethod
    def _drops_empty(part: Metric) -> bool:
        """With no `missing`, an empty cell of a unit's own stops the run later; an event's adds nothing."""
        if part.per_event:
            return False
        return part.missing == "drop" or (part.missing is None and not part.source)

    @staticmethod
    def _span(part: Metric) -> Span:
        return Span(part.delay or timedelta(), part.reach if part.window else None)

    def _refuse_hours_on_dates(self, name: str, part: Metric) -> None:
        tables = [self._inputs.sources[part.source], self._inputs.exposures] if part.source else []
        for table in (table for table in tables if table.is_dated):
            for key, duration in (
                ("window", part.window),
                ("delay", part.delay),
                ("lookback", self._spec.lookback),
            ):
                if duration and duration % DAY:
                    raise TrueliftError(
                        f"{table.label} has dates with no time of day, so the `{key}` of the "
                        f"metric {quoted(name)} must be whole days."
                    )


def _named(names: dict[_Term, Sql], term: _Term, prefix: str) -> Sql:
    return names.setdefault(term, alias(prefix, len(names)))
