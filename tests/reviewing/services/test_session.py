import os
import time
import traceback
from email.utils import formatdate

import pytest

from tests.services.server import Reply
from tests.services.statsig import KEY, Statsig, experiment
from truelift.errors import TrueliftError
from truelift.reviewing.services import session
from truelift.reviewing.services.keys import METABASE, STATSIG
from truelift.reviewing.services.statsig import fetch

EXPERIMENT = "experiments/checkout_v2$"


def failure():
    """The message, once the whole traceback is shown to hold no key."""
    with pytest.raises(TrueliftError) as caught:
        fetch("checkout_v2")
    assert os.environ["STATSIG_CONSOLE_KEY"][-12:] not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize("how", [429, 529, 500, 502, 503, 504, "drop", Reply(200, '{"data": {"id"')])
def test_a_passing_failure_is_tried_again(statsig, how):
    statsig.fail(EXPERIMENT, how, times=3)
    assert fetch("checkout_v2")["experiment"] == experiment()
    times = [request.at for request in statsig.seen(EXPERIMENT)]
    assert len(times) == 4
    assert times[3] - times[2] >= 1.2


@pytest.mark.parametrize(
    ("how", "attempts", "words"),
    [
        (429, 8, "limiting"),
        (503, 5, "503"),
        ("drop", 5, "Cannot reach"),
        ("hang", 2, "did not answer"),
        (400, 1, "400"),
    ],
)
def test_retries_are_bounded(statsig, monkeypatch, how, attempts, words):
    if how == "hang":
        monkeypatch.setattr(session, "TIMEOUT_SECONDS", 0.3)
    statsig.fail(EXPERIMENT, how, times=99)
    assert words in failure()
    assert len(statsig.requests) == attempts


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_out_even_past_a_minute(statsig, as_date):
    header = formatdate(time.time() + 100, usegmt=True) if as_date else "75"
    statsig.fail(EXPERIMENT, Reply(429, "", {"Retry-After": header}))
    fetch("checkout_v2")
    first, second = statsig.seen(EXPERIMENT)
    assert second.at - first.at >= 75


def test_a_wait_of_an_hour_is_left_to_the_user(statsig, clock):
    statsig.fail(EXPERIMENT, Reply(429, "", {"Retry-After": "3600"}))
    assert "3,600 seconds" in failure()
    assert clock.skipped == 0


def test_a_bad_key_is_not_repeated_or_retried(statsig, monkeypatch):
    monkeypatch.setenv("STATSIG_CONSOLE_KEY", "console-not-the-right-one")
    assert "STATSIG_CONSOLE_KEY" in failure()
    assert len(statsig.requests) == 1


def test_a_key_that_a_reply_echoes_is_struck_from_it(statsig):
    statsig.fail(EXPERIMENT, Reply(400, {"message": f"Bad request from {KEY}"}))
    assert "Bad request from ***" in failure()
    statsig.replies["experiment"]["description"] = f"Read it with {KEY}"
    assert KEY not in str(fetch("checkout_v2"))


def test_a_key_with_a_line_break_inside_is_refused_before_it_is_sent(statsig, monkeypatch):
    monkeypatch.setenv("STATSIG_CONSOLE_KEY", f" {KEY}\n")
    assert fetch("checkout_v2")["experiment"]
    monkeypatch.setenv("STATSIG_CONSOLE_KEY", f"x\n{KEY}")
    assert "Copy it again" in failure()


def test_the_key_follows_no_redirect_and_passes_no_proxy_in_the_clear(statsig, monkeypatch):
    with Statsig() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        statsig.fail(EXPERIMENT, Reply(307, "", {"Location": f"{other.url}/console/v1/experiments/checkout_v2"}))
        assert "redirect" in failure()
        assert not other.requests


def test_a_reply_past_the_limit_is_refused(statsig, monkeypatch):
    monkeypatch.setattr(session, "MAX_REPLY_BYTES", 100)
    assert "past the limit" in failure()


@pytest.mark.parametrize("address", ["bi.example.com", "https://bi.example.com/", " https://bi.example.com/api/ "])
def test_an_address_may_be_written_loosely(monkeypatch, address):
    monkeypatch.setenv("METABASE_URL", address)
    assert METABASE.address() == "https://bi.example.com"


@pytest.mark.parametrize(
    "address", ["", "ftp://host", "https://me:secret@host", "https://host:port", "http://[", "a b"]
)
def test_a_bad_address_names_its_variable_and_is_not_repeated(monkeypatch, address):
    monkeypatch.setenv("METABASE_URL", address)
    with pytest.raises(TrueliftError, match=r"^METABASE_URL (?!.*secret)"):
        METABASE.address()


def test_a_missing_key_says_which_to_set():
    with pytest.raises(TrueliftError, match="STATSIG_CONSOLE_KEY is not set"):
        STATSIG.key()
