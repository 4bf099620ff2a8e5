"""A column that starts plain is parsed in the scan. Whatever comes later, the result is that of reading it as text."""

import pytest

import truelift
from tests.warehouse.embedded.samples import refusal, summary, write

HEADER = "user_id,arm,revenue,paid\n"
START = "".join(f"u{row},{'CT'[row % 2]},1.5,true\n" for row in range(200))


def test_plain_columns_are_parsed_in_the_scan(tmp_path):
    results = truelift.analyze(write(tmp_path / "t.csv", HEADER + START), variant="arm", control="C")
    (reading,) = (query.sql for query in results.sql if "read_csv" in query.sql)
    assert "'DOUBLE'" in reading and "'BOOLEAN'" in reading


@pytest.mark.parametrize(
    ("later", "revenue", "paid"),
    [
        ("x,T,102.5,no\n", 2.5, 100 / 101),
        ("x,T,$102.50,0.0\n", 2.5, 100 / 101),
        ("x,T,\xa0102.5, FALSE\n", 2.5, 100 / 101),
        ("x,T,NaN,true\n", 1.5, 1),
        ("x,T,,NA\n", 1.5, 1),
        (",,,\n\n", 1.5, 1),
        (HEADER, 1.5, 1),
        ("x,T,102.5,true\r\n", 2.5, 1),
    ],
)
def test_a_later_spelling_is_read(tmp_path, later, revenue, paid):
    values = summary(write(tmp_path / "t.csv", HEADER + START + later), missing="drop")[1]
    assert values == {"revenue": (1.5, pytest.approx(revenue)), "paid": (1, pytest.approx(paid))}


@pytest.mark.parametrize(
    ("later", "words"),
    [
        ("x,T,1_5,true\n", "'1_5'"),
        ("x,T,oops,true\n", "'oops'"),
        ("x,T,inf,true\n", "infinite"),
        ("x,T,1.5,maybe\n", "'maybe'"),
        ("x,T,nan,true\n", "missing"),
        ("x,T,1,5,true\n", "5 cells"),
        ("Total,T,300,true\n", "summary row"),
    ],
)
def test_later_junk_is_named(tmp_path, later, words):
    assert words in refusal(summary, write(tmp_path / "t.csv", HEADER + START + later))


def test_a_header_that_reads_as_values_is_no_row(tmp_path):
    header = "user_id,arm,2026,y\n"
    assert summary(write(tmp_path / "t.csv", header + START + header))[0] == {"C": 100, "T": 100}


def test_a_metric_that_is_also_a_segment_keeps_its_spelling(tmp_path):
    rows = "".join(f"u{row},{'CT'[row % 2]},0{row % 3}\n" for row in range(60))
    path = write(tmp_path / "t.csv", "user_id,arm,level\n" + rows)
    results = truelift.analyze(path, variant="arm", control="C", metrics=["level"], segments=["level"])
    assert {row.segment["level"] for row in results.comparisons if row.segment} == {"00", "01", "02"}


def test_files_may_differ_in_order_and_spelling(tmp_path):
    write(tmp_path / "a.csv", "user_id,arm,revenue,paid\n1,C,1,true\n2,C,3,false\n")
    write(tmp_path / "b.csv", "paid,revenue,arm,user_id\n1,5,T,3\n1,7,T,4\n")
    assert summary(tmp_path / "*.csv")[1] == {"revenue": (2, 6), "paid": (0.5, 1)}
