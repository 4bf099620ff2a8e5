"""Starting commands so that they can be timed, measured and ended together with all that they started."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import psutil

from truelift.cancelling import can_be_interrupted, raise_if_cancelled
from truelift.errors import TrueliftError
from truelift.jab.runner.warden import Warden

MEGABYTE = 2**20
_RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024
_Result = TypeVar("_Result")
_SECONDS_BETWEEN_LOOKS = 0.2
_LOG_BYTES = 64_000


class Stopped(Exception):
    """The whole job is ending, so this command was not run to its end."""


@dataclass(frozen=True)
class Place:
    """Where a command runs and where its output goes."""

    cwd: Path
    env: Mapping[str, str]
    stdout: Path
    stderr: Path


@dataclass(frozen=True)
class Exit:
    code: int
    seconds: float
    timed_out: bool
    peak_mem_mb: float | None = None


class Supervisor:
    """Knows every process group that is running, so that a timeout, Ctrl-C or a kill leaves none behind."""

    def __init__(self) -> None:
        self._running = Warden(_shell())
        self._stopped = False

    def stop(self) -> None:
        self._stopped = True
        for leader in self._running.leaders():
            end_family(leader)

    def raise_if_stopped(self) -> None:
        if self._stopped:
            raise Stopped

    @contextmanager
    def watch(self, leader: int, seconds: float, *, outlives_block: bool = False) -> Iterator[threading.Event]:
        """End the group of `leader` after `seconds`, or with the block. The event says that time ran out."""
        timed_out = threading.Event()

        def time_out() -> None:
            timed_out.set()
            end_family(leader)

        timer = threading.Timer(seconds, time_out)
        try:
            self._running.add(leader)
            self.raise_if_stopped()
            timer.start()
            yield timed_out
            self.raise_if_stopped()
        except BaseException:
            end_family(leader)
            raise
        finally:
            timer.cancel()
            if not outlives_block:
                _end_group(leader)
            self._running.discard(leader)

    def run(self, words: Sequence[str], place: Place, seconds: float, *, measure: bool = False) -> Exit:
        """Run a command in a new process."""
        if not can_be_interrupted():
            return self._run(words, place, seconds, measure)
        # A signal interrupts the main thread at any instant, also between starting a process and watching it.
        with ThreadPoolExecutor(1) as pool:
            try:
                running = finished(pool.submit(self._run, words, place, seconds, measure))
            except BaseException:
                self.stop()
                raise
        return running.result()

    def _run(self, words: Sequence[str], place: Place, seconds: float, measure: bool) -> Exit:
        started = time.perf_counter()
        with place.stdout.open("wb") as stdout, place.stderr.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    words,
                    cwd=place.cwd,
                    env=place.env,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                stderr.write(f"cannot start {words[0]}: {error.strerror}".encode(errors="replace"))
                return Exit(127, 0.0, timed_out=False)
        gauge: AbstractContextManager[list[int]]
        gauge = _memory_samples(process.pid) if measure else nullcontext([])
        with process, self.watch(process.pid, seconds) as timed_out, gauge as samples:
            exact_peak = _wait(process)
            elapsed = time.perf_counter() - started
        peak = max([exact_peak, *samples]) / MEGABYTE if measure else None
        return Exit(process.returncode, elapsed, timed_out.is_set(), peak)


def finished(work: Future[_Result]) -> Future[_Result]:
    """Wait in short steps: a signal that lands just before a wait begins is not heard until it ends."""
    while not wait([work], _SECONDS_BETWEEN_LOOKS).done:
        raise_if_cancelled()
    raise_if_cancelled()
    return work


def in_shell(command: str) -> list[str]:
    return [_shell(), "-c", command]


def log_tail(path: Path) -> str:
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - _LOG_BYTES))
        return log.read().decode(errors="replace")


@cache
def _shell() -> str:
    shell = shutil.which("bash") or shutil.which("sh") or shutil.which("sh", path=os.defpath)
    if shell is None:
        raise TrueliftError("Stages are shell commands, and neither bash nor sh is on PATH. Install one.")
    return shell


def _wait(process: "subprocess.Popen[bytes]") -> int:
    """Wait, and return the peak memory in bytes as the kernel counted it, or 0 where that says nothing."""
    if sys.platform == "win32":
        process.wait()
        return 0
    import resource

    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # A child's count starts from its parent's, so only a figure above our own is the child's.
    is_its_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return usage.ru_maxrss * _RUSAGE_UNIT if is_its_own else 0


@contextmanager
def _memory_samples(leader: int) -> Iterator[list[int]]:
    """The resident memory of a process and its descendants, sampled ever less often as it runs on."""
    samples: list[int] = []
    ended = threading.Event()

    def sample() -> None:
        while True:
            total = 0
            for process in _family(leader):
                with suppress(psutil.Error):
                    total += process.memory_info().rss
            samples.append(total)
            if ended.wait(min(0.002 * len(samples), 0.25)):
                return

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    try:
        yield samples
    finally:
        ended.set()
        sampler.join()


def _family(leader: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(leader)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def end_family(leader: int) -> None:
    """End a group, and also those of its descendants that moved to a group of their own."""
    family = _family(leader)
    _end_group(leader)
    for process in family:
        with suppress(psutil.Error):
            process.kill()


def _end_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
