from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests import warehouses
from truelift.errors import TrueliftError
from truelift.reviewing.gathering.counts import from_rows
from truelift.reviewing.gathering.reconciliation import reconcile, unanswered
from truelift.reviewing.records import Classification
from truelift.spec import Spec
from truelift.spec.review import settings_in

ZONE, START, STOP = "America/New_York", pd.Timestamp("2026-03-04 14:00"), pd.Timestamp("2026-03-12")
PLATFORMS = {"iOS": "iOS", " ANDROID": "Android", "ipados": "iOS", "Web": "web", "mobile_web": "web"}
PLATFORMS |= {"Mobile": "mobile", "studios": None}
VERSIONS = {"5.9": (5, 9), "5.12": (5, 12), "v5.12.1": (5, 12, 1), "5.100.0-beta": (5, 100), "10 (77)": (10,)}
VERSIONS |= {"4.99.9": (4, 99, 9), "5": (5,), "unknown": None, "": None}
SPEC = {
    "id": "ours",
    "control": "a",
    "timezone": ZONE,
    "start": str(START),
    "end": "2026-03-11",
    "exposures": {"table": "seen.parquet", "unit": "id", "variant": "arm", "time": "ts", "experiment": "test"},
    "eligible": {"table": "active.parquet", "unit": "id", "time": "ts", "platform": "os", "version": "app"},
}
SPEC["eligible"]["where"] = "env = 'prod'"
MOBILE = Classification(type="existing_users", platform="mobile", version="5.12")
CASES = [
    MOBILE,
    Classification(type="onboarding", platform="mobile", version=">5.12"),
    Classification(type="existing_users", platform="both", version="5.9", apps={"iOS": "5.12.0", "Android": "5.9"}),
    Classification(type="onboarding", platform="web"),
    Classification(type="existing_users"),
    Classification(type="existing_users", version="5.12"),
    Classification(type="onboarding", platform="mobile", apps={"iOS": None}),
    Classification(type="onboarding", platform="both", apps={"iOS": None, "Android": None}),
    Classification(type="onboarding", platform="mobile", apps={"iOS": None, "Android": "5.12"}),
]


def spec_with(**changes):
    return Spec.model_validate({key: value for key, value in (SPEC | changes).items() if value is not None})


@pytest.fixture(scope="module")
def frames():
    """Two weeks around a change of clocks. The ids are numbers in one table and text in the other."""
    rng = np.random.default_rng(3)

    def times(n):
        return pd.Timestamp("2026-03-01", tz="UTC") + pd.to_timedelta(rng.integers(0, 14 * 86400, n), unit="s")

    seen = {"id": rng.integers(0, 700, 900), "ts": times(900), "test": rng.choice(["ours", "ours", "other"], 900)}
    seen["arm"] = rng.choice(["a", "b", "a", "b", "NA", None], 900)
    active = {"id": rng.integers(50, 800, 3000).astype(str), "ts": times(3000)}
    active |= {"os": rng.choice([*PLATFORMS, None], 3000), "app": rng.choice([*VERSIONS, None], 3000)}
    return {
        "seen": pd.DataFrame(seen),
        "active": pd.DataFrame(active | {"env": rng.choice(["prod"] * 5 + ["qa"], 3000)}),
    }


