"""Revenue projections in prose, with the inputs that the document gives for them."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import Field

from truelift.claims.passages import Passage
from truelift.claims.quantities import SECONDS, Quantity, quantities
from truelift.results import Record

_NEARBY = 8  # passages either way, in the same section
_MOST_FIGURES = 30  # a sentence with more is pasted data, and each would be read against all the others
_DAYS = {name: SECONDS[name] / SECONDS["day"] for name in ("day", "week", "month", "year")}
_DAYS |= {"fortnight": 14, "quarter": _DAYS["year"] / 4}
_PERIOD_NAMES = {
    "day": r"daily|(?-i:DAUs?)",
    "week": r"weekly|(?-i:WAUs?)",
    "fortnight": r"fortnightly|bi-?weekly",
    "month": r"monthly|(?-i:MRR|MAUs?)|/ ?mo|pcm",
    "quarter": r"quarterly|(?:in|for) Q[1-4]",
    "year": r"annual(?:ly|i[sz]\w+)?|yearly|(?-i:ARR)|per annum|p\.a|/ ?yr?|full[- ]year",
}
_EACH = r"(?:\b(?:per|an?|each|every|first|next|coming|this)\b[ -]|/ ?)(?:(?:full|typical|average|calendar) )?"
_PERIOD = re.compile(
    "|".join(rf"(?P<{unit}>(?:{_EACH}{unit}|(?:\b|(?=/))(?:{names}))\b)" for unit, names in _PERIOD_NAMES.items()), re.I
)
_UNITS = r"(?:user|visitor|customer|shopper|player|subscriber|member|sign-?up|account|install|unit|people|person|head)"
_SALES = r"(?:order|conversion|purchase|sale|booking|subscription|transaction|checkout|basket|buyer|trial)"
_IS_PER_UNIT = re.compile(
    rf"^ ?(?:[\w-]+ ){{0,3}}?(?:(?:per|an?|each) |/ ?)(?:[\w-]+ ){{0,2}}?{_UNITS}|^ ?(?:ARPU|each\b)", re.I
)
_IS_PRICE = re.compile(
    rf"^ ?(?:[\w-]+ ){{0,2}}?(?:(?:per|an?|each) |/ ?|average )(?:\w+ )?{_SALES}|^ ?(?:AOV|LTV)", re.I
)
_NAMES_PER_UNIT = re.compile(rf"(?:per[ -]|/)(?:[\w-]+ )?{_UNITS}|\b(?:arpp?u|arpdau|rpu|rpv)\b", re.I)
_NAMES_PRICE = re.compile(rf"\baov\b|\bltv\b|\bprice|{_SALES} (?:value|size)|(?:per|each) {_SALES}", re.I)
_COUNTS_UNITS = re.compile(rf"^\+? ?(?:[\w-]+ ){{0,3}}?(?:{_UNITS}|[MWD]AU)", re.I)
_NAMES_UNITS = re.compile(rf"(?:{_UNITS}s|traffic|audience|[MWD]AUs?)\b[^.;]{{0,30}}$", re.I)
_IS_BASELINE = re.compile(
    r"\b(?:baseline|base|current(?:ly)?|today|existing|appl\w+ (?:\w+ )?to|(?:on|of|against) (?:our|the|an?)|on|against"
    r"|revenue (?:is|was)|(?:we|it) (?:make|earn|do)e?s?)\b(?:(?!\bwould\b|\bwill\b|\badd|\bgain|\blift)[^,;]){0,32}$",
    re.I,
)
_FOLLOWED_BY_BASELINE = re.compile(r"^ ?(?:[\w-]+ ){0,3}?(?:baseline|base|business|today|currently)\b", re.I)
_LOOKS_AHEAD = re.compile(
    r"\b(?:would|will|should|could|project\w*|forecast\w*|extrapolat\w*|annuali[sz]\w*|run[- ]?rate|roll\w*[- ]?out"
    r"|at (?:full|100%|scale)|scal(?:ed|es|ing)|expect\w*|estimated?|translat\w+|impl(?:y|ies)|worth|launch\w*"
    r"|ship\w*|sizing|opportunity|upside)\b|['’](?:d|ll)\b",
    re.I,
)
_GAIN = re.compile(
    r"\b(?:add\w*|extra|more|increment\w*|gain\w*|impact|(?:up)?lift\w*|upside|worth|bring\w*|generat\w+|yield\w*"
    r"|revenue|sales|gmv|bookings|arr|mrr|earn\w*|projection|translat\w+)\b",
    re.I,
)
_LOSS = re.compile(r"\b(?:los[et]|losing|loss|forgo\w*|give up|reduc\w+|shortfall|(?:would|will|could) cost)\b", re.I)
_IS_SOMETHING_ELSE = re.compile(
    r"(?<!would )(?<!will )(?<!could )\bcosts?\b|\b(?:budget|target|goal|hurdle|threshold|spend(?:ing)? on|invest\w*"
    r"|fees?|licen[cs]e|sav(?:e|es|ed|ings?)|break[- ]?even|hypothes\w+|planned|business case|originally|over \$)"
    r"|\b(?:previous|prior|earlier|last \w+['’]s) (?:\w+ )?(?:test|experiment|launch)|±|\+/-",
    re.I,
)
_IN_THE_TEST = re.compile(
    r"\b(?:during|in|over|across) (?:the|this) (?:[\w-]+ ){0,2}(?:test|experiment|arm|cell)\b", re.I
)
_CAUTIOUS = re.compile(
    r"conservativ|lower? (?:bound|end)|low (?:case|estimate)|at least|worst[- ]case|pessimist|floor", re.I
)
_HOPEFUL = re.compile(
    r"(?:upper|high) (?:bound|end|case|estimate)|best[- ]case|optimist|at most|up to|as much as", re.I
)
_DISCOUNT = re.compile(r"haircut|discount|decay|shrink", re.I)
_CLAUSE = re.compile(r"[,;:()=≈→]|\b(?:or|and|so|which|that is)\b| [-–—] ")
_RANGE = re.compile(r" ?(?:[-–—,]|to|and|\.\.) ?")


class Rate(Record):
    value: float
    days: float | None


class Projection(Record):
    quote: str
    line: int
    span: tuple[int, int]
    currency: str
    amount: float = Field(description="Negative for a loss. The lower end of a range.")
    upper: float | None = None
    precision: float
    days: float | None
    is_cautious: bool = False
    is_hopeful: bool = False
    share: float = Field(1, description="What a stated haircut or partial rollout leaves.")
    products: list[float] = Field(default_factory=list, description="Readings of arithmetic that it spells out.")
    populations: list[Rate] = Field(default_factory=list)
    baselines: list[Rate] = Field(default_factory=list, description="Revenue without the treatment.")
    per_unit: list[float] = Field(default_factory=list)
    prices: list[float] = Field(default_factory=list, description="What one conversion is worth.")
    shares: list[float] = Field(default_factory=list, description="The percentages near it.")


@dataclass(frozen=True)
class _Figure:
    """A quantity with the words between it and its neighbours. Lengths of time count as words."""

    passage: Passage
    quantity: Quantity
    before: str
    after: str

    @property
    def near_before(self) -> str:
        return _CLAUSE.split(self.before.rstrip(" :=≈→(~"))[-1]

    @property
    def near_after(self) -> str:
        return _CLAUSE.split(self.after)[0]

    @cached_property
    def days(self) -> float | None:
        following = _periods(self.near_after) or _periods(self.near_before)[::-1]
        return following[0] if following else None

    @cached_property
    def role(self) -> str:
        before, after, unit = self.near_before, self.near_after, self.quantity.unit
        if unit in ("plain", "multiple"):
            return "population" if _COUNTS_UNITS.search(after) or _NAMES_UNITS.search(before) else "other"
        if unit != "money":
            return "share" if unit in ("percent", "points") else "other"
        if _IS_PRICE.search(after) or _IS_PER_UNIT.search(after):
            return "price" if _IS_PRICE.search(after) else "per_unit"
        if _IS_SOMETHING_ELSE.search(f"{before} $") or _IS_SOMETHING_ELSE.match(after.strip()):
            return "other"
        is_total = self.days and re.search(r"(?i)\b(?:would|will|adds?|worth|translat\w+)\b", before)
        if not is_total and (_NAMES_PRICE.search(before) or _NAMES_PER_UNIT.search(before)):
            return "price" if _NAMES_PRICE.search(before) else "per_unit"
        is_baseline = _IS_BASELINE.search(before) and not re.search(
            r"(?i)impact|increment|extra|addition", before + after
        )
        return "baseline" if is_baseline or _FOLLOWED_BY_BASELINE.search(after) else "total"


def find_projections(passages: Sequence[Passage]) -> list[Projection]:
    read = [(passage, _figures(passage)) for passage in passages]
    found: list[Projection] = []
    for place, (passage, figures) in enumerate(read):
        if any(figure.role == "total" for figure in figures):
            around = read[max(place - _NEARBY, 0) : place + _NEARBY + 1]
            nearby = [figure for other, theirs in around if other.headings == passage.headings for figure in theirs]
            found += _projections(figures, nearby)
    return found


def _label(passage: Passage) -> str:
    return f"{passage.row} {passage.column} " if passage.kind == "cell" else ""


def _figures(passage: Passage) -> list[_Figure]:
    text = passage.text
    found = [quantity for quantity in quantities(text) if quantity.unit != "time"]
    if len(found) > _MOST_FIGURES:
        return []
    starts, ends = [*(q.span[0] for q in found[1:]), len(text)], [0, *(q.span[1] for q in found)]
    return [
        _Figure(
            passage,
            quantity,
            _label(passage) * (not end) + text[end : quantity.span[0]],
            text[quantity.span[1] : start],
        )
        for quantity, end, start in zip(found, ends, starts, strict=False)
    ]


def _periods(words: str) -> list[float]:
    """In days, in the order of the words. The length of the test itself is none."""
    found = [(match.start(), _DAYS[str(match.lastgroup)]) for match in _PERIOD.finditer(words)]
    for length in quantities(words):
        is_of_test = re.match(r"(?i) (?:test|experiment|window|run)", words[length.span[1] :])
        if length.time_unit in _DAYS and length.value > 0 and not is_of_test:
            found.append((length.span[0], length.value * _DAYS[length.time_unit]))
    return [days for _, days in sorted(found)]


def _projections(figures: Sequence[_Figure], nearby: Sequence[_Figure]) -> Iterator[Projection]:
    passage, days, place = figures[0].passage, None, 0
    while place < len(figures):
        first = last = figures[place]
        if place + 1 < len(figures) and _is_range(first, figures[place + 1]):
            last = figures[place + 1]
        if first.role == "total" and (last.role == "total" or last.quantity.unit == "plain"):
            products = _products(figures[: place + 1])
            days = last.days or first.days or _opening_period(figures) or days or _period_above(passage)
            if _is_projected(first, last, days, has_arithmetic=bool(products)):
                yield _projection(first, last, days, products, nearby)
        place += 1 if last is first else 2


def _is_range(first: _Figure, second: _Figure) -> bool:
    is_dashed = not first.after and second.quantity.value < 0
    is_scaled = second.quantity.unit == "plain" and second.quantity.precision > 1 and second.role == "other"
    is_money = first.quantity.unit == "money" and (second.quantity.unit == "money" or is_scaled)
    return is_money and (is_dashed or bool(_RANGE.fullmatch(first.after)))


def _opening_period(figures: Sequence[_Figure]) -> float | None:
    """As in: Over a year, a full rollout would add."""
    opening = figures[0].before.removesuffix(figures[0].near_before) if figures[0].days else figures[0].before
    return next(iter(_periods(opening)), None)


def _period_above(passage: Passage) -> float | None:
    return next(iter(_periods(" ".join([*passage.parents[-1:], *passage.headings[-1:]]))), None)


def _is_projected(first: _Figure, last: _Figure, days: float | None, *, has_arithmetic: bool) -> bool:
    passage = first.passage
    lead = _label(passage) + passage.text[: first.quantity.span[0]]
    whole, above = _label(passage) + passage.text, " ".join([*passage.parents, *passage.headings[-1:]])
    if _IN_THE_TEST.search(f"{first.near_before} {last.near_after}") and not _LOOKS_AHEAD.search(first.near_before):
        return False
    if re.search(r"(?i)\b(?:hypothes|background|goal|motivation|context|prior |previous )", above):
        return False
    if not (_GAIN.search(f"{whole} {above}") or _LOSS.search(whole) or _LOOKS_AHEAD.search(whole)):
        return False
    is_rate = bool(_PERIOD.search(f"{first.near_before} {last.near_after}") or re.search(r"(?i)every", last.near_after))
    if days is None:  # with no period it could be one unit's amount, so the sentence has to say that it is a total
        return bool(re.search(r"(?i)roll\w*[- ]?out|at (?:full|100%|scale)|project(?:ed|ion)|extrapolat", lead))
    return is_rate or has_arithmetic or bool(_LOOKS_AHEAD.search(f"{whole} {above}"))


def _projection(
    first: _Figure, last: _Figure, days: float | None, products: list[Rate], nearby: Sequence[_Figure]
) -> Projection:
    passage, quantity = first.passage, first.quantity
    words = f"{first.near_before} {last.near_after}"
    ends = [quantity.value, last.quantity.value if first.after else abs(last.quantity.value)]
    if last is not first and 0 < quantity.value * 500 < ends[1] and quantity.precision <= 1:  # $40 to $60k
        ends[0] *= 1000 ** round(math.log(ends[1] / quantity.value, 1000))
    if _LOSS.search(words) and not quantity.signed:
        ends = [-end for end in ends]

    def rates(role: str) -> list[Rate]:
        return [Rate(value=figure.quantity.value, days=figure.days) for figure in nearby if figure.role == role]

    symbol = re.search(r"[$€£¥₹]", passage.text[quantity.span[0] : last.quantity.span[1]])
    return Projection(
        quote=(_label(passage) + passage.text).strip(),
        line=passage.line,
        span=passage.span(quantity.span[0], last.quantity.span[1]),
        currency=symbol[0] if symbol else "",
        amount=min(ends),
        upper=None if last is first else max(ends),
        precision=quantity.precision,
        days=days,
        is_cautious=bool(_CAUTIOUS.search(first.before + last.after)) or quantity.hedge == "above",
        is_hopeful=bool(_HOPEFUL.search(first.before + last.after)),
        share=math.prod(map(_share_left, (figure for figure in nearby if figure.role == "share"))),
        products=[rate.value * (days / rate.days if days and rate.days else 1) for rate in products],
        populations=rates("population"),
        baselines=rates("baseline"),
        per_unit=[rate.value for rate in rates("per_unit")],
        prices=[rate.value for rate in rates("price")],
        shares=[rate.value / 100 for rate in rates("share")],
    )


def _share_left(figure: _Figure) -> float:
    share = abs(figure.quantity.value) / 100
    if _DISCOUNT.search(f"{figure.near_before[-24:]} {figure.near_after[:24]}") and share < 1:
        return 1 - share
    is_partial = re.search(r"(?i)\b(?:roll\w*|launch\w*|ship\w*) (?:\w+ ){0,2}to(?: only| just)?$", figure.near_before)
    return share if 0 < share < 1 and (is_partial or re.match(r"(?i) roll-?out", figure.after)) else 1


def _products(figures: Sequence[_Figure]) -> list[Rate]:
    """The value of `a * b / c` before an equals sign: as written, and as a rate over each factor's period."""
    passage, result = figures[-1].passage, figures[-1].quantity
    text = passage.text[: result.span[0]]
    equals = re.search(r"(?:=|≈|→|->|\b(?:gives|is|equals|makes|comes to))[ ~]*(?:about |roughly |approx\. )?$", text)
    factors = quantities(text[: equals.start()]) if equals else []
    if not equals or len(factors) < 2:
        return []
    product, end, count = 1.0, equals.start(), 0
    periods: list[float] = []
    for factor, earlier in zip(factors[::-1], [*factors[-2::-1], None], strict=True):
        gap = text[earlier.span[1] - 1 : factor.span[0]] if earlier else ""
        if factor.unit == "time" and re.search(r"(?i)\b(?:per|every|in|over|each) $", gap):
            continue  # a period of the factor before it
        value = factor.value / (100 if factor.unit in ("percent", "points") else 1)
        divides = re.search(r"(?:÷|/) ?\(?$", gap)
        product, count = product * (1 / value if divides and value else value), count + 1
        periods, end = periods + _periods(text[factor.span[1] : end]), factor.span[0]
        if not (divides or re.search(r"[×*]|\b(?:x|times)\b|^x", gap)):
            break
    return [Rate(value=product, days=days) for days in (None, *periods)] if count > 1 else []
