"""What the validator lets through: a name in a skill or an agent that stands for nothing."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.grammar import require_mention
from tests.plugin.claude import PLUGIN, ROOT
from tests.plugin.pages import AGENTS, SKILLS, TOOLS
from tests.plugin.scripted import ENGINE
from truelift import __version__
from truelift.claims.strict.rules import RULES
from truelift.jab.pipeline import Pipeline
from truelift.jab.spec import read_spec

NEVER_PRE_APPROVED = {"post_review", "prove_antibody", "accept_risk", "guard"}
GUARDED = runpy.run_path(str(PLUGIN / "hooks/blind.py"))["TOOLS"]


PAGES = SKILLS | AGENTS


@pytest.fixture(scope="module")
def engine_words():
    return {word for file in (ROOT / "src").rglob("*.py") for word in re.findall(r"\w+", file.read_text())}


@pytest.mark.parametrize("name", PAGES)
def test_every_tool_command_and_flag_exists(name, engine_words):
    page = PAGES[name]
    assert page.head["name"] == name
    assert page.engine_tools <= TOOLS
    others = {tool for tool in page.tools if not tool.startswith(ENGINE)}
    assert others <= ({"Read", "Grep", "Glob"} if name in AGENTS else {f"Skill(truelift:{skill})" for skill in SKILLS})
    assert set(re.findall(r"(?i)\bcall\s+`(\w+)`", page.body)) <= page.engine_tools | NEVER_PRE_APPROVED
    assert set(re.findall(r"/truelift:([\w-]+)", page.body + page.head["description"])) <= SKILLS.keys()
    assert set(re.findall(r"truelift:([\w-]+)", page.body)) <= PAGES.keys()
    for code in page.code:
        if code.startswith("truelift "):
            require_mention(code)
        elif code.startswith(("--", "/truelift:")):
            skill = code.split()[0].removeprefix("/truelift:") if code[0] == "/" else name
            for flag in re.findall(r"--[\w-]+", code):
                assert flag in SKILLS[skill].head["argument-hint"] or not require_mention(f"truelift {skill} {flag}")
        elif re.fullmatch(r"[a-z_]+", code):  # a tool, an argument, or a key of an answer
            assert code in engine_words
        elif code.startswith("${CLAUDE_SKILL_DIR}/"):
            assert (PLUGIN / "skills" / name / code.partition("/")[2]).is_file()


@pytest.mark.parametrize("name", SKILLS)
def test_a_skill_is_short_and_approves_what_its_agents_need(name):
    skill = SKILLS[name]
    assert skill.head.keys() == {"name", "description", "argument-hint", "allowed-tools"}
    sections = re.findall(r"^## (.*)", skill.body, re.MULTILINE)
    assert sections == ["Critical rules", "Workflow", "Anti-patterns", "Troubleshooting"]
    assert len(skill.body.split()) < 900
    assert "uv tool install" in skill.body
    assert skill.engine_tools.isdisjoint(NEVER_PRE_APPROVED)
    for agent in AGENTS.keys() & set(re.findall(r"`truelift:([\w-]+)`", skill.body)):
        assert AGENTS[agent].engine_tools <= skill.engine_tools | NEVER_PRE_APPROVED


def test_the_guard_and_the_agents_name_the_same_tools():
    assert {name: set(AGENTS[name].tools) for name in GUARDED} == {name: set(GUARDED[name]) for name in GUARDED}
    assert re.search(r"for agent in (.*);", (PLUGIN / "hooks/blind.sh").read_text())[1].split() == list(GUARDED)
    assert all(agent.head.keys() == {"name", "description", "tools"} for agent in AGENTS.values())


def test_the_five_rules_are_the_engines():
    assert re.findall(r"^   \d\. (.*)", SKILLS["analyze"].body.replace("`", ""), re.MULTILINE) == list(RULES.values())


def test_the_forms_are_valid(tmp_path):
    pipeline, spec, logs = re.findall(r"```yaml\n(.*?)```", (PLUGIN / "skills/build/forms.md").read_text(), re.DOTALL)
    (tmp_path / "pipeline.yaml").write_text(pipeline)
    (tmp_path / "spec.yaml").write_text(spec)
    assert [stage.id for stage in Pipeline(tmp_path / "pipeline.yaml").stages] == ["clean", "fit"]
    assert read_spec(tmp_path / "spec.yaml").target_n == 200_000
    (tmp_path / "logs.yaml").write_text(logs)
    assert read_spec(tmp_path / "logs.yaml").generator == "experiment_logs"


def test_plugin_dir_prints_a_plugin_of_this_version():
    printed = subprocess.run(
        [sys.executable, "-m", "truelift", "plugin-dir"], capture_output=True, text=True, check=True
    )
    manifest = Path(printed.stdout.strip(), ".claude-plugin/plugin.json")
    assert json.loads(manifest.read_text())["version"] == __version__
