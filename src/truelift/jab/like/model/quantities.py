"""The quantities that a pipeline may estimate. One function gives a sample's estimate and the population's truth."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator
from scipy.special import expit, logit

from truelift.documents import Section
from truelift.errors import quoted
from truelift.jab.like.times import DAY
from truelift.jab.tables.table import Column, Table, distinct, is_filled, is_numeric
from truelift.stats.arrays import Floats

Kind = Literal[
    "mean", "difference", "relative_difference", "ratio", "coefficient", "log_odds", "odds_ratio", "log_rate_ratio"
]
Measure = Literal["outcome", "opposite", "log", "log1p", "any", "total", "rows", "mean_per_key"]
Family = Literal["linear", "logistic", "poisson"]

FAMILIES: dict[Kind, Family] = {
    "coefficient": "linear",
    "log_odds": "logistic",
    "odds_ratio": "logistic",
    "log_rate_ratio": "poisson",
}
LOGS: dict[str, Callable[[Floats], Floats]] = {"log": np.log, "log1p": np.log1p}
_KINDS: dict[Kind, str] = {
    "mean": "the mean of",
    "difference": "the difference in the mean of",
    "relative_difference": "the relative difference in the mean of",
    "ratio": "the ratio of the means of",
    "coefficient": "the least-squares coefficient for",
    "log_odds": "the logistic coefficient for",
    "odds_ratio": "the odds ratio for",
    "log_rate_ratio": "the Poisson coefficient for",
}
_MEASURES: dict[Measure, str] = {
    "outcome": "{}",
    "opposite": "the opposite of {}",
    "log": "log({})",
    "log1p": "log1p({})",
    "any": "having any {}",
    "total": "the total {}",
    "rows": "the rows with a {}",
    "mean_per_key": "each key's mean {}",
}
_MOST_STEPS = 30

Slopes = dict[tuple[str, str | None], float]


class Filter(Section):
    """The rows that count: those with a level, without one, or in a window that starts at another column's time."""

    column: str
    level: str | None = None
    other_than: str | None = None
    since: str | None = None
    days: float | None = None

    @model_validator(mode="after")
    def _is_one_test(self) -> Self:
        if [self.level, self.other_than, self.since].count(None) != 2:
            raise ValueError("give one of `level`, `other_than` and `since`.")
        return self

    def keeps(self, columns: Table) -> NDArray[np.bool_]:
        if self.since is None:
            has_level = is_at(columns[self.column], self.level or self.other_than or "")
            return ~has_level if self.level is None else has_level
        waited = (columns[self.column] - columns[self.since]) / DAY
        return np.asarray((waited >= 0) & (waited < (self.days or np.inf)))

    def __str__(self) -> str:
        if self.since is None:
            return f"{self.column} is {'not ' * (self.level is None)}{quoted(self.level or self.other_than)}"
        return f"{self.column} is {f'within {self.days:g} days from' if self.days else 'not before'} {self.since}"


Measured = tuple[Measure, Filter | None]


class Quantity(Section):
    kind: Kind
    of: Measure = "outcome"
    where: Filter | None = None
    by: str | None = None
    level: str | None = None
    versus: str | None = None
    given: tuple[str, ...] = ()
    per_sd: bool = False
    times: float = 1

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind == "mean":
            if (self.by is None) != (self.level is None):
                raise ValueError("the mean of a group needs both `by` and `level`.")
        elif self.by is None:
            raise ValueError(f"a {self.kind} needs `by`: the column that it compares.")
        elif (self.level is None) != (self.versus is None) or (self.level is None and self.kind not in FAMILIES):
            raise ValueError("a comparison of two groups needs both `level` and `versus`.")
        return self

    @property
    def measured(self) -> Measured:
        return self.of, self.where

    def in_words(self, outcome: str) -> str:
        words = f"{_KINDS[self.kind]} {_MEASURES[self.of].format(outcome)}"
        words += f" (where {self.where})" if self.where else ""
        if self.versus is not None:
            words += f", {self.by} {quoted(self.level)} against {quoted(self.versus)}"
        elif self.level is not None:
            words += f" where {self.by} is {quoted(self.level)}"
        elif self.by is not None:
            words += f" on {self.by}{', per standard deviation' * self.per_sd}"
        return words + (f", times {self.times:g}" if self.times != 1 else "")


def split_term(term: str, columns: Sequence[str] | Table) -> tuple[str, str | None]:
    """The column of a term such as `log(income)`, and its function."""
    logged = None if term in columns else re.fullmatch(r"(log|log1p)\((.*)\)", term, re.DOTALL)
    return (logged[2], logged[1]) if logged else (term, None)


