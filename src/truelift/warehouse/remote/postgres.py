"""PostgreSQL, through psycopg. Passwords come from PGPASSWORD or ~/.pgpass, as for psql."""

import os
from typing import Any

import psycopg

from truelift.warehouse.relations import Family
from truelift.warehouse.remote.engine import Remote

_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("int2", "int4", "int8"), "integer"),
    **dict.fromkeys(("float4", "float8"), "float"),
    **dict.fromkeys(("text", "varchar", "bpchar"), "text"),
    "numeric": "decimal",
    "bool": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "instant",
}
_SETTINGS = {
    "standard_conforming_strings": "on",
    "extra_float_digits": "3",
    "DateStyle": "ISO",
    "jit": "off",  # compiling hundreds of aggregates takes longer than running them
    "enable_nestloop": "off",  # row counts behind a grouping are guesses, and one low guess would take hours
}


class Postgres(Remote):
    dialect = "postgres"
    errors = (psycopg.Error,)

    def versions(self) -> dict[str, str]:
        return {"postgresql": self._connection.info.parameter_status("server_version").partition(" ")[0]}

    def _connect(self) -> Any:
        address = self.address
        self.secrets.append(os.environ.get("PGPASSWORD", ""))
        parts = {"host": address.host, "port": address.port, "user": address.user, "password": address.password}
        given: dict[str, Any] = {key: value for key, value in (parts | {"dbname": address.path}).items() if value}
        defaults: dict[str, Any] = {"application_name": "truelift", "connect_timeout": 15, "client_encoding": "utf8"}
        arguments: dict[str, Any] = defaults | given | address.options
        connection = psycopg.connect(**arguments, prepare_threshold=None)
        # One transaction: it can write nothing, and all of its statements see the same rows.
        connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
        for setting in (_SETTINGS | {"TimeZone": self.timezone}).items():
            connection.execute("SELECT set_config(%s, %s, true)", setting)
        return connection

    def _family(self, column: Any) -> Family:
        kind = psycopg.postgres.types.get(column.type_code)
        family = _FAMILIES.get(kind.name, "other") if kind and kind.oid == column.type_code else "other"
        return "integer" if family == "decimal" and column.scale == 0 else family

    def _cancel(self) -> None:
        self._connection.cancel_safe(timeout=5)

    def _message(self, error: Exception) -> str:
        assert isinstance(error, psycopg.Error)
        return " ".join(filter(None, [error.diag.message_primary or str(error), error.diag.message_hint]))
