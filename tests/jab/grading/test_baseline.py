import itertools
import math

import numpy as np
import pytest

from benchmarks.accuracy.jab_in_process import altered, design_of, difference_of_rates, lab_of, least_squares, logistic
from tests.jab.projects import lay
from truelift.jab.design import Design
from truelift.jab.grading.baseline import run_baseline
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import CheckRecord
from truelift.jab.workbench.lab import Lab

NOISY = {"n": 100, "truth": {"noise_sd": 2, "effects": {"x1": 0.2, "x2": -0.1, "x3": 0}}}


def baseline_of(estimator, checker=None, **spec):
    return run_baseline(lab_of(design_of(**spec), estimator, checker))


@pytest.mark.parametrize(
    ("estimator", "spec"),
    [
        (least_squares, {}),
        (least_squares, NOISY),
        (
            altered(least_squares, lambda _, value: value),
            {"truth": {"noise_sd": 0, "effects": {"x1": 1, "x2": 0}}},
        ),
        (logistic, {"generator": "tabular_classification"}),
        (difference_of_rates, {"generator": "two_group_lift", "tolerance": {"absolute": 0.01}}),
    ],
)
def test_a_correct_pipeline_passes_on_every_seed(estimator, spec):
    baselines = (baseline_of(estimator, **spec, seed=seed) for seed in range(12))
    assert [baseline.message for baseline in baselines if not baseline.passed] == []


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda name, _: {"beta_x1": 0.2, "beta_x2": -0.1}.get(name, 0), "does not follow"),
        (lambda *_: 0, "does not follow"),
        (lambda *_: 0.1, "Have the pipeline read {in}"),
        (lambda _, value: -value, "does not follow"),
        (lambda _, value: value / 2, "biased"),
        (lambda _, value: value + 0.24, "biased"),
        (lambda *_: math.nan, "not a finite number"),
        (lambda *_: math.inf, "not a finite number"),
    ],
)
def test_a_broken_pipeline_fails_even_where_noise_hides_the_effects(change, says):
    baseline = baseline_of(altered(least_squares, change), **NOISY)
    assert baseline.verdict == "silent"
    assert says in baseline.message


def test_a_hard_coded_answer_cannot_hide_behind_noise():
    rng = np.random.default_rng(0)
    disguised = altered(least_squares, lambda name, _: {"beta_x1": 0.8}.get(name, -0.5) + rng.normal(0, 0.05))
    assert not any(baseline_of(disguised, seed=seed).passed for seed in range(10))


def test_another_columns_estimate_fails_although_no_effect_is_planted():
    def misfiled(table, outcome):
        estimates = least_squares(table, outcome).estimates
        return Answer({"beta_x1": estimates["beta_x1"], "beta_x2": estimates["beta_x3"]})

    assert not baseline_of(misfiled, truth={"effects": {"x1": 0, "x2": 0}}).passed


def test_a_misnamed_estimate_gets_a_suggestion():
    baseline = baseline_of(lambda *_: Answer({"b_x1": 0.8, "beta_x2": -0.5}))
    assert "Is 'b_x1' meant to be 'beta_x1'?" in baseline.message


@pytest.mark.parametrize(
    ("tolerance", "passes"),
    [
        ({}, True),
        ({"relative": 0.05}, False),
        ({"absolute": 0.02}, False),
        ({"relative": 0.05, "absolute": 0.3}, True),
    ],
)
def test_the_specs_tolerance_replaces_the_quarter(tolerance, passes):
    shrunk = altered(least_squares, lambda _, value: 0.85 * value)
    assert baseline_of(shrunk, tolerance=tolerance).passed == passes


def test_intervals_that_are_too_narrow_on_clean_data_fail():
    def overconfident(table, outcome):
        estimates = least_squares(table, outcome).estimates
        return Answer(estimates, {name: (value - 0.02, value + 0.02) for name, value in estimates.items()})

    assert "holds the truth in" in baseline_of(overconfident).faults[0]


@pytest.mark.parametrize(("every", "is_trusted"), [(1, False), (5, False), (50, True)])
def test_a_checker_is_trusted_only_if_it_seldom_fires_on_clean_data(every, is_trusted):
    calls = itertools.count()
    baseline = baseline_of(least_squares, lambda _: CheckRecord("c.py", fired=next(calls) % every == 0))
    assert baseline.passed
    assert ("c.py" not in baseline.message) == is_trusted


def test_too_few_runs_are_inconclusive():
    full = lab_of(design_of(), least_squares)

    def first_three(jobs):
        full.observe(jobs)
        return {job: full.observed[job] for job in jobs if job.draw < 3}

    baseline = run_baseline(Lab(full.design, first_three))
    assert (baseline.verdict, baseline.passed) == ("inconclusive", False)
    assert "--budget" in baseline.message


@pytest.mark.parametrize(
    ("planted", "verdict_of_a_constant"),
    [("truth['mean']", "silent"), ("rng.uniform(1, 5)", "silent"), ("3", "inconclusive")],
)
def test_a_users_generator_tells_a_real_estimate_from_a_constant(tmp_path, planted, verdict_of_a_constant):
    code = f"def make(n, rng, truth):\n    mean = {planted}\n    return dict(y=rng.normal(mean, 1, n)), dict(mean=mean)"
    lay(tmp_path, {"g.py": code, "spec.yaml": "{generator: 'g.py:make', truth: {mean: 3}}"})
    design = Design.read(tmp_path / "spec.yaml")
    assert run_baseline(lab_of(design, lambda table, y: Answer({"mean": table[y].mean()}))).passed
    assert run_baseline(lab_of(design, lambda *_: Answer({"mean": 3.0}))).verdict == verdict_of_a_constant
