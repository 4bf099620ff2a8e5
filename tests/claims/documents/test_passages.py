import pytest

from truelift.claims.documents.markup import escaped
from truelift.claims.documents.passages import passages


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "It rose vs. control, e.g. here. Then n.s. It fell.",
            ["It rose vs. control, e.g. here.", "Then n.s.", "It fell."],
        ),
        ("It rose from\n10% to 12%.", ["It rose from 10% to 12%."]),
        ("orders +4%\nrevenue +2%", ["orders +4%", "revenue +2%"]),
        ("Up **1**.5% in `retention_7`, _at_ \\$3 &lt; ~4.", ["Up 1.5% in retention_7, at $3 < ~4."]),
        ("See [this](https://example.com/9) ![5%](a.png)~~9%~~[^1].", ["See this ."]),
        ("[1.2, 3.4](p=0.01) holds.", ["[1.2, 3.4](p=0.01) holds."]),
        ("---\nlift: 4%\n---\n<!-- 5% -->\n```sql\nselect 6\n```\nDone.", ["Done."]),
        ("> - [x]  Up 4%.\n>     1. Down 2%.", ["Up 4%.", "Down 2%."]),
    ],
)
def test_text_as_it_reads(text, expected):
    assert [passage.text for passage in passages(text)] == expected


def test_a_passage_knows_what_it_stands_under():
    text = "# Test\n\n## Old\n\nResults\n-------\n\n**Orders**\n\nBy device:\n- Phones\n    - up 4%\n"
    last = passages(text)[-1]
    assert (last.line, last.headings, last.parents) == (12, ("Test", "Results", "Orders"), ("By device:", "Phones"))


@pytest.mark.parametrize(
    "text",
    [
        "| Metric | Lift |\n|---|--:|\n| Orders | **+4%** |",
        "Metric\tLift\nOrders\t+4%",
        "```\nMetric    Lift\n------    ----\nOrders    +4%\n```",
        "<table>\n\t<tr><td>Metric</td><td>Lift</td></tr>\n\t<tr>\n<td>Orders</td>\n<td>+4%</td></tr>\n</table>",
    ],
)
def test_a_cell_knows_its_row_its_column_and_its_place(text):
    cell = passages(text)[-1]
    assert (cell.kind, cell.row, cell.column, text[slice(*cell.span())]) == ("cell", "Orders", "Lift", "+4%")


def test_escaped_text_reads_as_it_was():
    name = "**a** <b>b</b> &amp; _c_ `d` ~~e~~ [f](g.html) \\ h|i"
    assert [passage.text for passage in passages(escaped(name))] == [name]
