"""Questions about ids: do they repeat, and do two tables spell them alike?"""

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql, render

_FIRST_ROWS = 100_000
_BITS_PER_ROW = 64


def surely_unique(engine: Engine, relation: Relation, key: Sql) -> bool:
    """True when a cheap look proves that no key repeats, so that the costly step of merging repeats can go."""
    purpose = f"Looking for repeats in {relation.label}"
    sql = render("files/repeats", relation=relation.name, key=key, limit=_FIRST_ROWS)
    seen, repeats = engine.rows(purpose, sql)[0]
    if repeats or seen < _FIRST_ROWS:
        return not repeats
    if key in relation.integers:
        sql = Sql(f"SELECT MIN({key}), MAX({key}), COUNT({key}) FROM {relation.name}")
        low, high, count = engine.rows(purpose, sql)[0]
        if count and high - low < min(_BITS_PER_ROW * count, 10**9):
            sql = render("files/dense_repeats", relation=relation.name, key=key, low=low, high=high)
            return not engine.first(purpose, sql)
    return not engine.rows(purpose, render("files/repeats", relation=relation.name, key=key, limit=None))[0][1]


def refuse_lost_zeros(engine: Engine, one: Relation, other: Relation) -> None:
    """`007` is not `7`, but a spreadsheet makes it so. One table would then match only the longer ids."""
    for padded, bare in ((one, other), (other, one)):
        sql = render("files/lost_zeros", padded=padded.name, bare=bare.name)
        if (unit := engine.first(f"Comparing the ids of {padded.label} and {bare.label}", sql)) is not None:
            raise TrueliftError(
                f"{padded.label} has ids with leading zeros, such as {quoted(unit)}, where {bare.label} has "
                f"{quoted(unit.lstrip('0') or '0')}. Ids are text, so they do not match. Export both alike."
            )
