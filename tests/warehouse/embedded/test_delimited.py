import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.warehouse.embedded.samples import CLEAN, EXPECTED, read, refusal, summary, write
from truelift.spec import Table
from truelift.warehouse.embedded.delimited import MAX_COLUMNS, examine

HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())
MANY = "arm,revenue\n" + "C,1\nT,2\n" * 70_000  # longer than any sample that is looked at first

SAME = {
    "as it is": CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "BOM": "\ufeff" + CLEAN,
    "BOM before a quote": "\ufeff" + QUOTED,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and thousands": EUROPEAN.replace("1204", "1.204"),
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "spaces around cells": CLEAN.replace(",", " , "),
    "a space before quotes": QUOTED.replace(",", ", "),
    "spaces before quotes": QUOTED.replace(",", ",   "),
    "invisible characters": CLEAN.replace("1,C", "1,C\t").replace("2,C", "2,\xa0C\u200b"),
    "a decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    "title rows": "Checkout test\n\n" + CLEAN,
    "a title padded with separators": "Checkout test,,\n,,\n" + CLEAN,
    "a title with a quote": '5" banner, spring\n' + CLEAN,
    "export details that name a column": "Exported,2026-03-01\nArm,All\n\n" + CLEAN,
    "group names above the header": "Who,,What\n" + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n\n   \n,,\n2") + ",,\n\n",
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "a trailing separator in the rows only": HEADER + BODY.replace("\n", ",\n"),
    "a trailing separator in the header only": HEADER.replace("\n", ",\n") + BODY,
    "empty columns first": "".join("," * 9 + line for line in (HEADER, *LINES)),
    "header case and spaces": " User ID , ARM ,revenue\n" + BODY,
    "two files joined": HEADER + "".join(LINES[:2]) + HEADER + "".join(LINES[2:]),
    "two files joined, each with a BOM": "\ufeff".join(["", HEADER + "".join(LINES[:2]), HEADER + "".join(LINES[2:])]),
    "an index from pandas": "," + HEADER + "".join(f"{i},{line}" for i, line in enumerate(LINES)),
    "that index saved twice": "Unnamed: 0," + HEADER + "".join(f"{i},{line}" for i, line in enumerate(LINES)),
    "a line break in a note": CLEAN.replace("\n", ',"a\nb"\n').replace('"a\nb"', "note", 1),
    "a total with no arm": CLEAN + "Total,,1212\n",
}
REFUSED = {
    "nothing": ("", ["empty"]),
    "only a header": (HEADER, ["no rows"]),
    "UTF-16": (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
    "UTF-16 with no BOM": ("arm,v\nC,1\n".encode("utf-16-le"), ["--encoding", "utf-16-le"]),
    "Windows-1252": (CLEAN.encode("cp1252"), ["--encoding", "windows-1252"]),
    "Windows-1252 only at the end": (MANY.encode() + b"T\xf6,1\n", ["--encoding"]),
    "gzip with no suffix": (gzip.compress(CLEAN.encode()), [".gz"]),
    "a cut last row": (CLEAN + "5,C", ["row 6", "2 cells"]),
    "a long row at the end": (MANY + "T,1,234\n", ["row 140,002", "quotes"]),
    "unquoted decimal commas": (CLEAN.replace(".", ","), ["row 2", "quotes"]),
    "a comma that shifts into an empty last cell": ("arm,v,note\nC,1,\nC,1,234,\nT,3,\nT,4,\n", ["row 3", "quotes"]),
    "the same in the first row": ("arm,v,note\nC,1,234,\nC,1,\nT,3,\nT,4,\n", ["row 2", "quotes"]),
    "a quote that never closes": (CLEAN.replace("3,", '3,"'), ["quote"]),
    "a word at the end": (MANY + "T,refunded\n", ["revenue", "refunded"]),
    "a note below": (CLEAN + "Source: shop\n", ["row 6", "Source: shop"]),
    "a total as an arm": (CLEAN + ",Total:,1212\n", ["summary row", "Total:"]),
    "a total for each arm": (CLEAN + "Total,C,4\nTotal,Tö,1208\n", ["summary row", "Total"]),
    "subtotals": (CLEAN + ",C Total,4\n", ["summary row", "C Total"]),
    "two columns of one name": ("arm,arm,v\nC,T,1\n", ["2 columns named 'arm'"]),
    "too many columns": ("arm" + ",c" * MAX_COLUMNS + "\n", ["limit of 5,000"]),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_gives_the_clean_result(tmp_path, content):
    assert summary(write(tmp_path / "t.csv", content)) == EXPECTED


@pytest.mark.parametrize(("content", "words"), REFUSED.values(), ids=REFUSED)
def test_names_the_cause(tmp_path, content, words):
    message = refusal(summary, write(tmp_path / "t.csv", content))
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("saved_as", "named"),
    [("utf-16", "UTF-16"), ("utf-16-le", "utf-16-le"), ("utf-16", "utf-16-le"), ("cp1252", "windows-1252")],
)
def test_the_encoding_option_settles_it(tmp_path, saved_as, named):
    path = write(tmp_path / "t.txt", CLEAN.replace(",", "\t").encode(saved_as))
    assert summary(path, encoding=named) == EXPECTED


@pytest.mark.parametrize("name", ["t.csv.gz", "T.CSV.GZ"])
def test_gzip(tmp_path, name):
    assert summary(write(tmp_path / name, gzip.compress(EUROPEAN.encode()))) == EXPECTED


def test_a_cut_download_is_not_read_in_part(tmp_path):
    packed = gzip.compress(MANY.encode() * 3)
    assert "ended before" in refusal(summary, write(tmp_path / "t.csv.gz", packed[: -len(packed) // 5]))


def test_a_row_of_data_is_never_taken_for_the_header(tmp_path):
    assert "has no column 'C'" in refusal(summary, write(tmp_path / "t.csv", CLEAN), variant="C")


def test_a_word_like_total_is_data_where_other_rows_have_it(tmp_path):
    path = write(tmp_path / "t.csv", "plan,arm,v\nBasic,C,1\nTotal,C,3\nTotal,T,5\nTotal,T,7\n")
    assert summary(path) == ({"C": 2, "T": 2}, {"v": (2, 6)})


@pytest.mark.parametrize("name", [name for name in SAME if name != "group names above the header"])
def test_finds_the_header_with_no_names_to_go_by(tmp_path, name):
    path = write(tmp_path / "t.csv", SAME[name])
    assert "revenue" in examine(path, Table(table=str(path)), []).header


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    cells=st.lists(st.text("ab,;\t|\"' \n\\#é", max_size=6).map("<{}>".format), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, cells, delimiter, quoting, title):
    path = tmp_path_factory.mktemp("written") / "t.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [["Title"]] * title + [["row", "v"], *enumerate(cells)]
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert read(path, "label") == cells
