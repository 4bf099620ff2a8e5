"""A command that is killed halfway through a change leaves a skill that the next one puts right."""

import json
import signal
import subprocess
import sys

import pytest

from tests.jab.projects import eventually, has_ended, project
from truelift.jab.antibodies.changes import changing
from truelift.jab.antibodies.keeping import add_antibody
from truelift.jab.antibodies.recipes import DRIFT
from truelift.jab.antibodies.scripts import write_script, write_stock
from truelift.jab.folder.skill import Skill
from truelift.jab.steps.rounds import new_round


def checks(skill):
    return sorted(file.name for file in (skill.folder / "checks").glob("[!.]*"))


def test_a_proof_that_is_killed_leaves_no_process_and_no_checker(tmp_path):
    skill, pid = project(tmp_path / "p"), tmp_path / "pid"
    before = skill.fingerprint()
    source = f"sleep 0.5; echo $$ > {pid}.new; mv {pid}.new {pid}; sleep 600"
    antibody = json.dumps({"title": "Slow", "stone": "outliers", "check": {"source": source, "language": "shell"}})
    line = [sys.executable, "-m", "truelift", "jab", "antibody", "add", "--skill", skill.folder, "--json", antibody]
    with subprocess.Popen(line) as process:
        assert eventually(pid.exists)
        process.send_signal(signal.SIGKILL)
    assert eventually(lambda: has_ended(int(pid.read_text())))
    assert checks(skill) == ["check_outliers.sh"]
    new_round(Skill(skill.folder))
    assert (checks(skill), Skill(skill.folder).fingerprint()) == ([], before)


def test_a_stock_library_goes_with_its_checker_and_an_edited_checker_stays(tmp_path):
    skill = project(tmp_path)
    write_stock(skill, DRIFT, [])
    (skill.folder / write_script(skill, "mine", "pass")).write_text("pass  # edited")
    new_round(Skill(skill.folder))
    assert checks(skill) == ["check_mine.py"]


def test_skill_md_catches_up_with_a_record_that_was_saved(tmp_path):
    skill = project(tmp_path)
    add_antibody(skill, {"title": "Seen last May", "evidence": "user_recognized"})
    with pytest.raises(KeyboardInterrupt), changing(skill):
        skill.antibodies.antibodies = []
        skill.save_antibodies()
        raise KeyboardInterrupt
    new_round(Skill(skill.folder))
    assert "Seen last May" not in (skill.folder / "SKILL.md").read_text()
    assert not skill.change_note.exists()
