"""What headings, parent items, a table's labels and the previous sentence say about a passage."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from truelift.claims.documents.passages import Passage
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, Choices, Token, any_has, any_says, choices_of
from truelift.claims.sentences.vocabulary import Mood
from truelift.claims.statements.frames import is_known_column
from truelift.claims.statements.moods import mood_of_label
from truelift.claims.subjects.subject import EVERYONE, Hold, Subject
from truelift.claims.subjects.viewpoints import is_minuend
from truelift.results import Results

_OF_OTHERS = ("secondary", "metrics", "kpis", "else", "size", "sizes", "split", "traffic")
_DEFINITIONS = ("definition", "description", "formula", "source", "owner")
_FOUND = ("saw", "found", "showed")
_PLACES = (*NAMES, "overall", "scope")
_LONGEST_NAME, _WIDEST_GROUP = 5, 12  # in tokens, and in columns under one metric's name


class Previous(NamedTuple):
    """The last sentence outside a table, and what it left behind."""

    passage: Passage
    subject: Subject
    mood: Mood | None


class Surroundings:
    def __init__(self, results: Results, label: Callable[[str], Sentence], title: str) -> None:
        """The title names the experiment, and says nothing of one statement in it."""
        self._label, self._title = label, title
        primary = tuple(name for name, metric in results.metrics.items() if metric.role == "primary")
        self._default = Subject(primary, hold=Hold.LOOSE, is_sole=True) if len(primary) == 1 else Subject(primary)
        self._treatments = tuple(results.decision)
        self._previous: Previous | None = None
        self._opener: tuple[Passage, Sentence] | None = None
        self._inherited = cache(self._from_above)

    def _mood_above(self, passage: Passage) -> Mood | None:
        """The innermost label that sets one decides."""
        mood: Mood | None = None
        for text in filter(None, (*passage.headings, *passage.parents, passage.row, passage.column)):
            label = self._label(text)
            is_finding = label.has("number") and label.has("metric") and not text.endswith(":")
            if text != self._title and not is_finding:
                mood = mood_of_label(label) or (None if label.has("now") and mood != "earlier" else mood)
        return mood

    def mood(self, passage: Passage, sentence: Sentence) -> Mood | None:
        """That of the labels above, or of the sentence before, unless this one turns to what happened."""
        if any_says(self._label(passage.column).tokens, _DEFINITIONS):
            return "plan"
        mood = self._mood_above(passage)
        is_report = any(token.has("past") and sentence[token.at - 1].has("metric") for token in sentence.tokens)
        is_report |= mood == "maybe" and any(map(partial(_is_up_or_down, sentence), sentence.every("metric")))
        if sentence[0].has("now") or (is_report and mood in ("plan", "maybe") and not passage.parents):
            return mood if mood == "earlier" else None
        previous = self._previous
        if not mood and previous and previous.passage.block == passage.block and not sentence.has("now"):
            is_found = is_report or any_says(sentence.tokens, _FOUND)
            is_ours = is_found and (previous.mood in ("plan", "maybe") or sentence.has("arm", "segment"))
            return None if is_ours else previous.mood
        return mood

    def subject(self, passage: Passage, sentence: Sentence) -> Subject:
        self._note_names(sentence, self._label(passage.row), self._label(passage.column))
        is_open = self._default.is_sole and _may_be_of_others(passage, sentence)
        default = Subject(self._default.metrics) if is_open else self._default
        subject = self._opened(self._inherited(default, passage.headings, passage.parents), passage)
        previous = self._previous if self._previous and self._previous.passage.headings == passage.headings else None
        if passage.kind == "cell":
            if subject.hold < Hold.FIRM and previous and previous.subject.is_named:  # a table under a sentence
                above = previous.subject.at_most(Hold.LOOSE)
                subject = subject._replace(metrics=above.metrics, hold=above.hold)
            return self._of_cell(subject, passage)
        if passage.kind == "heading" or not previous:
            return subject
        if previous.passage.block == passage.block:
            return self._going_on(subject, previous.subject, sentence)
        is_left_open = subject.hold < Hold.FIRM and previous.subject.hold > Hold.DOUBTFUL
        return subject._replace(metrics=previous.subject.metrics, hold=Hold.LOOSE) if is_left_open else subject

    def _opened(self, subject: Subject, passage: Passage) -> Subject:
        """`B was a letdown` says whose figures follow, though it ends in no colon."""
        if not self._opener or self._opener[0].run != passage.run or self._opener[0].block == passage.block:
            return subject
        (opener, line), parents = self._opener, [self._label(text) for text in passage.parents]
        if (arms := _choices(line, "treatment")) and not any(parent.has("treatment") for parent in parents):
            subject = subject._replace(arms=arms)
        if (segments := _choices(line, "segment")) and not any(one.has("segment", "overall") for one in parents):
            is_label = not opener.text.endswith(".") and not line.has("overall", "metric")
            is_label &= line.after(line[0], "place", "article").has("segment") or line[0].has("segment")
            subject = subject._replace(segments=segments + subject.segments * (not is_label))
        return subject

    def _note_opener(self, passage: Passage, sentence: Sentence) -> None:
        if passage.kind == "sentence" and not passage.is_listed and sentence.has("treatment", "segment"):
            is_second = self._opener and self._opener[0].block == passage.block
            is_finding = sentence.has("metric") and sentence.has("number")
            self._opener = None if is_second or is_finding else (passage, sentence)

    def note_another_metric(self) -> None:
        """From here on, `the lift` may be of either."""
        self._default = Subject(self._default.metrics)

    def _note_names(self, *sentences: Sentence) -> None:
        if self._default.is_sole and any(set(_choices(one, "metric")) - {*self._default.metrics} for one in sentences):
            self.note_another_metric()

    def _from_above(self, subject: Subject, headings: tuple[str, ...], parents: tuple[str, ...]) -> Subject:
        for text in (*headings, *parents):
            if text != self._title:
                subject = _under(subject, self._label(text), is_heading=text in headings)
        return subject

    def remember(self, passage: Passage, sentence: Sentence, last: Subject, mood: Mood | None) -> None:
        is_measured = sentence.has("flat", "significant") or (sentence.has("number") and sentence.has(*DIRECTIONS))
        if last.hold == Hold.FOREIGN and is_measured:
            self.note_another_metric()
        if passage.kind == "cell":
            return
        self._note_opener(passage, sentence)
        if sentence.has("role") and self._previous:  # `No guardrail was harmed` is an aside
            last = last._replace(metrics=_joined(last.metrics, self._previous.subject.metrics))
        if len(named := _choices(sentence, "metric")) > 1:
            last = last._replace(metrics=named[::-1])
        if last.is_narrowed:
            last = last.at_most(Hold.DOUBTFUL)
        opening = sentence.clauses[0] or sentence.tokens
        is_account = any(token.has("earlier") and not token.has("passing") for token in opening)
        is_label = len(opening) < 4 and sentence[len(opening)].has("colon")
        if is_account and not sentence.has("now", "like", "versus"):
            mood = "earlier"
        elif is_label and any_has(opening, "plan", "preamble"):
            mood = "preamble"
        self._previous = Previous(passage, last, mood)

    def _going_on(self, subject: Subject, last: Subject, sentence: Sentence) -> Subject:
        """Within a paragraph, a sentence that names nothing is about what the last one was."""
        if last.hold == Hold.FOREIGN:
            subject = subject._replace(hold=Hold.FOREIGN)
        elif subject.hold == Hold.FIRM:
            subject = subject._replace(metrics=_joined(last.metrics, subject.metrics))
        else:
            subject = subject._replace(metrics=last.metrics, hold=last.hold)
        may_move_on = sentence.has("word", "topic", "win", "rest", "group", "each") or not last.arms
        arms = _joined(last.arms, subject.arms or self._treatments * may_move_on)
        return subject._replace(arms=arms, segments=_joined(last.segments, subject.segments))

    def _of_cell(self, subject: Subject, passage: Passage) -> Subject:
        column, row = self._label(passage.column), self._label(passage.row)
        others = [label for label in map(self._label, passage.labels[1:]) if len(label.tokens) < _LONGEST_NAME]
        names = [label for label in others if label.has(*_PLACES) and not label.has("role")]
        labels = [row, *names, *[column] * column.has(*_PLACES)]
        if not any(label.has("metric") for label in labels):  # as in `Arm | Conversion | Lift | p`
            left = map(self._label, passage.header[max(passage.position - _WIDEST_GROUP, 0) : passage.position])
            labels += [_only_metric(label) for label in left if label.has("metric") and not label.has("role")][-1:]
        for label in labels:
            subject = _under(subject, label)
        is_placed = any(label.has("segment", "overall") for label in labels) or row.text.lower() in ("all", "total")
        is_row_strange = row.has("word", "digits") or (row.has("number") and not row.has("interval"))
        is_row_known = any(label.has(*NAMES, "overall") for label in (row, *names)) or not is_row_strange
        is_broken_down = subject.is_broken_down or self._label(passage.header[0]).has("breakdown")
        return subject.narrowed_if(not (is_row_known and is_known_column(column)))._replace(
            is_named=any(label.has("metric") for label in labels), is_broken_down=is_broken_down and not is_placed
        )


def _is_up_or_down(sentence: Sentence, metric: Token) -> bool:
    return sentence[metric.at + 1].has("is") and sentence[metric.at + 2].text in ("up", "down")


def _may_be_of_others(passage: Passage, sentence: Sentence) -> bool:
    """As in `11% faster`, `secondary metrics were flat`, and `Flat:` above a list."""
    is_label = (passage.kind == "heading" or passage.text.endswith(":")) and not sentence.has("number")
    is_legend = any_says(sentence.tokens, ("=", "means")) and not sentence.has("number")
    return is_label or is_legend or sentence.has("speed", "rest") or any_says(sentence.tokens, _OF_OTHERS)


def _only_metric(label: Sentence) -> Sentence:
    return Sentence(label.text, [replace(token, tags=set(token.tags)) for token in label.every("metric")])


def _under(subject: Subject, label: Sentence, *, is_heading: bool = False) -> Subject:
    """What a heading, a parent item or a table's label makes of the subject."""
    if metrics := _choices(label, "metric"):
        is_altered = all(token.has("altered") for token in label.every("metric"))
        hold = Hold.FOREIGN if is_altered else Hold.LOOSE if label.has("role") and len(metrics) > 1 else Hold.FIRM
        subject = subject._replace(metrics=metrics, hold=hold)
    elif label.has("word") and not label.has("arm", "segment"):
        subject = subject.at_most(Hold.DOUBTFUL)
    if arms := _choices(label, "treatment"):
        is_between_treatments = label.has("versus") and len(label.every("treatment")) > 1 and not label.has("control")
        subject = subject._replace(arms=arms).narrowed_if(is_between_treatments)
    if any(is_minuend(label, arm) for arm in label.every("control")):
        subject = subject._replace(viewpoints=(True, False))
    if label.has("overall") and not label.has("segment"):
        return subject._replace(segments=EVERYONE, is_broken_down=False, is_narrowed=False)
    is_narrowed = any(not (is_heading and _is_incidental(token, label)) for token in label.every("scope"))
    subject = subject.narrowed_if(is_narrowed)
    if segments := _choices(label, "segment"):
        said = label.unbracketed  # `Adults (18-64)` is a name alone
        is_prose = any_has(said, "number", "overall") or len(said) > _LONGEST_NAME + 1
        return subject._replace(segments=segments + EVERYONE * is_prose, is_broken_down=False)
    is_a_breakdown = label.has("breakdown") and not label.text.endswith(".")
    return subject._replace(is_broken_down=subject.is_broken_down or is_a_breakdown)


def _is_incidental(scope: Token, heading: Sentence) -> bool:
    """Neither `Results in Detail` nor `Notes for Monday's meeting` is a part of the population."""
    is_a_date = scope.text.removesuffix("'s").endswith("day") and " " not in scope.text and len(heading.tokens) > 2
    return scope.has("inferred") or is_a_date or (scope.text == "week" and heading[scope.at - 1].has("comma", "break"))


def _choices(label: Sentence, kind: str) -> Choices:
    return choices_of(label.every(kind))


def _joined(*groups: Choices) -> Choices:
    return tuple(dict.fromkeys(choice for group in groups for choice in group))
