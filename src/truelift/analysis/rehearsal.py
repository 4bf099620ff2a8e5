"""The SQL that an analysis would run, with stand-ins for what its first queries would find."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from truelift.analysis.measuring import ranks
from truelift.analysis.measuring.cells import moments_statement
from truelift.analysis.measuring.plan import Plan
from truelift.analysis.reading.first_look import first_look
from truelift.analysis.reading.inputs import ARM, read_inputs
from truelift.analysis.reading.profiles import DayRow, Profile, profile
from truelift.analysis.reading.timeline import TICK, declared_dates
from truelift.analysis.study import study_from
from truelift.results import Record, Statement
from truelift.spec import Spec
from truelift.warehouse.connect import connect
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Relation

_ASSUMED_LENGTH = timedelta(days=14)
_ARM, _SEGMENT = "<treatment>", "<value>"


class Rehearsal(Record):
    notes: list[str]
    ran: list[Statement]  # to learn the tables' columns
    would_run: list[Statement]

    @property
    def script(self) -> str:
        blocks = ["\n".join(map(_comment, self.notes))]
        blocks += [f"{_comment(f'{step.purpose} (ran)')}\n{step.sql};" for step in self.ran]
        return "\n\n".join(blocks + [f"{_comment(step.purpose)}\n{step.sql};" for step in self.would_run])


def rehearse_analysis(spec: Spec, folder: Path, frame: object = None) -> Rehearsal:
    with connect(spec, folder) as engine:
        inputs = read_inputs(engine, spec, folder, frame)
        ran, engine.only_rehearses = len(engine.statements), True
        study = study_from(engine, inputs, first_look(engine, inputs, _StandIns(inputs.spec).profile))
        plan = Plan(replace(study, segments=[replace(segment, values=(_SEGMENT,)) for segment in study.segments]))
        engine.run(*moments_statement(engine, plan, {}))
        for _, sql in ranks.rank_statements(engine, plan):
            engine.run(ranks.PURPOSE, sql)
    steps = [Statement(purpose=purpose, sql=sql) for purpose, sql in engine.statements]
    return Rehearsal(notes=_notes(inputs.spec), ran=steps[:ran], would_run=steps[ran:])


class _StandIns:
    """Tables with rows for every arm on every day that the spec allows."""

    def __init__(self, spec: Spec) -> None:
        self._spec, declared = spec, declared_dates(spec)
        self._arms = list(dict.fromkeys(arm for period in spec.split for arm in period.split)) or [spec.control, _ARM]
        today = datetime.now(UTC).date()
        first, stop = declared.start_and_stop_days
        self._first = first or min(stop or today, today) - _ASSUMED_LENGTH
        self._last = declared.last_day or max(today, self._first)

    def profile(
        self, engine: Engine, table: Relation, start: datetime | None = None, stop: datetime | None = None
    ) -> Profile:
        found = profile(engine, table, start, stop)
        rows = [self._row(day, stop) for day in self._days] if found.is_timed else [DayRow(2)]
        arms = self._arms if ARM in table.columns else [None]
        return replace(found, rows=[row._replace(arm=arm) for row in rows for arm in arms])

    @property
    def _days(self) -> list[date]:
        return [self._first + timedelta(days=offset) for offset in range((self._last - self._first).days + 1)]

    def _row(self, day: date, stop: datetime | None) -> DayRow:
        in_dates = stop is None or self._spec.first_instant(day) < stop
        return DayRow(2, day=day, in_dates=in_dates, latest=self._spec.instant_after(day) - TICK)


def _notes(spec: Spec) -> list[str]:
    stand_ins = {
        f"'{_ARM}' for the other arms": not spec.split,
        f"'{_SEGMENT}' for each segment's values": spec.segments,
        "a start 14 days before the end": spec.exposures.time and not declared_dates(spec).start,
        "today for the data's last day": spec.exposures.time and not spec.as_of,
    }
    assumed = "; ".join(what for what, is_assumed in stand_ins.items() if is_assumed)
    return [
        "A dry run. Only the statements marked (ran) were run.",
        *([f"Stand-ins for what the data would say: {assumed}."] if assumed else []),
        "What a real run finds can shorten a statement, or add one for spammers, outliers or very large means.",
    ]


def _comment(text: str) -> str:
    """On one line, so that a table's name cannot end the comment."""
    return "-- " + " ".join(text.split())
