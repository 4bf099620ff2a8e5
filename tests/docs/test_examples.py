"""Every fenced block of README.md and docs/ is tested, so a new example needs no code here.

A page is followed from top to bottom in a copy of the demo's folder, or among stand-ins for the reader's own files.

    sh, or no language   Each command runs, and must exit with 0 unless it says `# exits with 1`.
    console              The same, for the lines after `$ `. The other lines must be in the output.
    python               It runs. `print(x)  # text` must print that text.
    yaml, json           The product reads it; see forms.py.
    LANGUAGE title=FILE  It is saved as that file. If the file exists, the block must be a part of it.
"""

import os
import re
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.docs.folders import STATSIG_REPLIES, write_demo, write_own_files
from tests.docs.grammar import require_parsed
from tests.docs.pages import PAGES, ROOT, Block
from tests.docs.reader import follow, require_shown
from tests.services.fixtures import *  # noqa: F403
from truelift.errors import TrueliftError
from truelift.workflows.demo import SHOP

ON_OWN_FILES = ("README.md", "docs/services.md")
# These are only parsed. Each pattern is matched at the start of "PAGE: COMMAND".
NOT_RUN = {
    r".*: (python3 -m venv|\.venv/bin/|uv tool install)": "Installs, or runs the demo or the tests: .ci/ does that",
    r".*: (claude |export CLAUDE)": "Needs Claude Code: tests/plugin drives it",
    r".*: python -m benchmarks": "A benchmark takes minutes",
    r".*: python -m tests\.servers": "Starts Trino and PostgreSQL: .ci/run does that",
    r".*: truelift jab improve": "Takes a minute: tests/workflows/test_improve.py runs it",
    r"README\.md: truelift jab": "Needs a pipeline of the reader: docs/jab.md runs the same steps on the sample",
    r"docs/from-skilljab\.md: truelift jab": "Needs a folder that SkillJab wrote",
    r".*/jab-experiments\.md: truelift": "tests/jab/generators runs the first whole, and a part of the slow second",
}
COMMANDS = [(name, command) for name, page in PAGES.items() for command in page.commands]


def is_run(name, command):
    return not any(re.match(pattern, f"{name}: {command}") for pattern in NOT_RUN)


def has_examples(name):
    return any(block.language not in ("", "sh") for block in PAGES[name].blocks) or any(
        is_run(name, command) for command in PAGES[name].commands
    )


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    return cache(lambda units: write_demo(tmp_path_factory.mktemp("demo"), units))


@pytest.mark.parametrize("name", list(filter(has_examples, PAGES)))
def test_a_reader_can_follow_the_page(name, demo_folder, tmp_path, monkeypatch, request):
    page, placeholders, variables = PAGES[name], {}, {}
    if name in ON_OWN_FILES:
        notion, statsig, _ = map(request.getfixturevalue, ("notion", "statsig", "metabase"))
        statsig.replies = STATSIG_REPLIES
        placeholders["NOTION_URL"] = write_own_files(tmp_path, notion)
    else:
        shows_figures = any(command.shown for command in page.commands)  # else a small shop does, and is quicker
        shutil.copytree(demo_folder(SHOP.units if shows_figures else 900), tmp_path, dirs_exist_ok=True)
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # as if it were activated
    for block in page.blocks:
        try:
            follow(block, lambda command: is_run(name, command), placeholders, variables)
        except Exception as error:
            error.add_note(f"In the block at {name}:{block.line}")
            raise


@pytest.mark.parametrize(
    "command",
    [pytest.param(command, id=f"{name}: {command}") for name, command in COMMANDS if not is_run(name, command)],
)
def test_a_command_that_is_not_run_parses(command):
    require_parsed(command.words)
    assert not command.shown, "Nothing checks this output."


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_every_exception_is_needed(pattern):
    assert any(re.match(pattern, f"{name}: {command}") for name, command in COMMANDS)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "truelift power --rate 5% --lift 10%  # exits with 1\n"),
        ("sh", "truelift power --rate 5% --lfit 10%\n"),
        ("sh", "ls\n"),
        ("console", "$ truelift --version\ntruelift 0.0\n"),
        ("python", "print(1 + 1)  # 3\n"),
        ("yaml", "polcy: {min_days: 3}\n"),
        ("yaml", "stages: [{id: fit}]\n"),
        ("toml", "a = 1\n"),
    ],
)
def test_a_wrong_example_is_noticed(language, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, TrueliftError)):
        follow(Block(language, "", text, 1), lambda _: True, {}, {})


def test_shown_lines_must_be_whole_and_in_order():
    require_shown(["a  1", "...", "c ..."], "a 1\nb 2\nc 3")
    for shown in (["a"], ["c 3", "a 1"]):
        with pytest.raises(AssertionError):
            require_shown(shown, "a 1\nb 2\nc 3")
