"""What must not leave a real table, and what stands in for it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

from truelift.jab.folder.storage import Document
from truelift.jab.like.words import names_an_arm, word_set
from truelift.wording import words_of

FEW = 10
"""A value that fewer rows or keys have is never written down."""
UNIT_WORDS = word_set(
    "user customer client patient member visitor player account person subject employee student device session "
    "participant respondent subscriber household"
)
_PEOPLE = word_set(
    "first last full middle given family sur nick maiden display login contact owner manager agent author doctor "
    "physician rep driver teacher seller buyer sender recipient host guest passenger assignee"
) | (UNIT_WORDS - {"device", "session"})
_ID_WORDS = word_set("id ids uid uuid guid pid cid key pk idx index sku hash token serial")
_NUMBERED = UNIT_WORDS | word_set("order invoice transaction ticket card policy case record product item row")
_PRIVATE_WORDS = word_set(
    "email mail phone telephone tel mobile fax address street ssn iban passport ip zip zipcode postcode password "
    "surname username login comment comments note notes remark remarks description feedback review message text "
    "owner manager author doctor physician assignee rep"
)
_CATEGORIES = word_set(
    "channel source medium type kind category class segment tier plan status stage method level region state country "
    "city market department team industry role occupation education product brand platform browser campaign event"
)
_PRIVATE_VALUE = re.compile(
    r".*(\S@\S+\.\w|://|\d{1,3}(\.\d{1,3}){3}|\d{3}[-. )]+\d{2,4}[-. ]\d{4}|\d{7}|[0-9a-fA-F]{8}-[0-9a-fA-F]{4}).*",
    re.DOTALL,
)
_FULL_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+,?( [^\W\d_a-z][\w'.-]*){1,2}")
_LONGEST_LABEL = 60
_LONGEST_EXACT = 15


def names_an_id(name: str) -> bool:
    *before, last = words_of(name) or [""]
    is_numbered = last in ("number", "no", "num", "nr", "code") and not _NUMBERED.isdisjoint(before)
    is_fused = last.endswith("id") and last[:-2] in _NUMBERED
    return last in _ID_WORDS or is_numbered or is_fused or not name or before == ["unnamed"]


def names_a_unit(name: str) -> bool:
    return any(word.removesuffix("id").removesuffix("s") in UNIT_WORDS or word == "uid" for word in words_of(name))


def names_something_private(name: str) -> bool:
    *before, last = [word for word in words_of(name) if not word.isdigit()] or [""]
    if last.endswith("name"):
        whose = last.removesuffix("name") or "".join(before[-1:])
        return not whose or whose in _PEOPLE
    is_contact = last in ("number", "no", "code") and not {*_PRIVATE_WORDS, "postal"}.isdisjoint(before)
    is_author = last == "by" and bool(before)  # created_by
    return last in _PRIVATE_WORDS or is_contact or is_author or (names_an_id(name) and names_a_unit(name))


def are_private(name: str, levels: Sequence[str]) -> bool:
    """Whether values that many rows share still look like people, addresses or sentences."""
    if any(len(level) > _LONGEST_LABEL or _PRIVATE_VALUE.fullmatch(level) for level in levels):
        return True
    if names_an_arm(name) or not _CATEGORIES.isdisjoint(words_of(name)[-1:]):  # `Paid Search` is nobody
        return False
    is_about_people = any(word in _PEOPLE or word.endswith("person") for word in words_of(name)[-1:])
    are_names = (len(levels) > 3 or is_about_people) and sum(map(bool, map(_FULL_NAME.fullmatch, levels))) >= 0.8 * len(
        levels
    )
    return are_names or median(len(level.split()) for level in levels) >= 5


def made_up(texts: Sequence[str], *, is_id: bool, highest: Callable[[], int]) -> Document:
    """A pattern for values that look like these, and are none of them."""
    if sum("@" in text and " " not in text for text in texts) > len(texts) / 2:
        return {"type": "text", "pattern": "made.up.#@example.invalid"}
    numbered = [found for text in texts if (found := re.fullmatch(r"([^\d#]{0,20})(\d+)(\.0+)?", text))]
    prefix, count = Counter(found[1] for found in numbered).most_common(1)[0] if numbered else ("", 0)
    if count >= 0.95 * len(texts) > 0 and (count >= FEW or not prefix):
        width = max((len(found[2]) for found in numbered if found[2].startswith("0")), default=1)
        return {"type": "id", "pattern": prefix + "#" * width, "first": _beyond(highest())}
    if is_id or (len(set(map(len, texts))) == 1 and " " not in texts[0]):
        return {"type": "id", "pattern": _same_shape(texts)}
    return {"type": "text", "pattern": "text #"}


def _beyond(highest: int) -> int:
    """The next round number, which tells only how large the ids are. Long ids are too sparse to meet by chance."""
    unit: int = 10 ** (len(str(highest)) - 1)
    return unit if len(str(highest)) > _LONGEST_EXACT else (highest // unit + 1) * unit


def _same_shape(texts: Sequence[str]) -> str:
    """As a UUID or a hash: the punctuation and a shared prefix stay."""
    lead = re.match(r"[A-Za-z]{1,20}[-_:]", texts[0])
    prefix = lead[0] if lead and len(set(texts)) >= FEW and all(text.startswith(lead[0]) for text in texts) else ""
    shapes = Counter(re.sub(r"[^\W_]", "#", text.removeprefix(prefix)) for text in texts)
    shape, count = shapes.most_common(1)[0] if shapes else ("", 0)
    if count < 0.9 * len(texts) or shape.count("#") < 8:
        return f"{prefix}made-up-#"
    return prefix + shape.replace("#", "a", 1)  # a letter keeps it from being read as a number
