"""Signing in, and stopping: one clear message, nothing left running, and no secret shown."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import jwt
import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

import truelift
from tests import messy, servers, warehouses
from tests.warehouse.oauth import oauth_gateway
from truelift import TrueliftError

SECRET = "s3cr@t/?#pw"
ONE_TABLE = messy.CHANGES["whales"] | {"metrics": {"bought": {"value": "bought"}}}
SLOW = {
    "postgres": "SELECT people.* FROM people, pg_sleep(300) AS {mark}",
    "trino": "SELECT people.* FROM people, (SELECT max(comment) AS c FROM tpch.sf1000.lineitem) AS {mark} WHERE c > ''",
}
RUNNING = {
    "postgres": "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%{mark}%GROUP BY%'",
    "trino": "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING' AND query LIKE '%{mark}%GROUP BY%'",
}


@pytest.fixture
def spec(shop):
    return messy.write_spec(shop, ONE_TABLE)


@pytest.fixture
def over_tls(address_of):
    """Trino's address at its TLS port, given what stands before the host and after the schema."""
    state, path = warehouses.server_state(), urlsplit(address_of("trino")).path
    place = f"127.0.0.1:{state['ports']['trino_tls']}{path}?verify={state['folder']}/ca.pem"
    return lambda login="", options="": f"trino://{login}{place}{options}"


def units(spec, address):
    return sum(truelift.analyze(spec, warehouse=address).arms.values())


def test_trino_takes_a_password_or_a_token(spec, over_tls, monkeypatch):
    state = warehouses.server_state()
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", requests.certs.where())  # which must not overrule `verify`
    token = jwt.encode({"sub": servers.USER}, state["key"], "HS256")
    assert units(spec, over_tls(f"{servers.USER}:{state['password']}@")) == messy.UNITS
    with monkeypatch.context() as patch:
        patch.setenv("TRINO_PASSWORD", state["password"])
        assert units(spec, over_tls(f"{servers.USER}@")) == messy.UNITS
    monkeypatch.setenv("TRINO_JWT", token)
    assert units(spec, over_tls()) == messy.UNITS


def test_trino_checks_the_certificate_and_sends_no_secret_in_the_clear(spec, over_tls, address_of, monkeypatch):
    monkeypatch.setenv("TRINO_PASSWORD", SECRET)
    with pytest.raises(TrueliftError, match="CERTIFICATE_VERIFY_FAILED"):
        units(spec, over_tls().partition("?")[0])
    with pytest.raises(TrueliftError, match="only over TLS"):
        units(spec, address_of("trino") + "?tls=false")
    assert units(spec, address_of("trino") + "?auth=none") == messy.UNITS


def test_trino_signs_in_through_the_browser(spec, over_tls, monkeypatch, capsys):
    """A scripted gateway asks for OAuth as a coordinator does, and passes the signed-in requests on."""
    state, opened = warehouses.server_state(), []
    monkeypatch.setattr("webbrowser.open_new", opened.append)
    monkeypatch.setattr("trino.auth._OAuth2KeyRingTokenCache.is_keyring_available", lambda _: False)
    with oauth_gateway(state) as port:
        address = over_tls(options="&auth=oauth").replace(str(state["ports"]["trino_tls"]), str(port), 1)
        assert units(spec, address) == messy.UNITS
    printed = capsys.readouterr()
    assert opened == [f"https://127.0.0.1:{port}/sign-in"]
    assert (printed.out, opened[0] in printed.err) == ("", True)


def test_snowflake_takes_a_named_connection_or_a_key(spec, address_of, snowflake_login, tmp_path, monkeypatch):
    address, key = address_of("snowflake"), tmp_path / "key.p8"
    login = {name: snowflake_login[name] for name in ("account", "user", "password", "host", "port", "protocol")}
    login |= {"database": urlsplit(address).path.split("/")[1], "schema": "PUBLIC"}
    lines = [f"{name} = {json.dumps(value)}" for name, value in login.items()]
    (tmp_path / "connections.toml").write_text("\n".join(["[review]", *lines]))
    (tmp_path / "connections.toml").chmod(0o600)
    named = analyze(spec, "snowflake://?connection=review", tmp_path / "out", SNOWFLAKE_HOME=str(tmp_path))
    assert named.wait() == 0

    locked = serialization.BestAvailableEncryption(SECRET.encode())
    pair = rsa.generate_private_key(65537, 2048)
    key.write_bytes(pair.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked))
    with_key = address.replace(f":{snowflake_login['password']}@", "@") + f"&private_key_file={key}"
    with pytest.raises(TrueliftError, match=r"(?i)encrypted"):
        units(spec, with_key)
    monkeypatch.setenv("SNOWFLAKE_PRIVATE_KEY_PASSPHRASE", SECRET)
    assert units(spec, with_key) == messy.UNITS


def test_snowflake_is_asked_for_browser_sign_in_and_prints_on_stderr(spec, address_of, monkeypatch, capsys):
    import snowflake.connector

    connect, asked = snowflake.connector.connect, []

    def with_a_person(**arguments):
        asked.append(arguments.pop("authenticator"))
        print("Going to open a browser")
        return connect(**arguments)

    address = address_of("snowflake")
    monkeypatch.setattr(snowflake.connector, "connect", with_a_person)
    assert units(spec, address + "&authenticator=externalbrowser") == messy.UNITS
    assert (asked, "open a browser" in capsys.readouterr().err) == (["externalbrowser"], True)


