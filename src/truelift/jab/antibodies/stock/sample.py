"""The rows that a rule looks at, and what it knows of the table from the miniature."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

EMPTY = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", ".", "-", "?"])


class Known(NamedTuple):
    file: str = ""
    """Which of several inputs it is."""
    outcome: str = ""
    features: Sequence[str] = ()
    """The columns that an estimand depends on, strongest first."""
    others: Sequence[str] = ()
    """The rest of the miniature's columns."""
    related: Sequence[str] = ()
    """The others that may follow the outcome closely."""
    fine: Sequence[str] = ()
    """The columns in which most rows have a value of their own."""
    keys: Sequence[str] = ()
    """The columns that identify a row."""
    empty: Mapping[str, float] = {}
    """The usual share of empty cells, where there are any."""
    labels: Mapping[str, Sequence[str]] = {}
    bands: Mapping[str, Sequence[tuple[float, float, float]]] = {}
    """Ranges of a column, each with the usual share of its values that lie outside it."""

    @property
    def watched(self) -> list[str]:
        return [*filter(None, [self.outcome]), *self.features]


class Sample:
    def __init__(
        self,
        names: Sequence[str],
        rows: Sequence[Sequence[str]],
        counts: Sequence[int],
        total: int,
        decimal_comma: bool = False,
    ) -> None:
        self.names, self.rows = names, rows
        self.counts = counts
        """How often each row occurs, in a sample that was taken with twins."""
        self.total = total
        """The rows of the whole table."""
        self._decimal_comma = decimal_comma
        self._positions = {name: position for position, name in enumerate(names)}
        self._numbers: dict[str, list[float]] = {}

    def spelled_as(self, known: Known) -> "Sample":
        """With the miniature's spelling of each name that differs from it only in white space."""
        theirs = [*known.watched, *known.others, *known.fine, *known.keys, *known.labels]
        by_words = {tuple(name.split()): name for name in theirs if name not in self}
        names = [name if name in theirs else by_words.get(tuple(name.split()), name) for name in self.names]
        return Sample(names, self.rows, self.counts, self.total, self._decimal_comma)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def cells(self, name: str) -> list[str]:
        position = self._positions[name]
        return [row[position] for row in self.rows]

    def blanks(self, name: str) -> list[bool]:
        return [cell.strip().lower() in EMPTY for cell in self.cells(name)]

    def numbers(self, name: str) -> list[float]:
        """NaN for a cell that holds no number."""
        if name not in self._numbers:
            cells = self.cells(name)
            if self._decimal_comma:
                cells = [cell.replace(",", ".") for cell in cells]
            try:
                numbers = list(map(float, cells))
            except ValueError:
                numbers = list(map({cell: _number(cell) for cell in set(cells)}.__getitem__, cells))
            # Beyond this a square overflows.
            self._numbers[name] = [number if abs(number) < 1e100 else math.nan for number in numbers]
        return self._numbers[name]

    def is_numeric(self, name: str) -> bool:
        unread = sum(map(math.isnan, self.numbers(name)))
        if not unread:
            return True
        return len(self.rows) - unread > unread - sum(self.blanks(name))

    def amounts(self, name: str) -> list[float] | None:
        """Its numbers, or 0 and 1 for two labels. None for any other text."""
        if self.is_numeric(name):
            return self.numbers(name)
        cells = self.cells(name)
        labels = sorted(label for label in set(cells) if label.strip().lower() not in EMPTY)
        codes = {label: float(code) for code, label in enumerate(labels)}
        return [codes.get(cell, math.nan) for cell in cells] if len(labels) == 2 else None


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
