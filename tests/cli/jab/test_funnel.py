"""The funnel's commands, from plans to the graveyard."""

import json
import shlex

import pytest
import yaml
from typer.testing import CliRunner

from tests.jab.funnel.plans import THREE
from tests.jab.projects import lay
from truelift.cli.jab import app
from truelift.errors import TrueliftError


def jab(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_funnel_works_before_there_is_a_pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(lay(tmp_path, {f"plans/{plan.name}.json": plan.model_dump_json() for plan in THREE}))
    assert json.loads(jab("plans diff plans --out map.json"))["hotspots"] == ["missing"]
    assert json.loads(jab("tree build plans --out skill/tree.json"))["nodes"] == 2
    jab("tree add-evidence --tree skill/tree.json --node missing --choice drop --kind elicited --summary Hunch")
    assert "elicited, unverified: Hunch" in jab("tree show --tree skill/tree.json")

    assert json.loads(jab("lineup make plans --skill skill --plant"))["plans"] == ["A", "B", "C"]
    lay(tmp_path, {"answer.json": '{"failed": {"judge_pick": "B"}}'})
    scored = json.loads(jab("lineup score --skill skill --lineup answer.json"))
    assert json.loads(jab("lineup stats --skill skill"))["hits"] == scored["hit"] == (scored["culprit"] == "B")

    jab("""graveyard add --skill skill --team team --json '{"shape": ["wash"], "failure": "It shrank"}'""")
    assert json.loads(jab("graveyard search --shape wash --team team -k 1 --reveal"))[0]["failure"] == "It shrank"


def test_packs_are_yaml():
    assert set(yaml.safe_load(jab("pack personas"))) == {"personas", "constraints", "outsider_fields"}
    assert len(yaml.safe_load(jab("pack symptoms --draw 3 --stage fit"))) == 3
    assert all(stone["wakeup_hint"] for stone in yaml.safe_load(jab("pack catalog"))["stones"])


def test_the_map_does_not_replace_a_plan_in_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(lay(tmp_path, {f"plans/{plan.name}.json": plan.model_dump_json() for plan in THREE}))
    with pytest.raises(TrueliftError, match="would replace"):
        jab("plans diff plans --out plans/referee.json")
