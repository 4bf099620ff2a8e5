"""Ctrl-C for work that is not on the main thread, where no signal reaches it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_request: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)


class Terminated(SystemExit):
    """The exit on a signal. Code that catches the exit of a user's script must let this one through."""


@contextmanager
def cancelled_by(request: threading.Event) -> Iterator[None]:
    token = _request.set(request)
    try:
        yield
    finally:
        _request.reset(token)


def can_be_interrupted() -> bool:
    return threading.current_thread() is threading.main_thread() or _request.get() is not None


def raise_if_cancelled() -> None:
    """For a loop that waits on a query or a process, and ends it on an interrupt."""
    if (request := _request.get()) and request.is_set():
        raise KeyboardInterrupt
