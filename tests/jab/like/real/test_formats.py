"""Whatever reads the real file reads the miniature, and finds the same types."""

import csv
import re
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.jab.like.likenesses import imitated
from truelift.jab.like.times import read_times, spelled_times

RNG = np.random.default_rng(2)
ROWS = 400
REAL = pd.DataFrame(
    {
        "user id": np.arange(ROWS, dtype="int32"),
        "größe": RNG.normal(1700, 90, ROWS).round(1),
        "plan": RNG.choice(["a; b", 'c, "d"', "é: no"], ROWS),
        "paid": RNG.random(ROWS) < 0.4,
        "seen": pd.Timestamp("2026-03-01") + pd.to_timedelta(RNG.integers(10**6, size=ROWS), "s"),
        "y": np.where(RNG.random(ROWS) < 0.1, np.nan, RNG.normal(size=ROWS)),
    }
)
EUROPEAN = {"sep": ";", "decimal": ",", "encoding": "windows-1252"}


@pytest.mark.parametrize(
    ("name", "write", "read", "options"),
    [
        ("a.tsv", partial(REAL.to_csv, sep="\t", index=False), partial(pd.read_csv, sep="\t"), {}),
        ("a.csv.gz", REAL.to_csv, pd.read_csv, {}),
        ("a.csv", partial(REAL.to_csv, **EUROPEAN), partial(pd.read_csv, **EUROPEAN), {"encoding": "windows-1252"}),
        (
            "a.xlsx",
            partial(REAL.to_excel, sheet_name="Q&A", startrow=2),
            partial(pd.read_excel, sheet_name="Q&A", skiprows=2, engine="openpyxl"),
            {},
        ),
        (
            "a.jsonl",
            partial(REAL.to_json, orient="records", lines=True, date_format="iso"),
            partial(pd.read_json, lines=True),
            {},
        ),
    ],
    ids=["tsv", "gzip", "european", "workbook", "json"],
)
def test_the_same_call_reads_both(tmp_path, name, write, read, options):
    write(tmp_path / name)
    _, file = imitated(tmp_path / name, "y", size=0.2, **options)
    real, fake = read(tmp_path / name), read(file)
    assert file.name == name.replace("a", "data", 1)
    assert list(fake.dtypes.items()) == list(real.dtypes.items())
    assert set(fake.plan) == set(REAL.plan)
    assert fake["größe"].mean() == pytest.approx(1700, abs=25)


def test_parquet_keeps_its_types(tmp_path):
    real = REAL.assign(
        day=REAL.seen.dt.date, zoned=REAL.seen.dt.tz_localize("UTC").dt.as_unit("us"), tags=[["x"]] * ROWS
    )
    real.assign(seen=REAL.seen.dt.as_unit("us"), plan=REAL.plan.astype(object)).to_parquet(tmp_path / "a.parquet")
    _, file = imitated(tmp_path / "a.parquet", "y", size=0.2)
    assert pq.read_schema(file).types == pq.read_schema(tmp_path / "a.parquet").types


def test_cells_are_spelled_as_the_real_ones(tmp_path):
    spellings = {
        "price": (lambda x: f"${x * 9000:,.2f}", r"\$\d{1,3}(,\d{3})?\.\d\d"),
        "share": (lambda x: f"{x:.0%}", r"\d+%"),
        "count": (lambda x: f"{x * 90:.0f}.0" if x > 0.2 else "NA", r"\d+\.0|NA"),
        "score": (lambda x: f"{x:.3f}" if x > 0.1 else "?", r"[01]\.\d{3}|\?"),
        "code": (lambda x: f"{x * 3:03.0f}", r"00[0-3]"),
        "day": (lambda x: f"3/{x * 27 + 1:.0f}/2026", r"3/[1-9]\d?/2026"),
        "y": (lambda x: "Yes" if x > 0.5 else "No", "Yes|No"),
    }
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8-sig") as file:
        rows = ([spell(RNG.random()) for spell, _ in spellings.values()] for _ in range(ROWS))
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([list(spellings), *rows])
    _, file = imitated(tmp_path / "a.csv", "Y", size=0.2)
    header, *lines, last = file.read_bytes().decode().split("\r\n")
    assert (header[:9], last) == ('\ufeff"price",', "")
    pattern = ",".join(f'"({pattern})"' for _, pattern in spellings.values())
    assert [line for line in lines if not re.fullmatch(pattern, line)] == []


@pytest.mark.parametrize(
    "texts",
    [
        ["2026-03-01T09:05:00Z", "2026-03-13T23:00:59Z"],
        ["2026-03-01 09:05:00.000+01:00", "2026-03-13 23:00:59.000+01:00"],
        ["01/03/2026", "02/03/2026", "12/03/2026"],
        ["3/1/26 9:05 PM", "3/13/26 11:00 AM"],
        ["1.3.2026 09:05", "13.3.2026 23:00"],
        ["Mar 1, 2026", "Dec 13, 2026"],
        ["20260301", "20260313"],
        ["09:05:00", "23:00:59"],
    ],
)
def test_times_are_spelled_back_as_they_were_read(texts):
    form, seconds = read_times(texts, bare_digits=True)
    assert spelled_times(seconds, form).tolist() == texts
    assert 0 < seconds[1] - seconds[0] < 86_400 * (300 if "Dec" in texts[1] else 13)
