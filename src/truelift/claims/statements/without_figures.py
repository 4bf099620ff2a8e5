"""Claims without a number: significant, flat, no harm, directionally up."""

from collections.abc import Iterator

from truelift.claims.sentences.sentence import PREDICATES, Sentence
from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, Token, any_has, any_says, choices_of
from truelift.claims.statements.figures import Figures
from truelift.claims.statements.frames import Frame
from truelift.claims.statements.statement import Finding, Statement

_NEARLY = ("marginally", "borderline", "nearly", "almost", "approaching", "approached", "close to", "trending", "trend")
_FEW = 3  # tokens
_SIGNS = ("positive", "negative")
_ASKING = (":", "?", "=")
_REACHED = ("reached", "hit", "achieved", "with", "reaching", "reaches")
_DEGREES = ("much", "big", "large", "huge", "major", "material")
_HOLDS_ALWAYS = ("is", "are", "means", "mean", "drives", "leads", "equals", "implies")
_OPINIONS = ("that", "think", "believe", "say", "sure")
_PAST_AN_ANSWER = ("change", "significant", "plain", "word", "metric", "colon", "flat", "not")  # `no change`
_RIVALS = ("metric", "segment", "treatment")
_NOT_A_TEST = ("hold", "explain", "matter", "necessarily", "mean", "prove", "worth", "enough", "rule")


def claims_in_words(sentence: Sentence, frame: Frame, figures: Figures) -> Iterator[Statement]:
    if sentence.has("srm") or "srm" in frame.tags:
        yield from _sample_ratio(sentence)
    if "health" not in frame.tags:
        spoken = sorted({token.clause for token in sentence.every(*PREDICATES, "not")})
        parts = [part for clause in spoken for part in _parts(sentence.clauses[clause])]
        found = [one for part in parts for one in _Clause(sentence, part, figures).statements()]
        for statement in found:
            statement.is_doubtful |= _is_of_two_effects(sentence, statement.first)
        yield from (one for one in (*_yes_or_no(sentence, frame), *found) if not sentence.is_of_health(one.first))


def _is_of_two_effects(sentence: Sentence, word: Token) -> bool:
    """As in `The lift in revenue is larger than that in orders, but the gap is not significant`."""
    before = [token for token in sentence.tokens if token.clause < word.clause]
    rivals = max(len(choices_of(token for token in before if token.has(kind))) for kind in _RIVALS)
    is_of_a_gap = any_says(sentence.beside(word, "change"), ("gap", "difference")) and not sentence.beside(word, *NAMES)
    return is_of_a_gap and rivals > 1


def _sample_ratio(sentence: Sentence) -> Iterator[Statement]:
    """Only the all-clear is read: `no SRM`, `SRM check: passed`."""
    start = next((token.clause for token in sentence.every("srm")), 0)
    tokens = [token for clause in sentence.clauses[start : start + 2] for token in clause]
    denials = [token for token in tokens if token.has("not")]
    passes = [token for token in tokens if token.has("passed") or token.text in ("✅", "✓")] * (not denials)
    absences = [token for token in denials if _denies_mismatch(sentence, token)]
    if (absences or passes) and not any(token.text.startswith("fail") for token in tokens):
        yield Statement("health", ((absences or passes)[0],))


def _denies_mismatch(sentence: Sentence, denial: Token) -> bool:
    denied = sentence.after(denial, "plain", "article", "of", "significant", "change", "word")
    is_absent = denial.text in ("no", "none", "without") or denied.text == "detected"
    is_of_the_check = sentence[denied.at + 1].text in ("check", "test")  # `no SRM check was run`
    return is_absent and denied.has("srm", "edge", "close", "failed") and not is_of_the_check


