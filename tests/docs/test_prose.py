"""What the manual names exists, and what exists is named."""

import re
from pkgutil import resolve_name

import pytest
from typer.testing import CliRunner

from tests.docs.grammar import CLI, every_command, flags_in, flags_of, require_mention, require_parsed
from tests.docs.pages import PAGES, ROOT
from tests.plugin.pages import SKILLS, TOOLS
from truelift.cli import app
from truelift.spec import Exposures, Metric, Source, Spammers, Spec
from truelift.spec.review import Policy, Term

COMMANDS = dict(every_command())
OUR_FLAGS = {flag for command in COMMANDS.values() for flag in flags_of(command)}
OTHERS_FLAGS = {"--bare", "--vanilla"}  # of claude and Rscript


def scripts_of(page):
    """The benchmarks that a page names, whose flags it may name too."""
    names = re.findall(r"python (?:-m )?benchmarks\.(\w+)\.(\w+)", page.text)
    return "".join((ROOT / f"benchmarks/{group}/{name}.py").read_text(encoding="utf-8") for group, name in names)


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_flags_in_the_text_exist(name):
    page = PAGES[name]
    hints = (
        " ".join(skill.head.get("argument-hint", "") for skill in SKILLS.values()) if "/truelift:" in page.text else ""
    )
    for span in page.code_spans:
        first = span.split()[0]
        if re.match(r"truelift [a-z-]", span):
            require_mention(span)
        elif first in ("python", "claude") or first.startswith("/truelift:"):
            require_parsed(span.split())
        elif first.startswith("--"):
            assert flags_in(span) <= OUR_FLAGS | OTHERS_FLAGS | flags_in(scripts_of(page) + hints), span
        elif flags_in(span) and first in CLI.commands:
            require_mention(f"truelift {span}")
        elif flags_in(span) and first in COMMANDS["truelift jab"].commands:
            require_mention(f"truelift jab {span}")


@pytest.mark.parametrize("name", PAGES)
def test_python_names_and_paths_in_the_text_exist(name):
    for span in PAGES[name].code_spans:
        if dotted := re.match(r"truelift(\.\w+)+", span):
            resolve_name(dotted[0])
        elif re.fullmatch(r"(src|tests|benchmarks|examples|plugin|\.ci)/[\w./-]*", span):
            assert (ROOT / span).exists(), span


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for link in (link for link in page.links if "://" not in link):
        file, _, anchor = link.partition("#")
        target = (page.path.parent / file).resolve() if file else page.path
        assert target.exists(), link
        assert not anchor or anchor in PAGES[target.relative_to(ROOT).as_posix()].anchors, link


def test_every_page_is_linked_from_another():
    linked = {(page.path.parent / link.partition("#")[0]).resolve() for page in PAGES.values() for link in page.links}
    assert [name for name, page in PAGES.items() if page.path not in linked and name != "README.md"] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("docs/spec.md", [key for part in (Spec, Exposures, Source, Metric, Spammers) for key in part.model_fields]),
        ("docs/reference/findings.md", [*Policy.model_fields, *Term.model_fields]),
        ("docs/plugin.md", TOOLS),
    ],
)
def test_every_key_and_tool_is_named(name, words):
    assert set(words) - set(PAGES[name].code_spans) == set()


def test_every_command_and_option_has_help():
    parts = [(path, part) for path, command in COMMANDS.items() for part in (command, *command.params)]
    assert [f"{path}: {part.name}" for path, part in parts if not part.help] == []


@pytest.mark.parametrize("path", [path for path, command in COMMANDS.items() if hasattr(command, "commands")])
def test_no_summary_in_a_list_of_commands_is_cut_short(path):
    page = CliRunner().invoke(app, [*path.split()[1:], "--help"]).output
    assert [line for line in page.partition("Commands:")[2].splitlines() if line.endswith("...")] == []
