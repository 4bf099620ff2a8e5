"""Healthy tables for a regression of y on x1 to x4 and cat1, each unlike its normal miniature in another way."""

import numpy as np


def _table(rng, n, feature, *, noise=None, outcome=lambda signal: signal, **more):
    columns = {f"x{index}": np.asarray(feature(), dtype=float) for index in range(1, 5)}
    signal = 1 + 0.8 * columns["x1"] - 0.5 * columns["x2"] + (rng.normal(size=n) if noise is None else noise)
    return columns | {"cat1": _labels(rng.choice(["c0", "c1", "c2"], n)), "y": outcome(signal) + 0.0} | more


def _labels(values):
    return np.array([str(value) for value in values], dtype=object)


def lognormal(rng, n):
    return _table(rng, n, lambda: rng.lognormal(0, 1, n), noise=rng.lognormal(0, 1, n))


def very_skewed(rng, n):
    return _table(rng, n, lambda: rng.lognormal(3, 2, n).round(2), noise=rng.lognormal(0, 2, n))


def skewed_outcome(rng, n):
    return _table(rng, n, lambda: rng.normal(size=n), outcome=np.exp)


def log_link(rng, n):
    """The outcome follows the features' logs, so their far values do not carry it along."""
    table = _table(rng, n, lambda: rng.normal(0, 1.5, n))
    return table | {name: np.exp(table[name]) for name in ("x1", "x2", "x3", "x4")}


def standardised_skew(rng, n):
    return _table(rng, n, lambda: (rng.lognormal(0, 1.3, n) - 2.3) / 4.9)


def power_law(rng, n):
    return _table(rng, n, lambda: rng.pareto(1.5, n), noise=rng.pareto(2, n))


def student(rng, n):
    return _table(rng, n, lambda: rng.standard_t(3, n), noise=rng.standard_t(3, n))


def zero_inflated(rng, n):
    def feature():
        return (rng.random(n) < 0.2) * rng.lognormal(3, 1, n).round(2)

    return _table(rng, n, feature, outcome=lambda signal: (rng.random(n) < 0.1) * np.abs(signal).round(2))


def rare_spenders(rng, n):
    return _table(rng, n, lambda: (rng.random(n) < 0.03) * rng.lognormal(5, 0.5, n))


def counts(rng, n):
    """Most rows occur many times over."""
    return _table(rng, n, lambda: rng.poisson(1.5, n), outcome=np.round)


def overdispersed_counts(rng, n):
    activity = rng.lognormal(0, 1.5, n)
    return _table(rng, n, lambda: rng.poisson(activity), outcome=lambda signal: rng.poisson(np.abs(signal)))


def rounded(rng, n):
    return _table(rng, n, lambda: rng.normal(size=n).round(1), outcome=lambda signal: signal.round(1))


def price_tiers(rng, n):
    prices, shares = [0, 0.99, 1.99, 4.99, 9.99, 19.99, 49.99, 99.99], [0.6, 0.15, 0.1, 0.07, 0.04, 0.02, 0.015, 0.005]
    return _table(rng, n, lambda: rng.choice(prices, n, p=shares), outcome=lambda _: rng.choice(prices, n, p=shares))


def capped(rng, n):
    return _table(rng, n, lambda: np.minimum(rng.lognormal(0, 1, n), 10), outcome=lambda signal: np.minimum(signal, 6))


def two_markets(rng, n):
    return _table(rng, n, lambda: rng.lognormal(0, 0.5, n) * np.where(rng.random(n) < 0.1, 100, 1))


def missing_at_random(rng, n):
    table = lognormal(rng, n)
    return table | {name: np.where(rng.random(n) < 0.15, np.nan, table[name]) for name in ("x1", "y")}


def export(rng, n):
    """Sorted by the outcome, with ids, dates, rare levels and free text."""
    table = lognormal(rng, n)
    order = np.argsort(table["y"])
    return {
        "row": np.arange(n) + 0.0,
        "user_id": _labels(f"u{number:08d}" for number in rng.permutation(n)),
        "day": _labels(np.datetime64("2026-01-01") + rng.integers(0, 365, n)),
        **{name: column[order] for name, column in table.items()},
        "cat1": _labels(f"c{level - 1}" for level in np.minimum(rng.zipf(2, n), 500)),
        "note": _labels(rng.choice(["", "ok", 'said "no", twice', "two\nlines"], n, p=[0.9, 0.08, 0.01, 0.01])),
    }


SHAPES = (
    lognormal,
    very_skewed,
    skewed_outcome,
    log_link,
    standardised_skew,
    power_law,
    student,
    zero_inflated,
    rare_spenders,
    counts,
    overdispersed_counts,
    rounded,
    price_tiers,
    capped,
    two_markets,
    missing_at_random,
    export,
)
