"""pipeline.yaml: shell commands in a row, each reading what the one before it wrote."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import Field, field_validator

from truelift.documents import MAX_BYTES, Section, read_yaml, validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.files import read_text
from truelift.jab.runner.commands import check_placeholders

INPUT_NAME = "input.csv"
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".parquet")
_ONE_LINE_STAGE = re.compile(r"^\s*-\s*id:[^#\n]*\bcmd:", re.MULTILINE)
_BLOCK_FORM = """\
Give each key of a stage a line of its own:
  - id: clean
    cmd: python3 clean.py {in} {out}
    out: clean.csv"""


class Stage(Section):
    id: str = Field(min_length=1)
    cmd: str = Field(min_length=1)
    out: str = ""
    checks: tuple[str, ...] = ()
    timeout: float = Field(1800, gt=0, le=1e9)
    description: str = ""

    @field_validator("checks", mode="before")
    @classmethod
    def _one_or_many(cls, checks: Any) -> Any:
        return [checks] if isinstance(checks, str) else checks

    @field_validator("cmd")
    @classmethod
    def _known_placeholders(cls, cmd: str) -> str:
        check_placeholders(cmd)
        return cmd


class _PipelineFile(Section):
    name: str = ""
    description: str = ""
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=200)


class Pipeline:
    def __init__(self, path: Path) -> None:
        declared = validated(_PipelineFile, _read(path), path)
        self.path = path.parent.resolve() / path.name
        self.folder = self.path.parent
        self.name = declared.name or path.stem
        *earlier, last = declared.stages
        self.stages = (
            *(stage.model_copy(update={"out": stage.out or f"{stage.id}.csv"}) for stage in earlier),
            last.model_copy(update={"out": last.out or "result.json"}),
        )
        if problem := self._problem():
            raise TrueliftError(f"{path}: {problem}")

    def require_table_after(self, stage_id: str | None) -> None:
        """Refuse a place where no stone can land."""
        outputs = {stage.id: stage.out for stage in self.stages}
        if stage_id is None:
            return
        if stage_id not in outputs:
            raise TrueliftError(f"There is no stage {quoted(stage_id)}. {suggestion(stage_id, outputs)}")
        if Path(outputs[stage_id]).suffix.lower() not in _TABLE_SUFFIXES:
            raise TrueliftError(
                f"No stone can land after {quoted(stage_id)}: {quoted(outputs[stage_id])} is not a CSV, TSV "
                "or Parquet table. Choose an earlier stage, or the input."
            )

    def _problem(self) -> str | None:
        ids = [stage.id for stage in self.stages]
        for stage in self.stages:
            out = PurePosixPath(stage.out)
            if ids.count(stage.id) > 1:
                return f"two stages are named {quoted(stage.id)}. Rename one."
            if out.is_absolute() or ".." in out.parts or not out.name or "\0" in stage.out:
                return f"`out: {stage.out}` leaves the work folder. Give a file name."
        if not self.stages[-1].out.lower().endswith(".json"):
            return 'the last stage must write a .json file that holds {"estimates": {name: number}}.'
        return None


def _read(path: Path) -> dict[str, Any]:
    try:
        return read_yaml(path)
    except TrueliftError as error:
        if _ONE_LINE_STAGE.search(read_text(path, max_bytes=MAX_BYTES)):
            raise TrueliftError(f"{error} {_BLOCK_FORM}") from None
        raise
