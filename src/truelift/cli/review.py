"""`truelift review`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from truelift import console
from truelift.cli.options import AsJson, flag


def _file(shown: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=shown, help=text)


def review(
    document: Annotated[str, typer.Argument(metavar="DOC", help="A file, a Notion page's address, or a bundle.json.")],
    experiment: Annotated[Path | None, _file("SPEC", "Recompute everything from the raw data.")] = None,
    id: Annotated[str | None, flag("id")] = None,
    control: Annotated[str | None, flag("control")] = None,
    results: Annotated[Path | None, _file("FILE", "Trust this results.json, or the one in this folder.")] = None,
    statsig: Annotated[
        str | None, _file("ID", "The Statsig experiment. Default: the one the document links to.")
    ] = None,
    code: Annotated[
        list[Path] | None, _file("DIR", "A checkout to scan for the experiment's flag. Repeatable.")
    ] = None,
    policy: Annotated[Path | None, _file("YAML", "The team's glossary and thresholds. Default: the spec's.")] = None,
    statsig_files: Annotated[
        list[Path] | None,
        _file("JSON", "A saved reply of Statsig's, or a folder of them. Repeatable.", "--statsig-file"),
    ] = None,
    print_sql: Annotated[
        bool, typer.Option("--print-sql", help="Only print the reconciliation query, for Snowflake.")
    ] = False,
    time_types: Annotated[
        str, _file("TYPE[,TYPE]", "For --print-sql: the type of the time in `exposures`, and in `eligible`.")
    ] = "TIMESTAMP_NTZ",
    counts: Annotated[Path | None, _file("JSON", "The rows that the reconciliation query returned.")] = None,
    supplied: Annotated[Path | None, _file("JSON", "Claims, advice or a classification from an agent.")] = None,
    out: Annotated[Path | None, _file("DIR", "Where to write. Default: reviews/<id>.")] = None,
    as_json: AsJson = False,
    post: Annotated[bool, typer.Option("--post", help="Comment on the Notion page, and chart in Metabase.")] = False,
) -> None:
    """Hold a write-up against the data, Statsig and the code. Exit 1 if it needs changes."""
    from truelift.workflows import review as workflow

    sources: dict[str, object] = {
        "experiment": experiment,
        "id": id,
        "control": control,
        "results": results,
        "statsig": statsig,
        "code": code,
        "policy": policy,
        "statsig_files": statsig_files,
        "time_types": time_types,
        "counts": counts,
        "supplied": supplied,
    }
    if print_sql:
        console.emit(workflow.reconciliation_sql(document, sources))
        return
    done = workflow.compute(document, sources, to_post=post)
    written = workflow.deliver(done, document, out or workflow.default_folder(done), post=post)
    if as_json:
        console.emit_json(done.review.to_json())
    else:
        from truelift.report.review.terminal import ReviewScreen

        console.show(ReviewScreen(done.review))
    console.say_written(written)
    for name, link in done.review.links.items():
        console.say(f"{name}: {link}")
    raise typer.Exit(done.review.verdict != "pass")
