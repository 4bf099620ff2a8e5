"""`truelift analyze`, `report` and `demo`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from truelift import console
from truelift.cli.options import AsJson, flag, with_experiment_flags
from truelift.errors import TrueliftError

if TYPE_CHECKING:
    from truelift.results import Results


@with_experiment_flags
def analyze(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="SPEC_OR_TABLE", help="A spec (.yaml), or a table with --variant and --control.")
    ],
    *,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: readouts/<id>.")] = None,
    as_json: AsJson = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Write only results.json.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the SQL in place of running it.")] = False,
    options: dict[str, object],
) -> None:
    """Turn an experiment's logs into a decision and a report. Flags replace what a spec says."""
    if context.args:
        command = shlex.join(["truelift", "init", source, *context.args])
        raise TrueliftError(
            f"analyze takes one spec or one table. To join several tables, first run: {command}\n"
            "For files that are parts of one table, pass their folder, or a pattern in quotes."
        )
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on cores that the queries need
    from truelift.workflows import analyze as workflow

    subject = workflow.subject_of(source, options)
    if dry_run:
        rehearsal = workflow.rehearse(subject)
        console.emit_json(rehearsal.model_dump_json(indent=1)) if as_json else console.emit(rehearsal.script)
        return
    needed_next = {"truelift.report.terminal": not as_json, "truelift.workflows.report": not no_report}
    results = workflow.compute(subject, *(module for module, is_needed in needed_next.items() if is_needed))
    folder = out or workflow.default_folder(results.id)
    written = workflow.save(results, subject, folder, report=not no_report)
    _print(results, written, as_json=as_json)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds a results.json.")],
    alpha: Annotated[str | None, flag("alpha")] = None,
    correction: Annotated[str | None, flag("correction")] = None,
    margin: Annotated[
        list[str] | None, typer.Option(metavar="METRIC=5%", help="The harm to rule out in a guardrail. Repeatable.")
    ] = None,
    commentary: Annotated[
        Path | None, typer.Option(metavar="TEXT.md", help="Your text to add. Exit 1 if it fails `truelift check`.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw the report and the notebook again from results.json. Other thresholds rewrite that file too."""
    from truelift.claims.documents.files import read_document
    from truelift.workflows.report import Refused, redraw

    margins = {metric: share for metric, _, share in (text.rpartition("=") for text in margin or ())}
    given = {"alpha": alpha, "correction": correction, "margins": margins}
    thresholds = {name: value for name, value in given.items() if value}
    try:
        results, written = redraw(
            folder, commentary=read_document(commentary).text if commentary else None, **thresholds
        )
    except Refused as refusal:
        console.emit_json(refusal.checked.to_json()) if as_json else console.print_text(str(refusal.checked))
        console.say(f"{commentary} does not pass, so nothing was written.")
        raise typer.Exit(1) from None
    _print(results, written, as_json=as_json) if thresholds or as_json else console.say_written(written)


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path("truelift-demo"),
) -> None:
    """Write a sample project, and run all three jobs on it. They are analyze, review and jab."""
    from truelift.cli.jab.views import show_view
    from truelift.report.review.terminal import ReviewScreen
    from truelift.workflows.demo import crash_test_sample, review_sample, run_demo, where_to_look

    results, written, truth = run_demo(folder)
    _print(results, written, as_json=False)
    console.say(truth)
    console.show("\nReview of a write-up of that experiment, which is meant to fail:")
    review, written = review_sample(folder)
    console.show(ReviewScreen(review))
    console.say_written(written)
    console.show("\nCrash test of a naive regression, which is meant to fail:")
    crash_test, written = crash_test_sample(folder)
    show_view("crash_test", crash_test)
    console.say_written(written)
    console.say(where_to_look(folder, crash_test))


def _print(results: "Results", written: list[Path], *, as_json: bool) -> None:
    if as_json:
        console.emit_json(results.to_json())
    else:
        from truelift.report.terminal import readout

        console.show(readout(results))
    console.say_written(written)
