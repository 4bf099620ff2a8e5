import json
import subprocess
import sys
import threading
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.jab.projects import PATH, eventually, has_ended, project
from tests.mcp_server.client import SERVER, answer, refusal
from truelift.cancelling import cancelled_by
from truelift.files import locked
from truelift.mcp_server.serving import Effect, Server
from truelift.workflows.init import connect_without_spec
from truelift.workflows.init.tables import InitOptions

ENDLESS = "echo $$ > '{0}/new'; mv '{0}/new' '{0}/pid'; exec sleep 120"


def test_the_command_serves_stdio_and_starts_without_the_heavy_libraries(tmp_path):
    project(tmp_path, clean="echo noise; cp {in} {out}")
    arguments = ["-X", "importtime", "-m", "truelift", "mcp"]

    async def exchange():
        started = StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path, env={"PATH": PATH})
        with Path("log").open("w") as log:
            async with Client(stdio_client(started, log)) as client:
                await client.list_tools()
                imported = {line.split()[-1] for line in Path("log").read_text().splitlines()}
                return imported, await client.call_tool("baseline", {"skill": "skill"})

    imported, result = anyio.run(exchange)
    assert "mcp" in imported
    assert imported.isdisjoint({"numpy", "duckdb", "plotly", "scipy", "sqlglot"})
    assert result.structured_content["recovered_planted_truth"]


def test_bad_input_gets_a_message_to_act_on():
    assert "Did you mean 'window'?" in refusal("analyze", source="x.yaml", windw="7d")
    assert "Did you mean 'control'?" in refusal("analyze", source="x.yaml", options={"contrl": "a"})
    assert "x.yaml does not exist" in refusal("analyze", source="x.yaml")
    assert "not a skill folder" in refusal("new_round", skill="nowhere")
    Path("experiment.yaml").touch()
    assert refusal("write_spec", tables=["x.csv"]).endswith("name another file as `out`.")


def test_a_secret_that_a_stage_prints_is_not_returned(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTION_TOKEN", "ntn_do_not_tell")
    monkeypatch.setenv("DATABASE_URL", "postgres://ana:also_do_not_tell@localhost/db")
    project(tmp_path, clean='echo "refused $NOTION_TOKEN at $DATABASE_URL" >&2; exit 3')
    shown = [str(answer("baseline", skill="skill")), refusal("sweep", skill="skill", stone="outliers")]
    assert all("refused [secret]" in text and "do_not_tell" not in text for text in shown)


def test_a_huge_answer_is_cut_and_says_so():
    def everything() -> dict:
        return {"rows": ["a row of some length"] * 100_000, "columns": {f"rs{n}": "number" for n in range(9000)}}

    server = Server("test")
    server.offer(everything, Effect.READS)
    rows, columns = anyio.run(server.call_tool, "everything", {}).structured_content.values()
    assert (len(columns), columns["…"]) == (101, "(8,900 more are left out)")
    assert (len(rows), rows[-1]) == (101, "(99,900 more are left out)")


@pytest.mark.parametrize(("tool", "more"), [("baseline", {}), ("guard", {"data": ["real.csv"]})])
def test_a_cancelled_call_ends_its_stage(tmp_path, tool, more):
    project(tmp_path, clean=ENDLESS.format(tmp_path), files={"real.csv": "x1,y\n1,2\n"})

    async def give_up():
        async with anyio.create_task_group() as group:
            group.start_soon(SERVER.call_tool, tool, {"skill": "skill", **more})
            await anyio.to_thread.run_sync(eventually, (tmp_path / "pid").exists)
            group.cancel_scope.cancel()

    anyio.run(give_up)
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_a_call_that_is_slow_to_cancel_holds_up_no_other():
    started, freed, was_freed = threading.Event(), threading.Event(), []

    def stubborn() -> dict:
        started.set()
        was_freed.append(freed.wait(10))
        return {}

    server = Server("test")
    server.offer(stubborn, Effect.READS)

    async def free_it_later():
        with anyio.CancelScope(shield=True):
            await anyio.sleep(0.1)
            freed.set()

    async def give_up():
        async with anyio.create_task_group() as group:
            group.start_soon(server.call_tool, "stubborn", {})
            await anyio.to_thread.run_sync(started.wait)
            group.start_soon(free_it_later)
            group.cancel_scope.cancel()

    anyio.run(give_up)
    assert was_freed == [True]


def test_a_cancelled_call_stops_waiting_for_a_lock(tmp_path):
    cancel, lock = threading.Event(), tmp_path / "lock"
    with locked(lock, on_wait=print), cancelled_by(cancel), pytest.raises(KeyboardInterrupt):
        locked(lock, on_wait=cancel.set).__enter__()


def test_a_cancelled_call_ends_its_query(tmp_path):
    endless = "SELECT sum(hash(a.range * b.range)) FROM range(10000000) a, range(10000000) b"
    cancel = threading.Event()
    cancel.set()
    with connect_without_spec(InitOptions()) as engine, cancelled_by(cancel), pytest.raises(KeyboardInterrupt):
        engine.run_native("Adding", endless)


@pytest.mark.parametrize("leave", [lambda server: server.stdin.close(), subprocess.Popen.terminate])
def test_a_server_that_is_closed_leaves_no_stage_behind(tmp_path, leave):
    project(tmp_path, clean=ENDLESS.format(tmp_path))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "baseline", "arguments": {"skill": "skill"}}},
    ]
    with subprocess.Popen(["truelift", "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            assert eventually((tmp_path / "pid").exists, 60)
            leave(server)
            assert eventually(lambda: has_ended(int((tmp_path / "pid").read_text())))
            assert eventually(lambda: server.poll() is not None)
        finally:
            server.kill()
