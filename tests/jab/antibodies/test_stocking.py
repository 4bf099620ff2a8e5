"""Stock checkers away from the plain case: after a stage, and among several inputs."""

import pandas as pd

from tests.jab.projects import lay, project
from truelift.jab.antibodies.proof import open_prover
from truelift.jab.antibodies.standing import standing_of
from truelift.jab.antibodies.stocking import Stockist
from truelift.jab.folder.skill import init_skill
from truelift.jab.guard import guard
from truelift.jab.workbench.session import Effort

TWO_TABLES = {
    "pipeline.yaml": """
        inputs: {visits: visits.tsv, people: people.csv}
        stages:
        - id: fit
          cmd: >-
            echo '{"estimates": {"mean": 1}}' > {out}
        """,
    "spec.yaml": "{generator: 'world.py:world', n: 100, truth: {outcome: y}}",
    "world.py": """
        import numpy as np
        def world(n, rng):
            visits = {"id": np.arange(n), "pages": rng.normal(size=n)}
            people = {"id": np.arange(n), "age": rng.normal(size=n), "y": rng.normal(1, 1, n)}
            return {"visits": visits, "people": people}, {"mean": 1}
        """,
}
SKEWED = """
    def world(n, rng, truth):
        x1 = rng.lognormal(0, 0.8, n)
        return {"x1": x1, "y": truth["slope"] * x1 + rng.normal(size=n)}, {"beta_x1": truth["slope"]}
    """


def answer(skill, stone, after_stage=""):
    with open_prover(skill, Effort(), seed=1) as prover:
        return Stockist(skill, prover, strict=False).answer(stone, after_stage)


def test_a_stone_after_a_stage_is_met_before_the_next_under_the_names_there(tmp_path):
    skill = project(tmp_path, clean="sed 1s/cat1/kind/ {in} > {out}")
    antibody = answer(skill, "target_leakage", "clean")
    assert standing_of(skill, antibody).where == "before stage 'fit'"
    assert "'kind'" in (skill.folder / antibody.script).read_text()


def test_a_leak_is_stopped_in_the_second_of_two_inputs(tmp_path):
    lay(tmp_path, TWO_TABLES)
    skill = init_skill("two", tmp_path / "pipeline.yaml", tmp_path / "skill", tmp_path / "spec.yaml", force=False)
    assert answer(skill, "target_leakage").proof.catch_rate == 1
    tables = skill.design.miniature(7).tables
    pd.DataFrame(tables["visits"]).to_csv(tmp_path / "v.tsv", sep="\t", index=False)
    pd.DataFrame(tables["people"]).eval("score = 2 * y").to_csv(tmp_path / "p.csv", index=False)
    result = guard(skill, [f"visits={tmp_path}/v.tsv", f"people={tmp_path}/p.csv"], tmp_path / "out")
    assert result["stopped"]["message"].startswith("people.csv: The column 'score'")


def test_a_dose_that_hides_in_a_long_tail_is_left_out_of_the_proof_and_said_to_be(tmp_path):
    files = {"spec.yaml": "{generator: 'world.py:world', n: 200, truth: {slope: 1}}", "world.py": SKEWED}
    skill = project(tmp_path, files=files)
    proof = answer(skill, "unit_mix").proof
    assert proof.least_level > 0.3
    assert f"from {proof.least_level} up only" in (skill.folder / "SKILL.md").read_text()
    assert "misses the dose" in answer(skill, "unit_mix")
