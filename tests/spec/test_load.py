import pytest

from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.spec.load import Options, spec_from_file, spec_from_table

TEAM = """
exposures: {table: e.csv, unit: user, variant: arm, time: at, experiment: test}
control: a
window: 7d
sources: {orders: {table: data/orders.csv, unit: user, time: at}, loads: {sql: loads.sql, unit: user}}
metrics:
  revenue: {kind: mean, source: orders, value: amount, cap: 99%}
  orders: {kind: mean, source: orders}
  basket: {kind: ratio, numerator: revenue, denominator: orders}
spammers: {column: is_bot}
prior: {from: past}
"""


@pytest.fixture
def load(tmp_path):
    def spec_of(text, team=TEAM, **options):
        (tmp_path / "tests").mkdir(exist_ok=True)
        (tmp_path / "team.yaml").write_text(team)
        (tmp_path / "tests/own.yaml").write_text(text)
        return spec_from_file(tmp_path / "tests/own.yaml", validated(Options, options, "options"))

    return lambda text="", **rest: spec_of(f"extends: ../team.yaml\n{text}", **rest)


def test_paths_start_at_the_file_that_names_them(load):
    spec = load("id: x\nsources: {own: {table: own.csv, unit: user}}")
    assert (spec.exposures.table, spec.prior.folder) == ("../e.csv", "../past")
    places = [source.table or source.sql for source in spec.sources.values()]
    assert places == ["../data/orders.csv", "../loads.sql", "own.csv"]


def test_a_warehouses_tables_are_not_paths(load):
    spec = load("id: x", team=TEAM + "warehouse: shop.duckdb")
    assert (spec.exposures.table, spec.warehouse) == ("e.csv", "duckdb://../shop.duckdb")


def test_a_file_changes_only_what_it_names(load):
    spec = load("id: x\nexposures: {sql: e.sql}\nspammers: exclude\nmetrics: {revenue: {window: 1d}, basket: null}")
    assert (spec.exposures.table, spec.exposures.sql, spec.exposures.unit) == (None, "e.sql", "user")
    assert (spec.spammers.action, spec.spammers.column) == ("exclude", "is_bot")
    assert list(spec.metrics) == ["revenue", "orders"]
    assert (spec.metrics["revenue"].cap, spec.metrics["revenue"].window.days) == (0.99, 1)


def test_a_metric_that_states_its_kind_starts_afresh(load):
    assert load("id: x\nmetrics: {revenue: {kind: mean, source: orders}}").metrics["revenue"].cap is None


@pytest.mark.parametrize(("text", "options"), [("window: none", {}), ("window:", {}), ("", {"window": "None"})])
def test_an_inherited_window_can_be_lifted(load, text, options):
    assert load(text, id="x", **options).window is None


def test_options_replace_what_the_files_say(load):
    spec = load(id="007", control=0, split="0=95,b=5", metric="basket", guardrail="orders", lower_is_better="orders")
    assert (spec.id, spec.control, spec.split[0].split) == ("007", "0", {"0": 95, "b": 5})
    assert (spec.guardrails, spec.metrics["orders"].better) == (("orders",), "lower")
    assert list(load(id="x", metric="orders").metrics) == ["orders"]


def test_a_tables_own_setting_wins_over_the_flag(load):
    spec = load("exposures: {decimal: '.'}", id="x", decimal=",")
    assert (spec.exposures.decimal, spec.sources["orders"].decimal) == (".", ",")


@pytest.mark.parametrize(
    ("text", "arguments", "pattern"),
    [
        ("", {}, "names no experiment"),
        ("exposures: {experiment: null}", {"id": "x"}, "which column names the experiment"),
        ("id: x\ncontrol:", {}, "Name the control"),
        ("contrl: a", {}, r"own\.yaml: unknown key 'contrl'. Did you mean 'control'"),
        ("", {"team": "extend: a.yaml"}, r"team\.yaml: unknown key 'extend'. Did you mean 'extends'"),
        ("", {"team": "extends: tests/own.yaml"}, "in a circle"),
        ("", {"team": "extends: team.yaml"}, "in a circle"),
        ("", {"team": "extends: [a, b]"}, "one file"),
        ("", {"team": "extends: ~gone.yaml"}, "does not exist"),
        ("id: x", {"metric": "revenu"}, "Did you mean 'revenue'"),
        ("id: x", {"window": "7"}, "--window: '7' is not a duration"),
        ("id: x", {"split": "a=1,a=2"}, "each arm once"),
        ("id: x", {"segmnts": "a"}, "Did you mean 'segments'"),
    ],
)
def test_names_the_cause(load, text, arguments, pattern):
    with pytest.raises(TrueliftError, match=pattern):
        load(text, **arguments)


def test_a_long_line_of_files_is_refused(load, tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.yaml").write_text(f"extends: {number + 1}.yaml")
    with pytest.raises(TrueliftError, match="limit of 10 files"):
        load(team="extends: 0.yaml")


def test_flags_describe_one_table():
    spec = spec_from_table("data/users.csv.gz", Options(variant="arm", control="a", guardrails=("errors",)))
    assert (spec.id, spec.all_columns, list(spec.metrics)) == ("users", True, ["errors"])
    with pytest.raises(TrueliftError, match="--variant"):
        spec_from_table("users.csv", Options(control="a"))
