"""The services' keys and addresses. They come from the environment, and from nowhere else."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from truelift.errors import TrueliftError


@dataclass(frozen=True)
class Service:
    name: str
    key_variable: str
    key_advice: str
    address_variable: str
    default_address: str
    api_path: str
    requests_a_second: float
    burst: int

    def key(self) -> str:
        key = _setting(self.key_variable)
        if not key:
            raise TrueliftError(f"{self.key_variable} is not set. Set it to {self.key_advice}.")
        if not re.fullmatch(r"[!-~]+", key):  # the HTTP library's own complaint would quote it
            raise TrueliftError(f"{self.key_variable} holds a space or a character that no key has. Copy it again.")
        return key

    def address(self) -> str:
        """Without the API's path, which people tend to paste along."""
        address = _setting(self.address_variable) or self.default_address
        if not address:
            raise TrueliftError(f"{self.address_variable} is not set. Set it to the address of your {self.name}.")
        address = address if "://" in address else f"https://{address}"
        if not _is_plain(address):
            raise TrueliftError(
                f"{self.address_variable} should read like https://HOST, with no login or query. Correct it."
            )
        return address.rstrip("/").removesuffix(self.api_path)


NOTION = Service(
    name="Notion",
    key_variable="NOTION_TOKEN",
    key_advice="the secret of a Notion integration",
    address_variable="NOTION_API_URL",
    default_address="https://api.notion.com",
    api_path="/v1",
    requests_a_second=3,
    burst=10,
)
STATSIG = Service(
    name="Statsig",
    key_variable="STATSIG_CONSOLE_KEY",
    key_advice="a Console API key (not an SDK key)",
    address_variable="STATSIG_API_URL",
    default_address="https://statsigapi.net",
    api_path="/console/v1",
    requests_a_second=5,
    burst=40,
)
METABASE = Service(
    name="Metabase",
    key_variable="METABASE_API_KEY",
    key_advice="an API key from Metabase's admin settings",
    address_variable="METABASE_URL",
    default_address="",
    api_path="/api",
    requests_a_second=10,
    burst=20,
)


def without_keys(text: str, *, shortest: int = 8) -> str:
    """By default a very short key is left, since in a user's text it is far more likely to be a word."""
    keys = {_setting(service.key_variable) for service in (NOTION, STATSIG, METABASE)}
    for key in sorted((key for key in keys if len(key) >= shortest), key=len, reverse=True):
        for spelling in (key, quote(key, safe=""), key.replace("/", "\\/")):
            text = text.replace(spelling, "***")
    return text


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip().strip("\"'")


def _is_plain(address: str) -> bool:
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname and parts.hostname.encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"[@?#\s\x00-\x1f]", address)
