"""Each service, running and named in the environment. Import these into a conftest.py.

The clients' waits pass at once on a clock that the servers share, so a test sees how long they would have been.
"""

import threading
import time

import pytest

from tests.services.metabase import Metabase
from tests.services.notion import Notion
from tests.services.statsig import Statsig
from truelift.reviewing.services import session

__all__ = ["clock", "metabase", "notion", "statsig"]


class Clock:
    perf_counter, time = staticmethod(time.perf_counter), staticmethod(time.time)

    def __init__(self):
        self.skipped, self._lock = 0.0, threading.Lock()

    def monotonic(self):
        return time.monotonic() + self.skipped

    def sleep(self, seconds):
        with self._lock:
            self.skipped += seconds


@pytest.fixture
def clock(monkeypatch):
    session.pace_of.cache_clear()
    monkeypatch.setattr(session, "time", Clock())
    yield session.time
    session.pace_of.cache_clear()


def _running(server, monkeypatch):
    with server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def notion(clock, monkeypatch):
    yield from _running(Notion(clock=clock), monkeypatch)


@pytest.fixture
def statsig(clock, monkeypatch):
    yield from _running(Statsig(clock=clock), monkeypatch)


@pytest.fixture
def metabase(clock, monkeypatch):
    yield from _running(Metabase(clock=clock), monkeypatch)
