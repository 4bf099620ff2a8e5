"""One run of a pipeline: each stage, then its checkers, then the stones aimed after it."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from truelift.errors import TrueliftError, quoted
from truelift.jab.folder.storage import read_json
from truelift.jab.inputs import files_of
from truelift.jab.pipeline import Pipeline, Stage
from truelift.jab.runner import commands
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import Alarm, Checker, Checkers, CheckRecord, read_check
from truelift.jab.runner.launcher import Launcher, Mode
from truelift.jab.runner.processes import Exit, in_shell
from truelift.jab.stones.throws import Landing, Throw, land_among
from truelift.jab.tables.files import read_table, require_readable_amounts, write_table
from truelift.jab.tables.table import Aim, differences

_LONGEST_TAIL = 2_000
_NO_LIMIT = 1e9


@dataclass
class StageRecord:
    id: str
    cmd: str
    returncode: int
    seconds: float
    peak_mem_mb: float | None
    out: str
    stdout_tail: str
    stderr_tail: str
    checks: list[CheckRecord] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    stage: str
    reason: str
    cmd: str
    stderr: str

    def __str__(self) -> str:
        stderr = f"\nIts stderr:\n{self.stderr}" if self.stderr else "\nIt wrote nothing to stderr."
        return f"Stage {quoted(self.stage)} {self.reason}\nCommand: {self.cmd}{stderr}"


@dataclass
class Run:
    stages: list[StageRecord] = field(default_factory=list)
    landings: list[Landing] = field(default_factory=list)
    failure: Failure | None = None
    result: Any = None
    answer: Answer = field(default_factory=Answer)
    digests: dict[str, str] = field(default_factory=dict)
    """A hash of each stage's output, when asked for."""
    alarm: Alarm | None = None


@dataclass(frozen=True)
class Stones:
    """The stones of one run."""

    throws: Sequence[Throw] = ()
    aim: Aim = field(default_factory=Aim)
    draw: int = 0

    def after(self, stage_id: str | None) -> list[Throw]:
        return [throw for throw in self.throws if throw.after_stage == stage_id]

    def land_on(self, files: Mapping[str, Path], stage_id: str | None) -> list[Landing]:
        if not (throws := self.after(stage_id)):
            return []
        read = {name: read_table(file) for name, file in files.items()}
        tables = {name: table for name, (table, _) in read.items()}
        for name, aim in self.aim.among(tables).items():
            require_readable_amounts(tables[name], Aim(aim.outcome, self.aim.features), files[name])
        damaged, landings = land_among(throws, tables, self.aim, self.draw)
        for name, (table, layout) in read.items():
            if differences(table, damaged[name]):
                files[name].unlink(missing_ok=True)  # it may be a link to one of the user's files
                write_table(files[name], damaged[name], layout)
        return landings


