"""Trino and PostgreSQL on loopback, for the tests and the benchmarks.

    python -m tests.servers start [--worker]
    python -m tests.servers stop

PostgreSQL comes from the system's packages. Trino is installed from conda-forge with micromamba, once, into
TRUELIFT_TRINO_HOME (default ~/.cache/truelift/trino). What is running is noted in .servers.json.
"""

import argparse
import base64
import hashlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STATE = Path(__file__).parents[1] / ".servers.json"
TRINO_HOME = Path(os.environ.get("TRUELIFT_TRINO_HOME", "~/.cache/truelift/trino")).expanduser()
USER = "analyst"
_START_SECONDS = 400


def running():
    """What `start` noted, or nothing."""
    state = json.loads(STATE.read_text()) if STATE.exists() else {}
    return state if state and Path(state["folder"]).exists() else {}


def start(*, worker):
    stop()
    folder = Path(tempfile.mkdtemp(prefix="truelift-servers-"))
    folder.chmod(0o755)
    ports = dict(zip(("postgres", "trino", "trino_tls", "trino_worker"), _free_ports(4), strict=True))
    state = {"folder": str(folder), "ports": ports, "password": secrets.token_hex(8), "key": secrets.token_hex(32)}
    state["nodes"] = ["coordinator", "worker"] if worker else ["coordinator"]
    STATE.write_text(json.dumps(state))
    _start_postgres(folder / "postgres", state)
    _start_trino(folder, state)


def stop():
    if not (state := running()):
        return
    folder = Path(state["folder"])
    for node in state["nodes"]:
        if (folder / node / "data").exists():
            _launcher("kill", folder / node)
    if (folder / "postgres/data/postmaster.pid").exists():
        _as_postgres("pg_ctl", "-D", folder / "postgres/data", "-m", "immediate", "stop", check=False)
    shutil.rmtree(folder)
    STATE.unlink()


def _free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


def _as_postgres(program, *arguments, check=True):
    """PostgreSQL refuses to run as root, and Debian keeps its programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    found = shutil.which(program) or (debian and debian[-1]) or sys.exit("Install PostgreSQL's server first.")
    user = "postgres" if os.geteuid() == 0 else None
    subprocess.run([found, *arguments], check=check, user=user, cwd="/", stdout=subprocess.DEVNULL)


def _start_postgres(folder, state):
    folder.mkdir()
    (folder / "password").write_text(state["password"])
    if os.geteuid() == 0:
        shutil.chown(folder, "postgres")
    data, login = folder / "data", ["-U", USER, "-A", "scram-sha-256", "--pwfile", folder / "password"]
    _as_postgres("initdb", "-D", data, "-E", "UTF8", "--locale", "C", "--no-sync", *login)
    # A zone far from UTC shows any reliance on the server's own.
    settings = f"-h 127.0.0.1 -p {state['ports']['postgres']} -k '' -c fsync=off -c timezone=Asia/Tokyo"
    _as_postgres("pg_ctl", "-D", data, "-l", folder / "log", "-o", settings, "-w", "start")


def _start_trino(folder, state):
    if not (TRINO_HOME / "opt/trino-server").exists():
        install = ["micromamba", "create", "-y", "-q", "-p", TRINO_HOME, "-c", "conda-forge", "trino-server=434"]
        subprocess.run(install, check=True)
    _write_credentials(folder, state)
    for node in state["nodes"]:
        _configure(folder, node, state)
        _launcher("start", folder / node)
    _wait_for_trino(folder, state)


def _write_credentials(folder, state):
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    salt = secrets.token_bytes(16)
    digest = hashlib.pbkdf2_hmac("sha1", state["password"].encode(), salt, 1000, 64)
    (folder / "passwords").write_text(f"{USER}:1000:{salt.hex()}:{digest.hex()}\n")
    (folder / "jwt.key").write_bytes(base64.b64encode(state["key"].encode()))


def _configure(folder, node, state):
    home, ports = folder / node, state["ports"]
    config = {
        "coordinator": "false",
        "http-server.http.port": ports["trino_worker"],
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{ports['trino']}",
        "plugin.dir": home / "plugin",
        "query.max-memory-per-node": "2GB",
        "internal-communication.shared-secret": state["key"],
    }
    if node == "coordinator":
        config |= {
            "coordinator": "true",
            "http-server.http.port": ports["trino"],
            "node-scheduler.include-coordinator": "true",
            "web-ui.enabled": "false",
            "http-server.https.enabled": "true",
            "http-server.https.port": ports["trino_tls"],
            "http-server.https.keystore.path": folder / "server.pem",
            "http-server.authentication.type": "PASSWORD,JWT",
            "http-server.authentication.jwt.key-file": folder / "jwt.key",
            "http-server.authentication.allow-insecure-over-http": "true",
        }
    properties = {
        "config": config,
        "node": {
            "node.environment": "test",
            "node.id": node,
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
        },
        "password-authenticator": {"password-authenticator.name": "file", "file.password-file": folder / "passwords"},
        "catalog/memory": {"connector.name": "memory"},
        "catalog/tpch": {"connector.name": "tpch"},
        "catalog/hive": {
            "connector.name": "hive",
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": (folder / "hive").as_uri(),
            "hive.security": "allow-all",
            "hive.timestamp-precision": "MICROSECONDS",
            "hive.parquet.time-zone": "UTC",
        },
    }
    for made in (home / "etc/catalog", home / "plugin", home / "data", folder / "hive"):
        made.mkdir(parents=True, exist_ok=True)
    for name, values in properties.items():
        (home / f"etc/{name}.properties").write_text("".join(f"{key}={value}\n" for key, value in values.items()))
    flags = ["-server", "-Xmx3G", "-XX:+UseG1GC", "-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"]
    (home / "etc/jvm.config").write_text("\n".join([*flags, "-Duser.timezone=UTC"]))
    for plugin in ("memory", "tpch", "hive", "password-authenticators"):
        (home / "plugin" / plugin).symlink_to(TRINO_HOME / "opt/trino-server/plugin" / plugin)


def _launcher(command, home):
    path = os.pathsep.join([str(TRINO_HOME / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    launcher = TRINO_HOME / "opt/trino-server/bin/launcher"
    arguments = [launcher, command, "--etc-dir", home / "etc", "--data-dir", home / "data"]
    subprocess.run(arguments, check=True, env=os.environ | {"PATH": path}, stdout=subprocess.DEVNULL)


def _wait_for_trino(folder, state):
    """The server says that it has started some seconds before it can scan a table."""
    import trino

    cursor = trino.dbapi.connect("127.0.0.1", state["ports"]["trino"], USER, max_attempts=1).cursor()
    ready = "SELECT (SELECT count(*) FROM system.runtime.nodes), count(name) FROM tpch.tiny.nation"
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        try:
            if cursor.execute(ready).fetchall()[0][0] == len(state["nodes"]):
                return
        except (trino.exceptions.Error, trino.exceptions.HttpError):
            pass
        time.sleep(1)
    sys.exit(f"Trino did not start. See {folder}/coordinator/data/var/log/server.log.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["start", "stop"])
    parser.add_argument("--worker", action="store_true", help="Add a second Trino node.")
    arguments = parser.parse_args()
    start(worker=arguments.worker) if arguments.command == "start" else stop()
