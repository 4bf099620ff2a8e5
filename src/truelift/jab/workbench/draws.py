"""Every stone is thrown at the same draws, so a miniature is drawn and its numbers are spelled once for them all."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from truelift.jab.design import Design
from truelift.jab.generators import Miniature
from truelift.jab.tables.files import write_table
from truelift.jab.tables.table import Column, Table, cells, is_numeric
from truelift.jab.workbench.lab import Job


class Draw:
    def __init__(self, miniature: Miniature) -> None:
        self.miniature = miniature
        columns = (column for table in miniature.tables.values() for column in table.values())
        self._texts: dict[bytes, list[str]] = {column.tobytes(): [] for column in columns if is_numeric(column)}

    def write(self, file: Path, name: str, table: Table) -> None:
        """`table` is the miniature's of that name, after any stones."""
        write_table(file, table, self.miniature.layouts.get(name), self._cells)

    def _cells(self, column: Column) -> list[str]:
        if not is_numeric(column) or (content := column.tobytes()) not in self._texts:
            return cells(column)
        self._texts[content] = self._texts[content] or cells(column)
        return self._texts[content]


class Draws:
    """It keeps only the latest, since jobs come in the order of their draws."""

    def __init__(self, design: Design, input_of: Mapping[str, str]) -> None:
        @lru_cache(1)
        def drawn(draw: int, varied: bool, size: float) -> Draw:
            return Draw(design.miniature(draw, varied=varied, size=size).renamed(input_of))

        self._drawn, self._drawing = drawn, threading.Lock()

    def of(self, job: Job, size: float) -> Draw:
        with self._drawing:
            return self._drawn(job.draw, job.varied, size)
