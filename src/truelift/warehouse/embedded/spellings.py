"""Work out how a column spells its numbers, times or ids. Every value must fit, and in one way only."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

from truelift.errors import TrueliftError, quoted
from truelift.warehouse.embedded.tables import TextTable
from truelift.warehouse.engine import Engine
from truelift.warehouse.relations import Column, OpenTable
from truelift.warehouse.templates import EXACT_IN_A_DOUBLE, Sql, fragment, literal, render

_WITH_POINT = ("plain_number", "yes_or_no", "decimal_point", "percent_point")
_WITH_COMMA = ("decimal_comma", "percent_comma")
NUMBER_SPELLINGS = (*_WITH_POINT, *_WITH_COMMA)
_RIVALS = {"plain_number": "decimal_comma", "decimal_point": "decimal_comma", "percent_point": "percent_comma"}
WRITTEN_TIMES = ("iso_without_zone", "iso_with_offset", "year_first", "dmy", "mdy", "month_name")
_EPOCHS = tuple(f"epoch_{unit}seconds" for unit in ("", "milli", "micro", "nano"))
_COUNTED_TIMES = ("yyyymmddhh", *_EPOCHS, "yyyymmdd", "spreadsheet_serial")
_WALL_CLOCK = ("iso_without_zone", "yyyymmdd", "yyyymmddhh", "spreadsheet_serial")  # the others give UTC
_QUICKER_WHEN_KNOWN = ("plain_number", "iso_without_zone", "iso_with_offset")


def spelled(macro: str, *arguments: object) -> Sql:
    return fragment("files/spellings", macro, *arguments)


@dataclass(frozen=True)
class Time:
    utc: Sql
    local: Sql
    is_date: bool


class Reader:
    """Gives the SQL that reads one column of `relation` as a number, a time or a label."""

    def __init__(self, engine: Engine, table: OpenTable, relation: Sql, column: Column, value: Sql) -> None:
        self._engine, self._table, self._relation, self._column = engine, table, relation, column
        self._value = value
        self._as_text = spelled("as_text", value)
        self._filled = value if isinstance(table, TextTable) else spelled("filled", value)
        self._place = f"column {quoted(column.name)} of {table.label}"

    @cached_property
    def _text(self) -> Sql:
        """Trimmed, and NULL if empty. Trimming every row costs more than looking for one that needs it."""
        if isinstance(self._table, TextTable) or self._column.is_number:
            return self._filled
        return self._as_text if self.example(spelled("may_need_trimming", self._as_text)) is None else self._filled

    def label(self) -> Sql:
        if self._column.family == "float":
            return spelled("float_as_text", self._value)
        return spelled("composed" if isinstance(self._table, TextTable) else "trimmed", self._value)

    def mark(self) -> Sql:
        """For a column of a number type: NULL where it is empty."""
        return spelled("not_nan", self._value) if self._column.family == "float" else self._value

    def text_id(self) -> Sql:
        if self._column.family == "float":
            self._refuse_rounded_ids(Sql(f"ISFINITE({self._value}) AND ABS({self._value}) > {EXACT_IN_A_DOUBLE}"))
            return self.label()
        if self._column.family == "integer":
            return self._as_text
        if self._column.family not in ("text", "decimal"):
            return self._text
        is_marked = self._holds_any(".,+")
        is_untidy = "FALSE" if isinstance(self._table, TextTable) else spelled("may_need_trimming", self._as_text)
        if self.example(Sql(f"{is_marked} OR {is_untidy}")) is None:
            return self._as_text
        if self.example(is_marked) is None:
            return self._text
        self._refuse_rounded_ids(Sql(rf"regexp_full_match({self._text}, '\d([.,]\d+)?(E\+\d\d|e\+(1[5-9]|[2-9]\d))')"))
        whole = spelled("formatted_id", self._text)
        if self.example(Sql(f"({is_marked}) AND {whole} IS NULL")) is None:  # else the marks are part of the ids
            return Sql(f"COALESCE({whole}, {self._text})")
        return self._text

    def number(self) -> Sql:
        if self._column.family == "float":
            message = f"{self._place} holds an infinite value. Correct it, or leave it out with `where`."
            return spelled("finite", self._value, message)
        if self._column.is_number:
            return spelled("double", self._value)
        spelling = self.number_spelling() or self._refuse(self._number_spellings(), "a number", "decimal")
        return self._read_known(spelling)

    def number_spelling(self) -> str | None:
        spelling = self._first_fit(self._number_spellings())
        in_doubt = spelling != "plain_number" or (
            isinstance(self._table, TextTable) and any(file.may_group_with_points for file in self._table.files)
        )
        if spelling in _RIVALS and in_doubt and not self._table.declared.decimal:
            fix = "Name the decimal mark: `decimal:` or --decimal, '.' or ','"
            self._refuse_rival(spelling, _RIVALS[spelling], fix)
        if spelling in ("decimal_point", "decimal_comma"):
            self._refuse_two_currencies()
        return spelling

    def has_long_whole_numbers(self) -> bool:
        """As doubles, neighbours among them would be equal."""
        return self.example(Sql(f"LENGTH({self._text}) > 15")) is not None and self._misfit("whole_number") is None

    def time(self) -> Time:
        if self._column.family in ("date", "timestamp", "instant"):
            zoned = self._column.family == "instant"
            value = spelled("in_utc" if zoned else "timestamp", self._value)
            return self._time(value, is_utc=zoned, is_date=self._column.family == "date")
        spellings = _COUNTED_TIMES if self._column.is_number else (*WRITTEN_TIMES, *_COUNTED_TIMES)
        spelling = self.time_spelling(spellings) or self._refuse(
            self._in_order(spellings), "a date or time", "date_order"
        )
        if spelling in _EPOCHS and not self._column.is_number:
            self._refuse_rounded_times()
        value = self._read_known(spelling)
        return self._time(value, is_utc=spelling not in _WALL_CLOCK, is_date=self._is_dated(spelling))

    def time_spelling(self, spellings: Sequence[str]) -> str | None:
        spelling = self._first_fit(self._in_order(spellings))
        if spelling in ("dmy", "mdy") and not self._table.declared.date_order:
            fix = "Say which comes first: `date_order:` or --date-order, dmy, mdy or ymd"
            if spelling == "dmy":
                self._refuse_rival("dmy", "mdy", fix)
            if self._year_may_lead(spelling):
                self._refuse_rival(spelling, "ymd", fix)
        return spelling

    def mostly_numbers(self) -> bool:
        """Whether the first values are numbers, so that a stray word is an error, not a reason to skip."""
        if self._column.is_number:
            return self.example(Sql(f"{self.mark()} IS NOT NULL")) is not None
        if self._column.family != "text":
            return False
        any_number = ", ".join(spelled(name, Sql("text")) for name in NUMBER_SPELLINGS)
        text = self._filled
        sql = render(
            "files/share", relation=self._relation, text=text, gap=spelled("is_gap", text), read=Sql(any_number)
        )
        return bool(self._engine.first(f"Looking at {self._place}", sql))

    def numbers_the_rows(self) -> bool:
        """Whether these are ids, under whatever name: measurements this close together would repeat."""
        sql = render("files/serial", relation=self._relation, value=self._as_text)
        return bool(self._engine.first(f"Looking at {self._place}", sql))

    def holds_durations(self) -> bool:
        return self.example(Sql(f"typeof({self._value}) = 'INTERVAL'")) is not None

    def example(self, condition: Sql) -> str | None:
        sql = render("example", value=self._value, relation=self._relation, condition=condition)
        found: str | None = self._engine.first(f"Checking {self._place}", sql)
        return found

    def _number_spellings(self) -> Sequence[str]:
        by_mark = {".": _WITH_POINT, ",": ("yes_or_no", *_WITH_COMMA), None: NUMBER_SPELLINGS}
        return by_mark[self._table.declared.decimal]

    def _in_order(self, spellings: Sequence[str]) -> Sequence[str]:
        order = self._table.declared.date_order
        return [*(name for name in spellings if name not in ("dmy", "mdy")), order] if order else spellings

    def _year_may_lead(self, spelling: str) -> bool:
        """26/03/01 to 26/03/28 read day first would span decades, as 01/03/26 to 28/03/26 would year first."""
        if self._misfit("ymd") is not None:
            return False
        sql = render("files/span", one=self._read("ymd"), other=self._read(spelling), relation=self._relation)
        return bool(self._engine.first(f"Checking {self._place}", sql))

    def _is_dated(self, spelling: str) -> bool:
        if spelling == "spreadsheet_serial":
            return self.example(Sql(f"TRY_CAST({self._text} AS DOUBLE) % 1 > 0")) is None
        return spelling == "yyyymmdd" or (
            spelling in (*WRITTEN_TIMES, "ymd") and self.example(self._holds_any(":")) is None
        )

    def _holds_any(self, characters: str) -> Sql:
        """Untrimmed, since this is asked of every row of a clean file."""
        return Sql(" OR ".join(f"CONTAINS({self._as_text}, {literal(one)})" for one in characters))

    def _time(self, value: Sql, *, is_utc: bool, is_date: bool) -> Time:
        zone = self._engine.timezone
        if zone == "UTC":
            return Time(value, value, is_date)
        if is_utc:
            return Time(value, spelled("utc_to_local", value, zone), is_date)
        return Time(spelled("local_to_utc", value, zone), value, is_date)

    def _read(self, spelling: str) -> Sql:
        return spelled(spelling, self._value if self._column.is_number else self._text)

    def _read_known(self, spelling: str) -> Sql:
        """For a spelling that the whole column was found to fit."""
        return self._read(f"known_{spelling}" if spelling in _QUICKER_WHEN_KNOWN else spelling)

    def _misfit(self, *spellings: str) -> str | None:
        readings, is_gap = ", ".join(map(self._read, spellings)), spelled("is_gap", self._text)
        return self.example(Sql(f"CASE WHEN COALESCE({readings}) IS NULL THEN NOT {is_gap} END"))

    def _first_fit(self, spellings: Sequence[str]) -> str | None:
        return next((spelling for spelling in spellings if self._misfit(spelling) is None), None)

    def _refuse(self, spellings: Sequence[str], what: str, setting: str) -> NoReturn:
        if (value := self._misfit(*spellings)) is not None:
            if chosen := getattr(self._table.declared, setting):
                what += f" with `{setting}` set to {quoted(chosen)}"
            raise TrueliftError(
                f"The {self._place} holds {quoted(value)}, which is not {what}. "
                "Correct it, or leave such rows out with `where` in a spec."
            )
        examples = dict.fromkeys(quoted(self._misfit(spelling)) for spelling in spellings)
        raise TrueliftError(
            f"The {self._place} spells {what} in more than one way, such as {' and '.join(list(examples)[:3])}. "
            "Use one spelling throughout."
        )

    def _refuse_rival(self, spelling: str, rival: str, fix: str) -> None:
        if self._misfit(rival) is None:
            value = self.example(Sql(f"{self._read(spelling)} <> {self._read(rival)}"))
            if value is not None:
                raise TrueliftError(f"In the {self._place}, {quoted(value)} can be read in two ways. {fix}.")

    def _refuse_two_currencies(self) -> None:
        symbol = spelled("currency", self._text)
        one = self.example(Sql(f"{symbol} IS NOT NULL"))
        if one and (other := self.example(Sql(f"{symbol} <> {spelled('currency', literal(one))}"))):
            raise TrueliftError(
                f"The {self._place} mixes currencies, as in {quoted(one)} and {quoted(other)}. Convert to one."
            )

    def _refuse_rounded_times(self) -> None:
        if value := self.example(Sql(rf"regexp_full_match({self._text}, '\d\.\d{{1,6}}E\+\d\d')")):
            raise TrueliftError(
                f"The times in the {self._place} were rounded, as in {quoted(value)}. Export the column again as text."
            )

    def _refuse_rounded_ids(self, condition: Sql) -> None:
        if (value := self.example(condition)) is not None:
            raise TrueliftError(
                f"The ids in the {self._place} were rounded, as in {quoted(value)}, so different units "
                "look alike. Export the column again as text."
            )
