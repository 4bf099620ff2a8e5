"""Which arms there are, which is control, and what share each was meant to get."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from truelift.analysis.reading.profiles import DayRow, Profile, in_reading_order
from truelift.analysis.reading.timeline import Timeline
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.spec import Spec
from truelift.spec.model import MAX_ARMS
from truelift.stats.arrays import Floats
from truelift.warehouse.names import SUMMARY_WORDS, as_known


@dataclass(frozen=True)
class Arms:
    names: list[str]  # control first
    shares: Floats  # [period, arm]
    is_assumed: bool
    unknown: list[str]  # in the data but not in the split
    rows: Counter[str]

    @property
    def treatments(self) -> list[str]:
        return self.names[1:]


def enrolled(exposures: Profile, timeline: Timeline) -> list[DayRow]:
    """The profile's rows that lie within the experiment's dates."""
    rows = [row for row in exposures.rows if row.in_dates]
    if not exposures.is_timed:
        return rows
    return [row for row in rows if row.day and timeline.last_day and row.day <= timeline.last_day]


def find_arms(spec: Spec, exposures: Profile, timeline: Timeline) -> Arms:
    rows: Counter[str] = Counter()
    for row in enrolled(exposures, timeline):
        if row.arm is not None and row.n > row.no_unit:
            rows[row.arm] += row.n - row.no_unit
    seen = sorted(rows, key=in_reading_order)
    _refuse_odd_arms(spec, exposures, rows)
    typed = {name for period in spec.split for name in period.split}
    as_seen = {name: as_known(name, {*seen} - (typed - {name})) for name in typed}
    splits = [{as_seen[name]: share for name, share in period.split.items()} for period in spec.split]
    control = as_known(spec.control, seen)
    planned = list(dict.fromkeys(name for split in splits for name in split)) or seen
    _refuse_unusable_arms(spec, control, planned, seen)
    names = [control, *(name for name in planned if name != control)]
    weights = np.array([[split.get(name, 0) for name in names] for split in splits] or [[1.0] * len(names)])
    unknown = [name for name in seen if name not in names]
    return Arms(names, weights / weights.sum(1, keepdims=True), not splits, unknown, rows)


def _refuse_odd_arms(spec: Spec, exposures: Profile, rows: Counter[str]) -> None:
    label, column = exposures.table.label, quoted(spec.exposures.variant)
    if not rows:
        raise TrueliftError(_why_no_rows(spec, exposures))
    if len(rows) > MAX_ARMS:
        raise TrueliftError(
            f"The column {column} of {label} has {len(rows):,} different values, past the limit of "
            f"{MAX_ARMS} arms. Check that it is the column that names each row's arm."
        )
    declared = {name for period in spec.split for name in period.split}
    for arm in sorted(rows):
        twins = [other for other in sorted(rows) if other.casefold() == arm.casefold()]
        if len(twins) > 1 and not declared.issuperset(twins):
            raise TrueliftError(
                f"The column {column} of {label} has arms that differ only in letter case: {listing(twins)}. "
                "Spell each arm one way, or list them all in `split` if they really are different."
            )
        if re.fullmatch(SUMMARY_WORDS, arm.lower()) and rows[arm] == 1 and not declared:
            raise TrueliftError(f"{label} has a summary row, {quoted(arm)}, which would count as an arm. Remove it.")


def _why_no_rows(spec: Spec, exposures: Profile) -> str:
    label, days = exposures.table.label, list(exposures.by_day)
    if not exposures.rows:
        is_bounded = spec.warehouse and exposures.is_timed and (spec.start or spec.end or spec.as_of)
        if is_bounded:
            return f"{label} has no rows within `start`, `end` and `as_of`. Check them, and any `where`."
        return f"{label} has no rows" + (" that satisfy `where`. Check it." if spec.exposures.where else " of data.")
    if days and not any(row.in_dates for row in exposures.rows):
        return f"{label} has no rows within `start`, `end` and `as_of`. Its rows run from {days[0]} to {days[-1]}."
    needed = filter(None, [spec.exposures.variant, spec.exposures.unit, spec.exposures.time])
    return f"{label} has no rows with a value in {listing(needed)}. Check that these are the right columns."


def _refuse_unusable_arms(spec: Spec, control: str, planned: list[str], seen: list[str]) -> None:
    if control not in seen:
        raise TrueliftError(f"The control {quoted(control)} is not an arm in the data. {suggestion(control, seen)}")
    if control not in planned:
        raise TrueliftError(f"`split` has no share for the control {quoted(control)}. Add one.")
    if len(planned) < 2:
        place = "`split`" if spec.split else f"The column {quoted(spec.exposures.variant)}"
        raise TrueliftError(f"{place} has only the arm {quoted(control)}, so there is nothing to compare it with.")
    if len(planned) > MAX_ARMS:
        raise TrueliftError(f"`split` is past the limit of {MAX_ARMS} arms.")
    if len(seen) > 1 and set(planned) & set(seen) == {control}:
        raise TrueliftError(f"No treatment in `split` is in the data, whose arms are {listing(seen)}. Correct `split`.")
