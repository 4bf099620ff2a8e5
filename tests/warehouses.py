"""Put the same Arrow tables into each engine. Every loader returns the `warehouse:` that reads them."""

import io
import secrets
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

from tests import servers
from truelift.warehouse.templates import identifier, literal

REMOTE = ("postgres", "trino", "snowflake")


def server_state():
    return servers.running() or pytest.skip("no servers: run `python -m tests.servers start`")


def load_duckdb(tables, folder):
    with duckdb.connect(folder / "shop.duckdb") as connection:
        for name, table in tables.items():
            connection.from_arrow(table).create(name)
    return f"duckdb://{folder / 'shop.duckdb'}"


def postgres(database="postgres"):
    import psycopg

    state = server_state()
    login = {"user": servers.USER, "password": state["password"], "dbname": database}
    return psycopg.connect(host="127.0.0.1", port=state["ports"]["postgres"], autocommit=True, **login)


def load_postgres(tables, _folder):
    state, database = server_state(), _fresh_name()
    with postgres() as connection:
        connection.execute(f"CREATE DATABASE {database}")
    with postgres(database) as connection:
        for name, table in tables.items():
            connection.execute(f"CREATE TABLE {name} ({_columns(table.schema, 'TIMESTAMPTZ')})".encode())
            text = io.BytesIO()
            pyarrow.csv.write_csv(table, text)
            with connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(text.getvalue())
        connection.execute("ANALYZE")
    return f"postgresql://{servers.USER}:{state['password']}@127.0.0.1:{state['ports']['postgres']}/{database}"


def trino(sql, schema=None):
    import trino

    place = {"port": server_state()["ports"]["trino"], "catalog": "hive", "schema": schema}
    with trino.dbapi.connect("127.0.0.1", user=servers.USER, timezone="UTC", **place) as connection:
        return connection.cursor().execute(sql).fetchall()


def load_trino(tables, _folder):
    """As Hive tables on Parquet. Hive holds no zones, so a table that has them is a view."""
    state, schema = server_state(), _fresh_name()
    trino(f"CREATE SCHEMA hive.{schema}")
    for name, table in tables.items():
        place = Path(state["folder"], "tables", schema, name)
        place.mkdir(parents=True)
        zoned = [field.name for field in table.schema if getattr(field.type, "tz", None)]
        plain = pa.schema(f.with_type(pa.timestamp("us")) if f.name in zoned else f for f in table.schema)
        pyarrow.parquet.write_table(table.cast(plain), place / "rows.parquet")
        stored = f"hive.{schema}.{name}{'_stored' if zoned else ''}"
        declare_in_hive(stored, plain, place)
        if zoned:
            columns = [
                f"with_timezone({column}, 'UTC') AT TIME ZONE 'Asia/Kolkata' AS {column}"
                if column in zoned
                else identifier(column)
                for column in table.column_names
            ]
            trino(f"CREATE VIEW hive.{schema}.{name} AS SELECT {', '.join(columns)} FROM {stored}")
    return f"trino://{servers.USER}@127.0.0.1:{state['ports']['trino']}/hive/{schema}"


def declare_in_hive(name, schema, place):
    columns = _columns(schema, "").replace("DOUBLE PRECISION", "DOUBLE")
    trino(f"CREATE TABLE {name} ({columns}) WITH (format = 'PARQUET', external_location = '{place.as_uri()}')")


def load_snowflake(tables, folder, login):
    """Into fakesnow, with names in upper case and no 32-bit floats, as in Snowflake."""
    import snowflake.connector

    database = _fresh_name().upper()
    with snowflake.connector.connect(**login | {"network_timeout": 60}, database=database, schema="PUBLIC") as fake:
        for name, table in tables.items():
            path = folder / f"snowflake_{name}.parquet"
            wide = table.cast(pa.schema(f.with_type(pa.float64()) if f.type == "float" else f for f in table.schema))
            pyarrow.parquet.write_table(wide.rename_columns([column.upper() for column in table.column_names]), path)
            fake.cursor().execute(f"CREATE TABLE {name} AS SELECT * FROM read_parquet({literal(str(path))})")
    options = f"host={login['host']}&port={login['port']}&protocol=http"
    return f"snowflake://{login['user']}:{login['password']}@{login['account']}/{database}/PUBLIC?{options}"


def _fresh_name():
    return f"test_{secrets.token_hex(4)}"


def _columns(schema, zoned_type):
    def sql_type(kind):
        if pa.types.is_timestamp(kind):
            return zoned_type if kind.tz else "TIMESTAMP(6)"
        if pa.types.is_decimal(kind):
            return f"DECIMAL({kind.precision}, {kind.scale})"
        names = {"int64": "BIGINT", "int32": "INTEGER", "double": "DOUBLE PRECISION", "float": "REAL"}
        return (names | {"bool": "BOOLEAN", "date32[day]": "DATE"}).get(str(kind), "VARCHAR")

    return ", ".join(f"{identifier(field.name)} {sql_type(field.type)}" for field in schema)
