import json

import pytest

from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.funnel.graveyard import TEAM_VARIABLE, Entry, add_entry, search_graveyard
from truelift.jab.funnel.prompts import cast_planners, vague_symptoms
from truelift.jab.funnel.screening import screen
from truelift.jab.stones import BUILT_IN

ENTRY = Entry(shape="wash, weigh", stone="unit_mix", failure="Weights were 12.5% too low in A/B tests, in mg/dL")


@pytest.fixture(autouse=True)
def _no_team(monkeypatch):
    monkeypatch.delenv(TEAM_VARIABLE, raising=False)


@pytest.mark.parametrize("shape", ["prepare,model", "01_Preprocess,trainModel", "QC,glm", "etl,analysis"])
def test_stages_match_by_what_they_do(shape):
    assert search_graveyard(shape.split(","))[0]["similarity"] >= 0.5


def test_the_outcome_is_hidden_until_it_is_revealed():
    hidden, shown = (search_graveyard(["load", "clean", "fit", "test"], k=99, reveal=flag) for flag in (False, True))
    assert [entry["id"] for entry in hidden] == [entry["id"] for entry in shown]
    assert {entry["stone"] for entry in shown} == set(BUILT_IN)
    assert not [entry for entry in shown for key in ("stone", "failure") if entry[key] in json.dumps(hidden)]
    for entry in shown:
        screen({key: entry[key] for key in ("setting", "failure", "explanation")}, for_a_team=True)


def test_another_kind_of_data_halves_the_similarity(tmp_path):
    add_entry(Skill(tmp_path), ENTRY)
    found = [search_graveyard(["Wash", "weigh"], skill=Skill(tmp_path), data_type=kind) for kind in ("Tabular", "text")]
    assert [[entry["similarity"] for entry in entries] for entries in found] == [[1], [0.5]]


def test_two_people_who_share_one_entry_write_the_same_file(tmp_path, monkeypatch, capsys):
    files = [add_entry(Skill(tmp_path / who), ENTRY, tmp_path / f"{who}-clone")["shared_in"] for who in "aab"]
    assert len({(file.name, file.read_bytes()) for file in files}) == 1
    assert "added" not in files[0].read_text()
    monkeypatch.setenv(TEAM_VARIABLE, str(tmp_path / "a-clone"))
    add_entry(None, ENTRY.model_copy(update={"failure": "Another"}))
    (tmp_path / "a-clone" / "broken.json").write_text("{")
    assert [entry["source"] for entry in search_graveyard(["wash"], skill=Skill(tmp_path / "a"))] == ["skill", "team"]
    assert "broken.json" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "see /srv/exports",
        "in ~/work",
        r"in C:\data",
        "in data/raw",
        "patients.CSV was cut",
        "s3://bucket",
        "ask a@example.com",
        "user u_1234567",
        "row 550e8400-e29b-41d4",
        "salary was 85,000",
        "a weight of 72.5",
        "where age=41",
        "on 2026-03-01",
        "the label 'Acme'",
        "paid $40",
    ],
)
def test_paths_and_values_reach_no_file(tmp_path, text):
    with pytest.raises(TrueliftError, match="`explanation` seems to hold"):
        add_entry(Skill(tmp_path / "skill"), ENTRY.model_copy(update={"explanation": text}), tmp_path / "team")
    assert list(tmp_path.iterdir()) == []


def test_the_pack_deals_different_parts_with_every_blank_filled():
    cast, symptoms = cast_planners(7, seed=1), vague_symptoms(18, ["{clean}"], seed=1)
    assert len({part["persona"] for part in cast}) == len({part["constraint"] for part in cast}) == 7
    assert "{" not in "".join(part["prompt"] for part in cast)
    assert "{" not in "".join(symptom["text"] for symptom in symptoms).replace("{clean}", "")
    with pytest.raises(TrueliftError, match="from 1 to 7"):
        cast_planners(8)
