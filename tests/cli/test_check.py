"""`truelift check` as a person runs it."""

import json
import sys

import pytest

import truelift
from truelift.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Exit code, stdout and stderr for a text about 10% against 14%."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "t.csv").write_text("arm,users,bought\nold,1000,100\nnew,1000,140\n")
    truelift.analyze("t.csv", variant="arm", control="old", count="users", out="out", report=False)

    def check(text, *flags):
        (tmp_path / "text.md").write_text(text, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["truelift", "check", "text.md", "--results", "out", *flags])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return check


def test_a_sound_text_passes(run):
    code, out, _ = run("Purchases rose 40%, from 10% to 14%.", "--json")
    assert (code, json.loads(out)["verdict"], len(json.loads(out)["claims"])) == (0, "pass", 3)
    assert truelift.check("text.md", "out/results.json").to_json() == out


def test_a_wrong_figure_is_shown_with_the_true_one(run):
    code, out, _ = run("# Result\n\nPurchases rose 55% \x1b[2J.")
    assert code == 1
    assert "Line 3: Purchases rose 55% \\x1b[2J.\n  contradicted: Says “55%”, but the lift of bought is +40.0%." in out


def test_a_supplied_claim_must_be_in_the_text(run, tmp_path):
    (tmp_path / "claims.json").write_text('[{"quote": "Takings rose 40%", "metric": "bought"}]')
    assert run("Takings rose 40%.", "--claims", "claims.json")[0] == 0
    code, out, err = run("Takings rose 41%.", "--claims", "claims.json")
    assert (code, out) == (2, "")
    assert "is refused" in err
