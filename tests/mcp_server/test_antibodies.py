import json

from tests.jab.projects import project
from tests.mcp_server.client import answer

SPEC = "{n: 120, seed: 7, features: {numeric: 2}, truth: {noise_sd: 0.5, effects: {x1: 1}}}"


def test_stock_checkers_are_proved_and_then_guard_a_real_run(tmp_path):
    with_rows = """awk -F, -f fit.awk {in} | sed 's/.$/, "rows": ["private"]&/' > {out}"""
    skill = project(tmp_path, fit=with_rows, files={"spec.yaml": SPEC})
    for stone in set(skill.spec.stone_names) - {"outliers"}:
        answer("accept_risk", skill="skill", stone=stone, reason="Known")
    improved = answer("try_stock_checkers", skill="skill")
    assert (improved["silent_before"], improved["silent"]) == (["outliers"], [])
    (antibody,) = answer("list_antibodies", skill="skill")["antibodies"]
    assert (antibody["evidence"], antibody["proof"]["false_alarms"]) == ("simulated", 0)

    for name, factor in (("healthy.csv", 1), ("spiked.csv", 1000)):
        rows = (f"{x / 70},{x % 13 / 5},{2 * x / 70 * (1 if x % 30 else factor)}\n" for x in range(-100, 100))
        (tmp_path / name).write_text("x1,x2,y\n" + "".join(rows))
    passed, stopped = (answer("guard", skill="skill", data=[name]) for name in ("healthy.csv", "spiked.csv"))
    assert (passed["passed"], passed["estimates"]) == (True, {"beta_x1": 2})
    assert "private" not in json.dumps(passed)
    assert stopped["stopped"]["antibodies"][0]["id"] == antibody["id"]


def test_only_the_users_word_makes_a_heads_up_a_fact(tmp_path):
    project(tmp_path)
    words = {"skill": "skill", "headsup": "It happens.", "stone": "outliers"}
    assert answer("record_antibody", title="A guess", user_said=" ", **words)["evidence"] == "elicited_unverified"
    assert answer("record_antibody", title="A memory", user_said="In May", **words)["evidence"] == "user_recognized"
    assert "In May" in (tmp_path / "skill/antibodies.json").read_text()
