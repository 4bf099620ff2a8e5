"""The bench: runs the real pipeline on miniatures, as fast as is safe and within a time budget."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from truelift.errors import listing
from truelift.files import scratch_folder
from truelift.jab.folder.skill import Subject
from truelift.jab.runner.launcher import Launcher, Mode
from truelift.jab.runner.mirror import Inventory, Mirror, remove
from truelift.jab.runner.processes import Stopped, Supervisor, finished
from truelift.jab.runner.run import Run, Runner, Stones
from truelift.jab.runner.short_paths import ShortPaths
from truelift.jab.runner.warm import Spoiled
from truelift.jab.stones.throws import land_among
from truelift.jab.tables.table import Tables, row_count
from truelift.jab.workbench.draws import Draw, Draws
from truelift.jab.workbench.lab import Job, Observation

_FIRST = Job(0)
_QUICK_RUN_SECONDS = 2
_HANG_NOTE = (
    "A run with a stone seemed to hang, and held up the others. Give each stage a `timeout`, "
    "so that a hang counts as a crash."
)


@dataclass(frozen=True)
class Outcome:
    run: Run
    observation: Observation
    written: tuple[str, ...] = ()
    """What the run wrote in the pipeline's own folder."""


class _Worker:
    """One core's private folders and warm interpreters."""

    def __init__(self, subject: Subject, inventory: Inventory, home: Path, supervisor: Supervisor) -> None:
        self.mirror = Mirror(inventory, home / "root")
        self._work, self._temp = home / "work", home / "temp"
        self._temp.mkdir()
        copies = [folder for folder in (self.mirror.path, *self.mirror.path.parents) if home in folder.parents]
        names = {Path(os.path.expanduser("~")): "~", self._work: "{workdir}", self._temp: "$TMPDIR"}  # noqa: PTH111
        names |= {folder: os.path.relpath(folder, inventory.root) for folder in (subject.skill_dir, inventory.root)}
        names |= {folder: os.path.relpath(folder, self.mirror.path) for folder in copies}
        launcher = Launcher(supervisor, cwd=self.mirror.path, logs=home, temp=self._temp, shorten=ShortPaths(names))
        self.runner = Runner(subject.pipeline, subject.skill_dir, subject.checkers, launcher)

    def run(self, job: Job, draw: Draw, mode: Mode, *, check: bool, digest: bool) -> Outcome:
        miniature = draw.miniature
        stones = Stones(job.throws, miniature.aim, job.draw)
        tables, landings = land_among(stones.after(None), miniature.tables, miniature.aim, job.draw)
        run, written = Run(), []
        if not job.throws or len(landings) < len(job.throws) or any(landing.changes for landing in landings):
            self._work.mkdir()
            try:
                inputs = self._write(tables, draw)
                run = self.runner.run(self._work, mode, stones, inputs=inputs, check=check, digest=digest)
            finally:
                for leftover in (self._work, *self._temp.iterdir()):
                    remove(leftover)
                written = self.mirror.restore()
        run.landings[:0] = landings
        rows = row_count(next(iter(tables.values())))
        return Outcome(run, _observation(job, run, miniature.truth, rows), tuple(written))

    def _write(self, tables: Tables, draw: Draw) -> dict[str, Path]:
        suffixes = {name: layout.suffix for name, layout in draw.miniature.layouts.items()}
        inputs = self.runner.pipeline.input_files(self._work, suffixes)
        for name, file in inputs.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            draw.write(file, name, tables[name])
        return inputs


