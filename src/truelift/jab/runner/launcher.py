"""Starting one stage or checker: warm where that is allowed and works, and otherwise cold."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from truelift.jab.runner.commands import Call
from truelift.jab.runner.processes import Exit, Place, Supervisor, log_tail
from truelift.jab.runner.warm import Spoiled, WarmServer

# Runs share the cores among themselves, and a pool of threads does not survive a fork.
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_SERVER_START_UP = 30


@dataclass(frozen=True)
class Mode:
    patience: dict[str, float] = field(default_factory=dict)
    """The steps that may run warm, with the seconds after which one counts as hung. A hung one is removed."""
    measure: bool = False
    """Run with the user's own thread settings, and record peak memory."""


class Launcher:
    def __init__(
        self, supervisor: Supervisor, *, cwd: Path, logs: Path, temp: Path | None, shorten: Callable[[str], str] = str
    ) -> None:
        env = os.environ | {"PWD": str(cwd)} | ({"TMPDIR": str(temp)} if temp else {})
        self.place = Place(cwd, env, logs / "stdout", logs / "stderr")
        self._shared_place = replace(self.place, env=env | dict.fromkeys(_THREAD_SETTINGS, "1"))
        self.shorten = shorten
        self._supervisor = supervisor
        self._servers: dict[tuple[str, ...], WarmServer] = {}
        self._last_place = self.place

    def warm_up(self, calls: Collection[Call]) -> None:
        """Start the servers for `calls`, without waiting for them."""
        for key in {call.server for call in calls} - self._servers.keys():
            logs = (log.with_suffix(f".{len(self._servers)}") for log in (self.place.stdout, self.place.stderr))
            place = Place(self.place.cwd, self._shared_place.env, *logs)
            self._servers[key] = WarmServer([call for call in calls if call.server == key], place, self._supervisor)

    def launch(self, step: str, words: Sequence[str], call: Call | None, seconds: float, mode: Mode) -> Exit:
        """Run `words`. `call` is the same command, if it only runs a script."""
        if (patience := mode.patience.get(step)) and call and (server := self._servers.get(call.server)):
            self._last_place = server.place
            try:
                if ended := server.run(call, min(patience, seconds), patience=patience + _SERVER_START_UP):
                    return ended
            except Spoiled:
                mode.patience.pop(step, None)
                raise
        mode.patience.pop(step, None)
        self._last_place = self.place if mode.measure else self._shared_place
        return self._supervisor.run(words, self._last_place, seconds, measure=mode.measure)

    def output(self) -> tuple[str, str]:
        """The end of what the last command wrote to stdout and to stderr."""
        stdout, stderr = (log_tail(log) for log in (self._last_place.stdout, self._last_place.stderr))
        return self.shorten(stdout), self.shorten(stderr)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
