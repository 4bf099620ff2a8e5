import json

import pytest

from tests.mcp_server.client import answer, refusal
from tests.mcp_server.logs import SPEC, write_logs


def test_from_tables_to_figures_with_no_row_shown(tmp_path):
    tables = write_logs(tmp_path)
    seen = answer("look_at_tables", tables=tables)
    assert seen["rows_in_arms"] == {"control": 1000, "new": 1000}
    assert (seen["viewport_columns"], seen["spammer_columns"]) == (["viewport"], ["is_bot"])
    assert seen["takes_a_window"]
    assert "any_orders" in seen["metrics"]

    answers = {"window": "7d", "spammers": "exclude", "segments": ["viewport"], "options": {"metrics": ["any_orders"]}}
    written = answer("write_spec", tables=tables, **answers)
    assert "any_orders: higher is better" in "".join(written["said"])
    assert answer("look_at_spec", spec="experiment.yaml")["unanswered"] == []
    assert "already exists" in refusal("write_spec", tables=tables)

    overview = answer("analyze", source="experiment.yaml", out="out")
    assert [decision["action"] for decision in overview["decisions"]] == ["ship"]
    assert overview["excluded"] == {"spammers": 20}
    assert all((tmp_path / file).is_file() for file in overview["written"])

    parts = {part: answer("read_results", readout="out", part=part) for part in ("comparisons", "segments", "checks")}
    (row,) = parts["comparisons"]["comparisons"]
    assert (row["control"], row["treatment"], row["change"], row["verdict"]) == ("20.00%", "30.00%", "+50.0%", "better")
    assert {row["segment"]["viewport"] for row in parts["segments"]["segments"]} == {"mobile", "desktop"}
    assert "Did you mean 'any_orders'" in refusal("read_results", readout="out", metric="any_order")
    assert "person-" not in json.dumps([seen, written, overview, parts])


@pytest.mark.parametrize(
    ("lines", "unanswered"),
    [
        ("", ["window", "spammers", "segments"]),
        ("window: none\nsegments: []", ["spammers"]),
        ("extends: team.yaml", ["segments"]),
    ],
)
def test_only_what_the_spec_leaves_open_is_asked(tmp_path, lines, unanswered):
    home = tmp_path / "elsewhere"
    home.mkdir()
    write_logs(home)
    (home / "team.yaml").write_text("window: 7d\nspammers: keep")
    (home / "spec.yaml").write_text(SPEC + lines)
    seen = answer("look_at_spec", spec="elsewhere/spec.yaml")
    assert seen["unanswered"] == unanswered
    assert seen["viewport_columns"] == ["viewport"]


def test_a_no_is_kept_in_the_spec_and_not_asked_again(tmp_path):
    answer("write_spec", tables=write_logs(tmp_path)[:2], window="none", spammers="keep", segments=[])
    seen = answer("look_at_spec", spec="experiment.yaml")
    assert (seen["unanswered"], seen["window"], seen["segments"]) == ([], None, [])


def test_a_count_of_empty_values_can_be_quoted(tmp_path):
    rows = "".join(f"{'ab'[n % 2]},{n % 7 if n % 3 else ''}\n" for n in range(701))
    (tmp_path / "users.csv").write_text("arm,spend\n" + rows)
    answer("analyze", source="users.csv", out="out", options={"variant": "arm", "control": "a", "missing": "zero"})
    (row,) = answer("read_results", readout="out")["comparisons"]
    assert row["empty_values"] == {"control": 117, "treatment": 117}
    assert answer("check_commentary", readout="out", text="In b, spend has 117 empty values.")["problems"] == []


def test_a_column_of_people_is_not_listed_as_arms(tmp_path):
    seen = answer("look_at_tables", tables=write_logs(tmp_path), options={"variant": "user_id", "unit": "user_id"})
    assert "--variant" in seen["undecided"]
    assert "viewport" in seen["tables"]["exposures"]["columns"]
    assert "person-" not in json.dumps(seen)


def test_power_agrees_with_statsmodels():
    from statsmodels.stats.power import TTestIndPower

    (row,) = answer("power", mean=10, sd=4, lift="5%")["rows"]
    each = TTestIndPower().solve_power(effect_size=0.5 / 4, alpha=0.05, power=0.8)
    assert int(row["Units"].replace(",", "")) == pytest.approx(2 * each, abs=3)
