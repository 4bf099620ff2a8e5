"""A passage as tokens: numbers, names, the words that the vocabulary knows, and the words that nothing knows."""

import re
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from truelift.claims.quantities import Quantity, quantities
from truelift.claims.sentences.names import LONGEST_NAME, Named, Names
from truelift.claims.sentences.vocabulary import CUES, PLAIN_WORDS
from truelift.claims.sentences.words import Atom, spelled, stem, words

Choices = tuple[Hashable, ...]  # what a name may stand for
NAMES = ("metric", "arm", "segment")
DIRECTIONS = ("up", "down", "good", "bad")
_SIGNS = {",": "comma", ":": "colon", "=": "colon", "(": "open", "[": "open", ")": "close", "]": "close", "/": "slash"}
_UNITS_IN_NAMES = {"day": (), "week": ("week",), "month": ("month",), "h": ("h",)}
# As names these are also everyday words.
_EVERYDAY = frozenset(spelled("on off in no yes true false other all none a i is it at to us test"))
_EVERYDAY_SEGMENTS = frozenset(spelled("new old free paid high low medium small large direct active light heavy"))


def _cues() -> dict[tuple[str, ...], set[str]]:
    cues: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for tags, phrases in CUES.items():
        for phrase in phrases.split(","):
            cues[spelled(phrase)].update(tags.split())
    return {(word,): {"plain"} for word in PLAIN_WORDS.split()} | {(s,): {tag} for s, tag in _SIGNS.items()} | cues


_CUES = _cues()
_LONGEST_CUES = {phrase[0]: len(phrase) for phrase in sorted(_CUES, key=len)}  # by first word


@dataclass(eq=False, slots=True)
class Token:
    text: str  # in lower case
    span: tuple[int, int]
    tags: set[str]  # `word` marks one that nothing knows
    quantity: Quantity | None = None
    members: list[Choices] = field(default_factory=list)  # a list of names; each may be any of several
    at: int = 0
    clause: int = 0

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def choices(self) -> Choices:
        return choices_of([self])

    @property
    def ways(self) -> frozenset[str]:
        return frozenset(self.tags.intersection(DIRECTIONS))


def any_has(among: Iterable[Token], *tags: str) -> bool:
    return not all(token.tags.isdisjoint(tags) for token in among)


def any_says(among: Iterable[Token], texts: Container[str]) -> bool:
    return any(token.text in texts for token in among)


def choices_of(among: Iterable[Token]) -> Choices:
    return tuple(dict.fromkeys(choice for token in among for member in token.members for choice in member))


def tokens(text: str, names: Names) -> list[Token]:
    found: list[Token] = []
    done = 0
    for match in names.literals.finditer(text):
        found += _between(text, done, match.start(), names)
        found.append(_name_token(match[0].lower(), match.span(), names.literal[match[0]], names))
        done = match.end()
    return [*found, *_between(text, done, len(text), names)]


def _between(text: str, start: int, end: int, names: Names) -> Iterator[Token]:
    atoms, at = list(_atoms(text, start, end)), 0
    while at < len(atoms):
        length, token = _token_at(text, atoms, at, names)
        yield token
        at += length


def _token_at(text: str, atoms: Sequence[Atom], at: int, names: Names) -> tuple[int, Token]:
    """The longest name or cue that starts here, and how many atoms it takes. An exact name wins a tie."""
    atom = atoms[at]
    may_name = atom.quantity or names.may_hold(atom.word)
    name_length, named = _longest_name(text, atoms, at, names) if may_name else (0, None)
    cue_length, tags = _longest_cue(atoms, at)
    if named and named.kind == "segment" and "scope" in tags and names_people(atoms[at + cue_length - 1].word):
        cue_length = min(cue_length, name_length)  # `new users` are the segment `new`, where there is one
    length = max(name_length, cue_length, 1)
    span = atom.span[0], atoms[at + length - 1].span[1]
    written = text[span[0] : span[1]].lower()
    if named and name_length == length and (named.is_exact or cue_length < length or tags <= {"plain", "people"}):
        return length, _name_token(written, span, named, names)
    if atom.quantity:
        tags = {"number"}
    elif written == "statsig" and _is_the_platform(text, atoms, at):
        tags = {"plain"}
    elif tags <= {"plain"} and stem(written) in names.columns and written not in ("is", "has", "user"):
        tags = {"breakdown"}
    return length, Token(written, span, set(tags) or {_unknown(atom.word)}, atom.quantity)


def names_people(word: str) -> bool:
    return "people" in _CUES.get((word,), ())


def _is_the_platform(text: str, atoms: Sequence[Atom], at: int) -> bool:
    """`statsig` is also short for statistically significant."""
    before, after = atoms[at - 1].word if at else "", atoms[at + 1].word if at + 1 < len(atoms) else ""
    if len(atoms) == 1 or before in ("not", "non", "is", "was", "are", "were"):
        return False
    is_named = before in ("in", "from", "per", "on", "the", "to", "by") or "shown" in _CUES.get((after,), ())
    return is_named or text[slice(*atoms[at].span)] == "Statsig"


