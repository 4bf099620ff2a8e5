"""From real tables and a pipeline to a spec whose planted truth has the names of that pipeline's estimates."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from truelift.console import say
from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.jab import BUDGET
from truelift.jab.design import Design
from truelift.jab.folder.skill import Subject
from truelift.jab.generators.like import Like, Likeness
from truelift.jab.inputs import RealData, named_files
from truelift.jab.like.estimates.matching import Match, Matcher, Sample
from truelift.jab.like.estimates.plan import Plan, final_plan, first_plan, terms_of
from truelift.jab.like.real.portrait import Portrait, portray
from truelift.jab.like.spec_text import spec_text
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.answer import Answer
from truelift.jab.spec import LIKE, Spec
from truelift.jab.workbench.bench import open_bench
from truelift.jab.workbench.lab import Job

_TRIALS = (Job(0), Job(1), Job(2, varied=True), Job(3, varied=True))

Ask = Callable[[Design, Sequence[Job]], Sequence[Answer]]
"""Runs the pipeline on a design's miniatures. It gives no answers if a run fails."""


def spec_like(real: RealData, pipeline: Pipeline, skill_dir: Path | None = None, budget: float = BUDGET) -> str:
    """The text of the spec. The pipeline runs a few times, on miniatures only."""
    files = named_files(real.files, pipeline.inputs, "--like")
    for file in files.values():
        if file.suffix.lower() == ".json" and not pipeline.names_inputs:
            raise TrueliftError(f"A miniature cannot be written like {file}. Save it as .jsonl, .csv or .parquet.")
    portrait = portray(files, real.outcome, {"encoding": real.encoding, "sheet": real.sheet})
    for remark in portrait.remarks:
        say(remark)
    return spec_of(portrait, partial(_ask, pipeline, skill_dir, budget))


def spec_of(portrait: Portrait, ask: Ask) -> str:
    described = {"tables": portrait.tables, "correlations": portrait.correlations}
    likeness = validated(Likeness, described | {"truth": {"outcome": portrait.outcome}}, "--like")
    plan = _settled(first_plan(likeness, portrait.associations), portrait.associations, ask)
    return spec_text(plan, {"seed": 42, "target_n": portrait.rows}, portrait.remarks)


def spec_matched(spec: Spec, pipeline: Pipeline, skill_dir: Path | None = None, budget: float = BUDGET) -> str | None:
    """For a spec that names no estimates: its text with them, if they can be matched."""
    plan = _settled(Plan(Likeness.of(spec), spec.n), {}, partial(_ask, pipeline, skill_dir, budget))
    settings = spec.model_dump(
        exclude_unset=True, exclude_none=True, exclude={"generator", "n", *Likeness.model_fields}
    )
    return spec_text(plan, settings) if plan.likeness.truth.estimates else None


def _settled(plan: Plan, associations: Mapping[str, float], ask: Ask) -> Plan:
    """It names no estimates if the pipeline fails or reports nothing known. The baseline then says which."""
    matches = _matches(plan, ask)
    about = list(terms_of(matches, list(plan.likeness.planting().features)))
    is_certain = all(match.by == "value" for match in matches.values())
    if about and not (is_certain and plan.likeness.truth.effects.keys() >= set(about)):
        # With effects on just these columns, what else the pipeline adjusts for or filters on no longer blurs them.
        plan = first_plan(plan.likeness, associations, about, len(about))
        matches = _matches(plan, ask)
    return final_plan(plan, matches, associations) if matches else plan


def _matches(plan: Plan, ask: Ask) -> dict[str, Match]:
    design = _design(plan)
    if not (answers := ask(design, _TRIALS)):
        return {}
    estimates = {name: np.array([answer.estimate(name) for answer in answers]) for name in answers[0].estimates}
    return Matcher(_generator(design).planting, [_sample(design, job) for job in _TRIALS]).match(estimates)


def _ask(
    pipeline: Pipeline, skill_dir: Path | None, budget: float, design: Design, jobs: Sequence[Job]
) -> list[Answer]:
    subject = Subject(pipeline, design, (skill_dir or pipeline.folder).resolve(), {})
    with open_bench(subject, budget=budget, workers=1) as bench:
        done = bench.perform(jobs[:1])
        if not any(seen.failure for seen in done.values()):
            done = bench.perform(jobs)
    if any(seen.failure for seen in done.values()):
        return []
    if len(done) < len(jobs):
        raise TrueliftError("The time budget ended before the pipeline had run on a few miniatures. Raise --budget.")
    return [done[job].answer for job in jobs]


def _design(plan: Plan) -> Design:
    return Design(Spec.model_validate(plan.likeness.model_dump(exclude_none=True) | {"generator": LIKE, "n": plan.n}))


def _generator(design: Design, *, varied: bool = False) -> Like:
    generator = design.generator(varied=varied)
    assert isinstance(generator, Like)
    return generator


def _sample(design: Design, job: Job) -> Sample:
    generator = _generator(design, varied=job.varied)
    drawn = generator.planting.draw(design.rows(), design.rng(job.draw), generator.score)
    return cache(partial(generator.planting.observed, drawn))
