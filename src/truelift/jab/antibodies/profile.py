"""What stock checkers are told about a table: its columns' names and roles, learned from clean miniatures."""

from collections.abc import Sequence

import numpy as np

from truelift.jab.antibodies.stock.sample import Known
from truelift.jab.tables.table import Aim, Column, Table, distinct, is_filled, is_identifier, is_numeric, is_whole

_RELATED = 0.3
_MOST_LABELS = 50
_MOST_BANDED = 20
_ENDLESS = 1e308
_TAILS = (0.002, 0.01, 0.05, 0.15)
_CUTS = (0.1, 0.3, 0.5, 0.7, 0.9)


def profile(file: str, draws: Sequence[Table], aim: Aim, *, real_outcome: bool = True) -> Known:
    """Without `real_outcome`, the outcome is not taken to be distributed as the real one is."""
    first = draws[0]
    pooled = {name: _pooled([draw[name] for draw in draws if name in draw]) for name in first}
    watched = [name for name in (aim.outcome, *aim.features) if name in first]
    others = [name for name in first if name not in watched]
    variety = {name: len(distinct(column)) / max(is_filled(column).sum(), 1) for name, column in first.items()}
    keys = [name for name in others if variety[name] == 1 and is_identifier(name, first[name])]
    labelled = [name for name in first if name != aim.outcome and name not in keys and not is_numeric(pooled[name])]
    labels = {name: distinct(pooled[name]) for name in [name for name in labelled if name in watched] or labelled}
    banded = [name for name in watched if real_outcome or name != aim.outcome][:_MOST_BANDED]
    empty = {name: round(1 - float(is_filled(pooled[name]).mean()), 4) for name in watched}
    return Known(
        file=file,
        outcome=aim.outcome,
        features=list(aim.features),
        others=others,
        related=[name for name in others if aim.outcome and _correlation(first[name], first[aim.outcome]) > _RELATED],
        fine=[name for name in first if name not in keys and is_numeric(first[name]) and variety[name] > 0.1],
        keys=keys,
        empty={name: share for name, share in empty.items() if share},
        labels={name: found for name, found in labels.items() if len(found) <= _MOST_LABELS},
        bands={name: bands for name in banded if (bands := _bands(pooled[name]))},
    )


def _pooled(columns: Sequence[Column]) -> Column:
    return np.concatenate([column for column in columns if is_numeric(column) == is_numeric(columns[0])])


def _amounts(column: Column) -> Column:
    """As a checker reads it: two labels are 0 and 1, and any other text is empty."""
    if is_numeric(column):
        return column
    labels = distinct(column)
    return np.where(is_filled(column) & (len(labels) == 2), column == "".join(labels[-1:]), np.nan)


def _correlation(first: Column, second: Column) -> float:
    pairs = np.array([_amounts(first), _amounts(second)])
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    return abs(float(np.corrcoef(pairs)[0, 1])) if pairs.size and np.ptp(pairs, axis=1).all() else 0


def _bands(column: Column) -> list[tuple[float, float, float]]:
    values = _amounts(column)
    values = values[np.isfinite(values)]
    if not values.size:
        return []

    def cut(share: float) -> float:
        value = float(np.quantile(values, share, method="nearest"))
        return value if is_whole(values) else float(f"{value:.6g}")

    ranges = [(cut(0), cut(1)), *((cut(tail), cut(1 - tail)) for tail in _TAILS)]
    ranges += [ends for share in _CUTS for ends in ((-_ENDLESS, cut(share)), (cut(share), _ENDLESS))]
    # A range that nothing left in these draws is still left now and then.
    outside = {ends: (np.sum((values < ends[0]) | (values > ends[1])) + 5) / (len(values) + 10) for ends in ranges}
    return [(*ends, float(f"{share:.3g}")) for ends, share in outside.items()]