@pytest.fixture(scope="module")
def folder(frames, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, frame in frames.items():
        frame.to_parquet(folder / f"{name}.parquet")
    return folder


@pytest.fixture(scope="module")
def addresses(frames, folder, load):
    known = {}
    tables = {name: pa.Table.from_pandas(frame.astype({"ts": "datetime64[us, UTC]"})) for name, frame in frames.items()}
    return lambda engine: known.get(engine) or known.setdefault(engine, load(engine, tables, folder))


def oracle(frames, wanted, start=START, stop=STOP):
    """With sets of units."""

    def within(frame):
        local = frame.ts.dt.tz_convert(ZONE).dt.tz_localize(None)
        return frame.assign(day=local.dt.date, id=frame.id.astype(str))[(local >= start) & (local < stop)]

    def qualifies(row):
        system, version = PLATFORMS.get(row.os), VERSIONS.get(row.app)
        is_app = system in ("iOS", "Android", "mobile")
        if wanted.platform == "web" or (wanted.platform and not is_app):
            return wanted.platform == "both" or system == wanted.platform
        if wanted.apps and system != "mobile" and system not in wanted.apps:
            return False
        if (lowest := wanted.apps.get(system, wanted.version)) is None:
            return True
        return bool(version) and {">5.12": version > (5, 12), "5.9": version >= (5, 9)}.get(lowest, version >= (5, 12))

    seen, active = within(frames["seen"]), within(frames["active"]).query("env == 'prod'")
    exposed = seen[(seen.test == "ours") & seen.arm.isin(["a", "b"])]
    eligible = active[[qualifies(row) for row in active.itertuples()]]
    rows = []
    for day in sorted({*active.day, *exposed.day}):
        (was_eligible, is_eligible), (was_exposed, is_exposed) = (
            (set(frame.id[frame.day < day]), set(frame.id[frame.day <= day])) for frame in (eligible, exposed)
        )
        today, strangers = set(eligible.id[eligible.day == day]), is_exposed - set(eligible.id)
        if wanted.type == "onboarding":
            daily = is_eligible - was_eligible, is_exposed - was_exposed
        else:
            daily = today, (is_exposed & today) | (strangers & set(active.id[active.day == day]))
        rows.append((day, 1, *map(len, (*daily, is_eligible, is_exposed, strangers))))
    return rows


def rows_of(reconciliation):
    return [tuple(day.model_dump().values()) for day in reconciliation.days]


@pytest.mark.parametrize("wanted", CASES)
def test_files_and_their_statement_alone_give_the_oracles_counts(wanted, frames, folder):
    found = reconcile(spec_with(), folder, wanted)
    assert rows_of(found) == oracle(frames, wanted) == duckdb.connect().execute(found.sql).fetchall()


@pytest.mark.parametrize("wanted", CASES[:3])
@pytest.mark.parametrize("engine", ["duckdb", *warehouses.REMOTE])
def test_every_engine_gives_the_oracles_counts(engine, wanted, frames, folder, addresses):
    found = reconcile(spec_with(warehouse=addresses(engine)), folder, wanted)
    assert rows_of(found) == oracle(frames, wanted)
    if engine == "trino":  # from no schema at all
        assert from_rows(warehouses.trino(found.sql), wanted.type).days == found.days
    if engine in warehouses.REMOTE:
        assert found.sql.lower().count('"ts" >= ') == 2, "each table is bounded on its bare time column"


def test_the_statement_for_snowflake_needs_no_connection(frames, folder, addresses, snowflake_login):
    import snowflake.connector

    elsewhere = {"network_timeout": 60, "database": "ANOTHER", "schema": "PUBLIC"}
    nowhere = addresses("snowflake").partition("?")[0] + "?host=127.0.0.1&port=1"
    asked = unanswered(spec_with(warehouse=nowhere), folder, MOBILE, exposure_times="instant", eligible_times="instant")
    with snowflake.connector.connect(**snowflake_login | elsewhere) as connection:
        rows = connection.cursor(snowflake.connector.DictCursor).execute(asked.sql).fetchall()
    assert rows_of(from_rows(rows, asked.type)) == oracle(frames, MOBILE)


def test_files_as_a_spreadsheet_saves_them(frames, tmp_path):
    for name, frame in frames.items():
        local = frame.assign(ts=frame.ts.dt.tz_convert(ZONE).dt.strftime("%Y/%m/%d %H:%M:%S")).rename(columns=str.upper)
        local.to_csv(tmp_path / f"{name}.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    tables = {key: SPEC[key] | {"table": SPEC[key]["table"][:-7] + "csv"} for key in ("exposures", "eligible")}
    assert rows_of(reconcile(spec_with(**tables), tmp_path, MOBILE)) == oracle(frames, MOBILE)


def test_with_no_dates_the_exposures_give_them_and_a_stray_row_does_not(frames, folder, tmp_path):
    seen = frames["seen"][frames["seen"].ts.between("2026-03-05 05:00Z", "2026-03-10 03:59Z")]
    stray = seen[:1].assign(ts=pd.Timestamp("2099-01-01", tz="UTC"), arm="a", test="ours")
    pd.concat([seen, stray]).to_parquet(tmp_path / "seen.parquet")
    spec = spec_with(start=None, end=None, exposures=SPEC["exposures"] | {"table": str(tmp_path / "seen.parquet")})
    days = pd.Timestamp("2026-03-05"), pd.Timestamp("2026-03-10")
    assert rows_of(reconcile(spec, folder, MOBILE)) == oracle(frames, MOBILE, *days)


@pytest.mark.parametrize(
    ("declared", "current", "shares", "source"),
    [
        (None, 0, [1] * 8, "assumed"),
        (None, 0.3, [0.3] * 8, "platform"),
        ([{"share": "10%"}, {"from": "2026-03-07 18:00", "share": 1}], 0.3, [0.1] * 3 + [1] * 5, "spec"),
        ([{"from": "2026-03-06", "share": 0.5}], None, [0] * 2 + [0.5] * 6, "spec"),
    ],
)
def test_the_allocation(declared, current, shares, source, folder):
    found = reconcile(spec_with(allocation=declared), folder, MOBILE, allocation=current)
    assert ([day.allocation for day in found.days], found.allocation_from) == (shares, source)


def test_a_filter_with_no_column_is_noted(frames, folder):
    found = reconcile(spec_with(eligible=SPEC["eligible"] | {"platform": None, "version": None}), folder, MOBILE)
    assert rows_of(found) == oracle(frames, Classification(type="existing_users"))
    assert ["`platform`" in found.notes[0], "`version`" in found.notes[1]] == [True, True]


@pytest.mark.parametrize(
    ("changes", "wanted", "message"),
    [
        ({"eligible": None}, MOBILE, "Give `eligible`"),
        ({}, Classification(), "Give `classification"),
        ({"id": "our"}, MOBILE, "Did you mean 'ours'"),
        ({"eligible": SPEC["eligible"] | {"version": "ap"}}, MOBILE, "Did you mean 'app'"),
        ({"start": "2027-01-01", "end": None}, MOBILE, "no exposures"),
        ({}, Classification(type="onboarding", version="5'; --"), "is not a version"),
    ],
)
def test_bad_input_is_refused(changes, wanted, message, folder):
    with pytest.raises(TrueliftError, match=message):
        reconcile(spec_with(**changes), folder, wanted)


def test_versions_stored_as_numbers_are_refused(frames, folder, tmp_path):
    frames["active"].assign(app=5.1).to_parquet(tmp_path / "active.parquet")
    with pytest.raises(TrueliftError, match="Store it as text"):
        reconcile(spec_with(eligible=SPEC["eligible"] | {"table": str(tmp_path / "active.parquet")}), folder, MOBILE)


@pytest.mark.parametrize("dates", [(None, None), ("2026-03-08", "2026-03-01"), ("2026-03-01", "2026-03-01 00:00")])
def test_steps_out_of_order_are_refused_with_the_settings(dates):
    with pytest.raises(TrueliftError, match="rising order"):
        settings_in({"allocation": [{"from": day, "share": 0.5} for day in dates]}, "team.yaml")


def test_rows_as_clients_give_them():
    names = ["DAY", "ALLOCATION", "ELIGIBLE", "EXPOSED", "CUMULATIVE_ELIGIBLE", "CUMULATIVE_EXPOSED"]
    named = dict(zip(names, ["2026-03-02T00:00:00-08:00", "1.0", "5", 4.0, Decimal(8), 6], strict=True))
    found = from_rows([named, [datetime(2026, 3, 1), 0.5, 3, 2, 3, 2, 0]], "onboarding")
    assert rows_of(found) == [(date(2026, 3, 1), 0.5, 3, 2, 3, 2, 0), (date(2026, 3, 2), 1, 5, 4, 8, 6, None)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["2026-03-01", 1, 3, 2]], "`cumulative_eligible` is missing"),
        ([["March", 1, 3, 2, 3, 2]], "in `day`"),
        (["text"], "as an object or a list"),
        ([["2026-03-01", 50, 3, 2, 3, 2]], "not a share"),
        ([["2026-03-01", 1, 3, 2, 3, 2]] * 2, "comes twice"),
        ([["2026-03-01", 1, 3, 2, 3, 2], ["2026-03-02", 1, 1, 1, 1, 1]], "running total"),
    ],
)
def test_impossible_rows_are_refused(rows, message):
    with pytest.raises(TrueliftError, match=message):
        from_rows(rows, "onboarding")


def test_the_statement_says_when_it_read_a_converted_copy(tmp_path):
    (tmp_path / "seen.csv").write_text("id,arm,ts\né,a,2026-03-05 12:00:00\n", encoding="utf-16")
    table = {"table": "seen.csv", "encoding": "utf-16", "unit": "id", "time": "ts"}
    spec = spec_with(exposures=table | {"variant": "arm"}, eligible=table)
    sql = reconcile(spec, tmp_path, Classification(type="onboarding")).sql
    assert sql.startswith("-- A path under <scratch>") and "'<scratch>/" in sql
