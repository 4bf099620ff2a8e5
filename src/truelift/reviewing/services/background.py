"""Reading that nobody has to wait for, once the review has failed or was interrupted."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Read = TypeVar("Read")


def in_background(work: Callable[..., Read], *arguments: object) -> Future[Read]:
    """Python joins an executor's threads at exit, so a slow service would hold back the error. This is a daemon."""
    future: Future[Read] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