@pytest.mark.parametrize(
    ("address", "is_sent"),
    [("ana@acme/shop", True), ("?connection=review", False), ("ana@acme/shop?host=proxy.invalid&protocol=http", False)],
)
def test_snowflakes_password_goes_only_where_it_belongs(address, is_sent, spec, monkeypatch):
    def refuse(**arguments):
        raise ValueError(f"sent: {'password' in arguments}")

    monkeypatch.setenv("SNOWFLAKE_PASSWORD", SECRET)
    monkeypatch.setattr("snowflake.connector.connect", refuse)
    with pytest.raises(TrueliftError, match=f"sent: {is_sent}"):
        units(spec, f"snowflake://{address}")


def test_a_typed_password_reaches_no_output(shop, address_of, tmp_path):
    spec = messy.write_spec(shop, ONE_TABLE | {"warehouse": address_of("postgres")})
    results = truelift.analyze(spec, out=tmp_path)
    texts = [path.read_text() for path in tmp_path.iterdir()] + [results._repr_html_(), results.to_json()]
    assert len(texts) == 5
    assert not any(warehouses.server_state()["password"] in text for text in texts)


@pytest.mark.parametrize("engine", ["postgres", "trino"])
def test_a_refused_login_is_one_message_without_the_password(engine, spec, address_of, over_tls):
    wrong = {
        "postgres": address_of("postgres").replace(warehouses.server_state()["password"], SECRET),
        "trino": over_tls(f"{servers.USER}:{SECRET}@"),
    }
    with pytest.raises(TrueliftError, match=r"authentication failed|login was refused") as caught:
        units(spec, wrong[engine])
    assert "s3cr" not in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://ana:{secret}@127.0.0.1:{port}/shop",
        "postgresql://ana@127.0.0.1:{port}/shop?password=s3cr",
        "trino://ana:{secret}@127.0.0.1:{port}/hive/shop",
        "trino://ana@127.0.0.1:{port}/hive/shop?access_token=s3cr",
        "snowflake://ana:{secret}@acme/shop/public?host=127.0.0.1&port={port}&protocol=http",
        "mysql://ana:{secret}@127.0.0.1:{port}/shop",
        "trino://ana:{secret}@127.0.0.1:port/shop",
    ],
)
def test_no_server_is_one_message_without_the_password(address, spec):
    with socket.socket() as unanswered, pytest.raises(TrueliftError) as caught:
        unanswered.bind(("127.0.0.1", 0))
        units(spec, address.format(secret=SECRET, port=unanswered.getsockname()[1]))
    assert "s3cr" not in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("scheme", "module"), [("trino", "trino"), ("postgres", "psycopg"), ("snowflake", "snowflake")]
)
def test_a_missing_driver_gives_the_install_command(scheme, module, spec, monkeypatch):
    for name in {module, *(name for name in sys.modules if name.startswith(f"{module}."))}:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, f"truelift.warehouse.remote.{scheme}", raising=False)
    with pytest.raises(TrueliftError, match=rf"pip install '.*\[{scheme}\]'"):
        units(spec, f"{scheme}://ana@127.0.0.1:1/shop")


def analyze(spec, address, out, *flags, **environment):
    command = [sys.executable, "-m", "truelift", "analyze", spec, "--warehouse", address, "--out", out, "--no-report"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, *flags], env=os.environ | environment, preexec_fn=_hear_ctrl_c, **pipes)


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell turns it off for a job in the background


class SlowRun:
    """`truelift analyze` in the middle of a query that would take minutes."""

    def __init__(self, engine, address, folder, *flags):
        self._engine, self._mark = engine, f"slow_{os.urandom(4).hex()}"
        (folder / "slow.sql").write_text(SLOW[engine].format(mark=self._mark))
        spec = messy.write_spec(folder, ONE_TABLE | {"exposures": {"sql": "slow.sql", "variant": "variant"}})
        self.earlier = folder / "results.json"
        self.earlier.write_text("earlier")
        self.process = analyze(spec, address, folder, *flags)
        assert eventually(self.on_the_server)

    def on_the_server(self):
        sql = RUNNING[self._engine].format(mark=self._mark) + " AND query NOT LIKE '%LIKE%'"
        if self._engine == "trino":
            return warehouses.trino(sql)
        with warehouses.postgres() as connection:
            return connection.execute(sql.encode()).fetchall()

    def ended(self):
        """Its exit code and what it said."""
        said = self.process.communicate(timeout=60)[1]
        assert eventually(lambda: not self.on_the_server())
        assert (self.earlier.read_text(), "Traceback" in said) == ("earlier", False)
        return self.process.returncode, said


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return holds


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("engine", SLOW)
def test_an_interrupt_cancels_the_query(engine, how, address_of, tmp_path):
    run = SlowRun(engine, address_of(engine), tmp_path)
    run.process.send_signal(how)
    assert run.ended()[0] == 128 + how


@pytest.mark.parametrize("engine", SLOW)
def test_a_timeout_cancels_the_query_and_progress_is_shown(engine, address_of, tmp_path):
    code, said = SlowRun(engine, address_of(engine), tmp_path, "--timeout", "4s").ended()
    assert code == 2
    assert re.search(r"Counting the rows of .*slow.sql \(\d s.*\)\.\.\.", said)
    assert "longer than the timeout of 4s" in said.splitlines()[-1]


def test_a_lost_connection_is_one_message(address_of, tmp_path):
    run = SlowRun("postgres", address_of("postgres"), tmp_path)
    with warehouses.postgres() as connection:
        connection.execute("SELECT pg_terminate_backend(%s)", run.on_the_server()[0])
    code, said = run.ended()
    assert (code, "terminating connection" in said.splitlines()[-1]) == (2, True)
