"""pipeline.yaml: shell commands in a row, each reading what the one before it wrote."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import Field, field_validator

from truelift.documents import MAX_BYTES, OneOrMany, Section, read_yaml, validated
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.files import read_text
from truelift.jab.inputs import ONLY, TABLE_SUFFIXES
from truelift.jab.runner.commands import INPUT_WORD, check_placeholders, inputs_named

MAX_INPUTS, MAX_STAGES = 50, 200
INPUT_NAME = f"{ONLY}.csv"
_ONE_LINE_STAGE = re.compile(r"^\s*-\s*id:[^#\n]*\bcmd:", re.MULTILINE)
_PROGRAMS = {".py": "python3", ".r": "Rscript", ".sh": "sh", ".jl": "julia"}
_BLOCK_FORM = """\
Give each key of a stage a line of its own:
  - id: clean
    cmd: python3 clean.py {in} {out}
    out: clean.csv"""


class Stage(Section):
    id: str = Field(min_length=1)
    cmd: str = Field(min_length=1)
    out: str = ""
    checks: Annotated[tuple[str, ...], OneOrMany] = ()
    timeout: float = Field(1800, gt=0, le=1e9)
    description: str = ""

    @field_validator("cmd")
    @classmethod
    def _known_placeholders(cls, cmd: str) -> str:
        check_placeholders(cmd)
        return cmd


class _PipelineFile(Section):
    name: str = ""
    description: str = ""
    inputs: dict[str, str] = Field(default_factory=dict, max_length=MAX_INPUTS)
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=MAX_STAGES)

    @field_validator("inputs", mode="before")
    @classmethod
    def _named_after_their_files(cls, inputs: Any) -> Any:
        if not isinstance(inputs, list | str):
            return inputs
        files = [inputs] if isinstance(inputs, str) else list(map(str, inputs))
        named = {PurePosixPath(file).name.partition(".")[0]: file for file in files}
        if len(named) < len(files):
            raise ValueError("two files have the same name. Write each as `NAME: FILE`.")
        return named


class Pipeline:
    def __init__(self, path: Path) -> None:
        declared = validated(_PipelineFile, _read(path), path)
        self.path = path.parent.resolve() / path.name
        self.folder = self.path.parent
        self.name = declared.name or path.stem
        self.inputs = declared.inputs or {ONLY: INPUT_NAME}
        """The name of each input, and of its file in the work folder. The first is the first stage's `{in}`."""
        self.names_inputs = bool(declared.inputs)
        *earlier, last = declared.stages
        self.stages = (
            *(stage.model_copy(update={"out": stage.out or f"{stage.id}.csv"}) for stage in earlier),
            last.model_copy(update={"out": last.out or "result.json"}),
        )
        if problem := self._input_problem() or self._problem():
            raise TrueliftError(f"{path}: {problem}")

    def input_files(self, work: Path, suffixes: Mapping[str, str]) -> dict[str, Path]:
        """Where each input goes. One that the pipeline does not name keeps the suffix that it comes with."""
        if not self.names_inputs:
            return {ONLY: work / f"{ONLY}{suffixes.get(ONLY, '.csv')}"}
        return {name: work / file for name, file in self.inputs.items()}

    def inputs_for(self, tables: tuple[str, ...]) -> dict[str, str]:
        """The input that each of a generator's tables becomes."""
        if len(tables) == len(self.inputs) == 1:
            return dict(zip(tables, self.inputs, strict=True))
        if set(tables) == set(self.inputs):
            return {name: name for name in tables}
        if len(tables) == 1:
            raise TrueliftError(
                f"{self.path} has the inputs {listing(self.inputs)}, but the spec makes one table. "
                "Use --like NAME=FILE for each, or a generator that returns a table for each."
            )
        line = ", ".join(f"{name}: {self.inputs.get(name, f'{name}.csv')}" for name in tables)
        raise TrueliftError(f"The spec makes the tables {listing(tables)}. In {self.path}, write `inputs: {{{line}}}`.")

    @property
    def table_stages(self) -> list[str]:
        """Those after which a stone can land."""
        return [stage.id for stage in self.stages[:-1] if Path(stage.out).suffix.lower() in TABLE_SUFFIXES]

    def require_table_after(self, stage_id: str | None) -> None:
        """Refuse a place where no stone can land."""
        outputs = {stage.id: stage.out for stage in self.stages}
        if stage_id is None:
            return
        if stage_id not in outputs:
            raise TrueliftError(f"There is no stage {quoted(stage_id)}. {suggestion(stage_id, outputs)}")
        if Path(outputs[stage_id]).suffix.lower() not in TABLE_SUFFIXES:
            raise TrueliftError(
                f"No stone can land after {quoted(stage_id)}: {quoted(outputs[stage_id])} is not a CSV, TSV "
                "or Parquet table. Choose an earlier stage, or the input."
            )

    def _input_problem(self) -> str | None:
        files = [*self.inputs.values(), *(stage.out for stage in self.stages if self.names_inputs)]
        for name, file in self.inputs.items():
            if not re.fullmatch(INPUT_WORD, name):
                return f"{quoted(name)} cannot name an input. Write `NAME: FILE`, with letters, digits and dashes."
            if _leaves_its_folder(file):
                return f"the input `{name}: {file}` leaves the work folder. Give a file name: jab writes the file."
            if files.count(file) > 1:
                return f"{quoted(file)} is the file of two inputs or stages. Rename one."
        for name in (name for stage in self.stages for name in inputs_named(stage.cmd)):
            if name not in self.inputs:
                return f"{{in.{name}}} is not under `inputs:`. {suggestion(name, self.inputs)}"
        return None

    def _problem(self) -> str | None:
        ids = [stage.id for stage in self.stages]
        for stage in self.stages:
            if ids.count(stage.id) > 1:
                return f"two stages are named {quoted(stage.id)}. Rename one."
            if _leaves_its_folder(stage.out):
                return f"`out: {stage.out}` leaves the work folder. Give a file name."
        if not self.stages[-1].out.lower().endswith(".json"):
            return 'the last stage must write a .json file that holds {"estimates": {name: number}}.'
        return None


def _leaves_its_folder(name: str) -> bool:
    path = PurePosixPath(name)
    return path.is_absolute() or ".." in path.parts or not path.name or "\0" in name


def _read(path: Path) -> dict[str, Any]:
    if program := _PROGRAMS.get(path.suffix.lower()):
        raise TrueliftError(f"{path} is a script. jab takes a pipeline.yaml that runs it:{_sample(program, path.name)}")
    if not os.path.lexists(path):
        sample = _sample("python3", "analysis.py")
        raise TrueliftError(f"{path} does not exist. Check the path, or write it like this:{sample}")
    try:
        return read_yaml(path)
    except TrueliftError as error:
        if _ONE_LINE_STAGE.search(read_text(path, max_bytes=MAX_BYTES)):
            raise TrueliftError(f"{error} {_BLOCK_FORM}") from None
        raise


def _sample(program: str, script: str) -> str:
    return (
        f"\n  stages:\n    - id: analysis\n      cmd: {program} {shlex.quote(script)} {{in}} {{out}}\n"
        'The script reads a table from its first argument, and writes {"estimates": {"lift": 0.12}} to its second.'
    )
