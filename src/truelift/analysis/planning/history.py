"""Open data to plan with, which unlike an experiment's may have one arm, or none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from truelift.analysis.reading.arms import enrolled
from truelift.analysis.reading.first_look import first_look
from truelift.analysis.reading.inputs import read_inputs
from truelift.analysis.study import Study, study_from
from truelift.spec import Spec
from truelift.spec.model import Period
from truelift.warehouse.connect import connect


@contextmanager
def open_history(spec: Spec, folder: Path, frame: object) -> Iterator[Study]:
    """Data with one arm and no `split` gets an empty treatment of the same share."""
    with connect(spec, folder) as engine:
        inputs = read_inputs(engine, spec.model_copy(update={"segments": ()}), folder, frame)
        look = first_look(engine, inputs)
        seen = {row.arm for row in enrolled(look.exposures, look.timeline) if row.arm and row.n > row.no_unit}
        if len(seen) == 1 and not spec.split:
            other = "other" if spec.control.casefold() == "treatment" else "treatment"
            even = Period(split={spec.control: 1, other: 1})
            inputs = replace(inputs, spec=inputs.spec.model_copy(update={"split": (even,)}))
        yield study_from(engine, inputs, look)
