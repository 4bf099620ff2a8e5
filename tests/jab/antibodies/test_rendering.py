import json
import re

import yaml
from markdown_it import MarkdownIt

from tests.jab.projects import lay, project
from truelift.jab.antibodies.keeping import add_antibody, bump_skill, render_skill
from truelift.jab.folder.skill import Skill, init_skill
from truelift.jab.folder.status import accept


def rendered(skill):
    text = render_skill(Skill(skill.folder))["rendered"].read_text()
    _, front, body = text.split("---\n", 2)
    return yaml.safe_load(front), body


def test_the_front_matter_is_valid_and_names_the_pipelines_files(tmp_path):
    skill = project(tmp_path, files={f"lib/helper_{number}.py": "" for number in range(200)})
    init_skill("Café: Claude's #1 " + "x" * 99, tmp_path / "pipeline.yaml", skill.folder, None, force=True)
    bump_skill(Skill(skill.folder), "Ours: <b>\n---\n" + "long " * 500)
    front, _ = rendered(skill)
    assert list(front) == ["name", "description"]
    assert re.fullmatch(r"cafe-s-1-x{1,48}-jabbed", front["name"])
    assert "pipeline.yaml, fit.awk" in front["description"]
    assert len(front["description"]) <= 1024
    assert "<" not in front["description"]


def test_only_what_has_evidence_is_shown(tmp_path):
    skill = project(tmp_path)
    add_antibody(skill, {"title": "A guess"})
    add_antibody(skill, {"title": "Seen last May", "evidence": "user_recognized"})
    accept(skill, "unit_mix", "One loader")
    branches = [
        {"choice": "median", "evidence": [{"kind": "user_recognized", "summary": "means failed us"}]},
        {"choice": "trimmed", "votes": 3, "evidence": [{"kind": "elicited", "summary": "a hunch"}]},
    ]
    lineups = [{"judge_pick": "a", "culprit": culprit, "hit": culprit == "a"} for culprit in "aab"]
    files = {
        "tree.json": json.dumps({"nodes": [{"id": "centre", "branches": branches}]}),
        "history/lineup_log.json": json.dumps({"entries": lineups}),
    }
    lay(skill.folder, files)
    _, body = rendered(skill)
    for shown in ("**Seen last May** [ab-002]", "One loader", "means failed us", "2 of 3 lineups"):
        assert shown in body
    for hidden in ("A guess", "trimmed", "a hunch"):
        assert hidden not in body


def test_a_users_text_stays_text(tmp_path):
    skill, text = project(tmp_path), "!`date` costs $1 <b>or</b> ${HOME}, @notes.txt\n# [a](b) ```!"
    add_antibody(skill, {"title": "Odd", "headsup": text, "evidence": "user_recognized"})
    (line,) = [line for line in rendered(skill)[1].splitlines() if "Why:" in line]
    assert not re.search(r"!`|```|\$\{|(?<!\\)[$@]", line)
    (plain,) = MarkdownIt().parseInline(line.strip())[0].children
    assert plain.content == f"- Why: {' '.join(text.split())}"


def test_a_skill_written_by_hand_is_kept(tmp_path):
    skill = project(tmp_path, files={"skill/SKILL.md": "My own notes"})
    for _ in range(2):
        rendered(skill)
    assert [file.read_text() for file in skill.folder.glob("SKILL.previous*")] == ["My own notes"]


def test_the_guard_command_names_each_input(tmp_path):
    project(tmp_path)
    lay(tmp_path, {"pipeline.yaml": "inputs: {shops: a.csv, sales: b.csv}\nstages: [{id: fit, cmd: 'true'}]"})
    assert "--data shops=FILE --data sales=FILE`" in render_skill(Skill(tmp_path / "skill"))["rendered"].read_text()
