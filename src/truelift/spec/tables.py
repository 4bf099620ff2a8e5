"""The tables of a spec."""

import codecs
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from truelift.documents import Section
from truelift.errors import quoted
from truelift.spec.values import AnyCase, Filled

NO_ARMS = "<no arms>"  # as `variant`, for data from before any experiment: every row is in control

_Action = Literal["keep", "cap", "exclude"]
SpammerAction = Annotated[_Action, AnyCase]
SPAMMER_ACTIONS: tuple[str, ...] = get_args(_Action)


class Table(Section):
    """Where rows come from, and what settles an ambiguous spelling in them."""

    table: Filled | None = None
    sql: Filled | None = None
    where: Filled | None = None
    partition: Filled | None = None  # a warehouse table's date column, where it is not `time`
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Annotated[Literal["dmy", "mdy", "ymd"], AnyCase] | None = None
    sheet: str | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
        except LookupError:
            raise ValueError(f"{quoted(name)} is not an encoding. Try utf-16 or windows-1252.") from None
        return codecs.lookup(name).name

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.table is None) == (self.sql is None):
            raise ValueError("give either `table` or `sql`.")
        return self


class Exposures(Table):
    variant: str
    unit: Filled | None = None
    time: Filled | None = None
    experiment: Filled | None = None
    count: Filled | None = None  # each row sums up this many units

    @model_validator(mode="after")
    def _rows_are_units_or_totals(self) -> Self:
        if self.count and self.unit:
            raise ValueError("with `count` each row sums up many units, so leave out `unit`.")
        return self


class Units(Table):
    unit: Filled


class Source(Units):
    time: Filled | None = None
    id: Filled | None = None


class Spammers(Section):
    """Who counts as a spammer or bot, and what to do with them. Any one rule marks a unit."""

    action: SpammerAction = "keep"
    column: Filled | None = None
    ids: Units | None = None
    source: Filled | None = None
    max_events: Annotated[int, Field(ge=1)] | None = None

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if (self.source is None) != (self.max_events is None):
            raise ValueError("an activity rule needs both `source` and `max_events`.")
        if self.action != "keep" and not self.has_rule:
            raise ValueError(
                f"to {self.action} spammers, say who they are: `column: is_bot`, "
                "`ids: {table: bots.csv, unit: id}`, or `source: NAME` with `max_events: 100`."
            )
        return self

    @property
    def has_rule(self) -> bool:
        return bool(self.column or self.ids or self.source)
