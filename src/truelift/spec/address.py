"""The address in `warehouse:`, taken apart so that a secret typed into it is never shown or stored."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode

_ENGINES = {
    "trino": "trino",
    "postgresql": "postgres",
    "postgres": "postgres",
    "snowflake": "snowflake",
    "duckdb": "duckdb",
}
_SECRET_OPTION = re.compile(r"pass(?!file)|pwd|token|secret|jwt|key$|credential", re.IGNORECASE)
_HOST = re.compile(r"(?:\[(?P<ipv6>[\da-fA-F:]+)\]|(?P<name>[\w.%-]*))(?::(?P<port>\d{1,5}))?(?:/(?P<path>[^:@]*))?")
# No message quotes the address: where it cannot be taken apart, any of it may be the password.
_FORMS = (
    "write it like trino://USER@HOST/CATALOG/SCHEMA, postgresql://USER@HOST/DATABASE, "
    "snowflake://USER@ACCOUNT/DATABASE/SCHEMA or duckdb://FILE."
)


@dataclass(frozen=True)
class Address:
    engine: str
    path: str = ""
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(cls, text: object) -> "Address":
        if not isinstance(text, str):
            raise ValueError(_FORMS)
        scheme, separator, rest = text.strip().partition("://")
        if not separator and scheme.lower().endswith((".duckdb", ".db", ".ddb")):
            return cls("duckdb", scheme)
        engine = _ENGINES.get(scheme.lower().partition("+")[0])  # as in postgresql+psycopg
        if engine is None or not separator:
            raise ValueError(_FORMS)
        if engine == "duckdb" and "?" in rest:
            raise ValueError(_FORMS)
        return cls(engine, rest) if engine == "duckdb" else cls._of_server(engine, rest)

    @classmethod
    def _of_server(cls, engine: str, text: str) -> "Address":
        """People paste passwords that hold @, /, ? or #, where a URL parser would cut them in two."""
        text, *query = re.split(r"\?(?=[\w.-]+=)", text, maxsplit=1)
        login, _, place = text.rpartition("@")
        user, _, password = login.partition(":")
        if not (found := _HOST.fullmatch(place)) or int(found["port"] or 0) > 65535:
            raise ValueError(_FORMS)
        if any(map(_may_hide_a_secret, "".join(query).split("&"))):
            raise ValueError(
                f"{_FORMS} Join options with &, and write a ? in a password as %3F, an @ elsewhere as %40."
            )
        return cls(
            engine,
            path=unquote(found["path"] or "").strip("/"),
            host=unquote(found["ipv6"] or found["name"]),
            port=int(found["port"]) if found["port"] else None,
            user=unquote(user),
            password=unquote(password),
            options={key.lower(): value for key, value in parse_qsl("".join(query).replace("+", "%2B"))},
        )

    @property
    def secrets(self) -> list[str]:
        return [self.password, *(value for key, value in self.options.items() if _SECRET_OPTION.search(key))]

    @property
    def public(self) -> str:
        """The address without its secrets."""
        if self.engine == "duckdb":
            return f"duckdb://{self.path}"
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        place = host + (f":{self.port}" if self.port else "") + (f"/{quote(self.path)}" if self.path else "")
        shown = {key: value for key, value in self.options.items() if not _SECRET_OPTION.search(key)}
        query = "?" + urlencode(shown, safe="/~", quote_via=quote) if shown else ""
        return f"{'postgresql' if self.engine == 'postgres' else self.engine}://{user}{place}{query}"


def _may_hide_a_secret(option: str) -> bool:
    """The rest of a password that holds a ?, or a secret option run together with one that would be shown."""
    key, _, value = option.partition("=")
    if _SECRET_OPTION.search(key):
        return False
    return ("@" in option and key.lower() != "user") or bool(_SECRET_OPTION.search(value.rpartition("=")[0]))
