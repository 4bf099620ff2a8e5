import json

import pandas as pd
import pytest

import truelift
from truelift.errors import TrueliftError

ROWS = [
    {"ab": {"arm": arm}, "p": {"paid": paid, "note": "it's", "is_new": True, "gone": None, "a/b": {"n": paid + 1}}}
    for arm, paid in [("old", 1.5), ("old", 2.5), ("new", 10), ("new", 20)]
]


def saved(form, folder):
    frame, path = pd.DataFrame(ROWS), folder / f"t.{form.rpartition(' ')[2]}"
    match form:
        case "JSON in csv":
            frame.map(json.dumps).to_csv(path, index=False)
        case "dicts in csv":
            frame.to_csv(path, index=False)
        case "jsonl":
            frame.to_json(path, orient="records", lines=True)
        case "structs in parquet":
            frame.to_parquet(path)
        case _:
            return frame
    return path


def means(source, *metrics):
    results = truelift.analyze(source, variant="ab.arm", control="old", metrics=metrics)
    return [(row.control.value, row.treatment.value) for row in results.overall]


@pytest.mark.parametrize("form", ["JSON in csv", "dicts in csv", "jsonl", "structs in parquet", "frame"])
def test_a_dotted_name_reaches_a_key(form, tmp_path):
    assert means(saved(form, tmp_path), "p.paid", "p.a/b.n", "p.is_new") == [(2, 15), (3, 16), (1, 1)]


@pytest.mark.parametrize("where", ['"p.paid" > 2', "p.paid > 2 AND p.note = 'it''s'"])
def test_where_compares_a_key_as_what_it_spells(tmp_path, where):
    saved("jsonl", tmp_path)
    exposures = {"table": "t.jsonl", "variant": "ab.arm", "where": where}
    spec = {"exposures": exposures, "control": "old", "metrics": {"paid": {"value": "p.paid"}}}
    (tmp_path / "spec.yaml").write_text(json.dumps(spec))
    assert truelift.analyze(tmp_path / "spec.yaml").arms == {"old": 1, "new": 2}


def test_a_key_that_no_row_has_is_not_read_as_empty(tmp_path):
    with pytest.raises(TrueliftError, match=r"Did you mean 'p\.paid'"):
        means(saved("jsonl", tmp_path), "p.payd")


def test_an_object_that_was_cut_short_stops_the_run():
    frame = pd.DataFrame(ROWS).map(json.dumps)
    frame.loc[3, "p"] = '{"paid": 2'
    with pytest.raises(TrueliftError, match="not whole JSON"):
        means(frame, "p.paid")
