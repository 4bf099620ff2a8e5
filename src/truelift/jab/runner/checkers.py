"""Checkers: scripts that look at a stage's output and input, and fire when something is off."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truelift.jab.runner.processes import Exit

TIME_LIMIT = 300
_LONGEST_MESSAGE = 500
_INTERPRETERS = {".r": "Rscript", ".sh": "bash"}
# Exit 1 means "fired", but it is also how Python and R end on an error.
_CRASH = re.compile(
    r"^(Traceback \(most recent call last\)|(Syntax|Indentation|Tab)Error\b|Execution halted)", re.MULTILINE
)


@dataclass(frozen=True)
class Checker:
    name: str
    """The path as the user wrote it."""
    path: Path
    early: bool = False
    """It runs before its stage, and gets the stage's input in place of the output."""
    stock: bool = False
    """It runs in truelift's Python, which can read Parquet whatever the pipeline's can."""
    time_limit: float = TIME_LIMIT

    @property
    def call(self) -> list[str]:
        python = sys.executable if self.stock else "python3"
        return [_INTERPRETERS.get(self.path.suffix.lower(), python), str(self.path)]

    @property
    def label(self) -> str:
        return f"{self.name} (early)" if self.early else self.name


Checkers = Mapping[str, Sequence[Checker]]
"""The checkers of each stage, by its id."""


@dataclass(frozen=True)
class CheckRecord:
    script: str
    fired: bool = False
    message: str = ""
    seconds: float = 0.0
    error: str | None = None

    @property
    def gist(self) -> tuple[bool, bool]:
        """What two runs of a checker must share to count as the same."""
        return self.fired, self.error is None


@dataclass(frozen=True)
class Alarm:
    """A checker that fired or failed, in a run that stops for one."""

    stage: str
    checker: Checker
    check: CheckRecord


def read_check(checker: Checker, ended: "Exit", stdout: str, stderr: str) -> CheckRecord:
    if ended.timed_out:
        return CheckRecord(checker.name, seconds=ended.seconds, error=f"timed out after {checker.time_limit:g} s")
    if ended.code not in (0, 1) or (ended.code == 1 and _CRASH.search(stderr)):
        last_words = "".join(stderr.replace("Execution halted", "").strip().splitlines()[-1:])
        error = f"crashed with exit code {ended.code}: {last_words[-_LONGEST_MESSAGE:]}".removesuffix(": ")
        return CheckRecord(checker.name, seconds=ended.seconds, error=error)
    report = _report(stdout)
    message = str(report.get("message", stdout.strip() or stderr.strip()))[-_LONGEST_MESSAGE:]
    return CheckRecord(checker.name, ended.code == 1 or bool(report.get("fired")), message, ended.seconds)


def _report(stdout: str) -> dict[str, Any]:
    """The last JSON object that begins a line. Log lines may stand around it."""
    for start in reversed([match.start() for match in re.finditer(r"^\{", stdout.lstrip(), re.MULTILINE)]):
        with suppress(ValueError, RecursionError):
            report: dict[str, Any] = json.JSONDecoder().raw_decode(stdout.lstrip(), start)[0]
            if "fired" in report or "message" in report:
                return report
    return {}
