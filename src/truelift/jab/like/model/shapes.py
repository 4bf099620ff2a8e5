"""What a spec says of a table and its columns. A shape turns ranks from 0 to 1 into values."""

import re
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PlainSerializer, field_validator, model_validator
from scipy.special import ndtr, ndtri

from truelift import spec
from truelift.documents import Section
from truelift.jab.like.times import DAY, seconds_of
from truelift.jab.tables.styles import Style
from truelift.jab.tables.table import LARGEST_EXACT_INTEGER, Column
from truelift.stats.arrays import Floats

MAX_COLUMNS = 500
_SLICES = ndtr(np.linspace(-4.5, 4.5, 600))

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(gt=0)]
Rank = Annotated[float, Field(gt=0, lt=1)]
Moment = Annotated[datetime, PlainSerializer(lambda time: f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00"))]
Steps = tuple[Floats, Floats]
"""A distribution as a staircase: the rank at which each step but the last ends, and the value of each."""


class Shape(Section):
    empty: Share = 0
    empty_as: str = ""
    per_key: bool = False
    """Whether all rows of one key have the same value."""
    stored_as: str | None = None
    """The column's type in a Parquet file or a workbook."""

    @field_validator("stored_as")
    @classmethod
    def _known_type(cls, name: str) -> str:
        import duckdb

        try:
            duckdb.sqltype(name)
        except duckdb.Error:
            raise ValueError(f"{name!r} is not a type. Use one like BIGINT, DOUBLE, VARCHAR or DATE.") from None
        return name


class Label(Shape):
    type: Literal["label"] = "label"
    levels: dict[str, Weight] = Field(min_length=1)

    def at(self, ranks: Floats) -> Column:
        return np.array(list(self.levels), dtype=object)[np.searchsorted(self.steps()[0], ranks)]

    def steps(self) -> Steps:
        return _ends(list(self.levels.values())), np.arange(len(self.levels), dtype=float)


class Number(Shape):
    type: Literal["number"] = "number"
    levels: dict[float, Weight] = Field(default_factory=dict)
    zeros: float = Field(0, ge=0, lt=1)
    quantiles: dict[Rank, float] = Field(default_factory=dict)
    """Of the values that are not among the `zeros`."""
    decimals: int | None = Field(None, ge=0, le=15)
    written: str | None = None
    """How 1234 is spelled."""
    at_most: str | None = None

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        if bool(self.levels) == bool(self.quantiles):
            raise ValueError("a number needs either `quantiles` or `levels`.")
        _require_rising(self.quantiles)
        Style.of(self.written)
        return self

    def at(self, ranks: Floats) -> Floats:
        if self.levels:
            ends, values = self.steps()
            return values[np.searchsorted(ends, ranks)]
        negative = self._negative_share() if self.zeros else 0
        is_zero = (ranks >= negative) & (ranks < negative + self.zeros)
        among_others = np.where(ranks < negative, ranks, ranks - self.zeros) / (1 - self.zeros)
        return self.rounded(np.where(is_zero, 0, _between(self.quantiles, among_others)))

    def steps(self) -> Steps:
        if self.levels:
            values = sorted(self.levels)
            return _ends([self.levels[value] for value in values]), np.array(values)
        negative, others = self._negative_share(), _SLICES * (1 - self.zeros)
        slices = np.where(others < negative, others, others + self.zeros)
        edges = np.unique([0, *slices, negative, negative + self.zeros, 1])
        heights = self.at((edges[:-1] + edges[1:]) / 2)
        rises = np.diff(heights) != 0
        return edges[1:-1][rises], heights[np.append(rises, True)]

    def rounded(self, values: Floats) -> Floats:
        return values if self.decimals is None else np.round(values, self.decimals)

    @property
    def lowest(self) -> float:
        return min(*(self.levels or self.quantiles.values()), 0 if self.zeros else np.inf)

    def _negative_share(self) -> float:
        return (1 - self.zeros) * float(_SLICES[_between(self.quantiles, _SLICES) < 0].max(initial=0))


class Time(Shape):
    type: Literal["time"] = "time"
    format: str = "%Y-%m-%d"
    quantiles: dict[Rank, Moment] = Field(default_factory=dict)
    after: str | None = None
    days: Number | None = None
    """How long it comes `after` that column."""
    latest: Moment | None = None
    later_rows: Number | None = None
    """With `per_key`, the time is that of a key's first row, and its others come so many days later."""

    @model_validator(mode="after")
    def _is_a_distribution(self) -> Self:
        if bool(self.quantiles) == bool(self.after) or bool(self.after) != bool(self.days):
            raise ValueError("a time needs either `quantiles`, or `after` and `days`.")
        _require_rising(self._quantile_seconds())
        return self

    def at(self, ranks: Floats) -> Floats:
        """In seconds: since 1970, or since the column that it comes `after`."""
        return self.rounded(self.days.at(ranks) * DAY if self.days else _between(self._quantile_seconds(), ranks))

    def rounded(self, seconds: Floats) -> Floats:
        """To what the format shows."""
        unit = 1 if "%S" in self.format else 60 if "%M" in self.format else DAY
        return seconds if "%f" in re.sub(r"\d", "", self.format) else np.round(seconds / unit) * unit

    def _quantile_seconds(self) -> dict[float, float]:
        return {rank: seconds_of(time.replace(tzinfo=UTC)) for rank, time in self.quantiles.items()}


class MadeUp(Shape):
    """Ids and free text: a counter, whose digits fill the `#` signs of a pattern."""

    type: Literal["id", "text"]
    pattern: str = Field("#", pattern="#")
    first: int = Field(1, ge=0)
    distinct: float = Field(1, gt=0, le=1)
    """The number of different values, as a share of the rows."""

    @property
    def is_counter(self) -> bool:
        return self.pattern == "#" and self.first < LARGEST_EXACT_INTEGER / 2

    def values(self, count: int, rng: np.random.Generator) -> Column:
        steps = np.arange(count) if self.distinct == 1 else rng.integers(int(count * self.distinct) + 1, size=count)
        if self.is_counter:
            return steps + float(self.first)
        head, *tails = self.pattern.split("#")
        digits = (str(self.first + step).zfill(len(tails)) for step in steps.tolist())
        if not any(tails[:-1]):
            return np.array([head + number + tails[-1] for number in digits], dtype=object)
        form = "{}".join(part.replace("{", "{{").replace("}", "}}") for part in (head, *tails))
        return np.array([form.format(*number[-len(tails) :]) for number in digits], dtype=object)


class Link(Shape):
    """A column whose values are another's.

    `key`: each row belongs to a row there. `pick`: any row of a small table. `copy`: the same key's value.
    `list`: each level of a label once.
    """

    type: Literal["key", "pick", "copy", "list"]
    of: str


Ranked = Label | Number | Time
AnyShape = Annotated[Ranked | MadeUp | Link, Field(discriminator="type")]


class File(Section):
    suffix: str = Field(".csv", pattern=r"^(\.\w+){1,2}$")
    separator: str = Field(",", min_length=1, max_length=1)
    decimal: Literal[".", ","] = "."
    quotes: Literal["as_needed", "text", "all"] = "as_needed"
    newline: Literal["\n", "\r\n"] = "\n"
    encoding: str = "utf-8"
    title_rows: int = Field(0, ge=0, le=100)
    sheet: str = "Sheet1"

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        return str(spec.Table.model_validate({"table": "any", "encoding": name}).encoding)


class TableShape(Section):
    file: File = Field(default_factory=lambda: File.model_validate({}))
    rows: int | None = Field(None, ge=1, le=1_000_000)
    """Of a table that does not grow with `n`."""
    rows_per_key: Number | None = None
    columns: dict[str, AnyShape] = Field(min_length=1, max_length=MAX_COLUMNS)


def _ends(weights: list[float]) -> Floats:
    return np.asarray(np.cumsum(weights)[:-1] / sum(weights))


def _between(quantiles: dict[float, float], ranks: Floats) -> Floats:
    """Straight lines between the quantiles on normal probability paper. No value lies beyond the outermost."""
    known, values = np.array(sorted(quantiles.items())).T
    within = known[0] + np.clip(ranks, 0, 1) * (known[-1] - known[0])
    return np.asarray(np.interp(ndtri(within), ndtri(known), values))


def _require_rising(quantiles: dict[float, float]) -> None:
    values = [quantiles[rank] for rank in sorted(quantiles)]
    if values != sorted(values):
        raise ValueError("the `quantiles` must not fall as their shares rise.")