@dataclass(frozen=True)
class Runner:
    pipeline: Pipeline
    skill_dir: Path
    checkers: Checkers
    launcher: Launcher
    halts: bool = False
    """Whether a run ends at the first checker that fires or fails."""

    def run(
        self,
        work: Path,
        mode: Mode,
        stones: Stones,
        *,
        inputs: Mapping[str, Path] | None = None,
        check: bool = True,
        digest: bool = False,
    ) -> Run:
        """Run on `inputs`, the file of each of the pipeline's inputs. By default they are in `work`."""
        inputs = inputs or self.pipeline.input_files(work, {})
        run, sources = Run(), list(inputs.values())
        for stage in self.pipeline.stages:
            target = work / stage.out
            early = self._check(run, stage, sources[0], sources, mode, early=True) if check else []
            if run.alarm:
                break
            record, problem = self._run_stage(stage, self._paths(sources[0], target, work, inputs), mode)
            record.checks += early
            run.stages.append(record)
            if not problem and stage is self.pipeline.stages[-1]:
                problem = _read_answer(run, target)
            if problem:
                problem = self.launcher.shorten(problem)
                run.failure = Failure(stage.id, problem, record.cmd, record.stderr_tail.strip())
                break
            if digest:
                run.digests[stage.id] = _digest(target)
            record.checks += self._check(run, stage, target, sources, mode, early=False) if check else []
            if run.alarm:
                break
            run.landings += stones.land_on({stage.id: target}, stage.id)
            sources = [target]
        return run

    def guarded(self) -> "Runner":
        """For real data: it halts at an alarm, and drops the time limits, which are meant for miniatures."""
        pipeline = copy.copy(self.pipeline)
        pipeline.stages = tuple(stage.model_copy(update={"timeout": _NO_LIMIT}) for stage in pipeline.stages)
        checkers = {at: [replace(one, time_limit=_NO_LIMIT) for one in listed] for at, listed in self.checkers.items()}
        return replace(self, pipeline=pipeline, checkers=checkers, halts=True)

    def calls(self) -> dict[str, commands.Call]:
        """The stages and checkers that a warm server could run."""
        paths = self._paths(Path(), Path(), Path(), dict.fromkeys(self.pipeline.inputs, Path()))
        words = {stage.id: commands.plain_words(stage.cmd, paths) for stage in self.pipeline.stages}
        words |= {checker.name: checker.call for checkers in self.checkers.values() for checker in checkers}
        return {step: call for step in words if (call := commands.call_of(words[step]))}

    def _paths(self, source: Path, target: Path, work: Path, inputs: Mapping[str, Path]) -> dict[str, Path]:
        places = (source, target, work, self.launcher.place.cwd, self.skill_dir)
        named = {f"in.{name}": file for name, file in inputs.items()}
        return dict(zip(commands.PLACEHOLDERS, places, strict=True)) | named

    def _run_stage(self, stage: Stage, paths: Mapping[str, Path], mode: Mode) -> tuple[StageRecord, str | None]:
        target = paths["out"]
        target.parent.mkdir(parents=True, exist_ok=True)
        namesakes = files_of(target)
        command = commands.fill(stage.cmd, paths)
        call = commands.call_of(commands.plain_words(stage.cmd, paths))
        ended = self.launcher.launch(stage.id, in_shell(command), call, stage.timeout, mode)
        stdout, stderr = (text[-_LONGEST_TAIL:] for text in self.launcher.output())
        shown = self.launcher.shorten(command)
        peak = ended.peak_mem_mb and round(ended.peak_mem_mb, 1)
        record = StageRecord(stage.id, shown, ended.code, round(ended.seconds, 4), peak, str(target), stdout, stderr)
        return record, _problem(stage, ended, has_written=target.exists() or files_of(target) != namesakes)

    def _check(
        self, run: Run, stage: Stage, target: Path, sources: Sequence[Path], mode: Mode, *, early: bool
    ) -> list[CheckRecord]:
        records = []
        for checker in (checker for checker in self.checkers.get(stage.id, ()) if checker.early == early):
            records.append(self._run_checker(checker, target, sources, mode))
            if self.halts and (records[-1].fired or records[-1].error):
                run.alarm = Alarm(stage.id, checker, records[-1])
                break
        return records

    def _run_checker(self, checker: Checker, target: Path, sources: Sequence[Path], mode: Mode) -> CheckRecord:
        if not checker.path.is_file():
            return CheckRecord(checker.name, error="is missing")
        words = [*checker.call, str(target), *map(str, sources)]
        ended = self.launcher.launch(checker.name, words, commands.call_of(words), checker.time_limit, mode)
        return read_check(checker, ended, *self.launcher.output())


def _problem(stage: Stage, ended: Exit, *, has_written: bool) -> str | None:
    if ended.timed_out:
        return f"timed out after {stage.timeout:g} s and was ended."
    if ended.code:
        return f"exited with code {ended.code}." if ended.code > 0 else f"was killed by signal {-ended.code}."
    if has_written:
        return None
    advice = "" if "{out}" in stage.cmd else "Add {out} to its `cmd`. "
    return f"did not write its output, {quoted(stage.out)}. {advice}It must write to the path that {{out}} stands for."


def _read_answer(run: Run, file: Path) -> str | None:
    try:
        run.result = read_json(file)
        run.answer = Answer.of(run.result)
    except TrueliftError as error:
        return f"wrote a result that cannot be read. {error}".replace(str(file), file.name)
    return None


def _digest(output: Path) -> str:
    files = [file for file in files_of(output) if file == output or file.suffix != ".log"]  # a log tells the time
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()
