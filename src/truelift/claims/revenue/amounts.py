"""What each number around a revenue projection stands for, and over what period."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from truelift.claims.documents.passages import Passage
from truelift.claims.people import ANY_PERSON
from truelift.claims.quantities import SECONDS, Quantity, quantities

Role = Literal["total", "baseline", "population", "per_unit", "price", "share", "other"]

_MOST_FIGURES = 30  # a sentence with more is pasted data, and each would be read against all the others
DAYS = {name: SECONDS[name] / SECONDS["day"] for name in ("day", "week", "month", "year")}
DAYS |= {"fortnight": 14, "quarter": DAYS["year"] / 4, "half": DAYS["year"] / 2}
_PERIOD_NAMES = {
    "day": r"daily|(?-i:DAUs?)",
    "week": r"weekly|(?-i:WAUs?)",
    "fortnight": r"fortnightly|bi-?weekly",
    "month": r"monthly|(?-i:MRR|MAUs?)|/ ?mo|pcm",
    "quarter": r"quarterly|(?:in|for) Q[1-4]",
    "year": r"annual(?:ly|i[sz]\w+)?|yearly|(?-i:ARR)|per annum|p\.a|/ ?yr?|full[- ]year"
    r"|(?:in|for) (?:FY ?\d\d(?:\d\d)?|20\d\d)",
    "half": r"(?:in|for) H[12]",
}
_EACH = r"(?:\b(?:per|an?|each|every|first|next|coming|this)\b[ -]|/ ?)(?:(?:full|typical|average|calendar) )?"
PERIOD = re.compile(
    "|".join(rf"(?P<{unit}>(?:{_EACH}{unit}|(?:\b|(?=/))(?:{names}))\b)" for unit, names in _PERIOD_NAMES.items()), re.I
)
_UNITS = rf"(?:{ANY_PERSON}|sign-?up|head|visit|session)"
_SALES = r"(?:order|conversion|purchase|sale|booking|subscription|transaction|checkout|basket|buyer|trial)"
_IS_PER_UNIT = re.compile(
    rf"^ ?(?:[\w-]+ ){{0,3}}?(?:(?:per|an?|each) |/ ?)(?:[\w-]+ ){{0,2}}?{_UNITS}|^ ?(?:ARPU|each\b)", re.I
)
_IS_PRICE = re.compile(
    rf"^ ?(?:[\w-]+ ){{0,2}}?(?:(?:per|an?|each) |/ ?|average )(?:\w+ )?{_SALES}|^ ?(?:AOV|LTV)", re.I
)
_NAMES_PER_UNIT = re.compile(rf"(?:per[ -]|/)(?:[\w-]+ )?{_UNITS}|\b(?:arpp?u|arpdau|rpu|rpv)\b", re.I)
_NAMES_PRICE = re.compile(
    rf"\baov\b|\bltv\b|\bprice|{_SALES} (?:value|size)|(?:per|each) {_SALES}|average {_SALES}", re.I
)
_COUNTS_UNITS = re.compile(rf"^\+? ?(?:[\w-]+ ){{0,3}}?(?:{_UNITS}|[MWD]AU)", re.I)
_NAMES_UNITS = re.compile(rf"(?:{_UNITS}s|traffic|audience|[MWD]AUs?)\b[^.;]{{0,30}}$", re.I)
_IS_BASELINE = re.compile(
    r"\b(?:baseline|base(?! case| scenario)|current(?:ly)?|today|existing|appl\w+ (?:\w+ )?to"
    r"|(?:on|of|against) (?:our|the|an?)|on|against|revenue (?:is|was)|(?:we|it) (?:make|earn|do)"
    r"|makes|earns|does|generates|brings in|accounts for|processes|last year)\b"
    r"(?:(?!\bwould\b|\bwill\b|\badd|\bgain|\b(?:up)?lift)[^,;]){0,32}$",
    re.I,
)
_FOLLOWED_BY_BASELINE = re.compile(r"^ ?(?:[\w-]+ ){0,4}?(?:baseline|base|business|today|currently)\b", re.I)
_IS_NO_BASELINE = re.compile(r"impact|effect on|increment|extra|addition|\bmore\b", re.I)
_ROLLED_OUT = re.compile(r"\b(?:rolled out|(?:at|on) full (?:roll-?out|launch))[^.;]*, ", re.I)
GAIN = re.compile(
    r"\b(?:add(?:s|ed|ing|itional)?|extra|more|increment\w*|gain\w*|impact|(?:up)?lift\w*|upside|worth|translat\w+"
    r"|opportunity|effect on|benefit|boost\w*|increase[sd]?|on the table|delta|difference|unlock\w*)\b",
    re.I,
)
_OUTLAY = (
    r"budget|target|goal|hurdle|threshold|invest\w*|fees?|licen[cs]\w+|savings?|hosting|infra\w*|market|salar\w+"
    r"|maintenance|expenses?|coupons?|vouchers?|credits?|refunds?|okr"
)
_FOLLOWS_OTHER_MONEY = re.compile(
    rf"(?<!would )(?<!will )(?<!could )\bcosts?\b(?! us)|\b(?:{_OUTLAY}|spend(?:ing)? on|we (?:spend|need)|pay|who"
    r"|sav(?:e|es|ed)|break[- ]?even|hypothes\w+|planned|business case|originally)\b"
    r"|\b(?:previous|prior|earlier|last \w+'s) (?:\w+ )?(?:test|experiment|launch|estimate|draft)"
    r"|(?:\b(?:not|rather than|instead of|(?:up|down) from)|±|\+/-)"
    r"(?: the| our| about| around| roughly)? ?~?$",
    re.I,
)
_REACHES = re.compile(
    r"\b(?:reach(?:es)?|(?:ris|grow|climb|increas|tak|bring|lift|push|rais)\w*(?: [\w-]+){0,3}(?<! up)(?<! close) to"
    r"|go up to)(?: about| around| roughly)? ?~?$",
    re.I,
)
_NAMES_A_GAIN = re.compile(r"\b(?:gains?|impact|uplift|upside|benefit|extra|incremental|additional|added)\b", re.I)
_RECURS = re.compile(r"\b(?:plan|price[sd]?|subscri\w+|members?(?:hips?)?|pays?|paying)\b", re.I)
_PRECEDES_OTHER_MONEY = re.compile(
    rf"^ ?(?:(?!against|versus|vs|above|below|over|than|beat|toward|after|before|net)[\w/-]+ ){{0,4}}?"
    rf"(?:(?:{_OUTLAY}|costs?|discount|plan|tier|to (?:build|run|maintain)"
    r"|we (?:had )?(?:estimat|expect|hop|assum)ed)\b"
    r"|(?:more|less) than (?!control|today|now|before|the (?:old|current|control)))",
    re.I,
)
_CLAUSE = re.compile(r"[,;:()=≈→]|\b(?:or|and|so|which|that is)\b| [-–—] ")
_OPERATOR = re.compile(r"[×*÷]|(?<![^ )])x(?![^ (])|\btimes\b|/ ?\(?$")
_MONEY_IN_LABEL = re.compile(
    r"(?:\(|\bin |, )(?:[$€£]|USD|EUR|GBP) ?(?:(k|000s?|thousands?)|(m|millions?))?(?!\w)", re.I
)
_DEARER_THAN_A_UNIT = 10_000
FEWEST_UNITS = 1000  # a smaller factor with no label is likelier a count of weeks or days


@dataclass(frozen=True)
class Figure:
    """A quantity with the words between it and its neighbours. Lengths of time count as words."""

    passage: Passage
    quantity: Quantity
    before: str
    after: str

    @cached_property
    def near_before(self) -> str:
        return _CLAUSE.split(self.before.rstrip(" :=≈→(~"))[-1]

    @cached_property
    def near_after(self) -> str:
        return _CLAUSE.split(self.after)[0]

    @cached_property
    def days(self) -> float | None:
        following = periods(self.near_after) or periods(self.near_before)[::-1]
        return following[0] if following else None

    @cached_property
    def role(self) -> Role:
        unit = self.quantity.unit
        if unit in ("plain", "multiple"):
            is_counted = _COUNTS_UNITS.search(self.near_after) or _NAMES_UNITS.search(self.near_before)
            return "population" if is_counted else "other"
        if unit != "money":
            return "share" if unit in ("percent", "points") else "other"
        return self._role_of_money(self.near_before, self.near_after)

    @property
    def is_level(self) -> bool:
        """As in `revenue would reach $2M`, which is revenue in all, and not `the gain would reach $2M`."""
        return bool(_REACHES.search(self.near_before)) and not _NAMES_A_GAIN.search(self.near_before)

    @property
    def is_fee(self) -> bool:
        """As in `the plan costs $20 a month`, and `800 subscribers x $20/month`."""
        beside = f"{self.near_before} {self.near_after}"
        is_small = self.quantity.value < FEWEST_UNITS and not self.quantity.signed
        is_gain = GAIN.search(beside) and not _OPERATOR.search(self.before[-3:])
        return bool(is_small and self.days in (DAYS["month"], DAYS["year"]) and _RECURS.search(beside) and not is_gain)

    def _role_of_money(self, before: str, after: str) -> Role:
        if self.is_fee:
            return "price"
        if _IS_PRICE.search(after) or _IS_PER_UNIT.search(after):
            return "price" if _IS_PRICE.search(after) else "per_unit"
        if _FOLLOWS_OTHER_MONEY.search(before) or _PRECEDES_OTHER_MONEY.search(after):
            return "other"
        is_large = abs(self.quantity.value) >= _DEARER_THAN_A_UNIT
        is_total = self.days and (is_large or re.search(r"(?i)\b(?:would|will|adds?|worth|translat\w+)\b", before))
        if not is_total and (_NAMES_PRICE.search(before) or _NAMES_PER_UNIT.search(before)):
            return "price" if _NAMES_PRICE.search(before) else "per_unit"
        if self._is_operand():
            return "baseline" if self.quantity.value >= FEWEST_UNITS and "%" in self.passage.text else "other"
        is_gain = self.quantity.signed or _IS_NO_BASELINE.search(f"{before} {after}") or _ROLLED_OUT.search(self.before)
        is_baseline = (_IS_BASELINE.search(before) and not is_gain) or _FOLLOWED_BY_BASELINE.search(after)
        return "baseline" if is_baseline else "total"

    def _is_operand(self) -> bool:
        text, (start, end) = self.passage.text, self.quantity.span
        is_summed = re.match(r" ?[-+] ?[$€£][\d.,]+\w?\)", text[end:]) or re.search(r"\d\w? ?[-+] ?$", text[:start])
        is_multiplied = _OPERATOR.search(self.near_after) or _OPERATOR.search(self.before[-3:])
        return bool(is_multiplied or (is_summed and "=" in text[end:] and _OPERATOR.search(text)))


def label(passage: Passage) -> str:
    return f"{passage.row} {passage.column} " if passage.kind == "cell" else ""


def figures_in(passage: Passage) -> list[Figure]:
    text = passage.text
    found = [_as_meant(quantity, passage) for quantity in quantities(text) if quantity.unit != "time"]
    if len(found) > _MOST_FIGURES:
        return []
    lead = re.sub(r"[(),]", "", label(passage))  # all of a label bears on its cell, so it is one clause
    starts, ends = [*(q.span[0] for q in found[1:]), len(text)], [0, *(q.span[1] for q in found)]
    return [
        Figure(passage, q, lead * (not end) + text[end : q.span[0]], text[q.span[1] : start])
        for q, end, start in zip(found, ends, starts, strict=False)
    ]


def _as_meant(quantity: Quantity, passage: Passage) -> Quantity:
    """A cell takes its header's money, and `650.000 €` is not written to a tenth of a cent."""
    if quantity.unit == "plain" and passage.position and (money := _MONEY_IN_LABEL.search(label(passage))):
        scale = 1e3 if money[1] else 1e6 if money[2] else 1
        return replace(quantity, unit="money", value=quantity.value * scale, precision=quantity.precision * scale)
    is_grouped = quantity.precision < 0.01 and re.search("€|EUR", passage.text[slice(*quantity.span)])
    return (
        replace(quantity, value=quantity.other_value, precision=1) if is_grouped and quantity.other_value else quantity
    )


def periods(words: str) -> list[float]:
    """In days, in the order of the words. The length of the test itself is none."""
    found = [(match.start(), DAYS[str(match.lastgroup)]) for match in PERIOD.finditer(words)]
    for length in quantities(words):
        is_of_test = re.match(r"(?i) (?:test|experiment|window|run)", words[length.span[1] :])
        if length.time_unit in DAYS and length.value > 0 and not is_of_test:
            found.append((length.span[0], length.value * DAYS[length.time_unit]))
    return [days for _, days in sorted(found)]
