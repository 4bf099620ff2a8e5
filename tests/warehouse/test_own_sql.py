"""The user's `where:` and `sql:` are in their warehouse's dialect, and can only read."""

import pytest

import truelift
from tests import messy, warehouses
from tests.agreement import differences
from truelift import TrueliftError
from truelift.spec import Table
from truelift.warehouse.user_sql import Condition, origin_of

ORDERS = messy.BASE["sources"]["orders"]
# Each picks the orders with an even number of items, as only its own engine would.
OWN_DIALECT = {
    "duckdb": "items // 2 * 2 = items",
    "postgres": "items::text ~ '[024]' AND items / 2 * 2 = items AND 'a%' LIKE 'a\\%'",
    "trino": "contains(ARRAY[0, 2, 4], items) AND items / 2 * 2 = items",
    "snowflake": "IFF(items % 2 = 0, TRUE, FALSE)",
}


def with_orders(folder, **changes):
    return messy.write_spec(folder, {"sources": {"orders": {**ORDERS, **changes}}})


@pytest.mark.parametrize("key", ["where", "sql"])
@pytest.mark.parametrize("engine", OWN_DIALECT)
def test_own_dialect(engine, key, shop, address_of):
    expected = truelift.analyze(with_orders(shop, where="items IN (0, 2, 4)"))
    query = f"-- even\nWITH units AS (SELECT * FROM orders) SELECT * FROM units WHERE {OWN_DIALECT[engine]}; -- done"
    (shop / "even.sql").write_text(query)
    changes = {"where": f"{OWN_DIALECT[engine]} -- even"} if key == "where" else {"table": None, "sql": "even.sql"}
    assert differences(expected, truelift.analyze(with_orders(shop, **changes), warehouse=address_of(engine))) == []


@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM orders",
        "DROP TABLE orders",
        "SELECT 1; DROP TABLE orders",
        "SELECT * INTO copied FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
        "SELECT * FROM orders FOR UPDATE",
        "CALL something()",
        "TRUE) OR (TRUE",
        "SET x = 1",
    ],
)
@pytest.mark.parametrize("key", ["where", "sql"])
@pytest.mark.parametrize("dialect", OWN_DIALECT)
def test_only_one_read_only_query_is_taken(dialect, key, text, tmp_path):
    (tmp_path / "own.sql").write_text(text)
    with pytest.raises(TrueliftError, match=r"read-only|one SELECT|one condition|not valid SQL"):
        if key == "where":
            Condition(text, dialect, tmp_path, "orders")
        else:
            origin_of(Table(sql="own.sql"), dialect, tmp_path)


def test_postgres_stops_a_function_that_writes(shop, address_of):
    address = address_of("postgres")
    with warehouses.postgres(address.rpartition("/")[2]) as connection:
        connection.execute("CREATE SEQUENCE IF NOT EXISTS counter")
    with pytest.raises(TrueliftError, match="read-only"):
        truelift.analyze(with_orders(shop, where="setval('counter', 5) > 0"), warehouse=address)


def test_read_access_is_enough(shop, address_of):
    place, database = address_of("postgres").partition("@")[2], address_of("postgres").rpartition("/")[2]
    with warehouses.postgres(database) as connection:
        connection.execute(f"CREATE ROLE reader_{database} LOGIN PASSWORD 'reads'")
        connection.execute(f"REVOKE TEMPORARY ON DATABASE {database} FROM PUBLIC")
        connection.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader_{database}")
    spec = with_orders(shop)
    as_reader = truelift.analyze(spec, warehouse=f"postgresql://reader_{database}:reads@{place}")
    assert differences(truelift.analyze(spec), as_reader) == []


@pytest.mark.parametrize(
    ("dialect", "typed", "sent"),
    [
        ("snowflake", "shop.orders", '"SHOP"."ORDERS"'),
        ("snowflake", 'shop."orders"', '"SHOP"."orders"'),
        ("postgres", "Shop.Orders", '"shop"."orders"'),
        ("postgres", '"Orders"', '"Orders"'),
        ("trino", "hive.shop.order-lines", '"hive"."shop"."order-lines"'),
        ("trino", "orders; drop table x", '"orders; drop table x"'),
    ],
)
def test_a_table_name_follows_its_engine(dialect, typed, sent, tmp_path):
    assert origin_of(Table(table=typed), dialect, tmp_path)[1] == sent


def test_snowflake_gets_columns_as_it_spells_them(shop, address_of):
    """fakesnow ignores case, so this reads the SQL."""
    sent = "".join(step.sql for step in truelift.analyze(with_orders(shop), warehouse=address_of("snowflake")).sql)
    assert '"USER_ID"' in sent
    assert '"user_id"' not in sent
