import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy.jab_in_process import design_of, lab_of, least_squares, without_intervals
from truelift.jab.grading.baseline import run_baseline
from truelift.jab.grading.trial import run_trials
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import CheckRecord
from truelift.jab.runner.run import Failure
from truelift.jab.workbench.lab import Lab, series

ESTIMATES_ONLY = without_intervals(least_squares)


def verdict_of(lab, stone, level=1.0, replicates=128):
    return run_trials(lab, run_baseline(lab), [(lab.design.catalogue.throw(stone, level),)], replicates)[0]


def scripted(shift=lambda draw: 0, fires=lambda draw: False, crashes=lambda draw: False, **spec):
    """A lab in which the stone does to each draw just what the test says."""
    clean = lab_of(design_of(**spec), ESTIMATES_ONLY, lambda _: CheckRecord("c.py"))

    def observe(job):
        twin = replace(job, throws=())
        clean.observe([twin])
        seen = clean.observed[twin]
        if not job.throws:
            return seen
        if crashes(job.draw):
            return replace(seen, answer=Answer(), failure=Failure("fit", "exited with code 1.", "fit", ""))
        moved = seen.answer.estimates | {"beta_x1": seen.answer.estimates["beta_x1"] + shift(job.draw)}
        return replace(seen, answer=Answer(moved), checks=(CheckRecord("c.py", fired=fires(job.draw)),))

    return Lab(clean.design, lambda jobs: {job: observe(job) for job in jobs})


def always(_):
    return True


# The truth of beta_x1 is 0.8, so its tolerance is 0.2.
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ({"shift": lambda draw: 0.19}, "harmless"),
        ({"shift": lambda draw: 0.21}, "silent"),
        ({"shift": lambda draw: 0.5 * (-1) ** draw}, "silent"),
        ({"shift": lambda draw: 0.283 * (draw % 2)}, "inconclusive"),
        ({"shift": lambda draw: math.nan if draw == 5 else 0}, "silent"),
        ({"shift": lambda draw: 0.19, "tolerance": {"relative": 0.1}}, "silent"),
        ({"shift": lambda draw: 0.3, "truth": {"noise_sd": 12}}, "harmless"),
        ({"fires": always}, "harmless"),
        ({"shift": lambda draw: 1, "fires": always}, "caught"),
        ({"shift": lambda draw: 1, "fires": lambda draw: draw % 20 != 3}, "caught"),
        ({"shift": lambda draw: 1, "fires": lambda draw: draw % 5 != 4}, "silent"),
        ({"shift": lambda draw: draw % 2, "fires": lambda draw: draw % 2}, "caught"),
        ({"shift": lambda draw: draw % 2, "fires": lambda draw: not draw % 2}, "silent"),
        ({"crashes": always}, "crashed"),
        ({"crashes": lambda draw: draw % 2}, "crashed"),
        ({"crashes": lambda draw: draw % 2, "shift": lambda draw: 1}, "silent"),
    ],
)
def test_classes(script, expected):
    assert verdict_of(scripted(**script), "duplicates").found == expected


def test_the_movement_comes_with_an_interval_that_holds_it():
    rng = np.random.default_rng(5)
    summary = verdict_of(scripted(shift=lambda draw: rng.normal(-0.6, 0.05)), "duplicates").summary()
    assert summary["worst_estimand"] == "beta_x1"
    assert summary["movement"].low < -0.6 < summary["movement"].high < -0.3


def test_a_clear_verdict_stops_early_and_shares_the_baselines_clean_runs():
    lab = lab_of(design_of(), ESTIMATES_ONLY)
    run_baseline(lab)
    before = len(lab.observed)
    assert verdict_of(lab, "unit_mix").found == "silent"
    assert len(lab.observed) - before == 4


def test_too_few_replicates_never_show_a_stone_harmless():
    assert verdict_of(scripted(), "duplicates", replicates=4).found == "inconclusive"


def test_a_checker_that_also_fires_on_clean_data_earns_nothing():
    lab = lab_of(design_of(), ESTIMATES_ONLY, lambda _: CheckRecord("c.py", fired=True))
    assert verdict_of(lab, "target_leakage").found == "silent"


@pytest.mark.parametrize("seed", range(6))
def test_duplicates_are_silent_only_where_they_break_an_interval(seed):
    def after_removing_repeats(table, outcome):
        rows = np.unique(table["x1"], return_index=True)[1]
        return least_squares({name: column[rows] for name, column in table.items()}, outcome)

    def cautious(table, outcome):
        estimates = least_squares(table, outcome).estimates
        margin = 7 / len(table[outcome]) ** 0.5
        return Answer(estimates, {name: (value - margin, value + margin) for name, value in estimates.items()})

    pipelines = (least_squares, ESTIMATES_ONLY, after_removing_repeats, cautious)
    found = [verdict_of(lab_of(design_of(seed=seed), pipeline), "duplicates").found for pipeline in pipelines]
    assert found == ["silent", "harmless", "harmless", "harmless"]


@pytest.mark.parametrize(("stone", "level"), [("duplicates", 1), ("duplicates", 0.3), ("heavy_tails", 0.3)])
def test_the_estimated_coverage_matches_a_count_over_many_runs(stone, level):
    lab = lab_of(design_of(n=150, truth={"effects": {"x1": 3}}), least_squares)
    verdict = verdict_of(lab, stone, level)
    jobs = series(1500, verdict.throws)
    lab.observe(jobs)
    counted = np.mean([low <= 3 <= high for low, high in (run.answer.interval("beta_x1") for run in lab.seen(jobs))])
    coverage = verdict.evidence.harms[0].coverage
    assert coverage.low - 0.015 <= counted <= coverage.high + 0.015
    assert (verdict.found == "harmless") == (counted > 0.92)


def test_a_close_call_ends_early_when_every_run_has_an_alarm():
    verdict = verdict_of(scripted(shift=lambda draw: 0.283 * (draw % 2), fires=lambda draw: True), "outliers")
    assert (verdict.found, len(verdict.evidence.after)) == ("caught", 32)
