"""Rows that repeat a unit or an event."""

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.reading.inputs import LIKELY_UNIT
from truelift.analysis.reading.profiles import Copies
from truelift.analysis.study import Study
from truelift.outcome import Outcome, skipped

_FIRST_ROWS = 20_000
_MOST_KINDS = 50  # a column such as `visitor` with no more values than this holds kinds of people
_FEWEST_COPIES, _LEAST_SHARE, _TIMES_CHANCE = 10, 0.01, 3


def check(evidence: Evidence) -> Outcome:
    study, cells = evidence.study, evidence.cells
    if not study.spec.exposures.unit:
        hint = f" If {study.inputs.id_like[0]} names the unit, pass it as --unit." if study.inputs.id_like else ""
        if repeats := _repeats_of_likely_unit(study):
            column = study.inputs.likely_unit
            message = (
                f"Each row counts as a unit, but {column} repeats, so the intervals may be too narrow. "
                f"If {column} was randomised, pass it as --unit, or as --cluster to keep every row."
            )
            return Outcome("warn", message, {"repeats_in_first_rows": repeats})
        return skipped(f"No unit column was named, so each row counts as a unit, even if it repeats.{hint}")
    repeats, disagreeing = cells.total("repeats"), cells.total("disagrees")
    events = {name: cells.total(f"repeats_{source.table.name}") for name, source in study.sources.items()}
    problems = [f"{name} has {wording.plural(n, 'repeated event')}, counted once." for name, n in events.items() if n]
    copied = {name: found for name, found in study.copies.items() if _is_beyond_chance(found)}
    problems += [_describe(name, found) for name, found in copied.items()]
    if disagreeing:
        units = wording.plural(disagreeing, "unit")
        problems.append(f"The units table has rows that disagree for {units}; those values count as empty.")
    remarks: list[str] = []
    if repeats:  # a log of exposures is expected to repeat its units; a table of units is not
        (remarks if study.exposures.is_timed else problems).append(
            f"Each unit counts once, from its first row ({wording.plural(repeats, 'repeated row')})."
        )
    if unkeyed := [name for name, source in study.spec.used_sources.items() if not (source.id or name in copied)]:
        remarks.append(f"Repeated events in {wording.joined(unkeyed)} can go unseen without an `id`.")
    values = {"exposure_rows": repeats, "events": events, "units_table": disagreeing}
    values |= {"copies_in_first_rows": {name: found.at_once for name, found in copied.items()}} if copied else {}
    lead = [] if problems or repeats else ["No repeats were found."]
    return Outcome("warn" if problems else "pass", " ".join(lead + problems + remarks), values)


def _is_beyond_chance(copies: Copies) -> bool:
    return copies.at_once >= max(_FEWEST_COPIES, _LEAST_SHARE * copies.seen, _TIMES_CHANCE * copies.next_nearest)


def _describe(name: str, copies: Copies) -> str:
    return (
        f"Of the first {copies.seen:,} rows of {name}, {wording.percent(copies.at_once / copies.seen)} have the unit, "
        "time and metric values of another, and all of them count. Give the source an `id`, so that only true "
        "repeats count once."
    )


def _repeats_of_likely_unit(study: Study) -> int:
    table = study.inputs.exposures
    if LIKELY_UNIT not in table.columns:
        return 0
    sql = study.engine.render("likely_unit", relation=table.name, key=LIKELY_UNIT, limit=_FIRST_ROWS)
    filled, distinct = study.engine.rows(f"Looking for repeated ids in {table.label}", sql)[0]
    is_id = study.inputs.likely_unit in study.inputs.id_like or distinct > _MOST_KINDS
    return int(filled - distinct) if is_id else 0
