"""Everything that the SQL templates are filled with."""

from copy import copy
from dataclasses import replace
from itertools import combinations_with_replacement, islice
from math import prod
from typing import TYPE_CHECKING, ClassVar

from truelift.analysis.measuring.metric_plans import MetricPlanner
from truelift.analysis.measuring.terms import NEARBY, Gate, Measure, SourcePlan, Span, Variable
from truelift.analysis.reading.arms import Arms
from truelift.analysis.reading.first_look import first_day_needed
from truelift.analysis.reading.inputs import ARM, CLUSTER, EVENT_ID, SPAM_FLAG, UNIT, Inputs
from truelift.analysis.reading.timeline import Timeline
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql, alias

if TYPE_CHECKING:
    from truelift.analysis.study import Study

DAY_NUMBER, PERIOD, BUCKET = Sql("day_number"), Sql("period"), Sql("bucket")
# Another grouping set sums every unit again, and another cell costs as much to fetch as so many units do to sum.
_UNITS_A_CELL = 200
_FEWEST_CELLS, _MOST_CELLS = 1000, 10_000  # that a set may hold
_CACHED = 200_000  # cells times variables; the sums of more do not stay in a processor's cache
_HALVED = 5  # primary metrics whose windows are also measured in two parts
# In large arms of nearly one size the skew correction is nil, and its third moments are not worth reading.
_LARGE, _NEARLY_EQUAL = 200_000, 1.05


