"""Stages run in sessions of their own, so a kill that truelift cannot catch would leave them running."""

import subprocess
import threading
import weakref
from contextlib import suppress

# Each line lists the groups that are running. The pipe closes however its writer ends.
_SCRIPT = 'while read -r line; do running=$line; done; [ -z "$running" ] || kill -s KILL -- $running'


class Warden:
    """A sleeping shell that ends the process groups still on its list once this process is gone."""

    def __init__(self, shell: str) -> None:
        self._leaders: set[int] = set()
        self._lock = threading.Lock()
        nowhere = subprocess.DEVNULL
        self._shell = subprocess.Popen(
            [shell, "-c", _SCRIPT],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
        )
        weakref.finalize(self, self._shell.communicate)

    def leaders(self) -> set[int]:
        return self._leaders.copy()

    def add(self, leader: int) -> None:
        self._leaders.add(leader)
        self._tell()

    def discard(self, leader: int) -> None:
        self._leaders.discard(leader)
        self._tell()

    def _tell(self) -> None:
        with self._lock, suppress(BrokenPipeError):  # the stages can do without it
            assert self._shell.stdin
            self._shell.stdin.write(" ".join(f"-{leader}" for leader in self.leaders()).encode() + b"\n")
