"""A session: a skill's pipeline on the bench, with its baseline, for as long as one command takes."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from truelift.errors import TrueliftError
from truelift.jab import BUDGET, REPLICATES
from truelift.jab.folder.skill import BaselineRecord, Fingerprint, Skill
from truelift.jab.folder.storage import Document, Stored, read_stored, write_json
from truelift.jab.grading.baseline import Baseline, run_baseline
from truelift.jab.grading.trial import Throws, Verdict, run_trials
from truelift.jab.workbench.bench import Bench, open_bench
from truelift.jab.workbench.lab import Job, Lab, Observation
from truelift.jab.workbench.timing import RunCost, StageCost, fit_timing, is_worth_repeating
from truelift.version import __version__
from truelift.wording import plural


@dataclass(frozen=True)
class Effort:
    """How much a command may spend."""

    budget: float = BUDGET
    replicates: int = REPLICATES
    workers: int | None = None
    progress: Callable[[str], None] = lambda step: None

    def countdown(self) -> Callable[[], "Effort"]:
        """For a command in several parts: a function that gives the effort that is left."""
        deadline = time.monotonic() + self.budget
        return lambda: replace(self, budget=max(deadline - time.monotonic(), 0))


class _CleanRuns(Stored):
    """Kept between commands. It can always be made again, so another release's is ignored."""

    version: str
    fingerprint: Fingerprint
    runs: list[tuple[int, bool, Observation]]


