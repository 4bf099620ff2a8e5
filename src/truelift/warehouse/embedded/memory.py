"""Keep DuckDB within the memory that this process may use, and say so plainly when memory or disk runs out."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from truelift.errors import DISK_IS_FULL, TrueliftError

_MEGABYTE = 10**6
_DUCKDBS_OWN_SHARE = 0.8  # of the machine's, the container's or the Slurm job's memory
_FOR_PYTHON = 250 * _MEGABYTE  # with the libraries that are loaded while a query runs
_SHARE = 0.6  # of the rest, since DuckDB does not count all that it allocates
_UNDER_A_ULIMIT = 0.7  # of its room, since that also counts freed memory, which keeps its addresses
_FOR_A_THREAD = 400 * _MEGABYTE  # with less, the buffers that a large join cannot spill may not fit
_LEAST = 100 * _MEGABYTE


def connect_within_limits(config: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    if rooms := _room_under_ulimits():
        if min(rooms) < _FOR_PYTHON:  # a library that cannot get memory as it loads may abort, or try for ever
            raise TrueliftError(
                "`ulimit -v` or `ulimit -d` leaves too little memory to start. Raise it to 1 GB or more."
            )
        # Each thread takes some 70 MB of addresses as it starts, and keeps them.
        config = config | {"threads": min(os.cpu_count() or 1, _threads_for(min(rooms))), "async_threads": 0}
    connection = duckdb.connect(config=config)
    settings = "SELECT parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
    [(own_limit, threads)] = connection.execute(settings).fetchall()
    room = min([own_limit / _DUCKDBS_OWN_SHARE, *_room_under_ulimits()])
    connection.execute(
        f"SET memory_limit = '{_limit_for(room)} bytes'; SET threads = {min(threads, _threads_for(room))}"
    )
    return connection


@contextmanager
def explaining_shortages() -> Iterator[None]:
    """Not as a QueryError, on which callers try another way."""
    try:
        yield
    except (duckdb.Error, MemoryError) as error:
        if explained := shortage(error):
            raise explained from error
        raise


def shortage(error: Exception) -> TrueliftError | None:
    """The message for an error that no change to the data or the spec would mend."""
    text = str(error)
    failed_to_write = isinstance(error, duckdb.IOException) and any(os.strerror(code) in text for code in DISK_IS_FULL)
    is_out_of_memory = isinstance(error, duckdb.OutOfMemoryException | MemoryError)
    if failed_to_write or (is_out_of_memory and "max_temp_directory_size" in text):
        return TrueliftError(
            f"The data does not fit in memory, and the temporary folder {tempfile.gettempdir()} is full. "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        )
    if is_out_of_memory:
        return TrueliftError(
            "There is too little memory, even with the temporary folder to spill to. Raise the limit (the "
            "container's, the job's or `ulimit`), or analyze fewer metrics and segments at a time."
        )
    return None


def _limit_for(room: float) -> int:
    return max(round(_SHARE * (room - _FOR_PYTHON)), _LEAST)


def _threads_for(room: float) -> int:
    return max(_limit_for(room) // _FOR_A_THREAD, 1)


def _room_under_ulimits() -> list[float]:
    """DuckDB does not see `ulimit -v` and `ulimit -d`, which only Linux enforces."""
    if sys.platform != "linux":
        return []
    import resource

    limits = {"vms": resource.getrlimit(resource.RLIMIT_AS)[0], "data": resource.getrlimit(resource.RLIMIT_DATA)[0]}
    if not (limits := {kind: limit for kind, limit in limits.items() if limit != resource.RLIM_INFINITY}):
        return []
    import psutil

    used = psutil.Process().memory_info()
    return [_UNDER_A_ULIMIT * (limit - getattr(used, kind)) for kind, limit in limits.items()]
