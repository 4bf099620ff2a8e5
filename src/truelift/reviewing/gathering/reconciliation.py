"""Count, day by day, the units that should have been exposed and those that were."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from truelift.analysis.reading.inputs import ARM, UNIT
from truelift.analysis.reading.profiles import profile
from truelift.analysis.reading.timeline import TICK, Timeline, declared_dates, reach
from truelift.errors import TrueliftError, quoted
from truelift.reviewing.gathering.counts import Row, allocation_source, from_rows
from truelift.reviewing.records import Classification, Reconciliation
from truelift.spec import Spec, Table
from truelift.spec.review import Audience, Eligible
from truelift.warehouse.connect import connect
from truelift.warehouse.engine import Engine
from truelift.warehouse.keys import refuse_lost_zeros
from truelift.warehouse.relations import Kind, OpenTable, Relation, RowFilter, Wanted
from truelift.warehouse.templates import Sql

TimeType = Literal["timestamp", "instant", "date"]  # without a zone, with one, a whole day

# How a platform column spells each, as LIKE patterns in lower case. "Mobile web" is web.
_SPELLINGS = {
    "web": ("%web%", "%browser%", "desktop%", "www", "windows%", "mac%", "linux", "chrome%os"),
    "iOS": ("ios%", "% ios", "app_ios", "mobile_ios", "iphone%", "ipad%"),
    "Android": ("%android%",),
    "mobile": ("mobile%", "app", "%native%"),
}
_TIME_TYPES = {"timestamp": "TIMESTAMP_NTZ", "instant": "TIMESTAMP_TZ or _LTZ", "date": "DATE"}
_SNOWFLAKE_TIMES: dict[str, TimeType] = {
    "TIMESTAMP_NTZ": "timestamp",
    "TIMESTAMP_TZ": "instant",
    "TIMESTAMP_LTZ": "instant",
    "DATE": "date",
}
_EXPOSURES, _ELIGIBLE = Sql("tl_exposures"), Sql("tl_eligible")
_TIME, _PLATFORM, _VERSION = Sql("ts"), Sql("platform"), Sql("app_version")
_ROLES: dict[Sql, tuple[str, Kind]] = {
    UNIT: ("the unit", "id"),
    _TIME: ("the time", "time"),
    ARM: ("the variant", "label"),
    _PLATFORM: ("the platform", "label"),
    _VERSION: ("the app version", "label"),
}
_LOWEST_VERSION = re.compile(r"(>=?|≥)?\s*v?(\d{1,17}(?:\.\d{1,17}){0,5})(?:\.[x*]|[-+ (].*)?", re.IGNORECASE)


class _Version(NamedTuple):
    numbers: list[int]
    is_included: bool


def reconcile(
    spec: Spec, folder: Path, classification: Classification, *, allocation: float | None = None
) -> Reconciliation:
    """`allocation` is the platform's current share, which counts only where the spec gives none."""
    question = _Question.of(spec, classification, allocation)
    with connect(spec, folder) as engine:
        exposures, eligible = question.read(engine, folder)
        sql = question.sql(engine, exposures, eligible, *_dates(engine, spec, exposures))
        refuse_lost_zeros(engine, exposures, [eligible])
        rows = engine.records("Reconciling the exposures", sql)
        return question.answered(rows, sql=engine.standalone(sql), dialect=engine.dialect)


def unanswered(
    spec: Spec,
    folder: Path,
    classification: Classification,
    *,
    allocation: float | None = None,
    exposure_times: TimeType = "timestamp",
    eligible_times: TimeType = "timestamp",
) -> Reconciliation:
    """Snowflake's statement and no days, with no connection made."""
    from truelift.warehouse.remote.unconnected import Unconnected

    question, dates = _Question.of(spec, classification, allocation), declared_dates(spec)
    if not (dates.start and dates.stop):
        raise TrueliftError("With no connection the dates cannot be looked up. Give `start`, and `end` or `as_of`.")
    engine = Unconnected(spec, {_EXPOSURES: exposure_times, _ELIGIBLE: eligible_times})
    sql = engine.standalone(question.sql(engine, *question.read(engine, folder), dates.start, dates.stop))
    kinds = f"times are {_TIME_TYPES[exposure_times]} in `exposures`, and {_TIME_TYPES[eligible_times]} in `eligible`"
    assumed = f"-- Assumes that {kinds}. If not, pass --time-types."
    return question.answered([], sql=f"{assumed}\n{sql}", dialect=engine.dialect)


