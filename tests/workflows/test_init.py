import json
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest
import yaml

import truelift
from tests import warehouses
from truelift.documents import read_yaml
from truelift.errors import TrueliftError
from truelift.workflows.init import init

SPEC = Path("experiment.yaml")
SHOP = {
    "orders.csv": "order_id,customer_id,created_at,amount\n"
    "1,1,2026-03-02 10:00,10\n1,1,2026-03-02 10:05,10\n2,3,2026-03-02 11:00,30\n3,4,2026-03-20 11:00,50\n",
    "users.csv": "id,signup_date,country,age,is_bot\n"
    "1,2025-01-01,NO,20,no\n2,2025-01-02,SE,30,no\n3,2025-01-03,NO,40,no\n4,2025-01-04,SE,50,no\n5,2025-01-04,SE,9,yes\n",
    "seen.csv": "user_id,app_version,variant,ts,viewport\n"
    + "".join(f"{n},1.{n},{arm},2026-03-01 09:00,{'ml'[n % 2]}\n" for n, arm in enumerate("AABBB", 1)),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(files, *, answers=None, out=SPEC, force=False, **options):
    """The spec that init writes for these files. `answers` are typed at the first question that holds each key."""
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    left, asked = list(answers or []), []

    def prompt(question):
        asked.append(question)
        assert len(asked) < 60, asked  # one that needs an answer would be put for ever
        return left.pop(0)[1] if left and left[0][0] in question else ""

    init(list(files), out, options, force=force, prompt=None if answers is None else prompt)
    assert not left
    return read_yaml(out)


def values(spec=SPEC, **options):
    return {row.metric: (row.control.value, row.treatment.value) for row in truelift.analyze(spec, **options).overall}


def test_logs_in_any_order_give_a_spec_that_analyze_runs():
    spec = written(SHOP, control="A", window="1w", spammers="exclude", out=Path("specs/shop.yaml"))
    assert spec["exposures"] == {"table": "../seen.csv", "variant": "variant", "unit": "user_id", "time": "ts"}
    assert (spec["units"], spec["segments"]) == ({"table": "../users.csv", "unit": "id"}, ["viewport"])
    assert values("specs/shop.yaml") == {"any_orders": (0.5, 0.5), "orders": (0.5, 0.5), "amount": (5, 15)}


@pytest.mark.parametrize(("first", "time"), [("ts", "ts"), ("ticket", None)])
def test_a_first_column_that_counts_up_is_no_metric_but_may_be_the_time(first, time):
    rows = "".join(f"{1_770_000_000 + n},{n},{'AB'[n % 2]},{n % 7}\n" for n in range(400))
    spec = written({"seen.csv": f"{first},user_id,variant,paid\n{rows}"}, control="A")
    assert (spec["exposures"].get("time"), list(spec["metrics"])) == (time, ["paid"])


def test_row_numbers_are_not_taken_for_a_count_of_units():
    rows = "".join(f"{n + 1},{'AB'[n % 2]},{n % 3 // 2}\n" for n in range(400))
    assert "count" not in written({"seen.csv": f"n,variant,paid\n{rows}"}, control="A")["exposures"]


def test_every_commented_line_can_be_switched_on():
    written(SHOP, control="A")
    lines = SPEC.read_text().replace("YYYY-MM-DD", "2026-03-01", 1).replace("YYYY-MM-DD", "2026-03-30").splitlines()
    SPEC.write_text("\n".join(line.replace("# ", "", line.lstrip().startswith("#")) for line in lines[1:]))
    results = truelift.analyze(SPEC)
    assert {"split", "start", "end", "window", "lookback", "primary"} <= read_yaml(SPEC).keys()
    assert "age" in results.metrics


def test_a_person_is_asked_and_asked_again(capsys):
    answers = [
        ("control", ""),
        ("control", "C"),
        ("control", "b"),
        ("split", "A=40,B=60"),
        ("Which metrics", "amount, any_orders, age"),
        ("lower better", "age"),
        ("decide", "amount"),
        ("not get worse", "any_orders"),
        ("window", "7"),
        ("window", "7d"),
        ("spammers", "cap"),
        ("viewport", "country,viewport"),
    ]
    spec = written(SHOP, answers=answers)
    assert (spec["control"], spec["split"], spec["window"]) == ("B", {"A": "40", "B": "60"}, "7d")
    assert (spec["primary"], spec["guardrails"]) == (["amount"], ["any_orders"])
    assert spec["metrics"]["age"] == {"value": "age", "better": "lower"}
    assert (spec["spammers"], spec["segments"]) == ({"action": "cap", "column": "is_bot"}, ["country", "viewport"])
    said = capsys.readouterr()
    assert "'C' is not one of the choices" in said.err and "'7' is not a window" in said.err and not said.out


def test_a_wrong_proposal_is_corrected_by_answers_or_by_flags():
    answers = [
        ("Is that right", "n"),
        ("of seen holds the time", "none"),
        ("of orders holds the event's own id", "none"),
        ("What does users hold", "spammers"),
        ("control", "A"),
        ("what date", "2026/3/1"),
    ]
    asked = written(SHOP, answers=answers)
    flags = {"time": "none", "columns": ["orders.id=none"], "roles": ["users=spammers"], "start": "2026-03-01"}
    assert written(SHOP, control="A", force=True, **flags) == asked
    assert "time" not in asked["exposures"] and "id" not in asked["sources"]["orders"] and "ids" in asked["spammers"]


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        pytest.param(
            {"t.csv": "Export\n\n;userID;Test Group;Spend;pre_spend;Zip code\n0;1;Control;1,5;1;7\n1;2;New;2,5;;8\n"},
            {},
            {"Spend": (1.5, 2.5)},
            id="a table as Excel saves it",
        ),
        pytest.param(
            {"t.csv": "user,arm,spend\n1,control,1\n1,control,2\n2,b,5\n"},
            {},
            {"t": (2, 1), "spend": (3, 5)},
            id="one log with the arm on each event",
        ),
        pytest.param(
            {
                "t.csv": "user,arm,event,at,spend\n1,control,buy,2026-03-01 10:00,50\n"
                "1,control,exposure,2026-03-02 10:00,\n1,control,buy,2026-03-03 10:00,3\n"
                "2,b,exposure,2026-03-02 10:00,\n2,b,buy,2026-03-03 10:00,5\n"
            },
            {},
            {"any_buy": (1, 1), "buy": (1, 1), "spend": (3, 5)},
            id="one log in which exposure is an event",
        ),
        pytest.param(
            {"t.csv": "day,arm,visitors,orders,order_rate\n2026-03-01,control,100,10,0.1\n2026-03-01,b,50,10,0.2\n"},
            {},
            {"orders": (0.1, 0.2)},
            id="totals",
        ),
        pytest.param(
            {
                "e.csv": "experiment,uid,bucket,at\nold,1,b,1772000000\nnew,1,control,1773000000\nnew,2,b,1773000000\n",
                "log.jsonl": '{"uid": 1, "at": 1773000001, "event": "it\'s paid", "value": 4}\n'
                '{"uid": 2, "at": 1773000001, "event": "view"}\n',
            },
            {"id": "new", "metrics": ["value", "any_view"]},
            {"value": (4, 0), "any_view": (0, 1)},
            id="a team's exposures and one log of all events",
        ),
        pytest.param(
            {"e.csv": "id,arm\n1,control\n2,b\n", "outcomes.csv": "id,paid,spend\n1,no,0\n2,yes,9\n"},
            {},
            {"paid": (0, 1), "spend": (0, 9)},
            id="outcomes in a second table",
        ),
        pytest.param(
            {"e.csv": "user,arm\n1,control\n2,b\n", "lines.csv": "user,order_id,price\n1,7,2\n1,7,3\n2,8,1\n"},
            {"metrics": ["price"]},
            {"price": (5, 1)},
            id="an order's lines are not repeats",
        ),
    ],
)
def test_shapes_of_data(files, options, expected):
    written(files, **options)
    assert values() == expected


