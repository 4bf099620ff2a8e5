"""Which metric, arm and segment a statement is about, from its sentence and from all that stands around it."""

from collections.abc import Sequence
from itertools import takewhile

from truelift.claims.sentences.sentence import PREDICATES, Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, Choices, Token, any_has, any_says, choices_of
from truelift.claims.statements.statement import MEASURES, OF_THE_DESIGN, Statement
from truelift.claims.subjects.subject import EVERYONE, Hold, Subject
from truelift.claims.subjects.viewpoints import has_other_yardstick, viewpoints

_STRANGE = ("word", "topic")
_OF_A_SUBJECT = (*NAMES, *_STRANGE, *DIRECTIONS, "overall", "breakdown", "scope")
_OF_AN_EFFECT = ("change", "figure", "direction", "significance", "range", "interval")
_CAUSING = ("drove", "drives", "caused", "led to", "resulted in", "gave", "gives", "produced", "delivered")
_AMOUNTS = ("time", "size", "value")
_VARIANTS = ("variant", "variants", "treatment", "treatments")
_OF_EVERYONE = ("average", "avg", "whole", "entire", "headline")
_TESTS = ("p_value", "chance_to_win", "interval", "expected_loss", "spread")


class Binder:
    """Ties the statements of one sentence to their subjects, in order."""

    def __init__(
        self, sentence: Sentence, statements: Sequence[Statement], context: Subject, treatments: Choices
    ) -> None:
        self._treatments = treatments
        self._sentence, self._statements, self._context = sentence, statements, context
        self._taken: set[Token] = set()  # names that a figure before them has claimed
        # A name in a clause that claims nothing may belong to a claim elsewhere in the sentence.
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
        if statement.kind in (*OF_THE_DESIGN, "health"):
            return [subject]
        if listed := self._list_of("metric", subject.metrics):
            subject = subject._replace(metrics=self._member(listed, statement))
        if statement.figures and sentence.has("respectively") and not any(map(self._respective, NAMES)):
            subject = subject.at_most(Hold.DOUBTFUL)  # of a list that was not understood
        if statement.figures and (sentence.has("respectively") or not sentence.beside(first, "each")):
            return [subject]
        return [
            subject._replace(metrics=metrics, arms=arms, segments=segments)
            for metrics in self._each("metric", subject.metrics)
            for arms in self._each_arm(subject, first)
            for segments in self._each("segment", subject.segments)
        ]

    def _list_of(self, kind: str, choices: Choices) -> Token | None:
        return next((token for token in self._sentence.every(kind) if set(token.choices) == set(choices)), None)

    def _each(self, kind: str, choices: Choices) -> list[Choices]:
        listed = self._list_of(kind, choices)
        return listed.members if listed else [choices]

    def _each_arm(self, subject: Subject, first: Token) -> list[Choices]:
        """`both variants` and `neither variant` speak of every treatment."""
        sentence = self._sentence
        for token in sentence.clauses[first.clause]:
            is_of_all = token.text in ("both", "all", "neither", "either") and sentence[token.at + 1].text in _VARIANTS
            if is_of_all and self._treatments:
                return [(arm,) for arm in self._treatments]
        return self._each("treatment", subject.arms)

    def _after_clause(self, number: int, subject: Subject) -> Subject:
        """What a clause hands on to those that go on from it."""
        if self._sentence.clause_tags[number].isdisjoint(_OF_A_SUBJECT):
            return subject
        subject = _narrowed(subject, self._sentence, number)
        # `Unlike revenue` and `except on mobile` name what the rest is not about.
        clause = [token for token in self._sentence.clauses[number] if not _is_excepted(self._sentence, token)]
        if len(clause) < len(self._sentence.clauses[number]) and any_has(clause, "except"):
            return subject._replace(is_narrowed=True)
        subject = self._metric_after(clause, number, subject)
        if arms := [token for token in clause if token.has("treatment")]:
            subject = subject._replace(arms=choices_of(reversed(arms)))
        if segments := [token for token in clause if token.has("segment")]:
            is_aside = number not in self._busy and self._has_spoken(number)
            choices = segments[-1].choices + (subject.segments if is_aside and not self._is_label(clause) else ())
            subject = subject._replace(segments=choices, is_broken_down=False)
        return subject

    def _metric_after(self, clause: list[Token], number: int, subject: Subject) -> Subject:
        if metrics := [token for token in clause if token.has("metric")]:
            hold = Hold.FOREIGN if metrics[-1].has("altered") else Hold.FIRM if len(metrics) == 1 else Hold.LOOSE
            choices = choices_of(reversed(metrics))
            is_aside = number not in self._busy and clause[0].has("break", "open")  # `, driven by orders,`
            if is_aside and subject.is_named and not self._is_label(clause):
                choices, hold = subject.metrics + choices, min(hold, subject.hold)
            return subject._replace(metrics=choices, hold=hold, is_named=True)
        if self._is_about_a_stranger(clause):
            return subject.at_most(Hold.FOREIGN if number in self._busy or not subject.is_named else Hold.DOUBTFUL)
        return subject

    def _is_label(self, clause: list[Token]) -> bool:
        return self._sentence[clause[-1].at + 1].has("open", "colon")

    def _is_about_a_stranger(self, clause: list[Token]) -> bool:
        """Whether a clause that names no metric names something else which could be measured."""
        said = [token.at for token in clause if token.has("number", *PREDICATES)]
        strangers = [token for token in clause if token.has(*_STRANGE) or self._is_another_measure(token)]
        if not said:
            return any_has(strangers, "word")
        # `The banner delivered a 4% lift` is about a metric still, and `it raised basket size 4%` is not.
        agent = next((token.at for token in clause if token.has("shown") and token.at < said[0]), -1)
        return any(agent < token.at <= said[-1] + 4 for token in strangers)

    def _is_another_measure(self, token: Token) -> bool:
        """Known words can be measured too: `traffic fell 8%`."""
        is_noun = token.has("setting", "people", "sample", "error", "left_out") or token.text in _AMOUNTS
        verb = self._sentence.after(token, "is") if is_noun else token
        return is_noun and verb.has(*DIRECTIONS) and not verb.has("weak")

    def _pick(self, kind: str, statement: Statement) -> Token | None:
        """The name in its clause that a statement goes with."""
        sentence, first, last = self._sentence, statement.first, statement.tokens[-1]
        names = [name for name in sentence.beside(first, kind) if not sentence.before(name, "article").has("like")]
        before = [name for name in names if name.at < first.at]
        after = next((name for name in names if name.at > last.at), None)
        is_free = bool(before) and before[-1] not in self._taken
        if is_free and not any_has(sentence.between(before[-1], first), "number"):
            return before[-1]
        is_only = kind == "metric" and not before
        if after and (self._is_attached(last, after) or (is_only and self._is_open_to(statement, after))):
            self._taken.update([after] if statement.figures else [])
            return after
        return before[-1] if before else None

    def _is_attached(self, last: Token, name: Token) -> bool:
        """As in `4% on mobile`, `a 4% rise in conversion` and `4% more orders`."""
        sentence = self._sentence
        gap = sentence.between(last, name)
        if any(token.has("number", "versus", "like") or _is_verb(token) for token in gap) or len(gap) > 7:
            return False
        if gap and gap[-1].has(*DIRECTIONS) and any_has(gap, "place"):  # `on higher conversion`
            return False
        return bool(gap) or not sentence.after(name, "colon").has("number", "past", "flat")

    def _is_open_to(self, statement: Statement, metric: Token) -> bool:
        """Not in `raising the price to $25 lifted revenue`, where the figure is part of the cause."""
        gap = self._sentence.between(statement.tokens[-1], metric)
        is_measure = statement.figures and statement.kind != "chance_to_win"
        if is_measure and any(_is_verb(token) and token not in statement.absorbed for token in gap):
            return False
        is_compared = any(token.has("versus", "like") and not token.has("past") for token in gap)
        return not is_compared or "paired" in statement.cues

    def _with_metric(self, subject: Subject, statement: Statement, metric: Token | None) -> Subject:
        sentence, first = self._sentence, statement.first
        subject = _narrowed(subject, sentence, first.clause)
        if metric:
            return subject._replace(metrics=metric.choices, hold=_hold_on(sentence, metric, first), is_named=True)
        if self._is_about_a_stranger(sentence.clauses[first.clause]):
            return subject.at_most(Hold.DOUBTFUL if statement.kind in _TESTS and subject.is_named else Hold.FOREIGN)
        later = next((token for token in sentence.every("metric") if token.at > first.at), None)
        return self._with_later_metric(subject, first, later) if later and not subject.is_named else subject

    def _with_later_metric(self, subject: Subject, first: Token, metric: Token) -> Subject:
        """As in `It rose 4%, which is good for conversion`."""
        is_idle, is_altered = metric.clause not in self._busy, metric.has("altered")
        if subject.hold == Hold.FIRM and (is_altered or not is_idle):
            return subject
        if is_idle and self._sentence[metric.at - 1].has("colon") and metric.clause == first.clause + 1:
            return subject._replace(metrics=metric.choices, hold=Hold.FIRM, is_named=True)  # `Flat: orders, revenue`
        hold = Hold.LOOSE if is_idle and not is_altered else Hold.DOUBTFUL
        return subject._replace(metrics=metric.choices + subject.metrics, hold=hold)

    def _may_be_of_everyone(self, statement: Statement) -> bool:
        """As in `20% on mobile and 10% on average`, but not in `on mobile it rose 20% on average`."""
        sentence, first = self._sentence, statement.first
        lead = takewhile(_goes_with_a_figure, reversed(sentence.tokens[: first.at]))
        rest = (token for token in sentence.clauses[first.clause] if token.at > statement.tokens[-1].at)
        near = [token for token in lead if token.clause == first.clause or token.clause not in self._busy]
        near += takewhile(_goes_with_a_figure, rest)
        return any_says(near, _OF_EVERYONE) and not any_has(near, "segment")

    def _with_segments(self, subject: Subject, statement: Statement, metric: Token | None) -> Subject:
        subject = self._with_named_segments(subject, statement, metric)
        is_open = None not in subject.segments and self._may_be_of_everyone(statement)
        return subject._replace(segments=subject.segments + EVERYONE) if is_open else subject

    def _with_named_segments(self, subject: Subject, statement: Statement, metric: Token | None) -> Subject:
        sentence, first = self._sentence, statement.first
        named = sentence.beside(first, "segment")
        if segment := self._pick("segment", statement) or self._respective("segment"):
            columns = {choice[0][0] for token in named for choice in token.choices if isinstance(choice, tuple)}
            rivals = [token for token in named if sentence.before(token, "place", "article").has("versus", "between")]
            is_compared = any(not sentence.after(rival, "colon", "is").has("number") for rival in rivals)
            is_compared |= "paired" in statement.cues and len(named) > 1
            subject = subject.narrowed_if(len(columns) > 1 or is_compared or _is_excepted(sentence, segment))
            return subject._replace(segments=self._member(segment, statement), is_broken_down=False)
        if sentence.beside(first, "overall"):
            return subject
        idle = [token for token in sentence.every("segment") if token.clause not in self._busy or token in named]
        moved_on = (
            EVERYONE if metric and first.clause and sentence.has("segment") and self._has_spoken(first.clause) else ()
        )
        others = choices_of(one for one in idle if one.at > first.at and not sentence[one.at + 1].has("open", "colon"))
        return subject._replace(segments=(*subject.segments, *moved_on, *others))

    def _has_spoken(self, clause: int) -> bool:
        return any(busy < clause for busy in self._busy)

    def _with_arms(self, subject: Subject, statement: Statement) -> Subject:
        sentence, first = self._sentence, statement.first
        if arm := self._pick("treatment", statement) or self._respective("treatment"):
            subject = subject._replace(arms=self._member(arm, statement))
        elif subject.arms:
            others = self._busy - {first.clause}
            later = [arm for arm in sentence.every("treatment") if arm.at > first.at and arm.clause not in others]
            subject = subject._replace(arms=subject.arms + choices_of(later))
        if statement.kind not in _OF_AN_EFFECT:
            return subject.narrowed_if(statement.kind in _TESTS and has_other_yardstick(sentence, first))
        told = viewpoints(sentence, statement, self._statements, self._busy) or subject.viewpoints
        return subject._replace(viewpoints=told).narrowed_if(has_other_yardstick(sentence, first))

    def _respective(self, kind: str) -> Token | None:
        lists = [token for token in self._sentence.every(kind) if len(token.members) > 1]
        return lists[0] if len(lists) == 1 and self._sentence.has("respectively") else None

    def _member(self, listed: Token, statement: Statement) -> Choices:
        """`A and B rose 4% and 6% respectively` pairs them in order."""
        kinds = MEASURES if statement.kind in MEASURES else (statement.kind,)
        alike = [other for other in self._statements if other.figures and other.kind in kinds]
        if self._sentence.has("respectively") and statement in alike and len(alike) == len(listed.members):
            return listed.members[alike.index(statement)]
        return listed.choices


