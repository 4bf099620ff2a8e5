"""The proof: a checker must catch its stone on fresh material, and stay quiet on clean data."""

import copy
import json
import secrets
import shlex
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from truelift.errors import TrueliftError
from truelift.files import scratch_folder
from truelift.jab.antibodies.challenges import LARGER_FROM, FreshDesign, fresh_levels, fresh_throws
from truelift.jab.antibodies.record import Antibody, Proof
from truelift.jab.antibodies.standing import checker_hash, seal_of
from truelift.jab.folder.skill import Skill, Subject
from truelift.jab.folder.storage import now
from truelift.jab.grading.harm import measure_harm
from truelift.jab.grading.trial import CATCH_RATE
from truelift.jab.pipeline import Pipeline, Stage
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import Checker
from truelift.jab.tables.files import read_table
from truelift.jab.tables.table import Tables
from truelift.jab.workbench.bench import open_bench
from truelift.jab.workbench.lab import Job, Lab, Observation, series
from truelift.jab.workbench.session import Effort

_BATCH, _BATCHES = 32, 3
_FEWEST_THROWS = 16
_CLEAN = [*series(_BATCH * _BATCHES), *(Job(LARGER_FROM + draw) for draw in range(4))]
_FIRST_LOOK = 4
_MOST_FALSE_ALARMS = 1
_NO_ANSWER = """echo '{"estimates": {}}' > {out}"""

Placed = Sequence[tuple[str, Checker]]


@dataclass(frozen=True)
class Outcome:
    proof: Proof | None = None
    refusal: str = ""
    is_unquiet: bool = False
    """It fired or crashed on clean data."""


@dataclass(frozen=True)
class _Tally:
    counted: Sequence[Job]
    missed: Sequence[Job]
    harmful_only: bool = False

    @property
    def rate(self) -> float:
        return 1 - len(self.missed) / len(self.counted) if self.counted else 0


class _Refused(Exception):
    def __init__(self, reason: str, *, is_unquiet: bool = False) -> None:
        self.outcome = Outcome(refusal=reason, is_unquiet=is_unquiet)


