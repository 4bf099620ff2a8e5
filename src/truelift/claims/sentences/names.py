"""The ways that a writer may name the metrics, arms and segments of one experiment."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from truelift.claims.people import A_PERSON
from truelift.claims.sentences.words import spelled, stem, stems
from truelift.results import Results

LONGEST_NAME = 16  # in words
Segment = tuple[tuple[str, str | None], ...]

_PEOPLE = frozenset(map(stem, (*A_PERSON, "head")))
_CONNECTIVES = frozenset(stems("of the per to at on in a is has any did"))
_FILLER = _CONNECTIVES - {"per"} | frozenset(
    stems("rate average day p th percentile number num count n sum pct ms sec seconds usd eur gbp cents flag")
)
_TOO_COMMON = frozenset(
    stems("time value user length duration score share ratio total amount size start complete completion view page")
    + stems("out up off down back through new first daily weekly monthly used made sent test control app web")
)
_TIME_WORDS = frozenset(("week", "month", "h", "hour"))
_ARM_WORDS = ("variant", "treatment", "arm", "group", "cell", "test", "version", "variation")
# Names that mean one thing. A metric that has one of them answers to the rest.
_SYNONYMS = (
    "ctr, click through, clickthrough",
    "aov, order value, basket size, basket value, revenue per order, order size",
    "atc, add to cart, cart adds",
    "latency, load, load time, page load, page load time",
    "session length, session duration",
    "arppu, revenue per payer, revenue per paying user",
    "revenue, spend, amount spent, sales, out earned",
    "signup, sign up, registration",
    "pageviews, page views",
    "nps, net promoter score",
    "support tickets, support contacts",
)
# These mean one thing only as a share of units: `purchases` may also be a count.
_RATE_SYNONYMS = (
    "conversion, purchase",
    "ctr, click through, clickthrough, click",
    "retention, users came back, players came back, users returned, players returned, players come back",
)
_COUNTED_AS = re.compile(r" ?\(\w+_(\w+)\)$")  # a platform adds how it counts: `add_to_cart (event_dau)`
_DAY_NAMES = {"1": ["next"], "7": ["1", "week"], "14": ["2", "week"]}  # `next-day retention`, `week-1 retention`
_SEGMENT_SYNONYMS = (
    *("US, USA, United States, American", "UK, GB, United Kingdom, Britain, British", "DE, Germany, German"),
    *("FR, France, French", "CA, Canada, Canadian", "BR, Brazil, Brazilian", "IN, India, Indian"),
    *("JP, Japan, Japanese", "ES, Spain, Spanish", "AU, Australia, Australian"),
)
_CONTROL_WORDS = ("control", "ctrl", "ctl", "holdout", "baseline", "status quo")
_TREATMENT_WORDS = ("treatment", "variant", "treated", "test", "challenger", "variation", "trt", "experimental")


class Named(NamedTuple):
    """What some words name: one thing, or any of several."""

    kind: str  # metric, arm or segment
    choices: tuple[Hashable, ...]
    is_exact: bool = True


def _reduced(parts: Sequence[str]) -> frozenset[str]:
    """Without what a writer may add or leave out: `average revenue per user` is `revenue`."""
    skipped = {
        n + step for n in range(len(parts) - 1) if parts[n] == "per" and parts[n + 1] in _PEOPLE for step in (0, 1)
    }
    return frozenset(part for n, part in enumerate(parts) if n not in skipped and part not in _FILLER)


def _uncamelled(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)


class Names:
    """An index from words to what they name. The closer a spelling is to a name, the earlier its tier.

    Tier 0 has the same letters, 1 the same stems in any order, 2 those without filler, and 3 a short form or a synonym.
    """

    def __init__(self, results: Results) -> None:
        self.control = results.control
        self.treatments = tuple(dict.fromkeys(row.variant for row in results.comparisons))
        self.literal: dict[str, Named] = {}  # names with signs in them, which only match as they are
        self.columns = set(stems(" ".join(results.segments)))
        self._tiers: list[dict[Hashable, dict[str, list[Hashable]]]] = [defaultdict(dict) for _ in range(4)]
        self._has_conversion = any("convert" in stems(name) for name in results.metrics)
        self._known = set(_FILLER | _PEOPLE | _CONNECTIVES)
        for name in results.metrics:
            self._add_metric(name, results)
        self._add_arms()
        self.segments = list(dict.fromkeys(tuple(row.segment.items()) for row in results.comparisons if row.segment))
        for segment in self.segments:
            self._add_segment(segment)
        self.find = cache(self._find)
        longest_first = sorted(self.literal, key=len, reverse=True)
        self.literals = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?![\w%]|\.\d)")

    def may_hold(self, word: str) -> bool:
        return stem(word) in self._known

    def _find(self, words: tuple[str, ...]) -> list[Named]:
        """What exactly these words name, of each kind."""
        parts = [stem(word) for word in words]
        is_whole = parts[0] not in _CONNECTIVES and parts[-1] not in _CONNECTIVES and words[-1] not in ("p", "n")
        reduced = _reduced(parts) if is_whole else None
        short = frozenset(parts) if words[0] == "d" and len(words) == 2 else reduced
        is_number = "".join(words).isdigit()  # the 30 of 10:30 is no D30
        found: dict[str, Named] = {}
        for tier, key in enumerate(("".join(words), frozenset(parts), reduced, short)):
            for kind, choices in self._tiers[tier].get(key, {}).items():
                if not (kind == "metric" and tier > 1 and is_number):
                    found.setdefault(kind, Named(kind, tuple(choices), tier < 3))
        glued = frozenset([stem("".join(word for word in words if stem(word) not in _FILLER))])  # `game rounds`
        if not (found or is_number) and is_whole and (choices := self._tiers[2].get(glued, {}).get("metric", [])):
            return [Named("metric", tuple(choices))]
        return list(found.values())

    def _put(self, tier: int, key: Hashable, kind: str, choice: Hashable) -> None:
        if key and choice not in (choices := self._tiers[tier][key].setdefault(kind, [])):
            choices.append(choice)

    def _add(self, kind: str, choice: Hashable, name: str) -> None:
        if re.search(r"[^\w -]|^\d+-\d", name) and not re.fullmatch(r"[-\d.,]?[\d.,]*", name):
            self.literal.setdefault(name, Named(kind, (choice,)))
        for words in {spelled(name), spelled(_uncamelled(name))}:
            parts = [stem(word) for word in words]
            self._known.update(parts, [stem("".join(words))])
            self._put(0, "".join(words), kind, choice)
            self._put(1, frozenset(parts), kind, choice)
            if kind == "arm" and len(parts) == 2 and parts[1].isdigit():  # `the gate at 30`
                self._put(2, frozenset(parts), kind, choice)
            if kind == "metric":
                self._known.update(
                    stem(part) for word in words for cut in range(3, len(word) - 2) for part in (word[:cut], word[cut:])
                )
                self._put(2, _reduced(parts), kind, choice)

    def _add_metric(self, name: str, results: Results) -> None:
        declared = declaration(name, results)
        # A writer may add the quantile or the window: `p90 latency`, `7-day conversion`.
        days = re.findall(r"^(\d+)d$", str(declared.get("window") or results.spec.get("window")))
        numbers = [f"{100 * declared['q']:g}"] if declared.get("q") else days * (not re.search(r"\d", name))
        if declared.get("q"):
            self._put(0, f"p{numbers[0]}", "metric", name)
        is_share = results.metrics[name].kind == "proportion"
        for spelling in _spellings(name, results):
            self._add("metric", name, spelling)
            keys = _loose_keys(spelling, numbers, is_share=is_share)
            if is_share and not self._has_conversion:  # `sign-up conversion`, and `conversion` for the only metric
                keys += [key | {"convert"} for key in (*keys, *[frozenset[str]()] * (len(results.metrics) == 1))]
            for key in keys:
                self._known.update(key)
                self._put(3, key, "metric", name)

    def _add_arms(self) -> None:
        arms = (self.control, *self.treatments)
        for arm in arms:
            self._add("arm", arm, arm)
            if short := " ".join(word for word in spelled(arm) if word not in _ARM_WORDS):
                for spelling in [*(f"{word} {short}" for word in _ARM_WORDS), *[short] * (not short.isdigit())]:
                    self._add("arm", arm, spelling)
            if len(numbers := re.findall(r"\d+", arm)) == 1 and not arm.isdigit():  # `level 30` for `gate_30`
                self._add("arm", arm, f"level {numbers[0]}")
        letters = len(arms) == 2 and not any(self._find((letter,)) for letter in "ab")
        controls = [*_CONTROL_WORDS, *["a", "variant a", "group a", "arm a"] * letters]
        treatments = [*_TREATMENT_WORDS, *["b", "variant b", "group b", "arm b"] * letters]
        for spellings, meant in ((controls, arms[:1]), (treatments, arms[1:])):
            for spelling in [spelling for spelling in spellings if not self._find(spelled(spelling))]:
                for arm in meant:
                    self._add("arm", arm, spelling)

    def _add_segment(self, segment: Segment) -> None:
        column, value = segment[0]
        text = "(empty)" if value is None else value
        if text.lower() in ("true", "false", "1", "0", "yes", "no"):
            bare = re.sub(r"^(?:is|has)_", "", column)
            spellings = [bare] if text.lower() in ("true", "1", "yes") else [f"non {bare}", f"not {bare}"]
        else:
            groups = [group.split(", ") for group in _SEGMENT_SYNONYMS]
            spellings = next((group for group in groups if text.upper() in map(str.upper, group)), [])
        for spelling in (text, f"{column} {text}", f"{column} = {text}", *spellings):
            self._add("segment", segment, spelling)


def declaration(metric: str, results: Results) -> dict[str, Any]:
    """What the spec says of a metric. A platform's results may have none."""
    return (results.spec.get("metrics") or {}).get(metric) or {}


