"""Numbers and lists as they read in a sentence, a table or a chart, and the words in a name."""

import re
from collections.abc import Sequence

UNKNOWN = "–"
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def words_of(name: str) -> list[str]:
    """`userID`, `user_id` and `User Id` have the same two words."""
    return [word.lower() for word in _WORD.findall(name)]


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str], limit: int = 6) -> str:
    """`a, b and c`, cut short when there are many."""
    shown = [*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit + 1 else items
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def amount(value: float | None, *, signed: bool = False, digits: int = 4) -> str:
    """To a few significant digits, with an exponent only for the very small or large."""
    if value is None:
        return UNKNOWN
    if value == 0:
        return "0"
    scientific = f"{value:{'+' if signed else ''}.{digits - 1}e}"
    sign, size = "+" if signed else "", int(scientific.partition("e")[2])  # after rounding, which can carry
    if not -7 < size < 15:
        return scientific
    return f"{value:{sign},.{max(digits - 1 - size, 0)}f}"


def percent(share: float | None, *, signed: bool = False) -> str:
    """To one decimal, or more where that would round a real figure to nothing."""
    if share is None:
        return UNKNOWN
    if 0 < abs(share) < 0.001:
        return amount(100 * share, signed=signed, digits=2) + "%"
    return f"{share:{'+' if signed and share else ''}z,.{0 if abs(share) >= 10 else 1}%}"


def setting(share: float) -> str:
    """A share that somebody chose, such as a margin or a level, with no digit added or lost."""
    return f"{100 * share:.6g}%"


def chance(probability: float | None) -> str:
    """Never rounded to certainty."""
    if probability is None:
        return UNKNOWN
    return ">99.9%" if probability > 0.999 else "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def p_value(p: float | None) -> str:
    if p is None:
        return UNKNOWN
    return "<0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.01 else f"{p:.3f}"


def p_equals(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p_value(p)}"
