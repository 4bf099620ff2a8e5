"""Questions for a person at a terminal. Without one, each takes its default, and one that has none is an error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from truelift.console import say
from truelift.errors import TrueliftError, listing, quoted, suggestion
from truelift.warehouse.names import as_known

NONE = "none"

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Questions:
    prompt: Callable[[str], str] | None  # shows a line and returns what was typed
    takes_defaults: bool = False

    def only_if_needed(self) -> "Questions":
        return replace(self, takes_defaults=True)

    def ask(self, question: str, read: Callable[[str], _Answer], *, default: str | None, flag: str) -> _Answer:
        """`read` turns an answer into a value, or says what is wrong with it, and the question is put again."""
        if self.prompt is None or (self.takes_defaults and default is not None):
            if default is None:
                raise TrueliftError(f"{question} Answer with {flag}, or run init in a terminal.")
            return read(default)
        while True:
            answer = self.prompt(f"{question} [{default}] " if default is not None else f"{question} ").strip()
            try:
                if answer or default is not None:
                    return read(answer or default or "")
            except (TrueliftError, ValueError) as error:
                say(f"  {error}")

    def one_of(self, question: str, choices: Sequence[str], *, default: str | None, flag: str) -> str:
        listed = f"{question} Choose from {listing(choices, 30)}."
        return self.ask(listed, lambda answer: chosen(answer, choices), default=default, flag=flag)

    def some_of(self, question: str, choices: Sequence[str], *, default: Sequence[str]) -> list[str]:
        shown = "all" if len(default) == len(choices) > 2 else ", ".join(default) or NONE

        def read(answer: str) -> list[str]:
            if answer == shown:
                return list(default)
            if answer not in choices and answer.lower() in (NONE, "all"):
                return [] if answer.lower() == NONE else list(choices)
            names = [answer] if answer in choices else [name.strip() for name in answer.split(",")]
            return list(dict.fromkeys(chosen(name, choices) for name in names))

        listed = f"{question} Any of {listing(choices, 30)}, with commas."
        return self.ask(listed, read, default=shown, flag="") if choices else []


def chosen(answer: str, choices: Sequence[str]) -> str:
    if (choice := as_known(answer, choices)) in choices:
        return choice
    raise TrueliftError(f"{quoted(answer)} is not one of the choices. {suggestion(answer, choices)}")
