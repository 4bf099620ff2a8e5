"""A sentence's tokens in clauses, with lists of names joined and the words that narrow a name marked."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from truelift.claims.atoms import stem
from truelift.claims.tokens import DIRECTIONS, NAMES, Token

PREDICATES = (*DIRECTIONS, "flat", "significant", "safe", "within_margin")
_ENDS_CLAUSE = ("comma", "colon", "open", "close", "break", "and")
_NOWHERE = Token("", (0, 0), {"edge"}, clause=-1)
_PERIODS = ("day", "days", "week", "weeks", "wk", "w", "month", "phase", "wave")
_REACH = 12  # the most tokens that any look ahead or back passes over


class Sentence:
    def __init__(self, text: str, tokens: list[Token], topic: Collection[str] = ()) -> None:
        """`topic` holds the stems of the experiment's own subject, which narrow nothing."""
        self.text = text
        self.tokens = _with_lists(_without_brackets_around_names(tokens))
        self.clauses: list[list[Token]] = [[]]
        self.parents = [-1]  # the clause that each one goes on from
        for at, token in enumerate(self.tokens):
            token.at = at
            if token.has("word", "scope") and stem(token.text) in topic:
                token.tags = {"topic"}
        self._split()
        for clause in self.clauses:
            self._mark_narrowing(clause)
        self.tags = set().union(*(token.tags for token in self.tokens))

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOWHERE

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def every(self, *tags: str) -> list[Token]:
        return [token for token in self.tokens if token.has(*tags)]

    def beside(self, token: Token, *tags: str) -> list[Token]:
        """The tokens of its clause that have any of the tags."""
        return [other for other in self.clauses[token.clause] if other.has(*tags)]

    def before(self, token: Token, *skipped: str) -> Token:
        """The nearest token before it that has none of the skipped tags."""
        return self._nearest(token, -1, skipped)

    def after(self, token: Token, *skipped: str) -> Token:
        return self._nearest(token, 1, skipped)

    def between(self, one: Token, other: Token) -> list[Token]:
        return self.tokens[min(one.at, other.at) + 1 : max(one.at, other.at)]

    def leading(self, token: Token) -> Iterator[Token]:
        """Backwards from a token to the last number or the start of its clause, and on into a label such as `Lift:`."""
        for other in reversed(self.tokens[max(token.at - _REACH, 0) : token.at]):
            if other.has("number", "comma", "open", "close", "break", "and"):
                return
            yield other

    def _nearest(self, token: Token, step: int, skipped: tuple[str, ...]) -> Token:
        others = (self[token.at + step * distance] for distance in range(1, _REACH) if token is not _NOWHERE)
        return next((other for other in others if not other.has(*skipped)), _NOWHERE)

    def _split(self) -> None:
        outer: list[int] = []
        for token in self.tokens:
            if token.has(*_ENDS_CLAUSE) or self._starts_clause(token):
                here = len(self.clauses) - 1
                outer += [here] * token.has("open")
                self.parents.append(outer.pop() if token.has("close") and outer else here)
                self.clauses.append([])
            token.clause = len(self.clauses) - 1
            self.clauses[-1].append(token)

    def _starts_clause(self, token: Token) -> bool:
        """As `with` does in `up 4% with revenue flat`."""
        if token.text not in ("with", "without", "yet", "/") or not any(
            t.has("number", *PREDICATES) for t in self.clauses[-1]
        ):
            return False
        return self.after(token, "article", "plain").has("metric", "not", "number", "word", *PREDICATES)

    def _mark_narrowing(self, clause: list[Token]) -> None:
        """Tag `scope` what narrows the population, and `altered` a metric that its neighbours make into another."""
        for token, following in pairwise(clause):
            if (token.text in _PERIODS and following.has("digits") and not self._is_date(following)) or (
                token.text in ("first", "last", "final") and following.quantity and following.quantity.time_unit
            ):
                token.tags = {"scope"}
            elif token.has("per") and following.has("metric"):
                following.tags = {"word"}
        has_metric = any(token.has("metric") for token in clause)
        for token in clause:
            if token.has("word"):
                self._place_word(token, has_metric=has_metric)
        for token in clause:
            if token.has("metric") and self._is_altered(token):
                token.tags.add("altered")

    def _is_date(self, digits: Token) -> bool:
        return len(digits.text) > 2

    def _place_word(self, word: Token, *, has_metric: bool) -> None:
        """`in the new checkout` is the treatment, but `for gift cards` and `in Spain` are parts of the population."""
        head = self.before(word, "word", "plain", "topic", "scope", "article", "arm", "digits", "setting")
        passed = self.between(head, word) if head.clause == word.clause else []
        if self[word.at - 1].has("arm", "named") and self[word.at - 1].text != "control":
            word.tags = (
                {"plain", "named"} if has_metric or self.before(word, "arm", "named").has("article") else word.tags
            )
        elif head.clause == word.clause and head.has("place"):
            is_measured = self.before(head).has("change", "number", *PREDICATES) and not has_metric
            is_definite = any(token.has("article", "arm") for token in passed) or head.text == "with"
            if is_measured and head.text in ("in", "on", "for"):
                return
            word.tags = (
                {"plain"}
                if is_definite and not head.has("among") and not self.after(word, "word").has("people")
                else {"scope"}
            )

    def _is_altered(self, metric: Token) -> bool:
        before, after = self[metric.at - 1], self[metric.at + 1]
        is_dated = before.has("digits") or bool(
            before.quantity and before.quantity.time_unit in ("day", "week", "month")
        )
        if is_dated and self.before(before).has("place", "versus", "break"):  # `after 14 days conversion rose`
            is_dated = False
        is_compound = before.has("word") and not before.text.endswith(("s", "ing"))
        is_divided = after.has("per") and not self[metric.at + 2].has("people", "plain", "sample")
        return (
            is_dated
            or is_compound
            or is_divided
            or after.has("digits")
            or (after.has("word") and after.text[-1] != "s")
        )


