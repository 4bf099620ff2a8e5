"""Skill folders with a history, for the crash-test report."""

import json

from tests.jab.projects import AWK_FIT, SPEC, lay, pipeline_yaml, project
from truelift.jab.folder.skill import Skill
from truelift.jab.workbench.session import Effort
from truelift.workflows.crash_test import crash_test

QUICK = Effort(replicates=16)
HOSTILE = "<img src=x onerror=alert(1)>\"'</script>"
WILD_X1 = """awk -F, 'NR > 1 && ($1 > 7 || $1 < -7) { wild = 1 } END { exit wild }' "$1" """


def improved(folder):
    """Crash-tested, given a checker for unit_mix, and crash-tested again."""
    project(folder)
    first = crash_test(folder / "pipeline.yaml", None, folder / "skill", QUICK)
    lay(folder, {"pipeline.yaml": pipeline_yaml(extra="checks: [wild.sh]"), "wild.sh": WILD_X1})
    crash_test(folder / "pipeline.yaml", None, folder / "skill", QUICK)
    return first


def hostile(folder):
    """Its stage, its estimate and its skill are all named with markup, and it has a stone of its own."""
    world = f"""
    def world(n, rng, truth):
        x1 = rng.normal(size=n)
        return {{"x1": x1, "y": truth["b"] * x1 + rng.normal(0, 0.1, n)}}, {{{HOSTILE!r}: truth["b"]}}

    def shrink(table, level):
        {HOSTILE!r}
        return table | {{"y": table["y"] * (1 - level)}}
    """
    stage = {"id": HOSTILE, "cmd": "awk -F, -f fit.awk {in} > {out}"}
    files = {
        "world.py": world,
        "spec.yaml": "{generator: 'world.py:world', n: 100, truth: {b: 2}, stones: ['world.py:shrink']}",
        "pipeline.yaml": json.dumps({"stages": [stage]}),
        "fit.awk": AWK_FIT.replace("beta_x1", json.dumps(json.dumps(HOSTILE)[1:-1])[1:-1]),
    }
    skill = project(folder, files=files)
    skill.state.name = HOSTILE
    skill.save()
    return skill


def from_skilljab(folder):
    """As SkillJab 0.1.2 leaves one after a baseline, a round and a sweep, and after a move to another machine."""

    def level(at, found, estimate):
        return {"level": at, "dose": {"frac": 0.05}, "class": found, "estimands": {"beta_x1": {"estimate": estimate}}}

    stage = {"model": "linear", "seconds_range": [0.4, 0.8], "measured": {"400": 0.03}, "peak_mem_mb": 10.5}
    history = {
        "state.json": {"name": "old", "pipeline_yaml": "/gone/pipeline.yaml", "baseline_ok": True, "last_round": 1},
        "baseline/verdict.json": {"class": "harmless", "estimands": {}},
        "baseline/truth.json": {"estimands": {"beta_x1": 0.8}, "tolerance": {"relative": 0.25, "absolute": 0.1}},
        "round-001/verdict.json": {"class": "silent", "stones": [{"stone_id": "outliers"}, {"stone_id": HOSTILE}]},
        "sweeps/outliers.json": {"stone": "outliers", "levels": [level(0, "false_alarm", 0.79), level(1, "silent", 2)]},
        "timing.json": {"target_n": 9000, "sizes": [400, 4000], "total_range": [0.4, 0.8], "stages": {"fit": stage}},
    }
    lay(folder, {"antibodies.json": '{"antibodies": [{"id": "ab-001", "check": null, "evidence": "simulated"}]}'})
    lay(folder, {f"history/{name}": json.dumps(content) for name, content in history.items()} | {"sim/spec.yaml": SPEC})
    return Skill(folder)
