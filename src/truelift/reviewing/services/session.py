"""One way to call a service: its rate limit, bounded retries and timeouts, and errors that hold no key."""

import json
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any, TypeVar

import httpx

from truelift import wording
from truelift.errors import TrueliftError
from truelift.reviewing.services.keys import Service, without_keys

TIMEOUT_SECONDS = 30.0
MAX_REPLY_BYTES = 20_000_000
MAX_WAIT_SECONDS = 180  # for one request, over all its attempts
# A rate limit says nothing of the service's health, whereas each timeout has already cost its full length.
MAX_ATTEMPTS = {"limited": 8, "unwell": 5, "silent": 2}
WORKERS = 4
_FIRST_WAIT_SECONDS = 0.4
_LONGEST_BACKOFF_SECONDS = 15
_LONGEST_DETAIL = 300

Made = TypeVar("Made")


class ServiceError(TrueliftError):
    """`trouble` is a key of MAX_ATTEMPTS when trying again may help."""

    def __init__(
        self, message: str, *, status: int = 0, trouble: str = "", retry_after: float = 0, reply: Any = None
    ) -> None:
        super().__init__(without_keys(message))
        self.status, self.trouble, self.retry_after, self.reply = status, trouble, retry_after, reply

    @property
    def may_have_landed(self) -> bool:
        return self.trouble in ("unwell", "silent")

    @property
    def is_refusal(self) -> bool:
        """The service understood, and says no to this one thing."""
        return self.status in (400, 403, 404, 405)


class Session(httpx.Client):
    """A client for one service. `send` returns a reply that is JSON and a success, or raises ServiceError."""

    def __init__(self, service: Service, headers: dict[str, str] | None = None) -> None:
        self.service, self.address = service, service.address()
        super().__init__(
            base_url=self.address + service.api_path,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            trust_env=self.address.startswith("https:"),  # without TLS, a proxy would read the key
        )
        self._pace = pace_of(service, self.address)

    def send(self, request: httpx.Request, **_: Any) -> httpx.Response:
        patience = _Patience()
        while True:
            self._pace.wait_for_turn()
            try:
                return self._attempt(request)
            except ServiceError as error:
                if request.method == "POST" and error.may_have_landed:
                    raise  # only `create_once` can tell whether to send it again
                wait = patience.wait_after(error)
                (self._pace.hold if error.trouble == "limited" else time.sleep)(wait)

    def _attempt(self, request: httpx.Request) -> httpx.Response:
        name, advice = self.service.name, f"Check the network and {self.service.address_variable}, and try again."
        try:
            with closing(super().send(request, stream=True, follow_redirects=False)) as response:
                text = self._body(response)
        except httpx.TimeoutException:
            failure = ServiceError(f"{name} did not answer within {TIMEOUT_SECONDS:g} s. {advice}", trouble="silent")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = _one_line(str(error)) or type(error).__name__
            failure = ServiceError(f"Cannot reach {name} at {self.address} ({cause}). {advice}", trouble="unwell")
        else:
            return self._checked(request, response, text)
        raise failure  # out here it has no context, which would hold the request and its key

    def _body(self, response: httpx.Response) -> str:
        body, deadline = bytearray(), time.perf_counter() + TIMEOUT_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            if time.perf_counter() > deadline:
                raise httpx.ReadTimeout("The reply trickles.")
            if len(body) > MAX_REPLY_BYTES:
                raise ServiceError(
                    f"A reply from {self.service.name} is past the limit of {MAX_REPLY_BYTES:,} bytes. "
                    f"Check {self.service.address_variable}."
                )
        return body.decode(errors="replace")

    def _checked(self, request: httpx.Request, response: httpx.Response, text: str) -> httpx.Response:
        if not response.is_success:
            raise self._error(response, without_keys(text, shortest=1))
        text = without_keys(text) or "{}"
        if not isinstance(_parsed(text), dict | list):
            advice = f"Check that {self.service.address_variable} is its API, with no sign-in page in front."
            raise ServiceError(f"The reply from {self.service.name} is not JSON. {advice}", trouble="unwell")
        return httpx.Response(response.status_code, text=text, request=request)

    def _error(self, response: httpx.Response, text: str) -> ServiceError:
        service, status, reply = self.service, response.status_code, _parsed(text)
        retry_after, trouble = _retry_after(response), ""
        if status == 401:  # its body may echo the key, whole or in part
            message = f"{service.name} refused the key. Set {service.key_variable} to {service.key_advice}."
        elif 300 <= status < 400:
            message = (
                f"{service.name} answered with a redirect, which is never followed with a key. "
                f"Set {service.address_variable} to the final address."
            )
        elif status in (429, 529):
            when = f"in {wording.plural(retry_after, 'second')}" if retry_after else "later"
            message, trouble = f"{service.name} is limiting requests ({status}). Try again {when}.", "limited"
        elif status >= 500 or status in (408, 409):
            message, trouble = f"{service.name} failed ({status}{_detail(reply, text)}). Try again later.", "unwell"
        else:
            message = f"{service.name} refused the request ({status}{_detail(reply, text)})."
        return ServiceError(message, status=status, trouble=trouble, retry_after=retry_after, reply=reply)


