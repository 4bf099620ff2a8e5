"""The Claude Code CLI inside claude-agent-sdk, with no settings, login or network of the person who runs it.

As a script, it passes its arguments on: python -m tests.plugin.claude plugin validate --strict plugin
"""

import json
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.plugin.scripted import Model, serving

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugin"
_SDK = find_spec("claude_agent_sdk")
CLI = Path(_SDK.origin).with_name("_bundled") / "claude" if _SDK else None
PATH = f"{Path(sys.executable).parent}:/usr/bin:/bin"
_SWITCHES = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)

needs_claude = pytest.mark.skipif(
    not (CLI and CLI.is_file()), reason="needs the Claude Code CLI: pip install claude-agent-sdk"
)


def environment(home, **more):
    places = {"HOME": home, "CLAUDE_CONFIG_DIR": home / "config", "TMPDIR": home / "temp"}
    for place in places.values():
        place.mkdir(exist_ok=True)
    return {"PATH": PATH, **dict.fromkeys(_SWITCHES, "1"), **{name: str(at) for name, at in places.items()}, **more}


def converse(project, prompt, scripts, *, allow="", answers=None, env=None):
    """Type `prompt` in `project`, and play the scripts to their ends. Returns the model and the CLI's events.

    A tool runs only if the skill pre-approves it or `allow` names it. With `answers`, by the header of each question,
    a user is present, who answers questions and refuses all else.
    """
    model = Model(scripts)
    command = [CLI, "-p", "--plugin-dir", PLUGIN, "--input-format", "stream-json", "--output-format", "stream-json"]
    command += ["--verbose", *(["--allowedTools", allow] if allow else [])]
    if answers is None:
        command += ["--permission-mode", "dontAsk"]
    else:
        command += ["--permission-mode", "default", "--permission-prompt-tool", "stdio"]
    with tempfile.TemporaryDirectory() as home, serving(model) as address:
        settings = {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "scripted-key", "ENABLE_TOOL_SEARCH": "false"}
        settings["CLAUDE_CODE_MCP_STARTUP_WAIT_MS"] = "60000"  # or a busy machine starts without the tools
        variables = environment(Path(home), **settings | (env or {}))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=project, env=variables, **pipes) as cli:
            try:
                events = list(_exchange(cli, prompt, answers))
            except BaseException:
                cli.terminate()
                raise
    for failure in model.failures:
        raise failure
    assert model.finished == set(scripts), events[-1:]
    return model, events


def _exchange(cli, prompt, answers):
    def send(message):
        print(json.dumps(message), file=cli.stdin, flush=True)

    send({"type": "user", "message": {"role": "user", "content": prompt}})
    for event in map(json.loads, cli.stdout):
        yield event
        if event["type"] == "control_request":
            reply = {"subtype": "success", "request_id": event["request_id"]}
            send({"type": "control_response", "response": reply | {"response": _decide(event["request"], answers)}})
        elif event["type"] == "result":
            cli.stdin.close()


def _decide(request, answers):
    if request["tool_name"] != "AskUserQuestion":
        return {"behavior": "deny", "message": "The user said no."}
    given = {question["question"]: answers[question["header"]] for question in request["input"]["questions"]}
    return {"behavior": "allow", "updatedInput": request["input"] | {"answers": given}}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(subprocess.run([CLI, *sys.argv[1:]], env=environment(Path(folder)), check=False).returncode)