class Plan:
    MULTIPLE_ARMS, NO_CLUSTER = -1, -2
    arm_column, cluster_column = ARM, CLUSTER
    always: ClassVar = [ARM, PERIOD]

    def __init__(self, study: "Study", buckets: int | None = None) -> None:
        """With `buckets`, cells are random groups of units in place of days and segments."""
        inputs, timeline, arms, days = study.inputs, study.timeline, study.arms, study.days
        spec = self.spec = inputs.spec
        self.exposures, self.attributes, self.spam_ids = inputs.exposures, inputs.units, inputs.spammer_ids
        self.arms, self.blank_arms = arms.names, study.exposures.blank_arms
        self.has_only_arms = not study.engine.only_rehearses and all(
            row.arm is None or row.arm in arms.names for row in study.exposures.rows
        )
        self.segments, self.days, self.buckets = study.segments, days, buckets
        self.start, self.stop = timeline.start, timeline.stop
        self.first_day = days[0] if days else self.start and timeline.day_of(self.start)
        if days:  # this also shuts out placeholder times
            self.start = max(filter(None, [self.start, spec.first_instant(days[0])]))
        self.filled, repeating = study.filled, study.repeating
        self.has_clock = self.first_day is not None
        self.changes = [spec.first_instant(period.begins) for period in spec.split[1:] if period.begins]
        self.merges_repeats = inputs.exposures.name in repeating
        self.clustered = spec.cluster is not None
        self._rows = arms.rows.total()
        # Plain sums take half as long as an engine's covariance, but can lose digits and so need a second pass.
        is_quick_to_repeat = not (study.engine.is_remote or inputs.sources or self.clustered)
        self.sums_products = is_quick_to_repeat and self._rows >= _LARGE
        self.measures_skew = spec.test != "welch" and bool(buckets or not self._is_large_and_even(arms))

        planner = MetricPlanner(inputs, timeline, self.filled)
        self.metrics = {name: planner.plan(name) for name in spec.metrics}
        watched = [name for name in spec.metrics if spec.role(name) == "primary" and study.is_checked and not buckets]
        self.halves = dict(islice(((name, two) for name in watched if (two := planner.early_and_late(name))), _HALVED))
        self.size = planner.column(spec.exposures.count) if spec.exposures.count else None
        self._plan_spammers(inputs, planner)
        self.measures, self.variables = planner.measures, planner.variables
        self.remainders = planner.remainders
        self.open_tallies, self.zero_tallies = planner.open_tallies, planner.zero_tallies
        self.sources = [self._plan_source(table, timeline, repeating) for table in inputs.sources.values()]
        if study.is_checked and not buckets:
            self.sources = [self._watched(source, study, planner) for source in self.sources]
        self._plan_columns(inputs)
        self.unguarded = self._plainly_averaged() & self.filled & self.exposures.unguarded

    @property
    def outcomes(self) -> list[Sql]:
        return list(dict.fromkeys(variables[0] for variables in self._variable_groups))

    @property
    def breakdowns(self) -> list[Sql | None]:
        """All units, then each segment column."""
        return [None, *(segment.name for segment in self.segments)]

    @property
    def binary(self) -> set[Sql]:
        """The variables that can only be 0 or 1."""
        tables = filter(None, [self.exposures, self.attributes])
        flags = {name for table in tables for name, family in table.columns.items() if family == "boolean"}
        return {
            name
            for variable, name in self.variables.items()
            if variable.form in ("any", "present") or (variable.measure and variable.measure.column in flags)
        }

    def narrowed(self, variables: list[Variable]) -> "Plan":
        """For a further query on a few variables, which reads only the sources that they need."""
        plan = copy(self)
        plan.variables = {variable: alias("v", index) for index, variable in enumerate(dict.fromkeys(variables))}
        needed = {self.spam_events} | {measure for v in variables for measure in (v.measure, *v.gate.needs)}
        plan.measures = {measure: name for measure, name in self.measures.items() if measure in needed}
        sources = [
            replace(source, measures=[m for m in source.measures if m in needed], rows=None, is_clocked=False)
            for source in self.sources
        ]
        plan.sources = [source for source in sources if source.measures]
        plan.open_tallies, plan.zero_tallies, plan.remainders = {}, {}, {}
        return plan

    @property
    def as_read(self) -> dict[Sql, Measure]:
        """The variables that are a measure as it is, for every unit."""
        if self.spammers == "exclude":
            return {}
        return {name: v.measure for v, name in self.variables.items() if v.measure and v == Variable(Gate(), v.measure)}

    def careful(self) -> "Plan":
        plan = copy(self)
        plan.sums_products = False
        return plan

    def products(self, order: int) -> list[tuple[Sql, ...]]:
        """The pairs or triples of variables whose joint moments some metric needs."""
        groups = (combinations_with_replacement(sorted(set(group)), order) for group in self._variable_groups)
        return list(dict.fromkeys(product for group in groups for product in group))

    @property
    def tallies(self) -> list[Sql]:
        """Per-unit counts that each cell sums."""
        names = [*self._unit_tallies, *self.open_tallies.values(), *self.zero_tallies.values()]
        names += [Sql(f"active_{source.table.name}") for source in self.sources]
        names += [Sql(f"repeats_{source.table.name}") for source in self.sources if source.merges_repeats]
        for source in self.sources:
            names += [*source.busy_tallies.values(), *source.nearby_tallies.values()]
        return names + ([Sql("is_spammer")] if self.spammers else [])

    @property
    def carried(self) -> list[Sql]:
        """The columns of `units` that later steps read as they are."""
        names = [segment.name for segment in self.segments] + self._unit_tallies
        names += [UNIT] if UNIT in self.exposures.columns else []
        return names + ([Sql("ts"), Sql("day")] if self.has_clock else [])

    def grouping_sets(self) -> list[list[Sql]]:
        """Columns share a set while their cells stay few, so cells grow with the sum of values, not the product."""
        if self.buckets:
            return [[BUCKET]]
        sizes = {DAY_NUMBER: len(self.days)} if self.days else {}
        sizes |= {s.name: len(s.values if s.has_only_values else s.labels) for s in self.segments}
        if self.size:
            return [list(sizes)]
        if self.clustered:  # a cluster may span segments, so its cells cannot be merged afterwards
            return [[DAY_NUMBER] if self.days else [], *([segment.name] for segment in self.segments)]
        most = max(min(self._rows // _UNITS_A_CELL, _CACHED // len(self.variables), _MOST_CELLS), _FEWEST_CELLS)
        room = most / (len(self.arms) * (len(self.changes) + 1))
        sets: list[list[Sql]] = []
        for name, size in sizes.items():
            if home := next((names for names in sets if size * prod(map(sizes.__getitem__, names)) <= room), None):
                home.append(name)
            else:
                sets.append([name])
        return sets or [[]]

    @property
    def _variable_groups(self) -> list[tuple[Sql, ...]]:
        halves = [half for pair in self.halves.values() for half in pair]
        return [metric.variables for metric in (*self.metrics.values(), *halves)]

    @property
    def _unit_tallies(self) -> list[Sql]:
        names = ["repeats"] * self.merges_repeats + [f"conflicts_{name}" for name in self.must_agree]
        return [Sql(name) for name in names + (["disagrees", "unlisted"] if self.attributes else [])]

    def _plainly_averaged(self) -> set[Sql | None]:
        """The columns of which every value goes into a mean as it is, so that a NaN would show there."""
        return set() if self.merges_repeats else {measure.column for measure in self.as_read.values()}

    def _is_large_and_even(self, arms: Arms) -> bool:
        rows, spec = [arms.rows[name] for name in arms.names], self.spec
        drops = any(part.missing == "drop" for name in spec.metrics for part in spec.parts(name))
        may_differ = self.changes or self.clustered or drops
        return not may_differ and min(rows) >= _LARGE and max(rows) <= _NEARLY_EQUAL * min(rows)

    def _plan_spammers(self, inputs: Inputs, planner: MetricPlanner) -> None:
        rule = self.spec.spammers
        self.spammers = rule.action if rule and rule.has_rule else None
        self.spam_flag = SPAM_FLAG if rule and rule.column else None
        self.max_events = rule and rule.max_events
        self.spam_events = None
        if rule and rule.source:
            source = inputs.sources[rule.source]
            window = self.spec.window if "ts" in source.columns else None
            self.spam_events = planner.use(Measure(None, source.name, "count", Span(ends=window)))

    def _plan_source(self, table: Relation, timeline: Timeline, repeating: set[Sql]) -> SourcePlan:
        measures = [measure for measure in self.measures if measure.source == table.name]
        span = Span.covering([measure.span for measure in measures])
        offsets = {edge for m in measures for edge in (m.span.begins, m.span.ends) if edge is not None}
        edges = {offset: alias("edge", index) for index, offset in enumerate(sorted(offsets)) if "ts" in table.columns}
        since = first_day_needed(self.spec, table, self.first_day)
        earliest = self.spec.first_instant(since) if since else None
        merges = EVENT_ID in table.columns and table.name in repeating
        return SourcePlan(table, measures, merges, span, edges, earliest, timeline.cutoff or earliest)

    def _watched(self, source: SourcePlan, study: "Study", planner: MetricPlanner) -> SourcePlan:
        """With the few aggregates that only the health checks need."""
        rows = planner.use(Measure(None, source.table.name, "count", source.span))
        has_hours = bool(source.edges and self.days) and not (source.table.is_dated or study.exposures.table.is_dated)
        offsets = [*source.edges, *(NEARBY[0], NEARBY[-1]) * has_hours]
        edges = {offset: alias("edge", index) for index, offset in enumerate(dict.fromkeys(offsets))}
        measures = list(dict.fromkeys([*source.measures, rows]))
        return replace(source, measures=measures, edges=edges, rows=rows, is_clocked=has_hours)

    def _plan_columns(self, inputs: Inputs) -> None:
        numbers = [name for (source, _), name in inputs.numbers.items() if source is None]
        clusters = [CLUSTER] if self.clustered else []
        self.columns = numbers + clusters + ([SPAM_FLAG] if self.spam_flag else [])
        self.must_agree = [
            name for name in numbers + clusters if self.merges_repeats or name not in inputs.exposures.columns
        ]
        values = [metric.value for metric in self.spec.metrics.values() if metric.value and not metric.source]
        self.must_be_filled_alike = [inputs.numbers[None, value] for value in values]
