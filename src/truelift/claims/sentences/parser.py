"""Text as sentences, read with this experiment's names, dates and topic in mind."""

import calendar

from truelift.claims.documents.speakers import TURN
from truelift.claims.sentences.names import Names, declaration
from truelift.claims.sentences.sentence import NOWHERE, Sentence
from truelift.claims.sentences.tokens import NAMES, Token, any_has, any_says, tokens
from truelift.claims.sentences.vocabulary import MOODS
from truelift.claims.sentences.word_senses import disambiguated
from truelift.claims.sentences.words import spelled, stem, stems
from truelift.results import Results

_EVERY_TOPIC = "purchase order checkout site page product app performance"  # these do not alter a metric's name
_KINDS_OF_PLAN = spelled("annual yearly monthly free paid pro premium basic plus family team starter standard meal")
_SOLD = spelled("plan plans subscription subscriptions subscribers billing tier pass membership")
_MONTHS_BACK = 8
_NEAR = 6  # in tokens


class Parser:
    def __init__(self, results: Results, speaking: set[str]) -> None:
        self._speakers = speaking
        self._results, self._names = results, Names(results)
        sources = [declaration(name, results).get(key) for name in results.metrics for key in ("source", "value")]
        self._topic = set(stems(" ".join([results.id, _EVERY_TOPIC, *map(str, filter(None, sources))])))
        segments = [str(part) for segment in self._names.segments for pair in segment for part in pair]
        self._own_words = set(stems(" ".join([results.id, *results.metrics, *results.arms, *segments])))
        numbered = [words for words in map(spelled, results.arms) if len(words) == 2 and words[1].isdigit()]
        self._arm_numbers = {number: f"{noun} from" for noun, number in numbered}
        start = results.dates.first_exposure
        self._year = start.year if start else None
        months = [(start.month - back - 1) % 12 + 1 for back in range(1, _MONTHS_BACK + 1)] if start else []
        self._earlier_months = {calendar.month_name[month].lower() for month in months}

    def note_title(self, title: str) -> None:
        self._topic.update(stems(title))
        self._own_words.update({"pilot", "survey"}.intersection(stems(title)))  # then they are no earlier test

    def is_title(self, text: str) -> bool:
        """Whether a first heading names the experiment, and is no section such as `Goal` or `Mobile (+4%)`."""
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
                token.tags = {"topic" if stem(token.text) in self._topic else "plain"}
            elif token.text in ("guardrail", "guardrails", "primary"):
                self._name_role(token, found[max(at - 2, 0) : at + _NEAR], found[at + 1 : at + 2])
            elif token.text in self._arm_numbers and self._arm_numbers[token.text] in text.lower():
                token.tags, token.quantity = {"plain"}, None  # `moving the gate from 30 to 40`
            elif token.has("word", "scope") and stem(token.text) in self._topic:  # the experiment's own subject
                token.tags = {"topic"}
        self._name_revenue(found)
        return disambiguated(Sentence(text, found))

    def _drop_speaker(self, text: str, found: list[Token]) -> None:
        """Who speaks is neither a metric nor an arm."""
        turn = TURN.match(text) if self._speakers else None
        if turn and turn["name"] in self._speakers:
            lead = [token for token in found if token.span[0] < turn.end()]
            if turn["name"] in ("Q", "A") or (any_has(lead, "word") and not any_has(lead, *NAMES)):
                del found[: len(lead)]

    def _sets_no_mood(self, text: str, found: list[Token], at: int) -> bool:
        """The month of May, `the Pro plan`, and `goal` where the experiment is about savings goals."""
        token, before = found[at], found[at - 1] if at else NOWHERE
        if token.text == "may":
            return text[slice(*token.span)] == "May" and (at > 0 or any_has(found[1:2], "digits"))
        is_product = token.text == "plan" and before.text in _KINDS_OF_PLAN
        is_product |= token.text in _KINDS_OF_PLAN and any_says(found[at + 1 : at + 2], _SOLD)
        return is_product or (token.has("everyday") and stem(token.text) in self._own_words)

    def _name_revenue(self, found: list[Token]) -> None:
        """`It earned $3.50 per user` is of revenue, if nothing else is named."""
        for amount, per, people in zip(found, found[1:], found[2:], strict=False):
            is_money = amount.quantity and amount.quantity.unit == "money" and per.has("per") and people.has("people")
            if is_money and not any_has(found, "metric", "word"):
                for revenue in self._names.find(("revenue",)):
                    people.tags, people.members, per.tags = {revenue.kind}, [revenue.choices], {"plain"}

    def _is_earlier(self, word: str) -> bool:
        is_year = len(word) == 4 and word.isdecimal() and word.startswith(("19", "20"))
        return word in self._earlier_months or bool(is_year and self._year and int(word) < self._year)

    def _name_role(self, token: Token, near: list[Token], following: list[Token]) -> None:
        """`the primary metric` and `guardrails` name metrics where no other name stands beside them."""
        role = token.text.removesuffix("s")
        members = [(name,) for name, metric in self._results.metrics.items() if metric.role == role]
        is_name = role == "guardrail" or (len(members) == 1 and any_says(following, ("metric", "kpi")))
        if members and is_name and not any_has(near, "metric", "rest"):
            token.tags, token.members = {"metric", "role"}, list(members)
