"""Fill the `.sql` templates. Every value becomes a quoted literal unless it is already `Sql`."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from truelift.errors import TrueliftError, quoted

# Jinja marks what its macros return as Markup, so that type is the one that may pass unquoted.
Sql = Markup


def identifier(name: str) -> Sql:
    return Sql('"' + name.replace('"', '""') + '"')


def literal(value: object) -> Sql:
    match value:
        case Sql():
            return value
        case None | bool():
            return Sql({None: "NULL", True: "TRUE", False: "FALSE"}[value])
        case int() | float():
            # With an exponent, engines read a double; without one, a decimal that may round the result.
            text = str(value) if isinstance(value, int) or "e" in str(value) else f"{value}e0"
            return Sql(f"({text})" if text.startswith("-") else text)
        case datetime():
            return Sql(f"TIMESTAMP '{value.isoformat(' ')}'")
        case date():
            return Sql(f"DATE '{value}'")
        case timedelta():
            return Sql(f"INTERVAL '{value.total_seconds():.0f}' SECOND")
        case str():
            if "\0" in value:
                raise TrueliftError(f"{quoted(value)} holds a NUL character. Remove it from the data.")
            return Sql("'" + value.replace("'", "''") + "'")
        case Iterable():
            return Sql(", ".join(map(literal, value)))
    raise TypeError(f"no SQL literal for {type(value).__name__}")


def render(template: str, **values: object) -> Sql:
    return Sql(_environment().get_template(f"{template}.sql").render(values).strip())


def fragment(template: str, macro: str, *arguments: object) -> Sql:
    """One expression, from a macro in a template."""
    return Sql(getattr(_environment().get_template(f"{template}.sql").module, macro)(*arguments))


def alias(prefix: str, index: int) -> Sql:
    """A name of our own. Users' names stop at the first SELECT, so they cannot collide with ours."""
    if not re.fullmatch(r"[a-z_]+", prefix):
        raise ValueError(f"{prefix!r} is not a plain name")
    return Sql(f"{prefix}_{index}")


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("sql")),
        autoescape=True,
        finalize=literal,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