def _yes_or_no(sentence: Sentence, frame: Frame) -> Iterator[Statement]:
    """The answer under a column, or after a label, that asks whether it is significant."""
    labels = [token for token in sentence.every("significant") if sentence[token.at + 1].text in _ASKING]
    answers = [sentence[0]] * (frame.is_cell and frame.has("significant")) + [sentence[one.at + 2] for one in labels]
    for answer in answers:
        goes_on = sentence[answer.at + 1].has(*_PAST_AN_ANSWER)
        if (answer.has("yes", "nay") or answer.text == "no") and not goes_on:
            statement = Statement("significance", (answer,), finding="significant" if answer.has("yes") else "flat")
            statement.is_assertive = answer.has("yes")
            if answer.has("nay") and not answer.text.isalpha():  # a cross may also mean significantly worse
                statement.doubt(is_faint=True)
            yield statement


def _parts(clause: list[Token]) -> Iterator[list[Token]]:
    """A clause with no punctuation may still hold several claims: `conversion up revenue flat`."""
    start = 0
    for at, token in enumerate(clause):
        said = clause[start:at]
        is_whole = any_has(said, "metric") and any_has(said, *PREDICATES)
        if token.has("metric") and is_whole and any_has(clause[at:], *PREDICATES):
            yield said
            start = at
    yield clause[start:]


