import gzip
import json
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import truelift
from tests.warehouse.embedded.samples import EXPECTED, ROWS, read, refusal, summary, write

RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
FRAME = pd.DataFrame(RECORDS)

JSON = {
    "t.jsonl": LINES,
    "array.json": json.dumps(RECORDS, indent=2),
    "bom.ndjson": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "t.jsonl.gz": gzip.compress(LINES.encode()),
    "types.jsonl": LINES.replace("2.5", '"2.5"').replace('"user_id": 3', '"user_id": "3"'),
    "nested.jsonl": LINES.replace("}", ', "context": {"arm": "X"}, "a/b~": [1]}'),
}
FRAMES = {
    "pandas": FRAME,
    "nullable": FRAME.convert_dtypes(),
    "backed by Arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "categories": FRAME.astype({"arm": "category"}),
    "objects": FRAME.astype(object),
    "text": FRAME.astype(str),
    "indexed": FRAME.set_index(["user_id", "arm"]),
    "reversed": FRAME[::-1],
    "Polars": pl.DataFrame(RECORDS),
    "Polars categories": pl.DataFrame(RECORDS).cast({"arm": pl.Categorical}),
    "lazy": pl.LazyFrame(RECORDS),
    "Arrow": pa.Table.from_pylist(RECORDS),
}


def parquet(path, table):
    path.parent.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(pa.table(table), path)
    return path


@pytest.mark.parametrize("name", JSON)
def test_json(tmp_path, name):
    assert summary(write(tmp_path / name, JSON[name]), unit="user_id") == EXPECTED


def test_json_in_another_encoding(tmp_path):
    path = write(tmp_path / "t.jsonl", LINES.encode("utf-16"))
    assert "--encoding" in refusal(summary, path)
    assert summary(path, encoding="utf-16") == EXPECTED


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "no rows"), (LINES[:-9], "Malformed JSON"), (LINES.replace('"arm"', '"Arm"', 1), "'Arm', 'arm'")],
    ids=["empty", "cut", "a key in two spellings"],
)
def test_json_that_is_refused(tmp_path, text, words):
    assert words in refusal(summary, write(tmp_path / "t.jsonl", text))


def test_json_keeps_offsets_and_finds_a_late_key(tmp_path):
    path = write(tmp_path / "t.jsonl", '{"n": 1}\n' * 25_000 + '{"v": "2026-03-14T17:30:00+02:00"}\n')
    assert read(path, "time")[-2:] == [None, datetime(2026, 3, 14, 15, 30)]


def test_parquet_as_one_file_and_as_partitions(tmp_path):
    FRAME.set_axis([9, 4, 7, 1]).to_parquet(tmp_path / "t.parquet")  # such an index is saved as a column
    FRAME.to_parquet(tmp_path / "parts", partition_cols=["arm"])
    assert summary(tmp_path / "t.parquet") == summary(tmp_path / "parts") == EXPECTED


def test_parquet_parts_may_differ_in_type_and_order_but_not_lack_a_column(tmp_path):
    parquet(tmp_path / "a.parquet", {"arm": ["C", "C"], "revenue": [1, 3]})
    parquet(tmp_path / "b.parquet", {"Revenue": [3.5, 1204.5], "arm": ["Tö", "Tö"], "new": ["a", "b"]})
    assert summary(tmp_path, metric="revenue") == EXPECTED
    parquet(tmp_path / "c.parquet", {"variant": ["C"], "revenue": [9]})
    assert "Only 2 of the 3 files" in refusal(summary, tmp_path)


@pytest.mark.parametrize(
    "times",
    [
        pa.array([datetime(2026, 3, 14, 16, 30)], pa.timestamp("ns")),
        pa.array([datetime(2026, 3, 14, 15, 30, tzinfo=UTC)], pa.timestamp("ms", "Asia/Tokyo")),
        pa.array([1773502200000]),
        pa.array([" 14/03/2026 16:30"]),
    ],
    ids=lambda times: str(times.type),
)
def test_typed_times(tmp_path, times):
    path = parquet(tmp_path / "t.parquet", {"v": times})
    assert read(path, "time", timezone="Europe/Berlin") == [datetime(2026, 3, 14, 15, 30)]


def test_typed_floats(tmp_path):
    path = tmp_path / "t.parquet"
    assert read(parquet(path, {"v": [1.5, float("nan")]}), "number") == [1.5, None]
    assert "infinite" in refusal(read, parquet(path, {"v": [float("inf")]}), "number")
    assert "rounded" in refusal(read, parquet(path, {"v": [2.0**60]}), "text_id")


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_frames(frame):
    assert summary(frame, unit="user_id") == EXPECTED


def test_an_odd_object_deep_in_a_frame_is_not_rounded_or_lost():
    frame = pd.DataFrame({"arm": ["C", "T"] * 5000, "v": pd.Series([1] * 10_000, dtype=object)})
    frame.loc[9997, "v"] = 1.5
    assert summary(frame)[1] == {"v": (1, pytest.approx(1 + 0.5 / 5000, abs=1e-12))}
    frame.loc[9997, "v"] = "refunded"
    assert "'refunded'" in refusal(summary, frame)
    assert frame.v.dtype == object


def test_objects_of_other_kinds():
    times = [datetime(2026, 3, 1, 23, tzinfo=timezone(timedelta(hours=-5)))] * 4
    columns = {"arm": [False, False, True, True], "at": times, "paid": [True, None, True, False], "tags": [[1]] * 4}
    frame = pd.DataFrame(columns | {"v": [Decimal("1.5"), 2, 3, 4.0]}, dtype=object)
    results = truelift.analyze(frame, variant="arm", control=False, time="at", missing="zero")
    assert {row.metric: row.control.value for row in results.overall} == {"paid": 0.5, "v": 1.75}
    assert str(results.dates.first_exposure) == "2026-03-02"


def test_names_that_differ_in_case_alone_are_two_columns(tmp_path):
    columns = {"arm": list("CCTT"), "v": [1, 1, 2, 2], "V": [3, 3, 4, 4], "v_2": [5, 5, 6, 6]}
    for source in (pd.DataFrame(columns), parquet(tmp_path / "t.parquet", columns)):
        assert summary(source)[1] == {"v": (1, 2), "V": (3, 4), "v_2": (5, 6)}


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (pd.concat([FRAME, FRAME.revenue], axis=1), "2 columns named 'revenue'"),
        (FRAME.assign(wave=1j), "Pass only the columns you need"),
        (FRAME.revenue, "Cannot analyze a Series"),
    ],
)
def test_frames_that_are_refused(frame, words):
    assert words in refusal(summary, frame, metric="revenue")


@pytest.mark.parametrize(
    "where", ["n > 9", "zip = '007'", "is_real", "day >= '2026-03-02'", "lower(Env) = 'prod'", "price < 1000"]
)
def test_where_sees_text_as_what_it_spells_and_spares_the_rows_it_drops(tmp_path, where):
    kept, dropped = "10,007,yes,13/03/2026,PROD,$9.50", '9,7,no,28/02/2026,dev,"$1,000.00"'
    write(tmp_path / "t.csv", f"arm,v,n,zip,is_real,day,env,price\nC,1,{kept}\nT,2,{kept}\nT,junk,{dropped}\n")
    spec = {"exposures": {"table": "t.csv", "variant": "arm", "where": where}, "metrics": {"v": {"value": "v"}}}
    assert truelift.analyze(write(tmp_path / "s.yaml", json.dumps(spec)), control="C").arms == {"C": 1, "T": 1}
