"""Durations, dates, shares and names as people type them in a spec or a flag."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator

from truelift.documents import OneOrMany
from truelift.errors import near_miss, quoted

Correction = Literal["holm", "benjamini_hochberg"]

_UNITS = {
    timedelta(weeks=1): ("w", "week", "weeks"),
    timedelta(days=1): ("d", "day", "days"),
    timedelta(hours=1): ("h", "hr", "hour", "hours"),
    timedelta(minutes=1): ("min", "mins", "minute", "minutes"),
    timedelta(seconds=1): ("s", "sec", "second", "seconds"),
}
_LONGEST_DURATION = timedelta(days=3650)
_YEARS = range(1900, 2200)


def parse_duration(value: object) -> timedelta:
    if str(value) == "0":
        return timedelta()
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():.0f}s"
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*([a-z]+)", str(value).strip().lower())
    unit = next((unit for unit, names in _UNITS.items() if match and match[2] in names), None)
    if not match or not unit:
        raise ValueError(f"{quoted(value)} is not a duration. Write it like 7d, 24h, 2w or 30min.")
    if float(match[1]) > _LONGEST_DURATION / unit:
        raise ValueError(f"{quoted(value)} is past the limit of {_LONGEST_DURATION.days} days.")
    return timedelta(seconds=round(float(match[1]) * unit.total_seconds()))


def spell_duration(duration: timedelta) -> str:
    unit = next(unit for unit in list(_UNITS)[1:] if not duration % unit)
    return f"{duration // unit}{_UNITS[unit][0]}"


def _longer_than_nothing(duration: timedelta) -> timedelta:
    if not duration:
        raise ValueError("a duration of 0 holds no events. Write it like 7d.")
    return duration


def parse_when(value: object) -> date:
    """A date, or a datetime when a time of day is given. Only year-first spellings are unambiguous."""
    match = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([ T].+)?", str(value).strip())
    try:
        if not match or int(match[1]) not in _YEARS:
            raise ValueError
        day = date(int(match[1]), int(match[2]), int(match[3]))
        return datetime.fromisoformat(f"{day}{match[4]}") if match[4] else day
    except ValueError:
        raise ValueError(
            f"{quoted(value)} is not a date. Write it year first, like 2026-03-01 or 2026-03-01 14:30."
        ) from None


def _parse_share(value: Any) -> Any:
    """`5%` as 0.05."""
    match = re.fullmatch(r"([-+]?(?:\d*\.)?\d+)\s*%", value.strip()) if isinstance(value, str) else None
    return float(f"{match[1]}e-2") if match else value


def _refuse_bare_percentage(value: Any) -> Any:
    if re.fullmatch(r"[-+]?\d+(\.\d*)?", str(value)) and abs(float(value)) > 1:
        raise ValueError(f"{quoted(value)} would mean {float(value):.0%}. Write a share like 0.05, or {value}%.")
    return value


def _spell_share(share: float) -> float | str:
    return share if abs(share) <= 1 else f"{Decimal(repr(share)):%}"


def parse_split(split: Any) -> Any:
    """`A=95,B=5` as a mapping."""
    if not isinstance(split, str):
        return split
    pairs = [pair.rpartition("=") for pair in split.split(",")]
    shares = {arm.strip(): share.strip() for arm, _, share in pairs}
    if "" in shares or len(shares) < len(pairs):
        raise ValueError(f"write {quoted(split)} as each arm once with its share, like A=95,B=5.")
    return shares


def _within_reach(value: float) -> float:
    """Further out, the powers that a test takes of it overflow."""
    if value and not 1e-60 <= abs(value) <= 1e60:
        raise ValueError(f"{value:g} is past the limits of 1e-60 and 1e60. Use another unit of measure.")
    return value


# PostgreSQL takes these zones for abbreviations, which have no summer time.
_SAME_CLOCK = {"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}


def _known_zone(name: str) -> str:
    if name.upper() == "UTC":
        return "UTC"
    from zoneinfo import available_timezones

    zones = available_timezones() - {"localtime"}  # the machine's zone must never matter
    closest = near_miss(name, zones)
    if closest and closest.casefold() == name.casefold():
        return _SAME_CLOCK.get(closest, closest)
    advice = f"Did you mean {quoted(closest)}?" if closest else "Use a name like Europe/Berlin."
    raise ValueError(f"{quoted(name)} is not a time zone. {advice}")


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("the value is empty. Fill it in, or remove the key.")
    return text


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, bool) or hasattr(value, "dtype") else value


def _without_repeats(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Duration = Annotated[timedelta, PlainValidator(parse_duration), PlainSerializer(spell_duration)]
Window = Annotated[Duration, AfterValidator(_longer_than_nothing)]
When = Annotated[date, PlainValidator(parse_when), PlainSerializer(lambda when: when.isoformat())]
Weight = Annotated[float, BeforeValidator(_parse_share)]
Share = Annotated[Weight, BeforeValidator(_refuse_bare_percentage), PlainSerializer(_spell_share)]
Alpha = Annotated[Share, Field(ge=1e-6, le=0.5)]
Magnitude = Annotated[float, AfterValidator(_within_reach)]
Filled = Annotated[str, AfterValidator(_filled)]
Zone = Annotated[str, AfterValidator(_known_zone)]
ArmName = Annotated[str, BeforeValidator(_as_text), AfterValidator(str.strip)]
Names = Annotated[tuple[str, ...], OneOrMany, AfterValidator(_without_repeats)]
