"""Trino, through its own client."""

import os
from getpass import getuser
from typing import Any

import requests
import trino
from sqlglot import exp

from truelift.console import say
from truelift.errors import TrueliftError
from truelift.files import expanded
from truelift.warehouse.relations import Family
from truelift.warehouse.remote.engine import Remote

_OPTIONS = ("auth", "password", "access_token", "tls", "verify", "role")
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "integer"),
    **dict.fromkeys(("real", "double"), "float"),
    **dict.fromkeys(("varchar", "char"), "text"),
    "decimal": "decimal",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
}
_LOGIN_ADVICE = "Check the user, and TRINO_PASSWORD or TRINO_JWT; for single sign-on add ?auth=oauth."


class _Session(requests.Session):
    """Left to itself, requests lets REQUESTS_CA_BUNDLE overrule the certificate that the address names."""

    def __init__(self, verify: bool | str) -> None:
        super().__init__()
        self.verify = verify

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options.setdefault("verify", self.verify)
        return super().request(*arguments, **options)


class Trino(Remote):
    dialect = "trino"
    errors = (trino.exceptions.Error, trino.exceptions.HttpError, OSError, ValueError)

    def versions(self) -> dict[str, str]:
        return {"trino": self._version}

    def _connect(self) -> Any:
        self._refuse_unknown_options(_OPTIONS)
        address, options = self.address, self.address.options
        user = address.user or os.environ.get("TRINO_USER")
        auth = self._authentication(user or getuser())
        catalog, _, schema = address.path.partition("/")
        verify = options.get("verify", "true")
        trusted = {"true": True, "false": False}.get(verify.lower(), str(expanded(verify)))
        connection = trino.dbapi.Connection(
            f"[{address.host}]" if ":" in address.host else address.host,
            address.port,
            # A token names its own user, and another name would be a request to impersonate.
            user or (getuser() if auth is None else None),
            source="truelift",
            catalog=catalog or None,
            schema=schema or None,
            http_scheme="https" if self._uses_tls(has_credentials=auth is not None) else "http",
            auth=auth,
            http_session=_Session(trusted),
            roles=options.get("role"),
            timezone=self.timezone,
        )
        self._cursor = connection.cursor()
        self._version: str = self._cursor.execute("SELECT version()").fetchall()[0][0]
        return connection

    def _authentication(self, user: str) -> trino.auth.Authentication | None:
        """What the address says comes first. The environment's secrets go only to a server reached by TLS."""
        options = self.address.options
        typed = {"password": self.address.password or options.get("password"), "jwt": options.get("access_token")}
        ambient = {"password": os.environ.get("TRINO_PASSWORD"), "jwt": os.environ.get("TRINO_JWT")}
        self.secrets += filter(None, ambient.values())
        given = [way for found in (typed, ambient) for way, secret in found.items() if secret]
        way = options.get("auth", given[0] if given else "none").lower()
        if way == "none":
            return None
        if way in ("oauth", "oauth2"):
            # The client's own handler prints to stdout, which --json keeps for the results.
            handlers = [trino.auth.WebBrowserRedirectHandler(), lambda url: say(f"Sign in at {url}")]
            return trino.auth.OAuth2Authentication(trino.auth.CompositeRedirectHandler(handlers))  # type: ignore[arg-type]
        if way not in typed:
            raise TrueliftError("`auth` in `warehouse` should be password, jwt, oauth or none.")
        if not (secret := typed[way] or ambient[way]):
            raise TrueliftError(f"`warehouse` asks for auth={way}. Set TRINO_{way.upper()} in the environment.")
        return trino.auth.JWTAuthentication(secret) if way == "jwt" else trino.auth.BasicAuthentication(user, secret)

    def _uses_tls(self, *, has_credentials: bool) -> bool:
        usual = has_credentials or "verify" in self.address.options or self.address.port in (None, 443, 8443)
        uses_tls = self.address.options.get("tls", str(usual)).lower() not in ("false", "no", "0")
        if has_credentials and not uses_tls:
            raise TrueliftError("Credentials are sent to Trino only over TLS. Remove tls=false, or add auth=none.")
        return uses_tls

    def _family(self, column: Any) -> Family:
        kind: str = column.type_code
        if kind.startswith("timestamp") and kind.endswith("with time zone"):
            return "instant"
        if kind.startswith("decimal") and column.scale == 0:
            return "integer"
        return _FAMILIES.get(kind.partition("(")[0], "other")

    def _adapted(self, tree: exp.Expr) -> exp.Expr:
        """A plain TIMESTAMP holds milliseconds, and would round the last instant of a day into the next."""
        for kind in tree.find_all(exp.DataType):
            if kind.is_type("timestamp", "timestampntz") and not kind.expressions:
                kind.set("expressions", [exp.DataTypeParam(this=exp.Literal.number(6))])
        return tree

    def _cancel(self) -> None:
        self._cursor.cancel()

    def _progress(self) -> str:
        rows = ((self._cursor and self._cursor.stats) or {}).get("processedRows")
        return f", {rows:,} rows read" if rows else ""

    def _message(self, error: Exception) -> str:
        if isinstance(error, trino.exceptions.TrinoQueryError):
            return str(error.message)
        if str(error).startswith(("error 401", "error 403")):
            return f"the login was refused. {_LOGIN_ADVICE}"
        if isinstance(error, trino.exceptions.TrinoConnectionError):
            detail = str(error).rpartition("Caused by ")[2]
            return f"the server cannot be reached. Check the host, the port, `tls` and `verify`. ({detail}"
        return str(error)
