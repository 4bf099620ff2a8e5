from datetime import date, datetime

import openpyxl
import pytest

from tests.warehouse.embedded.samples import EXPECTED, ROWS, read, refusal, summary, workbook, write

NOTES = [["Exported from the shop"], ["Ask the data team"]]
SAME = {
    "as it is": {"data": ROWS},
    "away from the corner": {"data": [[], [None, "Title"], [], *([None, *row] for row in ROWS)]},
    "empty rows": {"data": [*ROWS[:2], [], *ROWS[2:]]},
    "numbers as text": {"data": [list(map(str, row)) for row in ROWS]},
    "notes first": {"notes": NOTES, "data": ROWS},
    "notes and an empty sheet last": {"data": ROWS, "notes": NOTES, "spare": []},
}


@pytest.mark.parametrize("sheets", SAME.values(), ids=SAME)
def test_gives_the_clean_result(tmp_path, sheets):
    assert summary(workbook(tmp_path / "t.xlsx", **sheets)) == EXPECTED


def test_an_arm_merged_over_its_rows_holds_for_each(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", data=[[], *([None, *row] for row in ROWS)]))
    for cells in ("C3:C4", "C5:C6", "A1:A2", "H9:H12"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert summary(tmp_path / "t.xlsx") == EXPECTED


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", march=ROWS[:2], april=ROWS)
    assert "'march', 'april'. Name one with `sheet:` or --sheet" in refusal(summary, path)
    assert "Did you mean 'april'?" in refusal(summary, path, sheet="apirl")
    assert summary(path, sheet="april") == EXPECTED


@pytest.mark.parametrize(
    ("cells", "kind", "settings", "expected"),
    [
        ([12, "007", 123456789012345], "text_id", {}, ["12", "007", "123456789012345"]),
        ([True, False, "#N/A"], "number", {}, [1, 0, None]),
        ([1.234, 1e20], "number", {}, [1.234, 1e20]),
        ([1.234, "2,5"], "number", {"decimal": ","}, [1.234, 2.5]),
        (
            [date(2026, 3, 1), datetime(2026, 3, 2, 4, 5)],
            "time",
            {},
            [datetime(2026, 3, 1), datetime(2026, 3, 2, 4, 5)],
        ),
    ],
)
def test_cells_keep_their_values(tmp_path, cells, kind, settings, expected):
    path = workbook(tmp_path / "t.xlsx", data=[["v"], *([cell] for cell in cells)])
    assert read(path, kind, **settings) == expected


@pytest.mark.parametrize(
    ("cells", "kind", "words"),
    [
        ([1, "#DIV/0!"], "number", "#DIV/0!"),
        ([1234567890123450.0], "text_id", "rounded"),
        ([datetime(2026, 1, 3), "13/03/2026"], "time", "more than one way"),  # a day-first file, half converted
    ],
)
def test_damaged_cells_are_named(tmp_path, cells, kind, words):
    path = workbook(tmp_path / "t.xlsx", data=[["v"], *([cell] for cell in cells)])
    assert words in refusal(read, path, kind)


def test_a_file_that_is_no_workbook_or_an_empty_one(tmp_path):
    assert "as a spreadsheet" in refusal(summary, write(tmp_path / "t.xlsx", "arm,v\n"))
    assert "is empty" in refusal(summary, workbook(tmp_path / "t.xlsx", data=[]))
