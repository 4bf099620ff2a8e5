"""Pipelines with several inputs, and stages that write a prefix."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pytest

from tests.jab.projects import lay, project
from truelift.errors import TrueliftError
from truelift.jab.inputs import named_files
from truelift.jab.steps.by_hand import run_once, simulate
from truelift.jab.stones.throws import land_among
from truelift.jab.workbench.bench import open_bench
from truelift.jab.workbench.lab import Job

WORLD = """
import numpy as np

def shop(n, rng, truth):
    ids, age = np.arange(n), rng.normal(40, 10, n)
    users = {"id": ids, "age": age, "plan": rng.choice(["a", "b"], n)}
    orders = {"id": ids[::-1], "spend": (truth["slope"] * age + rng.normal(0, 1, n))[::-1]}
    return {"users": users, "orders": orders}, {"beta_age": truth["slope"]}

def forget(tables, level):
    return {name: {key: column[table["id"] >= 10] for key, column in table.items()} for name, table in tables.items()}
"""
JOIN = r"""
BEGIN { print "x1,y" }
FNR == 1 { next }
NR == FNR { split($0, cell, ","); age[cell[1]] = cell[2]; next }
{ split($0, cell, "\t"); print age[cell[1]] "," cell[2] }
"""
SHOP = {
    "world.py": WORLD,
    "join.awk": JOIN,
    "spec.yaml": "{generator: world.py:shop, n: 50, truth: {slope: 2, outcome: spend}, stones: [world.py:forget]}",
    "names.sh": 'for file in "$@"; do printf "%s " "${file##*/}"; done',
    "pipeline.yaml": """
        inputs: {users: users.csv, orders: raw/orders.tsv}
        stages:
        - {id: join, cmd: "awk -f join.awk {in} {in.orders} > {out}", checks: names.sh}
        - {id: fit, cmd: "test -f {in.users} && awk -F, -f fit.awk {in} | sed s/x1/age/ > {out}"}
    """,
}


def observe(skill, *jobs):
    with open_bench(skill.subject(), budget=60, workers=1) as bench:
        done = bench.perform(jobs)
    return [done[job] for job in jobs]


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path, files=SHOP)


def test_each_table_reaches_its_input_and_the_first_checkers(shop):
    clean, blurred = observe(shop, Job(0), Job(0, (shop.design.catalogue.throw("measurement_error", 1),)))
    tables = shop.design.miniature().tables
    slope = np.polyfit(tables["users"]["age"], tables["orders"]["spend"][::-1], 1)[0]
    assert clean.answer.estimate("beta_age") == pytest.approx(slope)
    assert clean.checks[0].message == "join.csv users.csv orders.tsv"
    assert blurred.answer.estimate("beta_age") < slope / 2


@pytest.mark.parametrize(
    ("stone", "dose", "changed"),
    [
        ("outliers", {}, {"orders": {"cells_changed": {"spend": 3}}}),
        ("outliers", {"col": "age"}, {"users": {"cells_changed": {"age": 3}}}),
        ("unit_mix", {}, {"users": {"cells_changed": {"age": 15}}}),
        ("duplicates", {}, {"orders": {"rows_added": 50}}),
        ("duplicates", {"table": "users"}, {"users": {"rows_added": 50}}),
        ("rare_category", {}, {"users": {"rows_added": 3}}),
        ("target_leakage", {}, {"orders": {"columns_added": ["x_score"]}}),
        ("target_leakage", {"table": "users"}, {}),
    ],
)
def test_a_stone_finds_its_table(shop, stone, dose, changed):
    miniature = shop.design.miniature()
    _, (landing,) = land_among([shop.design.catalogue.throw(stone, 1, dose=dose)], miniature.tables, miniature.aim)
    assert landing.changes == changed


def test_a_stone_may_change_several_tables_or_miss_by_name(shop):
    miniature, catalogue = shop.design.miniature(), shop.design.catalogue
    tables, _ = land_among([catalogue.throw("forget", 1)], miniature.tables, miniature.aim)
    assert [sorted(table["id"]) for table in tables.values()] == [list(range(10, 50))] * 2
    with pytest.raises(TrueliftError, match="Did you mean 'users'"):
        land_among([catalogue.throw("duplicates", 1, dose={"table": "user"})], miniature.tables, miniature.aim)


def test_inputs_that_do_not_match_the_tables_say_what_to_write(tmp_path):
    skill = project(tmp_path, files={name: SHOP[name] for name in ("world.py", "spec.yaml")})
    with pytest.raises(TrueliftError, match=r"write `inputs: \{users: users.csv, orders: orders.csv\}`"):
        observe(skill, Job(0))


def test_simulate_and_run_take_several_files(shop, tmp_path):
    files = simulate(tmp_path / "spec.yaml", tmp_path / "sim", size=1, seed=None)["data"]
    files["orders"].write_text(files["orders"].read_text().replace(",", "\t"))
    manifest = lay(tmp_path, {"stones.json": json.dumps([{"stone_id": "duplicates"}])}) / "stones.json"
    given = [f"{name}={file}" for name, file in files.items()]
    result = run_once(shop.pipeline_file, given, tmp_path / "out", skill=None, manifest=manifest, label=None)
    assert result["result"]["estimates"]["beta_age"] == pytest.approx(2, abs=0.1)
    assert result["stones_applied"][0]["info"] == {"orders": {"rows_added": 50}}
    assert len((tmp_path / "out/work/raw/orders.tsv").read_text().splitlines()) == 101


def test_one_input_may_be_parquet(tmp_path):
    stages = f"inputs: [table.parquet]\nstages: [{{id: keep, cmd: 'cp {{in.table}} {tmp_path}/kept.parquet'}}]"
    skill = project(tmp_path, files={"pipeline.yaml": stages})
    observe(skill, Job(0))
    kept = duckdb.read_parquet(str(tmp_path / "kept.parquet")).fetchnumpy()
    assert np.array_equal(kept["y"], skill.design.miniature().table["y"])


@pytest.mark.parametrize(("command", "works"), [("cp {in} {out}.table; date > {out}.log", True), ("true", False)])
@pytest.mark.parametrize("prefix", ["qc", "input"])
def test_an_output_may_be_a_prefix(tmp_path, command, works, prefix):
    skill = project(tmp_path, command, "awk -F, -f fit.awk {in}.table > {out}", f"out: {prefix}")
    (seen,) = observe(skill, Job(0))
    assert seen.is_sound if works else "did not write its output" in seen.failure.reason


def test_files_are_matched_to_inputs():
    assert named_files(["b=x=1.csv", "a=y.csv"], ["a", "b"], "--data") == {"a": Path("y.csv"), "b": Path("x=1.csv")}
    assert named_files(["y.csv"], ["a"], "--data") == {"a": Path("y.csv")}


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (["x.csv"], "Give each as --data NAME=FILE"),
        (["users=x.csv"], "Add --data orders=FILE"),
        (["user=x.csv"], "Did you mean 'users'"),
        (["users=x.csv", "users=y.csv"], "two files"),
    ],
)
def test_files_that_do_not_match_the_inputs(given, says):
    with pytest.raises(TrueliftError, match=says):
        named_files(given, ["users", "orders"], "--data")
