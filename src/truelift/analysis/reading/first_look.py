"""Profile every table, reading no more days of a warehouse's than the experiment can need."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from truelift.analysis.reading.inputs import EVENT_ID, Inputs
from truelift.analysis.reading.profiles import Profile, profile
from truelift.analysis.reading.timeline import Timeline, declared_dates, noticing_dates, with_latest_data
from truelift.spec import Spec
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Relation

_DAY = timedelta(days=1)
# An event that is sent again within this long of its first copy does not look new.
_REPEATS_WITHIN = 14 * _DAY


@dataclass(frozen=True)
class FirstLook:
    exposures: Profile
    sources: dict[str, Profile]
    timeline: Timeline


def first_look(engine: Engine, inputs: Inputs, profile_of: Callable[..., Profile] = profile) -> FirstLook:
    spec, declared = inputs.spec, declared_dates(inputs.spec)
    start, stop = declared.start_and_stop_days
    profiles: dict[str, Profile] = {}

    def look(table: Relation, first: date | None, last: date | None) -> Profile:
        engine.bound(table, first, last)
        if engine.is_remote or table.name not in profiles:  # a file is read to its end at the first look
            dates = (declared.start, declared.stop) if table is inputs.exposures else ()
            profiles[table.name] = profile_of(engine, table, *dates)
        return profiles[table.name]

    def timeline() -> Timeline:
        return with_latest_data(declared, [noticing_dates(spec, found) for found in (exposures, *sources.values())])

    exposed_until = _last_day_needed(declared, stop)
    exposures = look(inputs.exposures, start, exposed_until)
    if not exposures.rows:
        engine.refuse_unknown_experiment(inputs.exposures)
    days = [row.day for row in exposures.rows if row.day and row.in_dates]
    if days:  # else the rows outside the dates go into the message
        exposures = exposures.between(start, exposed_until)
    until = exposed_until or _last_day_needed(declared, max(days, default=None))
    sources = {}
    for name, table in inputs.sources.items():
        since = first_day_needed(spec, table, min(days, default=start))
        sources[name] = look(table, since, until).between(since, until)
    if until and not spec.as_of and (timeline().last_day or date.min) < until - _DAY:
        # Whether the last windows have closed now hangs on rows further on. Usually there are none.
        if exposed_until:
            exposures = exposures.until_then(until, look(inputs.exposures, until + _DAY, None))
        sources = {name: seen.until_then(until, look(seen.table, until + _DAY, None)) for name, seen in sources.items()}
    noticed = {name: noticing_dates(spec, source) for name, source in sources.items()}
    found = FirstLook(noticing_dates(spec, exposures), noticed, timeline())
    first, last = min(days, default=start), found.timeline.last_day
    engine.bound(inputs.exposures, first, min(filter(None, [stop, last]), default=None))
    for table in inputs.sources.values():
        engine.bound(table, first_day_needed(spec, table, first), last)
    return found


def first_day_needed(spec: Spec, source: Relation, first_exposure: date | None) -> date | None:
    spare = _REPEATS_WITHIN if EVENT_ID in source.columns else _DAY
    return first_exposure and first_exposure - timedelta((spec.lookback or timedelta()).days + 1) - spare


def _last_day_needed(declared: Timeline, last_exposure: date | None) -> date | None:
    """A day by which every window has closed."""
    spec = declared.spec
    if declared.last_day:
        return declared.last_day + _DAY
    parts = [part for name in spec.metrics for part in spec.parts(name)]
    if not last_exposure or any(part.source and not part.window for part in parts):
        return None
    if spec.spammers and spec.spammers.source and not spec.window:
        return None
    reaches = [part.reach for part in parts]
    return last_exposure + timedelta(max([spec.window or timedelta(), *reaches]).days) + 4 * _DAY
