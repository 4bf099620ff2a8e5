import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.jab.projects import PATH, eventually, project
from tests.mcp_server.client import SERVER, answer, refusal
from truelift.mcp_server.serving import Effect, Server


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


def test_a_secret_that_a_stage_prints_is_not_returned(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTION_TOKEN", "ntn_do_not_tell")
    project(tmp_path, clean='echo "refused $NOTION_TOKEN" >&2; exit 3')
    shown = [str(answer("baseline", skill="skill")), refusal("sweep", skill="skill", stone="outliers")]
    assert all("refused [secret]" in text and "ntn_do_not_tell" not in text for text in shown)


def test_a_huge_answer_is_cut_and_says_so():
    def everything() -> dict:
        return {"rows": ["a row of some length"] * 100_000}

    server = Server("test")
    server.offer(everything, Effect.READS)
    rows = anyio.run(server.call_tool, "everything", {}).structured_content["rows"]
    assert (len(rows), rows[-1]) == (101, "(99,900 more are left out)")


def test_a_cancelled_call_stops_running_the_pipeline(tmp_path):
    skill = project(tmp_path, clean=f"echo >> '{tmp_path}/runs'; sleep 0.2; cp {{in}} {{out}}")

    async def give_up():
        async with anyio.create_task_group() as group:
            group.start_soon(SERVER.call_tool, "crash_test", {"pipeline": "pipeline.yaml", "skill": "skill"})
            await anyio.to_thread.run_sync(eventually, (tmp_path / "runs").exists)
            group.cancel_scope.cancel()

    anyio.run(give_up)
    with skill.lock():  # which the abandoned work holds until it ends
        assert len((tmp_path / "runs").read_text()) < 16
        assert not skill.crash_test_file.exists()
