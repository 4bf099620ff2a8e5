"""What an interviewer needs to know before asking: names and counts, never rows."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from truelift.analysis.reading import proposal
from truelift.analysis.reading.survey import Facts, Survey, survey
from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.spec.load import Options, is_spec_file, spec_from_file, with_parents
from truelift.spec.model import MAX_ARMS
from truelift.spec.values import spell_duration
from truelift.warehouse.connect import connect
from truelift.warehouse.templates import alias
from truelift.workflows.init import connect_without_spec
from truelift.workflows.init.metrics import offer_of
from truelift.workflows.init.questions import Questions
from truelift.workflows.init.tables import Arrangement, InitOptions

Entry = dict[str, Any]


def look_at_tables(tables: Sequence[str], options: dict[str, object]) -> Entry:
    """The columns, and what `init` would make of them. Where it can't tell, `undecided` has its question."""
    given = validated(InitOptions, options, "options")
    with connect_without_spec(given) as engine:
        arrangement = Arrangement(engine, list(dict.fromkeys(tables)), given)
        seen = {"tables": {name: _described(table) for name, table in arrangement.surveys.items()}}
        try:
            return seen | _proposed(arrangement)
        except TrueliftError as error:
            return seen | {"undecided": str(error)}


def look_at_spec(path: Path, options: dict[str, object]) -> Entry:
    """Which of the three usual questions a spec leaves open, and the columns that could answer them."""
    if not is_spec_file(path):
        raise TrueliftError(f"{path} is not a spec, whose name ends in .yaml. Look at it as a table.")
    given = validated(Options, options, "options")
    spec, written = spec_from_file(path, given), with_parents(path, given)
    said = {key for key, value in (written | options).items() if value is not None}  # `window: none` is an answer
    timed = [metric for metric in spec.metrics.values() if metric.source and spec.sources[metric.source].time]
    is_open = {
        "window": "window" not in said and any(metric.window is None for metric in timed),
        "spammers": "spammers" not in said and not spec.exposures.count,
        "segments": "segments" not in said,
    }
    seen = {
        "id": spec.id,
        "control": spec.control,
        "metrics": list(spec.metrics),
        "window": spell_duration(spec.window) if spec.window else None,
        "spammers": spec.spammers.action if spec.spammers else None,
        "segments": spec.segments,
        "unanswered": [question for question in is_open if is_open[question]],
    }
    if not (is_open["spammers"] or is_open["segments"]):
        return seen
    exposures = spec.exposures
    roles = {exposures.unit, exposures.variant, exposures.time, exposures.experiment}
    with connect(spec, path.parent) as engine:
        declared = enumerate(filter(None, [exposures, spec.units]))
        holders = [survey(engine, alias("tl_table", index), table, [], folder=path.parent) for index, table in declared]
    return seen | _attributes(holders, [c for table in holders for c in table.columns if c.name in roles])


def _described(table: Survey) -> Entry:
    columns = {
        column.name: f"{_kind(column)}, {column.distinct:,} distinct, {table.rows - column.filled:,} empty"
        for column in table.columns
    }
    return {"rows_looked_at": table.rows, "columns": columns}


def _kind(column: Facts) -> str:
    if column.is_flag:
        return "true/false"
    return "time" if 0 < column.dated == column.filled else "number" if column.holds_numbers else column.family


def _proposed(arrangement: Arrangement) -> Entry:
    defaults = Questions(None)
    exposures, *others = arrangement.settle(defaults)
    experiment, exposures = arrangement.one_experiment(exposures, defaults)
    parts = [exposures, *others]
    arms = exposures.survey.groups(exposures.columns["variant"], limit=MAX_ARMS + 1)
    if len(arms) > MAX_ARMS:  # listing them could be listing people
        raise TrueliftError(f"The arm's column has more than {MAX_ARMS} values. Name the right one with --variant COL.")
    offer = offer_of(parts, experiment, [])
    holders = [part.survey for part in parts if part.role in ("exposures", "units")]
    return {
        "rows_in_arms": {arm.label: arm.rows for arm in arms},
        "metrics": offer.metrics,
        "default_metrics": offer.likely or list(offer.metrics),
        "takes_a_window": any("time" in events.part.columns for events in offer.sources.values()),
    } | _attributes(holders, [column for part in parts for column in part.columns.values()])


def _attributes(holders: Sequence[Survey], taken: Sequence[Facts]) -> Entry:
    segments = [column for table in holders for column in proposal.segments(table, taken)]
    return {
        "segment_columns": _names(segments),
        "viewport_columns": _names(proposal.viewports(segments)),
        "spammer_columns": _names(column for table in holders for column in proposal.bot_flags(table)),
    }


def _names(columns: Iterable[Facts]) -> list[str]:
    return list(dict.fromkeys(column.name for column in columns))
