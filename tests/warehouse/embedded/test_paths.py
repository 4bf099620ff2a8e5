import pytest

from tests.warehouse.embedded.samples import CLEAN, EXPECTED, refusal, summary, write

HEADER, *LINES = CLEAN.splitlines(keepends=True)


@pytest.fixture
def parts(tmp_path):
    """The table in three files of different layouts, among things that hold none of it."""
    folder = tmp_path / "export [1]"
    write(folder / "a.csv", HEADER + LINES[0])
    write(folder / "_b.csv", "Title\n" + (HEADER + LINES[1]).replace(",", ";"))
    write(folder / "late/c.csv", "Revenue,note,Arm,user_id\n3.5,x,Tö,3\n1204.5,y,Tö,4\n")
    for leftover in ("_SUCCESS", "_temporary/a.csv", ".ipynb_checkpoints/a.csv", ".a.csv.crc", "~$a.csv"):
        write(folder / leftover, CLEAN)
    return folder


def test_a_folder_or_a_glob_reads_each_part_once(parts, monkeypatch):
    assert summary(parts, unit="user_id") == summary(parts) == EXPECTED
    monkeypatch.chdir(parts)
    assert summary("**/*.csv") == summary("**/**/*.csv") == EXPECTED


def test_a_part_that_lacks_a_column_is_named(parts):
    write(parts / "z.csv", "Title\narm,user_id\nC,9\n")
    assert "z.csv needs one column 'revenue'" in refusal(summary, parts)


@pytest.mark.parametrize("name", ["t [1].csv", "t*.csv", "it's é.CSV", "~old.csv", "t", "arm=X/t.csv"])
def test_any_name_means_that_file_alone(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / name, CLEAN)
    write(tmp_path / "t 1.csv", "other\n1\n")
    assert summary(name) == EXPECTED


@pytest.mark.parametrize(
    ("files", "name", "words"),
    [
        (["orders.csv"], "order.csv", "Did you mean 'orders.csv'?"),
        ([], "*.csv", "does not exist"),
        ([], "x" * 5000, "name too long"),
        (["d/_SUCCESS"], "d", "holds no files"),
        (["d/a.csv", "d/a.xlsx"], "d", "several formats"),
        (["d/a.parquet", "d/_delta_log/0.json"], "d", "Delta table"),
        (["t.csv.zip"], "t.csv.zip", "Unpack it"),
        (["t.feather"], "t.feather", "Save it as Parquet or CSV"),
        (["t.duckdb"], "t.duckdb", "--warehouse duckdb://"),
        ([], "http://127.0.0.1/t.csv", "local files"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_names_the_cause(tmp_path, monkeypatch, files, name, words):
    monkeypatch.chdir(tmp_path)
    for file in files:
        write(tmp_path / file, CLEAN)
    assert words in refusal(summary, name)
