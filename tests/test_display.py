from html import escape

import pytest

from tests.report import scenarios
from truelift import Results, display
from truelift.results import ArmValue, Comparison, Credible, Dates, Decision, Excluded, Interval, MetricSummary

PRIOR = {"prior": (0, 0.03)}


def interval(estimate, low=None, high=None):
    return Interval(estimate=estimate, low=low, high=high)


def comparison(**changes):
    """A rate that went from 20% to 22%."""
    figures = {
        "metric": "bought",
        "variant": "new",
        "control": ArmValue(n=1000, value=0.2),
        "treatment": ArmValue(n=1000, value=0.22),
        "diff": interval(0.02, 0.01, 0.03),
        "lift": interval(0.1, 0.05, 0.15),
        "standard_error": 0.005,
        "p_value": 0.001,
        "p_adjusted": 0.002,
        "credible": Credible(diff=interval(0.008, 0.002, 0.014), lift=interval(0.04, 0.01, 0.07)),
        "chance_to_win": 0.99,
        "expected_loss": 0.0001,
        "verdict": "better",
    }
    return Comparison(**figures | changes)


def results_with(*rows, spec=(), finished=True, **metric):
    summary = MetricSummary(**{"kind": "proportion", "role": "primary", "better": "higher", "definition": ""} | metric)
    unknown = dict.fromkeys(("first_exposure", "last_exposure", "as_of", "planned_end"))
    return Results(
        id="test",
        control="old",
        arms={},
        excluded=Excluded(),
        checks=[],
        comparisons=list(rows),
        decision={row.variant: Decision(action="ship", reasons=[f"{row.metric} is better."]) for row in rows},
        alpha=0.05,
        metrics={row.metric: summary for row in rows},
        dates=Dates(timezone="UTC", finished=finished, **unknown),
        spec=dict(spec),
    )


def figures_of(row, **metric):
    return display.Figures(results_with(row, **metric), row)


def test_a_row_of_the_table():
    results = results_with(comparison())
    assert display.table(results, results.overall) == [
        {
            "Metric": "bought",
            "Arm": "new",
            "Control": "20.00%",
            "Treatment": "22.00%",
            "Lift": "+10.0%",
            "95% credible": "+1.0% to +7.0%",
            "Chance to win": "99.0%",
            "95% confidence": "+5.0% to +15.0%",
            "Adjusted p": "0.0020",
            "Verdict": "✓ better",
        }
    ]


def test_under_a_prior_the_lift_is_the_posteriors():
    results = results_with(comparison(), **PRIOR)
    (row,) = display.table(results, results.overall)
    assert (row["Lift"], row["Measured"]) == ("+4.0%", "+10.0%")


def test_before_the_end_the_interval_is_called_always_valid():
    results = results_with(comparison(), finished=False)
    assert display.table(results, results.overall)[0]["95% always-valid"] == "+5.0% to +15.0%"


def test_where_control_is_0_the_difference_stands_in():
    figures = figures_of(comparison(lift=None, credible=Credible(diff=interval(0.02, 0.011, 0.029), lift=None)))
    assert (figures.change, figures.credible) == ("+2.00 pp", "+1.10 to +2.90 pp")


def test_what_is_unknown_is_a_dash_and_never_0():
    figures = figures_of(comparison(diff=None, lift=None, credible=None, expected_loss=None, verdict="no_data"))
    assert {figures.change, figures.credible, figures.confidence, figures.expected_loss, figures.value(None)} == {"–"}


def test_an_unbounded_end_is_infinite():
    assert figures_of(comparison(lift=interval(2, 0.5))).confidence == "+50.0% to +∞"


def test_values_have_the_digits_that_tell_the_arms_apart():
    figures = figures_of(comparison(standard_error=0.01), kind="mean")
    assert figures.value(1_000_000.05) != figures.value(1_000_000.0)


@pytest.mark.parametrize(("reach", "text"), [(0.15, "0.0%"), (0.0001, "+0.020%")])
def test_a_tiny_lift_has_only_the_digits_that_its_interval_earns(reach, text):
    assert figures_of(comparison(lift=interval(0.0002, 0.0002 - reach, 0.0002 + reach))).change == text


@pytest.mark.parametrize(
    ("verdict", "within_margin", "text", "remarks"),
    [
        ("inconclusive", True, "✓ within margin", []),
        ("inconclusive", False, "~ inconclusive", ["Harm beyond the 5% margin is not ruled out."]),
        ("worse", True, "✗ worse", []),
    ],
)
def test_a_guardrails_margin(verdict, within_margin, text, remarks):
    figures = figures_of(comparison(verdict=verdict, within_margin=within_margin), role="guardrail", margin=0.05)
    assert (figures.verdict, figures.remarks) == (text, remarks)


def test_a_note_that_rows_share_is_told_once():
    results = results_with(comparison(note="Odd."), comparison(metric="spend", note="Odd."), comparison(metric="z"))
    assert display.notes(results, results.overall) == ["bought and spend: Odd."]


@pytest.mark.parametrize(
    ("results", "words"),
    [
        (results_with(comparison(), better="lower"), "Lower is better for bought"),
        (results_with(comparison(), cap=90), "capped in bought"),
        (results_with(comparison(variance_reduction=0.3)), "(CUPED) in bought"),
        (results_with(comparison(), spec={"split": [{}, {}]}), "within each period"),
        (results_with(comparison(), spec={"cluster": "store"}), "randomising by store"),
        (results_with(comparison(), **PRIOR), "after the prior"),
    ],
)
def test_each_method_that_changes_a_figure_has_a_footnote(results, words):
    (footnote,) = display.footnotes(results)
    assert words in footnote


def test_an_empty_segment_has_a_name():
    assert display.segment_label(comparison(segment={"device": None})) == "(empty)"


@pytest.mark.parametrize("name", scenarios.HOSTILE)
def test_names_stay_text_in_a_jupyter_cell(name):
    html = results_with(comparison(metric=name, variant=name, note=name))._repr_html_()
    assert f">{escape(name)}</td>" in html
    assert name == escape(name) or name not in html
    assert "mathjax_ignore" in html


def test_a_jupyter_cell_says_when_its_figures_are_not_evidence():
    results = results_with(comparison())
    assert "new: Ship" in results._repr_html_()
    results.decision["new"].action = "invalid"
    assert display.INVALID in results._repr_html_()
