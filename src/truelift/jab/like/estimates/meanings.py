"""What an estimate's name tells of its meaning, and which quantities it could therefore be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import Any

from truelift.jab.like.model.planting import PER_KEY, Planting
from truelift.jab.like.model.quantities import Kind, Measure, Quantity, split_term
from truelift.jab.like.model.shapes import Label, Number
from truelift.jab.like.words import control_of, names_an_arm, word_set
from truelift.warehouse.templates import YES
from truelift.wording import words_of

_MODELS: tuple[Kind, ...] = ("log_odds", "coefficient", "log_rate_ratio")
_CONTRASTS: tuple[Kind, ...] = ("difference", "relative_difference", "ratio")
# The first that applies holds, so `rate_difference` is a difference.
_KINDS_BY_WORD: tuple[tuple[str, tuple[Kind, ...]], ...] = (
    ("odds or logit logodds", ("log_odds", "odds_ratio")),
    ("relative rel", ("relative_difference", "ratio")),
    ("ratio rr", ("ratio",)),
    ("beta b coef coeff coefficient slope", _MODELS),
    ("absolute abs pp", ("difference",)),
    ("lift uplift effect ate impact gain increase estimate", (*_CONTRASTS, *_MODELS)),
    ("diff difference delta gap change", ("difference", "relative_difference", "coefficient")),
    ("rate mean avg average prevalence share proportion", ("mean",)),
)
_HAS_DIRECTION = word_set("lift uplift effect ate impact gain increase beta coef coefficient slope odds or")
_SIDES = {"control": False, "base": False, "baseline": False, "treatment": True, "treated": True, "test": True}
_FILLER = word_set("of in on vs v versus minus per pct percent points log ln np 1 p hat adjusted overall")
_OF_UNCERTAINTY = word_set(
    "se sem sd std stderr err error var variance p pval pvalue ci low lower lo high upper hi lcl ucl bound n count t z "
    "stat statistic chi df intercept const r rsquared auc aic prob probability power median quantile percentile"
)
_KNOWN = frozenset(word for words, _ in _KINDS_BY_WORD for word in words.split()) | _FILLER | _SIDES.keys()
_MOST_LEVELS_PAIRED = 6
_MOST_FILTERS = 40
_SUMS: tuple[Measure, ...] = ("total", "any", "rows")
_WINDOWS = (None, 1, 2, 3, 4, 7, 8, 14, 15, 28, 29, 30, 31)  # a window of dates may count its last day


@dataclass(frozen=True)
class Name:
    text: str
    columns: tuple[str, ...]
    levels: tuple[tuple[str, str], ...]
    """Each level that it mentions, with its column."""
    words: frozenset[str]
    """The others, but for those of the outcome."""
    mentions_other: bool
    """Whether it mentions a column that can have no effect."""

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        """What its words call it."""
        return next((kinds for words, kinds in _KINDS_BY_WORD if not self.words.isdisjoint(words.split())), ())

    @property
    def is_of_uncertainty(self) -> bool:
        """Such as the end of an interval, which lies close to the estimate and is not it."""
        return not _OF_UNCERTAINTY.isdisjoint(self.words)

    @property
    def is_understood(self) -> bool:
        return self.words <= _KNOWN and not self.is_of_uncertainty and not self.mentions_other

    @property
    def is_in_percent(self) -> bool:
        return "%" in self.text or not self.words.isdisjoint(("pct", "percent", "pp", "points"))

    @property
    def is_logged(self) -> bool:
        return not self.words.isdisjoint(("log", "ln"))


class Meanings:
    def __init__(self, planting: Planting) -> None:
        self._planting, self._places = planting, planting.world.places
        self._levels = {ref: planting.levels(ref) for ref in planting.features}
        self.arm = self._likely_arm()

    def read(self, text: str) -> Name:
        """Also as formulas spell it: `C(plan)[T.paid]`, `planpaid`, `np.log1p(age)`."""
        plain = re.sub(r"\bC\(|\[T\.|(?<=log)1p|, *Treatment\([^)]*\)", " ", text)
        for ref, known in self._levels.items():
            for level in known if (column := self._places[ref][1]) in plain else ():
                plain = re.sub(rf"({re.escape(column)})({re.escape(level)})(?![a-z])", r"\1 \2", plain)
        words = words_of(plain)
        by_length = sorted(self._places, key=lambda ref: (-len(self._places[ref][1]), ref not in self._levels))
        mentioned = [ref for ref in by_length if _take(words, self._places[ref][1])]
        columns = [ref for ref in mentioned if ref in self._levels]
        if words_of(text)[:1] == ["treatment"] and "treatment" not in words:  # the arm's column, and also a side
            words.append("treatment")
        holders = dict.fromkeys([*columns, *filter(None, [self.arm]), *self._levels])
        levels = [
            (ref, level)
            for ref in holders
            for level in sorted(self._levels[ref], key=len, reverse=True)
            if (ref in (*columns, self.arm) or (len(level) > 2 and level.lower() not in _KNOWN)) and _take(words, level)
        ]
        outcome = self._planting.world.outcome
        others = any(ref not in (*columns, outcome) for ref in mentioned)
        rest = frozenset(words) - set(words_of(self._places[outcome][1]))
        return Name(text, tuple(columns), tuple(levels), rest, others)

    def candidates(self, name: Name, covariates: Sequence[tuple[str, ...]]) -> Iterator[Quantity]:
        """The quantities that the name does not rule out, the simplest first."""
        named = {*name.columns, *(ref for ref, _ in name.levels)}
        if len(named) > 1:
            return
        planted = [split_term(term, list(self._levels))[0] for term in self._planting.truth.effects]
        for measure in self._measures():
            usable = self._usable(measure)
            if not named and _SIDES.keys().isdisjoint(name.words):
                yield _quantity(kind="mean", of=measure)
            for ref in (ref for ref in named or dict.fromkeys([self.arm, *planted]) if ref in usable):
                adjusted = [tuple(t for t in terms if self._ref(t) in usable - {ref}) for terms in covariates]
                for fields in self._about(ref, name, measure, list(dict.fromkeys(adjusted))):
                    yield _quantity(of=measure, **fields)
        for ref in named or filter(None, [self.arm]):
            yield from self._of_some_rows(ref, name)

    def _of_some_rows(self, ref: str, name: Name) -> Iterator[Quantity]:
        """A sum for each key shrinks with the rows that a pipeline leaves out, as refunds or late orders."""
        filters = [
            test.model_copy(update={"days": days})
            for test in self._planting.filters[:_MOST_FILTERS]
            for days in (_WINDOWS if test.since else [None])
        ]
        for measure, where in product(_SUMS, filters if ref in self._usable("total") else []):
            for fields in self._about(ref, name, measure, []):
                yield _quantity(of=measure, where=where, **fields)

    def logged(self, ref: str) -> list[str]:
        """The terms that a logarithm makes of a column."""
        shape = self._planting.features[ref]
        if not isinstance(shape, Number) or self._levels[ref] or shape.lowest < 0:
            return []
        return [f"log1p({ref})", *([f"log({ref})"] if shape.lowest > 0 else [])]

    def _about(
        self, ref: str, name: Name, measure: Measure, covariates: Sequence[tuple[str, ...]]
    ) -> Iterator[dict[str, Any]]:
        pairs = self._pairs(ref, name)
        for level in self._groups(ref, name):
            yield {"kind": "mean", "by": ref, "level": level}
        for kind, (level, versus) in product(_CONTRASTS, pairs):
            yield {"kind": kind, "by": ref, "level": level, "versus": versus}
        for kind, given in product(self._models(measure), covariates):
            if isinstance(self._planting.features[ref], Number) and not name.levels:
                terms = [*self.logged(ref), ref] if name.is_logged else [ref, *self.logged(ref)]
                for term, per_sd in product(terms, (False, True)):
                    yield {"kind": kind, "by": term, "given": given, "per_sd": per_sd}
            for level, versus in pairs:
                yield {"kind": kind, "by": ref, "level": level, "versus": versus, "given": given}

    def _groups(self, ref: str, name: Name) -> list[str]:
        levels, control = self._levels[ref], control_of(self._levels[ref])
        if name.levels:
            return [name.levels[0][1]] if len(name.levels) == 1 else []
        sides = {_SIDES[word] for word in name.words & _SIDES.keys()}
        if name.columns and not sides:
            return []  # `mean_age` is about age
        return [level for level in levels if not control or len(sides) != 1 or (level != control) in sides]

    def _pairs(self, ref: str, name: Name) -> list[tuple[str, str]]:
        """Each level with the one that it is compared with. A lift is never the control's over a treatment."""
        levels, mentioned = self._levels[ref], [level for _, level in name.levels]
        control = control_of(levels)
        if len(mentioned) > 1:
            return list(permutations(mentioned, 2))
        bases = sorted(levels, key=lambda level: (level != control, level))
        if mentioned:
            return [(mentioned[0], base) for base in bases if base != mentioned[0]]
        has_direction = control and not _HAS_DIRECTION.isdisjoint(name.words)
        bases = bases[:1] if has_direction or len(levels) > _MOST_LEVELS_PAIRED else bases
        return [(level, base) for base in bases for level in levels if level != base]

    def _measures(self) -> list[Measure]:
        planting, shape = self._planting, self._planting.shape
        is_amount = isinstance(shape, Number) and not planting.is_yes_or_no
        lowest = shape.lowest if isinstance(shape, Number) and is_amount else -1
        applies: dict[Measure, object] = {
            "outcome": True,
            "opposite": isinstance(shape, Label) and list(shape.levels)[-1].lower() not in YES,
            "total": planting.has_keys or shape.empty,
            "any": planting.has_keys or (is_amount and (shape.empty or lowest == 0)),
            "rows": planting.has_keys,
            "mean_per_key": planting.has_keys,
            "log": lowest > 0,
            "log1p": lowest >= 0,
        }
        return [measure for measure, does in applies.items() if does]

    def _models(self, measure: Measure) -> tuple[Kind, ...]:
        if measure in ("any", "opposite") or (measure == "outcome" and self._planting.is_yes_or_no):
            return ("log_odds", "odds_ratio", "coefficient")
        shape = self._planting.shape
        is_count = isinstance(shape, Number) and shape.decimals == 0 and shape.lowest >= 0 and measure == "outcome"
        return ("coefficient", "log_rate_ratio") if is_count or measure == "rows" else ("coefficient",)

    def _usable(self, measure: Measure) -> set[str]:
        return self._levels.keys() & self._planting.population[0 if measure in PER_KEY else 1].columns.keys()

    def _ref(self, term: str) -> str:
        return split_term(term, list(self._levels))[0]

    def _likely_arm(self) -> str | None:
        """By its name, by a level named as a control, or as the only label with two even levels."""
        groups = {ref: levels for ref, levels in self._levels.items() if 2 <= len(levels) <= _MOST_LEVELS_PAIRED}
        shares: Mapping[str, list[float]] = {ref: list(self._planting.features[ref].levels.values()) for ref in groups}
        even = [ref for ref in groups if len(shares[ref]) == 2 and min(shares[ref]) > 0.47]
        named = [ref for ref in groups if names_an_arm(self._places[ref][1])]
        controlled = [ref for ref, levels in groups.items() if any("control" in level.lower() for level in levels)]
        return next(iter([*controlled, *named, *(even if len(even) == 1 else [])]), None)


def _take(words: list[str], phrase: str) -> bool:
    """Remove the phrase from the words, if it is among them."""
    wanted = words_of(phrase)
    for start in range(len(words) - len(wanted) + 1 if wanted else 0):
        if words[start : start + len(wanted)] == wanted:
            del words[start : start + len(wanted)]
            return True
    return False


def _quantity(**fields: Any) -> Quantity:
    return Quantity.model_construct(**fields)
