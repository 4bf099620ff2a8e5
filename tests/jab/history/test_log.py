import shutil
from pathlib import Path

from truelift.jab.folder.skill import Skill
from truelift.jab.history.log import read_sittings, record_sitting
from truelift.jab.steps.rounds import all_rounds


def test_a_rescue_that_was_cut_short_hides_nothing_and_is_taken_up_again(tmp_path):
    skill = Skill(shutil.copytree(Path(__file__).parents[1] / "format_1", tmp_path / "project") / "skill")
    older, _ = read_sittings(skill)
    (past,) = all_rounds(skill)
    (past.private / "sittings").mkdir()
    assert older
    assert read_sittings(skill) == (older, [])
    record_sitting(skill, "round", {}, [], blind=past)
    assert read_sittings(skill)[0][:-1] == older
