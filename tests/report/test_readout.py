"""The page as text. test_browser.py looks at it drawn."""

import subprocess
import sys
from html import unescape

import pytest

from tests.report import scenarios
from truelift import display
from truelift.report.readout import readout_page


def body(results):
    return readout_page(results).partition("<main>")[2].partition("</main>")[0]


def with_more_metrics(results, count):
    """Copies of the first metric, as metrics that do not decide."""
    first = next(iter(results.metrics))
    rows, series = ([item for item in items if item.metric == first] for items in (results.comparisons, results.series))
    for name in (f"copy_{number}" for number in range(count)):
        results.metrics[name] = results.metrics[first].model_copy(update={"role": "other"})
        results.comparisons += [row.model_copy(update={"metric": name}) for row in rows]
        results.series += [line.model_copy(update={"metric": name}) for line in series]
    return results


@pytest.mark.parametrize("scenario", scenarios.SIMULATED)
def test_it_holds_every_figure_check_and_statement(results_of, scenario):
    results = results_of(scenario)
    text = unescape(body(results))
    for row in display.table(results, results.overall):
        assert all(row[column] in text for column in ("Control", "Treatment", "Lift", "95% credible", "Verdict"))
    assert all(f"<code>{check.id}</code>" in text for check in results.checks)
    assert all(statement.sql in text for statement in results.sql)
    assert ">None<" not in text


def test_the_decision_comes_first_and_the_method_last(results_of):
    text = body(results_of(scenarios.shop))
    sections = ("decision", "effects", "health", "time", "posteriors", "segments", "method")
    places = [text.index(f'<section id="{section}"') for section in sections]
    assert places == sorted(places)


def test_an_invalid_experiment_has_no_verdict_in_colour(results_of):
    assert "verdict better" in body(results_of(scenarios.shop))
    text = body(results_of(scenarios.invalid))
    assert display.INVALID in text
    assert "verdict better" not in text


@pytest.mark.parametrize("scenario", [scenarios.ten_arms, scenarios.fifty_segments])
def test_a_hundred_more_metrics_leave_it_small_and_say_what_is_not_drawn(results_of, scenario):
    text = body(with_more_metrics(results_of(scenario), 100))
    assert len(text) < 1_500_000
    assert "Not drawn here" in text
    assert '<th scope="row">copy_99' in text


def test_drawing_does_not_import_plotly_or_marimo(readout_of):
    script = (
        "import sys, truelift; from truelift.workflows.report import readout_page;"
        "readout_page(truelift.Results.load(sys.argv[1])); print({'plotly', 'marimo'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, readout_of(scenarios.shop)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"
