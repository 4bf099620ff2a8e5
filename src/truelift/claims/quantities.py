"""The numbers in plain text, as people write them. Dates, versions, tickets and names such as D7 are not numbers."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from truelift.claims.people import ANY_PEOPLE

Unit = Literal["percent", "points", "money", "multiple", "time", "plain"]
Hedge = Literal["about", "above", "below"]

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|(?-i:May)|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_NO_UNIT = r"(?![\d%]|[.,]\d|\ ?(?:%|pp\b|pts?\b|points?\b|ms\b))"
_DAY = rf"[0-3]?\d(?:st|nd|rd|th)?{_NO_UNIT}"
_THROUGH = r"\ ?(?:[-–—→]|to|through|and)\ ?"
_YEAR = r"(?:,?\ (?:19|20)\d\d\b)"
A_DAY = rf"(?:{_DAY}\ (?:of\ )?{_MONTH}|{_MONTH}\ {_DAY})"
_LABELS = (
    r"day|week|wk|month|ticket|issue|pr|bug|version|build|release|ios|android|phase|step|stage|wave|tier|sprint"
    r"|figure|fig\.|table|section|appendix|slide|page|note|id|no\.|experiment|exp|round|level|gate|option|top|iteration"
)
_NOT_A_NUMBER = rf"""
      \d{{4}}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+Z?)? | \d\d?[/.-]\d\d?[/.-](?:20)?\d\d\b(?![/%.]\d|%)
    | {_DAY}(?:{_THROUGH}{_DAY})?\ (?:of\ )?{_MONTH}{_YEAR}?
    | {_MONTH}(?:\ {_DAY}(?:{_THROUGH}{_DAY})?{_YEAR}?|{_YEAR})
    | \d\d?:\d\d(?::\d\d)?(?:\ ?[ap]m\b)? | \d\d?\ ?[ap]m\b
    | (?:in|since|of|early|late|during|[QH][1-4]|FY)\ (?:19|20)\d\d\b(?![.,]\d|\ (?:{ANY_PEOPLE}))
    | v?\d+(?:\.\d{{1,2}}){{2,}}(?!\d) | \d{{1,2}}(?:[/:]\d{{1,2}})+(?![\d%]|[.,]\d)
    | (?:{_LABELS})s?[ -]\#?\d{{1,7}}{_NO_UNIT}(?:[-–]\d+{_NO_UNIT})?
    | (?:version|build|release|ios|android|app|sdk)\ (?:[>≥]=?\ ?)?\d+\.\d+{_NO_UNIT}\+?
    | \d\ in\ (?:\d|10)\b{_NO_UNIT} | \#\d+ | (?-i:[A-Z]{{2,10}})-\d+{_NO_UNIT} | \d+(?:st|nd|rd|th)\b