def term_values(term: str, columns: Table) -> Column:
    name, function = split_term(term, columns)
    with np.errstate(all="ignore"):
        return LOGS[function](columns[name]) if function else columns[name]


def is_at(column: Column, level: str) -> NDArray[np.bool_]:
    return np.asarray(column == (float(level) if is_numeric(column) else level))


def level_name(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass
class View:
    """Rows with one measure of the outcome. In a population it is the expected value, and rows have weights."""

    columns: Table
    values: Floats
    weights: Floats

    def __post_init__(self) -> None:
        self._means: dict[tuple[str | None, str | None], float] = {}
        self._fits: dict[tuple[Family, frozenset[str], str | None], Slopes] = {}

    def value(self, quantity: Quantity) -> float:
        """NaN where these rows do not tell."""
        with np.errstate(all="ignore"):
            found = self._slope(quantity) if quantity.kind in FAMILIES else self._comparison(quantity)
            return quantity.times * float(np.exp(found) if quantity.kind == "odds_ratio" else found)

    def _comparison(self, quantity: Quantity) -> float:
        mean = self._mean(quantity.by, quantity.level)
        if quantity.kind == "mean":
            return mean
        base = self._mean(quantity.by, quantity.versus)
        if quantity.kind == "difference":
            return mean - base
        return mean / base - (quantity.kind == "relative_difference")

    def _mean(self, by: str | None, level: str | None) -> float:
        if (by, level) not in self._means:
            rows = np.isfinite(self.values)
            if by is not None and level is not None:
                rows &= is_at(self.columns[by], level)
            self._means[by, level] = self.values[rows] @ self.weights[rows] / self.weights[rows].sum()
        return self._means[by, level]

    def _slope(self, quantity: Quantity) -> float:
        by = quantity.by or ""
        is_coded = quantity.level is not None and is_numeric(self.columns[by])
        model = (FAMILIES[quantity.kind], frozenset((by, *quantity.given)), by if is_coded else None)
        if model not in self._fits:
            self._fits[model] = self._fit(model[0], sorted(model[1]), model[2])
        slopes = self._fits[model]
        if quantity.level is not None:
            return slopes.get((by, quantity.level), np.nan) - slopes.get((by, quantity.versus), np.nan)
        unit = float(np.nanstd(term_values(by, self.columns))) if quantity.per_sd else 1
        return slopes.get((by, None), np.nan) * unit

    def _fit(self, family: Family, terms: Sequence[str], coded: str | None) -> Slopes:
        """On the complete rows. The first level of a label has the slope 0."""
        columns = {term: term_values(term, self.columns) for term in terms}
        rows = np.all([np.isfinite(self.values), *map(is_filled, columns.values())], axis=0)
        firsts: Slopes = {}
        predictors: dict[tuple[str, str | None], Column] = {}
        for term, column in ((term, column[rows]) for term, column in columns.items() if rows.any()):
            if is_numeric(column) and term != coded:
                predictors[term, None] = column
            else:
                first, *others = distinct(column)
                firsts[term, level_name(first)] = 0
                predictors |= {(term, level_name(level)): column == level for level in others}
        with suppress(np.linalg.LinAlgError, ValueError):
            matrix = np.column_stack(list(predictors.values())).astype(float)
            slopes = _regression(family, matrix, self.values[rows], self.weights[rows])
            return firsts | dict(zip(predictors, slopes.tolist(), strict=True))
        return {}


def _regression(family: Family, matrix: Floats, values: Floats, weights: Floats) -> Floats:
    """The slopes of a generalised linear model with its canonical link, by Newton's method."""
    scale = np.where(matrix.std(axis=0) > 0, matrix.std(axis=0), 1)
    design = np.column_stack([np.ones(len(matrix)), (matrix - matrix.mean(axis=0)) / scale])
    usual, slopes = np.average(values, weights=weights), np.zeros(design.shape[1])
    slopes[0] = {"linear": usual, "logistic": logit(usual), "poisson": np.log(usual)}[family]
    for _ in range(1 if family == "linear" else _MOST_STEPS):
        linear = design @ slopes
        mean = linear if family == "linear" else expit(linear) if family == "logistic" else np.exp(linear)
        variance = 1 if family == "linear" else mean * (1 - mean) if family == "logistic" else mean
        information = (design.T * (weights * variance)) @ design + 1e-9 * np.eye(len(slopes))
        step = np.linalg.solve(information, design.T @ (weights * (values - mean)))
        slopes += step
        if not np.abs(step[1:]).max() > 1e-5:
            break
    return np.asarray(slopes[1:] / scale)
