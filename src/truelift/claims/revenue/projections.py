"""Revenue projections in prose, with the inputs that the document gives for them."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field

from truelift.claims.documents.passages import Passage
from truelift.claims.revenue.amounts import FEWEST_UNITS, GAIN, PERIOD, Figure, Role, figures_in, label, periods
from truelift.claims.revenue.arithmetic import Product, product_before
from truelift.claims.revenue.traffic import PLACE, Setup, setup_of
from truelift.results import Record

_NEARBY = 16  # passages either way, in the same section
_MOST_INPUTS = 12  # of each role, so that the work on one projection is bounded
_LOOKS_AHEAD = re.compile(
    r"\b(?:would|will|should|could|project\w*|forecast\w*|extrapolat\w*|annuali[sz]\w*|run[- ]?rate|roll\w*[- ]?out"
    r"|at (?:full|100%|scale)|scal(?:ed|es|ing)|expect\w*|estimated?|translat\w+|impl(?:y|ies)|worth|launch\w*"
    r"|ship\w*|sizing|opportunity|upside)\b|['’](?:d|ll)\b",
    re.I,
)
_EVERYONE = re.compile(
    r"roll\w*[- ]?(?:it )?out|at (?:full|100%|scale)|project(?:ed|ion)|extrapolat|everyone|all (?:users|traffic)", re.I
)
_EARNS = re.compile(
    r"\b(?:revenue|sales|gmv|bookings|arr|mrr|earn\w*|bring\w*|generat\w+|yield\w*|deliver\w*|driv\w+|annuali[sz]\w*"
    r"|project\w*|forecast\w*|run[- ]?rate|launch\w*|ship\w*|siz(?:e|ing)|we (?:expect|estimate))\b",
    re.I,
)
_WOULD_EARN = re.compile(
    r"(?i)^(?=.*\b(?:would|will|should|could|expect\w*|project\w*)\b)(?=.*\b(?:revenue|sales|gmv|[am]rr|it)\b)"
)
_IS_WISHED = re.compile(r"(?i)\b(?:hop(?:e|ed|ing)|want|aim|if|without|anyway|regardless)\b")
_CONCLUDES = re.compile(
    r"(?:^|, |\bso )(?:that|this|which)(?:'s| is| would be| means| (?:works out|comes|amounts|equates) to| equals)\b",
    re.I,
)
_LOSS = re.compile(r"\b(?:los[et]|losing|loss|forgo\w*|give up|reduc\w+|shortfall|(?:would|will|could) cost)\b", re.I)
_IS_OF_WAITING = re.compile(r"\b(?:delay\w*|wait\w*|(?:not|n't) (?:ship|launch|roll)\w*)\b", re.I)
_IN_THE_TEST = re.compile(
    r"\b(?:during|in|over|across) (?:the|this) (?:[\w-]+ ){0,2}(?:test|experiment|arm|cell)\b", re.I
)
_CAUTIOUS = re.compile(
    r"conservativ|\blow(?:er)?\b(?! than)|at least|worst|pessimist|floor|downside|\bbear\b|\bmin(?:imum)?\b|cautious",
    re.I,
)
_HOPEFUL = re.compile(
    r"\b(?:upper|high)\b|best[- ]case|optimist|at most|up to|as much as|\bbull\b|upside case|\bmax(?:imum)?\b|stretch"
    r"|million to\b",
    re.I,
)
_OF_A_PART = re.compile(
    r"\b(?:arm|cell|group|half|of which|alone|treated|in the (?:test|experiment)|test population)\b", re.I
)
_AT_TEST_SCALE = re.compile(r"\b(?:current|present|test|experiment)(?:'s)? (?:allocation|split|exposure)\b", re.I)
_NET = re.compile(r"\b(?:profit|margin|net of|after (?:\w+ )?(?:costs?|fees))\b|\bcosts?\b.*\bnet\b", re.I)
_IS_ASIDE = re.compile(
    r"\b(?:another|a further|untested|detectable|(?-i:MDE)|(?:each|every|an?) (?:1 ?%|(?:percentage )?point))(?!\w)",
    re.I,
)
_IN_ALL = re.compile(r"revenue|sales|gmv|bookings|arr\b|mrr|total|control|treatment", re.I)
_DISCOUNT = re.compile(r"haircut|discount|decay|shrink|hold-?(?:out|back)|held (?:out|back)", re.I)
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
    is_gain: bool = Field(True, description="Otherwise it may be revenue in all.")
    is_level: bool = Field(False, description="It is revenue in all once everyone is treated.")
    is_net: bool = Field(False, description="Of costs, which the results do not have.")
    is_aside: bool = Field(False, description="What another effect than the measured one would be worth.")
    is_part: bool = Field(False, description="Said of some of the units, perhaps as a step on the way.")
    is_at_test_scale: bool = False
    beside: str = Field("", description="The words next to it, which may name its arm.")
    setup: Setup = Field(default_factory=Setup)
    share: float = Field(1, description="What a stated haircut or partial rollout leaves.")
    products: list[float] = Field(default_factory=list, description="Readings of arithmetic that it spells out.")
    populations: list[Rate] = Field(default_factory=list)
    baselines: list[Rate] = Field(default_factory=list, description="Revenue without the treatment.")
    per_unit: list[float] = Field(default_factory=list)
    prices: list[float] = Field(default_factory=list, description="What one conversion is worth.")
    shares: list[float] = Field(default_factory=list, description="The percentages near it.")


def find_projections(passages: Sequence[Passage]) -> list[Projection]:
    read = [figures_in(passage) for passage in passages]
    places = [place for place, figures in enumerate(read) if any(figure.role == "total" for figure in figures)]
    if not places:
        return []
    setup, anywhere = setup_of(passages), _inputs([figure for figures in read for figure in figures])
    found: list[Projection] = []
    for place in places:
        around = sorted(
            range(max(place - _NEARBY, 0), min(place + _NEARBY + 1, len(read))), key=lambda at: abs(at - place)
        )
        nearby = [figure for at in around if passages[at].headings == passages[place].headings for figure in read[at]]
        found += _projections(read[place], [*nearby, *anywhere], setup)
    return found


def _inputs(figures: Sequence[Figure]) -> list[Figure]:
    """Those that say what they are wherever they stand: a price, or traffic or revenue with its period."""
    rates = [figure for figure in figures if figure.role in ("population", "baseline") and figure.days]
    return [*rates[:_MOST_INPUTS], *[figure for figure in figures if figure.role == "price"][:_MOST_INPUTS]]


def _projections(figures: Sequence[Figure], nearby: Sequence[Figure], setup: Setup) -> Iterator[Projection]:
    passage, days, place = figures[0].passage, None, 0
    while place < len(figures):
        first = last = figures[place]
        if place + 1 < len(figures) and _is_range(first, figures[place + 1]):
            last = figures[place + 1]
        if first.role == "total" and (last.role == "total" or last.quantity.unit == "plain"):
            product = product_before(passage.text[: first.quantity.span[0]])
            days = last.days or first.days or _closing_period(last) or _opening_period(figures) or days
            inputs = [figure for figure in figures[:place] if figure.role in ("population", "baseline")]
            periods_of_inputs = (one.days for one in inputs if one.days and not product)
            days = days or _period_above(passage) or next(periods_of_inputs, None)
            if _is_projected(first, last, days, is_worked_out=bool(product or inputs)):
                yield _projection(first, last, days, product, nearby).model_copy(update={"setup": setup})
        place += 1 if last is first else 2


def _is_range(first: Figure, second: Figure) -> bool:
    is_dashed = not first.after and second.quantity.value < 0
    is_scaled = second.quantity.unit == "plain" and second.quantity.precision > 1 and second.role == "other"
    is_money = first.quantity.unit == "money" and (second.quantity.unit == "money" or is_scaled)
    return is_money and (is_dashed or bool(_RANGE.fullmatch(first.after)))


def _opening_period(figures: Sequence[Figure]) -> float | None:
    """As in: Over a year, a full rollout would add."""
    opening = figures[0].before.removesuffix(figures[0].near_before) if figures[0].days else figures[0].before
    return next(iter(periods(opening)), None)


def _period_above(passage: Passage) -> float | None:
    return next(iter(periods(" ".join([*passage.parents[-1:], *passage.headings[-1:]]))), None)


def _closing_period(figure: Figure) -> float | None:
    """Past its interval, as in `$5k ($3k to $7k) a month` and `$5k ± $2k a month`."""
    rest = re.match(r" ?(?:[(\[][^()]*[)\]]|(?:±|\+/-) ?\S+)([^,;(]*)", figure.passage.text[figure.quantity.span[1] :])
    return next(iter(periods(rest[1])), None) if rest else None


def _is_projected(first: Figure, last: Figure, days: float | None, *, is_worked_out: bool) -> bool:
    passage, near = first.passage, f"{first.near_before} {last.near_after}"
    lead = label(passage) + passage.text[: first.quantity.span[0]]
    whole, above = label(passage) + passage.text, " ".join([*passage.parents, *passage.headings[-1:]])
    if _IN_THE_TEST.search(near) and not _LOOKS_AHEAD.search(first.near_before):
        return False
    if re.search(r"(?i)\b(?:hypothes|background|goal|motivation|context|prior |previous |costs?$)", above):
        return False
    if first.is_level and first is last:
        return bool(days and _WOULD_EARN.search(first.near_before) and not _IS_WISHED.search(lead))
    if days is None:  # with no period it could be one unit's amount, so the sentence has to say that it is a total
        return bool(_EVERYONE.search(lead))
    context = f"{whole} {above}"
    is_gain = GAIN.search(context) or _LOSS.search(whole) or first.quantity.signed
    looks_ahead = _LOOKS_AHEAD.search(context)
    if PERIOD.search(near) or re.search(r"(?i)every", last.near_after):
        is_concluded = _CONCLUDES.search(lead) or _IS_OF_WAITING.search(lead) or _EVERYONE.search(whole)
        return bool(is_gain or is_worked_out or is_concluded or (looks_ahead and _EARNS.search(context)))
    is_answer = len(lead.split()) < 3 and PERIOD.search(above)  # all that stands under `Annual impact`
    is_earned = is_gain or _EARNS.search(context) or _EVERYONE.search(whole)
    is_periodic_gain = GAIN.search(near) and PERIOD.search(whole)
    return bool(is_earned and (looks_ahead or is_worked_out or is_answer or is_periodic_gain))


def _ends(first: Figure, last: Figure) -> list[float]:
    quantity = first.quantity
    ends = [quantity.value, last.quantity.value if first.after or last is first else abs(last.quantity.value)]
    if last is not first and 0 < quantity.value * 500 < ends[1] and quantity.precision <= 1:  # $40 to $60k
        ends[0] *= 1000 ** round(math.log(ends[1] / quantity.value, 1000))
    is_loss = _LOSS.search(f"{first.near_before} {last.near_after}") and not quantity.signed
    is_forgone = _IS_OF_WAITING.search(first.before) and not re.search(r"(?i)avoid|prevent|spare", first.before)
    return [-end for end in ends] if is_loss and not is_forgone else ends


def _projection(
    first: Figure, last: Figure, days: float | None, product: Product | None, nearby: Sequence[Figure]
) -> Projection:
    passage, quantity, ends = first.passage, first.quantity, _ends(first, last)
    beside, around = f"{first.near_before} {last.near_after}", first.before + last.near_after
    quote = (label(passage) + passage.text).strip()
    about = beside if _IN_ALL.search(beside) else quote
    symbol = re.search(r"[$€£¥₹]", passage.text[quantity.span[0] : last.quantity.span[1]] + label(passage))
    return Projection(
        quote=quote,
        line=passage.line,
        span=passage.span(quantity.span[0], last.quantity.span[1]),
        currency=symbol[0] if symbol else "",
        amount=min(ends),
        upper=None if last is first else max(ends),
        precision=quantity.precision,
        days=days,
        is_cautious=bool(_CAUTIOUS.search(first.before + last.after)) or quantity.hedge == "above",
        is_hopeful=bool(_HOPEFUL.search(first.before + last.after)),
        is_gain=bool(product or quantity.signed or GAIN.search(about) or _LOSS.search(beside)),
        is_level=first.is_level and last is first,
        is_net=bool(_NET.search(beside) or (re.search(r"(?i)\bnet\b", beside) and _NET.search(quote))),
        is_aside=bool(_IS_ASIDE.search(passage.text[: quantity.span[0]])),
        is_part=bool(_OF_A_PART.search(around) or PLACE.search(beside)),
        is_at_test_scale=bool(_AT_TEST_SCALE.search(around)) and not _EVERYONE.search(around),
        beside=beside,
        **_inputs_of(nearby, product, days),
    )


def _inputs_of(nearby: Sequence[Figure], product: Product | None, days: float | None) -> dict[str, Any]:
    def rates(role: Role) -> list[Rate]:
        found = dict.fromkeys((figure.quantity.value, figure.days) for figure in nearby if figure.role == role)
        return [Rate(value=value, days=length) for value, length in found][:_MOST_INPUTS]

    # A subscriber who is won pays for every month of the projection, as ARR takes it, or at least for one.
    fees = [one for one in nearby if one.role == "price" and one.is_fee][:_MOST_INPUTS]
    paid = [fee.quantity.value * days / fee.days for fee in fees if days and fee.days]
    counted = [Rate(value=product.units, days=None)] if product and product.units >= FEWEST_UNITS else []
    return {
        "share": math.prod({_share_left(figure) for figure in nearby if figure.role == "share"}),
        "products": [product.value * (days or each) / each for each in [days or 1, *product.periods]]
        if product
        else [],
        "populations": [*rates("population"), *counted],
        "baselines": rates("baseline"),
        "per_unit": [rate.value for rate in rates("per_unit")],
        "prices": list(dict.fromkeys([*(rate.value for rate in rates("price")), *paid])),
        "shares": [rate.value / 100 for rate in rates("share")],
    }


def _share_left(figure: Figure) -> float:
    share = abs(figure.quantity.value) / 100
    if _DISCOUNT.search(f"{figure.near_before[-24:]} {figure.near_after[:24]}") and share < 1:
        return 1 - share
    is_partial = re.search(r"(?i)\b(?:roll\w*|launch\w*|ship\w*) (?:\w+ ){0,2}to(?: only| just)?$", figure.near_before)
    return share if 0 < share < 1 and (is_partial or re.match(r"(?i) roll-?out", figure.after)) else 1
