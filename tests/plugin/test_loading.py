"""The plugin installs, and Claude Code finds all of it."""

import shutil
import subprocess

import pytest

from tests.plugin.claude import CLI, PLUGIN, ROOT, converse, environment, needs_claude
from tests.plugin.pages import AGENTS, SKILLS, TOOLS
from tests.plugin.scripted import ENGINE, MAIN, call

pytestmark = needs_claude


def test_it_installs_from_this_repository_as_a_marketplace(tmp_path):
    def claude(*arguments):
        return subprocess.check_output([CLI, "plugin", *arguments], cwd=ROOT, env=environment(tmp_path), text=True)

    claude("marketplace", "add", "./")
    claude("install", "truelift@truelift")
    details = claude("details", "truelift")
    assert [name for name in (*SKILLS, *AGENTS) if name not in details] == []


def test_every_skill_agent_and_tool_loads(tmp_path):
    def main():
        for name in SKILLS:
            assert not (yield call("Skill", skill=f"truelift:{name}", args=f"words for {name}")).is_error

    model, events = converse(tmp_path, "Load them all.", {MAIN: main}, allow="Skill")
    start = next(event for event in events if event.get("subtype") == "init")
    assert {f"truelift:{name}" for name in SKILLS} <= set(start["slash_commands"])
    assert {f"truelift:{name}" for name in AGENTS} <= set(start["agents"])
    assert {ENGINE + name for name in TOOLS} <= model.tools(MAIN)
    for name, skill in SKILLS.items():
        assert skill.body.split("\n")[1] in model.saw(MAIN)
        assert f"words for {name}\\n\\n## Critical rules" in model.saw(MAIN)
    assert str(PLUGIN / "skills/build/forms.md") in model.saw(MAIN)


@pytest.mark.skipif(bool(shutil.which("truelift", path="/usr/bin:/bin")), reason="truelift is installed for everyone")
def test_without_the_engine_it_says_how_to_install_it_and_harms_nothing(tmp_path):
    (tmp_path / "notes.txt").write_text("plain words")

    def main():
        for result in (yield [call("Read", file_path=str(tmp_path / "notes.txt")), call("Bash", command="cat *.txt")]):
            assert "plain words" in result.text

    model, _ = converse(tmp_path, "/truelift:report", {MAIN: main}, allow="Bash", env={"PATH": "/usr/bin:/bin"})
    assert "The truelift engine is not on the PATH" in model.saw(MAIN)
