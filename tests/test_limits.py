"""docs/limits.md has the code's numbers, and damaged or outsize input gets a message."""

import json
import re
from functools import reduce
from operator import getitem
from pathlib import Path
from pkgutil import resolve_name

import pytest

import truelift
from truelift.claims.documents.passages import passages
from truelift.claims.revenue.projections import find_projections
from truelift.console import printable
from truelift.documents import parse_json, validated
from truelift.errors import TrueliftError
from truelift.files import read_text
from truelift.jab.runner.commands import check_placeholders, fill
from truelift.results import Results
from truelift.spec.review import Policy, Settings

PAGE = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
ROWS = dict(re.findall(r"^\| (?!Of \|)(.+?) \| (.+?) \|", PAGE.split("\n## ")[1], re.MULTILINE))
CONSTANTS = {
    "A spec, a pipeline or any other YAML file": "documents:MAX_BYTES documents:MAX_DEPTH documents:MAX_VALUES",
    "Files reached through `extends`": "spec.load:_MAX_EXTENDS",
    "A `sql:` file": "warehouse.user_sql:_MAX_SQL_BYTES",
    "A duration": "spec.values:_LONGEST_DURATION.days",
    "Arms": "spec.model:MAX_ARMS",
    "Metrics": "spec.model:MAX_METRICS",
    "Segment columns": "spec.model:MAX_SEGMENTS",
    "Comparisons: metrics times treatments times segment values": "analysis.measuring.refusals:MAX_COMPARISONS",
    "Columns of a text table, a sheet or a JSON file": "warehouse.embedded.delimited:MAX_COLUMNS",
    "Columns of a table given to `init`": "analysis.reading.survey:MAX_COLUMNS",
    "Rows with a `count`": "analysis.measuring.cells:MAX_TOTALS_ROWS",
    "Pairs of arm and day in one table": "analysis.reading.profiles:_MAX_PROFILE_ROWS",
    "A `results.json`": "documents:MAX_JSON_BYTES",
    "A write-up": "claims.documents.passages:MAX_CHARACTERS "
    "claims.documents.files:MAX_BYTES claims.documents.files:MAX_EXPORT_BYTES",
    "Claims supplied by an agent": "claims.supplied:MAX_CLAIMS claims.supplied:_MAX_BYTES",
    "A `bundle.json`, or a service's saved reply": "documents:MAX_JSON_BYTES",
    "One reply from a service": "reviewing.services.session:MAX_REPLY_BYTES",
    "A Notion page": "reviewing.services.notion.api:MAX_BLOCKS reviewing.services.notion.api:MAX_PARENTS "
    "reviewing.services.notion.markdown:MAX_DEPTH",
    "Source files in a code scan": "reviewing.code.checkouts:MAX_FILES",
    "A pipeline": "jab.pipeline:MAX_STAGES jab.pipeline:MAX_INPUTS",
    "A miniature": "jab.spec:MAX_COLUMNS jab.spec:MAX_CELLS",
    "Columns of a table given to `--like`": "jab.like.model.shapes:MAX_COLUMNS",
    "A table that stones are thrown at": "jab.tables.files:MAX_BYTES",
    "A JSON file in a skill folder": "jab.folder.storage:MAX_BYTES",
    "Plans compared at a time": "jab.funnel.plans:MOST_PLANS",
    "Values of a segment column": "analysis.reading.profiles:MAX_SEGMENT_VALUES "
    "analysis.reading.profiles:_MOST_SPELLINGS",
    "Figures in a sentence that projects revenue": "claims.revenue.amounts:_MOST_FIGURES",
    "A source file in a code scan": "reviewing.code.checkouts:MAX_FILE_BYTES",
    "The private copy of a pipeline's folder": "jab.runner.mirror:MAX_BYTES jab.runner.mirror:MAX_ENTRIES",
}
STORED = Path(__file__).with_name("format_1") / "results.json"


def test_the_pages_numbers_are_the_codes():
    scale = {"": 1, " MB": 10**6, " MiB": 2**20}
    stated = {
        row: [int(digits.replace(",", "")) * scale[unit] for digits, unit in re.findall(r"(\d[\d,]*)( Mi?B)?", text)]
        for row, text in ROWS.items()
    }
    assert stated == {
        row: [resolve_name(f"truelift.{name}") for name in names.split()] for row, names in CONSTANTS.items()
    }


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"metrics": {}}, "`metrics` lacks"),
        ({"decision": {}}, "`decision` lacks 'b'"),
        ({"control": "nobody"}, "`arms` lacks 'nobody'"),
        ({"comparisons": []}, "no comparisons"),
        ({"spec": {"exposures": 1}}, "spec in .* is damaged"),
        ({"arms": {"control": -1, "b": 1}}, "count of units"),
        ({"alpha": 0}, "`alpha`"),
        ({"arms": {"control": 10**400, "b": 1}}, "out of range"),
    ],
)
def test_results_whose_parts_do_not_fit_are_refused(change, words, tmp_path):
    (tmp_path / "results.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(TrueliftError, match=words):
        Results.load(tmp_path)


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        (("comparisons", 0, "standard_error"), -1, "negative"),
        (("comparisons", 0, "lift", "low"), "-inf", "out of range"),
        (("series", 0, "diff", 0, "high"), "9" * 400, "out of range"),
    ],
)
def test_figures_that_cannot_be_shown_are_refused(path, value, words, tmp_path):
    document = json.loads(STORED.read_text())
    reduce(getitem, path[:-1], document)[path[-1]] = value
    (tmp_path / "results.json").write_text(json.dumps(document))
    with pytest.raises(TrueliftError, match=words):
        Results.load(tmp_path)


def test_comparisons_that_were_moved_are_not_judged_in_each_others_place():
    results = Results.load(STORED)
    results.comparisons.append(results.comparisons[0])
    with pytest.raises(TrueliftError, match="removed or moved"):
        truelift.rejudge(results)


def test_half_a_character_in_json_can_be_written_again():
    assert parse_json(r'["\ud800", "\ud83d\ude00", "\\ud800"]', "") == ["?", "😀", r"\ud800"]


def test_a_path_with_a_nul_is_refused():
    with pytest.raises(TrueliftError, match="not a path"):
        read_text(Path("a\0"), max_bytes=1)


@pytest.mark.parametrize(
    ("options", "words"), [({"id": "caf\udce9"}, "not UTF-8"), ({"split": "a=1e308,b=1"}, "split")]
)
def test_options_that_no_result_could_hold_are_refused(options, words):
    with pytest.raises(TrueliftError, match=words):
        truelift.analyze("users.csv", variant="arm", control="a", **options)


def test_long_runs_that_once_took_quadratic_time():
    """At these lengths each took minutes."""
    with pytest.raises(TrueliftError, match="min_power"):
        validated(Policy, {"min_power": "1" * 200_000 + "x"}, "")
    assert fill("'{in}' " * 20_000, {"in": Path("a b")}) == "'a b' " * 20_000
    with pytest.raises(ValueError, match="not a placeholder"):
        check_placeholders("'{a}' " * 20_000 + "{b}")


def test_pasted_figures_are_no_projection():
    assert [bool(find_projections(passages("It would add " + "$1 a year, " * count))) for count in (3, 31)] == [1, 0]


def test_a_name_cannot_turn_a_line_around_or_break_a_message():
    assert printable("a\u202e21\x1b") == r"a\u202e21\x1b"
    with pytest.raises(TrueliftError, match=r"in `glossary.a\\nb.better`"):
        validated(Settings, {"glossary": {"a\nb": {"better": "?"}}}, "")
