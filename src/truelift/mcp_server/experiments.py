"""Tools that analyze and plan experiments."""

from typing import Annotated, Any, Literal

from pydantic import Field

from truelift.errors import TrueliftError
from truelift.files import expanded, until_changed
from truelift.mcp_server.serving import Answer, Effect, given, page
from truelift.results import Results, results_file

Tables = Annotated[list[str], Field(min_length=1, description="Files, globs, or tables of `options.warehouse`.")]
Source = Annotated[str, Field(description="A spec (.yaml), or one table with one row a unit.")]
Readout = Annotated[str, Field(description="The folder that holds results.json.")]
Commentary = Annotated[str, Field(min_length=1, max_length=100_000, description="Markdown.")]
Window = Annotated[str | None, Field(description="How long after exposure events count: 7d, 24h, or none.")]
Spammers = Literal["keep", "cap", "exclude"] | None
Segments = Annotated[list[str] | None, Field(description="Columns to break the results down by. [] for none.")]
Offset = Annotated[int, Field(ge=0, description="The `next_offset` of the last answer.")]
Options = Annotated[
    dict[str, Any] | None,
    Field(
        description="Other flags of the command: id, control, variant, unit, time, warehouse, split (A=90,B=10), start,"
        " end, as_of, timezone, missing (zero or drop), spammer_column, cluster, alpha; and as lists metrics, primary,"
        " guardrails, lower_is_better."
    ),
]
InitOptions = Annotated[
    dict[str, Any] | None,
    Field(
        description="As `options` of analyze, and to correct the engine's reading: roles (['orders=events']), columns"
        " (['orders.unit=buyer']), max_events ('orders=100', which marks spammers)."
    ),
]


def look_at_tables(tables: Tables, options: InitOptions = None) -> Answer:
    """Before a spec exists: each table's columns and likely role, the arms, and the metrics, segments and bot flags on
    offer. Counts and names only, never rows."""
    from truelift.workflows.look import look_at_tables

    return look_at_tables(tables, options or {})


def look_at_spec(spec: str, options: Options = None) -> Answer:
    """What a spec settles about window, spammers and segments, which of them are `unanswered`, and the columns that
    could answer them."""
    from truelift.workflows.look import look_at_spec

    return look_at_spec(expanded(spec), options or {})


def write_spec(
    tables: Tables,
    out: str = "experiment.yaml",
    window: Window = None,
    spammers: Spammers = None,
    segments: Segments = None,
    options: InitOptions = None,
) -> Answer:
    """Write a spec from the tables and the user's answers. It is tried first, and never replaces a file."""
    from truelift.workflows.init import init

    if expanded(out).exists():  # the command's message offers --force, which this tool lacks on purpose
        raise TrueliftError(f"{out} already exists. Use it, or name another file as `out`.")
    answers = (options or {}) | given(window=window, spammers=spammers, segments=segments)
    init(tables, expanded(out), answers, force=False, prompt=None)
    return {"spec": out}


def analyze(
    source: Source,
    out: Annotated[str | None, Field(description="Default: readouts/ID.")] = None,
    window: Window = None,
    spammers: Spammers = None,
    segments: Segments = None,
    options: Options = None,
) -> Answer:
    """Analyze an experiment. Writes results.json, report.html and notebook.py, and answers with the decisions and the
    health checks that need attention. Get the figures from read_results."""
    from truelift.report import digest
    from truelift.workflows import analyze as workflow

    subject = workflow.subject_of(source, (options or {}) | given(window=window, spammers=spammers, segments=segments))
    results = workflow.compute(subject)
    folder = expanded(out) if out else workflow.default_folder(results.id)
    written = workflow.save(results, subject, folder, report=True)
    return {"readout": folder, "written": written} | digest.overview(results)


def read_results(
    readout: Readout,
    part: Literal["overview", "comparisons", "segments", "checks", "metrics"] = "comparisons",
    metric: Annotated[str | None, Field(description="Keep only this metric's rows.")] = None,
    offset: Offset = 0,
) -> Answer:
    """One part of an analysis, with every figure already written as it should be quoted."""
    from truelift.report import digest

    results = _results_in(readout)
    if part == "overview":
        return digest.overview(results)
    rows, more = page(digest.rows(results, part, metric), offset)
    return {part: rows} | more | digest.how_to_read(results, part)


def check_commentary(readout: Readout, text: Commentary) -> Answer:
    """Hold a text to the five rules of `truelift check`. Nothing is written."""
    from truelift.claims.strict.rules import check_commentary
    from truelift.report import digest

    return digest.faults(check_commentary(text, _results_in(readout)))


def add_commentary(readout: Readout, text: Commentary) -> Answer:
    """Put commentary into the report and the notebook, if it passes `truelift check`. Else `problems` says why not."""
    from truelift.report import digest
    from truelift.workflows.report import Refused, redraw

    try:
        _, written = redraw(expanded(readout), commentary=text)
    except Refused as refusal:
        return {"accepted": False} | digest.faults(refusal.checked)
    return {"accepted": True, "written": written}


def power(
    source: Annotated[
        str | None, Field(description="A spec or table to measure. Else give rate, or mean and sd.")
    ] = None,
    rate: Annotated[float | None, Field(description="A proportion in control, such as 0.05.")] = None,
    mean: float | None = None,
    sd: float | None = None,
    lift: Annotated[str | None, Field(description="The relative effect to find, such as 5%.")] = None,
    units: Annotated[int | None, Field(description="In all arms together.")] = None,
    days: int | None = None,
    options: Annotated[
        dict[str, Any] | None, Field(description="diff, power, units_per_day, arms, split, and those of analyze.")
    ] = None,
) -> Answer:
    """Plan an experiment: an effect gives the sample size, a size gives the detectable effect, both give the power."""
    from truelift.workflows.power import power

    sheet = power(source, **(options or {}) | given(rate=rate, mean=mean, sd=sd, lift=lift, units=units, days=days))
    return {"headline": sheet.headline(), "rows": sheet.table(), "notes": sheet.notes}


_load_results = until_changed(Results.load)  # wide ones take seconds, and are read a page at a time


def _results_in(readout: str) -> Results:
    return _load_results(results_file(expanded(readout)))


TOOLS = (
    (look_at_tables, Effect.READS),
    (look_at_spec, Effect.READS),
    (write_spec, Effect.WRITES),
    (analyze, Effect.WRITES),
    (read_results, Effect.READS),
    (check_commentary, Effect.READS),
    (add_commentary, Effect.WRITES),
    (power, Effect.READS),
)
