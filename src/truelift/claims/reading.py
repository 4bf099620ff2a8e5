"""One pass over a document: each passage's statements, with the subject and mood that its surroundings give them."""

import calendar
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from truelift.claims.documents.passages import Passage, passages
from truelift.claims.documents.speakers import TURN, speakers
from truelift.claims.sentences.names import Names
from truelift.claims.sentences.sentence import NOWHERE, Sentence
from truelift.claims.sentences.tokens import NAMES, Token, tokens
from truelift.claims.sentences.word_senses import narrowed
from truelift.claims.sentences.words import spelled, stem
from truelift.claims.statements.figures import figures
from truelift.claims.statements.moods import MOODS, Mood, mood_of
from truelift.claims.statements.statement import Statement
from truelift.claims.statements.without_figures import wordings
from truelift.claims.subjects.from_sentence import Binder
from truelift.claims.subjects.from_surroundings import Surroundings
from truelift.claims.subjects.subject import Subject
from truelift.results import Results

_EVERY_TOPIC = "purchase order checkout site page product app performance"  # these do not alter a metric's name
_KINDS_OF_PLAN = spelled("annual yearly monthly free paid pro premium basic plus family team starter standard meal")
_SOLD = spelled("plan plans subscription subscriptions subscribers billing tier pass membership")
_MONTHS_BACK = 8
_TITLE_WITHIN = 3  # passages
_NEAR = 6  # in tokens


class Said(NamedTuple):
    statement: Statement
    subject: Subject
    mood: Mood | None

    def about(self, **changes: Any) -> "Said":
        """With these changes to its subject."""
        return self._replace(subject=self.subject._replace(**changes))


@dataclass
class Reading:
    passage: Passage
    sentence: Sentence
    said: list[Said]
    settings: list[Token]
    context: Subject
    mood: Mood | None  # of its section, list or column
    is_under_health: bool

    def is_of_health(self, statement: Statement) -> bool:
        return self.is_under_health or self.sentence.is_of_health(statement.first)


def read(text: str, results: Results) -> list[Reading]:
    found, parser = passages(text), _Parser(results, speakers(text))
    title = next((one.text for one in found[:_TITLE_WITHIN] if one.kind == "heading"), "")
    title = title if parser.is_title(title) else ""
    may_be_a_metric = (
        parser.sentence(title).tags - {"plain", "metric"} == {"word"} and f"# {title}" not in text.splitlines()
    )
    parser.note_title(title)
    parsed = cache(parser.sentence)  # labels and cells repeat
    surroundings = Surroundings(results, parsed, title)
    if may_be_a_metric:  # `## Refunds`
        surroundings.note_another_metric()
    return [_reading(passage, parsed(passage.text), surroundings, results) for passage in found]


def _reading(passage: Passage, sentence: Sentence, surroundings: Surroundings, results: Results) -> Reading:
    frame = surroundings.frame(passage)
    found = figures(sentence, frame)
    statements = sorted([*found.statements, *wordings(sentence, frame, found)], key=lambda one: one.first.at)
    context, mood = surroundings.subject(passage, sentence), surroundings.mood(passage, sentence)
    binder = Binder(sentence, statements, context, tuple(results.decision))
    said = [Said(one, subject, mood_of(sentence, one)) for one in statements for subject in binder.subjects(one)]
    surroundings.remember(passage, sentence, binder.last, mood)
    return Reading(passage, sentence, said, found.settings, context, mood, "health" in frame.tags)