def _without_brackets_around_names(tokens: list[Token]) -> list[Token]:
    """`10% (control)` reads as `10% in control`, and `Conversion (primary)` as `Conversion`."""
    kept: list[Token] = []
    for token in tokens:
        if token.has("close") and len(kept) > 2 and kept[-2].has("open"):
            if kept[-1].has(*NAMES) and kept[-3].has("number"):
                kept[-2].tags = {"place"}
                continue
            if kept[-1].has(*NAMES, "plain", "relative", "absolute"):
                del kept[-2]
                continue
        kept.append(token)
    return kept


def _with_lists(tokens: list[Token]) -> list[Token]:
    """`conversion, revenue and orders` becomes one token."""
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        token, members = tokens[at], _listed(tokens, at)
        if len(members) > 1 and not _is_two_clauses(kept, tokens[members[-1] + 1 : members[-1] + 3]):
            token.members = list(dict.fromkeys(member for n in members for member in tokens[n].members))
            token.tags = token.tags.union(*(tokens[n].tags for n in members))
            token.span, at = (token.span[0], tokens[members[-1]].span[1]), members[-1]
        kept.append(token)
        at += 1
    return kept


def _listed(tokens: list[Token], at: int) -> list[int]:
    kind = next((kind for kind in NAMES if tokens[at].has(kind)), None)
    members, is_joined = [at], False
    for n in range(at + 1, min(len(tokens), at + 5 * _REACH) if kind else 0):
        token = tokens[n]
        if kind and token.has(kind) and (is_joined or token.members == tokens[members[-1]].members):
            members.append(n)
            is_joined = False
        elif token.has("and", "comma", "slash"):
            is_joined = True
        elif not (is_joined and token.has("article")):
            break
    return members


def _is_two_clauses(before: list[Token], after: list[Token]) -> bool:
    """As in `a 4% rise in conversion, and revenue fell`."""
    for token in reversed(before[-6:]):
        if token.has(*_ENDS_CLAUSE):
            break
        if token.has("number", *PREDICATES) or (token.has("change") and any(t.has("not") for t in before[-6:])):
            return any(other.has("number", "is", *PREDICATES) and not other.has("weak") for other in after[:1]) or any(
                other.has("number", "not", *PREDICATES) for other in after[1:] if not after[0].has(*_ENDS_CLAUSE)
            )
    return False
