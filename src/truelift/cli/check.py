"""`truelift check`."""

from typing import Annotated

import typer

from truelift import console
from truelift.cli.options import AsJson


def check(
    document: Annotated[str, typer.Argument(metavar="TEXT.md", help="Markdown, plain text or a Notion export.")],
    *,
    results: Annotated[str, typer.Option(metavar="results.json", help="The results, or their folder.")],
    claims: Annotated[str | None, typer.Option(metavar="claims.json", help="Claims that the checker missed.")] = None,
    as_json: AsJson = False,
) -> None:
    """Trace every figure in a commentary to the results. Exit 1 if one does not trace, or a claim is unsound."""
    from truelift.workflows import check as workflow

    checked = workflow.check(document, results, claims=claims or ())
    if as_json:
        console.emit_json(checked.to_json())
    else:
        console.print_text(str(checked))
    raise typer.Exit(checked.verdict != "pass")
