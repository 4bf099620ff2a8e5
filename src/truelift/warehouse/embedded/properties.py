"""The keys inside a column of objects, which `properties.revenue` names as if it were a column."""

from functools import cache, partial
from typing import TYPE_CHECKING

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.embedded.tables import TextTable
from truelift.warehouse.relations import Column, OpenTable
from truelift.warehouse.templates import Sql, fragment, render

if TYPE_CHECKING:
    from truelift.warehouse.embedded.engine import Embedded

_MOST_KEYS = 2000
_macro = partial(fragment, "files/properties")


def with_properties(engine: "Embedded", table: OpenTable) -> OpenTable:
    """Nothing is read until a name reaches into a column."""
    table.inside = cache(partial(_properties, engine, table))
    return table


def _properties(engine: "Embedded", table: OpenTable, column: Column) -> list[Column]:
    """From all rows, since a key may belong to one rare kind of event. The most common come first."""
    if column.family not in ("text", "other"):
        return []
    purpose = f"Reading the keys in the column {quoted(column.name)} of {table.label}"
    relation = table.load(engine, [column.stored]) if isinstance(table, TextTable) else table.relation
    keys = [key for (key,) in engine.rows(purpose, _macro("common_keys", column, relation, _MOST_KEYS))]
    sql = render("example", value=column.sql, relation=relation, condition=_macro("is_broken", column))
    broken = engine.first(purpose, sql)
    if isinstance(table, TextTable):
        engine.rows(f"Freeing the text of {table.label}", Sql(f"DROP TABLE {relation}"))
    if keys and broken is not None:  # its values would read as empty
        raise TrueliftError(
            f"The column {quoted(column.name)} of {table.label} holds {quoted(broken)}, which is not whole JSON. "
            "It may have been cut short: export it again, or correct it."
        )
    return [Column(f"{column.name}.{key}", "text", _macro("value", column, _pointer(key)), column) for key in keys]


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")
