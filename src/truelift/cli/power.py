"""`truelift power`."""

from typing import Annotated

import typer

from truelift.cli.options import Arms, AsJson, print_sheet, with_experiment_flags


@with_experiment_flags
def power(
    source: Annotated[
        str | None, typer.Argument(metavar="SPEC_OR_TABLE", help="Data to measure, in place of --rate or --mean.")
    ] = None,
    *,
    rate: Annotated[str | None, typer.Option("--rate", metavar="5%", help="A proportion's value in control.")] = None,
    mean: Annotated[str | None, typer.Option(metavar="X", help="A mean's value in control.")] = None,
    sd: Annotated[str | None, typer.Option(metavar="X", help="Its standard deviation among units.")] = None,
    lift: Annotated[str | None, typer.Option(metavar="5%", help="The effect to find, relative to control.")] = None,
    diff: Annotated[str | None, typer.Option(metavar="X", help="The same, in the metric's own units.")] = None,
    units: Annotated[str | None, typer.Option(metavar="N", help="The size, in all arms together.")] = None,
    days: Annotated[str | None, typer.Option(metavar="N", help="The size, in days of enrolment.")] = None,
    units_per_day: Annotated[
        str | None, typer.Option(metavar="N", help="New units a day. Default: the data's.")
    ] = None,
    chance: Annotated[str | None, typer.Option("--power", metavar="80%", help="The chance to find the effect.")] = None,
    arms: Arms = None,
    as_json: AsJson = False,
    options: dict[str, object],
) -> None:
    """Plan an experiment's size. Give an effect to get the size, a size to get the effect, or both for the power."""
    from truelift.workflows import power as workflow

    figures = {"rate": rate, "mean": mean, "sd": sd, "lift": lift, "diff": diff, "power": chance}
    sizes = {"units": units, "days": days, "units_per_day": units_per_day, "arms": arms}
    print_sheet(workflow.power(source, **figures, **sizes, **options), as_json=as_json)
