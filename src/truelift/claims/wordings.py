"""Claims without a number: significant, flat, no harm, directionally up."""

from collections.abc import Iterator

from truelift.claims.figures import Figures, Frame
from truelift.claims.sentence import PREDICATES, Sentence
from truelift.claims.statements import Finding, Statement
from truelift.claims.tokens import DIRECTIONS, Token

_NEARLY = ("marginally", "borderline", "nearly", "almost", "approaching", "approached", "close to", "trending", "trend")
_NOT_A_TEST = ("hold", "explain", "matter", "necessarily", "mean", "prove", "worth", "enough", "rule")


def wordings(sentence: Sentence, frame: Frame, figures: Figures) -> Iterator[Statement]:
    if sentence.has("srm") or "srm" in frame.tags:
        yield from _sample_ratio(sentence)
    elif not (sentence.has("health") or "health" in frame.tags):
        yield from _yes_or_no(sentence, frame)
        for clause in sentence.clauses:
            for part in _parts(clause):
                yield from _Clause(sentence, part, figures).statements()


def _sample_ratio(sentence: Sentence) -> Iterator[Statement]:
    """Only the all-clear is read: `no SRM`, `SRM check passed`."""
    clauses = [clause for clause in sentence.clauses if any(token.has("srm") for token in clause)] or sentence.clauses[
        :1
    ]
    tokens = [token for clause in sentence.clauses[clauses[0][0].clause if clauses[0] else 0 :][:2] for token in clause]
    denials = [token for token in tokens if token.has("not")]
    passes = [token for token in tokens if token.has("passed") or token.text in ("✅", "✓")]
    denies_it = any(
        sentence.after(denial, "plain", "article", "of", "significant", "change", "word").has(
            "srm", "edge", "close", "failed"
        )
        for denial in denials
        if denial.text in ("no", "none", "without") or sentence[denial.at + 1].text == "detected"
    )
    if (denies_it or (passes and not denials)) and not any(token.text.startswith("fail") for token in tokens):
        yield Statement("health", ((denials or passes)[0],))


def _yes_or_no(sentence: Sentence, frame: Frame) -> Iterator[Statement]:
    """The answer under a column, or after a label, that asks whether it is significant."""
    is_asked = "significant" in frame.tags and frame.is_cell
    for answer in (
        [sentence[0]] if is_asked else [sentence.after(t, "colon", "plain") for t in sentence.every("significant")]
    ):
        if _is_answer(sentence, answer) and (is_asked or sentence[answer.at - 1].text in (":", "?", "=")):
            statement = Statement("significance", (answer,), finding="significant" if answer.has("yes") else "flat")
            statement.is_doubtful = statement.is_faint = answer.has("nay") and not answer.text.isalpha()
            yield statement


def _is_answer(sentence: Sentence, token: Token) -> bool:
    is_alone = not sentence[token.at + 1].has("change", "significant", "plain", "word", "metric", "colon")
    return (
        (token.has("yes", "nay") or token.text == "no") and is_alone and not (sentence.has("flat") and token.has("yes"))
    )


def _parts(clause: list[Token]) -> Iterator[list[Token]]:
    """A clause with no punctuation may still hold several claims: `conversion up revenue flat`."""
    start = 0
    for at, token in enumerate(clause):
        said = clause[start:at]
        is_whole = any(t.has("metric") for t in said) and any(t.has(*PREDICATES) for t in said)
        if token.has("metric") and is_whole and any(t.has(*PREDICATES) for t in clause[at:]):
            yield said
            start = at
    yield clause[start:]


