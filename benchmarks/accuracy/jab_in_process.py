"""Textbook estimators as in-process pipelines, so that jab's grading can be run thousands of times."""

from statistics import NormalDist

import numpy as np

from truelift.jab.design import Design
from truelift.jab.runner.answer import Answer
from truelift.jab.spec import Spec
from truelift.jab.stones.throws import land
from truelift.jab.tables.table import is_numeric
from truelift.jab.workbench.lab import Lab, Observation

CRITICAL = NormalDist().inv_cdf(0.975)


def design_of(**spec):
    return Design(Spec.model_validate(spec))


def lab_of(design, estimator, checker=None):
    """A lab whose pipeline is `estimator(table, outcome) -> Answer`, with `checker(table) -> CheckRecord`."""

    def observe(job):
        miniature = design.miniature(job.draw, varied=job.varied)
        table, landings = land(job.throws, miniature.table, miniature.aim, job.draw)
        missed = job.throws and not any(landing.changes for landing in landings)
        return Observation(
            miniature.truth,
            estimator(table, miniature.aim.outcome),
            checks=(checker(table),) if checker else (),
            not_applied="it changed nothing" if missed else "",
        )

    return Lab(design, lambda jobs: {job: observe(job) for job in jobs})


def least_squares(table, outcome):
    names, predictors, y = _model(table, outcome)
    inverse = np.linalg.pinv(predictors.T @ predictors)
    betas = inverse @ predictors.T @ y
    variance = np.sum((y - predictors @ betas) ** 2) / (len(y) - len(betas))
    return _answer(names, betas[1:], np.sqrt(variance * np.diag(inverse))[1:])


def logistic(table, outcome):
    names, predictors, y = _model(table, outcome)
    betas = np.zeros(predictors.shape[1])
    for _ in range(8):  # Newton's method
        chance = 1 / (1 + np.exp(-np.clip(predictors @ betas, -30, 30)))
        inverse = np.linalg.pinv((predictors.T * chance * (1 - chance)) @ predictors)
        betas += inverse @ predictors.T @ (y - chance)
    errors = [*np.sqrt(np.abs(np.diag(inverse)))[1:], y.std() / len(y) ** 0.5]
    return _answer([*names, "prevalence"], [*betas[1:], y.mean()], errors)


def difference_of_rates(table, outcome):
    known = np.isfinite(table[outcome])
    control, treated = (table[outcome][known & (table["group"] == arm)] for arm in "AB")
    variances = [arm.var() / len(arm) for arm in (control, treated)]
    estimates = [treated.mean() - control.mean(), control.mean()]
    return _answer(["lift", "base_rate"], estimates, [sum(variances) ** 0.5, variances[0] ** 0.5])


def altered(estimator, change):
    """The estimator with `change(name, estimate)` applied, and no intervals."""

    def estimate(table, outcome):
        estimates = estimator(table, outcome).estimates
        return Answer({name: change(name, value) for name, value in estimates.items()})

    return estimate


def without_intervals(estimator):
    return altered(estimator, lambda _, value: value)


def _model(table, outcome):
    """Complete rows, with an intercept and a dummy for each label but the first."""
    columns = {}
    for name, column in table.items():
        if is_numeric(column):
            columns[f"beta_{name}"] = column
        else:
            columns |= {f"beta_{name}_{label}": column == label for label in sorted(set(column))[1:]}
    y = columns.pop(f"beta_{outcome}")
    predictors = np.column_stack([np.ones(len(y)), *columns.values()])
    complete = np.isfinite(predictors).all(axis=1) & np.isfinite(y)
    return list(columns), predictors[complete], y[complete]


def _answer(names, estimates, errors):
    rows = list(zip(names, map(float, estimates), map(float, errors), strict=True))
    intervals = {name: (value - CRITICAL * error, value + CRITICAL * error) for name, value, error in rows}
    return Answer({name: value for name, value, _ in rows}, intervals)