def create_once(create: Callable[[], Made], find: Callable[[], Made | None]) -> Made:
    """No service takes an idempotency key, so after a failure that may have landed, look before sending again."""
    patience = _Patience()
    while True:
        try:
            return create()
        except ServiceError as error:
            if not error.may_have_landed:
                raise
            time.sleep(patience.wait_after(error))
        if (made := find()) is not None:
            return made


class _Patience:
    """The retry policy, for one request."""

    def __init__(self) -> None:
        self._failures = dict.fromkeys(MAX_ATTEMPTS, 0)
        self._waited = 0.0

    def wait_after(self, error: ServiceError) -> float:
        """Seconds until the next attempt. Raises `error` when there should be none."""
        if not error.trouble:
            raise error
        backoff = min(_FIRST_WAIT_SECONDS * 2 ** self._failures[error.trouble], _LONGEST_BACKOFF_SECONDS)
        wait = max(error.retry_after, backoff * random.uniform(0.75, 1.25))
        self._failures[error.trouble] += 1
        self._waited += wait
        if self._failures[error.trouble] >= MAX_ATTEMPTS[error.trouble] or self._waited > MAX_WAIT_SECONDS:
            raise error
        return wait


class _Pace:
    """A token bucket that every thread draws from."""

    def __init__(self, service: Service) -> None:
        self._interval = 1 / service.requests_a_second
        self._credit = (service.burst - 1) * self._interval
        self._next_turn = float("-inf")
        self._lock = threading.Lock()

    def wait_for_turn(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                wait = self._next_turn - now
                if wait <= 0:
                    self._next_turn = max(self._next_turn, now - self._credit) + self._interval
                    return
            time.sleep(wait)

    def hold(self, seconds: float) -> None:
        """Stop all threads, and let none burst afterwards."""
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)


@cache
def pace_of(service: Service, _address: str) -> _Pace:
    """Reading and posting count against one limit."""
    return _Pace(service)


def _retry_after(response: httpx.Response) -> float:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        moment = parsedate_tz(header)
        return max(0.0, mktime_tz(moment) - time.time() if moment else float(header))
    return 0


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _detail(reply: Any, text: str) -> str:
    if isinstance(reply, dict):
        text = str(reply.get("message") or reply.get("errors") or reply.get("error") or "")
    return f": {_one_line(text)}" if text.strip() and not text.lstrip().startswith("<") else ""


def _one_line(text: str) -> str:
    return " ".join(without_keys(text, shortest=1).split())[:_LONGEST_DETAIL].rstrip(".")
