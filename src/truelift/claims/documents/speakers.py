"""Who speaks in a chat, a transcript, or a list of questions and answers."""

import re
from collections import defaultdict

TURN = re.compile(r"(?:\[[\d: apmAPM]{4,11}\] )?(?P<name>[^\W\d]{1,20}(?: [A-Z][a-z]{1,20})?):")
_LINE = re.compile(rf"^[*_> ]{{0,6}}{TURN.pattern}(?P<said>.*)", re.MULTILINE)
_WORDS_IN_A_REMARK = 4


def speakers(text: str) -> set[str]:
    """A label is a speaker if it comes back, and once with talk that holds no figure. A metric's label does not."""
    turns: dict[str, list[str]] = defaultdict(list)
    for line in _LINE.finditer(text):
        turns[line["name"]].append(line["said"])
    found = {name for name, said in turns.items() if len(said) > 1 and any(map(_is_talk, said))}
    return found | ({"Q", "A"} if "Q" in turns else set())


def _is_talk(said: str) -> bool:
    return len(said.split()) >= _WORDS_IN_A_REMARK and not re.search(r"\d", said)
