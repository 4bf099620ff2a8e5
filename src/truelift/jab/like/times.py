"""Dates and times: finding how a column spells them, and spelling others the same way.

A format is strftime's, with `%-d` for no leading zero and `%3f` for milliseconds.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from truelift.jab.tables.table import Column
from truelift.stats.arrays import Floats

DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAYS = (
    *(order.replace("/", mark) for order in ("%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y") for mark in "-/."),
    *(order.replace("/", mark) for order in ("%m/%d/%y", "%d/%m/%y", "%d/%b/%Y", "%d/%b/%y") for mark in "-/."),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%Y-%m", "%Y%m%d", ""),
)
_CLOCK = re.compile(r"(^|,? |T)\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AP]M)?")
_ZONE = re.compile(r"(?<=[\dM])(Z| ?UTC| ?GMT| ?[-+]\d\d(:?\d\d)?)$")
_FRACTION = re.compile(r"(?<=:\d\d)\.\d+")
_PEEK = 200


def seconds_of(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()


def time_at(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)


def read_times(texts: Sequence[str], *, bare_digits: bool) -> tuple[str, Floats] | None:
    """The format and the seconds since 1970, if nearly all are times. A zone counts as part of the spelling."""
    peek = list(texts[:: len(texts) // _PEEK + 1])
    formats = (form for example in dict.fromkeys(peek[:3]) for form in _formats(example))
    readings = {form: _parsed(peek, form) for form in dict.fromkeys(formats) if bare_digits or form != "%Y%m%d"}
    spans = {form: np.nanmax(read) - np.nanmin(read) for form, read in readings.items() if _is_complete(read)}
    if not spans:
        return None
    form = min(spans, key=spans.__getitem__)  # 1 to 12 March, with day and month swapped, would span a year
    return _with_padding(form, peek), _parsed(texts, form)


def spelled_times(seconds: Floats, form: str) -> Column:
    known, places = np.unique(seconds, return_inverse=True)
    marked = re.sub(r"%(\d)f", lambda found: "%f" + "\1" * (6 - int(found[1])), form).replace("%-", "\2%")
    texts = [time_at(time).strftime(marked) if time == time else "" for time in known.tolist()]
    if marked != form:
        cut = re.compile(r"\x020?|\d{" + str(marked.count("\1")) + r"}\x01+")
        texts = [cut.sub("", text) for text in texts]
    return np.array(texts, dtype=object)[places]


def _formats(example: str) -> Iterator[str]:
    clock, rest = _CLOCK.search(example), ""
    if clock:
        lead, seconds, fraction, half = (part or "" for part in clock.groups())
        digits = f".%{min(len(fraction) - 1, 6)}f" if fraction else ""
        zone = _ZONE.search(example, clock.end())
        rest = f"{lead}{'%I' if half else '%H'}:%M{seconds and ':%S'}{digits}{half and half[:-2] + '%p'}"
        rest += zone.group() if zone else ""
    forms = (day + rest for day in _DAYS if day + rest)
    yield from (form for form in forms if _is_complete(_parsed([example], form)))


def _parsed(texts: Sequence[str], form: str) -> Floats:
    plain = re.sub(r"(?<=%[MSp])[^%]*$", "", re.sub(r"\.%\df", "", form))
    has_clock = "%M" in form

    def seconds(text: str) -> float:
        try:
            bare = _FRACTION.sub("", _ZONE.sub("", text)) if has_clock else text
            time = datetime.strptime(bare, plain).replace(tzinfo=UTC)
        except ValueError:
            return np.nan
        return seconds_of(time) if 1800 < time.year < 2200 else np.nan

    known = {text: seconds(text) for text in set(texts)}
    return np.array([known[text] for text in texts])


def _is_complete(seconds: Floats) -> bool:
    return bool(np.isfinite(seconds).mean() > 0.97)


def _with_padding(form: str, texts: Sequence[str]) -> str:
    if any(re.search(r"(?<![\d:])\d[-/., ]|/\d$", _CLOCK.split(text)[0]) for text in texts):
        form = form.replace("%d", "%-d").replace("%m", "%-m")
    if any(re.search(r"(^|[ T])\d:", text) for text in texts):
        form = form.replace("%H", "%-H").replace("%I", "%-I")
    return form