def _atoms(text: str, start: int, end: int) -> Iterator[Atom]:
    done = start
    for quantity in quantities(" " * start + text[start:end]):  # padded, so that its spans count in `text`
        yield from words(text, done, quantity.span[0])
        yield Atom(text[slice(*quantity.span)].lower(), quantity.span, quantity)
        done = quantity.span[1]
    yield from words(text, done, end)


@lru_cache(maxsize=20_000)
def _unknown(word: str) -> str:
    """By their endings, most verbs, adverbs and adjectives name nothing that could be measured."""
    if word[0].isdigit():
        return "digits"
    return "word" if word.isalpha() and not re.search(r"\w{2}(?:[^e]ed|\wly|[^qvtr]est|\wous|ful)$", word) else "plain"


def _longest_cue(atoms: Sequence[Atom], at: int) -> tuple[int, set[str]]:
    if atoms[at].quantity is None and (longest := _LONGEST_CUES.get(atoms[at].word)):
        phrase = tuple([atom.word for atom in atoms[at : at + longest]])
        for length in range(len(phrase), 0, -1):
            if tags := _CUES.get(phrase[:length]):
                return length, tags
    return 0, set()


def _longest_name(text: str, atoms: Sequence[Atom], at: int, names: Names) -> tuple[int, Named | None]:
    best: tuple[int, Named | None] = 0, None
    phrase: tuple[str, ...] = ()
    for length, atom in enumerate(atoms[at : at + LONGEST_NAME], 1):
        parts = _as_name(atom)
        if length == 1 and (day := _lone_day(atoms, at)) and (dated := names.find(("d", day))):
            best = (1 if atom.quantity else 2), dated[0]
        if not parts or not names.may_hold(parts[0]):
            break
        phrase += parts
        options = [named for named in names.find(phrase) if _is_meant(named, text, atoms, at, length)]
        if best[1] and best[1].kind == "segment" and names_people(atom.word):  # `returning users` is no retention
            options = [named for named in options if named.is_exact]
        if options:
            follower = atoms[at + length].word if at + length < len(atoms) else ""
            is_people = names_people(follower)
            best = length, min(options, key=lambda named: (not named.is_exact, (named.kind == "segment") != is_people))
    return best


def _lone_day(atoms: Sequence[Atom], at: int) -> str | None:
    """The 1 of `1-day and 7-day retention`, or of a label that is only `Day 1`."""
    if "day" not in atoms[at].word:
        return None
    words = [atom.word for atom in atoms[at : at + 4]]
    day = re.fullmatch(r"(\d+)-day", words[0]) or re.fullmatch(r"day (\d+)", " ".join(words[:2]))
    rest = words[1 if atoms[at].quantity else 2 :]
    is_listed = len(rest) > 1 and rest[0] in ("and", ",", "/", "or", "&") and bool(re.match(r"\d+-day|day$", rest[1]))
    return day[1] if day and (is_listed or (at == 0 and rest[:1] in ([], [":"]))) else None


def _as_name(atom: Atom) -> tuple[str, ...]:
    """The 7 of `7-day retention` may be part of a name, but not that of `retention 7%`."""
    quantity = atom.quantity
    if quantity is None or atom.word.isdigit():
        return (atom.word,)
    if quantity.time_unit in _UNITS_IN_NAMES and not quantity.signed:
        return (f"{quantity.value:g}", *_UNITS_IN_NAMES[quantity.time_unit])
    return ()


def _is_meant(named: Named, text: str, atoms: Sequence[Atom], at: int, length: int) -> bool:
    """Whether a name that is also an everyday word, a letter or a number stands here as a name."""
    word, written = atoms[at].word, text[slice(*atoms[at].span)]
    if length > 1 or len(atoms) == 1:
        return True
    before = atoms[at - 1].word if at else ""
    after = atoms[at + 1] if at + 1 < len(atoms) else Atom("", (0, 0))
    is_group = "group" in _CUES.get((after.word,), ())
    is_label = is_group or after.word in (":", "(", "=")
    if atoms[at].quantity:
        return (before == "in" and named.kind == "arm") or (at == 0 and is_label)
    if word == "test":
        is_bare = before not in ("the", "this", "a", "our", "that") if at else is_label
        return is_group or is_bare or bool(after.quantity)
    if len(word) == 1:
        is_article = word in "ai" and at == 0 and not is_label and after.word not in ("vs", "and", "was", "had")
        return named.kind == "metric" or (written.isupper() and not is_article)
    if word in _EVERYDAY:
        return is_label or (written.isupper() and not text.isupper()) or (before == "in" and not after.word.isalpha())
    if named.kind == "segment" and word in _EVERYDAY_SEGMENTS:
        return _CUES.get((after.word,), {"word"}).isdisjoint(("word", "plain", "end")) or after.word in ("", "plan")
    return True


def _name_token(text: str, span: tuple[int, int], named: Named, names: Names) -> Token:
    tags = {named.kind}
    if named.kind == "arm":
        tags.add("control" if named.choices == (names.control,) else "treatment")
    return Token(text, span, tags, members=[named.choices])
