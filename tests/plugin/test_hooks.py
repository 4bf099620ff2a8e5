"""The hooks, started as Claude Code starts them."""

import json
import shutil
import subprocess

import pytest

from tests.jab.projects import lay, project
from tests.plugin.claude import PATH, PLUGIN
from tests.plugin.scripted import ENGINE
from truelift.jab.folder.status import accept
from truelift.jab.workbench.session import Effort, establish_baseline

SKILL = ".claude/skills/fit"
STONES = f"{SKILL}/history/round-001/private/stones.json"


def hook(script, folder, event, path=PATH):
    return subprocess.run(
        [shutil.which("sh"), PLUGIN / "hooks" / script],
        input=event if isinstance(event, str) else json.dumps(event, separators=(",", ":")),
        env={"PATH": path, "CLAUDE_PROJECT_DIR": str(folder), "HOME": str(folder.parent)},
        capture_output=True,
        text=True,
        check=False,
    )


def tool_call(folder, agent, tool, arguments):
    event = {"cwd": str(folder), "transcript_path": str(folder / "sessions/now.jsonl")}
    return event | {"tool_name": tool, "tool_input": arguments} | ({"agent_type": agent} if agent else {})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    in_skill = ("SKILL.md", "tree.json", "antibodies.json", "checks/ranges.py", "sim/spec.yaml", "history/state.json")
    files = [STONES, *(f"{SKILL}/{name}" for name in in_skill), "work/deep/skill/history/state.json", ".git/config"]
    files += ["src/fit.py", "src/.gitignore", "src/history/notes.md", "links/a.txt", "sessions/other.jsonl", "../out"]
    root = lay(home / "my project", dict.fromkeys(files, "text"))
    (root / "links/file").symlink_to(root / STONES)
    (root / "links/folder").symlink_to(root / SKILL / "history/round-001")
    (root / "links/source").symlink_to(root / "src")
    (root / "src/again").symlink_to(root / "src")
    (root / SKILL / "checks/linked.py").symlink_to(root / STONES)
    return root


@pytest.fixture
def without_python(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cat").symlink_to(shutil.which("cat"))
    return str(tmp_path / "bin")


@pytest.mark.parametrize(
    ("agent", "tool", "arguments"),
    [
        ("analyst", "Read", {"file_path": f"{SKILL}/SKILL.md"}),
        ("analyst", "Read", {"file_path": f"{SKILL}/checks/ranges.py"}),
        ("analyst", f"{ENGINE}run_blind", {"skill": SKILL}),
        ("planner", "Read", {"file_path": "links/source/history/notes.md"}),
        ("planner", "Grep", {"pattern": "../x\\b", "path": "src", "glob": "*.{py,R}"}),
        ("planner", "Glob", {"pattern": "**/*.py", "path": "src"}),
        ("judge", f"{ENGINE}read_lineup", {"skill": SKILL}),
        ("data-engineer", f"{ENGINE}read_slice", {"reviewer": "data_engineer"}),
    ],
)
def test_a_guarded_agent_can_do_its_work(folder, agent, tool, arguments):
    ended = hook("blind.sh", folder, tool_call(folder, f"truelift:{agent}", tool, arguments))
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "reason"),
    [
        ("analyst", "Read", {"file_path": STONES}, "closed"),
        ("analyst", "Read", {"file_path": f" {STONES} "}, "closed"),
        ("analyst", "Read", {"file_path": f"{SKILL}/antibodies.json"}, "closed"),
        ("analyst", "Read", {"file_path": f"{SKILL}/checks/../sim/spec.yaml"}, "closed"),
        ("analyst", "Read", {"file_path": f"{SKILL}/checks/linked.py"}, "closed"),
        ("analyst", "Read", {"file_path": "links/file"}, "closed"),
        ("analyst", "Read", {"file_path": "links/folder/private/stones.json"}, "closed"),
        ("analyst", "Read", {"file_path": "links/folder/../state.json"}, "closed"),
        ("analyst", "Read", {"file_path": "links/source/../file"}, "closed"),
        ("analyst", "Read", {"file_path": f"~/my project/{STONES}"}, "closed"),
        ("analyst", "Read", {"file_path": "../out"}, "closed"),
        ("analyst", "Read", {"file_path": ".git/config"}, "closed"),
        ("analyst", "Read", {"file_path": "sessions/other.jsonl"}, "closed"),
        ("analyst", "Read", {"file_path": "src/absent.py"}, "does not exist"),
        ("analyst", "Grep", {"pattern": "x"}, "src/"),
        ("analyst", "Grep", {"pattern": "x", "path": ".."}, "closed"),
        ("analyst", "Grep", {"pattern": "x", "path": "work"}, "closed"),
        ("analyst", "Grep", {"pattern": "x", "path": "links"}, "closed"),
        ("analyst", "Grep", {"pattern": "x", "path": SKILL}, "closed"),
        ("analyst", "Grep", {"pattern": "x", "path": "src", "glob": "*.py ../**"}, "below"),
        ("analyst", "Glob", {"pattern": "../**", "path": "src"}, "below"),
        ("analyst", "Glob", {"pattern": "/**/stones.json", "path": "src"}, "below"),
        ("analyst", "Glob", {"pattern": "{*.py,~/**}", "path": "src"}, "below"),
        ("analyst", "Bash", {"command": "ls"}, "closed"),
        ("analyst", "Agent", {"prompt": "look"}, "closed"),
        ("analyst", f"{ENGINE}show_round", {"skill": SKILL}, "closed"),
        ("analyst", "mcp__files__read", {"path": "src/fit.py"}, "closed"),
        ("analyst", "Read", {}, "did not allow"),
        ("planner", "Read", {"file_path": f"{SKILL}/tree.json"}, "closed"),
        ("planner", "Read", {"file_path": f"{SKILL}/SKILL.md"}, "closed"),
        ("planner", f"{ENGINE}read_lineup", {"skill": SKILL}, "closed"),
        ("judge", "Read", {"file_path": "src/fit.py"}, "closed"),
        ("statistician", f"{ENGINE}read_slice", {"reviewer": "business_analyst"}, "own slice"),
        ("business-analyst", f"{ENGINE}post_review", {}, "closed"),
    ],
)
def test_all_else_is_refused(folder, agent, tool, arguments, reason):
    ended = hook("blind.sh", folder, tool_call(folder, f"truelift:{agent}", tool, arguments))
    assert ended.returncode == 2
    assert reason in ended.stderr


