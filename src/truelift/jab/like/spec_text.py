"""A lifelike miniature's spec, written for a person to read and edit."""

from collections.abc import Iterator, Sequence

from truelift.jab.folder.storage import Document
from truelift.jab.like.estimates.plan import Plan
from truelift.jab.like.model.shapes import Shape, TableShape
from truelift.jab.spec import LIKE
from truelift.spec.write import flow

_HEADING = """\
# A miniature that looks like real data. It holds shares, rounded quantiles and correlations, but no row and no id.
# Edit it freely."""
_MODELS = {
    "logistic": "effects are log odds of a higher outcome",
    "linear": "effects are in the outcome's units",
}


def spec_text(plan: Plan, settings: Document, remarks: Sequence[str] = ()) -> str:
    """`settings` are the spec's other keys."""
    likeness, truth = plan.likeness, plan.likeness.truth
    lines = [
        _HEADING,
        *(f"# {remark}" for remark in remarks),
        f"generator: {LIKE}",
        f"n: {plan.n}",
        *_entries(settings, ""),
        "",
        "truth:",
        f"  outcome: {flow(truth.outcome)}",
        f"  model: {truth.model}  # {_MODELS[truth.model]}",
        "  effects:  # planted, and far stronger than real ones",
        *_entries(truth.effects, "    "),
        "  estimates:  # what each of the pipeline's estimates means; any other is not graded",
        *_entries(
            {name: meaning.model_dump(exclude_defaults=True) for name, meaning in truth.estimates.items()}, "    "
        ),
        "",
        "tables:",
        *(line for name, table in likeness.tables.items() for line in _table(name, table)),
        "",
        "correlations:  # of the normal variables behind the columns; a label rises in the order of its levels",
        *(f"  - {flow(pair)}" for pair in likeness.correlations),
    ]
    return "\n".join(lines) + "\n"


def _table(name: str, table: TableShape) -> Iterator[str]:
    yield f"  {flow(name)}:"
    about = table.model_dump(exclude_defaults=True, exclude={"columns"})
    yield from _entries({key: value for key, value in about.items() if value}, "    ")
    yield "    columns:"
    yield from _entries({column: _column(shape) for column, shape in table.columns.items()}, "      ")


def _column(shape: Shape) -> Document:
    given = shape.model_dump(exclude_defaults=True)
    shared = {key: given.pop(key) for key in Shape.model_fields if key in given}
    return {"type": shape.model_dump()["type"]} | given | shared


def _entries(entries: Document, indent: str) -> Iterator[str]:
    return (f"{indent}{flow(key)}: {flow(value)}" for key, value in entries.items())
