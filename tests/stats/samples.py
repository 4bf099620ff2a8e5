"""From raw values to what the statistics take."""

import numpy as np

from truelift.stats.effects import Layout, moment_effect
from truelift.stats.moments import Moments

MEAN, RATIO = Layout(), Layout(denominator=1)


def one_period(values):
    """`values` is [unit] or [unit, variable]."""
    values = np.asarray(values, float)
    return Moments.of((values[:, None] if values.ndim == 1 else values)[None])


def periods(*parts):
    return Moments.concatenate([one_period(part) for part in parts])


def effect_of(control, treatment, layout=MEAN, *, textbook=False):
    return moment_effect(one_period(control), one_period(treatment), layout, textbook=textbook)


def events(count, n):
    return (np.arange(n) < count).astype(float)


def binomial_effect(count_c, n_c, count_t, n_t):
    """For arrays of counts."""

    def moments(count, n):
        rate, n = (array[..., None] for array in np.broadcast_arrays(np.divide(count, n), np.asarray(n, float)))
        variance = rate * (1 - rate)
        third = variance * (1 - 2 * rate)
        return Moments(n, rate[..., None], variance[..., None, None], third[..., None, None, None])

    return moment_effect(moments(count_c, n_c), moments(count_t, n_t), MEAN, textbook=False)
