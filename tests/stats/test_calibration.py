"""A short run of benchmarks/accuracy/calibration.py. Each limit allows for the error of so few trials."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.accuracy import calibration
from benchmarks.accuracy import calibration_scenarios as scenarios
from benchmarks.accuracy import calibration_suite as suite
from benchmarks.accuracy.calibration import SEED
from tests.stats.samples import binomial_effect
from truelift.analysis.judging.comparisons import Rules
from truelift.stats.counts import sample_ratio_p, sequential_sample_ratio_p

MOST_FALSE_POSITIVES = 0.06


def allowed(rate, trials):
    """The range that a count with this true rate stays in, but for one time in a thousand at each end."""
    return stats.binom.ppf([0.001, 0.999], trials, rate) / trials


def errors_in(scenario, trials):
    return {
        name: suite.false_positives(scenario, looks) for name, looks in suite.measure(scenario, trials, SEED).items()
    }


def only(scenario, *metrics):
    return replace(scenario, metrics={name: scenario.metrics[name] for name in metrics})


@pytest.mark.parametrize("name", scenarios.with_no_effect())
def test_false_positives(name):
    scenario = scenarios.with_no_effect()[name]
    trials = 250 if scenario.looks == 1 else 40
    for metric, errors in errors_in(scenario, trials).items():
        assert errors.either <= allowed(MOST_FALSE_POSITIVES, trials)[1], metric
        assert errors.untested < 0.25, metric


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        ("9,000 v 1,000", "Mean"),
        ("9,000 v 1,000", "p90 per unit"),
        ("100 v 100 clusters", "CUPED, normal"),
        ("180 v 20 clusters", "p90 per event"),
    ],
)
def test_neither_tail_is_too_bold_or_too_timid(name, metric):
    trials = 2000
    errors = errors_in(only(scenarios.with_no_effect()[name], metric), trials)[metric]
    for tail in (errors.lower, errors.higher):
        assert allowed(0.0125, trials)[0] <= tail <= allowed(MOST_FALSE_POSITIVES / 2, trials)[1]


def test_the_suite_sees_welchs_false_harm_on_revenue():
    (measured,) = suite.measure(only(scenarios.with_no_effect()["9,000 v 1,000"], "Mean"), 1000, SEED)["Mean"]
    _, welch = suite.power(measured)
    assert welch > allowed(MOST_FALSE_POSITIVES, 1000)[1]


@pytest.mark.parametrize("name", ["30 v 30", "180 v 20", "9,900 v 100"])
def test_thin_arms(name):
    trials = 1000
    for metric, errors in errors_in(only(scenarios.at_the_limits()[name], "Capped mean", "Ratio"), trials).items():
        assert errors.either <= allowed(MOST_FALSE_POSITIVES, trials)[1], metric


@pytest.mark.parametrize("name", scenarios.with_an_effect())
def test_coverage(name):
    scenario, trials = scenarios.with_an_effect()[name], 250
    for metric, looks in suite.measure(scenario, trials, SEED).items():
        assert min(suite.coverage(scenario, metric, looks)) >= allowed(1 - MOST_FALSE_POSITIVES, trials)[0], metric


@pytest.mark.parametrize("name", scenarios.on_normal_data())
def test_power_is_within_three_points_of_welchs(name):
    default, welch = suite.power(suite.measure(scenarios.on_normal_data()[name], 4000, SEED)["Mean"][0])
    assert 0.5 < welch < default + 0.03


@pytest.mark.parametrize("planned_effect", [None, 0.05])
@pytest.mark.parametrize("daily_units", [(200, 200), (45_000, 5000), (9900, 100)])
def test_a_year_of_looks_at_a_proportion(daily_units, planned_effect):
    trials, days, random = 300, 365, np.random.default_rng(SEED)
    n = np.arange(1, days + 1)[:, None] * np.array(daily_units, float)
    control, treatment = (random.binomial(units, 0.05, (days, trials)).cumsum(0) for units in daily_units)
    effect = binomial_effect(control, n[:, :1], treatment, n[:, 1:])
    p_values = Rules(is_final=False, planned_effect=planned_effect).infer(effect, n).p_value
    assert 0 < (p_values < 0.05).any(0).mean() <= allowed(0.05, trials)[1]


@pytest.mark.parametrize(
    ("n_control", "n_treatment", "most"), [(10, 10, 0.06), (1000, 1000, 0.06), (900, 100, 0.06), (9900, 100, 0.065)]
)
def test_the_exact_size_among_rare_events(n_control, n_treatment, most):
    control, treatment = np.arange(min(n_control, 1500) + 1)[:, None], np.arange(min(n_treatment, 40) + 1)
    effect = binomial_effect(control, n_control, treatment, n_treatment)
    is_clear = Rules().infer(effect, np.array([[n_control, n_treatment]])).p_value < 0.05
    for rate in np.geomspace(0.01, 10, 60) / max(n_treatment, 20):
        chances = stats.binom.pmf(control, n_control, rate) * stats.binom.pmf(treatment, n_treatment, rate)
        assert chances[is_clear].sum() <= most, rate


@pytest.mark.parametrize("name", scenarios.SPLITS)
def test_only_the_always_valid_sample_ratio_test_survives_daily_looks(name):
    valid, pearson = (
        (suite.lowest_daily_p(test, scenarios.SPLITS[name], 150, SEED) < 0.05).mean()
        for test in (sequential_sample_ratio_p, sample_ratio_p)
    )
    assert valid <= allowed(0.05, 150)[1] < pearson


def test_the_always_valid_sample_ratio_test_finds_lost_units():
    assert (suite.lowest_daily_p(sequential_sample_ratio_p, (0.5, 0.5), 50, SEED, lost=0.05) < 0.001).all()


def test_the_benchmark_prints_every_table(capsys):
    calibration.main(["--trials", "2"])
    printed = capsys.readouterr().out
    assert printed.count("|\n|---") == len(calibration.TABLES)
    assert all(f"| {name} |" in printed for name in scenarios.with_no_effect())