class _Clause:
    def __init__(self, sentence: Sentence, tokens: list[Token], figures: Figures) -> None:
        self._sentence, self._tokens, self._figures = sentence, tokens, figures
        self._ways = [token for token in self._every(*DIRECTIONS) if token not in figures.absorbed]

    def statements(self) -> Iterator[Statement]:
        if tested := next(filter(self._is_test, self._every("significant")), None):
            yield from self._significance(tested)
        elif flat := self._every("flat"):
            yield from self._flat(flat[0])
        elif self._every("chance", "loss", "end"):  # `the chance that it rose` does not say that it did
            return
        elif [token.text for token in self._tokens] == [":", "none"] and self._sentence[0].has("change"):
            yield self._said(self._tokens[1], "flat")
        elif margin := self._every("within_margin"):
            yield from (self._said(token, "within_margin") for token in margin if not self._denial(token))
        elif denied := [token for token in self._every("change", *DIRECTIONS) if self._denial(token)]:
            yield from self._denied(denied)
        elif self._ways:
            yield from self._direction()
        elif self._every("metric"):
            yield from self._safe()

    def _every(self, *tags: str) -> list[Token]:
        return [token for token in self._tokens if token.has(*tags)]

    def _denial(self, token: Token) -> Token | None:
        denials = [other for other in self._every("not") if other.at < token.at]
        is_spent = denials and denials[-1].text == "non" and not token.has("significant")  # `a non-significant rise`
        return denials[-1] if denials and not is_spent else None

    def _is_test(self, token: Token) -> bool:
        """Not `nearly significant`, `the significance level` or the question `Significant: no`."""
        sentence = self._sentence
        before, after = sentence[token.at - 1], sentence.after(token, "colon", "plain")
        is_question = sentence[token.at + 1].text in _ASKING and after.has("yes", "nay", "not", "edge", "number", "p")
        if before.text in _NEARLY or after.has("setting", "confidence") or is_question:
            return False
        is_noun = token.text in ("significance", "statistical significance")
        return not is_noun or before.text in _REACHED or bool(self._denial(token))

    def _flat(self, word: Token) -> Iterator[Statement]:
        if not self._denial(word):
            statement = self._said(word, "flat")
            statement.is_faint |= self._is_of_something_else(word)
            yield statement
        yield from self._direction()

    def _is_of_something_else(self, flat: Token) -> bool:
        """`The lift was stable` and `similar on mobile and desktop` do not say that there was no effect."""
        if not flat.has("alike"):
            return flat.text == "noise" and not self._every("metric")
        is_across = any(len(token.members) > 1 for token in self._every("segment"))
        is_compared = self._sentence[flat.at + 1].text in ("to", "as") and not self._every("control")
        is_unnamed = not self._every("metric") and len(self._tokens) > _FEW
        return is_across or is_compared or is_unnamed or bool(self._every("change"))

    def _safe(self) -> Iterator[Statement]:
        for word in self._every("safe")[:1]:
            if not (self._denial(word) or self._sentence[word.at + 1].has("word", "change", "number", "to")):
                yield self._said(word, "not_this_way", frozenset(["bad"]))

    def _significance(self, tested: Token) -> Iterator[Statement]:
        denial = self._denial(tested)
        ways = [way for way in self._ways if not denial or way.at > denial.at]
        if denial and ways and denial.text != "non":
            statement = self._said(tested, "not_this_way", ways[0].ways)
        else:
            statement = self._said(tested, "flat" if denial else "significant")
            yield from self._direction(is_firm=not denial)
        statement.is_assertive = not denial
        follower = self._sentence[tested.at + 1]
        statement.is_faint |= follower.has("word") and tested.text == "significant"  # `a significant effort`
        if self._sentence.has("uncorrected"):
            statement.cues.add("uncorrected")
        yield statement

    def _denied(self, denied: list[Token]) -> Iterator[Statement]:
        """`no change` is flat, and `no drop` only denies a drop."""
        word = next((token for token in denied if token.has(*DIRECTIONS)), denied[0])
        if word not in self._figures.absorbed and not any_says(self._tokens, _NOT_A_TEST):
            statement = self._said(word, "not_this_way" if word.has(*DIRECTIONS) else "flat", word.ways)
            statement.is_faint |= any_says(self._tokens, _DEGREES) or (word.has("weak") and not word.has("change"))
            yield statement

    def _direction(self, *, is_firm: bool = False) -> Iterator[Statement]:
        ways = sorted((way for way in self._ways if not self._denial(way)), key=lambda way: way.has("change"))
        for word in ways[:1]:
            statement = self._said(word, "significant" if word.has("win") else None, word.ways)
            is_weak = word.has("weak") and not (is_firm or self._is_reported(word))
            statement.is_faint |= is_weak or self._is_of_the_effect(word) or self._is_of_the_whole(word)
            statement.is_faint |= self._is_a_maxim(word)
            statement.is_assertive = word.text.isascii()
            yield statement

    def _is_reported(self, word: Token) -> bool:
        """`We saw a drop` and `impact: negative` report one, where `a drop in orders` may only be feared."""
        lead = self._sentence.before(word, "article", "plain", "tentative")
        is_answer = word.text in _SIGNS and lead.has("colon", "is", "edge")
        if word.text in ("more", "fewer", "less") and self._sentence[word.at + 1].has("metric"):
            is_reported = lead.has("shown") or lead.text.endswith("ed")  # `it caused more crashes`
            return is_reported and self._tokens[0].at == 0 and not any_says(self._tokens, ("who", "that"))
        return is_answer or (word.has("change") and (lead.has("shown") or bool(self._every("tentative"))))

    def _is_a_maxim(self, word: Token) -> bool:
        """As in `higher retention means more revenue`."""
        metric, verb = self._sentence[word.at + 1], self._sentence[word.at + 2]
        return word.text in ("higher", "lower", "better") and metric.has("metric") and verb.text in _HOLDS_ALWAYS

    def _is_of_the_effect(self, word: Token) -> bool:
        """`The lift fell` and `a smaller drop` speak of the effect, not of the metric."""
        nouns = [token for token in self._every("change") if token is not word]
        return word.text not in _SIGNS and any(noun.text not in ("change", "moved", "move") for noun in nouns)

    def _is_of_the_whole(self, word: Token) -> bool:
        """`a win` and `we are better off` judge the experiment, unless they stand alone beside a metric's name."""
        is_alone = len(self._tokens) <= _FEW and not self._every("overall", "arm", "article", "turn")
        return not self._every("metric") and (
            (word.has("win") and not is_alone) or any_says(self._tokens, ("we", "i", "you"))
        )

    def _said(self, token: Token, finding: Finding | None, ways: frozenset[str] = frozenset()) -> Statement:
        statement = Statement("significance" if finding else "direction", (token,), ways=ways, finding=finding)
        # In `it is not surprising that orders rose` the denial is of something else.
        passed = self._sentence.between(self._denial(token) or token, token)
        is_far = any_says(passed, _OPINIONS)
        statement.is_faint = is_far or bool(self._every("rest")) or self._sentence[token.at + 1].text == "enough"
        return statement
