"""The reconciliation's two charts as Metabase cards, made once and updated after that."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from truelift.errors import TrueliftError, listing, quoted
from truelift.reviewing.records import Day
from truelift.reviewing.services.keys import METABASE
from truelift.reviewing.services.metabase.sql import live, snapshot
from truelift.reviewing.services.session import ServiceError, Session, create_once

Json = dict[str, Any]

# Metabase's names for its drivers, with the SQL dialect of each.
_DIALECTS = {
    "h2": "postgres",
    "postgres": "postgres",
    "snowflake": "snowflake",
    "starburst": "trino",
    "trino": "trino",
    "presto-jdbc": "trino",
    "sqlite": "sqlite",
    "mysql": "mysql",
    "redshift": "redshift",
    "bigquery-cloud-sdk": "bigquery",
    "databricks": "databricks",
    "clickhouse": "clickhouse",
    "sqlserver": "tsql",
    "athena": "athena",
    "duckdb": "duckdb",
}
_CHARTS = {"daily": ("eligible", "exposed"), "cumulative": ("cumulative_eligible", "cumulative_exposed")}
_PAGE_SIZE = 200
_MAX_PAGES = 200
_LONGEST_ID = 200  # a card's name holds 254 characters


def is_set_up() -> bool:
    return any(os.environ.get(name) for name in (METABASE.key_variable, METABASE.address_variable))


def publish(
    experiment_id: str,
    sql: str,
    engine: str,
    *,
    days: Sequence[Day] = (),
    catalog: str = "",
    warn: Callable[[str], None] = lambda _: None,
) -> dict[str, str]:
    """The links of the `daily` and `cumulative` cards.

    They run `sql` where Metabase is connected to the warehouse. It cannot read local files (the engine `duckdb`), so
    there they hold the counts in `days`. `catalog` is the warehouse's database, which tells two connections apart.
    """
    with Session(METABASE, {"X-API-Key": METABASE.key()}) as http:
        try:
            database, is_live = _database(http, engine if sql else "duckdb", catalog)
            if is_live:
                query, columns = live(sql, engine)
            elif days:
                query, columns = snapshot(days, _DIALECTS.get(database.get("engine", ""), "postgres"))
            else:
                raise TrueliftError("Metabase cannot read the exposures, and there are no counts to chart instead.")
            cards = _Cards(http)
            ids = {
                chart: cards.save(_card(experiment_id, chart, database["id"], query, columns, is_live=is_live))
                for chart in _CHARTS
            }
        except ServiceError as error:
            raise _explained(error) from None
        if failure := _failure_of(http, ids["daily"]):
            warn(f"Metabase saved the charts, but cannot run their query on {database.get('name')}: {failure}")
        return {chart: f"{http.address}/question/{card}" for chart, card in ids.items()}


def _card(experiment: str, chart: str, database: int, sql: str, columns: dict[str, str], *, is_live: bool) -> Json:
    source = "Queries the warehouse." if is_live else "Holds the counts as they were at the last review."
    return {
        "name": f"{experiment[:_LONGEST_ID]}: {chart} exposure reconciliation (truelift)",
        "description": f"Eligible against exposed units, {chart}. {source} Each posted review overwrites this card.",
        "type": "question",
        "display": "line",
        "dataset_query": {"type": "native", "database": database, "native": {"query": sql, "template-tags": {}}},
        "visualization_settings": {
            "graph.dimensions": [columns.get("day", "day")],
            "graph.metrics": [columns.get(name, name) for name in _CHARTS[chart]],
        },
    }


def _database(http: Session, engine: str, catalog: str) -> tuple[Json, bool]:
    """Where the cards run, and whether that is the warehouse."""
    databases = [found for found in _items(http.get("database").json()) if found.get("id")]
    if setting := os.environ.get("METABASE_DATABASE", "").strip():
        named = [found for found in databases if setting.casefold() in _names_of(found)]
        if len(named) != 1:
            raise TrueliftError(f"METABASE_DATABASE is {quoted(setting)}. Set it to one of {_choices(databases)}.")
        databases = named
    connected = [found for found in databases if _is_of(found, engine)]
    if len(connected) > 1 and catalog:
        connected = [found for found in connected if catalog.casefold() in _catalogs_of(found)] or connected
    if len(connected) > 1:
        raise TrueliftError(
            f"Metabase has several {engine} databases. Set METABASE_DATABASE to the one that holds the exposures: "
            f"{_choices(connected)}."
        )
    if connected:
        return connected[0], True
    usable = [found for found in databases if setting or found.get("engine") in _DIALECTS]
    if not usable:
        raise TrueliftError("The Metabase key sees no SQL database. Give its group native query access to one.")
    return min(usable, key=lambda found: not found.get("is_sample")), False


def _is_of(database: Json, engine: str) -> bool:
    driver = database.get("engine", "")
    return engine != "duckdb" and driver != "h2" and not database.get("is_sample") and _DIALECTS.get(driver) == engine


def _names_of(database: Json) -> tuple[str, str]:
    return str(database["id"]), str(database.get("name")).casefold()


def _catalogs_of(database: Json) -> list[str]:
    return [str((database.get("details") or {}).get(key)).casefold() for key in ("db", "dbname", "catalog")]


def _choices(databases: list[Json]) -> str:
    return listing(found.get("name") or found["id"] for found in databases) or "Metabase's databases"


class _Cards:
    """The cards of one collection. Metabase lets names repeat, so each is looked for before it is made."""

    def __init__(self, http: Session) -> None:
        self._http = http
        setting = os.environ.get("METABASE_COLLECTION", "").strip().partition("-")[0]  # as in its address, 12-reviews
        if setting not in ("", "root") and not (setting.isascii() and setting.isdigit()):
            raise TrueliftError("METABASE_COLLECTION should be the number in the collection's address. Correct it.")
        self._collection = int(setting) if setting.isdigit() else None

    def save(self, card: Json) -> int:
        if existing := self._find(card["name"]):
            self._http.put(f"card/{existing}", json=card)
            return existing
        return create_once(lambda: self._create(card), lambda: self._find(card["name"]))

    def _create(self, card: Json) -> int:
        reply = self._http.post("card", json=card | {"collection_id": self._collection}).json()
        if not (isinstance(reply, dict) and isinstance(reply.get("id"), int)):
            raise ServiceError("Metabase did not say which card it made. Try again.", trouble="unwell")
        return int(reply["id"])

    def _find(self, name: str) -> int | None:
        seen: set[int] = set()
        for _ in range(_MAX_PAGES):
            query: Json = {"models": "card", "limit": _PAGE_SIZE, "offset": len(seen)}
            reply = self._http.get(f"collection/{self._collection or 'root'}/items", params=query).json()
            cards = {item["id"]: item for item in _items(reply) if isinstance(item.get("id"), int)}
            if ours := [card for card, item in cards.items() if item.get("name") == name]:
                return int(min(ours))
            is_new = not seen.issuperset(cards)
            seen.update(cards)
            total = reply.get("total") if isinstance(reply, dict) else len(seen)
            if not is_new or (isinstance(total, int) and len(seen) >= total):
                return None
        raise TrueliftError("The Metabase collection has too many cards to search. Set METABASE_COLLECTION to another.")


def _failure_of(http: Session, card: int) -> str | None:
    """Saving a card does not prove that it runs. A query that is only slow is no failure."""
    try:
        reply = http.post(f"card/{card}/query", json={}).json()
    except ServiceError as error:
        reply = error.reply
    if not isinstance(reply, dict) or reply.get("status") != "failed":
        return None
    return " ".join(str(reply.get("error") or "no reason given").split())[:300]


def _items(reply: Any) -> list[Json]:
    items = reply.get("data") if isinstance(reply, dict) else reply
    if not isinstance(items, list):
        raise TrueliftError(f"Metabase's reply is not a list. Check {METABASE.address_variable}.")
    return [item for item in items if isinstance(item, dict)]


def _explained(error: ServiceError) -> TrueliftError:
    advice = {
        403: "Give the key's group native query access to the database, and let it curate the collection.",
        404: "Check METABASE_URL and METABASE_COLLECTION.",
    }
    return TrueliftError(f"{error} {advice[error.status]}") if error.status in advice else error
