"""The ways that a writer may name the metrics, arms and segments of one experiment."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from truelift.claims.atoms import spelled, stem
from truelift.results import Results

LONGEST_NAME = 16  # in words
Segment = tuple[tuple[str, str | None], ...]


def _stems(text: str) -> list[str]:
    return [stem(word) for word in spelled(text)]


_PEOPLE = frozenset(_stems("user visitor customer player unit account member person head shopper"))
_CONNECTIVES = frozenset(_stems("of the per to at on in a is has any did"))
_FILLER = _CONNECTIVES - {"per"} | frozenset(
    _stems("rate average day p th percentile number num count n sum pct ms sec seconds usd eur gbp cents flag")
)
_TOO_COMMON = frozenset(
    _stems("time value user length duration score share ratio total amount size start complete completion view page")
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
    "revenue, spend, amount spent, sales",
    "signup, sign up, registration",
    "pageviews, page views",
    "nps, net promoter score",
    "support tickets, support contacts",
)
_SEGMENT_SYNONYMS = (
    "US, USA, United States",
    "UK, GB, United Kingdom",
    *("DE, Germany", "FR, France", "CA, Canada", "BR, Brazil", "IN, India", "JP, Japan", "ES, Spain", "AU, Australia"),
)
_CONTROL_WORDS = ("control", "ctrl", "ctl", "holdout", "baseline", "status quo")
_TREATMENT_WORDS = ("treatment", "variant", "treated", "test", "challenger", "variation", "trt", "experimental")


class Named(NamedTuple):
    """What some words name: one thing, or any of several."""

    kind: str  # metric, arm or segment
    choices: tuple[Hashable, ...]
    is_exact: bool = True


def _reduced(stems: Sequence[str]) -> frozenset[str]:
    """Without what a writer may add or leave out: `average revenue per user` is `revenue`."""
    skipped = {
        n + step for n in range(len(stems) - 1) if stems[n] == "per" and stems[n + 1] in _PEOPLE for step in (0, 1)
    }
    return frozenset(part for n, part in enumerate(stems) if n not in skipped and part not in _FILLER)


def _uncamelled(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)


class Names:
    """An index from words to what they name. The closer a spelling is to a name, the earlier its tier."""

    def __init__(self, results: Results) -> None:
        self.control = results.control
        self.treatments = tuple(dict.fromkeys(row.variant for row in results.comparisons))
        self.literal: dict[str, Named] = {}  # names with signs in them, which only match as they are
        self.columns = {stem(word) for column in results.segments for word in spelled(column)}
        self._tiers: list[dict[Hashable, dict[str, list[Hashable]]]] = [defaultdict(dict) for _ in range(4)]
        self._known = set(_FILLER | _PEOPLE | _CONNECTIVES)
        for name in results.metrics:
            self._add_metric(name, results)
        self._add_arms()
        for segment in dict.fromkeys(tuple(row.segment.items()) for row in results.comparisons if row.segment):
            self._add_segment(segment)
        longest_first = sorted(self.literal, key=len, reverse=True)
        self.literals = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?![\w%]|\.\d)")

    def may_hold(self, word: str) -> bool:
        return stem(word) in self._known

    def find(self, words: Sequence[str]) -> list[Named]:
        """What exactly these words name, of each kind."""
        stems = [stem(word) for word in words]
        is_whole = stems[0] not in _CONNECTIVES and stems[-1] not in _CONNECTIVES
        reduced = _reduced(stems) if is_whole else None
        short = frozenset(stems) if words[0] == "d" and len(words) == 2 else reduced
        found: dict[str, Named] = {}
        for tier, key in enumerate(("".join(words), frozenset(stems), reduced, short)):
            for kind, choices in self._tiers[tier].get(key, {}).items():
                found.setdefault(kind, Named(kind, tuple(choices), tier < 3))
        glued = frozenset([stem("".join(word for word in words if stem(word) not in _FILLER))])  # `game rounds`
        if not found and is_whole and (choices := self._tiers[2].get(glued, {}).get("metric", [])):
            return [Named("metric", tuple(choices))]
        return list(found.values())

    def _put(self, tier: int, key: Hashable, kind: str, choice: Hashable) -> None:
        if key and choice not in (choices := self._tiers[tier][key].setdefault(kind, [])):
            choices.append(choice)

    def _add(self, kind: str, choice: Hashable, name: str) -> None:
        if re.search(r"[^\w -]|^\d+-\d", name) and not re.fullmatch(r"[-\d.,]?[\d.,]*", name):
            self.literal.setdefault(name, Named(kind, (choice,)))
        for words in {spelled(name), spelled(_uncamelled(name))}:
            stems = [stem(word) for word in words]
            self._known.update(stems, [stem("".join(words))])
            self._put(0, "".join(words), kind, choice)
            self._put(1, frozenset(stems), kind, choice)
            if kind == "arm" and len(stems) == 2 and stems[1].isdigit():  # `the gate at 30`
                self._put(2, frozenset(stems), kind, choice)
            if kind == "metric":
                self._known.update(
                    stem(part) for word in words for cut in range(3, len(word) - 2) for part in (word[:cut], word[cut:])
                )
                self._put(2, _reduced(stems), kind, choice)

    def _add_metric(self, name: str, results: Results) -> None:
        declared = results.spec.get("metrics", {}).get(name) or {}
        spellings = [name, *results.metrics[name].aliases]
        if declared.get("numerator") and declared.get("denominator"):
            spellings.append(f"{declared['numerator']} per {declared['denominator']}")
        # A writer may add the quantile or the window: `p90 latency`, `7-day conversion`.
        days = re.findall(r"^(\d+)d$", str(declared.get("window") or results.spec.get("window")))
        numbers = [f"{100 * declared['q']:g}"] if declared.get("q") else days * (not re.search(r"\d", name))
        for spelling in spellings:
            self._add("metric", name, spelling)
            stems = _stems(_uncamelled(spelling))
            keys = [key.union(more) for key in _short_forms(stems) for more in ((), numbers)]
            keys += [frozenset([day, "day"]) for day in stems if day.isdigit() and "retain" in stems]  # `D7` alone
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
        letters = len(arms) == 2 and not any(self.find([letter]) for letter in "ab")
        controls = [*_CONTROL_WORDS, *["a", "variant a", "group a", "arm a"] * letters]
        treatments = [*_TREATMENT_WORDS, *["b", "variant b", "group b", "arm b"] * letters]
        for spellings, meant in ((controls, arms[:1]), (treatments, arms[1:])):
            for spelling in [spelling for spelling in spellings if not self.find(spelled(spelling))]:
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


def _short_forms(stems: list[str]) -> Iterator[frozenset[str]]:
    """`retention` for `retention_7`, `tickets` for `support_tickets`, `AOV` for `order_value`."""
    whole = _reduced(stems)
    numbers = frozenset(part for part in whole if part.isdigit() or part in _TIME_WORDS)
    core = [part for part in stems if part in whole - numbers]
    tails = (
        [core]
        if "per" in core or "to" in stems or core[:1] == [stem("time")]
        else [core[start:] for start in range(len(core))]
    )
    for tail in map(frozenset, tails):
        groups = [[_reduced(_stems(name)) for name in group.split(", ")] for group in _SYNONYMS]
        for form in next((group for group in groups if tail in group), [tail]):
            if form - _TOO_COMMON or len(form) > 1:
                yield from (form, form | numbers)