def test_earlier_values_and_unwanted_outcomes_are_marked(capsys):
    spec = written({"t.csv": "arm,spend,spend_before,crashes,crash_free\ncontrol,1,1,0,1\nb,2,1,1,0\n"})
    assert spec["metrics"] == {
        "spend": {"value": "spend", "pre": "spend_before"},
        "crashes": {"value": "crashes", "better": "lower"},
        "crash_free": {"value": "crash_free"},
    }
    assert "crashes: lower is better" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["007", "no", "1e3", "a: b #c", "x'; drop \\ \"é", "{*a}\nid: x", "~", "\u2028x\x85y"])
def test_names_stay_text_for_any_yaml_reader(name):
    cell, name = '"' + name.replace('"', '""') + '"', name.strip()
    written({"t.csv": f"arm,{cell},y\n{cell},1,2\nb,3,4\n"}, control=name, metrics=["y"], segments=[name])
    spec = yaml.safe_load(SPEC.read_text(encoding="utf-8"))
    assert (spec["id"], spec["control"], spec["segments"]) == ("t", name, [name])
    assert truelift.analyze(SPEC).control == name


@pytest.mark.parametrize(
    ("files", "options", "pattern"),
    [
        ({"t.csv": "arm,v\nA,1\nB,2\n"}, {}, "'A', 'B'. Answer with --control"),
        ({"t.csv": "arm,v\n0,1\n1,2\n"}, {}, "--control"),
        ({"t.csv": "arm,v\ncontrol_a,1\ncontrol_b,2\n"}, {}, "--control"),
        ({"t.csv": "arm,v\nA,1\nB,2\n"}, {"control": "C"}, "'C' is not one of"),
        ({"t.csv": "age_group,v\nA,1\nB,2\n"}, {}, "--variant"),
        ({"t.csv": "arm,v\ncontrol,1\n"}, {}, "fewer than two"),
        ({"t.csv": "arm,v\n"}, {}, "no rows"),
        ({"t.csv": "arm,note\ncontrol,a\nb,b\n"}, {}, "needs a metric"),
        ({"t.csv": "arm,v\ncontrol,1\nb,\nb,2\n"}, {}, "--missing zero|drop"),
        ({"t.csv": "arm,v\ncontrol,1\nb,2\n"}, {"spammers": "cap"}, "--spammer-column"),
        ({"t.csv": "arm,v\ncontrol,1\nb,2\n"}, {"roles": ["events"]}, "like orders=events"),
        ({"t.csv": "experiment,arm,v\nx,control,1\ny,b,2\n"}, {}, "'x', 'y'. Answer with --id"),
        ({"t.csv": "arm,v,day\ncontrol,1,01/02/2026\nb,2,01/02/2026\n"}, {}, "--date-order"),
        (dict.fromkeys(["a.csv", "b.csv"], "user,arm,v\n1,control,1\n2,b,2\n"), {}, "quoted glob"),
        (SHOP | {"calls.csv": "id,at\n1,2026-03-02\n"}, {}, r"--column calls\.unit=COL"),
        (SHOP, {"control": "A", "time": "none"}, "--start"),
        (SHOP, {"control": "A", "max_events": "orders"}, "like orders=100"),
    ],
)
def test_without_a_terminal_what_cannot_be_told_is_an_error_and_nothing_is_written(files, options, pattern):
    with pytest.raises(TrueliftError, match=pattern):
        written(files, **options)
    assert {path.name for path in Path().iterdir()} == set(files)