class Bench:
    def __init__(self, subject: Subject, scratch: Path, workers: int, stack: ExitStack) -> None:
        self.runs = 0
        self.notes: list[str] = []
        self.on_run: Callable[[], None] = lambda: None
        self.first: Outcome | None = None
        """The first clean run. It is cold and runs alone, so it is the standard for all others."""
        self._subject, self._scratch, self._size, self._stack = subject, scratch, workers, stack
        self._draws = Draws(subject.design, subject.pipeline.inputs_for(subject.design.tables))
        self._inventory = Inventory.of(subject.pipeline.folder, scratch)
        self._supervisor = Supervisor()
        self._workers: list[_Worker] = []
        self._mode: Mode | None = None
        self._counting = threading.Lock()

    def stop(self) -> None:
        self._supervisor.stop()

    def perform(self, jobs: Sequence[Job]) -> dict[Job, Observation]:
        done: dict[Job, Observation] = {}
        try:
            self.first = self.first or self._run_first()
            done[_FIRST] = self.first.observation
            if self._mode is None and any(job != _FIRST for job in jobs):
                self._mode = self._choose_mode(self.first)
                done |= self._try_side_by_side(self.first.observation, self._mode)
        except Stopped:
            return done
        rest = [job for job in jobs if job not in done]
        outcomes = self._run_many(rest, self._mode or Mode(), self._size)
        return done | {job: outcome.observation for job, outcome in zip(rest, outcomes, strict=True) if outcome}

    def measure(self, size: float) -> Outcome | None:
        """A clean run for timing: cold and alone. None if the time budget ends first."""
        if size == 1 and self.first:
            return self.first
        return self._run_many([_FIRST], Mode(measure=True), 1, size=size)[0]

    @property
    def warm_steps(self) -> list[str]:
        return list(self._mode.patience) if self._mode else []

    def _run_first(self) -> Outcome:
        first = self._run_alone(_FIRST, Mode(measure=True))
        troubled = first.run.failure or any(check.error for check in first.observation.checks)
        if self._inventory.bulky and troubled:
            self._workers[0].mirror.link_bulky_files()
            return self._run_alone(_FIRST, Mode(measure=True))
        if self._inventory.bulky:
            self.notes.append(f"The pipeline ran without these large files: {listing(self._inventory.bulky, 5)}.")
        return first

    def _choose_mode(self, cold: Outcome) -> Mode:
        """Allow a step to run warm only if it then does exactly what it did cold."""
        callable_steps = self._workers[0].runner.calls() if hasattr(os, "fork") else {}
        steps = {stage.id: stage.seconds for stage in cold.run.stages}
        steps |= {check.script: check.seconds for check in cold.observation.checks}
        mode = Mode({step: _patience(seconds) for step, seconds in steps.items() if step in callable_steps})
        if not mode.patience:
            return mode
        for worker in self._staff(self._size):
            worker.runner.launcher.warm_up(worker.runner.calls().values())
        # A server learns from its first run what else to load, so only the next one shows how it will behave.
        self._run_many([_FIRST] * self._size, mode, self._size)
        agreed = _agreed_steps(cold, self._run_alone(_FIRST, mode))
        mode = Mode({step: seconds for step, seconds in mode.patience.items() if step in agreed})
        if refused := [step for step in callable_steps if step in steps and step not in mode.patience]:
            self.notes.append(f"Run cold, since a warm run did not do just the same: {listing(refused)}.")
        return mode

    def _try_side_by_side(self, alone: Observation, mode: Mode) -> dict[Job, Observation]:
        """Fall back to one run at a time if runs disturb each other, as through a fixed path in /tmp."""
        if self._size == 1:
            return {}
        rounds = 3 if sum(alone.seconds.values()) < _QUICK_RUN_SECONDS else 1
        jobs = [job for draw in range(rounds) for job in (_FIRST, Job(draw + 1))]
        crowded = [outcome.observation for outcome in _all(self._run_many(jobs, mode, 2))]
        for job, seen in zip(jobs, crowded, strict=True):
            if seen.is_sound and seen.answer.agrees_with(alone.answer) == (job == _FIRST):
                continue
            again = self._run_alone(job, mode).observation
            if again.is_sound == seen.is_sound and again.answer.agrees_with(seen.answer):
                continue
            if seen.is_sound and not self._run_alone(job, mode).observation.answer.agrees_with(again.answer):
                break  # the pipeline has randomness of its own
            self._size = 1
            self.notes.append("Runs disturbed each other through a shared file, so they ran one at a time.")
            return {}
        return {job: seen for job, seen in zip(jobs, crowded, strict=True) if job != _FIRST}

    def _run_alone(self, job: Job, mode: Mode) -> Outcome:
        return _all(self._run_many([job], mode, 1, digest=True))[0]

    def _run_many(
        self, jobs: Sequence[Job], mode: Mode, workers: int, *, size: float = 1, digest: bool = False
    ) -> list[Outcome | None]:
        idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._staff(min(workers, len(jobs))):
            idle.put(worker)

        def run(job: Job) -> Outcome | None:
            worker = idle.get()
            try:
                return self._run(worker, job, mode, size, digest)
            except Stopped:
                return None
            finally:
                idle.put(worker)

        with ThreadPoolExecutor(workers) as pool:
            try:
                started = [pool.submit(run, job) for job in jobs]
                return [finished(work).result() for work in started]
            except BaseException:  # Ctrl-C, or an error in one of the runs
                self.stop()
                raise

    def _run(self, worker: _Worker, job: Job, mode: Mode, size: float, digest: bool) -> Outcome:
        self._supervisor.raise_if_stopped()
        draw = self._draws.of(job, size)
        started = time.perf_counter()
        try:
            outcome = worker.run(job, draw, mode, check=size == 1 and not job.varied, digest=digest)
        except Spoiled:
            return self._run(worker, job, mode, size, digest)
        except Stopped:
            if job.throws:
                self._note_a_hang(time.perf_counter() - started)
            raise
        with self._counting:
            self.runs += bool(outcome.run.stages)
            self.on_run()
        return outcome

    def _note_a_hang(self, seconds: float) -> None:
        """A larger budget is no cure for a stage that a stone sends into an endless loop."""
        usual = sum(self.first.observation.seconds.values()) if self.first else 0
        if seconds > _patience(usual) and _HANG_NOTE not in self.notes:
            self.notes.append(_HANG_NOTE)

    def _staff(self, count: int) -> list[_Worker]:
        while len(self._workers) < count:
            home = self._scratch / str(len(self._workers))
            self._workers.append(_Worker(self._subject, self._inventory, home, self._supervisor))
            self._stack.callback(self._workers[-1].runner.launcher.close)
        return self._workers[:count]


