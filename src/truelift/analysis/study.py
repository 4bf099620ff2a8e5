"""Get from a spec to a plan, and from a plan to checked estimates."""

from dataclasses import dataclass, replace
from pathlib import Path

from truelift.analysis.arms import Arms, enrolled, find_arms
from truelift.analysis.cells import Cells, measure
from truelift.analysis.estimates import Estimate, estimate
from truelift.analysis.inputs import EVENT_ID, UNIT, Inputs, read_inputs
from truelift.analysis.plan import Plan
from truelift.analysis.profiles import Profile, Segment, find_segments, profile
from truelift.analysis.refusals import refuse_unsound_data
from truelift.analysis.timeline import Timeline, declared_dates, noticing_dates, with_latest_data
from truelift.spec import Spec
from truelift.warehouse.engine import Engine
from truelift.warehouse.keys import surely_unique
from truelift.warehouse.templates import Sql


@dataclass(frozen=True)
class Study:
    """An experiment whose tables are open and looked at, but not yet measured."""

    engine: Engine
    inputs: Inputs
    exposures: Profile
    sources: dict[str, Profile]
    timeline: Timeline
    arms: Arms
    segments: list[Segment]
    repeating: set[Sql]

    @property
    def spec(self) -> Spec:
        return self.inputs.spec

    def plan(self) -> Plan:
        days = sorted({row.day for row in enrolled(self.exposures, self.timeline) if row.day and row.arm is not None})
        return Plan(self.inputs, self.timeline, self.arms, self.segments, days, self.repeating)

    def measure(self) -> tuple[Cells, dict[str, Estimate]]:
        plan = self.plan()
        cells = measure(self.engine, plan, plan.grouping_sets())
        refuse_unsound_data(self.engine, self.inputs, cells)
        return cells, {name: estimate(self.engine, cells, metric) for name, metric in plan.metrics.items()}

    def with_spec(self, **changes: object) -> "Study":
        """The same tables under other settings, with no segments."""
        spec = self.spec.model_copy(update={**changes, "segments": ()})
        return replace(self, inputs=replace(self.inputs, spec=spec), segments=[])


def open_study(engine: Engine, spec: Spec, folder: Path, frame: object = None) -> Study:
    inputs = read_inputs(engine, spec, folder, frame)
    spec, declared = inputs.spec, declared_dates(inputs.spec)
    exposures = noticing_dates(spec, profile(engine, inputs.exposures, declared.start, declared.stop))
    sources = {name: noticing_dates(spec, profile(engine, table)) for name, table in inputs.sources.items()}
    inputs = replace(inputs, sources={name: source.table for name, source in sources.items()})
    timeline = with_latest_data(declared, [exposures, *sources.values()])
    arms = find_arms(spec, exposures, timeline)
    keyed = [(inputs.exposures, UNIT), *((table, EVENT_ID) for table in inputs.sources.values())]
    repeating = {table.name for table, key in keyed if key in table.columns and not surely_unique(engine, table, key)}
    segments = find_segments(engine, inputs, timeline.start, timeline.stop)
    return Study(engine, inputs, exposures, sources, timeline, arms, segments, repeating)
