import numpy as np
import pytest

from tests.report import scenarios
from truelift.report import charts, theme
from truelift.results import Interval


def bars(figure):
    """Each bar's three points and their shapes, by the name beside it."""
    names = figure["layout"]["yaxis"]["ticktext"]
    return {
        names[trace["y"][at]]: (trace["x"][at : at + 3], trace["marker"]["symbol"][at : at + 3])
        for trace in figure["data"]
        if trace["mode"] == "lines+markers"
        for at in range(0, len(trace["x"]), 4)
    }


def area(trace):
    return np.trapezoid(trace["y"], trace["x"])


def test_each_bar_is_its_metrics_credible_interval(results_of):
    results = results_of(scenarios.prior)
    drawn = bars(charts.effects(results))
    for row in results.overall:
        lift = row.credible.lift
        assert drawn[row.metric][0] == pytest.approx([lift.low, lift.estimate, lift.high], rel=1e-4)


def test_a_verdict_has_a_shape_and_not_only_a_colour(results_of):
    results = results_of(scenarios.shop)
    results.overall[1].verdict = "worse"
    assert len({shapes[1] for _, shapes in bars(charts.effects(results)).values()}) == 4


def test_a_bar_with_no_end_has_an_arrowhead(results_of):
    results = results_of(scenarios.shop)
    results.overall[0].credible.lift = Interval(estimate=0.3, low=0.1)
    figure = charts.effects(results)
    points, shapes = bars(figure)["conversion"]
    assert shapes[2] == "triangle-right"
    assert points[2] < figure["layout"]["xaxis"]["range"][1]


@pytest.mark.parametrize(("better", "place"), [("lower", 0.1), ("higher", -0.1)])
def test_a_margin_is_marked_on_the_side_of_harm(results_of, better, place):
    results = results_of(scenarios.shop)
    results.metrics["latency"].better = better
    assert [trace["x"] for trace in charts.effects(results)["data"] if trace["mode"] == "markers"] == [[place]]


def test_segment_values_are_in_a_persons_order(results_of):
    cities = charts.segments(results_of(scenarios.fifty_segments), "spend", "city")
    assert cities["layout"]["yaxis"]["ticktext"] == [f"city {number}" for number in range(50)]
    devices = charts.segments(results_of(scenarios.shop), "revenue", "device")
    assert devices["layout"]["yaxis"]["ticktext"] == ["laptop", "phone", "(empty)"]


def test_a_missing_bar_says_why(results_of):
    traces = charts.effects(results_of(scenarios.open_windows))["data"]
    assert [trace["text"] for trace in traces if trace["mode"] == "text"] == [["not yet mature"]]


@pytest.mark.parametrize("scenario", [scenarios.no_events, scenarios.one_unit])
def test_there_are_no_empty_charts(results_of, scenario):
    results = results_of(scenario)
    (metric,) = results.metrics
    assert [charts.effects(results), charts.over_time(results, metric), charts.posterior(results, metric)] == [None] * 3


@pytest.mark.parametrize("scenario", [scenarios.shop, scenarios.prior])
def test_the_shaded_share_of_a_posterior_is_the_chance_to_win(results_of, scenario):
    results = results_of(scenario)
    for row in results.overall:
        shading, outline = charts.posterior(results, row.metric)["data"]
        assert area(outline) == pytest.approx(1, abs=0.01)
        assert area(shading) == pytest.approx(row.chance_to_win, abs=0.01)


def test_the_line_over_time_ends_at_the_result(results_of):
    results = results_of(scenarios.shop)
    _, line = charts.over_time(results, "conversion")["data"]
    assert line["y"][-1] == pytest.approx(results.overall[0].lift.estimate, rel=1e-4)


def test_ten_arms_have_lines_that_differ_and_no_bands(results_of):
    traces = charts.over_time(results_of(scenarios.ten_arms), "conversion")["data"]
    assert len(traces) == len({(trace["line"]["color"], trace["line"]["dash"]) for trace in traces}) == 9


def test_long_names_keep_the_ends_that_tell_them_apart():
    assert theme.plain(f"{scenarios.LONG}_a", 17) != theme.plain(f"{scenarios.LONG}_b", 17)
    assert len(theme.plain(scenarios.LONG, 17)) <= 17