@contextmanager
def open_bench(subject: Subject, *, budget: float, workers: int | None = None) -> Iterator[Bench]:
    """After `budget` seconds the bench ends what is running, and starts nothing more."""
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        bench = Bench(subject, scratch, workers or _usable_cores(), stack)
        alarm = threading.Timer(min(budget, threading.TIMEOUT_MAX), bench.stop)
        stack.callback(alarm.cancel)
        alarm.start()
        yield bench


def _patience(usual_seconds: float) -> float:
    """How long a step may take before it seems to hang."""
    return 3 + 5 * usual_seconds


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _all(outcomes: Sequence[Outcome | None]) -> list[Outcome]:
    if not all(outcomes):
        raise Stopped
    return [outcome for outcome in outcomes if outcome]


def _observation(job: Job, run: Run, truth: dict[str, float], n_rows: int) -> Observation:
    missed = job.throws and not any(landing.changes for landing in run.landings)
    reasons = dict.fromkeys(landing.reason for landing in run.landings)
    return Observation(
        truth,
        run.answer,
        run.failure,
        checks=tuple(check for stage in run.stages for check in stage.checks),
        seconds={stage.id: stage.seconds for stage in run.stages},
        n_rows=n_rows,
        not_applied=("; ".join(reasons) or "the run ended before it could land") if missed else "",
    )


def _agreed_steps(cold: Outcome, warm: Outcome) -> set[str]:
    if warm.run.failure or not warm.run.answer.agrees_with(cold.run.answer):
        return set()
    *earlier, last = cold.run.digests
    stages = {stage for stage in earlier if cold.run.digests[stage] == warm.run.digests[stage]}
    checks = list(zip(cold.observation.checks, warm.observation.checks, strict=True))
    differing = {first.script for first, second in checks if first.gist != second.gist}
    return stages | {last} | ({first.script for first, _ in checks} - differing)
