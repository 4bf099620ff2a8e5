"""Settle what each table is, and which of its columns hold the unit, the arm and the time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import get_args

from truelift.analysis.reading import proposal
from truelift.analysis.reading.proposal import TableRole
from truelift.analysis.reading.survey import Facts, Survey, survey
from truelift.console import say
from truelift.documents import Section, validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.spec import Table
from truelift.spec.load import Options
from truelift.spec.values import Names, When
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import EXPERIMENTS_LISTED
from truelift.warehouse.templates import alias
from truelift.workflows.init.questions import NONE, Questions, chosen

SPELLING_KEYS = ("encoding", "decimal", "date_order", "sheet")
_ROLES: tuple[TableRole, ...] = get_args(TableRole)
_KINDS_SEARCHED = 1000
_HOLDS = {
    "variant": "names the arm",
    "unit": "holds the unit's id",
    "time": "holds the time",
    "experiment": "names the experiment",
    "count": "says how many units each row sums up",
    "id": "holds the event's own id",
}


class InitOptions(Options):
    roles: Names = ()  # each like orders=events
    columns: Names = ()  # each like orders.unit=buyer
    max_events: str | None = None  # like orders=100


class _Dates(Section):
    start: When | None = None
    end: When | None = None
    as_of: When | None = None


@dataclass
class Part:
    """A table and its place in the experiment."""

    name: str
    role: TableRole
    survey: Survey
    columns: dict[str, Facts] = field(default_factory=dict)  # by their key in the spec
    exposure_event: str | None = None  # in a log of all events, the only kind that names the arm

    def __str__(self) -> str:
        columns = ", ".join(f"{key} {quoted(column.name)}" for key, column in self.columns.items())
        return f"{self.name}: {self.role} ({columns})"


def short_names(tables: Sequence[str], *, in_warehouse: bool) -> list[str]:
    """`orders` for data/orders.csv, orders/*.parquet or shop.orders."""
    names: list[str] = []
    for table in tables:
        stems = [table.rpartition(".")[2]] if in_warehouse else [part.split(".")[0] for part in Path(table).parts]
        stem = next(filter(None, (stem.strip('*"_- ') for stem in reversed(stems))), "table")
        names.append(unused(stem.removesuffix(" table").replace(" ", "_"), names))
    return names


def unused(name: str, taken: Sequence[str]) -> str:
    return next(free for number in count(1) if (free := name if number == 1 else f"{name}_{number}") not in taken)


class Arrangement:
    def __init__(self, engine: Engine, tables: Sequence[str], options: InitOptions) -> None:
        self._engine, self._options = engine, options
        names = short_names(tables, in_warehouse=bool(options.warehouse))
        self._roles = {chosen(name, names): chosen(role, _ROLES) for name, role in _pairs(options.roles, "--role")}
        self._named: dict[tuple[str, str], str] = {}
        for place, column in _pairs(options.columns, "--column"):
            name, _, key = place.rpartition(".")
            self._named[chosen(name, names), chosen(key, list(_HOLDS))] = column
        spelling = {key: getattr(options, key) for key in SPELLING_KEYS}
        expected = [*filter(None, [options.variant, options.unit, options.time])]
        declared = [validated(Table, {"table": table, **spelling}, "options") for table in tables]
        self.surveys = {
            name: survey(engine, alias("tl_table", index), declared[index], expected)
            for index, name in enumerate(names)
        }

    def settle(self, questions: Questions) -> list[Part]:
        """The exposures come first. A person sees the proposal whole, and is asked piece by piece if it is wrong."""
        parts = self._parts(questions.only_if_needed())
        say("\n".join(["The tables:", *(f"  {part}" for part in parts)]))
        is_right = questions.ask("Is that right?", _yes_or_no, default="yes", flag="")
        return parts if is_right else self._parts(questions)

    def one_experiment(self, exposures: Part, questions: Questions) -> tuple[str | None, Part]:
        """Its id, and the exposures as they look in its rows alone, and in a warehouse between the given dates."""
        if any(self._days(exposures)):
            exposures = self._narrowed(exposures, "tl_dated", None)
        if not (column := exposures.columns.get("experiment")):
            return self._options.id, exposures
        experiment = self._options.id
        if experiment is None:
            found = [group.label for group in exposures.survey.groups(column, limit=EXPERIMENTS_LISTED)]
            default = found[0] if len(found) == 1 else None
            experiment = questions.only_if_needed().one_of("Which experiment?", found, default=default, flag="--id")
        return experiment, self._narrowed(exposures, "tl_own", (column.name, experiment))

    def _days(self, exposures: Part) -> tuple[date | None, date | None]:
        """What a scan of a warehouse's exposures can be bounded by."""
        if not self._engine.is_remote or "time" not in exposures.columns:
            return None, None
        given = validated(_Dates, self._options.model_dump(include=set(_Dates.model_fields)), "options")
        return _day(given.start), _day(given.end or given.as_of)

    def _narrowed(self, exposures: Part, name: str, experiment: tuple[str, str] | None) -> Part:
        names = [facts.name for facts in exposures.columns.values()]
        declared, days = exposures.survey.table.declared, self._days(exposures)
        if any(days):
            declared = declared.model_copy(update={"partition": exposures.columns["time"].name})
        own = survey(self._engine, alias(name, 0), declared, names, experiment, days=days)
        columns = {key: own.named(facts.name, key) for key, facts in exposures.columns.items()}
        return replace(exposures, survey=own, columns=columns)

    def _parts(self, questions: Questions) -> list[Part]:
        exposures = self._exposures(questions)
        others = [self._joined(name, exposures, questions) for name in self.surveys if name != exposures.name]
        parts = [exposures, *others, *self._rest_of_log(exposures)]
        for role in ("exposures", "units", "spammers"):
            if len(names := [part.name for part in parts if part.role == role]) > 1:
                raise TrueliftError(
                    f"Only one table can hold the {role}, but {quoted(names[0])} and {quoted(names[1])} both seem to. "
                    "Leave one out, give several files of one table as a quoted glob, or pass --role TABLE=events."
                )
        return parts

    def _exposures(self, questions: Questions) -> Part:
        names = sorted(self.surveys, key=self._exposures_first)
        name = names[0]
        if len(names) > 1 and name not in self._roles:
            name = questions.one_of("Which table says who was in which arm?", names, default=name, flag="--role")
        table, others = self.surveys[name], [self.surveys[other] for other in names if other != name]
        part = Part(name, "exposures", table)
        self._assign(part, "variant", proposal.arms(table), questions, needed=True)
        units = [] if self._options.count else proposal.units(table, others)
        self._assign(part, "unit", units, questions, needed=bool(others))
        self._assign(part, "time", proposal.times(table, part.role), questions)
        self._assign(part, "experiment", proposal.experiments(table), questions)
        if "unit" not in part.columns:
            self._assign(part, "count", proposal.counts(table), questions)
        return part

    def _rest_of_log(self, exposures: Part) -> list[Part]:
        """Where one kind of event names the arm, as in an analytics tool's export, the other kinds are outcomes."""
        table, columns = exposures.survey, exposures.columns
        kind = next(iter(proposal.kinds_of_event(table)), None)
        if kind is None or "unit" not in columns or columns["variant"].filled == table.rows:
            return []
        marks = [columns[key] for key in ("variant", "experiment") if key in columns]
        groups = table.groups(kind, marks, limit=_KINDS_SEARCHED, whole=False)
        marked = [group.label for group in groups if any(group.filled.values())]
        if len(marked) != 1 or len(groups) == 1:
            return []
        exposures.exposure_event = marked[0]
        shared: dict[str, Facts] = {key: columns[key] for key in ("unit", "time") if key in columns}
        events = replace(exposures, role="events", columns=shared)
        for column in self._event_ids(events):
            events.columns["id"] = column
        return [events]

    def _exposures_first(self, name: str) -> tuple[bool, ...]:
        table, role, variant = self.surveys[name], self._roles.get(name), self._options.variant
        lacks_variant = bool(variant and not table.table.find(variant))
        return role != "exposures", role is not None, lacks_variant, *proposal.exposures_first(name, table)

    def _joined(self, name: str, exposures: Part, questions: Questions) -> Part:
        table, unit = self.surveys[name], exposures.columns["unit"].name
        answer = self._roles.get(name)
        if answer is None:
            is_twin = [c.name for c in table.columns] == [c.name for c in exposures.survey.columns]
            likely = "exposures" if is_twin and questions.takes_defaults else proposal.role_of(name, table, unit)
            answer = questions.one_of(f"What does {name} hold?", _ROLES, default=likely, flag="--role")
        part = Part(name, next(role for role in _ROLES if role == answer), table)
        self._assign(part, "unit", proposal.joining(table, part.role, unit), questions, needed=True)
        if part.role == "events":
            self._assign(part, "time", proposal.times(table, part.role), questions)
            self._assign(part, "id", self._event_ids(part), questions)
        return part

    @staticmethod
    def _event_ids(part: Part) -> list[Facts]:
        """An id whose rows differ, like an order's with its lines, would merge events that are not repeats."""
        table, taken = part.survey, list(part.columns.values())
        ids = [column for column in proposal.event_ids(part.name, table) if column not in taken]
        times = proposal.times(table, "events")
        rest = [column for column in table.columns if column not in (*ids[:1], *times)]
        return ids[:1] if ids and not table.varies_within(ids[0], rest) else []

    def _assign(self, part: Part, key: str, likely: list[Facts], questions: Questions, *, needed: bool = False) -> None:
        has_flag = part.role == "exposures" and key != "experiment"
        given = self._named.get((part.name, key)) or (getattr(self._options, key) if has_flag else None)

        def read(answer: str) -> Facts | None:
            if answer.lower() == NONE and not needed and not part.survey.table.find(answer):
                return None
            return part.survey.named(answer, f"the {key}")

        free = [column.name for column in likely if column not in part.columns.values()]
        default = free[0] if free else None if needed else NONE
        question = f"Which column of {part.name} {_HOLDS[key]}?"
        if default is None:
            question += " " + suggestion("", [column.name for column in part.survey.columns])
        flag = f"--{key} COL" if has_flag else f"--column {part.name}.{key}=COL"
        if column := read(given) if given else questions.ask(question, read, default=default, flag=flag):
            part.columns[key] = column


def _day(when: date | None) -> date | None:
    return when.date() if isinstance(when, datetime) else when


def _pairs(texts: Sequence[str], flag: str) -> list[tuple[str, str]]:
    for text in texts:
        if "=" not in text:
            raise TrueliftError(f"Write {flag} like {'orders=events' if flag == '--role' else 'orders.unit=buyer'}.")
    return [(name, value) for name, _, value in (text.partition("=") for text in texts)]


def _yes_or_no(answer: str) -> bool:
    return chosen({"y": "yes", "n": "no"}.get(answer.lower(), answer), ("yes", "no")) == "yes"
