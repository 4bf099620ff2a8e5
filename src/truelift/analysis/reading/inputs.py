"""Open a spec's tables, check every column name against them, and only then read any rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from truelift.documents import validated
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.spec import Spec, Units
from truelift.spec.tables import NO_ARMS
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Column, Kind, Lookalike, OpenTable, Relation, RowFilter, Rows, Wanted
from truelift.warehouse.templates import Sql, alias, literal

UNIT, ARM, EVENT_ID, CLUSTER, SPAM_FLAG = map(Sql, ("unit", "arm", "id", "cluster", "spam_flag"))
_TIME, LIKELY_UNIT = Sql("ts"), Sql("likely_unit")
_PEOPLE = "user|customer|visitor|player|member|unit|client|account|anonymous|distinct|device|cookie|subject|participant"
_NAMED_LIKE_A_PERSON = re.compile(rf"(?i)(.*[\W_])?({_PEOPLE})[\W_]?(pseudo[\W_]?)?(uu|u)?id|uid|user|unit")
# These may as well hold a flag or a kind of person, so only the values can tell.
_MAY_NAME_A_PERSON = re.compile(rf"(?i)customer|visitor|player|member|(({_PEOPLE})[\W_]?)?e-?mail([\W_]?address)?")
NAMED_LIKE_AN_ID = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid|userid)|user|unit)|.*[a-z]I[dD]|Unnamed: 0|__index.*__")


@dataclass(frozen=True)
class Inputs:
    spec: Spec  # with the metrics that `all_columns` found
    exposures: Relation
    units: Relation | None
    spammer_ids: Relation | None
    sources: dict[str, Relation]
    numbers: dict[tuple[str | None, str], Sql]  # (source, the user's column) -> our name for it
    segment_columns: list[str]
    id_like: list[str]  # columns that may name the unit, when none was declared
    likely_unit: str | None  # the column that is read as LIKELY_UNIT
    lookalikes: dict[str, Lookalike]  # passed over in the search for metrics

    @property
    def joined(self) -> list[Relation]:
        """The tables that are joined to the exposures."""
        return [*filter(None, [self.units, self.spammer_ids]), *self.sources.values()]


@dataclass
class _Request:
    table: OpenTable
    only: RowFilter
    wanted: list[Wanted] = field(default_factory=list)

    def add(self, name: Sql, column: str | None, kind: Kind, role: str) -> None:
        if column is not None:
            self.wanted.append(Wanted(name, self.table.require(column, role), kind))

    def read(self, engine: Engine, watched: Sequence[Wanted] = (), maybe_metrics: Sequence[Column] = ()) -> Rows:
        columns = [*self.columns, *maybe_metrics, *(want.column for want in watched)]
        others = {want.column for want in (*self.wanted, *watched) if want.kind != "number"}
        return engine.read(self.table, columns, self.only, [column for column in columns if column not in others])

    @property
    def columns(self) -> list[Column]:
        return [want.column for want in self.wanted if want.kind != "constant"]

    @property
    def spare_columns(self) -> list[Column]:
        taken = [*self.columns, *self.only.columns, self.only.partition]
        return [column for column in self.table.columns if column.name and column not in taken]


def read_inputs(engine: Engine, spec: Spec, folder: Path, frame: object = None) -> Inputs:
    return _Reading(engine, spec, folder, frame).inputs()


class _Reading:
    def __init__(self, engine: Engine, spec: Spec, folder: Path, frame: object) -> None:
        self._engine, self._spec, self._folder = engine, spec, folder
        self._numbers: dict[tuple[str | None, str], Sql] = {}
        self._lookalikes: dict[str, Lookalike] = {}
        self._exposures = self._open_exposures(frame)
        units, ids = spec.units, spec.spammers.ids if spec.spammers else None
        self._units = self._open_joined(Sql("tl_units"), units, self._attribute_names()) if units else None
        self._spammer_ids = self._open_joined(Sql("tl_spammers"), ids, []) if ids else None
        self._sources = {name: self._open_source(index, name) for index, name in enumerate(spec.used_sources)}
        self._ask_for_attributes()

    def inputs(self) -> Inputs:
        spec, exposures = self._spec, self._exposures
        others = [request for request in (self._units, self._spammer_ids, *self._sources.values()) if request]
        self._unify_ids([exposures, *others])
        discovers = spec.all_columns or not spec.metrics
        id_like = [c.name for c in exposures.spare_columns if NAMED_LIKE_AN_ID.fullmatch(c.name)]
        id_like.sort(key=lambda name: not _NAMED_LIKE_A_PERSON.fullmatch(name))
        watched = self._likely_unit(id_like)
        rows = exposures.read(self._engine, watched, exposures.spare_columns if discovers else [])
        if discovers:
            spec = self._with_column_metrics(rows, id_like)
        relations = {exposures.table.name: rows.relation(exposures.wanted + watched)}
        for request in others:
            relations[request.table.name] = request.read(self._engine).relation(request.wanted)
        spare = [*exposures.spare_columns, *(self._units.spare_columns if self._units else [])]
        return Inputs(
            spec=spec,
            exposures=relations[exposures.table.name],
            units=relations[self._units.table.name] if self._units else None,
            spammer_ids=relations[self._spammer_ids.table.name] if self._spammer_ids else None,
            sources={name: relations[request.table.name] for name, request in self._sources.items()},
            numbers=self._numbers,
            segment_columns=list(dict.fromkeys([*spec.segments, *(column.name for column in spare)])),
            id_like=[] if spec.exposures.unit else id_like,
            likely_unit=watched[0].column.name if watched else None,
            lookalikes=self._lookalikes,
        )

    def _likely_unit(self, id_like: list[str]) -> list[Wanted]:
        """With no unit declared, a column that sounds like one is read only to see whether it repeats."""
        spec, spare = self._spec, self._exposures.spare_columns
        if spec.exposures.unit or spec.exposures.count or spec.cluster:
            return []
        people = [column for column in spare if column.name in id_like and _NAMED_LIKE_A_PERSON.fullmatch(column.name)]
        people += [c for c in spare if c.family in ("text", "integer") and _MAY_NAME_A_PERSON.fullmatch(c.name)]
        return [Wanted(LIKELY_UNIT, column, "id" if column.family == "integer" else "label") for column in people[:1]]

    def _attribute_names(self) -> list[str]:
        spec = self._spec
        numbers = [name for source, name, _ in self._number_columns() if source is None]
        return [
            *spec.segments,
            *numbers,
            *filter(None, [spec.cluster, spec.spammers.column if spec.spammers else None]),
        ]

    def _number_columns(self) -> list[tuple[str | None, str, str]]:
        """Each as its source, its name and its role."""
        count = self._spec.exposures.count
        columns: list[tuple[str | None, str, str]] = [(None, count, "`count`")] if count else []
        for name, metric in self._spec.metrics.items():
            for source, key in ((metric.source, "value"), (None, "pre"), (None, "sd")):
                if column := getattr(metric, key):
                    columns.append((source, column, f"`{key}` of the metric {quoted(name)}"))
        return columns

    def _open_exposures(self, frame: object) -> _Request:
        declared, name = self._spec.exposures, Sql("tl_exposures")
        variant = None if declared.variant == NO_ARMS else declared.variant
        if frame is None:
            roles = [variant, declared.unit, declared.time, declared.experiment]
            expected = [*filter(None, roles), *([] if self._spec.units else self._attribute_names())]
            table = self._engine.open(name, declared, self._folder, expected)
        else:
            table = self._engine.open_frame(name, declared, frame)
        experiment = declared.experiment and (
            table.require(declared.experiment, "`experiment`"),
            self._spec.id,
        )
        request = _Request(table, RowFilter(table, self._folder, self._engine.dialect, experiment or None))
        request.add(ARM, variant, "label", "the variant")
        if variant is None:
            request.wanted.append(Wanted(ARM, Column(NO_ARMS, "text", literal(self._spec.control)), "constant"))
        request.add(UNIT, declared.unit, "id", "the unit")
        request.add(_TIME, declared.time, "time", "the time")
        return request

    def _open_joined(self, name: Sql, declared: Units, expected: list[str]) -> _Request:
        table = self._engine.open(name, declared, self._folder, [declared.unit, *expected])
        request = _Request(table, RowFilter(table, self._folder, self._engine.dialect))
        request.add(UNIT, declared.unit, "id", "the unit")
        return request

    def _open_source(self, index: int, name: str) -> _Request:
        declared = self._spec.sources[name]
        values = [column for source, column, _ in self._number_columns() if source == name]
        expected = [*filter(None, [declared.time, declared.id]), *values]
        request = self._open_joined(alias("tl_source", index), declared, expected)
        request.add(_TIME, declared.time, "time", "the time")
        request.add(EVENT_ID, declared.id, "id", "the event's id")
        return request

    def _ask_for_attributes(self) -> None:
        spec = self._spec
        for index, segment in enumerate(spec.segments):
            for request in self._holders(segment, "a segment"):
                request.add(alias("segment", index), segment, "label", "a segment")
        if spec.cluster:
            self._holders(spec.cluster, "the cluster")[0].add(CLUSTER, spec.cluster, "id", "")
        if spec.spammers and (flag := spec.spammers.column):
            self._holders(flag, "the spammer flag")[0].add(SPAM_FLAG, flag, "number", "")
        for source, column, role in self._number_columns():
            self._ask_for_number(
                self._sources[source] if source else self._holders(column, role)[0], source, column, role
            )

    def _ask_for_number(self, request: _Request, source: str | None, column: str, role: str) -> None:
        if (source, column) not in self._numbers:
            self._numbers[source, column] = alias("value", len(self._numbers))
            request.add(self._numbers[source, column], column, "number", role)

    def _holders(self, column: str, role: str) -> list[_Request]:
        """Those of the exposures and the units table that have the column."""
        requests = [self._exposures, *filter(None, [self._units])]
        if holders := [request for request in requests if request.table.find(column)]:
            return holders
        known = dict.fromkeys(c.name for request in requests for c in request.table.candidates(column) if c.name)
        tables = " or ".join(request.table.label for request in requests)
        raise TrueliftError(f"There is no column {quoted(column)} ({role}) in {tables}. {suggestion(column, known)}")

    @staticmethod
    def _unify_ids(requests: list[_Request]) -> None:
        """Ids are text. They stay integers, which join faster, only where every table stores them so."""
        units = [want for request in requests for want in request.wanted if want.name == UNIT]
        if all(want.column.family == "integer" for want in units):
            return
        for request in requests:
            request.wanted = [Wanted(UNIT, w.column, "text_id") if w.name == UNIT else w for w in request.wanted]

    def _with_column_metrics(self, rows: Rows, id_like: list[str]) -> Spec:
        request, document = self._exposures, self._spec.as_document()
        spare = [column for column in request.spare_columns if column.name not in id_like]
        for column in spare:
            if column.name in document["metrics"]:
                continue
            if lookalike := rows.lookalike(column):
                self._lookalikes[column.name] = lookalike
            elif rows.holds_numbers(column):
                document["metrics"][column.name] = {"value": column.name}
                self._ask_for_number(request, None, column.name, "a metric")
        if not document["metrics"]:
            others = f" Its other columns are {listing(c.name for c in spare)}." if spare else ""
            others += "".join(f" {quoted(name)} looks like {held}." for name, held in self._lookalikes.items())
            raise TrueliftError(
                f"{request.table.label} has no rows with a number or true/false column to use as a metric.{others} "
                "Name one with --metric, or declare `metrics` in a spec."
            )
        return validated(Spec, document | {"all_columns": False}, request.table.label)
