"""How near a written figure is to a true one."""

import math
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from truelift import wording
from truelift.claims.grades.grade import RANKS
from truelift.claims.quantities import Quantity
from truelift.claims.records import ClaimStatus

_SLACK = 1e-9
_HEDGED_SHARE = 0.15  # `about 40%` may stand for 44%, but `about 10%` not for 14%


class Tolerance(NamedTuple):
    points: float = 2
    share: float = 0.05


def status_of(written: Quantity, truth: float, tolerance: Tolerance, *, leeway: float = 0) -> ClaimStatus:
    """`leeway` is a distance that is never more than imprecise."""
    status = _status(written, truth, tolerance, leeway)
    if written.other_value is None or written.is_bound:
        return status
    step = 1 if abs(written.other_value) > abs(written.value) else 0.001
    other = replace(written, value=written.other_value, precision=step)
    return min(status, _status(other, truth, tolerance, leeway), key=RANKS.index)


def _status(written: Quantity, truth: float, tolerance: Tolerance, leeway: float) -> ClaimStatus:
    if is_rounding(written.value, truth, written.precision) or holds_as_bound(written, truth):
        return "verified"
    off, is_hedged = abs(written.value - truth), written.hedge == "about"
    if written.value * truth < 0:
        return "imprecise" if off <= leeway / 2 else "contradicted"
    is_share = written.unit in ("percent", "points")
    is_near = off <= tolerance.share * abs(truth) * (1 + _SLACK) and (not is_share or off <= tolerance.points + _SLACK)
    if is_hedged or (is_near and not is_share and abs(written.value) >= 100):
        steps = [step for step in _round_steps(written, is_hedged) if is_rounding(written.value, truth, step)]
        is_nearest = is_hedged and off <= _HEDGED_SHARE * abs(truth) and any(off <= step / 2 for step in steps)
        if is_nearest or (steps and is_near):
            return "verified"
    is_roughly = is_hedged and off <= 2 * tolerance.share * abs(truth)
    return "imprecise" if is_near or is_roughly or off <= leeway else "contradicted"


def is_rounding(value: float, truth: float, step: float) -> bool:
    """Whether `value` is `truth` rounded, or cut short, at `step`."""
    if value * truth < 0:
        return False
    return -step * (0.5 + _SLACK) <= abs(truth) - abs(value) < step * (1 - _SLACK)


def holds_as_bound(written: Quantity, truth: float) -> bool:
    """`more than 4%` and `less than 4%` speak of size: a fall of more than 4% is below -4%."""
    if not written.is_bound:
        return False
    size = truth if written.value >= 0 else -truth
    if written.hedge == "above":
        return size >= abs(written.value) or (written.signed and truth >= written.value)
    return abs(truth) <= abs(written.value) or (written.signed and truth <= written.value)


def _round_steps(written: Quantity, is_hedged: bool) -> list[float]:
    """The zeros that end 45,000 may be rounding, and so may the 5 of `about 35%`."""
    size, multiples = abs(written.value), (5, 10) if is_hedged else (10,)
    steps = (written.precision * multiple * 10**power for power in range(12) for multiple in multiples)
    return [step for step in takewhile(lambda step: step <= size, steps) if abs(math.remainder(size, step)) < _SLACK]


def shown(value: float, written: Quantity, *, signed: bool = False) -> str:
    """A true figure in the unit of a written one, with digits enough to show how they differ."""
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(written.precision)) + 1 if value else 0
    text = wording.amount(value, signed=signed, digits=min(max(digits, 3), 15))
    if written.unit == "plain" and float(value).is_integer():
        text = f"{value:{'+' * signed},.0f}"
    suffixes = {"percent": "%", "points": " pp", "multiple": "x", "time": f" {written.time_unit}"}
    return text + suffixes.get(written.unit, "") + "s" * written.is_period
