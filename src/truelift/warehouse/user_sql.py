"""The SQL that users write, `where:` and `sql:`. It is parsed, and only ever one read-only query."""

from pathlib import Path

import sqlglot
from sqlglot import exp

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.templates import Sql

_DIALECT = "duckdb"
_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Drop, exp.Alter)


class Condition:
    """A `where:`."""

    def __init__(self, text: str, folder: Path, place: str) -> None:
        tree = _one_statement(text, folder, f"`where` of {place}")
        if not isinstance(tree, exp.Condition | exp.Subquery):
            raise TrueliftError(f"`where` of {place} should be one condition, like env = 'prod'.")
        self.sql = Sql(tree.sql(_DIALECT, comments=False))
        columns = [column for column in tree.find_all(exp.Column) if not column.find_ancestor(exp.Select, exp.Lambda)]
        self.columns = list(dict.fromkeys(column.parts[0].name for column in columns))
        self.compared_with_text = {column.parts[0].name for column in columns if _beside_text(column)}


def query(text: str, folder: Path, place: str) -> Sql:
    """A `sql:` file as a subquery."""
    tree = _one_statement(text, folder, place)
    if not isinstance(tree, exp.Query):
        raise TrueliftError(f"{place} should hold one SELECT query and nothing else.")
    return Sql(f"({tree.sql(_DIALECT, comments=False)})")


def _one_statement(text: str, folder: Path, place: str) -> exp.Expr:
    try:
        trees = [tree for tree in sqlglot.parse(text, read=_DIALECT) if tree and not isinstance(tree, exp.Semicolon)]
    except sqlglot.errors.SqlglotError as error:
        near = error.errors[0]["highlight"] if isinstance(error, sqlglot.ParseError) and error.errors else text
        raise TrueliftError(
            f"{place} is not valid SQL near {quoted(near)}. Text goes in 'single' quotes, "
            'and a column name with spaces or a reserved word in "double" quotes.'
        ) from None
    except RecursionError:
        raise TrueliftError(f"{place} is nested too deeply. Simplify it.") from None
    if len(trees) != 1 or trees[0].find(*_WRITES):
        raise TrueliftError(f"{place} should be a single read-only piece of SQL.")
    _start_paths_at(folder, trees[0])
    return trees[0]


def _start_paths_at(folder: Path, tree: exp.Expr) -> None:
    """DuckDB would look for files in the working directory, where another of the same name may lie."""
    for table in list(tree.find_all(exp.Table)):
        origin = table.this
        if isinstance(origin, exp.Identifier) and table.db and (folder / f"{table.db}.{table.name}").exists():
            origin = exp.to_identifier(f"{table.db}.{table.name}", quoted=True)  # FROM orders.csv
            table.set("db", None)
            table.set("this", origin)
        paths: list[exp.Expr] = []
        if isinstance(origin, exp.Identifier) and "." in origin.name:
            paths = [origin]
        elif isinstance(origin, exp.Func) and origin.sql(_DIALECT).lower().startswith(("read_", "parquet_scan")):
            first = next(origin.iter_expressions(), None)
            paths = [text for text in first.find_all(exp.Literal) if text.is_string] if first else []
        for path in paths:
            path.set("this", str(folder / Path(path.name).expanduser()))


def _beside_text(column: exp.Column) -> bool:
    """`zip = '007'` and `lower(env)` need the column as text; `amount > 10` needs a number."""
    parent = column.parent
    if parent is None or isinstance(parent, exp.Connector):
        return False
    takes_text = isinstance(parent, exp.Lower | exp.Upper | exp.Length | exp.Substring | exp.Trim | exp.Cast)
    return takes_text or any(sibling.is_string for sibling in parent.iter_expressions())
