"""For a table given without its arm column or its control: say what the table offers."""

from contextlib import suppress
from pathlib import Path

from truelift.analysis.reading import proposal
from truelift.analysis.reading.survey import survey
from truelift.errors import TrueliftError, listing, quoted
from truelift.spec.load import Options, spec_from_table
from truelift.warehouse.connect import connect
from truelift.warehouse.templates import Sql

_MOST_ARMS_LISTED = 10


def choices_in(table: str, given: Options) -> str:
    """A sentence to follow the refusal, or nothing if the table cannot be looked at."""
    stand_ins = {"variant": given.variant or "unknown", "control": given.control or "unknown"}
    with suppress(TrueliftError):
        spec = spec_from_table(table, given.model_copy(update=stand_ins))
        with connect(spec, Path()) as engine:
            found = survey(engine, Sql("tl_table"), spec.exposures, [*filter(None, [given.variant])])
            likely = [found.named(given.variant, "the variant")] if given.variant else proposal.arms(found)
            if likely and likely[0].distinct <= _MOST_ARMS_LISTED:
                arms = sorted(group.label for group in found.groups(likely[0], limit=_MOST_ARMS_LISTED))
                advice = "" if given.variant or given.control else " Name the control too, with --control NAME."
                return f" The column {quoted(likely[0].name)} holds {listing(arms)}.{advice}"
            return f" The columns are {listing(column.name for column in found.columns)}."
    return ""
