"""One pass over a document: each passage's statements, with the subject and mood that its surroundings give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from truelift.claims.atoms import spelled, stem
from truelift.claims.binding import EVERYONE, Binder, Choices, Hold, Subject
from truelift.claims.figures import Figures, Frame
from truelift.claims.moods import Mood, mood_of, mood_of_label
from truelift.claims.names import Names
from truelift.claims.passages import Passage, passages
from truelift.claims.quantities import quantities
from truelift.claims.records import Side
from truelift.claims.sentence import Sentence
from truelift.claims.statements import Statement
from truelift.claims.tokens import Token, tokens
from truelift.claims.wordings import wordings
from truelift.results import Results

_UNIT_IN_LABEL = re.compile(
    r"(?<![\d ] )(?<!\d)[%$€£]|\b(?:pp|ppt|pts|points|bps|ms|usd|eur|gbp)\b|(?<=\()(?:s|secs?|seconds|min|minutes)(?=\))",
    re.I,
)
_FRAME_TAGS = frozenset(
    spelled("p interval end chance loss error change relative absolute significant sample people setting health srm")
) | {"left_out", "metric", "total"}
_LEVEL = re.compile(r"(?i)\b(\d\d(?:\.\d)?) ?% ?(?:CI|CrI|conf|cred|interval|level|significance)")
_REMARKS = ("note", "notes", "comment", "comments", "definition", "description", "interpretation", "why")
_SIDE_WORDS: dict[str, Side] = {
    **dict.fromkeys(("old", "before", "current", "original", "existing"), "control"),
    **dict.fromkeys(("new", "after"), "treatment"),
}


class Said(NamedTuple):
    statement: Statement
    subject: Subject
    mood: Mood | None


@dataclass
class Reading:
    passage: Passage
    sentence: Sentence
    said: list[Said]
    settings: list[Token]
    context: Subject
    mood: Mood | None  # of its section, list or column
    is_of_health: bool
    alpha: float
    column_metrics: Choices

    @property
    def has_other_level(self) -> bool:
        """Whether it speaks of a 90% interval, say, where the results have 95%."""
        text = f"{self.passage.text} {self.passage.column}"
        levels = [float(level) for level in _LEVEL.findall(text)]
        return any(
            abs(level - 100 * (1 - self.alpha)) > 0.01 and abs(level - 100 * self.alpha) > 0.01
            for level in levels
            if level < 99
        )


def read(text: str, results: Results) -> list[Reading]:
    return list(_Reader(passages(text), results).readings())


class _Reader:
    def __init__(self, found: list[Passage], results: Results) -> None:
        self._passages, self._results, self._names = found, results, Names(results)
        self._label = cache(self._sentence)
        self._topic = {stem(word) for word in spelled(results.id)}
        self._title = ""
        if found and found[0].kind == "heading" and self._is_title(self._sentence(found[0].text)):
            self._title = found[0].text
            self._topic |= {stem(word) for word in spelled(self._title)}
        self._last: tuple[Passage, Subject, Mood | None] | None = None

    def readings(self) -> Iterator[Reading]:
        for passage in self._passages:
            sentence, frame = self._sentence(passage.text), self._frame(passage)
            figures = Figures(sentence, frame)
            statements = sorted([*figures.statements, *wordings(sentence, frame, figures)], key=lambda s: s.first.at)
            context, mood = self._context(passage), self._mood(passage, sentence)
            binder = Binder(sentence, statements, context)
            said = [
                Said(statement, subject, self._own_mood(sentence, statement))
                for statement in statements
                for subject in binder.subjects(statement)
            ]
            self._remember(passage, sentence, binder.last, mood)
            named = tuple(
                choice
                for token in self._label(passage.column).every("metric")
                if not token.has("role")
                for choice in token.choices
            )
            is_of_health = sentence.has("health") or "health" in frame.tags
            yield Reading(
                passage, sentence, said, figures.settings, context, mood, is_of_health, self._results.alpha, named
            )

    @staticmethod
    def _is_title(heading: Sentence) -> bool:
        return heading.has("word", "topic") or any(t.text in ("test", "experiment", "readout") for t in heading.tokens)

    @staticmethod
    def _own_mood(sentence: Sentence, statement: Statement) -> Mood | None:
        return mood_of(sentence, statement, is_money=any(figure.unit == "money" for figure in statement.figures))

    def _sentence(self, text: str) -> Sentence:
        found = tokens(text, self._names)
        if not any(token.has("metric") for token in found):
            self._name_roles(found)
        return Sentence(text, found, self._topic)

    def _name_roles(self, found: list[Token]) -> None:
        """`the primary metric` and `guardrails` name metrics where no other name stands beside them."""
        for token, following in zip_longest(found, found[1:]):
            is_metric = following is not None and following.text in ("metric", "kpi")
            role = "guardrail" if token.text.startswith("guardrail") else token.text if is_metric else None
            members = [(name,) for name, metric in self._results.metrics.items() if metric.role == role]
            if members and (role == "guardrail" or len(members) == 1):
                token.tags, token.members = {"metric", "role"}, list(members)

    def _frame(self, passage: Passage) -> Frame:
        if passage.kind != "cell":
            label = self._label(passage.parents[-1]) if passage.parents else None
            return Frame(
                frozenset(label.tags & {"sample", "health", "srm"})
                if label and not label.has("number")
                else frozenset()
            )
        column, row = self._label(passage.column), self._label(passage.row)
        if passage.text == passage.row or any(token.text in _REMARKS for token in column.tokens):
            return Frame(frozenset(row.tags & {"health", "srm"}))
        # In `Control (n = 500)` and `Churn (lower is better)` the brackets do not say what the cells hold.
        heads = [
            label.clauses[0] if label.has("number") and label.has("arm", "metric") else label.tokens
            for label in (column, row)
        ]
        of_column, of_row = (set().union(*(token.tags for token in head)) for head in heads)
        if row.has("metric", "segment", "arm"):
            of_row &= {"metric", "health", "srm"} | ({"change"} if row.has("metric") and column.has("arm") else set())
        tags = set(_FRAME_TAGS & (of_column | of_row))
        if (
            column.has("relative", "absolute")
            or (column.has("versus") and "/" not in column.text and not column.has("treatment"))
            or column.text.strip() in ("%", "+/-")
        ):
            tags.add("change")
        if column.text.lower() in ("lower", "upper"):
            tags.add("end")
        side = _side(column) or _side(row)
        unit = _UNIT_IN_LABEL.search(passage.column) or _UNIT_IN_LABEL.search(passage.row)
        if not unit or tags & {"p", "sample", "people"}:
            return Frame(frozenset(tags), side=side, is_cell=True)
        sample = quantities(f"{unit[0]}1" if unit[0] in "$€£" else f"1 {unit[0]}")
        return Frame(
            frozenset(tags), *((sample[0].unit, sample[0].time_unit) if sample else (None, None)), side, is_cell=True
        )

    def _mood(self, passage: Passage, sentence: Sentence) -> Mood | None:
        labels = [heading for heading in passage.headings if heading != self._title]
        mood: Mood | None = None
        for text in (*labels, *passage.parents, *([passage.row, passage.column] if passage.kind == "cell" else [])):
            label = self._label(text)
            is_remark = label.has("number") and label.has("metric") and not text.endswith(":")  # a finding of its own
            mood = (
                mood
                if is_remark
                else mood_of_label(label) or (None if label.has("now") and mood != "earlier" else mood)
            )
        if not mood and self._last and self._last[0].block == passage.block and passage.kind == "sentence":
            mood = None if sentence.has("now") else self._last[2]
        return mood

    def _context(self, passage: Passage) -> Subject:
        primary = tuple(name for name, metric in self._results.metrics.items() if metric.role == "primary")
        others = tuple(name for name in self._results.metrics if name not in primary)
        subject = Subject((*primary, *others), hold=Hold.DOUBTFUL if len(self._results.metrics) > 1 else Hold.LOOSE)
        for text in (*passage.headings, *passage.parents):
            if text != self._title:
                subject = _under(subject, self._label(text))
        if passage.kind == "cell":
            return self._of_cell(subject, passage)
        return self._following(subject, passage) if passage.kind == "sentence" else subject

    def _of_cell(self, subject: Subject, passage: Passage) -> Subject:
        column, corner = self._label(passage.column), self._label(passage.corner)
        row, *others = (self._label(text) for text in passage.labels)
        if corner.has("metric") and not corner.has("role"):
            subject = _under(subject, corner)
        if subject.hold < Hold.FIRM and self._last and self._last[1].is_named:  # a table under a sentence
            subject = replace(subject, metrics=self._last[1].metrics, hold=min(self._last[1].hold, Hold.LOOSE))
        subject = _under(subject, row)
        names = [
            label
            for label in others
            if len(label.tokens) < 5
            and label.has("metric", "arm", "segment", "overall", "scope")
            and not label.has("role")
        ]
        for label in names:
            subject = _under(subject, label)
        subject = _under(subject, column) if column.has("metric", "arm", "segment", "overall", "scope") else subject
        is_told = any(label.has("metric") for label in (row, column, *names))
        is_placed = any(label.has("segment", "overall") for label in (row, column, *names))
        is_strange = column.has("word") and not column.has(
            "arm", "metric", "segment", "change", "p", "interval", "chance"
        )
        is_strange &= not any(token.text in _REMARKS for token in column.tokens)
        is_row_strange = (
            row.has("word")
            and not row.has("metric", "arm", "segment")
            and not any(label.has("metric") for label in names)
        )
        is_narrowed = subject.is_narrowed or is_row_strange or (is_strange and not self._may_name_arm(column))
        return replace(
            subject,
            is_named=is_told,
            is_narrowed=is_narrowed,
            is_broken_down=(subject.is_broken_down or corner.has("breakdown")) and not is_placed,
        )

    def _may_name_arm(self, column: Sentence) -> bool:
        return any(token.text in _SIDE_WORDS for token in column.tokens)

    def _following(self, subject: Subject, passage: Passage) -> Subject:
        """A sentence that names no metric goes on about the last one."""
        if not self._last or self._last[0].headings != passage.headings:
            return subject
        previous, last, _ = self._last
        is_same_block = previous.block == passage.block
        if subject.hold == Hold.FIRM:
            extra = last.metrics if is_same_block and last.hold > Hold.FOREIGN else ()
            subject = replace(
                subject,
                metrics=(*extra, *subject.metrics),
                hold=min(last.hold, Hold.FIRM) if is_same_block and last.hold == Hold.FOREIGN else Hold.FIRM,
            )
        elif last.hold > Hold.DOUBTFUL:
            subject = replace(subject, metrics=last.metrics, hold=last.hold if is_same_block else Hold.LOOSE)
        elif last.hold == Hold.FOREIGN and is_same_block:
            subject = replace(subject, hold=Hold.FOREIGN)
        if not is_same_block:
            return subject
        arms = (*last.arms, *(subject.arms or self._names.treatments))
        segments = tuple(dict.fromkeys((*last.segments, *subject.segments)))
        return replace(
            subject, arms=tuple(dict.fromkeys(arms)), metrics=tuple(dict.fromkeys(subject.metrics)), segments=segments
        )

    def _remember(self, passage: Passage, sentence: Sentence, last: Subject, mood: Mood | None) -> None:
        if passage.kind == "cell":
            return
        named = [choice for token in reversed(sentence.every("metric")) for choice in token.choices]
        if len(set(named)) > 1:
            last = replace(last, metrics=tuple(dict.fromkeys(named)))
        if last.is_narrowed:
            last = replace(last, hold=min(last.hold, Hold.DOUBTFUL))
        opening = sentence.clauses[0] if sentence.clauses[0] else sentence.tokens
        is_labelled = len(opening) < 4 and sentence[len(opening)].has("colon")
        carried: Mood | None = (
            "earlier" if any(token.has("earlier") for token in opening) and not sentence.has("now", "like") else None
        )
        if is_labelled and any(token.has("plan", "preamble") for token in opening):
            carried = "preamble"
        self._last = passage, last, carried or mood


def _under(subject: Subject, label: Sentence) -> Subject:
    """What a heading, a parent item or a table's label makes of the subject."""
    if metrics := label.every("metric"):
        choices = tuple(dict.fromkeys(choice for token in metrics for choice in token.choices))
        hold = Hold.FOREIGN if all(token.has("altered") for token in metrics) else Hold.FIRM
        subject = replace(subject, metrics=choices, hold=Hold.LOOSE if label.has("role") and len(choices) > 1 else hold)
    elif label.has("word") and not label.has("arm", "segment"):
        subject = replace(subject, hold=min(subject.hold, Hold.DOUBTFUL))
    if arms := label.every("treatment"):
        subject = replace(subject, arms=tuple(choice for token in arms for choice in token.choices))
    if segments := label.every("segment"):
        choices = tuple(choice for token in segments for choice in token.choices)
        is_prose = label.has("number", "overall") or len(label.tokens) > 6
        return replace(
            subject,
            segments=choices + EVERYONE * is_prose,
            is_broken_down=False,
            is_narrowed=subject.is_narrowed or label.has("scope"),
        )
    if label.has("overall"):
        return replace(subject, segments=EVERYONE, is_broken_down=False, is_narrowed=False)
    return replace(
        subject,
        is_broken_down=subject.is_broken_down or label.has("breakdown"),
        is_narrowed=subject.is_narrowed or label.has("scope"),
    )


def _side(label: Sentence) -> Side | None:
    if label.has("control") != label.has("treatment") and not label.has("versus", "chance"):
        return "control" if label.has("control") else "treatment"
    return None if label.has("arm", "metric", "segment") or not label.tokens else _SIDE_WORDS.get(label.tokens[0].text)