class Session:
    def __init__(self, skill: Skill, bench: Bench, effort: Effort) -> None:
        self.skill, self.bench = skill, bench
        self.lab = Lab(skill.design, bench.perform)
        self._effort, self._remaining = effort, effort.countdown()
        self._clean_runs_file = skill.history / "clean-runs.json"
        bench.on_run = lambda: effort.progress(f"{self.lab.activity}: {plural(bench.runs, 'run')} made")

    @property
    def seconds_left(self) -> float:
        return self._remaining().budget

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """Taken after the first run, which shows what in the pipeline's folder is only scratch."""
        self.lab.activity = "First run"
        self.lab.observe([Job(0)])
        if self.bench.first and self.bench.first.observation.is_sound:
            self.skill.state.scratch_files = sorted(self.bench.first.written)
        return self.skill.fingerprint()

    def baseline(self, *, reuse: bool = False) -> Baseline:
        record = {"fingerprint": self.fingerprint}
        if reuse:
            self._recall_clean_runs()
        baseline = run_baseline(self.lab)
        # A command that merely ran short of time has learned nothing against the baseline on record.
        known = self.skill.state.baseline
        if baseline.faults or not (self.lab.out_of_time and known and known.fingerprint == self.fingerprint):
            self.skill.state.baseline = BaselineRecord(**record, verdict=baseline.verdict)
            write_json(self.skill.history / "baseline" / "verdict.json", record | baseline_summary(baseline))
            self.skill.save()
        return baseline

    def passed_baseline(self) -> Baseline:
        """The baseline for a command that throws stones. It is brought up to date if anything has changed."""
        if self.skill.state.baseline is None:
            folder = shlex.quote(str(self.skill.folder))
            raise TrueliftError(f"There is no baseline yet. Run `truelift jab baseline --skill {folder}`.")
        baseline = self.baseline(reuse=True)
        if not baseline.passed and (baseline.faults or not self.lab.out_of_time):
            raise TrueliftError(f"Stones prove nothing until the baseline passes. {baseline.message}")
        return baseline

    def trials(self, baseline: Baseline, trials: Sequence[Throws], activity: str) -> list[Verdict]:
        self.lab.activity = activity
        return run_trials(self.lab, baseline, trials, self._effort.replicates)

    def timing(self, sizes: Sequence[float] = (), target_n: int | None = None, ram_mb: float | None = None) -> Document:
        """Run cold at each size and extrapolate. Trouble at a larger size is reported and fails nothing."""
        self.lab.activity = "Timing"
        spec = self.skill.spec
        costs, trouble = self._measure(sorted(set(sizes or spec.sizes)))
        if is_worth_repeating(list(costs.values())):
            again, _ = self._measure([max(costs)])
            costs |= {size: costs[size].or_quicker(cost) for size, cost in again.items()}
        for size, cost in costs.items():
            write_json(self.skill.history / "sizes" / f"{size:g}x" / "run.json", cost)
        try:
            timing = fit_timing(list(costs.values()), target_n or spec.target_n or 100 * spec.n, ram_mb)
        except TrueliftError as error:
            timing = {"message": "" if trouble else str(error)}
        timing["message"] = "\n".join(filter(None, [timing["message"], trouble]))
        write_json(self.skill.history / "timing.json", timing | {"fingerprint": self.fingerprint})
        return timing

    def _measure(self, sizes: Sequence[float]) -> tuple[dict[float, RunCost], str]:
        """The cost at each size, up to the first that has none, and why it has none."""
        costs: dict[float, RunCost] = {}
        for size in sizes:
            outcome = self.bench.measure(size)
            if outcome is None or outcome.run.failure:
                why = outcome.run.failure if outcome else "The time budget ended."
                return costs, f"There is no timing at {self.skill.design.rows(size):,} rows. {why}"
            stages = [StageCost.model_validate(stage, from_attributes=True) for stage in outcome.run.stages]
            costs[size] = RunCost(n_rows=outcome.observation.n_rows, stages=stages)
        return costs, ""

    def costs(self) -> Document:
        notes = [*self.skill.notes(), *self.bench.notes]
        return {"runs": self.bench.runs, "warm_steps": self.bench.warm_steps, "notes": notes}

    def keep_clean_runs(self) -> None:
        clean = [(job, seen) for job, seen in self.lab.observed.items() if not job.throws and seen.is_sound]
        if len(clean) > 1:
            runs = [(job.draw, job.varied, seen) for job, seen in clean]
            write_json(self._clean_runs_file, {"version": __version__, "fingerprint": self.fingerprint, "runs": runs})

    def _recall_clean_runs(self) -> None:
        """Reuse earlier clean runs if nothing has changed, and the first run gave the same answer."""
        with suppress(TrueliftError):
            kept = read_stored(_CleanRuns, self._clean_runs_file)
            runs = {Job(draw, varied=varied): seen for draw, varied, seen in kept.runs}
            then, today = runs.get(Job(0)), self.lab.observed.get(Job(0))
            is_current = (kept.version, kept.fingerprint) == (__version__, self.fingerprint)
            if is_current and then and today and then.agrees_with(today):
                self.lab.observed = runs | self.lab.observed


@contextmanager
def open_session(skill: Skill, effort: Effort) -> Iterator[Session]:
    """The caller holds the skill's lock."""
    with open_bench(skill.subject(), budget=effort.budget, workers=effort.workers) as bench:
        session = Session(skill, bench, effort)
        yield session
        session.keep_clean_runs()


def baseline_summary(baseline: Baseline, timing: Document | None = None) -> Document:
    timing = timing or {}
    return {
        "recovered_planted_truth": baseline.passed,
        "baseline_class": baseline.verdict,
        "message": baseline.message,
        "replicates": baseline.replicates,
        "estimands": baseline.estimands,
        "bad_checkers": baseline.bad_checkers,
        "failure": baseline.failure,
        "timing_total_seconds": timing.get("total_seconds"),
        "checkpoint_before": timing.get("checkpoint_before"),
        "timing": timing or None,
    }


def establish_baseline(
    skill: Skill, effort: Effort, *, sizes: Sequence[float], target_n: int | None, ram_mb: float | None
) -> Document:
    with skill.lock(), open_session(skill, effort) as session:
        for size in sizes or skill.design.spec.sizes:
            skill.design.rows(size)  # refuse a size past the limit before the long part
        baseline = session.baseline()
        timing = session.timing(sizes, target_n, ram_mb) if baseline.passed else None
        return baseline_summary(baseline, timing) | session.costs()
