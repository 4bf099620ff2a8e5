"""Which column is likely to play which role, from its name and its shape. Each list has the likeliest first."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from truelift.analysis.reading.inputs import NAMED_LIKE_AN_ID
from truelift.analysis.reading.profiles import MAX_SEGMENT_VALUES
from truelift.analysis.reading.survey import Facts, Survey

TableRole = Literal["exposures", "events", "units", "spammers"]

# Patterns match a whole name, written in lower case with one space between its words.
_ANY = r"(.* )?(?:%s)( .*)?"
_PEOPLE = "user|customer|visitor|player|member|person|subject|participant|buyer|shopper|unit"
_ID = r" ?(pseudo )?(id|uid|uuid|key)"
_UNITS = (
    rf"({_PEOPLE})({_ID})?|uid",
    rf"(account|anonymous|distinct|client|device|cookie){_ID}",
    rf".* ({_PEOPLE}){_ID}",
)
_OF_TEST = r"((ab|a b|test|exp|experiment|assigned|treatment|user|is) )*(?:%s)( (name|id|key|group))?"
_ARMS = (
    _OF_TEST % "variante?|variation|arm",
    _OF_TEST % "groupe?|gruppe|grupo|treatment|treated|condition|bucket|cell|assignment",
)
_WEAK_ARMS = (_OF_TEST % "version|cohort|test",)
_EXPERIMENTS = (r"(experiment|exp)( ?(id|name|key))?", r"(ab )?(test|flag|feature) ?(id|name|key)|ab test")
_EXPOSED = _ANY % r"expos\w+|assign\w*|enrol\w*|alloc\w+|bucketed|join\w*"
_TIMED = _ANY % "time|timestamp|ts|at|date|datetime|dt|day|epoch"
_OTHER_TIMES = _ANY % r"sign\w*|regist\w+|birth\w*|updated|modified|ingest\w*|last|churn\w*|cancel\w*|refund\w*|ship\w*"
_DELIVERY_TIMES = _ANY % r"received|sent|original|server|upload\w*|process\w*|insert\w*"
_OUTCOME_TIMES = _ANY % r"conver\w+|purchase\w*|order\w*|paid|click\w*"
_COUNTS = (r"(total |n |num )?(users|visitors|units|participants|exposed)|n|sample size",)
_BOTS = _ANY % r"bots?|spam\w*|fraud\w*|crawlers?|robots?"
_VIEWPORTS = (_ANY % "viewport", r"device( (type|category|class))?|platform|form factor")
_KINDS_OF_EVENT = (r"event( (name|type))?|action",)
_WAITING = _ANY % r"ms|millis\w*|latency|load time|lcp|fcp|ttfb|inp"
_UNWANTED = _ANY % r"errors?|crash\w*|fail\w*|refund\w*|churn\w*|bounce\w*|cancel\w*|unsubscri\w+|complaints?"
_DESCRIBING = (
    r"(.* )?(age|year|month|hour|weekday|zip|width|height|version|revision|lat|latitude|lon|longitude|code)|index|day"
)
_BEFORE = r"(?:pre|past|prior|previous|baseline) (.+)|(.+) (?:pre|before|baseline)"
_MONEY = _ANY % "revenue|spent|spend|paid"
_PURCHASES = _ANY % "orders?|purchases?|transactions?|conversions?|bookings?|payments?"
_BEFORE_PAYING = _ANY % r"start\w*|view\w*|info|step|add\w*|click\w*"
_MOSTLY = 0.9
_ENOUGH_ROWS = 100


def words(name: str) -> str:
    """`userID` and `User_ID` as `user id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def arms(table: Survey) -> list[Facts]:
    labels = [column for column in table.columns if column.filled and not _is_time(column)]
    named = sorted(_named(labels, _ARMS), key=lambda column: not column.controls)
    return _once([*named, *(column for column in labels if column.controls), *_named(labels, _WEAK_ARMS)])


def exposures_first(name: str, table: Survey) -> tuple[bool, ...]:
    """A sort key. Event tables may carry the arm as well, or a column that only sounds like it."""
    found = arms(table)
    is_sure = bool(found and (found[0].controls or _named(found, _ARMS)))
    return not found, not _is(name, _EXPOSED), not is_sure, not any(unit.is_unique for unit in units(table, []))


def units(table: Survey, others: Sequence[Survey]) -> list[Facts]:
    """For the exposures. Among several, one that the other tables have too comes first."""

    def is_shared(column: Facts) -> bool:
        return bool(others) and all(other.table.find(column.name) for other in others)

    named = sorted(_named(table.columns, _UNITS), key=lambda column: not is_shared(column))
    ids = [column for column in table.columns if is_id(column) and not _named([column], _EXPERIMENTS)]
    bare = [column for column in ids if words(column.key) in ("id", "uuid")]
    return _once([*named, *(column for column in ids if is_shared(column) and column not in bare), *bare])


def joining(table: Survey, role: TableRole, unit: str) -> list[Facts]:
    """The unit's column in another table. Among events, an `id` that never repeats is the event's own."""
    same = [column for column in table.columns if words(column.key) == words(unit) != "id"]
    bare = [column for column in _named(table.columns, ["id"]) if role != "events" or not column.is_unique]
    if role == "events" and words(unit) == "id" and not times(table, role):
        bare = _named(table.columns, ["id"])  # outcomes, one row a unit
    return _once([*same, *_named(table.columns, _UNITS), *bare])


def role_of(name: str, table: Survey, unit: str) -> TableRole:
    """For a table that is not the exposures."""
    if _is(name, _BOTS) and not bot_flags(table):
        return "spammers"
    key = next(iter(joining(table, "units", unit)), None)
    if key and key.is_unique and _is(name, rf"(.* )?({_PEOPLE}|account|profile|people|attribute)s?( (table|dim))?"):
        return "units"
    measures = numbers(table, [key] if key else [])
    is_static = not times(table, "events") and all(map(describes, measures)) and len(table.columns) > 1
    return "units" if key and key.is_unique and is_static else "events"


def times(table: Survey, role: TableRole) -> list[Facts]:
    unsuited = f"{_OTHER_TIMES}|{_OUTCOME_TIMES}" if role == "exposures" else None
    found = [column for column in table.columns if _is_time(column) and not (unsuited and _is(column.key, unsuited))]
    if role == "exposures":  # a time that some units lack would leave them out
        found = [column for column in found if column.filled == table.rows or _is(column.key, _EXPOSED)]

    def rank(column: Facts) -> tuple[bool, ...]:
        is_secondary = _is(column.key, _OTHER_TIMES) or (role != "exposures" and _is(column.key, _EXPOSED))
        is_day = column.family == "date" or _is(column.key, _ANY % "date|day|dt")
        is_of_delivery = _is(column.key, _DELIVERY_TIMES)
        return is_secondary, not _is(column.key, _EXPOSED), column.filled < table.rows, is_day, is_of_delivery

    return sorted(found, key=rank)


def experiments(table: Survey) -> list[Facts]:
    return [column for column in _named(table.columns, _EXPERIMENTS) if column.filled]


def counts(table: Survey) -> list[Facts]:
    """Of the units that each row sums up."""
    return [c for c in _named(table.columns, _COUNTS) if c.holds_numbers and not (c.is_flag or c.is_serial)]


def event_ids(name: str, table: Survey) -> list[Facts]:
    own = re.escape(words(name).rpartition(" ")[2].removesuffix("s"))
    return _named(table.columns, [rf"{own}{_ID}", rf"(event|order|transaction|message){_ID}", "id|uuid"])


def kinds_of_event(table: Survey) -> list[Facts]:
    return [
        c for c in _named(table.columns, _KINDS_OF_EVENT) if c.filled and c.family == "text" and not c.holds_numbers
    ]


def bot_flags(table: Survey) -> list[Facts]:
    return [c for c in _named(table.columns, [_BOTS]) if c.is_flag and not _is(c.key, _ANY % "not|non|no")]


def numbers(table: Survey, taken: Iterable[Facts]) -> list[Facts]:
    used = [*taken, *bot_flags(table), *_named(table.columns, _ARMS)]
    filled = [column for column in table.columns if column.holds_numbers and column.filled]
    return [c for c in filled if not (c in used or c.is_serial or is_id(c) or _is_time(c))]


def segments(table: Survey, taken: Iterable[Facts]) -> list[Facts]:
    used = [*taken, *bot_flags(table)]
    spare = [c for c in table.columns if not (c in used or is_id(c) or _is_time(c) or c.objects)]
    return [c for c in spare if 1 < c.distinct <= MAX_SEGMENT_VALUES and (not c.holds_numbers or describes(c))]


def viewports(columns: Sequence[Facts]) -> list[Facts]:
    return _named(columns, _VIEWPORTS)


def earlier_values(columns: Sequence[Facts]) -> dict[Facts, Facts]:
    """Each column that has a twin from before the experiment, as `revenue` has `pre_revenue`."""
    by_words = {words(column.key): column for column in columns}
    stems = ((re.fullmatch(_BEFORE, name), column) for name, column in by_words.items())
    return {by_words[stem]: column for found, column in stems if found and (stem := found[1] or found[2]) in by_words}


def describes(column: Facts) -> bool:
    """Whether a number says who the unit is or was, and so is no outcome."""
    return _is(column.key, _DESCRIBING) or _is(column.key, _BEFORE)


def may_count_units(column: Facts) -> bool:
    """In a table of totals, where a rate or a sum of money cannot be a proportion's numerator."""
    return not _is(column.key, _ANY % r"rate|cr|cvr|ctr|pct|percent|share|mean|avg|sd|std\w*|revenue|amount|spend")


def is_id(column: Facts) -> bool:
    return bool(NAMED_LIKE_AN_ID.fullmatch(column.key) or _named([column], _UNITS))


def never_varies(column: Facts) -> bool:
    """In enough rows to tell that it measures nothing."""
    return column.distinct == 1 and column.filled >= _ENOUGH_ROWS


def is_purchase(source: str, columns: Sequence[Facts]) -> bool:
    """Whether having such an event is what people call converting."""
    is_paid = any(_is(column.key, _MONEY) for column in columns)
    return (is_paid or _is(source, _PURCHASES)) and not (lower_is_better(source) or _is(source, _BEFORE_PAYING))


def counts_units(name: str) -> bool:
    return _is(name, _COUNTS[0])


def is_named_like_a_time(name: str) -> bool:
    return _is(name, _TIMED)


def is_exposure_event(name: str) -> bool:
    return _is(name, _ANY % r"expos\w+|assign\w*|bucketed|experiment (viewed|started)")


def is_waiting_time(name: str) -> bool:
    return _is(name, _WAITING) and not _is(name, _ANY % r"watch\w*|play\w*|listen\w*|engage\w*|session|duration|dwell")


def lower_is_better(name: str) -> bool:
    return is_waiting_time(name) or (_is(name, _UNWANTED) and not _is(name, _ANY % "no|not|non|free|net|without"))


def _is_time(column: Facts) -> bool:
    if column.family in ("date", "timestamp", "instant"):
        return True
    is_named = _is(column.key, _TIMED)
    if column.holds_numbers:
        return is_named and 0 < column.counted == column.filled
    is_written = is_named and _is(column.key, r"(.* )?(timestamp|at|date|datetime)")  # as in 1 Mar 2026
    return column.filled > 0 and (is_written or column.dated >= _MOSTLY * column.filled)


def _is(name: str, pattern: str) -> bool:
    return re.fullmatch(pattern, words(name)) is not None


def _named(columns: Sequence[Facts], patterns: Sequence[str]) -> list[Facts]:
    return _once(column for pattern in patterns for column in columns if _is(column.key, pattern))


def _once(columns: Iterable[Facts]) -> list[Facts]:
    return list(dict.fromkeys(columns))
