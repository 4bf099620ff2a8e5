"""One way to print: results on stdout, everything else on stderr."""

import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

# With those that turn the rest of a line around, figures and all.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BEFORE_PROGRESS = 1.0
_SECONDS_BETWEEN_LINES = 5.0
_WIDTH_WHEN_PIPED = 160

_heard: ContextVar[list[str] | None] = ContextVar("heard", default=None)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a user's data cannot steer the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match.group())[1:-1], text)


def one_line(text: str) -> str:
    """`printable`, with line breaks and tabs spelled out too, for a table's cell."""
    return printable(text).replace("\n", r"\n").replace("\t", r"\t")


def say(message: str) -> None:
    """Tell the person something, on stderr."""
    if (heard := _heard.get()) is not None:
        heard.append(message)
    else:
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def overheard() -> Iterator[list[str]]:
    """Collect what this thread says, for a caller that has no terminal."""
    heard: list[str] = []
    token = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(token)


def say_written(paths: Iterable[object]) -> None:
    say("\n".join(f"Wrote {path}" for path in paths))


def emit(text: str) -> None:
    """Put text on stdout, unwrapped."""
    emit_json(printable(text))


def print_text(text: str) -> None:
    """Put text on stdout for a person, in what the terminal's encoding can spell."""
    print(printable(text).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def emit_json(document: str) -> None:
    """Put one JSON document on stdout, as UTF-8 whatever the locale."""
    sys.stdout.buffer.write(document.rstrip("\n").encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def show(renderable: "RenderableType", *, stderr: bool = False) -> None:
    """Print a table or text, by default on stdout. Square brackets in it are never read as markup."""
    _console(stderr=stderr).print(renderable)


@contextmanager
def progress(step: str) -> Iterator[None]:
    """Say on stderr what is being done: a spinner on a terminal, and elsewhere a line if it takes a while."""
    if sys.stderr.isatty():
        with _spinner(step):
            yield
        return
    timer = threading.Timer(_SECONDS_BEFORE_PROGRESS, say, [f"{step}..."])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def ticker() -> Iterator[Callable[[str], None]]:
    """Progress whose text changes: a spinner on a terminal, and elsewhere a line every few seconds."""
    if sys.stderr.isatty():
        with _spinner("") as update:
            yield update
        return
    due = time.monotonic() + _SECONDS_BEFORE_PROGRESS

    def tick(step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            say(f"{step}...")

    yield tick


@contextmanager
def _spinner(first: str) -> Iterator[Callable[[str], None]]:
    from rich.text import Text

    with _console(stderr=True).status(Text(printable(first))) as status:
        yield lambda step: status.update(Text(printable(step)))


def _console(*, stderr: bool) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _WIDTH_WHEN_PIPED
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)
