import gzip

import pandas as pd
import pytest

from truelift.jab.antibodies.stock import reading
from truelift.jab.antibodies.stock.reading import Unreadable, read_sample
from truelift.jab.antibodies.stock.running import first_finding
from truelift.jab.antibodies.stock.sample import Known

PLAIN = "x,y\n1.5,a\n2,b\n"
AS_SAVED = {
    "plain.csv": PLAIN.encode(),
    "excel.csv": b"\xef\xbb\xbfx,y\r\n1.5,a\r\n2,b\r\n\r\n",
    "german.csv": b"x;y\n1,5;a\n2;b",
    "unicode.txt": "x\ty\r\n1.5\ta\r\n2\tb\r\n".encode("utf-16"),
    "old-mac.csv": b"x,y\r1.5,a\r2,b\r",
    "r.txt": b'"x" "y"\n"1" 1.5 "a"\n"2" 2 "b"\n',
    "aligned.txt": b"  x   y\n 1.5  a\n 2    b\n",
    "packed.csv.gz": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_files_as_people_save_them(name, tmp_path):
    (tmp_path / name).write_bytes(AS_SAVED[name])
    sample = read_sample(tmp_path / name)
    assert (sample.numbers("x"), sample.cells("y")) == ([1.5, 2], ["a", "b"])


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_large_table_is_sampled_evenly_and_twins_stay_together(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_MOST_ROWS", 2_000)
    monkeypatch.setattr(reading, "_CHUNK", 1_000)
    frame = pd.DataFrame({"x": [*range(10_000)] * 2, "note": ["two\nlines", None] * 10_000})
    file = tmp_path / f"data{suffix}"
    frame.to_parquet(file) if suffix == ".parquet" else frame.to_csv(file, index=False)
    sample, twins = read_sample(file), read_sample(file, with_twins=True)
    assert sample.total == 20_000
    assert 900 < len(sample.rows) <= 2_100
    assert sum(sample.numbers("x")) / len(sample.rows) == pytest.approx(5_000, rel=0.06)
    assert sum(sample.blanks("note")) / len(sample.rows) == pytest.approx(0.5, abs=0.05)
    assert set(twins.counts) == {2}


def rows_seen(sample, known):
    yield f"{len(sample.rows)} rows"


def test_the_table_is_found_under_a_prefix_and_among_inputs(tmp_path):
    for name, text in {
        "out.log": "done",
        "out.a.tsv": "p\tq\n1\t2\n",
        "out.b.csv": PLAIN,
        "other.csv": "y\n1\n",
    }.items():
        (tmp_path / name).write_text(text)
    assert first_finding(rows_seen, [Known(outcome="y")], [tmp_path / "out"]) == "2 rows"
    inputs = [tmp_path / "out.b.csv", tmp_path / "other.csv"]
    assert first_finding(rows_seen, [Known("other.csv", "y")], inputs) == "other.csv: 1 rows"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"x,z\n1,2\n", "no column 'y'.* begins with 'x', 'z'"),
        (b"x,y\n", "no rows"),
        (b"x,y\n1\n2\n", "not as long"),
        (b"PAR1..", "Parquet"),
    ],
)
def test_what_cannot_be_looked_at_is_no_pass(content, problem, tmp_path):
    (tmp_path / "data.csv").write_bytes(content)
    with pytest.raises(Unreadable, match=problem):
        first_finding(rows_seen, [Known(outcome="y")], [tmp_path / "data.csv"])


@pytest.mark.parametrize(
    ("header", "name"), [('x,"net\nspend"', "net\nspend"), ('"a\r\nb",x', "a\r\nb"), ("x,y ", "y "), ('x,5" y', '5" y')]
)
def test_a_heading_may_hold_a_line_break_or_end_in_a_space(header, name, tmp_path):
    (tmp_path / "data.csv").write_bytes(f"{header}\n1,2\n3,4\n".encode())
    assert first_finding(rows_seen, [Known(outcome=name)], [tmp_path / "data.csv"]) == "2 rows"