def test_flags_reach_the_spec():
    flags = {"date_order": "dmy", "missing": "zero", "alpha": "10%", "timezone": "Europe/Berlin", "end": "2026-02-01"}
    spec = written({"t.csv": "arm,v,day\ncontrol,1,01/02/2026\nb,,01/02/2026\nb,4,01/02/2026\n"}, **flags)
    assert (spec["alpha"], spec["timezone"], values()) == ("0.1", "Europe/Berlin", {"v": (1, 2)})
    spec = written(SHOP, control="A", spammers="cap", max_events="orders=5", segments=["none"], force=True)
    assert spec["spammers"] == {"action": "cap", "column": "is_bot", "source": "orders", "max_events": "5"}
    assert spec["segments"] == []


def test_a_join_that_finds_nothing_is_pointed_out(capsys):
    written(SHOP, control="A", columns=["orders.unit=amount"])
    assert "No row of orders" in capsys.readouterr().err


def test_no_file_is_replaced_without_force_and_no_table_ever():
    SPEC.write_text("mine: 1")
    with pytest.raises(TrueliftError, match="--force"):
        written(SHOP, control="A")
    with pytest.raises(TrueliftError, match=r"End it in \.yaml"):
        written(SHOP, control="A", out=Path("users.csv"), force=True)
    assert SPEC.read_text() == "mine: 1"


