import json
from pathlib import Path

import jsonschema
import pytest

import truelift
from tests import messy
from truelift import Results, TrueliftError
from truelift.report.readout import readout_page

SCHEMA = Path(__file__).parents[1] / "docs/results.schema.json"
FORMAT_1 = Path(__file__).with_name("format_1") / "results.json"


def test_the_published_schema_is_current_and_fits(shop):
    schema = json.loads(SCHEMA.read_text())
    assert schema == Results.model_json_schema(), "docs/reference/results.md says how to write it again"
    results = truelift.analyze(messy.write_spec(shop, messy.CHANGES["cuped"]))
    jsonschema.validate(json.loads(results.to_json()), schema)


def test_a_stored_file_of_format_1_opens_whole():
    """Never write this file again: users keep theirs."""
    stored, results = json.loads(FORMAT_1.read_text()), Results.load(FORMAT_1)
    assert results.model_dump(mode="json", exclude_unset=True) == stored
    assert results.decision["b"].reasons[0].split()[0] in readout_page(results)
    assert truelift.rejudge(results).decision == results.decision


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 2}', "newer truelift"), ("{", "not valid JSON"), ("[]", "not a truelift"), ("[" * 10**5, "JSON")],
    ids=["newer", "cut short", "other", "deep"],
)
def test_other_files_are_refused(text, message, tmp_path):
    (tmp_path / "results.json").write_text(text)
    with pytest.raises(TrueliftError, match=message):
        Results.load(tmp_path)
