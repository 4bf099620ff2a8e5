"""One real column, described: its type, its distribution and its spelling."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.special import ndtri

from truelift.errors import TrueliftError, quoted
from truelift.jab.folder.storage import Document
from truelift.jab.like.real import privacy
from truelift.jab.like.real.privacy import FEW
from truelift.jab.like.times import DAY, read_times, time_at
from truelift.jab.tables.table import Column
from truelift.stats.arrays import Floats, Ints
from truelift.warehouse.templates import BLANKS, NO, YES
from truelift.wording import words_of

RAREST_OUTCOME = 0.02
"""A rarer outcome would need too large a miniature."""
_RANKS = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)
_RAREST_LEVEL = 0.005
_MOST_LEVELS = 50
_MOST_NUMBER_LEVELS = 20
_MOST_CODES = 10
_WRITTEN = re.compile(r"[-+(]?(\D*?)[-+]?(\d[\d.,\s'’]*?)([^\d)]*)\)?")
_OTHER_DIGITS = re.compile(r"(?=.*[^\D0-9])[\d\W]+")

_Level = TypeVar("_Level")


@dataclass(frozen=True)
class RealColumn:
    name: str
    texts: Column
    owners: Ints
    """The key of each row. A value counts as common only if many keys have it."""
    numbers: Floats | None
    decimal: str
    highest: Callable[[], int]


@dataclass
class Described:
    shape: Document
    values: Column | None = None
    """Numbers, seconds or labels, to find correlations with. They never leave this process."""
    is_disguised: bool = False
    """Whether a label's levels are made up."""