class Prover:
    """The caller holds the skill's lock."""

    def __init__(self, skill: Skill, effort: Effort, seed: int | None, stack: ExitStack) -> None:
        self.seed = secrets.randbits(31) if seed is None else seed
        self.design = FreshDesign(skill.design, self.seed)
        self._skill, self._effort, self._stack = skill, effort, stack
        self._remaining = effort.countdown()

    def examine(self, antibody: Antibody, *, quiet_first: bool = True) -> Outcome:
        """With no stone to answer, the checker is tried on clean data only.

        Without `quiet_first`, one that misses its stone is spared most of the clean runs.
        """
        placed = self._skill.checkers_of(antibody, self._skill.pipeline)
        stone, after_stage = antibody.provenance.stone, antibody.provenance.after_stage or None
        checker, least = checker_hash(placed), antibody.check.least_level if antibody.check else None
        needs_stages = bool(after_stage) or any(not self._is_at_input(*place) for place in placed)
        pipeline = self._skill.pipeline if needs_stages else self._up_to(None, _NO_ANSWER)
        try:
            with self._lab(pipeline, placed, f"Proving {antibody.script}") as lab:
                _false_alarms(lab, _CLEAN[:_FIRST_LOOK])
                if quiet_first:
                    _false_alarms(lab, _CLEAN)
                if not stone:
                    raise _Refused("Its checker is quiet on clean data, but it names no stone to be proved against.")
                tally = self._catches(lab, lab if needs_stages else None, stone, after_stage, least)
                return Outcome(self._proof(stone, least, checker, tally, _false_alarms(lab, _CLEAN)))
        except _Refused as refused:
            return refused.outcome

    def tables(self, after_stage: str | None, draw: int = 0) -> Tables:
        """A clean miniature as it is at the input, or after a stage."""
        pipeline = self._skill.pipeline
        if after_stage is None:
            return self.design.miniature(draw).renamed(pipeline.inputs_for(self.design.tables)).tables
        out = next(stage.out for stage in pipeline.stages if stage.id == after_stage)
        with scratch_folder() as scratch:
            kept = Path(scratch, f"table{Path(out).suffix}")
            keeping = self._up_to(after_stage, f"cp {{in}} {shlex.quote(str(kept))} && {_NO_ANSWER}")
            with self._lab(keeping, [], "Reading a stage's output") as lab:
                if failure := _observed(lab, [Job(draw)])[0].failure:
                    raise TrueliftError(f"The pipeline fails on a clean miniature. {failure}")
            return {after_stage: read_table(kept)[0]}

    def _catches(
        self, lab: Lab, with_stages: Lab | None, stone: str, after_stage: str | None, least: float | None
    ) -> _Tally:
        """A miss is excused where the throw did no harm. Only then does the pipeline itself have to run."""
        rng = np.random.default_rng([self.seed, zlib.crc32(stone.encode())])
        tables = self.tables(after_stage)
        landed: list[Job] = []
        for batch in range(_BATCHES):
            throws = fresh_throws(self.design, stone, after_stage, tables, fresh_levels(_BATCH, least, rng), rng)
            jobs = [Job(batch * _BATCH + index, (throw,)) for index, throw in enumerate(throws)]
            seen = dict(zip(jobs, _observed(lab, jobs), strict=True))
            landed += [job for job in jobs if not seen[job].not_applied and _was_looked_at(seen[job])]
            if not landed:
                why = seen[jobs[0]].not_applied or "the pipeline crashes on it before the checker runs"
                raise _Refused(f"{stone} could not be tried: {why}.")
            everything = _tally(lab, landed)
            if not everything.rate:
                raise _Refused(_misses(lab, everything, stone))
            if everything.rate == 1 and len(landed) >= _FEWEST_THROWS:
                return everything
            harmful = _tally(lab, self._harmful(with_stages or self._unchecked, landed), harmful_only=True)
            if len(harmful.counted) >= _FEWEST_THROWS:
                return _require_rate(lab, harmful, stone)
        if len(landed) < _FEWEST_THROWS:
            raise _Refused(f"{stone} reached the checker in only {len(landed)} throws, too few to judge.")
        return _require_rate(lab, everything, stone)

    def _harmful(self, lab: Lab, jobs: Sequence[Job]) -> list[Job]:
        """The throws that moved an estimate past its tolerance, with no crash to tell of it."""
        clean, stoned = _observed(lab, [Job(job.draw) for job in jobs]), _observed(lab, jobs)
        if broken := next((run for run in clean if not run.is_sound), None):
            raise _Refused(f"The pipeline gives no answer on a clean miniature. {broken.failure or ''}".strip())
        finished = [index for index, run in enumerate(stoned) if not run.failure]
        if not finished:
            return []
        # Coverage belongs to a dose and not to one run, and here every run has a dose of its own.
        before, after = ([_without_intervals(runs[index]) for index in finished] for runs in (clean, stoned))
        harms = [measure_harm(name, self.design.spec, before, after, clean).harmed for name in clean[0].truth]
        return [jobs[index] for index, harmed in zip(finished, np.any(harms, axis=0), strict=True) if harmed]

    def _proof(self, stone: str, least: float | None, checker: str, tally: _Tally, false_alarms: int) -> Proof:
        present = self._skill.fingerprint()
        columns = {job.throws[0].dose.get("col") for job in tally.counted}
        proof = Proof(
            stone=stone,
            least_level=least,
            caught=len(tally.counted) - len(tally.missed),
            thrown=len(tally.counted),
            harmful_only=tally.harmful_only,
            catch_rate=round(tally.rate, 4),
            false_alarms=false_alarms,
            clean_runs=len(_CLEAN),
            false_alarm_rate=round(false_alarms / len(_CLEAN), 4),
            seed=self.seed,
            columns=sorted(filter(None, columns)),
            proved=now(),
            checker=checker,
            pipeline=present["pipeline"],
            spec=present["spec"],
        )
        return proof.model_copy(update={"seal": seal_of(proof)})

    @cached_property
    def _unchecked(self) -> Lab:
        return self._stack.enter_context(self._lab(self._skill.pipeline, [], "Measuring harm"))

    @contextmanager
    def _lab(self, pipeline: Pipeline, placed: Placed, activity: str) -> Iterator[Lab]:
        checkers = {stage.id: [checker for at, checker in placed if at == stage.id] for stage in pipeline.stages}
        subject = Subject(pipeline, self.design, self._skill.folder.resolve(), checkers)
        with open_bench(subject, budget=self._remaining().budget, workers=self._effort.workers) as bench:
            bench.on_run = lambda: self._effort.progress(f"{activity}: run {bench.runs:,}")
            yield Lab(self.design, bench.perform)

    def _is_at_input(self, stage: str, checker: Checker) -> bool:
        return checker.early and stage == self._skill.pipeline.stages[0].id

    def _up_to(self, last: str | None, command: str) -> Pipeline:
        """The pipeline through the stage `last`, with `command` in place of the rest."""
        shorter = copy.copy(self._skill.pipeline)
        ids = [stage.id for stage in shorter.stages]
        kept = ids.index(last) + 1 if last else 0
        shorter.stages = (*shorter.stages[:kept], Stage(id=ids[kept], cmd=command, out=".no-answer.json"))
        return shorter


