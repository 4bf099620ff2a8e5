import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from tests.report import scenarios
from truelift import display
from truelift.report.terminal import readout


def printed(results, width=160, encoding="utf-8"):
    screen = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    Console(file=screen, width=width, color_system=None).print(readout(results))
    screen.seek(0)
    return screen.read()


@pytest.mark.parametrize("width", [60, 80, 120])
@pytest.mark.parametrize("scenario", scenarios.SIMULATED)
def test_it_fits_with_no_padding_and_no_figure_cut(results_of, scenario, width):
    results = results_of(scenario)
    text = printed(results, width)
    assert all(cell_len(line) <= width and line == line.rstrip() for line in text.splitlines())
    for row in display.table(results, results.overall):
        assert any(row["Lift"] in line and line.endswith(row["Verdict"]) for line in text.splitlines())


@pytest.mark.parametrize(
    ("width", "headings"),
    [
        (60, "Metric Lift 95% credible Verdict"),
        (80, "Metric Control Lift 95% credible Chance to win Verdict"),
        (120, "Metric Control Treatment Lift 95% credible Chance to win 95% confidence Adjusted p Verdict"),
    ],
)
def test_the_bayesian_columns_are_the_last_to_go(results_of, width, headings):
    assert headings.split() in [line.split() for line in printed(results_of(scenarios.shop), width).splitlines()]


@pytest.mark.parametrize("scenario", [scenarios.unfinished, scenarios.no_events, scenarios.open_windows])
def test_a_note_is_told_once(results_of, scenario):
    results = results_of(scenario)
    note = next(row.note for row in results.overall if row.note)
    assert printed(results, 400).count(note) == 1


def test_a_failed_check_is_told_once_and_disowns_the_figures(results_of):
    results = results_of(scenarios.invalid)
    text = printed(results, 400)
    assert text.count(results.problems[0].message) == 1
    assert text.index(display.INVALID) < text.index("better")


def test_segments_are_listed_only_where_they_really_differ(results_of):
    assert "device =" not in printed(results_of(scenarios.shop))
    text = printed(results_of(scenarios.fifty_segments))
    assert text.count("city = ") == 10
    assert "lowest and highest of 50" in text
    assert "inconclusive" in text


def test_a_verdict_that_spammers_change_is_shown_both_ways(results_of):
    before, after = printed(results_of(scenarios.shop)).split("if spammers and bots are kept")
    assert any("revenue" in line and line.endswith("✓ better") for line in before.splitlines())
    assert any("revenue" in line and line.endswith("~ inconclusive") for line in after.splitlines())


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "latin-1"])
def test_it_prints_in_any_encoding(results_of, encoding):
    results = results_of(scenarios.shop)
    results.id = "結帳"
    text = printed(results, encoding=encoding)
    assert text.startswith(r"\u7d50\u5e33")
    assert "+ new: Ship" in text
    assert text.count("\\u") == 2


def test_names_stay_text(results_of):
    results = results_of(scenarios.hostile)
    results.id = "\x1b[2Ja\nb"
    text = printed(results)
    assert text.startswith(r"\x1b[2Ja\nb")
    assert all(f" {name}  " in text for name in scenarios.HOSTILE)


def test_of_too_many_rows_those_that_decide_are_kept(results_of, monkeypatch):
    results = results_of(scenarios.forty_metrics).model_copy(deep=True)
    for row in results.overall:
        row.verdict, results.metrics[row.metric].role = "better", "primary"
    results.overall[-1].verdict = "worse"
    monkeypatch.setattr("truelift.report.terminal._MOST_ROWS", 5)
    text = printed(results)
    verdicts = [line.split()[-1] for line in text.splitlines() if line.endswith((" better", " worse"))]
    assert verdicts == ["better"] * 4 + ["worse"]
    assert "35 more comparisons" in text
