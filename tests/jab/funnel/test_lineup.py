import json
from collections import Counter

import pytest
from scipy.stats import binomtest

from tests.jab.funnel.plans import THREE, plan
from tests.jab.projects import lay
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.funnel.judging import KEY_FILE, Judgment, lineup_stats, score_lineup
from truelift.jab.funnel.lineup import known_flaws, make_lineup


@pytest.fixture
def skill(tmp_path):
    return Skill(tmp_path)


def key_of(skill):
    return json.loads((skill.history / "round-001" / "private" / KEY_FILE).read_text())


def flawed(lineup):
    bad = {flaw.choice for flaw in known_flaws()}
    return [label for label, shown in lineup.candidates.items() if bad & {d["choice"] for d in shown["decisions"]}]


def test_only_the_private_key_tells_the_culprit_or_the_authors(skill):
    lineup = make_lineup(skill, [each.model_copy(update={"author": "me"}) for each in THREE], plant=True)
    assert flawed(lineup) == [key_of(skill)["culprit"]]
    assert {len(shown["decisions"]) for shown in lineup.candidates.values()} == {2}
    public = "".join(f.read_text() for f in skill.folder.rglob("*.json") if "private" not in f.parts)
    assert not [word for word in ("culprit", "plant", "flaw", "author", "referee", "outsider") if word in public]


def test_a_flaw_is_planted_about_half_of_the_time_and_in_any_place(skill):
    culprits = Counter()
    for seed in range(60):
        make_lineup(skill, THREE, seed=seed)
        culprits[key_of(skill)["culprit"]] += 1
    assert set(culprits) == {None, "A", "B", "C"}
    assert 20 <= culprits[None] <= 40


def test_a_planted_lineup_is_scored_once_by_its_key(skill):
    (culprit,) = flawed(make_lineup(skill, [plan("a", colour="red"), plan("b", colour="blue")], plant=True))
    innocent = "A" if culprit == "B" else "B"
    for _ in range(2):
        found = score_lineup(skill, Judgment(judge_pick=f"plan {innocent}", culprit=innocent))
        assert (found["hit"], found["culprit"], found["planted"]["n_scored"]) == (False, culprit, 1)
    with pytest.raises(TrueliftError, match="first pick stands"):
        score_lineup(skill, Judgment(judge_pick=culprit))
    assert make_lineup(skill, THREE).round == 2


def test_your_own_bad_plan_is_the_culprit(skill):
    make_lineup(skill, THREE, bad_plan=plan("retracted", missing="ignore"))
    found = score_lineup(skill, Judgment(judge_pick="A"))
    assert found["names"][found["culprit"]] == "retracted"


def test_a_lineup_with_no_culprit_waits_for_one(skill):
    assert flawed(make_lineup(skill, THREE, plant=False)) == []
    found = score_lineup(skill, Judgment(judge_pick="A"))
    assert (found["hit"], found["hit_rate"], found["n_unscored"]) == (None, None, 1)
    found = score_lineup(skill, Judgment(judge_pick="A", culprit="a"))
    assert (found["hits"], found["n_unscored"], found["planted"]["n_scored"]) == (1, 0, 0)


def test_both_shapes_count_and_the_interval_is_the_exact_one(skill):
    # SkillJab logged a miss when it found no pick.
    lay(skill.history, {"lineup_log.json": '{"entries": [{"judge_pick": null, "culprit": "a", "hit": false}]}'})
    for number, pick in enumerate(["Referee", "referee", "outsider", "plans/referee.json", "referee"]):
        answer = {"judge_pick": pick} if number % 2 else {"failed": {"judge_pick": pick}}
        about = {"round": number, "plans": ["referee", {"name": "outsider"}], "culprit": "referee"}
        score_lineup(skill, Judgment.model_validate(about | answer))
    stats = lineup_stats(skill)
    assert (stats["hits"], stats["n_scored"], stats["n_unscored"], stats["chance"]) == (4, 5, 1, 0.5)
    assert stats["interval"] == pytest.approx(list(binomtest(4, 5).proportion_ci()))
    assert "not shown to be better than guessing" in stats["message"]
    with pytest.raises(TrueliftError, match="'c' is not in the lineup"):
        score_lineup(skill, Judgment(plans=["a", "b"], judge_pick="c"))
