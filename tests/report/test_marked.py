import re

import pytest

from truelift.report.marked import Mark, marked_html

TABLES = {
    "bars": "| Metric | Lift |\n|---|---|\n| ARPU | +12% |",
    "bars with no rule": "Metric | Lift\nARPU | +12%",
    "tabs": "Metric\tLift\nARPU\t+12%",
    "spaces": "Metric   Lift\n------   ----\nARPU     +12%",
    "a box": "+--------+------+\n| Metric | Lift |\n+--------+------+\n| ARPU   | +12% |\n+--------+------+",
    "Notion's": '<table header-row="true">\n<tr>\n<td>Metric</td>\n<td>Lift</td>\n</tr>\n'
    "<tr>\n<td>ARPU</td>\n<td>+12%</td>\n</tr>\n</table>",
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_is_shown_as_one_with_its_marks(table):
    text = f"<aside>\nBefore.\n</aside>\n\n{table}\n\nAfter."
    start = text.index("+12%")
    html = marked_html(text, [Mark((start, start + 4), "fail", "claim-1", "")])
    assert re.findall(r"<t[hd]>(?:<a [^>]*>)?([^<]*)", html) == ["Metric", "Lift", "ARPU", "+12%"]
    assert re.search(r'<td><a class="claim fail"[^>]*>\+12%</a></td>', html)
    assert html.striptags() == "Before. Metric Lift ARPU +12% After."


def test_a_table_in_a_fence_stays_as_it_was_typed():
    assert "<code>Metric   Lift\nARPU     +12%\n</code>" in marked_html("```\nMetric   Lift\nARPU     +12%\n```", [])


def test_html_in_a_cell_stays_text():
    assert "<img" not in marked_html("Metric\tLift\n<img src=x>\t+12%", [])
