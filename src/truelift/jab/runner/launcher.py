"""Starting one stage or checker: warm where that is allowed and works, and otherwise cold."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from truelift.jab.runner.processes import Exit, Place, Supervisor, log_tail
from truelift.jab.runner.warm import WarmPython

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
    def __init__(self, supervisor: Supervisor, *, cwd: Path, stands_for: Path, logs: Path, temp: Path | None) -> None:
        env = os.environ | {"PWD": str(cwd)} | ({"TMPDIR": str(temp)} if temp else {})
        self.place = Place(cwd, env, logs / "stdout", logs / "stderr")
        self._shared_place = replace(self.place, env=env | dict.fromkeys(_THREAD_SETTINGS, "1"))
        self._stands_for = stands_for
        self._supervisor = supervisor
        self._servers: dict[str, WarmPython] = {}

    def warm_up(self, calls: Sequence[Sequence[str]]) -> None:
        """Start a server for each interpreter among `calls`, without waiting for it."""
        for interpreter in {call[0] for call in calls} - self._servers.keys():
            scripts = [call[1] for call in calls if call[0] == interpreter]
            self._servers[interpreter] = WarmPython(interpreter, scripts, self._shared_place, self._supervisor)

    def launch(self, step: str, words: Sequence[str], call: Sequence[str] | None, seconds: float, mode: Mode) -> Exit:
        """Run `words`. `call` is the same command as a plain Python call, if it is one."""
        patience = mode.patience.get(step)
        if call and patience and call[0] in self._servers:
            server = self._servers[call[0]]
            ended = server.run(call[1:], self.place, min(patience, seconds), patience=patience + _SERVER_START_UP)
            if ended and not ended.timed_out:
                return ended
            mode.patience.pop(step, None)
            if ended:
                raise Hung
        place = self.place if mode.measure else self._shared_place
        return self._supervisor.run(words, place, seconds, measure=mode.measure)

    def output(self) -> tuple[str, str]:
        """The end of what the last command wrote to stdout and to stderr."""
        stdout, stderr = (log_tail(log) for log in (self.place.stdout, self.place.stderr))
        return self.as_the_user_knows_it(stdout), self.as_the_user_knows_it(stderr)

    def as_the_user_knows_it(self, text: str) -> str:
        return text.replace(str(self.place.cwd), str(self._stands_for))

    def close(self) -> None:
        for server in self._servers.values():
            server.close()


class Hung(Exception):
    """A warm step hung, and runs cold from now on. Its work is half done, so the run starts over."""
