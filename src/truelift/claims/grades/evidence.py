"""The results, laid out for looking up comparisons by name."""

import math
from collections.abc import Hashable
from itertools import product
from typing import NamedTuple

from truelift.claims.grades.closeness import Tolerance
from truelift.claims.subjects.subject import Subject
from truelift.results import Comparison, Results

_FEW_COMPARISONS = 50


class Row(NamedTuple):
    comparison: Comparison
    pointer: str


def pointer(*parts: object) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)


def _indexed(rows: list[Comparison], path: str) -> dict[tuple[Hashable, ...], Row]:
    return {
        (row.metric, tuple(row.segment.items()) if row.segment else None, row.variant): Row(row, f"{path}/{n}")
        for n, row in enumerate(rows)
    }


class Evidence:
    def __init__(self, results: Results, tolerance: Tolerance) -> None:
        self.results, self.tolerance = results, tolerance
        self._treatments = tuple(dict.fromkeys(row.variant for row in results.comparisons))
        self._rows = _indexed(results.comparisons, pointer("comparisons"))
        self._with_spammers = _indexed(results.with_spammers, pointer("with_spammers"))

    def rows(self, subject: Subject) -> list[Row]:
        """The likeliest first."""
        rows = self._with_spammers if subject.keeps_spammers else self._rows
        keys = dict.fromkeys(product(subject.metrics, subject.segments, self.treatments(subject)))
        return [rows[key] for key in keys if key in rows]

    def treatments(self, subject: Subject) -> list[str]:
        return [arm for arm in map(str, subject.arms) if arm in self._treatments] or list(self._treatments)

    def digits_of_chance(self, subject: Subject) -> int:
        """How many more digits some metric or other matches by chance, where there are many to choose from."""
        choices = len(self.results.metrics) * len(self.treatments(subject))
        return math.ceil(math.log10(max(choices / _FEW_COMPARISONS, 1)))
