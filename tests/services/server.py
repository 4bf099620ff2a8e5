"""A JSON service on loopback that records its requests, limits their rate, and fails on demand."""

import json
import math
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    raw: bytes
    at: float
    status: int | None = None

    @property
    def body(self):
        return json.loads(self.raw or b"{}")


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


class RefusedError(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


@dataclass
class Fault:
    pattern: str
    how: object
    times: float
    skip: int
    lands: bool


class Server:
    """Use it in a `with`. A subclass gives `routes`, `authorise`, `error` and `environment`."""

    routes = ()
    rate = None  # (requests a second, burst)

    def __init__(self, clock=time):
        self.clock, self.requests, self.faults = clock, [], []
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._debt, self._counted_at = 0, 0

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.service = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def fail(self, pattern, how, *, times=1, skip=0, lands=False):
        """Fail requests whose "METHOD /path" matches, after `skip` of them.

        `how` is a status, a Reply, "drop" or "hang". With `lands`, the request takes effect first.
        """
        self.faults.append(Fault(pattern, how, times, skip, lands))

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, f"{request.method} {request.path}")]

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            fault = self._fault_for(request)
            reply = self._handled(request) if not fault or fault.lands else None
            if fault:
                reply = self.error(fault.how, "Planted failure.") if isinstance(fault.how, int) else fault.how
            request.status = getattr(reply, "status", None)
        if reply == "hang":
            self._closing.wait()
        return reply

    def _fault_for(self, request):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, f"{request.method} {request.path}"):
                fault.skip -= 1
                if fault.skip < 0:
                    fault.times -= 1
                    return fault
        return None

    def _handled(self, request):
        if wait := self._over_the_limit(request.at):
            return Reply(429, self.error(429, "Slow down.").body, {"Retry-After": str(wait)})
        try:
            self.authorise(request)
            for method, pattern, name in self.routes:
                if method == request.method and (found := re.fullmatch(pattern, request.path)):
                    answer = getattr(self, name)(request, *map(unquote, found.groups()))
                    return answer if isinstance(answer, Reply) else Reply(200, answer)
            raise RefusedError(404, "No such endpoint.")
        except RefusedError as refusal:
            return self.error(refusal.status, refusal.message)

    def _over_the_limit(self, now):
        if not self.rate:
            return 0
        a_second, burst = self.rate
        self._debt, self._counted_at = max(0, self._debt - max(now - self._counted_at, 0) * a_second), now
        if self._debt + 1 > burst:
            return math.ceil((self._debt + 1 - burst) / a_second)
        self._debt += 1
        return 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        service, url = self.server.service, urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        query = dict(parse_qsl(url.query))
        reply = service.answer(Request(self.command, url.path, query, headers, raw, service.clock.monotonic()))
        if not isinstance(reply, Reply):
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        kind = "text/plain" if is_text else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(content), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
