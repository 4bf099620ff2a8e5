"""A sentence's tokens in clauses, with each list of names joined into one token."""

from collections.abc import Iterator
from itertools import accumulate, takewhile

from truelift.claims.sentences.tokens import DIRECTIONS, NAMES, Token, any_has

PREDICATES = (*DIRECTIONS, "flat", "significant", "safe", "within_margin")
ENDS_CLAUSE = ("comma", "colon", "open", "close", "break", "and")
NOWHERE = Token("", (0, 0), {"edge"}, clause=-1)
_REACH = 12  # the most tokens that any look ahead or back passes over


class Sentence:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self.tokens = _with_lists(_without_brackets_around_names(tokens))
        self.clauses: list[list[Token]] = [[]]
        self.parents = [-1]  # the clause that each one goes on from
        for at, token in enumerate(self.tokens):
            token.at = at
        self._split()
        self.index()
        self._resume_subjects()

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else NOWHERE

    def index(self) -> None:
        """To be called again whenever tags have changed."""
        self.clause_tags = [{tag for token in clause for tag in token.tags} for clause in self.clauses]
        self.tags = set().union(*self.clause_tags)

    @property
    def unbracketed(self) -> list[Token]:
        depths = accumulate(token.has("open") - token.has("close") for token in self.tokens)
        return [token for token, depth in zip(self.tokens, depths, strict=True) if depth <= 0]

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def every(self, *tags: str, clause: int | None = None) -> list[Token]:
        if self.tags.isdisjoint(tags) or (clause is not None and clause < 0):
            return []
        among = self.tokens if clause is None else self.clauses[clause]
        return [token for token in among if not token.tags.isdisjoint(tags)]

    def beside(self, token: Token, *tags: str) -> list[Token]:
        """The tokens of its clause that have any of the tags."""
        return self.every(*tags, clause=token.clause)

    def before(self, token: Token, *skipped: str, unless: tuple[str, ...] = ()) -> Token:
        """The nearest token before it that has none of the skipped tags."""
        for other in reversed(self.tokens[max(token.at - _REACH, 0) : token.at]):
            if other.tags.isdisjoint(skipped) or not other.tags.isdisjoint(unless):
                return other
        return NOWHERE

    def after(self, token: Token, *skipped: str) -> Token:
        for other in self.tokens[token.at + 1 : token.at + _REACH] if token is not NOWHERE else ():
            if other.tags.isdisjoint(skipped):
                return other
        return NOWHERE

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

    def _split(self) -> None:
        outer: list[int] = []
        for token in self.tokens:
            if (token.has(*ENDS_CLAUSE) and not self._joins_a_range(token)) or self._starts_clause(token):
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
            opens_with_verb = len(clause) > 1 and clause[0].has("comma", "turn") and clause[1].has("past", "is")
            if waiting is not None and opens_with_verb:
                self.parents[number], waiting = waiting, None
            elif not self.clause_tags[number].isdisjoint(PREDICATES):
                waiting = None
            elif waiting is None and clause and clause[-1].has("metric"):
                waiting = number

    def _joins_a_range(self, token: Token) -> bool:
        """As in `between 4% and 6% on mobile`."""
        is_joint = token.has("and") and self[token.at - 1].has("number") and self[token.at + 1].has("number")
        return is_joint and self[token.at - 2].has("between")

    def _starts_clause(self, token: Token) -> bool:
        """As `with` does in `up 4% with revenue flat`, and a label in `orders: +4% revenue: +2%`."""
        clause = self.clauses[-1]
        if token.has(*NAMES) and self[token.at + 1].has("colon") and self[token.at - 1].has("number"):
            return clause[0].has("colon")
        is_link = token.text in ("with", "without", "yet", "/") and any_has(clause, "number", *PREDICATES)
        return is_link and self.after(token, "article", "plain").has("metric", "not", "number", "word", *PREDICATES)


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
        token, members = tokens[at], _listed(tokens, at) if tokens[at].members else []
        if len(members) > 1 and not _is_two_clauses(kept, tokens[members[-1] + 1 : members[-1] + 5]):
            token.members = list(dict.fromkeys(member for n in members for member in tokens[n].members))
            token.tags = token.tags.union(*(tokens[n].tags for n in members))
            token.span, at = (token.span[0], tokens[members[-1]].span[1]), members[-1]
        kept.append(token)
        at += 1
    return kept


def _listed(tokens: list[Token], at: int) -> list[int]:
    kind = next(kind for kind in NAMES if tokens[at].has(kind))
    members, is_joined = [at], False
    is_yardstick = any_has(tokens[max(at - 2, 0) : at], "versus")  # `Against control, B rose`
    for n in range(at + 1, min(len(tokens), at + 5 * _REACH)):
        token = tokens[n]
        if token.has(kind) and (is_joined or token.members == tokens[members[-1]].members):
            members.append(n)
            is_joined = False
        elif token.has("and", "slash") or (token.has("comma") and not (is_yardstick and kind == "arm")):
            is_joined = True
        elif not (is_joined and token.has("article")):
            break
    return members


def _is_two_clauses(before: list[Token], after: list[Token]) -> bool:
    """As in `a 4% rise in conversion, and revenue fell`: something is said before the names, and again after them."""
    clause = list(takewhile(lambda token: not token.has(*ENDS_CLAUSE), reversed(before[-6:])))
    tags = {tag for token in clause for tag in token.tags}
    is_said_before = not tags.isdisjoint(("number", *PREDICATES)) or tags >= {"change", "not"}
    if not (is_said_before and after) or after[0].has(*ENDS_CLAUSE):
        return False
    if len(after) > 3 and after[0].has("by") and after[2].has("and") and after[3].has("number"):
        return False  # `lifted conversion and revenue by 4% and 6%`
    is_verb = after[0].has("number", "is", *PREDICATES) and not after[0].has("weak")
    return is_verb or any_has(after[1:2], "number", "not", *PREDICATES)
