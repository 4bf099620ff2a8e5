"""The engine's end of a fork server."""

import json
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from truelift.jab.runner.processes import MEGABYTE, Exit, Place, Supervisor, end_family, rusage_bytes

_SERVER = Path(__file__).with_name("fork_server.py")


class WarmPython:
    """One of the user's interpreters, started ahead of need. It runs one script at a time."""

    def __init__(self, interpreter: str, scripts: Sequence[str], place: Place, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._served: list[str] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):  # the cold run will report an interpreter that does not start
            self._process = subprocess.Popen(
                [interpreter, _SERVER, *scripts],
                cwd=place.cwd,
                env=place.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def run(self, argv: Sequence[str], place: Place, seconds: float, *, patience: float) -> Exit | None:
        """Run a script, or return None if this server cannot. It may take `patience` seconds to be ready."""
        if self._process is None or self._process.stdin is None:
            return None
        try:
            if self._served is None:
                self._served = self._await_readiness(self._process.pid, patience)
            if argv[0] not in self._served:
                return None
            started = time.perf_counter()
            paths = {"cwd": place.cwd, "stdout": place.stdout, "stderr": place.stderr}
            self._process.stdin.write(json.dumps({"argv": argv, **paths}, default=str).encode() + b"\n")
            self._process.stdin.flush()
            with self._supervisor.watch(self._reply(), seconds) as timed_out:
                code, max_rss = self._reply()
        except (OSError, ValueError):  # the server died
            self.close()
            return None
        return Exit(code, time.perf_counter() - started, timed_out.is_set(), rusage_bytes(max_rss) / MEGABYTE)

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                end_family(process.pid)

    def _await_readiness(self, server: int, patience: float) -> list[str]:
        with self._supervisor.watch(server, patience, outlives_block=True):
            served: list[str] = self._reply()
        return served

    def _reply(self) -> Any:
        return json.loads(self._process.stdout.readline() if self._process and self._process.stdout else b"")
