"""An answer that reads as a headline, one table and some notes."""

from abc import abstractmethod
from html import escape
from typing import Literal

from truelift.console import one_line
from truelift.display import aligned
from truelift.results import Record


class Sheet(Record):
    format: Literal[1] = 1
    notes: list[str]

    @abstractmethod
    def headline(self) -> str: ...

    @abstractmethod
    def table(self) -> list[dict[str, str]]: ...

    def to_json(self) -> str:
        return self.model_dump_json(indent=1)

    def __str__(self) -> str:
        return "\n".join(map(one_line, [self.headline(), "", *aligned(self.table()), "", *self.notes]))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'


def as_ratio(split: dict[str, float]) -> str:
    """`90/10`"""
    return "/".join(f"{100 * share:.4g}" for share in split.values())
