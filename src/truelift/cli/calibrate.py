"""`truelift calibrate`."""

from typing import Annotated

import typer

from truelift.cli.options import Arms, AsJson, print_sheet, with_experiment_flags


@with_experiment_flags
def calibrate(
    source: Annotated[str, typer.Argument(metavar="SPEC_OR_TABLE", help="A spec (.yaml), or one table.")],
    *,
    splits: Annotated[str | None, typer.Option(metavar="1000", help="How many times to split the units.")] = None,
    seed: Annotated[str | None, typer.Option(metavar="0", help="Another seed gives other splits.")] = None,
    arms: Arms = None,
    as_json: AsJson = False,
    options: dict[str, object],
) -> None:
    """Measure each metric's false-positive rate on your own data. It splits your units at random."""
    from truelift.workflows import calibrate as workflow

    print_sheet(workflow.calibrate(source, splits=splits, seed=seed, arms=arms, **options), as_json=as_json)
