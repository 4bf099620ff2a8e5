"""The engine that a spec asks for."""

from importlib import import_module
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.files import expanded
from truelift.spec import Spec
from truelift.warehouse.engine import Engine

_DRIVERS = {"trino": "trino", "postgres": "psycopg[binary]", "snowflake": "snowflake-connector-python"}


def connect(spec: Spec, folder: Path) -> Engine:
    address = spec.address
    if address is None or address.engine == "duckdb":
        from truelift.warehouse.embedded.engine import Embedded

        return Embedded(spec, folder / expanded(address.path) if address else None)
    try:
        module = import_module(f"truelift.warehouse.remote.{address.engine}")
    except ImportError as error:
        raise TrueliftError(
            f"This warehouse needs a driver ({error}). Install it with: pip install '{_DRIVERS[address.engine]}'"
            f", or from truelift's folder with: pip install '.[{address.engine}]'"
        ) from None
    engine: Engine = getattr(module, address.engine.title())(spec, address)
    return engine