def _hold_on(sentence: Sentence, metric: Token, first: Token) -> Hold:
    """In `basket size rose 4% on the conversion page`, something else did the rising."""
    if metric.has("altered"):
        return Hold.FOREIGN
    is_parted = _is_excepted(sentence, metric) or any_has(sentence.between(metric, first), "word")
    is_a_place = metric.at > first.at and sentence[metric.at - 1].has("place", "article")
    has_subject = any(
        verb.at < first.at and sentence[verb.at - 1].has("word") for verb in sentence.beside(first, "past")
    )
    return Hold.DOUBTFUL if is_parted or (is_a_place and has_subject) else Hold.FIRM


def _goes_with_a_figure(token: Token) -> bool:
    return not token.has("number", "and", "versus")


def _is_verb(token: Token) -> bool:
    is_present = token.has(*DIRECTIONS) and not token.has("weak") and token.text.endswith("s")
    return is_present or token.has("past") or token.text in _CAUSING


def _narrowed(subject: Subject, sentence: Sentence, clause: int) -> Subject:
    tags = sentence.clause_tags[clause]
    if "overall" in tags and "segment" not in tags:
        subject = subject._replace(segments=EVERYONE, is_narrowed=False, is_elsewhere=False, is_broken_down=False)
    elif "breakdown" in tags:
        subject = subject._replace(is_broken_down=True)
    if "scope" not in tags:
        return subject
    is_certain = not all(token.has("guess") for token in sentence.every("scope", clause=clause))
    return subject._replace(is_narrowed=True, is_elsewhere=subject.is_elsewhere or is_certain)


def _is_excepted(sentence: Sentence, name: Token) -> bool:
    lead = sentence.before(name, "place", "article", "of") if name.has(*NAMES) else name
    if lead.text == "not" and sentence[name.at + 1].has("open"):  # `on mobile (+4%), not desktop (0%)`
        return False
    return lead is not name and (lead.has("except", "left_out", "like") or lead.text in ("not", "non", "excluding"))
