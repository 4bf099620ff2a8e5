"""One pass over a document: each passage's statements, with the subject and mood that its surroundings give them."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from truelift.claims.documents.passages import Passage, passages
from truelift.claims.documents.speakers import speakers
from truelift.claims.sentences.parser import Parser
from truelift.claims.sentences.sentence import Sentence
from truelift.claims.sentences.tokens import Token
from truelift.claims.sentences.vocabulary import Mood
from truelift.claims.statements.figures import figures
from truelift.claims.statements.frames import Frame, frame_of
from truelift.claims.statements.moods import mood_of
from truelift.claims.statements.statement import Statement
from truelift.claims.statements.without_figures import claims_in_words
from truelift.claims.subjects.from_sentence import Binder
from truelift.claims.subjects.from_surroundings import Surroundings
from truelift.claims.subjects.subject import Subject
from truelift.results import Results

_TITLE_WITHIN = 3  # passages


class Said(NamedTuple):
    """A statement with what it is about. Without a mood, it is offered as a result."""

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
    found, parser = passages(text), Parser(results, speakers(text))
    title = next((one.text for one in found[:_TITLE_WITHIN] if one.kind == "heading"), "")
    title = title if parser.is_title(title) else ""
    is_a_noun = parser.sentence(title).tags - {"plain", "metric"} == {"word"}
    parser.note_title(title)
    parsed = cache(parser.sentence)  # labels and cells repeat
    surroundings = Surroundings(results, parsed, title)
    if is_a_noun and f"# {title}" not in text.splitlines():  # `## Refunds` may name a metric that the results lack
        surroundings.note_another_metric()
    return [_reading(one, parsed(one.text), frame_of(one, parsed, title), surroundings, results) for one in found]


def _reading(
    passage: Passage, sentence: Sentence, frame: Frame, surroundings: Surroundings, results: Results
) -> Reading:
    found = figures(sentence, frame)
    statements = sorted([*found.statements, *claims_in_words(sentence, frame, found)], key=lambda one: one.first.at)
    context, mood = surroundings.subject(passage, sentence), surroundings.mood(passage, sentence)
    binder = Binder(sentence, statements, context, tuple(results.decision))
    said = [Said(one, subject, mood_of(sentence, one)) for one in statements for subject in binder.subjects(one)]
    surroundings.remember(passage, sentence, binder.last, mood)
    return Reading(passage, sentence, said, found.settings, context, mood, "health" in frame.tags)
