from tests.mcp_server.client import answer, refusal

PLAN = {"decisions": [{"id": "gaps", "choice": "drop the rows"}]}


def test_a_plan_stays_in_its_round_and_a_damaged_lineup_is_not_quoted(tmp_path):
    here = {"skill": "skill", "round": answer("cast_planners", skill="skill", count=5)["round"]}
    assert "cannot name a plan" in refusal("submit_plan", **here, persona="../../state", plan=PLAN)
    assert "needs `stages` or `decisions`" in refusal("submit_plan", **here, persona="referee", plan={})
    for persona in ("referee", "outsider"):
        answer("submit_plan", **here, persona=persona, plan=PLAN)
    answer("make_lineup", **here)
    seen = answer("read_lineup", **here)
    assert seen.keys() == {"round", "question", "candidates"}
    assert "referee" not in str(seen)

    (tmp_path / "skill/history/round-001/lineup.json").write_text('{"round": "CANARY"}')
    assert "CANARY" not in refusal("read_lineup", **here)