class _Clause:
    def __init__(self, sentence: Sentence, tokens: list[Token], figures: Figures) -> None:
        self._sentence, self._tokens, self._figures = sentence, tokens, figures
        self._ways = [token for token in self._every(*DIRECTIONS) if token not in figures.absorbed]

    def statements(self) -> Iterator[Statement]:
        if self._every("chance", "loss", "end") and not self._every("significant", "flat"):
            return
        tested = next(filter(self._is_test, self._every("significant")), None)
        if tested:
            yield from self._significance(tested)
        elif flat := self._every("flat"):
            if not self._denial(flat[0]):
                statement = self._said(flat[0], "flat")
                statement.is_faint |= flat[0].text in ("noise", "stable", "steady") and not self._every("metric")
                yield statement
            yield from self._direction()
        elif margin := self._every("within_margin"):
            yield from [self._said(margin[0], "within_margin")] * (not self._denial(margin[0]))
        elif denied := [token for token in self._every("change", *DIRECTIONS) if self._denial(token)]:
            yield from self._denied(denied)
        elif (safe := self._every("safe")) and not self._ways:
            is_said = not self._denial(safe[0]) and not self._sentence[safe[0].at + 1].has(
                "word", "change", "number", "to"
            )
            yield from [self._said(safe[0], "not_this_way", frozenset(["bad"]))] * (
                is_said and bool(self._every("metric"))
            )
        else:
            yield from self._direction()

    def _every(self, *tags: str) -> list[Token]:
        return [token for token in self._tokens if token.has(*tags)]

    def _denial(self, token: Token) -> Token | None:
        denials = [other for other in self._every("not") if other.at < token.at]
        if not denials and self._sentence[token.at + 1].text == "neither":
            return self._sentence[token.at + 1]
        # `rose a non-significant 2%` and `a non-significant rise` deny only the test.
        is_spent = denials and not token.has("significant") and denials[-1].text == "non"
        return denials[-1] if denials and not is_spent else None

    def _is_test(self, token: Token) -> bool:
        sentence = self._sentence
        before, after = sentence[token.at - 1], sentence.after(token, "colon", "plain")
        if before.text in _NEARLY or after.has("setting", "confidence") or after.text in ("yes", "no", "y", "n"):
            return False
        if sentence[token.at + 1].text in (":", "?", "=") and (after.has("yes", "nay", "edge", "number", "p")):
            return False
        is_noun = token.text.endswith("significance")
        return (
            not is_noun
            or bool(self._denial(token))
            or before.text in ("reached", "hit", "achieved", "with", "reaching", "reaches")
        )

    def _significance(self, tested: Token) -> Iterator[Statement]:
        denial = self._denial(tested)
        ways = [way for way in self._ways if not denial or way.at > denial.at]
        if denial and ways and denial.text != "non":
            statement = self._said(tested, "not_this_way", _ways_of(ways[0]))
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
        if word in self._figures.absorbed or any(token.text in _NOT_A_TEST for token in self._tokens):
            return
        ways = _ways_of(word)
        statement = self._said(word, "not_this_way" if ways else "flat", ways)
        is_degree = any(token.text in ("much", "big", "large", "huge", "major", "material") for token in self._tokens)
        statement.is_faint |= is_degree or (word.has("weak") and not word.has("change"))
        yield statement

    def _direction(self, *, is_firm: bool = False) -> Iterator[Statement]:
        ways = [way for way in self._ways if not self._denial(way)]
        if not ways:
            return
        word = next((way for way in ways if not way.has("change")), ways[0])
        sentence, is_win = self._sentence, word.has("win")
        statement = self._said(word, "significant" if is_win else None, _ways_of(word))
        is_shown = word.has("change") and (
            sentence.before(word, "article", "plain", "tentative").has("shown") or bool(self._every("tentative"))
        )
        # `The lift fell` and `a smaller drop` speak of the effect, not of the metric.
        is_of_effect = any(
            other is not word and not other.has("tentative") and other.text not in ("change", "moved", "move")
            for other in self._every("change")
        )
        is_of_effect &= word.text not in ("positive", "negative")
        is_weak = word.has("weak") and not (is_firm or is_shown)
        statement.is_faint |= is_weak or is_of_effect or (is_win and not self._every("metric"))
        statement.is_assertive = not is_weak and word.text.isascii()
        statement.cues |= {"win"} if is_win else set()
        yield statement

    def _said(self, token: Token, finding: Finding | None, ways: frozenset[str] = frozenset()) -> Statement:
        statement = Statement("significance" if finding else "direction", (token,), ways=ways, finding=finding)
        statement.is_faint = bool(self._every("rest"))
        return statement


def _ways_of(token: Token) -> frozenset[str]:
    return frozenset(token.tags.intersection(DIRECTIONS))
