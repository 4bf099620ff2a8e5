import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelift.errors import TrueliftError
from truelift.jab.stones.throws import Catalogue, land
from truelift.jab.tables.files import read_table, require_readable_amounts, write_table
from truelift.jab.tables.table import Aim, as_table

AS_WRITTEN = {
    "pandas.csv": b",id,x,ok\n0,007,1.50,True\n1,12345678901234567890,,False\n",
    "r.csv": b'"","id","x"\n"a","u",1.5\n"b","v",NA\n',
    "german.csv": b"id;x\r\nu;1,50\r\nv;\r\n",
    "tabs.tsv": b"id\tx\na,b\t1.5\nc\tnan\n",
    "spaces.txt": b"id x\nu 15e-1\nv NA\n",
}


@pytest.mark.parametrize("name", AS_WRITTEN)
def test_a_table_is_written_back_as_it_was_spelled(tmp_path, name):
    file = tmp_path / name
    file.write_bytes(AS_WRITTEN[name])
    table, layout = read_table(file)
    np.testing.assert_equal(table["x"], [1.5, np.nan])
    write_table(file, table, layout)
    assert file.read_bytes() == AS_WRITTEN[name]


def test_a_byte_order_mark_and_empty_rows_change_nothing(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"\xef\xbb\xbf\nx,y\n1,2\n,\n\n3,4\n")
    np.testing.assert_equal(read_table(tmp_path / "t.csv")[0], {"x": [1, 3], "y": [2, 4]})


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("t.csv", b"", "needs a line of column names"),
        ("t.csv", b"1,2\n3,4\n", "needs a line of column names"),
        ("t.csv", b"My export\nx,y\n1,2\n", "first line must name every column"),
        ("t.csv", b"x,y\n1,2\n3\n", "line 3"),
        ("t.csv", b"My export,,\nx,y,z\n1,2,3\n", "remove any title"),
        ("t.csv", b"x,x\n1,2\n", "two columns named 'x'"),
        ("t.csv", b'x,y\n"1,2\n', "not a CSV table"),
        ("t.csv", "x,y\n1,2\n".encode("utf-16"), "not UTF-8"),
        ("t.parquet", b"x,y\n1,2\n", "not a Parquet file"),
    ],
)
def test_a_file_that_is_no_table_is_refused(tmp_path, name, content, says):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TrueliftError, match=says):
        read_table(tmp_path / name)


def test_other_spellings_of_numbers_and_of_nothing(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n−1.5,n/a\n-Inf,#N/A\n2,3\n", encoding="utf-8")
    np.testing.assert_equal(read_table(tmp_path / "t.csv")[0], {"x": [-1.5, -np.inf, 2], "y": [np.nan, np.nan, 3]})


@pytest.mark.parametrize("odd", ["(1.5)", "1.5-", "#DIV/0!", "kg"])
def test_an_odd_cell_among_aimed_amounts_is_named(tmp_path, odd):
    file = tmp_path / "t.csv"
    file.write_text(f"size,x,y\n4+,{odd},0\n" + "".join(f"{row % 3 + 1},{row}.5,1\n" for row in range(20)))
    table = read_table(file)[0]
    require_readable_amounts(table, Aim("y", ("size",)), file)
    with pytest.raises(TrueliftError, match=re.escape(f"'x' holds numbers, but '{odd}'")):
        require_readable_amounts(table, Aim("y", ("size", "x")), file)


@pytest.mark.parametrize("stone", ["unit_mix", "target_leakage", "type_corruption"])
def test_parquet_keeps_the_types_that_a_stone_did_not_spoil(tmp_path, stone):
    file = tmp_path / "t.parquet"
    before = pd.DataFrame({"x": np.arange(20, dtype="int8") * 3, "zip": ["01", "2"] * 10, "y": np.linspace(0, 1, 20)})
    before.insert(0, "day", pd.date_range("2026-01-01", periods=20, unit="us"))
    before.insert(0, "count", [4, 7] * 10)
    before.to_parquet(file)
    table, layout = read_table(file)
    write_table(file, land([Catalogue().throw(stone, 1)], table, Aim("y", ("x",)))[0], layout)
    after, kept = pd.read_parquet(file), ["count", "day", "zip", "y"]
    pd.testing.assert_frame_equal(after[kept], before[kept])
    assert not after.equals(before)
    assert pd.api.types.is_numeric_dtype(after["x"]) == (stone != "type_corruption")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.floats(-1e15, 1e15), st.text('ab ,;"\n', min_size=1)), min_size=1, max_size=5))
def test_pandas_reads_what_is_written(tmp_path_factory, rows):
    file = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(file, as_table([{"x": number, "label": label} for number, label in rows]))
    read = pd.read_csv(file, converters={"x": float, "label": str})
    assert list(read.itertuples(index=False, name=None)) == rows
