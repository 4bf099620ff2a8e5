"""Fill the `.sql` templates. Every value becomes a quoted literal unless it is already `Sql`."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup

from truelift.errors import TrueliftError, quoted
from truelift.templating import environment_for

# Jinja marks what its macros return as Markup, so that type is the one that may pass unquoted.
Sql = Markup

# How people and programs spell "no value", in upper case.
BLANKS = ("", "NA", "N/A", "#N/A", "<NA>", "NAN", "NAT", "NULL", "\\N")
# In lower case, and with the words that Excel saves in other languages.
YES = ("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar")
NO = ("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso", "onwaar")
EPOCH_SECONDS = (6e8, 4.1e9)  # about 1990 to 2100, so that no unit of time can be mistaken for another
EXACT_IN_A_DOUBLE = 2**53  # whole numbers up to this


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
            count, unit = (round(value.total_seconds()), "SECOND") if value.seconds else (value.days, "DAY")
            return Sql(f"INTERVAL '{count}' {unit}")
        case str():
            if "\0" in value:
                raise TrueliftError(f"{quoted(value)} holds a NUL character. Remove it from the data.")
            return Sql("'" + value.replace("'", "''") + "'")
        case Iterable():
            return Sql(", ".join(map(literal, value)))
    raise TypeError(f"no SQL literal for {type(value).__name__}")


def render(template: str, dialect: str = "duckdb", /, **values: object) -> Sql:
    return Sql(_environment(dialect).get_template(f"{template}.sql").render(values).strip())


def fragment(template: str, macro: str, *arguments: object, dialect: str = "duckdb") -> Sql:
    """One expression, from a macro in a template."""
    return Sql(getattr(_environment(dialect, native=True).get_template(f"{template}.sql").module, macro)(*arguments))


def compile_all() -> None:
    """For files, ahead of need."""
    for environment in (_environment("duckdb"), _environment("duckdb", native=True)):
        for name in environment.list_templates():
            environment.get_template(name)


def alias(prefix: str, index: int) -> Sql:
    """A name of our own. Users' names stop at the first SELECT, so they cannot collide with ours."""
    return Sql(f"{prefix}_{index}")


def preceded_by(views: str, query: str) -> str:
    """`views` is a list like `a AS (...), b AS (...)`."""
    return f"WITH {views},\n{query.removeprefix('WITH ')}" if query.startswith("WITH ") else f"WITH {views}\n{query}"


def _all_of(*conditions: Sql | None) -> Sql:
    return Sql(" AND ".join(filter(None, conditions)))


def _any_of(*conditions: Sql | None) -> Sql:
    return Sql(" OR ".join(filter(None, conditions)))


def _only_if(condition: Sql, value: Sql) -> Sql:
    return Sql(f"CASE WHEN {condition} THEN {value} END") if condition else value


def _snowflake_literal(value: object) -> Sql:
    """There a backslash in a string starts an escape."""
    return literal(value) if isinstance(value, Sql) else Sql(literal(value).replace("\\", "\\\\"))


@cache
def _environment(dialect: str, *, native: bool = False) -> Environment:
    """Statements are filled in DuckDB's dialect and converted afterwards; `native` fragments are not."""
    environment = environment_for(
        Path(__file__).with_name("sql"),
        f"{dialect}-{native}",
        extensions=["jinja2.ext.do"],
        finalize=_snowflake_literal if native and dialect == "snowflake" else literal,
        optimized=False,
    )
    environment.globals.update(dialect=dialect, sql=Sql, all_of=_all_of, any_of=_any_of, only_if=_only_if)
    environment.globals.update(BLANKS=BLANKS, YES=YES, NO=NO)
    environment.globals.update(EPOCH_SECONDS=EPOCH_SECONDS, EXACT_IN_A_DOUBLE=EXACT_IN_A_DOUBLE)
    return environment
