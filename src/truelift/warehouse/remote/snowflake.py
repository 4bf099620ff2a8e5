"""Snowflake, through its connector."""

import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Any

import snowflake.connector
from snowflake.connector.constants import FIELD_ID_TO_NAME

from truelift.files import expanded
from truelift.warehouse.relations import Family
from truelift.warehouse.remote.engine import Remote

_OPTIONS = (
    *("connection", "connection_name", "warehouse", "role", "user", "authenticator", "private_key_file"),
    *("password", "token", "private_key_file_pwd", "host", "port", "protocol"),
)
_ENVIRONMENT = {
    "password": "SNOWFLAKE_PASSWORD",
    "token": "SNOWFLAKE_TOKEN",
    "private_key_file_pwd": "SNOWFLAKE_PRIVATE_KEY_PASSPHRASE",
}
_FAMILIES: dict[str, Family] = {
    "FIXED": "decimal",
    "REAL": "float",
    "TEXT": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_NTZ"), "timestamp"),
    **dict.fromkeys(("TIMESTAMP_LTZ", "TIMESTAMP_TZ"), "instant"),
}
_SECONDS_BETWEEN_TRIES = (0.5, 1, 2, 4)


def _waits_between_tries() -> Iterator[float]:
    """The connector would retry a lost connection for ever, and its own limit on that also ends long queries."""
    yield from _SECONDS_BETWEEN_TRIES
    raise ConnectionError("the server cannot be reached, or keeps failing. Check the account and the network.")


class Snowflake(Remote):
    dialect = "snowflake"
    errors = (snowflake.connector.Error, OSError, ValueError, TypeError)  # the last three from reading a key

    def versions(self) -> dict[str, str]:
        return {"snowflake-connector": snowflake.connector.__version__}

    def _connect(self) -> Any:
        with redirect_stdout(sys.stderr):  # browser sign-in prints, and --json keeps stdout for the results
            return snowflake.connector.connect(**self._arguments())

    def _arguments(self) -> dict[str, Any]:
        self._refuse_unknown_options(_OPTIONS)
        address, options = self.address, dict(self.address.options)
        database, _, schema = address.path.partition("/")
        ambient = {key: os.environ.get(variable) for key, variable in _ENVIRONMENT.items()}
        self.secrets += filter(None, ambient.values())
        typed: dict[str, Any] = {
            "account": address.host,
            "port": address.port,
            "user": address.user,
            "password": address.password,
        }
        typed |= {"database": database, "schema": schema, "connection_name": options.pop("connection", None)}
        if "private_key_file" in options:
            options["private_key_file"] = str(expanded(options["private_key_file"]))
        if not (address.host or typed["connection_name"]):
            typed["connection_name"] = snowflake.connector.config_manager.CONFIG_MANAGER["default_connection_name"]
        is_private = options.get("protocol", "https") == "https" or options.get("host") in ("127.0.0.1", "localhost")
        if typed["connection_name"] or not is_private:  # the one has its own login, and the other is plain HTTP
            del ambient["password"], ambient["token"]
        arguments = {key: value for layer in (ambient, typed, options) for key, value in layer.items() if value}
        session = {"TIMEZONE": self.timezone, "QUERY_TAG": "truelift", "ABORT_DETACHED_QUERY": True}
        patience = {"login_timeout": 30, "backoff_policy": _waits_between_tries}
        return arguments | patience | {"application": "truelift", "session_parameters": session}

    def _family(self, column: Any) -> Family:
        family = _FAMILIES.get(FIELD_ID_TO_NAME[column.type_code], "other")
        return "integer" if family == "decimal" and not column.scale else family

    def _cancel(self) -> None:
        self._connection.cursor().execute(f"SELECT SYSTEM$CANCEL_ALL_QUERIES({int(self._connection.session_id)})")
