"""Take a labelled readout apart: the text that a reviewer sees, and what it should make of it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml

_MARK = re.compile(r"⟦(true|false|imprecise|open):(.*?)⟧", re.DOTALL)


@dataclass(frozen=True)
class Mark:
    label: Literal["true", "false", "imprecise", "open"]
    text: str
    start: int
    line: int

    def touches(self, span):
        return span[0] < self.start + len(self.text) and self.start < span[1]


@dataclass(frozen=True)
class Readout:
    name: str
    experiment: str
    expected: dict[str, str]  # "fail", "warn" or "open", by finding id
    marked: str

    @classmethod
    def load(cls, path: Path):
        _, front_matter, marked = path.read_text(encoding="utf-8").split("---\n", 2)
        labels = yaml.safe_load(front_matter)
        return cls(path.name, labels.pop("experiment"), by_finding(labels), marked)

    @property
    def text(self):
        return unmarked(self.marked)


def by_finding(labels):
    return {finding: label for label, findings in labels.items() for finding in findings}


def unmarked(marked):
    return _MARK.sub(r"\2", marked)


def marks_in(marked):
    """With their places in the unmarked text."""
    marks = []
    for match in _MARK.finditer(marked):
        before = unmarked(marked[: match.start()])
        marks.append(Mark(match[1], match[2], len(before), before.count("\n") + 1))
    return marks
