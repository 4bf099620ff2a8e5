import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import truelift
from tests.reviewing.experiments import write_spec
from truelift.cli import app
from truelift.report import blocks
from truelift.report.marked import Mark, marked_html

HOSTILE = (
    "<script>document.title='x'</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) ![b](http://h/i.png)"
)
COMMENTARY = "Conversion rose from **10.0%** to 14.0%."


@pytest.fixture(scope="module")
def readout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commented")
    eligible = {"table": "units.csv", "unit": "user", "time": "at"}
    truelift.analyze(write_spec(folder, eligible=eligible, classification={"type": "onboarding"}), out=folder)
    return folder


def test_the_page_marks_claims_in_place_draws_both_charts_and_keeps_text_as_text(readout, page, tmp_path):
    (tmp_path / "text.md").write_text(
        f"Conversion rose **5**5%. {HOSTILE}\n\n| Metric | Lift |\n|-|-|\n| ARPU | +40% |\n"
    )
    truelift.review(tmp_path / "text.md", experiment=readout / "experiment.yaml", out=tmp_path)
    page.goto((tmp_path / "review.html").as_uri())
    page.wait_for_selector("body[data-drawn=true]")
    assert page.locator(".chart .scatterlayer .trace").count() == 4
    assert "".join(page.locator(".prose .claim.fail").all_inner_texts()) == "55%"
    assert page.locator(".prose td .claim.pass").inner_text() == "+40%"
    assert page.locator(".prose :is(script, img, a:not(.claim))").count() == 0
    page.locator(".prose td .claim.pass").click()
    assert "+40" in page.locator("li:target").inner_text()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text('a1 *_`[]()<>|\n#&!\\"⸠⸡', min_size=1, max_size=40), st.integers(0, 40), st.integers(1, 9))
def test_a_mark_anywhere_leaves_whole_links_and_no_sentinel(text, start, length):
    start %= len(text)
    html = marked_html(text, [Mark((start, min(start + length, len(text))), "pass", "to", '"><b>')])
    assert html.count("<a ") == html.count("</a>")
    assert not {"⸠", "⸡"} & set(html) and "<b>" not in html


def commented(readout, tmp_path, text):
    folder = shutil.copytree(readout, tmp_path / "copy")
    (tmp_path / "text.md").write_text(text)
    return folder, CliRunner().invoke(app, ["report", str(folder), "--commentary", str(tmp_path / "text.md")])


def test_commentary_that_passes_is_in_the_report_and_the_notebook_with_each_number_linked(readout, page, tmp_path):
    folder, run = commented(readout, tmp_path, COMMENTARY)
    assert run.exit_code == 0
    page.goto((folder / "report.html").as_uri())
    page.locator("#commentary a", has_text="14.0%").first.click()
    assert "/comparisons/0" in page.locator("tr:target").inner_text()
    assert "14.0%" in blocks.commentary(truelift.Results.load(folder), folder).text


def test_commentary_with_an_invented_number_changes_nothing(readout, tmp_path):
    folder, run = commented(readout, tmp_path, f"{COMMENTARY} Sessions rose 12%.")
    assert (run.exit_code, "Line 1" in run.stdout) == (1, True)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        path.name: path.read_bytes() for path in readout.iterdir()
    }


def test_saved_commentary_stays_while_it_holds_and_is_left_out_once_it_does_not(readout, tmp_path):
    folder, _ = commented(readout, tmp_path, COMMENTARY)
    shown = []
    for flags in ([], ["--alpha", "0.001"]):
        CliRunner().invoke(app, ["report", str(folder), *flags])
        shown.append('id="commentary"' in (folder / "report.html").read_text(encoding="utf-8"))
    assert shown == [True, False]
    assert "does not hold" in blocks.commentary(truelift.Results.load(folder), folder).text