def test_the_guard_fails_closed(folder, without_python):
    event = tool_call(folder, "truelift:analyst", "Read", {"file_path": "src/fit.py"})
    assert hook("blind.sh", folder, event).returncode == 0
    assert hook("blind.sh", folder, event, without_python).returncode == 2
    assert hook("blind.sh", folder, json.dumps(event)[:-1]).returncode == 2


@pytest.mark.parametrize("agent", [None, "general-purpose", "analyst", "other:analyst", "truelift:explainer"])
def test_no_one_else_is_guarded_or_waits_for_python(folder, without_python, agent):
    arguments = {"file_path": STONES, "content": '{"agent_type":"truelift:analyst"}'}
    ended = hook("blind.sh", folder, tool_call(folder, agent, "Write", arguments), without_python)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


def warning(folder, command, path=PATH):
    ended = hook("unjabbed.sh", folder, tool_call(folder, None, "Bash", {"command": command}), path)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert "permissionDecision" not in ended.stdout
    return ended.stdout and json.loads(ended.stdout)["hookSpecificOutput"]["additionalContext"]


def test_the_warning_follows_the_pipelines_state(tmp_path):
    skill, running = project(tmp_path), "cd . && awk -F, -f './fit.awk' real.csv > out.json"
    lay(tmp_path, {".claude/skills/damaged/history/state.json": "{"})
    assert "is not jabbed (no baseline" in warning(tmp_path, running)

    establish_baseline(skill, Effort(), sizes=[1], target_n=None, ram_mb=None)
    for stone in skill.spec.stone_names:
        accept(skill, stone, "known")
    assert warning(tmp_path, running) == ""

    with (tmp_path / "fit.awk").open("a") as script:
        script.write("# edited\n")
    assert "changed since" in warning(tmp_path, "truelift jab run --pipeline=pipeline.yaml --data real.csv --out o")


@pytest.mark.parametrize(
    "command", ["ls -l", "cat fit.awk | wc", "git add fit.awk", "truelift jab crash-test pipeline.yaml", "echo 'a"]
)
def test_a_command_that_runs_no_pipeline_gets_no_warning(tmp_path, command):
    project(tmp_path)
    assert warning(tmp_path, command) == ""


def test_a_namesake_of_a_script_is_left_alone(tmp_path):
    project(tmp_path, files={"other/fit.awk": ""})
    assert warning(tmp_path, "awk -f other/fit.awk") == ""
    assert warning(tmp_path, "uv run ruff check fit.awk") == ""
    assert "not jabbed" in warning(tmp_path, "uv run awk -f other/../fit.awk")


def test_a_command_that_names_no_file_does_not_wait_for_python(tmp_path, without_python):
    project(tmp_path)
    stand_in = lay(tmp_path / "bin", {"python3": "#!/bin/sh\necho started"}) / "python3"
    stand_in.chmod(0o755)
    for command, printed in (("git status && make", ""), ("awk -f fit.awk", "started\n")):
        event = tool_call(tmp_path, None, "Bash", {"command": command})
        assert hook("unjabbed.sh", tmp_path, event, without_python).stdout == printed


def test_without_the_engine_only_its_commands_say_so(tmp_path, without_python):
    project(tmp_path)
    assert warning(tmp_path, "awk -f fit.awk", without_python) == ""
    assert hook("engine.sh", tmp_path, {"prompt": "Fix the tests"}, without_python).stdout == ""
    assert hook("engine.sh", tmp_path, {"prompt": "/truelift:analyze"}).stdout == ""
    told = json.loads(hook("engine.sh", tmp_path, {"prompt": "/truelift:analyze"}, without_python).stdout)
    assert "uv tool install ." in told["systemMessage"]
