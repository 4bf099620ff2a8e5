from datetime import date

import duckdb
import pytest

from truelift.errors import TrueliftError
from truelift.reviewing.records import Day
from truelift.reviewing.services.metabase import publish

SQL = (
    "WITH counted AS (SELECT * FROM counts) "
    "SELECT day, allocation, eligible, exposed, cumulative_eligible, cumulative_exposed FROM counted ORDER BY day"
)
DAYS = [
    Day(
        day=date(2026, 3, n),
        allocation=0.5,
        eligible=10,
        exposed=4,
        cumulative_eligible=10 * n,
        cumulative_exposed=4 * n,
    )
    for n in (1, 2)
]


def query_of(card):
    return card["dataset_query"]["native"]["query"]


def test_two_cards_are_made_once_and_then_updated(metabase):
    metabase.page_size = 2
    for number in range(5):
        metabase.add_card({"name": f"checkout: daily exposure {number}"})
    links = publish("checkout", SQL, "snowflake")
    assert links == {"daily": f"{metabase.url}/question/6", "cumulative": f"{metabase.url}/question/7"}
    assert publish("checkout", SQL + " DESC", "snowflake") == links
    assert (len(metabase.cards), query_of(metabase.cards[7])) == (7, SQL + " DESC")
    assert metabase.cards[7]["dataset_query"]["database"] == 3


@pytest.mark.parametrize(
    ("engine", "driver", "sql", "names"),
    [
        ("snowflake", "snowflake", SQL, ["DAY", "CUMULATIVE_ELIGIBLE", "CUMULATIVE_EXPOSED"]),
        ("snowflake", "snowflake", SQL.replace("day,", 'day AS "day",'), ["day", "CUMULATIVE_ELIGIBLE"]),
        ("trino", "starburst", SQL, ["day", "cumulative_eligible", "cumulative_exposed"]),
        ("postgres", "postgres", SQL, ["day", "cumulative_eligible", "cumulative_exposed"]),
    ],
)
def test_the_axes_are_named_as_the_warehouse_spells_them(metabase, engine, driver, sql, names):
    metabase.databases[1]["engine"] = driver
    publish("checkout", sql, engine)
    settings = metabase.cards[2]["visualization_settings"]
    assert (settings["graph.dimensions"] + settings["graph.metrics"])[: len(names)] == names


def test_text_that_looks_like_a_template_tag_stays_text(metabase):
    warnings = []
    publish("checkout", "SELECT '{{{id}} [[x]]' AS day", "snowflake", warn=warnings.append)
    assert (duckdb.sql(query_of(metabase.cards[1])).fetchall(), warnings) == ([("{{{id}} [[x]]",)], [])


@pytest.mark.parametrize("engine", ["duckdb", "trino"])
def test_data_that_metabase_cannot_reach_is_charted_from_its_counts(metabase, engine):
    publish("checkout", "SELECT * FROM '/home/exposures.csv'", engine, days=DAYS)
    card = metabase.cards[1]
    rows = duckdb.sql(query_of(card)).fetchall()
    assert [Day(**dict(zip(Day.model_fields, row, strict=False))) for row in rows] == DAYS
    assert (card["dataset_query"]["database"], "last review" in card["description"]) == (1, True)


def test_a_choice_of_databases_is_settled_by_the_address_or_a_setting(metabase, monkeypatch):
    metabase.databases.append({"id": 4, "name": "Staging", "engine": "snowflake", "details": {"db": "STAGE"}})
    with pytest.raises(TrueliftError, match=r"METABASE_DATABASE.*'Warehouse', 'Staging'"):
        publish("checkout", SQL, "snowflake")
    publish("checkout", SQL, "snowflake", catalog="stage")
    assert metabase.cards[1]["dataset_query"]["database"] == 4
    monkeypatch.setenv("METABASE_DATABASE", "warehouse")
    monkeypatch.setenv("METABASE_COLLECTION", "12-reviews")
    publish("checkout", SQL, "snowflake")
    assert (metabase.cards[3]["dataset_query"]["database"], metabase.cards[3]["collection_id"]) == (3, 12)


@pytest.mark.parametrize("lands", [False, True])
def test_a_create_whose_reply_was_lost_makes_no_second_card(metabase, lands):
    metabase.fail("POST /api/card$", "drop", lands=lands)
    publish("checkout", SQL, "snowflake")
    assert len(metabase.cards) == 2


@pytest.mark.parametrize("status", [202, 400, 500])
def test_a_query_that_fails_is_reported_whatever_its_status(metabase, status):
    metabase.run, metabase.failed_query_status, warnings = duckdb.sql, status, []
    assert publish("checkout", SQL, "snowflake", warn=warnings.append)
    assert "counts does not exist" in warnings[0]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("METABASE_API_KEY", "mb_wrong"),
        ("METABASE_DATABASE", "Lake"),
        ("METABASE_COLLECTION", "99"),
        ("METABASE_COLLECTION", "Reviews"),
    ],
)
def test_a_wrong_setting_is_named(metabase, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(TrueliftError, match=variable):
        publish("checkout", SQL, "snowflake")
    assert not metabase.cards
