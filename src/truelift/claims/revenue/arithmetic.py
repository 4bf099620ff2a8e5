"""The sum that a sentence spells out before its result, as in `($5.50 - $5.00) x 108,000 users x 12 =`."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from truelift.claims.quantities import Quantity, quantities
from truelift.claims.revenue.amounts import periods

_EQUALS = re.compile(r"(?:=|≈|→|->|\b(?:gives|is|equals|makes|comes to))[ ~]*(?:about |roughly |approx\. )?$")
_TIMES = re.compile(r"[×*]|\b(?:x|times)\b|^x")
_OVER = re.compile(r"(?:÷|/) ?\(?$")


class Product(NamedTuple):
    value: float
    units: float  # of its factors that are neither money nor a percentage
    periods: list[float]  # that its factors are given for


def product_before(text: str) -> Product | None:
    """`text` ends where the result begins."""
    equals = _EQUALS.search(text)
    if not equals:
        return None
    factors, end = _bracketed(text, quantities(text[: equals.start()])), equals.start()
    taken: list[tuple[float, Quantity]] = []
    lengths: list[float] = []
    for factor, earlier in zip(factors[::-1], [*factors[-2::-1], None], strict=False):
        gap = text[earlier.span[1] - 1 : factor.span[0]] if earlier else ""
        if factor.unit == "time" and re.search(r"(?i)\b(?:per|every|in|over|each) $", gap):
            continue  # a period of the factor before it
        value, divides = _number(factor), _OVER.search(gap)
        taken.append((1 / value if divides and value else value, factor))
        lengths, end = lengths + periods(text[factor.span[1] : end]), factor.span[0]
        if not (divides or _TIMES.search(gap)):
            break
    if len(taken) < 2:
        return None
    units = math.prod(value for value, factor in taken if factor.unit in ("plain", "time", "multiple"))
    return Product(math.prod(value for value, _ in taken), units, lengths)


def _number(factor: Quantity) -> float:
    return factor.value / (100 if factor.unit in ("percent", "points") else 1)


def _bracketed(text: str, factors: list[Quantity]) -> list[Quantity]:
    """`(a - b)` as one factor. What brackets only remark, as in `12 (months) x $5 (95% CI $4 to $6)`, is none."""
    for match in re.finditer(r"\([^()]*\)", text):
        inside = [factor for factor in factors if match.start() < factor.span[0] < match.end()]
        if not inside or _TIMES.search(match[0]) or re.search("[÷/]", match[0]):
            continue
        sign = text[inside[0].span[1] : inside[-1].span[0] + inside[-1].signed].strip() if len(inside) == 2 else ""
        whole = []
        if sign in ("-", "–", "+"):
            value = _number(inside[0]) + abs(_number(inside[1])) * (1 if sign == "+" else -1)
            whole = [replace(inside[0], value=value, unit="money", span=match.span())]
        factors = sorted([*(factor for factor in factors if factor not in inside), *whole], key=lambda one: one.span)
    return factors