@pytest.mark.parametrize("engine", ["duckdb", *warehouses.REMOTE])
def test_a_warehouse_gives_the_same_spec_and_keeps_its_secret(engine, load, tmp_path, capsys):
    times = pa.array([1772355600_000_000] * 4, pa.timestamp("us"))
    tables = {
        "seen": {"user_id": [1, 2, 3, 4], "experiment": list("xxxy"), "arm": list("ABBC"), "exposed_at": times},
        "events": {
            "user_id": [1, 2, 2, 3],
            "ts": times,
            "event": ["buy", "buy", "buy", "it's"],
            "value": [1.5, 2, 3, None],
        },
        "users": {"id": [1, 2, 3], "viewport": list("sms"), "is_bot": [False] * 3},
    }
    address = load(engine, {name: pa.table(columns) for name, columns in tables.items()}, tmp_path)
    init(list(tables), SPEC, {"warehouse": address, "id": "x", "control": "A"}, force=False, prompt=None)
    found = {name.lower(): pair for name, pair in values(warehouse=address).items()}
    assert found == {"any_buy": (1, 0.5), "buy": (1, 1), "value": (1.5, 2.5), "any_it's": (0, 0.5), "it's": (0, 0.5)}
    spec = read_yaml(SPEC)
    assert [name.lower() for name in (*spec["segments"], spec["spammers"]["column"])] == ["viewport", "is_bot"]
    if "@" in address and (password := address.partition("://")[2].rpartition("@")[0].partition(":")[2]):
        assert f":{password}@" not in SPEC.read_text() + capsys.readouterr().err


@pytest.mark.parametrize("engine", warehouses.REMOTE)
def test_dates_bound_what_is_scanned_in_a_warehouse(engine, load, tmp_path, capsys):
    arms, experiments = ["control", "new"] * 20 + ["ancient"] * 20, ["x"] * 40 + ["long_ago"] * 20
    times = [datetime(2026, 3, 5)] * 40 + [datetime(2025, 3, 5)] * 20
    columns = {"user_id": range(60), "variant": arms, "experiment": experiments, "exposed_at": times}
    address = load(engine, {"exposures": pa.table(columns | {"spend": [0.5, 1.5, 4.0] * 20})}, tmp_path)
    init(["exposures"], SPEC, {"warehouse": address, "start": "2026-03-01"}, force=False, prompt=None)
    assert "Rows in each arm: 'control' 20, 'new' 20\n" in capsys.readouterr().err
    assert yaml.safe_load(SPEC.read_text())["id"] == "x"  # not asked, as only one experiment is in these dates


def tracked(user, event, hour, **properties):
    times = {"received_at": "2026-03-02T00:00:00Z", "timestamp": f"2026-03-01T{hour:02}:00:00Z"}
    return json.dumps({"user_id": user, "event": event, **times, "properties": properties}) + "\n"


def test_an_analytics_export_with_the_arm_and_the_money_in_its_properties():
    log = [tracked(n, "Experiment Viewed", 9, experiment_id="x", variation_name=arm) for n, arm in enumerate("AABB")]
    log += [tracked(0, "Experiment Viewed", 7, experiment_id="other", variation_name="B")]
    log += [tracked(n, "Order Completed", hour, revenue=paid) for n, hour, paid in [(0, 8, 99), (0, 10, 5), (2, 10, 8)]]
    spec = written({"tracks.jsonl": "".join(log)}, id="x", control="A")
    assert (spec["exposures"]["variant"], spec["exposures"]["time"]) == ("properties.variation_name", "timestamp")
    assert values() == {"any_order_completed": (0.5, 0.5), "order_completed": (0.5, 0.5), "revenue": (2.5, 4)}


def test_an_event_column_that_never_varies_is_no_metric_and_a_whole_arm_needs_no_decimals():
    seen = "user_id,variant\n" + "".join(f"{n},{n % 2}.0\n" for n in range(120))
    orders = "user_id,quantity,amount\n" + "".join(f"{n // 2},0,{n % 7}\n" for n in range(120))
    spec = written({"seen.csv": seen, "orders.csv": orders}, control="0")
    assert (spec["control"], list(spec["metrics"])) == ("0.0", ["any_orders", "orders", "amount"])


def test_a_review_can_tie_conversion_to_the_purchases_of_a_fresh_spec():
    loads = {"loads.csv": "user_id,at,ms\n1,2026-03-02 10:00,100\n3,2026-03-02 10:00,200\n"}
    written(SHOP | loads, control="A")
    Path("text.md").write_text("Conversion was 90% in control.")
    (claim,) = truelift.check("text.md", truelift.analyze(SPEC)).claims
    assert (claim.metric, claim.status) == ("any_orders", "contradicted")
