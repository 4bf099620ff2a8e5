"""Which metric, arm and segment a statement is about, from its sentence and from all that stands around it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from truelift.claims.sentence import PREDICATES, Sentence
from truelift.claims.statements import Statement
from truelift.claims.tokens import DIRECTIONS, Token

Choices = tuple[Hashable, ...]
EVERYONE: Choices = (None,)  # the segment of the overall rows
_STRANGE = ("word", "topic")
_OF_THE_SAMPLE = ("sample_size", "duration", "health")
_TESTS = ("p_value", "chance_to_win", "interval", "expected_loss", "spread")


class Hold(IntEnum):
    """How firmly a statement is tied to its metric."""

    FOREIGN = 0  # it names something that the results lack
    DOUBTFUL = 1  # a match verifies it, and a mismatch proves nothing
    LOOSE = 2  # from an earlier paragraph: a mismatch counts unless another metric fits
    FIRM = 3


@dataclass(frozen=True)
class Subject:
    """Each field holds the candidates, the likeliest first. With none, any will do."""

    metrics: Choices = ()
    arms: Choices = ()
    segments: Choices = EVERYONE
    hold: Hold = Hold.DOUBTFUL
    is_narrowed: bool = False  # to people or days that the results do not single out
    is_broken_down: bool = False  # it stands under talk of segments, so it may not be about everyone
    is_named: bool = False  # its own sentence or cell names the metric
    is_reversed: bool = False  # it tells how control did against the treatment


class Binder:
    """Ties the statements of one sentence to their subjects, in order."""

    def __init__(self, sentence: Sentence, statements: Sequence[Statement], context: Subject) -> None:
        self._sentence, self._statements, self._context = sentence, statements, context
        self._taken: set[Token] = set()  # names that a figure before them has claimed
        self._busy = {token.clause for statement in statements for token in statement.tokens if not statement.is_faint}
        self._carried: list[Subject] = []
        for number, parent in enumerate(sentence.parents):
            self._carried.append(self._after_clause(number, self._carried[parent] if parent >= 0 else context))

    @property
    def last(self) -> Subject:
        """What the sentence leaves as the subject of the next one."""
        return self._carried[-1]

    def subjects(self, statement: Statement) -> list[Subject]:
        """One subject, or one for each metric of a list that the statement is made of together."""
        sentence, first = self._sentence, statement.first
        parent = sentence.parents[first.clause]
        subject = self._carried[parent] if parent >= 0 else self._context
        metric = self._pick("metric", statement)
        subject = self._with_metric(subject, statement, metric)
        subject = self._with_arms(self._with_segments(subject, statement, metric), statement)
        lists = sentence.every("metric")
        if statement.kind in _OF_THE_SAMPLE or not (
            listed := metric or next((t for t in reversed(lists) if t.choices == subject.metrics), None)
        ):
            return [subject]
        is_of_each = not statement.figures or (
            bool(sentence.beside(first, "each")) and not sentence.has("respectively")
        )
        if len(listed.members) > 1 and is_of_each:
            return [replace(subject, metrics=member) for member in listed.members]
        return [replace(subject, metrics=self._member(listed, statement))]

    def _after_clause(self, number: int, subject: Subject) -> Subject:
        sentence, clause = self._sentence, self._sentence.clauses[number]
        subject = _narrowed(subject, clause)
        if metrics := [token for token in clause if token.has("metric")]:
            hold = Hold.FOREIGN if metrics[-1].has("altered") else Hold.FIRM if len(metrics) == 1 else Hold.LOOSE
            choices = tuple(choice for token in reversed(metrics) for choice in token.choices)
            if number not in self._busy and subject.is_named and clause[0].has("break", "open"):  # `, like revenue,`
                choices, hold = (*subject.metrics, *choices), min(hold, subject.hold)
            subject = replace(subject, metrics=choices, hold=hold, is_named=True)
        elif self._is_about_a_stranger(clause):
            is_subject = number in self._busy or not subject.is_named
            subject = replace(subject, hold=Hold.FOREIGN if is_subject else min(subject.hold, Hold.DOUBTFUL))
        if arms := [token for token in clause if token.has("treatment")]:
            subject = replace(subject, arms=tuple(choice for token in reversed(arms) for choice in token.choices))
        if segments := [token for token in clause if token.has("segment")]:
            is_aside = number not in self._busy and any(busy < number for busy in self._busy)
            is_label = bool(clause) and sentence[clause[-1].at + 1].has("open", "colon")
            choices = segments[-1].choices + (subject.segments if is_aside and not is_label else ())
            subject = replace(subject, segments=choices, is_broken_down=False)
        return subject

    def _is_about_a_stranger(self, clause: list[Token]) -> bool:
        """Whether a clause that names no metric names something else which could be measured."""
        said = [token.at for token in clause if token.has("number", *PREDICATES)]
        strangers = [token for token in clause if token.has(*_STRANGE)]
        if not said:
            return any(token.has("word") for token in strangers)
        # `The banner delivered a 4% lift` is about a metric still, and `it raised basket size 4%` is not.
        agent = next((token.at for token in clause if token.has("shown") and token.at < said[0]), -1)
        return any(agent < token.at <= said[-1] + 4 for token in strangers)

    def _pick(self, kind: str, statement: Statement) -> Token | None:
        """The name in its clause that a statement goes with."""
        sentence, first, last = self._sentence, statement.first, statement.tokens[-1]
        names = sentence.beside(first, kind)
        before = [name for name in names if name.at < first.at]
        after = next((name for name in names if name.at > last.at), None)
        is_free = bool(before) and before[-1] not in self._taken
        if is_free and not any(token.has("number") for token in sentence.between(before[-1], first)):
            return before[-1]
        if after and (
            self._is_attached(last, after) or (not before and kind == "metric" and self._is_open_to(statement, after))
        ):
            self._taken.update([after] if statement.figures else [])
            return after
        return before[-1] if before else None

    def _is_attached(self, last: Token, name: Token) -> bool:
        """As in `4% on mobile`, `a 4% rise in conversion` and `4% more orders`."""
        sentence = self._sentence
        gap = sentence.between(last, name)
        if any(token.has("number", "versus", "like", "past") for token in gap) or len(gap) > 7:
            return False
        if gap and gap[-1].has(*DIRECTIONS) and any(token.has("place") for token in gap):  # `on higher conversion`
            return False
        return bool(gap) or not sentence.after(name, "colon").has("number", "past", "flat")

    def _is_open_to(self, statement: Statement, metric: Token) -> bool:
        gap = self._sentence.between(statement.tokens[-1], metric)
        return (
            not any(token.has("versus", "like") and not token.has("past") for token in gap)
            or "paired" in statement.cues
        )

    def _with_metric(self, subject: Subject, statement: Statement, metric: Token | None) -> Subject:
        sentence, first = self._sentence, statement.first
        clause = sentence.clauses[first.clause]
        subject = _narrowed(subject, clause)
        if metric:
            is_parted = any(token.has("word") for token in sentence.between(metric, first))
            # `Basket size rose 4% on the conversion page`
            has_subject = metric.at > first.at and any(
                t.has("past")
                and sentence[t.at - 1].has("word")
                and t.at < first.at
                and sentence[metric.at - 1].has("place", "article")
                for t in clause
            )
            hold = Hold.FOREIGN if metric.has("altered") else Hold.DOUBTFUL if is_parted or has_subject else Hold.FIRM
            return replace(subject, metrics=metric.choices, hold=hold, is_named=True)
        if self._is_about_a_stranger(clause):
            is_own = statement.kind in _TESTS and subject.is_named
            return replace(subject, hold=min(subject.hold, Hold.DOUBTFUL if is_own else Hold.FOREIGN))
        later = next((token for token in sentence.every("metric") if token.at > first.at), None)
        if later and not subject.is_named and (subject.hold < Hold.FIRM or later.clause not in self._busy):
            is_idle = later.clause not in self._busy and not later.has("altered")
            return replace(
                subject, metrics=later.choices + subject.metrics, hold=Hold.LOOSE if is_idle else Hold.DOUBTFUL
            )
        return subject

    def _with_segments(self, subject: Subject, statement: Statement, metric: Token | None) -> Subject:
        sentence, first = self._sentence, statement.first
        named = sentence.beside(first, "segment")
        if segment := self._pick("segment", statement) or self._respective("segment"):
            columns = {choice[0][0] for token in named for choice in token.choices if isinstance(choice, tuple)}
            rivals = [token for token in named if sentence.before(token, "place", "article").has("versus", "between")]
            is_compared = any(not sentence.after(rival, "colon", "is").has("number") for rival in rivals)
            is_narrowed = subject.is_narrowed or len(columns) > 1 or is_compared or _is_excepted(sentence, segment)
            is_narrowed |= "paired" in statement.cues and len(named) > 1
            return replace(
                subject, segments=self._member(segment, statement), is_broken_down=False, is_narrowed=is_narrowed
            )
        if sentence.beside(first, "overall"):
            return subject
        idle = [token for token in sentence.every("segment") if token.clause not in self._busy or token in named]
        moved_on = EVERYONE if metric and first.clause and sentence.has("segment") and self._has_spoken(first) else ()
        others = tuple(
            choice
            for token in idle
            if token.at > first.at and not sentence[token.at + 1].has("open", "colon")
            for choice in token.choices
        )
        return replace(subject, segments=(*subject.segments, *moved_on, *others))

    def _has_spoken(self, token: Token) -> bool:
        return any(clause < token.clause for clause in self._busy)

    def _with_arms(self, subject: Subject, statement: Statement) -> Subject:
        sentence, first = self._sentence, statement.first
        if arm := self._pick("treatment", statement) or self._respective("treatment"):
            subject = replace(subject, arms=self._member(arm, statement))
        elif subject.arms:
            later = [
                token for token in sentence.every("treatment") if token.at > first.at and token.clause not in self._busy
            ]
            subject = replace(subject, arms=(*subject.arms, *(choice for token in later for choice in token.choices)))
        if statement.kind not in ("change", "direction", "significance", "range"):
            return subject
        treatments, controls = sentence.beside(first, "treatment"), sentence.beside(first, "control")
        rivals = [token for token in treatments if self._is_yardstick(token)]
        if rivals and len({token.choices for token in treatments}) > 1:  # the results do not rank treatments
            return replace(subject, is_narrowed=True)
        for than in sentence.beside(first, "than"):
            yardstick = sentence.after(than, "article", "place", "plain", "people", "is")
            if not yardstick.has("arm", "number") and yardstick.text not in (
                "old",
                "current",
                "existing",
                "before",
                "without",
                "original",
            ):
                return replace(subject, is_narrowed=True)
        leads = [token for token in controls if not self._is_yardstick(token) and not token.has("treatment")]
        is_reversed = bool(leads) and len(rivals) == len(treatments) and not sentence.beside(first, "from", "to")
        return replace(subject, is_reversed=is_reversed and not any(self._gives_level(token) for token in leads))

    def _is_yardstick(self, arm: Token) -> bool:
        lead = self._sentence.before(arm, "article", "place", "plain", "people", "of", "is")
        return lead.has("versus", "from", "between") or lead.text in ("behind", "ahead")

    def _gives_level(self, arm: Token) -> bool:
        beside = (self._sentence.before(arm, "place", "article"), self._sentence.after(arm, "is", "of", "group"))
        return any(statement.kind == "level" and statement.first in beside for statement in self._statements)

    def _respective(self, kind: str) -> Token | None:
        lists = [token for token in self._sentence.every(kind) if len(token.members) > 1]
        return lists[0] if len(lists) == 1 and self._sentence.has("respectively") else None

    def _member(self, listed: Token, statement: Statement) -> Choices:
        """`A and B rose 4% and 6% respectively` pairs them in order."""
        alike = [other for other in self._statements if other.kind == statement.kind and other.figures]
        if self._sentence.has("respectively") and statement in alike and len(alike) == len(listed.members):
            return listed.members[alike.index(statement)]
        return listed.choices


def _narrowed(subject: Subject, clause: list[Token]) -> Subject:
    tags = set().union(*(token.tags for token in clause))
    if "overall" in tags and "segment" not in tags:
        subject = replace(subject, segments=EVERYONE, is_narrowed=False, is_broken_down=False)
    elif "breakdown" in tags:
        subject = replace(subject, is_broken_down=True)
    return replace(subject, is_narrowed=True) if "scope" in tags else subject


def _is_excepted(sentence: Sentence, segment: Token) -> bool:
    lead = sentence.before(segment, "place", "article", "of")
    return lead.has("rest", "not", "left_out") or lead.text == "outside"
