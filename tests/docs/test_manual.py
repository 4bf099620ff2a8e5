"""The manual's examples run, and it names every key."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import truelift
from truelift.cli import app
from truelift.spec import Exposures, Metric, Source, Spammers, Spec
from truelift.workflows import demo

PAGE = (Path(__file__).parents[2] / "docs/spec.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "SHOP", replace(demo.SHOP, units=900))
        return demo.write_project(tmp_path_factory.mktemp("shop")).parent


@pytest.mark.parametrize("text", blocks("yaml"), ids=lambda text: text.splitlines()[1][:20])
def test_a_spec_runs(shop, text):
    (shop / "example.yaml").write_text(text)
    assert list(truelift.analyze(shop / "example.yaml").decision) in (["express", "one_page"], ["one_page", "express"])


def test_the_commands_run(shop, monkeypatch):
    monkeypatch.chdir(shop)
    for line in ["truelift init exposures.csv orders.csv --out checkout.yaml", "truelift analyze checkout.yaml"]:
        assert CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False).exit_code == 0
    assert list(shop.glob("readouts/*/report.html"))


@pytest.mark.parametrize("section", [Spec, Exposures, Source, Metric, Spammers])
def test_every_key_is_named(section):
    assert [key for key in section.model_fields if f"`{key}`" not in PAGE] == []
