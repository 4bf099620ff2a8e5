"""A gateway that asks for OAuth in the way of a Trino coordinator, before the real one."""

import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from tests import servers

_TOKEN = "signed-in"


@contextmanager
def oauth_gateway(state):
    """Yields its port."""

    class Gateway(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path == "/token":
                self._answer(200, json.dumps({"token": _TOKEN}).encode())
            elif self.headers.get("Authorization") != f"Bearer {_TOKEN}":
                challenge = f'Bearer x_redirect_server="{front}/sign-in", x_token_server="{front}/token"'
                self._answer(401, b"", {"WWW-Authenticate": challenge})
            else:
                headers = {name: value for name, value in self.headers.items() if name.startswith("X-Trino")}
                headers["X-Trino-User"] = servers.USER
                answer = requests.request(self.command, back + self.path, data=body, headers=headers, timeout=60)
                self._answer(answer.status_code, answer.content.replace(back.encode(), front.encode()))

        do_POST = do_DELETE = do_GET

        def _answer(self, status, body, headers=None):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{state['folder']}/server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        front, back = f"https://127.0.0.1:{server.server_port}", f"http://127.0.0.1:{state['ports']['trino']}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