def answered_elsewhere(
    spec: Spec, rows: Iterable[Row], classification: Classification, *, allocation: float | None = None
) -> Reconciliation:
    """The rows that `unanswered`'s statement returned, with all that the spec says of them."""
    return _Question.of(spec, classification, allocation).answered(rows)


def time_types(written: str) -> tuple[TimeType, TimeType]:
    """Of the exposures and the eligible rows, from Snowflake's name for both or for each."""
    names = [name.partition("(")[0].strip().upper() for name in written.split(",")]
    if len(names) > 2 or not set(names) <= _SNOWFLAKE_TIMES.keys():
        raise TrueliftError(
            f"--time-types is {quoted(written)}. Give one of {', '.join(_SNOWFLAKE_TIMES)}, or two with a comma: "
            "that of `exposures`, then that of `eligible`."
        )
    return _SNOWFLAKE_TIMES[names[0]], _SNOWFLAKE_TIMES[names[-1]]


@dataclass(frozen=True)
class _Question:
    spec: Spec
    eligible: Eligible
    audience: Audience
    classification: Classification
    allocation: float | None

    @classmethod
    def of(cls, spec: Spec, classification: Classification, allocation: float | None) -> "_Question":
        if spec.eligible is None:
            raise TrueliftError("Give `eligible` in the spec: a table of sign-ups, or of each unit's activity.")
        if classification.type is None:
            raise TrueliftError("Give `classification: {type: onboarding}` or `existing_users` in the spec, or --code.")
        if not (spec.exposures.unit and spec.exposures.time):
            raise TrueliftError("Give `exposures.unit` and `exposures.time`: exposures are reconciled by unit and day.")
        # A stopped experiment's allocation is 0, which says nothing of the days when it ran.
        return cls(spec, spec.eligible, classification.type, classification, allocation or None)

    @property
    def _admitted(self) -> dict[str | None, str | None]:
        """The lowest version on each platform that is let in. None is any platform, or any version."""
        platform, version, apps = self.classification.platform, self.classification.version, self.classification.apps
        if not (platform and self.eligible.platform):
            admitted: dict[str | None, str | None] = {None: version}
        elif platform == "web":
            admitted = {"web": version}
        else:
            admitted = {"mobile": version}
            admitted.update((apps or {"iOS": version, "Android": version}).items())
            admitted |= {"web": None, "other": None} if platform == "both" else {}
        admitted = admitted if self.eligible.version else dict.fromkeys(admitted)
        is_everyone = len(admitted) > len(_SPELLINGS) and not any(admitted.values())
        return {None: None} if is_everyone else admitted

    @property
    def _platform_column(self) -> str | None:
        return self.eligible.platform if any(self._admitted) else None

    @property
    def _version_column(self) -> str | None:
        return self.eligible.version if any(self._admitted.values()) else None

    def read(self, engine: Engine, folder: Path) -> tuple[Relation, Relation]:
        """The exposures and the eligible rows. Every name is checked before any row is read."""
        ours, theirs = self.spec.exposures, self.eligible
        exposed = {UNIT: ours.unit, _TIME: ours.time, ARM: ours.variant}
        active = {UNIT: theirs.unit, _TIME: theirs.time, _PLATFORM: self._platform_column}
        requests = [
            _request(engine, self.spec, folder, _EXPOSURES, ours, exposed, ours.experiment),
            _request(engine, self.spec, folder, _ELIGIBLE, theirs, active | {_VERSION: self._version_column}, None),
        ]
        ids_are_text = any(wanted[0].column.family != "integer" for _, _, wanted in requests)
        relations = []
        for table, only, (unit, *others) in requests:
            wanted = [replace(unit, kind="text_id") if ids_are_text else unit, *others]
            relations.append(engine.read(table, [want.column for want in wanted], only).relation(wanted))
        if relations[1].columns.get(_VERSION) in ("float", "decimal"):
            raise TrueliftError(
                f"The column {quoted(theirs.version)} of {relations[1].label} holds numbers, in which the versions "
                "5.1 and 5.10 are one. Store it as text."
            )
        return relations[0], relations[1]

    def sql(self, engine: Engine, exposures: Relation, eligible: Relation, start: datetime, stop: datetime) -> Sql:
        dates = declared_dates(self.spec)
        first_day, last_day = dates.day_of(start), dates.day_of(stop - TICK)
        for table in (exposures, eligible):
            engine.bound(table, first_day, last_day)
        return engine.render(
            "reconciliation",
            exposures=exposures,
            eligible=eligible,
            onboarding=self.audience == "onboarding",
            start=start,
            stop=stop,
            first_day=first_day,
            last_day=last_day,
            spellings=_SPELLINGS,
            admitted=self._rules(),
            may_lack_a_version=self.classification.platform == "both" and not self._platform_column,
            **self._ramp(dates),
        )

    def answered(self, rows: Iterable[Row], **statement: str) -> Reconciliation:
        return from_rows(
            rows,
            self.audience,
            timezone=self.spec.timezone,
            allocation_from=allocation_source(self.spec.allocation, self.allocation),
            notes=self._notes(),
            **statement,
        )

    def _rules(self) -> list[tuple[list[str], _Version | None]]:
        """The platforms that share each lowest version."""
        admitted = self._admitted
        return [
            ([name for name in admitted if name and admitted[name] == lowest], _version(lowest) if lowest else None)
            for lowest in dict.fromkeys(admitted.values())
        ]

    def _ramp(self, dates: Timeline) -> dict[str, object]:
        """A day has the share that it ends with. Nobody enters before the first step."""
        if not (steps := self.spec.allocation):
            return {"ramp": [], "first_share": float(self.allocation or 1)}
        ramp = [(dates.day_of(self.spec.first_instant(step.begins)), step.share) for step in steps if step.begins]
        return {"ramp": ramp, "first_share": 0.0 if steps[0].begins else steps[0].share}

    def _notes(self) -> list[str]:
        platform, version = self.classification.platform, self.classification.version
        notes = {
            f"The experiment is for {platform} only, but `eligible` names no `platform` column.": (
                platform in ("web", "mobile") and not self.eligible.platform
            ),
            f"The experiment needs app version {version}, but `eligible` names no `version` column.": (
                version and not self.eligible.version
            ),
            "The platform is unknown, so every platform counts as eligible.": not platform and self.eligible.platform,
            "With no `start`, the days begin at the first exposure.": not declared_dates(self.spec).start,
            "With no `end`, the days stop at the last exposure.": not declared_dates(self.spec).stop,
        }
        return [note for note, applies in notes.items() if applies]


