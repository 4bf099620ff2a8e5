"""The flags that say what to analyze, shared by every command that reads an experiment."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from truelift import console
from truelift.wording import UNKNOWN

if TYPE_CHECKING:
    from truelift.analysis.planning.sheet import Sheet

# The name in Python -> the flag, its placeholder, whether it may repeat, and its help.
_FLAGS = {
    "id": ("--id", "ID", False, "The experiment to pick from a team's exposures table."),
    "control": ("--control", "NAME", False, "The control arm."),
    "warehouse": ("--warehouse", "URL", False, "Where the tables are, if they are not files."),
    "timeout": ("--timeout", "30min", False, "Cancel any query that takes longer."),
    "variant": ("--variant", "COL", False, "The column that names each row's arm."),
    "unit": ("--unit", "COL", False, "The column of unit ids. Without it, each row is a unit."),
    "time": ("--time", "COL", False, "The column of exposure times."),
    "count": ("--count", "COL", False, "For rows that are totals: how many units each sums up."),
    "metrics": ("--metric", "NAME", True, "A column, or a spec's metric, to analyze. Default: all."),
    "primary": ("--primary", "METRIC", True, "A metric that decides. Default: all but the guardrails."),
    "guardrails": ("--guardrail", "METRIC", True, "A metric that must not get worse."),
    "lower_is_better": ("--lower-is-better", "METRIC", True, "A metric that should go down."),
    "segments": ("--segment", "COL", True, "A column to break the results down by."),
    "split": ("--split", "A=95,B=5", False, "The planned shares. Default: equal."),
    "window": ("--window", "7d", False, "How long after exposure events count, or `none`."),
    "start": ("--start", "DATE", False, "The first day of enrolment."),
    "end": ("--end", "DATE", False, "The last day of enrolment."),
    "as_of": ("--as-of", "DATE", False, "The data is complete through here."),
    "timezone": ("--timezone", "ZONE", False, "The zone of times that name none. Default: UTC."),
    "cluster": ("--cluster", "COL", False, "What was randomised, if it holds many units: a store, say."),
    "spammers": ("--spammers", "keep|cap|exclude", False, "What to do with spammers and bots."),
    "spammer_column": ("--spammer-column", "COL", False, "A true/false column that marks spammers."),
    "missing": ("--missing", "zero|drop", False, "What an empty metric cell means."),
    "alpha": ("--alpha", "0.05", False, "The significance level."),
    "test": ("--test", "skew_corrected|welch", False, "The test. Default: skew_corrected."),
    "correction": ("--correction", "holm|benjamini_hochberg", False, "For multiple comparisons. Default: holm."),
    "encoding": ("--encoding", "NAME", False, "The encoding of a text file that is not UTF-8."),
    "decimal": ("--decimal", ".|,", False, "The decimal mark, where a file leaves it in doubt."),
    "date_order": ("--date-order", "dmy|mdy|ymd", False, "The order in dates, where a file leaves it in doubt."),
    "sheet": ("--sheet", "NAME", False, "The sheet of a workbook that has several."),
}

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of a table.")]
Arms = Annotated[str | None, typer.Option(metavar="N", help="How many equal arms. For unequal ones: --split 90/10.")]


def print_sheet(sheet: "Sheet", *, as_json: bool) -> None:
    if as_json:
        console.emit_json(sheet.to_json())
    else:
        console.print_text(str(sheet).replace(UNKNOWN, "-"))


def flag(name: str) -> Any:
    spelled, shown, repeats, text = _FLAGS[name]
    return typer.Option(spelled, metavar=shown, help=f"{text} Repeatable." if repeats else text)


def with_experiment_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command those flags. It receives the ones that were passed in its `options` parameter."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in _FLAGS}
        command(**arguments, options={name: value for name, value in flags.items() if value not in (None, [])})

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "options"]
    shared = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[list[str] | None if repeats else str | None, flag(name)],
        )
        for name, (_, _, repeats, _) in _FLAGS.items()
    ]
    wrapper.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *shared]}
    return wrapper
