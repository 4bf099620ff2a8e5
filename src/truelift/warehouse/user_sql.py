"""The SQL that users write: `where:`, `sql:` and a table's name. It is parsed, and only ever one read-only query."""

import re
from collections.abc import Sequence
from pathlib import Path

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from truelift.errors import TrueliftError, quoted
from truelift.files import expanded, read_text
from truelift.spec import Table
from truelift.warehouse.names import matches
from truelift.warehouse.templates import Sql

_WRITES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Drop, exp.Alter, exp.Lock, exp.NextValueFor)
_MAX_SQL_BYTES = 1_000_000
_FILE_SUFFIX = re.compile(r"\.(csv|tsv|parquet|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)


class Condition:
    """A `where:`."""

    def __init__(self, text: str, dialect: str, folder: Path, place: str, of_text: Sequence[str] = ()) -> None:
        """A dot after one of the columns `of_text` names a key in its JSON."""
        tree, self.sql = _one_statement(text, dialect, folder, f"`where` of {place}")
        if not isinstance(tree, exp.Condition | exp.Subquery) or isinstance(tree, exp.Select):
            raise TrueliftError(f"`where` of {place} should be one condition, like env = 'prod'.")
        columns = [column for column in tree.find_all(exp.Column) if not column.find_ancestor(exp.Select, exp.Lambda)]
        if dialect == "duckdb":
            for column in columns:
                if len(column.parts) > 1 and matches(column.parts[0].name, of_text):
                    name = exp.to_identifier(".".join(part.name for part in column.parts), quoted=True)
                    column.args = {}
                    column.set("this", name)
            self.sql = Sql(tree.sql(dialect, comments=False))
        self.columns = list(dict.fromkeys(column.parts[0].name for column in columns))
        self.compared_with_text = {column.parts[0].name for column in columns if _beside_text(column)}


def origin_of(declared: Table, dialect: str, folder: Path) -> tuple[str, Sql]:
    """A `sql:` file or a database's table: its name for messages, and what stands after FROM."""
    if declared.table:
        return declared.table, _table_name(declared.table, dialect)
    path = folder / expanded(declared.sql or "")
    tree, sql = _one_statement(read_text(path, max_bytes=_MAX_SQL_BYTES), dialect, path.parent, str(path))
    if not isinstance(tree, exp.Query):
        raise TrueliftError(f"{path} should hold one SELECT query and nothing else.")
    return str(path), Sql(f"({sql}) AS own_query")


def _table_name(text: str, dialect: str) -> Sql:
    """Letter case follows the engine's own rule. `orders.csv` is the table `orders`, so one spec serves both."""
    part = r'(?:"(?:[^"\0]|"")+"|[^".\0]+)'
    name = _FILE_SUFFIX.sub("", text.strip())
    if not re.fullmatch(rf"{part}(\.{part}){{0,2}}", name):
        raise TrueliftError(f"{quoted(text)} is not a table's name. Write it like orders or shop.orders.")
    pieces = [
        exp.Identifier(this=piece[1:-1].replace('""', '"'), quoted=True)
        if piece.startswith('"')
        else exp.Identifier(this=piece, quoted=False)
        for piece in re.findall(part, name)
    ]
    return Sql(".".join(normalize_identifiers(piece, dialect).sql(dialect, identify=True) for piece in pieces))


def _one_statement(text: str, dialect: str, folder: Path, place: str) -> tuple[exp.Expr, Sql]:
    try:
        trees = [tree for tree in sqlglot.parse(text, read=dialect) if tree and not isinstance(tree, exp.Semicolon)]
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
    if dialect == "duckdb":
        _start_paths_at(folder, trees[0])
        return trees[0], Sql(trees[0].sql(dialect, comments=False))
    # A warehouse gets the very text that was written, less the semicolons and comments around it.
    tokens = [token for token in sqlglot.tokenize(text, dialect) if token.token_type != sqlglot.TokenType.SEMICOLON]
    return trees[0], Sql(text[tokens[0].start : tokens[-1].end + 1])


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
        elif isinstance(origin, exp.Func) and origin.sql("duckdb").lower().startswith(("read_", "parquet_scan")):
            first = next(origin.iter_expressions(), None)
            paths = [text for text in first.find_all(exp.Literal) if text.is_string] if first else []
        for path in paths:
            path.set("this", str(folder / expanded(path.name)))


def _beside_text(column: exp.Column) -> bool:
    """`zip = '007'` and `lower(env)` need the column as text; `amount > 10` needs a number."""
    parent = column.parent
    if parent is None or isinstance(parent, exp.Connector):
        return False
    takes_text = isinstance(parent, exp.Lower | exp.Upper | exp.Length | exp.Substring | exp.Trim | exp.Cast)
    return takes_text or any(sibling.is_string for sibling in parent.iter_expressions())
