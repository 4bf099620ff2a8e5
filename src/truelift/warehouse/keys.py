"""Questions about ids: do they repeat, and do two tables spell them alike?"""

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Relation
from truelift.warehouse.templates import Sql

FIRST_ROWS = 100_000
_BITS_PER_ROW = 64


def may_repeat(engine: Engine, relation: Relation, key: Sql) -> bool:
    """False when a cheap look proves that no key repeats, so that the costly step of merging repeats can go."""
    if engine.is_remote or engine.only_rehearses:  # there the look is another scan, and costs what it would save
        return True
    purpose = f"Looking for repeats in {relation.label}"
    seen, repeats = _count_repeats(engine, purpose, relation, key, FIRST_ROWS)
    if repeats or seen < FIRST_ROWS:
        return bool(repeats)
    if relation.columns[key] == "integer":
        low, high, count = engine.rows(purpose, engine.render("files/id_range", relation=relation.name, key=key))[0]
        if count and high - low < min(_BITS_PER_ROW * count, 10**9):
            sql = engine.render("files/dense_repeats", relation=relation.name, key=key, low=low, high=high)
            return bool(engine.first(purpose, sql))
    return bool(_count_repeats(engine, purpose, relation, key, None)[1])


def _count_repeats(engine: Engine, purpose: str, relation: Relation, key: Sql, limit: int | None) -> tuple[int, int]:
    """How many rows were looked at, and how many of them repeat a key."""
    seen, repeats = engine.rows(purpose, engine.render("repeats", relation=relation.name, key=key, limit=limit))[0]
    return int(seen), int(repeats)


def refuse_lost_zeros(engine: Engine, exposures: Relation, others: list[Relation]) -> None:
    """`007` is not `7`, but a spreadsheet makes it so. One table would then match only the longer ids."""
    if not others or exposures.columns[Sql("unit")] == "integer":
        return
    if not engine.is_remote and not _has_ids_of_digits(engine, exposures, padded=False):  # spares a scan of each log
        return
    is_padded = _has_ids_of_digits(engine, exposures, padded=True)
    for other in others:
        if _has_ids_of_digits(engine, other, padded=True) != is_padded:
            padded, bare = (exposures, other) if is_padded else (other, exposures)
            sql = engine.render("lost_zeros", padded=padded.name, bare=bare.name)
            if (unit := engine.first(f"Comparing the ids of {padded.label} and {bare.label}", sql)) is not None:
                raise TrueliftError(
                    f"{padded.label} has ids with leading zeros, such as {quoted(unit)}, where {bare.label} has "
                    f"{quoted(unit.lstrip('0') or '0')}. Ids are text, so they do not match. Export both alike."
                )


def _has_ids_of_digits(engine: Engine, table: Relation, *, padded: bool) -> bool:
    sql = engine.render("digit_ids", table=table.name, padded=padded, limit=FIRST_ROWS if engine.is_remote else None)
    return engine.first(f"Looking at the ids of {table.label}", sql) is not None
