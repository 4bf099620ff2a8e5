"""How real columns depend on each other: the rules that they keep, and their correlations."""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtri

from truelift.jab.like.model.world import Correlation
from truelift.jab.like.real.columns import Described, distribution
from truelift.jab.like.times import DAY
from truelift.jab.tables.table import Column, is_filled, is_numeric
from truelift.stats.arrays import Floats

_FEWEST_ROWS = 30
_WEAKEST = 0.03
_STANDARD_ERRORS = 3.5
_MOST_CANDIDATES = 40


def with_rule(column: Described, earlier: Mapping[str, Described]) -> Described:
    """A column may repeat another, come after it, or never exceed it. Pipelines check and rely on such things."""
    if column.values is None:
        return column
    alike = [(ref, other.values) for ref, other in earlier.items() if other.shape["type"] == column.shape["type"]]
    for ref, values in reversed(alike[-_MOST_CANDIDATES:]):
        both = is_filled(column.values) & is_filled(values) if values is not None else np.array([])
        if values is None or both.sum() < _FEWEST_ROWS:
            continue
        own, theirs = column.values[both], values[both]
        if np.mean(own == theirs) >= 0.99 and np.mean(own == own[0]) < 0.9 and len(set(own)) > 1:
            if np.mean(own == np.roll(theirs, 1)) < 0.9 and column.shape.get("format") == earlier[ref].shape.get(
                "format"
            ):
                return Described({"type": "copy", "of": ref})
        elif column.shape["type"] == "time" and _always_below(theirs, own):
            days = distribution(np.maximum(own - theirs, 0) / DAY)
            timing = {"after": ref, "days": days, "latest": [*column.shape["quantiles"].values()][-1]}
            shape = {key: value for key, value in column.shape.items() if key != "quantiles"}
            return Described(shape | timing, column.values - values)
        elif column.shape["type"] == "number" and own.min() >= 0 and _always_below(own, theirs):
            return Described(column.shape | {"at_most": ref}, column.values)
    return column


def order_levels(columns: Mapping[str, Described], own: list[str]) -> None:
    """A copula needs a label's levels in a row. Line them up as the other columns do, by correspondence analysis."""
    scores = {ref: _scores(column) for ref, column in columns.items() if column.values is not None}
    for ref in own:
        column, others = columns[ref], [score for other, score in scores.items() if other != ref]
        if column.shape["type"] != "label" or len(levels := column.shape["levels"]) < 3 or not others:
            continue
        members = np.array([column.values == level for level in levels], dtype=float)
        roots = np.sqrt(np.maximum(members.sum(axis=1), 1))
        directions, strengths, _ = np.linalg.svd(members @ np.transpose(others) / roots[:, None], full_matrices=False)
        if strengths[0] > len(levels) ** 0.5 + len(others) ** 0.5 + 2:  # more than noise would give
            places = dict(zip(levels, directions[:, 0] / roots, strict=True))
            column.shape["levels"] = {level: levels[level] for level in sorted(levels, key=places.__getitem__)}
            scores[ref] = _scores(column)


def correlations(columns: Mapping[str, Described], own: list[str]) -> list[Correlation]:
    """Of the normal variables behind the columns, for each pair with an `own` column, unless it may be chance."""
    refs = [ref for ref, column in columns.items() if column.values is not None]
    if len(refs) < 2:
        return []
    scores = np.array([_scores(columns[ref]) for ref in refs])
    count = scores.shape[1]
    covariance = scores @ scores.T / count
    # Ties and empty cells shrink a column's scores, and their covariances with them, by their variance.
    variance = np.maximum(np.diag(covariance), 1e-9)
    seen, behind = covariance / np.sqrt(np.outer(variance, variance)), covariance / np.outer(variance, variance)
    is_real = (np.abs(seen) > _STANDARD_ERRORS / count**0.5) & (np.abs(behind) >= _WEAKEST)
    return [
        (refs[first], refs[second], round(float(np.clip(behind[first, second], -0.99, 0.99)), 2))
        for first, second in np.argwhere(np.triu(is_real, 1))
        if refs[first] in own or refs[second] in own
    ]


def _always_below(low: Column, high: Column) -> bool:
    """And not merely because their ranges lie apart."""
    return bool(np.mean(low <= high) >= 0.998 and np.mean(low <= np.roll(high, len(high) // 2)) < 0.97)


def _scores(column: Described) -> Floats:
    """For each cell, the mean of a normal variable over the ranks that its value holds. 0 for an empty one."""
    values = column.values
    assert values is not None
    if not is_numeric(values):
        places = {level: place for place, level in enumerate(column.shape["levels"])}
        values = np.array([places.get(label, np.nan) for label in values.tolist()], dtype=float)
    filled, scores = np.isfinite(values), np.zeros(len(values))
    _, steps, counts = np.unique(values[filled], return_inverse=True, return_counts=True)
    ends = np.append(0, np.cumsum(counts)) / max(filled.sum(), 1)
    density = np.exp(-(ndtri(ends) ** 2) / 2) / np.sqrt(2 * np.pi)
    scores[filled] = (-np.diff(density) / np.diff(ends))[steps]
    return scores