def describe(column: RealColumn, *, is_key: bool = False) -> Described:
    texts, empty_as = _without_blanks(column)
    filled = texts[texts != ""]
    if not len(filled):
        return Described({"type": "text", "empty": 1} | _spelling(empty_as))
    is_id = is_key or _is_id(column, filled)
    described = None if is_id else _as_time(column, texts) or _as_number(column) or _as_label(column, texts)
    if described is None:
        distinct = len(set(filled)) / len(filled)
        shape = privacy.made_up(filled[:: len(filled) // 2000 + 1].tolist(), is_id=is_id, highest=column.highest)
        described = Described(shape | ({"distinct": share(distinct)} if distinct < 0.95 and not is_key else {}))
    return described if is_key else _with_empties(described, texts, empty_as)


def describe_outcome(column: RealColumn) -> Described:
    texts, empty_as = _without_blanks(column)
    if column.numbers is not None:
        described = _number(column, column.numbers, is_outcome=True)
        is_usable = len(np.unique(column.numbers[np.isfinite(column.numbers)])) > 1
    else:
        common = Counter(texts[texts != ""].tolist()).most_common(2)
        is_usable = len(common) == 2 and common[0][1] + common[1][1] >= 0.99 * np.sum(texts != "")
        common.sort(key=lambda pair: (pair[0].lower() in YES) - (pair[0].lower() in NO))
        is_usable = is_usable and not privacy.are_private(column.name, [level for level, _ in common])
        described = Described({"type": "label", "levels": _not_too_rare(dict(common))}, texts)
    if not is_usable:
        raise TrueliftError(
            f"The outcome {quoted(column.name)} is neither a number that varies nor a yes/no. Name a column that is."
        )
    shape = _with_empties(described, texts, empty_as).shape
    return Described(with_room(shape), described.values)


def describe_first_time(column: RealColumn) -> Described | None:
    """A log's time as that of each key's first row, which other tables' times may come after."""
    texts, _ = _without_blanks(column)
    described = _as_time(column, texts) if np.all(texts != "") else None
    if described is None or described.values is None or not np.isfinite(described.values).all():
        return None
    order = np.lexsort((described.values, column.owners))
    is_first = np.diff(column.owners[order], prepend=-1) != 0
    firsts = described.values[order[is_first]]
    later = (described.values - firsts[column.owners])[order[~is_first]]
    if not len(later):
        return None
    shape = _time_shape(described.shape["format"], firsts)
    return Described(shape | {"later_rows": distribution(later / DAY), "per_key": True}, firsts)


def unread_cells(column: RealColumn) -> str | None:
    """What a miniature will lack of a column of numbers. It goes into the spec, so it quotes no cell."""
    name = quoted(column.name)
    unread = set(column.texts if column.numbers is None else column.texts[np.isnan(column.numbers)])
    if any(not text.isascii() and _OTHER_DIGITS.fullmatch(text) for text in unread):
        return f"Some cells of {name} have full-width or other digits, and were not read as numbers. Write them in 0-9."
    if column.numbers is None or privacy.names_an_id(column.name):
        return None
    if any(text.upper() not in BLANKS for text in unread - {_without_blanks(column)[1]}):
        return f"Some cells of {name} hold text among its numbers. They count as empty: the miniature lacks that text."
    return None


def with_room(shape: Document) -> Document:
    """An outcome that is nearly always absent or zero is made just common enough."""
    return shape | {key: min(shape[key], 1 - RAREST_OUTCOME) for key in ("empty", "zeros") if key in shape}


def distribution(values: Floats, *, must_vary: bool = False) -> Document:
    """The shares of a few values, or else quantiles. With `must_vary`, the second commonest value is not too rare."""
    values = values[np.isfinite(values)]
    levels, counts = np.unique(values, return_counts=True)
    least = min(FEW, sorted(counts)[-2:][0]) if must_vary and len(levels) == 2 else FEW
    common = {float(level): int(count) for level, count in zip(levels, counts, strict=True) if count >= least}
    decimals = next((places for places in range(7) if np.mean(np.round(values, places) == values) >= 0.9), None)
    is_few = len(levels) <= _MOST_NUMBER_LEVELS and sum(common.values()) >= 0.95 * len(values) > 0
    if is_few and (len(common) > 1 or not must_vary or len(levels) == 1):
        return {"levels": _not_too_rare(common) if must_vary else _shares(common), "decimals": decimals}
    zeros = float(np.mean(values == 0))
    zeros = zeros if 0.02 <= zeros < 1 else 0
    quantiles = _quantiles(values[values != 0] if zeros else values, 0 if decimals is None else 10.0**-decimals)
    return {"zeros": min(round(zeros, 3), 0.999), "quantiles": quantiles, "decimals": decimals}


def share(value: float) -> float:
    return float(f"{value:.3g}")


def _without_blanks(column: RealColumn) -> tuple[Column, str]:
    """Among numbers any other text is a blank. Among labels only the commonest blank is: `NA` may be a country."""
    if column.numbers is not None and not privacy.names_an_id(column.name):
        blanks = Counter(column.texts[np.isnan(column.numbers)].tolist())
        usual, count = blanks.most_common(1)[0] if blanks else ("", 0)
        is_safe = usual.upper() in BLANKS or (count >= FEW and not privacy.are_private("", [usual]))
        return np.where(np.isnan(column.numbers), "", column.texts), usual if is_safe else ""
    counts = Counter(column.texts.tolist())
    usual = max((text for text in counts if text.upper() in BLANKS), key=counts.__getitem__, default="")
    return np.where(column.texts == usual, "", column.texts), usual


def _with_empties(described: Described, texts: Column, empty_as: str) -> Described:
    if empty := round(float(np.mean(texts == "")), 3):
        described.shape |= {"empty": empty} | _spelling(empty_as)
    return described


def _spelling(empty_as: str) -> Document:
    return {"empty_as": empty_as} if empty_as else {}


def _is_id(column: RealColumn, filled: Column) -> bool:
    different = len(set(filled))
    if column.numbers is None:
        return privacy.names_an_id(column.name) and different > _MOST_CODES
    numbers = column.numbers[np.isfinite(column.numbers)]
    if np.any(numbers != np.round(numbers)):
        return False
    is_long = len(set(map(len, filled))) == 1 and len(filled[0]) >= 5
    if privacy.names_an_id(column.name):
        return different > _MOST_CODES or privacy.names_a_unit(column.name)
    if privacy.names_something_private(column.name):
        return bool(np.median(numbers) >= 1000)  # a phone number or a zip code, and not a count of comments
    is_time = 6e8 < numbers.min() / 1000 ** (len(filled[0]) // 3 - 3) < 4e9 if len(filled[0]) >= 10 else False
    is_counter = np.ptp(numbers) < 1.5 * len(numbers)
    return different == len(filled) >= 2 * FEW and bool(is_counter or (is_long and len(filled[0]) > 6 and not is_time))


def _as_time(column: RealColumn, texts: Column) -> Described | None:
    is_dated = not {"date", "day", "dt", "ds"}.isdisjoint(words_of(column.name))
    if (column.numbers is not None and not is_dated) or not (
        found := read_times(texts[texts != ""].tolist(), bare_digits=is_dated)
    ):
        return None
    seconds = np.full(len(texts), np.nan)
    form, seconds[texts != ""] = found
    return Described(_time_shape(form, seconds[np.isfinite(seconds)]), seconds)


def _time_shape(form: str, known: Floats) -> Document:
    unit = DAY if "%M" not in form or np.ptp(known) > 60 * DAY else 60 if np.ptp(known) < DAY else 3600
    origin = float(np.median(known) // DAY * DAY)
    steps = _quantiles((known - origin) / unit, 1)
    spell = "%Y-%m-%d" if unit == DAY else "%Y-%m-%d %H:%M"
    quantiles = {rank: time_at(origin + step * unit).strftime(spell) for rank, step in steps.items()}
    return {"type": "time", "format": form, "quantiles": quantiles}


def _as_number(column: RealColumn) -> Described | None:
    return None if column.numbers is None else _number(column, column.numbers, is_outcome=False)


def _number(column: RealColumn, numbers: Floats, *, is_outcome: bool) -> Described:
    shape = {"type": "number"} | distribution(numbers, must_vary=is_outcome)
    written = _written(column.texts[np.isfinite(numbers)][:2000].tolist(), column.decimal)
    return Described(shape | ({} if written == "1234" else {"written": written}), numbers)


def _written(texts: list[str], decimal: str) -> str:
    """How these cells would spell 1234."""
    parts = [found.groups() for text in texts if (found := _WRITTEN.fullmatch(text))]
    if not parts:
        return "1234"
    prefix, suffix = (Counter(part[side] for part in parts).most_common(1)[0][0] for side in (0, 2))
    wholes, _, fractions = zip(*(part[1].partition(decimal) for part in parts), strict=True)
    thousands = next((mark for whole in wholes for mark in whole if not mark.isdigit()), "")
    zeros = "0" * min(map(len, fractions)) if any(fraction.endswith("0") for fraction in fractions) else ""
    return f"{prefix.strip('.,')}1{thousands}234{zeros and decimal}{zeros}{suffix.strip('.,')}"


def _as_label(column: RealColumn, texts: Column) -> Described | None:
    counts = Counter(texts[texts != ""].tolist())
    holders = Counter(text for text, _ in set(zip(texts.tolist(), column.owners.tolist(), strict=True)))
    total = counts.total()
    common = {
        level: count
        for level, count in counts.most_common(_MOST_LEVELS)
        if holders[level] >= FEW and count >= _RAREST_LEVEL * total
    }
    if sum(common.values()) < total / 2:
        return None
    names = {level: level for level in sorted(common)}
    is_yes_or_no = all(level.lower() in (*YES, *NO) for level in common)
    if not is_yes_or_no and (
        privacy.names_something_private(column.name) or privacy.are_private(column.name, list(common))
    ):
        names = {level: f"label {index}" for index, level in enumerate(common, 1)}
    levels = {name: common[level] for level, name in names.items()}
    rest = total - sum(common.values())
    other = "other" if rest >= max(FEW, 0.01 * total) and len(counts) > len(common) + 1 else ""
    if other:
        levels[other] = levels.get(other, 0) + rest
    values = np.array([names.get(text, other) if text else "" for text in texts.tolist()], dtype=object)
    return Described(
        {"type": "label", "levels": _shares(levels)}, values, is_disguised=not names.keys() <= levels.keys()
    )


def _shares(counts: Mapping[_Level, int]) -> dict[_Level, float]:
    total = sum(counts.values())
    return {level: share(count / total) for level, count in counts.items()}


def _not_too_rare(counts: Mapping[_Level, int]) -> dict[_Level, float]:
    shares = _shares(counts)
    usual = max(shares, key=shares.__getitem__, default=None)
    rest = sum(value for level, value in shares.items() if level != usual)
    if not 0 < rest < RAREST_OUTCOME:
        return shares
    return {
        level: 1 - RAREST_OUTCOME if level == usual else share(value / rest * RAREST_OUTCOME)
        for level, value in shares.items()
    }


def _quantiles(values: Floats, finest: float) -> dict[float, float]:
    """Rounded, and never so far out that only a few rows lie beyond."""
    values, count = np.sort(values), len(values)
    if count < 3 * FEW:
        return _magnitude(float(np.median(values)), finest)
    ranks = [rank for rank in _RANKS if min(rank, 1 - rank) * count >= FEW - 1e-6]
    ranks = ranks if len(ranks) > 2 else [0.34, 0.5, 0.66]
    found = dict(zip(ranks, np.quantile(values, ranks).tolist(), strict=True))
    if ranks[0] > _RANKS[0]:
        outer = float(f"{FEW / 2 / count:.1g}")
        low = max(_extended(found, ranks[1], ranks[0], outer), float(values[:FEW].mean()))
        high = min(_extended(found, ranks[-2], ranks[-1], 1 - outer), float(values[-FEW:].mean()))
        found = {outer: min(low, found[ranks[0]])} | found | {round(1 - outer, 4): max(high, found[ranks[-1]])}
    spread = float(np.ptp(list(found.values())))
    rounded = sorted(_rounded(value, spread, finest, rank) for rank, value in found.items())
    around = zip(sorted(found), [None, *rounded], rounded, [*rounded[1:], None], strict=False)
    return {rank: value for rank, before, value, after in around if not before == value == after}


def _magnitude(middle: float, finest: float) -> dict[float, float]:
    """All that a handful of values may tell."""
    size = float(f"{middle:.1g}")
    half = max(abs(size) / 2, finest or 0.5 * (not size))
    return {0.05: size - half if size < 0 else max(size - half, min(size, finest)), 0.95: size + half}


def _extended(found: dict[float, float], inner: float, last: float, beyond: float) -> float:
    """Twice as steeply as the last stretch, which allows for a long tail but not for one wild value."""
    slope = (found[last] - found[inner]) / (ndtri(last) - ndtri(inner))
    return float(found[last] + 2 * slope * (ndtri(beyond) - ndtri(last)))


def _rounded(value: float, spread: float, finest: float, rank: float) -> float:
    """To three digits of the value or of the spread, and in the tails towards the middle."""
    size = min(abs(value), spread) or abs(value)
    step = max(10.0 ** (math.floor(math.log10(size)) - 2) if size else 1, finest)
    towards = math.ceil if rank < 0.1 else math.floor if rank > 0.9 else round
    return float(f"{towards(round(value / step, 6)) * step:.15g}")
