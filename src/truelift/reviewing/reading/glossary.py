"""What a metric measures: as the team's glossary says, or else as its names suggest."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from truelift.results import Results
from truelift.spec.review import Term

RETENTION = re.compile(r"retention|retain|churn|renew|return(?:ed|ing)? (?:visits?|users?)|^[dwm] ?\d{1,3}$", re.I)
_REVENUE = re.compile(
    r"revenue|\b(?:rev|arpu|rpu|rpv|gmv|sales|spend|spent|bookings|income|profit|ltv|mrr|arr)\b", re.I
)
_LONG_TERM = re.compile(r"lifetime|\b(?:ltv|clv)\b|long term", re.I)
_COHORT = re.compile(
    r"\b(?P<unit>d|day|w|week|m|month) ?(?P<count>\d{1,3})\b|\b(?P<count2>\d{1,3}) ?(?P<unit2>d|day|week|month)\b"
    r"|retention (?P<count3>\d{1,3})\b",
    re.I,
)
_DAYS_IN = {"d": 1, "w": 7, "m": 30}
_NEXT_DAY = 2  # the wait for day-1 retention, which says nothing of the long term


class Meaning(NamedTuple):
    is_revenue: bool
    is_retention: bool
    is_long_term: bool
    matures_after: int | None  # days from a unit's start until it has a value
    is_tenure: bool  # named like M2, which among existing users is a group of them and not a wait


def meaning_of(name: str, results: Results, glossary: Mapping[str, Term]) -> Meaning:
    term, metric = glossary.get(name, Term()), results.metrics[name]
    names = [re.sub(r"[_-]+", " ", spelled) for spelled in (name, *metric.aliases)]

    def is_named(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, names))

    is_revenue = term.measures == "revenue" if term.measures else is_named(_REVENUE) and metric.kind == "mean"
    is_retention = term.measures == "retention" if term.measures else is_named(RETENTION)
    cohort = next(filter(None, map(_COHORT.search, names)), None)
    unit = cohort and (cohort["unit"] or cohort["unit2"] or "d")[0].lower()
    # Month 2 may be counted from 0 or from 1, so the later reading is taken.
    wait = cohort and unit and (int(cohort["count"] or cohort["count2"] or cohort["count3"]) + 1) * _DAYS_IN[unit]
    is_lasting = is_retention and (not wait or wait > _NEXT_DAY)
    return Meaning(
        is_revenue=is_revenue,
        is_retention=is_retention,
        is_long_term=term.horizon == "long" if term.horizon else is_lasting or is_named(_LONG_TERM),
        matures_after=term.matures_after or wait or None,
        is_tenure=unit == "m" and not term.matures_after,
    )
