"""The rows of the reconciliation's statement, whoever ran it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from truelift.documents import validated
from truelift.errors import TrueliftError, quoted
from truelift.reviewing.records import AllocationSource, Day, Reconciliation
from truelift.reviewing.services.saved import read_reply
from truelift.spec.review import Audience, Step

Row = Mapping[str, Any] | Sequence[Any]


def read_rows(source: Path) -> list[Row]:
    reply = read_reply(source)
    rows = (
        next((reply[key] for key in ("rows", "data", "result") if key in reply), None)
        if isinstance(reply, dict)
        else reply
    )
    if not isinstance(rows, list):
        raise TrueliftError(f"{source} holds no list of rows. Save what the reconciliation query returned, as JSON.")
    return rows


def allocation_source(declared: Sequence[Step] | None, on_platform: float | None) -> AllocationSource:
    return "spec" if declared else "platform" if on_platform else "assumed"


def from_rows(rows: Iterable[Row], type: Audience, **known: Any) -> Reconciliation:
    """The statement's rows, by column name in any case or in its order. `known` has the record's other fields."""
    days = sorted((_day(row, f"row {n} of the reconciliation") for n, row in enumerate(rows, 1)), key=lambda d: d.day)
    for before, day in zip([None, *days], days, strict=False):
        _refuse_impossible(before, day)
    return Reconciliation(**{"sql": "", **known, "type": type, "days": days})


def _day(row: Row, place: str) -> Day:
    if isinstance(row, Mapping):
        cells = {str(name).strip().lower(): value for name, value in row.items()}
    elif isinstance(row, list | tuple):
        cells = dict(zip(Day.model_fields, row, strict=False))
    else:
        raise TrueliftError(f"{place} is {quoted(row)}. Give each row as an object or a list.")
    if isinstance(cells.get("day"), str | datetime):  # clients add a midnight, in a zone of their own
        with suppress(ValueError):
            cells["day"] = date.fromisoformat(str(cells["day"]).strip()[:10])
    return validated(Day, cells, place)


def _refuse_impossible(before: Day | None, day: Day) -> None:
    faults = {
        "comes twice": before and before.day == day.day,
        "has an allocation that is not a share from 0 to 1": not 0 <= day.allocation <= 1,
        "has a negative count": min(day.eligible, day.exposed, day.cumulative_unmatched or 0) < 0,
        "has a running total below a count that it includes": (
            day.cumulative_eligible < max(day.eligible, before.cumulative_eligible if before else 0)
            or day.cumulative_exposed < max(day.exposed, before.cumulative_exposed if before else 0)
        ),
    }
    if fault := next((fault for fault, is_found in faults.items() if is_found), None):
        raise TrueliftError(f"In the reconciliation, {day.day} {fault}. Give the rows as the statement returned them.")