@contextmanager
def open_prover(skill: Skill, effort: Effort, seed: int | None = None) -> Iterator[Prover]:
    """Without a `seed`, each proof gets material that nobody could have prepared for."""
    with ExitStack() as stack:
        yield Prover(skill, effort, seed, stack)


def _observed(lab: Lab, jobs: Sequence[Job]) -> list[Observation]:
    lab.observe(jobs)
    if len(seen := lab.seen(jobs)) < len(jobs):
        raise TrueliftError("The time budget ended before the proof did. Raise --budget.")
    return seen


def _was_looked_at(run: Observation) -> bool:
    return bool(run.checks)


def _false_alarms(lab: Lab, jobs: Sequence[Job]) -> int:
    runs = _observed(lab, jobs)
    if error := next((check.error for run in runs for check in run.checks if check.error), None):
        raise _Refused(f"On a clean miniature, its checker {error.rstrip('.')}.", is_unquiet=True)
    if unseen := next((run for run in runs if not _was_looked_at(run)), None):
        raise _Refused(f"The pipeline fails on a clean miniature before the checker runs. {unseen.failure}")
    alarms = [(run, check) for run in runs for check in [c for c in run.checks if c.fired][:1]]
    if len(alarms) > _MOST_FALSE_ALARMS:
        run, check = alarms[0]
        said = f", where it said: {check.message}" if check.message else "."
        reason = f"Its checker fired on {len(alarms)} of {len(runs)} clean miniatures, as on one of {run.n_rows:,} rows"
        raise _Refused(reason + said, is_unquiet=True)
    return len(alarms)


def _tally(lab: Lab, jobs: Sequence[Job], *, harmful_only: bool = False) -> _Tally:
    missed = [job for job in jobs if not any(check.fired for check in lab.observed[job].checks)]
    return _Tally(jobs, missed, harmful_only)


def _require_rate(lab: Lab, tally: _Tally, stone: str) -> _Tally:
    if tally.rate < CATCH_RATE:
        raise _Refused(_misses(lab, tally, stone))
    return tally


def _misses(lab: Lab, tally: _Tally, stone: str) -> str:
    """The rate, and the strongest throw that got through, which is what an author needs to do better."""
    worst = max(tally.missed, key=lambda job: job.throws[0].level)
    dose = {key: round(value, 3) if isinstance(value, float) else value for key, value in worst.throws[0].dose.items()}
    error = next((check.error for check in lab.observed[worst].checks if check.error), None)
    which = f"throws of {stone}{' that moved an estimate' if tally.harmful_only else ''}"
    return (
        f"Its checker caught {len(tally.counted) - len(tally.missed)} of {len(tally.counted)} fresh {which}, and needs "
        f"{CATCH_RATE:.0%}. It missed level {worst.throws[0].level:g} with {json.dumps(dose, ensure_ascii=False)}"
        f"{f', where it {error}' if error else ''}."
    )


def _without_intervals(run: Observation) -> Observation:
    return replace(run, answer=Answer(run.answer.estimates))