"""
_SCALES = {
    "k": 1e3,
    "thousand": 1e3,
    "m": 1e6,
    "mm": 1e6,
    "mn": 1e6,
    "million": 1e6,
    "b": 1e9,
    "bn": 1e9,
    "billion": 1e9,
}
SECONDS = {
    "ms": 1e-3,
    "s": 1,
    "min": 60,
    "h": 3600,
    "day": 86_400,
    "week": 604_800,
    "month": 2_629_800,
    "year": 31_557_600,
}
# A name for each way to end a number -> how it is written, its unit, and what it is worth in that unit.
_ENDINGS: dict[str, tuple[str, Unit, float]] = {
    "bps": (r"bps?|basis[ -]points?", "points", 0.01),
    "pp": (r"(?:percentage|percent|pct|%)[ -]?(?:points?|pts?)|%p|p\.p\.?|pp(?:ts?|s)?|pts?|points?", "points", 1),
    "percent": (r"%|per\ ?cent|pct", "percent", 1),
    "times": (r"[x×]|times|fold", "multiple", 1),
    "currency": (r"[€£]|USD|EUR|GBP|CAD|AUD|CHF|SEK|INR|JPY|dollars?|euros?|pounds?", "money", 1),
    "cents": (r"cents?|¢", "money", 0.01),
    "ms": (r"ms(?:ecs?)?|milliseconds?", "time", 1),
    "s": (r"s|secs?|seconds?", "time", 1),
    "min": (r"mins?|minutes?", "time", 1),
    "h": (r"h|hrs?|hours?", "time", 1),
    "day": (r"d|days?", "time", 1),
    "week": (r"wks?|weeks?", "time", 1),
    "month": (r"mos?|months?", "time", 1),
    "year": (r"yrs?|years?", "time", 1),
}
_SIGNS = {"usd": "$", "us$": "$", "dollar": "$", "eur": "€", "euro": "€", "gbp": "£", "pound": "£"}
_SIGNS |= {"cad": "c$", "aud": "a$", "jpy": "¥", "inr": "₹"}
_NO_ENDING: tuple[str, Unit, float] = ("", "plain", 1)
_SPELLED = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()  # noqa: SIM905
_WORDS: dict[str, float] = {word: n for n, word in enumerate(_SPELLED, 1)}
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS, 2)}
_WORDS |= {"sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19, "half a": 0.5, "a full": 1}
_COMPOUND = rf"(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_SPELLED[:9])})"
_MULTIPLES = {"doubled": 2, "twice": 2, "tripled": 3, "quadrupled": 4, "halved": 0.5, "cut in half": 0.5}
_MULTIPLES |= {f"{word} {rest}": n for word, n in (("double", 2), ("triple", 3)) for rest in ("that", "the", "what")}
_MULTIPLES |= {"trebled": 3, "doubles": 2, "triples": 3, "halves": 0.5, "a halving": 0.5, "a doubling": 2}
SHARES = {"half": 50, "a third": 100 / 3, "a quarter": 25, "a fifth": 20, "a tenth": 10, "two thirds": 200 / 3}
SHARES |= {"one third": 100 / 3, "one quarter": 25, "one fifth": 20, "three quarters": 75}
_NUMBER = re.compile(
    rf"""(?<![\w.])(?=[\w$€£¥₹.\#+–-])(?:
      (?P<skipped>{_NOT_A_NUMBER})
    | (?P<multiple>{"|".join(map(re.escape, _MULTIPLES))})\b
    | (?P<share>{"|".join(map(re.escape, SHARES))})\b(?![ -](?:of|an?|the)\b)
    | (?P<sign>(?<![%)])[-+–]|(?<![%)\d]\ )\+\ |(?<=[(\[=]\ )-\ |(?<=[(\[=])-\ )?
      (?P<symbol>(?:US|[ACR])?[$€£¥₹]\ ?|(?:USD|EUR|GBP|CHF)\ ?)?(?P<late_sign>(?<=[$€£])[-+])?
      (?: (?P<digits>[1-9]\d{{0,2}}(?:(?:[,'\u202f]\d{{3}}){{1,5}}(?:\.\d+)?|(?:\.\d{{3}}){{2,5}}|\.\d{{3}},\d\d?
                      |(?:\ \d{{3}}){{1,2}}(?=\ (?:{ANY_PEOPLE}|per)))(?!\d)
                    |\d{{1,15}}(?:\.\d{{1,20}}|,\d{{1,4}}(?![.,]?\d))?|\.\d{{1,20}})
          (?:(?:e|\ ?[x×]\ ?10\^)(?P<exponent>[-+]?\d\d?)(?!\d))?
        | (?P<word>{_COMPOUND}|{"|".join(map(re.escape, _WORDS))})(?=[ -])
        | (?P<one>a)(?=\ (?:dollar|euro|percentage\ point)\b))
      (?:(?P<scale>k|mm?|mn|bn?|\ (?:thousand|million|billion|bn|k|(?-i:M)))\b)?
      (?:[ \u202f-]?(?:{"|".join(f"(?P<{name}>{written})" for name, (written, _, _) in _ENDINGS.items())}))?
      (?:(?<=[%×€£¢])|(?!\w))
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_HEDGE = re.compile(
    r"""(?:(?P<about>[~≈]|\b(?:about|around|roughly|approx(?:imately|\.)?|nearly|almost|circa|ca?\.|close\ to|some
                              |just\ (?:over|under|above|below|shy\ of|short\ of)|near|something\ like
                              |a\ (?:little|bit)\ (?:over|under)))
        | (?P<below><=?|≤|\b(?:under|below|inferior\ to|less\ than|fewer\ than|at\ most|no\ more\ than|within))
        | (?P<above>(?<![-=])>=?|≥|\b(?:over|above|superior\ to|more\ than|greater\ than|at\ least
                                   |upwards\ of|north\ of))
       )\ ?(?:an?\ )?$""",
    re.VERBOSE | re.IGNORECASE,
)
_LEADS_A_SHARE = re.compile(r"(?i)\b(?:(?:by|up|down)(?: \w+)?|(?:cut|slashed|sliced|chopped)s?(?: \w+){0,4} in) $")
_SMALL_COUNT = 12
_SUPERSCRIPT = re.compile(r" ?[x×] ?10⁻([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2})")


@dataclass(frozen=True, slots=True)
class Quantity:
    """`-4.1%` has the value -4.1, `$2k` 2000, `50 bps` 0.5 points, and `14 days` 14 with the time unit `day`."""

    value: float
    unit: Unit
    precision: float  # what the last written digit is worth: 0.1 for 4.1%, 1000 for $2k
    span: tuple[int, int]
    hedge: Hedge | None = None
    signed: bool = False
    time_unit: str | None = None  # a key of SECONDS
    other_value: float | None = None  # 1,250 may be 1.25 where the comma is the decimal mark, and 1.250 may be 1250
    currency: str | None = None  # the same for each way to write one

    @property
    def is_bound(self) -> bool:
        return self.hedge in ("above", "below")

    @property
    def is_period(self) -> bool:
        return self.time_unit in ("day", "week", "month")

    @property
    def is_small_count(self) -> bool:
        """`two arms` and `3 things to note` are not results."""
        return self.unit == "plain" and self.precision == 1 and not self.signed and self.value <= _SMALL_COUNT


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    for match in _NUMBER.finditer(text):
        if (not found or match.start() >= found[-1].span[1]) and (quantity := _quantity(match)):
            start = quantity.span[0]
            hedge = _HEDGE.search(text, max(start - 20, 0), start)
            found.append(replace(quantity, hedge=_hedge(hedge)) if hedge else quantity)
    return found


def _hedge(match: re.Match[str]) -> Hedge:
    return "about" if match["about"] else "below" if match["below"] else "above"


def _quantity(match: re.Match[str]) -> Quantity | None:
    if match["skipped"]:
        return None
    if match["multiple"]:
        return Quantity(_MULTIPLES[match[0].casefold()], "multiple", 0.1, match.span(), "about")
    if match["share"]:
        is_change = _LEADS_A_SHARE.search(match.string[max(match.start() - 48, 0) : match.start()])
        return Quantity(SHARES[match[0].casefold()], "percent", 5, match.span(), "about") if is_change else None
    ending = match.lastgroup if match.lastgroup in _ENDINGS else None
    return None if match["word"] and not ending else _number(match, ending)  # `one` alone is seldom a figure


def _number(match: re.Match[str], ending: str | None) -> Quantity:
    _, unit, worth = _ENDINGS[ending] if ending else _NO_ENDING
    if match["symbol"]:
        unit, worth = "money", 1
    value, precision, other = _digits(match["digits"]) if match["digits"] else _spelled(match["word"] or "one")
    worth *= _SCALES.get((match["scale"] or "").strip().casefold(), 1) * 10.0 ** int(match["exponent"] or 0)
    end, sign = match.end(), (match["sign"] or match["late_sign"] or "").strip()
    if tiny := _SUPERSCRIPT.match(match.string, match.end("digits")) if match["digits"] else None:
        power = int("".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(digit)) for digit in tiny[1]))
        unit, worth, end = "plain", 10.0**-power, tiny.end()
    factor = -worth if sign in ("-", "–") else worth
    span, time_unit, other = (match.start(), end), ending if unit == "time" else None, other and other * factor
    return Quantity(value * factor, unit, precision * worth, span, None, bool(sign), time_unit, other, _currency(match))


def _currency(match: re.Match[str]) -> str | None:
    """What follows says more: `$5 CAD`."""
    written = (match["currency"] or match["symbol"] or "").strip().casefold().removesuffix("s")
    return _SIGNS.get(written, written) or None


def _spelled(word: str) -> tuple[float, float, None]:
    value = _WORDS.get(word.casefold()) or sum(_WORDS.get(part, 0) for part in re.split("[ -]", word.casefold()))
    return value, min(value, 1), None


def _digits(written: str) -> tuple[float, float, float | None]:
    """The value, the worth of its last digit, and the value under the other convention where that is possible."""
    digits = re.sub(r"[' \u202f]", "", written)
    is_open = bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits))
    other = (float(digits.replace(",", ".")) if "," in digits else float(digits) * 1000) if is_open else None
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif "," in digits or digits.count(".") > 1:
        digits = digits.replace(".", "").replace(",", ".")
    whole, _, decimals = digits.rpartition(".") if "." in digits else (digits, "", "")
    return float(f"{whole.replace('.', '') or 0}.{decimals}"), 10.0 ** -len(decimals), other