def _version(text: str) -> _Version:
    if not (found := _LOWEST_VERSION.fullmatch(text.strip())):
        raise TrueliftError(f"The lowest app version, {quoted(text)}, is not a version. Write it like 5.12.0.")
    numbers, is_included = [int(number) for number in found[2].split(".")], found[1] != ">"
    return _Version(numbers if is_included else numbers + [0] * (4 - len(numbers)), is_included)  # 5.12.1 > 5.12


def _request(
    engine: Engine,
    spec: Spec,
    folder: Path,
    name: Sql,
    declared: Table,
    columns: Mapping[Sql, str | None],
    experiment: str | None,
) -> tuple[OpenTable, RowFilter, list[Wanted]]:
    table = engine.open(name, declared, folder, [*filter(None, [*columns.values(), experiment])])
    table.relation = _in_full(table.relation, spec)
    wanted = [
        Wanted(ours, table.require(theirs, _ROLES[ours][0]), _ROLES[ours][1])
        for ours, theirs in columns.items()
        if theirs
    ]
    picked = (table.require(experiment, "`experiment`"), spec.id) if experiment else None
    return table, RowFilter(table, folder, engine.dialect, picked), wanted


def _in_full(relation: Sql, spec: Spec) -> Sql:
    """With the database and schema of the address, since another client may start in others."""
    address, name = spec.address, r'"(?:[^"]|"")+"'
    if not (address and address.engine in ("snowflake", "trino") and re.fullmatch(rf"{name}(\.{name})?", relation)):
        return relation
    missing = 3 - len(re.findall(name, relation))
    places = [place for place in address.path.split("/") if place][:missing]
    if len(places) < missing:
        return relation
    from truelift.warehouse.user_sql import origin_of

    return Sql(f"{origin_of(Table(table='.'.join(places)), address.engine, Path())[1]}.{relation}")


def _dates(engine: Engine, spec: Spec, exposures: Relation) -> tuple[datetime, datetime]:
    """The spec's first instant and the one after its last. Where it gives none, the exposures' own days."""
    declared = declared_dates(spec)
    engine.bound(exposures, *declared.start_and_stop_days)
    seen = profile(engine, exposures, declared.start, declared.stop)
    if not seen.rows:
        engine.refuse_unknown_experiment(exposures)
    seen = replace(seen, rows=[row for row in seen.rows if row.in_dates and row.arm is not None])
    if declared.start and declared.stop:
        return declared.start, declared.stop
    if (reached := reach(spec, seen)) is None:
        raise TrueliftError(f"{exposures.label} has no exposures to take the dates from. Give `start` and `end`.")
    start = declared.start or spec.first_instant(min(seen.by_day))
    return start, declared.stop or spec.instant_after(declared.day_of(reached - TICK))
