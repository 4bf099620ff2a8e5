"""What a document says of its own experiment's traffic and length, for where the results do not know."""

import re
from collections.abc import Iterator, Sequence

from pydantic import Field

from truelift.claims.documents.passages import Passage
from truelift.claims.people import ANY_PEOPLE
from truelift.claims.quantities import SHARES, quantities
from truelift.claims.revenue.amounts import DAYS, label
from truelift.results import Record

_MOST_SHARES = 6
_SHARE = re.compile(rf"(?<![\w.+-])(?:(\d{{1,3}}(?:\.\d+)?) ?(?:%|percent)|({'|'.join(SHARES)})\b)", re.I)
_OF_TRAFFIC = re.compile(
    rf" (?:of (?:[\w-]+ ){{0,3}}?(?:traffic|{ANY_PEOPLE}|sign-?ups|audience|population|base)"
    r"|(?:traffic )?(?:allocation|sample|exposure)|traffic)\b",
    re.I,
)
_LABELLED = re.compile(
    r"\b(?:allocation|allocated|traffic|exposure|enrol+ment)(?: share)?(?: value| was| is| of)?\W*$", re.I
)
_EXPOSED = r"expos(?:ed|ing)|(?:arm|cell|group|variant|treatment) (?:received|got|had)|shown to"
_TOOK_PART = re.compile(
    rf"\b(?:{_EXPOSED}|"
    r"(?:ran|run|running|runs|tested|live) (?:[\w-]+ ){0,4}?(?:on|at|with|to|across)|enrol+ed|allocat\w+|ramp\w*"
    r"|(?:test|experiment) (?:[\w-]+ )?(?:covered|included|used|had|took|got|received|reached|on)|sampled"
    r"|(?:in|into|entered) the (?:test|experiment)\W*$)\b",
    re.I,
)
_JOINED = re.compile(
    r"[^,;]{0,40}\b(?:(?:in|into|entered) the (?:test|experiment)|enrol+ed|took part"
    r"|included|exposed|assigned|randomi[sz]ed)\b",
    re.I,
)
_OF_AN_ARM = re.compile(
    r"\b(?:treatment|variant|control|(?:each|per) (?:arm|cell|group)|each|shown to|to the new)\b", re.I
)
_IS_OTHER = re.compile(
    r"\b(?:will|would|should|recommend\w*|propos\w+|next|plan\w*|previous|earlier|last (?:year|quarter)|exclud\w+"
    r"|dropp\w+|removed|bots?|hold(?:out|back)|convert\w*|bought|purchas\w+|churn\w*|retain\w*)\b",
    re.I,
)
# A platform or a market may be all that the launch is for, so its share of traffic need not scale anything.
PLACE = re.compile(
    r"\b(?:web|mobile|desktop|ios|android|apps?|segments?|markets?|countr\w+|regions?|pages?|(?-i:US|UK|EU))\b", re.I
)
_IS_NO_SHARE = re.compile(r" ?/| (?:above|below|higher|lower|up|down|more|less|over|under|ahead|behind)\b", re.I)
_RAN_FOR = re.compile(
    rf"\b(?:{_EXPOSED}|(?:ran|run|lasted|live|tested)(?: it| the test)?(?: for)?|duration(?: value)?|length)\W*$", re.I
)


class Share(Record):
    value: float
    is_of_one_arm: bool
    is_certain: bool


class Setup(Record):
    shares: list[Share] = Field(default_factory=list, description="Of all traffic, that took part.")
    days: float | None = None


def setup_of(passages: Sequence[Passage]) -> Setup:
    told = [passage for passage in passages if not _IS_OTHER.search(f"{passage.headings[-1:]} {passage.text}")]
    shares = [share for passage in told for share in _shares(passage)]
    lengths = {days for passage in told for days in _lengths(passage)}
    return Setup(shares=shares[:_MOST_SHARES], days=lengths.pop() if len(lengths) == 1 else None)


def _shares(passage: Passage) -> Iterator[Share]:
    text = passage.text
    for match in _SHARE.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        value = float(match[1]) / 100 if match[1] else SHARES[match[2].lower()] / 100
        is_labelled = _LABELLED.search(before or passage.row) and not _IS_NO_SHARE.match(after)
        takes_part = _TOOK_PART.search(label(passage) + before) or _JOINED.match(after) or "allocation" in after[:20]
        is_step = re.search(r"(?i)\bramp", before)  # of the allocation, or only of the split
        if 0 < value <= 1 and (is_labelled or is_step or (_OF_TRAFFIC.match(after) and takes_part)):
            beside = re.split(r"[,;(]", before)[-1] + re.split(r"[,;(]|split", after)[0]
            is_aside = PLACE.search(before[-24:] + after[:12]) or re.search(r"(?:which is|\()\W*$", before)
            is_of_one_arm = bool(_OF_AN_ARM.search(label(passage) + beside))
            yield Share(value=value, is_of_one_arm=is_of_one_arm, is_certain=not (is_step or is_aside))


def _lengths(passage: Passage) -> Iterator[float]:
    text = passage.text
    for length in quantities(text) if re.search("day|week|month", text) else ():
        is_run = _RAN_FOR.search(text[: length.span[0]] or passage.row)
        if length.time_unit in DAYS and (is_run or re.match(r" (?:A/B )?(?:test|experiment)", text[length.span[1] :])):
            yield length.value * DAYS[length.time_unit]
