"""Get from a spec to a plan, and from a plan to checked estimates."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from truelift.analysis.measuring.cells import Cells, measure
from truelift.analysis.measuring.estimates import Estimate, estimate_all
from truelift.analysis.measuring.plan import Plan
from truelift.analysis.measuring.refusals import refuse_empty_cells, refuse_too_many_comparisons, refuse_unsound_data
from truelift.analysis.reading.arms import Arms, enrolled, find_arms
from truelift.analysis.reading.first_look import FirstLook, first_look
from truelift.analysis.reading.inputs import EVENT_ID, UNIT, Inputs, read_inputs
from truelift.analysis.reading.profiles import Copies, Profile, Segment, count_copies, filled_columns, find_segments
from truelift.analysis.reading.timeline import Timeline
from truelift.spec import Spec
from truelift.warehouse.engine import Engine, QueryError
from truelift.warehouse.keys import may_repeat, refuse_lost_zeros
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
    repeating: set[Sql]  # the tables whose ids may repeat
    filled: frozenset[Sql]  # the exposures' columns that seem to have no empty cell
    copies: dict[str, Copies]  # in the sources that have no `id`, where copies would matter and can be told
    is_checked: bool = True  # whether to measure what only the health checks need

    @property
    def spec(self) -> Spec:
        return self.inputs.spec

    @property
    def days(self) -> list[date]:
        """Those with exposures."""
        return sorted({row.day for row in enrolled(self.exposures, self.timeline) if row.day and row.arm is not None})

    def cells(self, buckets: int | None = None) -> Cells:
        """Measured as if the first rows spoke for all, and again with more care where they did not."""
        plan = Plan(self, buckets)
        refuse_too_many_comparisons(plan)
        try:
            cells = measure(self.engine, plan)
        except QueryError:  # DuckDB refuses the variance of a NaN
            if not plan.unguarded:
                raise
            return replace(self, filled=self.filled - plan.unguarded).cells(buckets)
        gaps = {name for name in self.filled if cells.has_any(f"gaps_{name}")}
        if doubted := gaps or (set() if cells.means_are_finite else plan.unguarded):
            return replace(self, filled=self.filled - doubted).cells(buckets)
        refuse_unsound_data(self.engine, self.inputs, cells)
        return cells

    def measure(self, buckets: int | None = None) -> tuple[Cells, dict[str, Estimate]]:
        cells = self.cells(buckets)
        estimates = estimate_all(self.engine, cells)
        refuse_empty_cells(self.inputs, estimates)
        return cells, estimates

    def with_spec(self, **changes: object) -> "Study":
        """The same tables under other settings, with no segments and no checks."""
        spec = self.spec.model_copy(update={**changes, "segments": ()})
        return replace(self, inputs=replace(self.inputs, spec=spec), segments=[], is_checked=False)


def open_study(engine: Engine, spec: Spec, folder: Path, frame: object = None) -> Study:
    inputs = read_inputs(engine, spec, folder, frame)
    return study_from(engine, inputs, first_look(engine, inputs))


def study_from(engine: Engine, inputs: Inputs, look: FirstLook) -> Study:
    spec, timeline = inputs.spec, look.timeline
    inputs = replace(inputs, sources={name: source.table for name, source in look.sources.items()})
    arms = find_arms(spec, look.exposures, timeline)
    refuse_lost_zeros(engine, inputs.exposures, inputs.joined)
    keyed = [(inputs.exposures, UNIT), *((table, EVENT_ID) for table in inputs.sources.values())]
    repeating = {table.name for table, key in keyed if key in table.columns and may_repeat(engine, table, key)}
    segments = find_segments(engine, inputs, timeline.start, timeline.stop)
    has_plain_rows = not (spec.cluster or spec.exposures.count)
    filled = filled_columns(engine, inputs.exposures) if has_plain_rows else frozenset()
    first_day = min((row.day for row in enrolled(look.exposures, timeline) if row.day), default=None)
    dates = spec.first_instant(first_day) if first_day else timeline.start, timeline.cutoff
    copies = {name: count_copies(engine, inputs.sources[name], *dates) for name in _may_hide_copies(spec, look)}
    return Study(engine, inputs, look.exposures, look.sources, timeline, arms, segments, repeating, filled, copies)


def _may_hide_copies(spec: Spec, look: FirstLook) -> list[str]:
    """A copy changes no proportion, and among coarse times it cannot be told from a second event."""
    counted = {part.source for name in spec.metrics for part in spec.parts(name) if part.kind != "proportion"}
    unkeyed = [name for name, source in spec.used_sources.items() if name in counted and not source.id]
    return [name for name in unkeyed if look.sources[name].has_seconds]
