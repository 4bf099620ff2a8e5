"""A sentence's tokens in clauses, with lists of names joined and the words that narrow a name marked."""

from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile

from truelift.claims.atoms import spelled, stem
from truelift.claims.tokens import DIRECTIONS, NAMES, Token

PREDICATES = (*DIRECTIONS, "flat", "significant", "safe", "within_margin")
_ENDS_CLAUSE = ("comma", "colon", "open", "close", "break", "and")
_NOWHERE = Token("", (0, 0), {"edge"}, clause=-1)
_PERIODS = ("day", "days", "week", "weeks", "wk", "w", "month", "phase", "wave")
_OCCASIONS = spelled(
    "test tests experiment experiments attempt attempts iteration study studies work launch run round trial draft time "
    "analysis year quarter month spring summer autumn fall winter"
)
_SHARES = spelled("share number percent percentage proportion fraction rate %")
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
        self._metrics = [name for token in self.every("metric") for name in token.choices]
        self._split()
        self._resume_subjects()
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

    def is_of_health(self, token: Token) -> bool:
        """Whether it stands in talk of a health check. `No SRM` ends at the next metric; `pre-period` does not."""
        cues = [cue for cue in self.every("health") if cue.clause <= token.clause]
        if not cues or not cues[-1].has("balance"):
            return bool(cues)
        is_label = self[self.clauses[cues[-1].clause][-1].at + 1].has("colon") and not cues[-1].has("srm")
        return is_label or not any(cues[-1].clause < metric.clause <= token.clause for metric in self.every("metric"))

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

    def _resume_subjects(self) -> None:
        """In `Conversion, which we count once a visitor, rose` the verb goes on from the first clause."""
        waiting = None
        for number, clause in enumerate(self.clauses):
            if (
                waiting is not None
                and len(clause) > 1
                and clause[0].has("comma", "turn")
                and clause[1].has("past", "is")
            ):
                self.parents[number], waiting = waiting, None
            elif any(token.has(*PREDICATES) for token in clause):
                waiting = None
            elif waiting is None and clause and clause[-1].has("metric"):
                waiting = number

    def _starts_clause(self, token: Token) -> bool:
        """As `with` does in `up 4% with revenue flat`, and a label in `orders: +4% revenue: +2%`."""
        if token.has(*NAMES) and self[token.at + 1].has("colon") and self[token.at - 1].has("number"):
            return len(self.clauses[-1]) > 1 and self.clauses[-1][0].has("colon")
        if token.text not in ("with", "without", "yet", "/") or not any(
            t.has("number", *PREDICATES) for t in self.clauses[-1]
        ):
            return False
        return self.after(token, "article", "plain").has("metric", "not", "number", "word", *PREDICATES)

    def _mark_narrowing(self, clause: list[Token]) -> None:
        """Tag `scope` what narrows the population, and `altered` a metric that its neighbours make into another."""
        for token, following in pairwise(clause):
            if self._is_of_another_test(token):
                token.tags.add("earlier")
            elif _is_a_slice_of_time(token, following) and not (
                following.has("digits") and self._date_metric(token, following)
            ):
                token.tags = {"scope"}
            elif token.has("per") and following.has("metric"):
                following.tags = {"word"}
        for token in clause:
            if token.has("metric"):
                self._place_metric(token)
        has_metric = any(token.has("metric") for token in clause)
        for token in clause:
            if token.has("word"):
                self._place_word(token, has_metric=has_metric)
        for token in clause:
            if token.has("metric") and self._is_altered(token):
                token.tags.add("altered")

    def _place_metric(self, metric: Token) -> None:
        """`users who crashed` and `among buyers` are parts of the population. `the share who crashed` is the metric."""
        previous = self[metric.at - 1]
        whole = self.before(previous, "people", "article", "arm")
        is_counted = whole.text in _SHARES or (whole.has("of") and self[whole.at - 1].text in _SHARES)
        is_subject = metric.text.endswith("ers") and (previous.has("among") or self[metric.at + 1].has("metric"))
        if (previous.text == "who" and not is_counted) or is_subject:
            metric.tags = {"scope"}

    def _date_metric(self, day: Token, digits: Token) -> bool:
        """In `retention fell on day 7` the day picks the metric."""
        dated = tuple(name for name in self._metrics if digits.text in spelled(str(name)))
        if dated:
            beside = [metric for metric in self.beside(day, "metric") if dated[0] in metric.choices]
            day.tags, digits.tags = {"plain"}, {"plain"}
            named = beside[0] if beside else digits
            named.tags, named.members = {"metric"}, [dated]
        return bool(dated)

    def _is_of_another_test(self, token: Token) -> bool:
        """As in `the previous pricing test`, but not `the previous checkout` or `the last day of the test`."""
        following = takewhile(
            lambda other: not other.has("of", "place", *_ENDS_CLAUSE), self.tokens[token.at + 1 :][:3]
        )
        return token.has("former") and any(other.text in _OCCASIONS for other in following)

    def _place_word(self, word: Token, *, has_metric: bool) -> None:
        """`in the new checkout` is the treatment, but `for gift cards` and `in Spain` are parts of the population."""
        previous = self[word.at - 1]
        if previous.has("arm", "named") or previous.text in ("new", "old", "redesigned"):
            is_design = has_metric or self.before(word, "arm", "named", "word").has("article")
            word.tags = {"plain", "named"} if is_design and not self.after(word, "word").has("past") else word.tags
        head = self.before(word, "word", "plain", "topic", "scope", "article", "arm", "digits", "setting")
        if not word.has("word") or head.clause != word.clause or not head.has("place"):
            return
        if (
            not has_metric
            and head.text in ("in", "on", "for")
            and self.before(head).has("change", "number", *PREDICATES)
        ):
            return  # `a rise in basket size` names what was measured
        is_definite = head.text == "with" or any(token.has("article", "arm") for token in self.between(head, word))
        if head.has("among") or (not is_definite and self.text[word.span[0]].isupper()):
            word.tags = {"scope"} if head.has("among") else {"scope", "inferred"}
        else:
            word.tags = (
                {"plain"}
                if is_definite and not self.after(word, "word").has("people")
                else {"scope", "inferred", "guess"}
            )

    def _is_altered(self, metric: Token) -> bool:
        before, after = self[metric.at - 1], self[metric.at + 1]
        is_period = bool(before.quantity and before.quantity.time_unit in ("day", "week", "month"))
        # In `after 14 days conversion rose` the days are not the metric's.
        is_dated = (before.has("digits") or is_period) and not self.before(before).has("place", "versus", "break")
        is_compound = before.has("word") and not before.text.endswith(("s", "ing"))
        is_owned = before.has("of") and self[metric.at - 2].has("word", "error")  # `the variance of revenue`
        is_divided = after.has("per") and not self[metric.at + 2].has("people", "plain", "sample")
        is_extended = (
            after.has("digits")
            or after.text in ("time", "size")
            or (after.has("word") and not after.text.endswith("s"))
        )
        return is_dated or is_compound or is_owned or is_divided or is_extended


def _is_a_slice_of_time(token: Token, following: Token) -> bool:
    """As in `week 1` and `the first three days`."""
    is_period = following.text in _PERIODS or bool(following.quantity and following.quantity.time_unit)
    is_numbered = token.text in _PERIODS and following.has("digits") and len(following.text) < 3
    return is_numbered or (token.text in ("first", "last", "final") and is_period)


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