def _spellings(name: str, results: Results) -> list[str]:
    declared = declaration(name, results)
    spellings = [name, _COUNTED_AS.sub("", name), _COUNTED_AS.sub(r" \1", name), *results.metrics[name].aliases]
    if declared.get("numerator") and declared.get("denominator"):
        spellings.append(f"{declared['numerator']} per {declared['denominator']}")
    return list(dict.fromkeys(spellings))


def _loose_keys(spelling: str, numbers: list[str], *, is_share: bool) -> list[frozenset[str]]:
    parts = stems(_uncamelled(spelling))
    keys = [key.union(more) for key in _short_forms(parts, is_share=is_share) for more in ((), numbers)]
    for day in filter(str.isdigit, parts if "retain" in parts else ()):
        keys += [(key - {day}).union(_DAY_NAMES[day]) for key in keys if day in key and day in _DAY_NAMES]
        keys.append(frozenset([day, "day"]))  # `D7` alone
    return keys + [frozenset([noun]) for noun in _inner_nouns(spelling)]


def _inner_nouns(name: str) -> list[str]:
    """`lessons` for `lessons_completed`, and `rounds` for `sum_gamerounds`."""
    words = [word for word in spelled(name) if stem(word) not in _FILLER]
    if len(words) == 2 and words[0].endswith("s") and words[1].endswith("ed"):
        nouns = words[:1]
    else:
        nouns = re.findall(r"^(?:game|page|app|video|song)(\w{4,})$", words[0]) if len(words) == 1 else []
    return [stem(noun) for noun in nouns if stem(noun) not in _TOO_COMMON]


@cache
def _synonyms(groups: tuple[str, ...]) -> dict[frozenset[str], list[frozenset[str]]]:
    forms = [[_reduced(stems(name)) for name in group.split(", ")] for group in groups]
    return {form: group for group in forms for form in group}


def _short_forms(parts: list[str], *, is_share: bool) -> Iterator[frozenset[str]]:
    """`retention` for `retention_7`, `tickets` for `support_tickets`, `AOV` for `order_value`."""
    whole = _reduced(parts)
    numbers = frozenset(part for part in whole if part.isdigit() or part in _TIME_WORDS)
    core = [part for part in parts if part in whole - numbers]
    is_indivisible = "per" in core or "to" in parts or core[:1] == [stem("time")]
    tails = [core] if is_indivisible else [core[start:] for start in range(len(core))]
    for tail in map(frozenset, tails):
        is_whole_share = is_share and len(tail) == len(core)
        for form in _synonyms(_SYNONYMS + _RATE_SYNONYMS * is_whole_share).get(tail, [tail]):
            if form - _TOO_COMMON or len(form) > 1:
                yield from (form, form | numbers)
