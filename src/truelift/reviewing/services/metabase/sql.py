"""The SQL of a Metabase card."""

from collections.abc import Sequence

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from truelift.errors import TrueliftError
from truelift.reviewing.records import Day

_COLUMNS = ("day", "allocation", "eligible", "exposed", "cumulative_eligible", "cumulative_exposed")
_TEMPLATE_MARKS = ("{{", "[[")


def live(sql: str, dialect: str) -> tuple[str, dict[str, str]]:
    """The statement as Metabase can run it, and each column's name as the warehouse will spell it."""
    try:
        tree = sqlglot.parse_one(sql, read=dialect)
    except SqlglotError:
        raise TrueliftError("The reconciliation's SQL cannot be read, so it was not charted. Review again.") from None
    if not isinstance(tree, exp.Query):
        raise TrueliftError("The reconciliation's SQL is not one query, so it was not charted. Review again.")
    names = normalize_identifiers(tree.copy(), dialect=dialect).named_selects
    if any(mark in sql for mark in _TEMPLATE_MARKS):
        sql = tree.transform(_without_template_marks).sql(dialect, pretty=True, comments=False)
    return sql, {name.lower(): name for name in names}


def snapshot(days: Sequence[Day], dialect: str) -> tuple[str, dict[str, str]]:
    """The counts themselves as a query, which any database can run."""
    rows = []
    for day in days:
        values = {name: exp.convert(value) for name, value in day.model_dump(include=set(_COLUMNS)).items()}
        values["day"] = exp.cast(exp.Literal.string(day.day.isoformat()), "date")
        rows.append(exp.select(*(value.as_(name, quoted=True) for name, value in values.items())).sql(dialect))
    return "\nUNION ALL ".join(rows) + "\nORDER BY 1", {name: name for name in _COLUMNS}


def _without_template_marks(node: exp.Expr) -> exp.Expr:
    """Metabase reads {{ and [[ as its own syntax even inside a string, so such a string is given in pieces."""
    if not (isinstance(node, exp.Literal) and node.is_string):
        return node
    text = node.name
    cuts = [at for at in range(1, len(text)) if text[at - 1 : at + 1] in (*_TEMPLATE_MARKS, "}}", "]]")]
    joined: exp.Expr = exp.Literal.string(text[: cuts[0]]) if cuts else node
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=False):
        joined = exp.DPipe(this=joined, expression=exp.Literal.string(text[start:end]))
    return exp.paren(joined) if cuts else node