class _Parser:
    """Turns text into sentences, knowing this experiment's names and dates."""

    def __init__(self, results: Results, speaking: set[str]) -> None:
        self._speakers = speaking
        self._results, self._names = results, Names(results)
        declared = results.spec.get("metrics") or {}
        sources = [str(metric.get(key) or "") for metric in declared.values() for key in ("source", "value")]
        self.topic = {stem(word) for word in spelled(" ".join([results.id, _EVERY_TOPIC, *sources]))}
        segments = {str(value) for row in results.comparisons for value in (row.segment or {}).values()}
        named = " ".join([results.id, *results.metrics, *results.arms, *results.segments, *segments])
        self._own_words = {stem(word) for word in spelled(named)}
        numbered = [words for words in map(spelled, results.arms) if len(words) == 2 and words[1].isdigit()]
        self._arm_numbers = {number: f"{noun} from" for noun, number in numbered}
        start = results.dates.first_exposure
        self._year = start.year if start else None
        months = [(start.month - back - 1) % 12 + 1 for back in range(1, _MONTHS_BACK + 1)] if start else []
        self._earlier_months = {calendar.month_name[month].lower() for month in months}

    def note_title(self, title: str) -> None:
        stems = {stem(word) for word in spelled(title)}
        self.topic |= stems
        self._own_words |= stems & {"pilot", "survey"}  # then they are this experiment, and no earlier one

    def is_title(self, text: str) -> bool:
        heading = self.sentence(text)
        is_section = heading.has("plan", "preamble", "earlier", "segment") and len(heading.tokens) < _NEAR
        is_section &= not (heading.has("everyday") and len(heading.every("word", "topic", "now")) > 1)
        is_section |= heading[0].has("arm", "metric") and heading[1].has("colon")
        is_section |= heading[0].has("arm", "segment") and heading[1].has("open")
        is_named = not {"test", "testing", "experiment", "readout"}.isdisjoint(spelled(text))
        return (heading.has("word", "topic") or is_named) and not is_section

    def sentence(self, text: str) -> Sentence:
        found = tokens(text, self._names)
        self._drop_speaker(text, found)
        for at, token in enumerate(found):
            if at and found[at - 1].text in ("in", "since", "the", "last") and self._is_earlier(token.text):
                token.tags = {"earlier", "passing"} if found[at - 1].text == "since" else {"earlier"}
            elif token.has(*MOODS, "preamble") and self._sets_no_mood(text, found, at):
                token.tags = {"topic" if stem(token.text) in self.topic else "plain"}
            elif token.text in ("guardrail", "guardrails", "primary"):
                self._name_role(token, found[max(at - 2, 0) : at + _NEAR], found[at + 1 : at + 2])
            elif token.text in self._arm_numbers and self._arm_numbers[token.text] in text.lower():
                token.tags, token.quantity = {"plain"}, None  # `moving the gate from 30 to 40`
            elif token.has("word", "scope") and stem(token.text) in self.topic:  # the experiment's own subject
                token.tags = {"topic"}
        self._name_revenue(found)
        return narrowed(Sentence(text, found))

    def _drop_speaker(self, text: str, found: list[Token]) -> None:
        """Who speaks is neither a metric nor an arm."""
        turn = TURN.match(text) if self._speakers else None
        if turn and turn["name"] in self._speakers:
            lead = [token for token in found if token.span[0] < turn.end()]
            if turn["name"] in ("Q", "A") or (
                not any(token.has(*NAMES) for token in lead) and any(t.has("word") for t in lead)
            ):
                del found[: len(lead)]

    def _sets_no_mood(self, text: str, found: list[Token], at: int) -> bool:
        """The month of May, `the Pro plan`, and `goal` where the experiment is about savings goals."""
        token, before = found[at], found[at - 1] if at else NOWHERE
        if token.text == "may":
            return text[slice(*token.span)] == "May" and (at > 0 or any(one.has("digits") for one in found[1:2]))
        is_product = token.text == "plan" and before.text in _KINDS_OF_PLAN
        is_product |= token.text in _KINDS_OF_PLAN and any(one.text in _SOLD for one in found[at + 1 : at + 2])
        return is_product or (token.has("everyday") and stem(token.text) in self._own_words)

    def _name_revenue(self, found: list[Token]) -> None:
        """`It earned $3.50 per user` is of revenue, if nothing else is named."""
        for amount, per, people in zip(found, found[1:], found[2:], strict=False):
            is_money = amount.quantity and amount.quantity.unit == "money" and per.has("per") and people.has("people")
            if is_money and not any(token.has("metric", "word") for token in found):
                for revenue in self._names.find(("revenue",)):
                    people.tags, people.members, per.tags = {revenue.kind}, [revenue.choices], {"plain"}

    def _is_earlier(self, word: str) -> bool:
        is_year = len(word) == 4 and word.isdecimal() and word.startswith(("19", "20"))
        return word in self._earlier_months or bool(is_year and self._year and int(word) < self._year)

    def _name_role(self, token: Token, near: list[Token], following: list[Token]) -> None:
        """`the primary metric` and `guardrails` name metrics where no other name stands beside them."""
        role = token.text.removesuffix("s")
        members = [(name,) for name, metric in self._results.metrics.items() if metric.role == role]
        is_name = role == "guardrail" or (len(members) == 1 and any(t.text in ("metric", "kpi") for t in following))
        if members and is_name and not any(other.has("metric", "rest") for other in near):
            token.tags, token.members = {"metric", "role"}, list(members)
