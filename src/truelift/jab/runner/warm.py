"""The engine's end of a fork server.

A server's arguments are the pipe it reads, the pipe it writes, and its scripts. Each run is four messages: the server
says that it is ready, gets the number of words and then a word a line, and answers with the child's id (0 to decline)
and at last its exit code (`null` if a cold run might have ended otherwise).
"""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from truelift.jab.runner.commands import Call
from truelift.jab.runner.processes import Exit, Place, Supervisor, end_family


class Spoiled(Exception):
    """A warm step hung or lost its way. Its work is half done, so the run starts over, with that step cold."""


class WarmServer:
    """One of the user's interpreters, started ahead of need. It runs one script at a time."""

    def __init__(self, calls: Sequence[Call], place: Place, supervisor: Supervisor) -> None:
        self.place, self._supervisor = place, supervisor
        self._process: subprocess.Popen[bytes] | None = None
        (its_requests, requests), (replies, its_replies) = os.pipe(), os.pipe()
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        program = Path(__file__).with_name("fork_server.R" if calls[0].is_r else "fork_server.py")
        # The cold run will report an interpreter that does not start.
        with suppress(OSError), place.stdout.open("ab") as stdout, place.stderr.open("ab") as stderr:
            self._process = subprocess.Popen(
                [*calls[0].interpreter, program, str(its_requests), str(its_replies), *(one.script for one in calls)],
                cwd=place.cwd,
                env=place.env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                pass_fds=(its_requests, its_replies),
                start_new_session=True,
            )
        os.close(its_requests)
        os.close(its_replies)

    def run(self, call: Call, seconds: float, *, patience: float) -> Exit | None:
        """Run a script, or return None if this server cannot. It may take `patience` seconds to be ready."""
        words = [call.script, *call.arguments]
        if self._process is None or any("\n" in word or "\r" in word for word in words):
            return None
        # The server is watched throughout, since R leaves its forks in the server's process group.
        with self._supervisor.watch(self._process.pid, patience + seconds, outlives_block=True):
            if not (child := self._start(words)):
                return None
            started, code = time.perf_counter(), None
            with self._supervisor.watch(child, seconds) as timed_out, suppress(ValueError):
                code = self._reply()
        if code is None or timed_out.is_set():
            raise Spoiled
        return Exit(code, time.perf_counter() - started, timed_out=False)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            end_family(process.pid)
            process.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _start(self, words: Sequence[str]) -> int | None:
        try:
            self._reply()
            for log in (self.place.stdout, self.place.stderr):
                os.truncate(log, 0)
            self._requests.write(os.fsencode("".join(f"{line}\n" for line in (len(words), *words))))
            self._requests.flush()
            return self._reply()
        except (OSError, ValueError):  # the server died
            self.close()
            return None

    def _reply(self) -> int | None:
        reply: int | None = json.loads(self._replies.readline())
        return reply
