"""Tests on how many units each arm got. A table has one row a period, day or segment, one column an arm."""

import numpy as np
from scipy.special import betainc, chdtrc, gammaln

from truelift.stats.arrays import Floats, quietly

_FEWEST_EXPECTED = 5
# The sequential test's prior is worth this many units, so it looks for shares off by about a point or more.
_PRIOR_UNITS = 1000


@quietly
def sample_ratio_p(counts: Floats, shares: Floats) -> float:
    """Pearson's test of the counts against the planned shares."""
    if counts[shares == 0].any():
        return 0.0
    expected = counts.sum(1, keepdims=True) * shares
    planned = expected > 0
    df = planned.sum() - planned.any(1).sum()
    return _chi_square_p(float(((counts - expected) ** 2 / expected)[planned].sum()), int(df))


@quietly
def sequential_sample_ratio_p(counts: Floats, shares: Floats) -> float:
    """Valid under any number of looks: one over a Dirichlet mixture's Bayes factor (Lindon and Malek 2022)."""
    if counts[shares == 0].any():
        return 0.0
    if (shares > 0).sum(1).max() < 2:
        return float("nan")
    # Half of the prior is diffuse, so that a gross mismatch shows among the first few units.
    narrow, diffuse = (_log_bayes_factor(counts, shares, worth) for worth in (_PRIOR_UNITS, _PRIOR_UNITS / 100))
    return float(np.exp(-max(np.logaddexp(narrow, diffuse) - np.log(2), 0)))


def expected_counts(table: Floats) -> Floats:
    """If every row had the same shares."""
    return np.asarray(np.outer(table.sum(1), table.sum(0)) / (table.sum() or 1))


def same_shares_p(tables: list[Floats]) -> float:
    """One test that, within each table, every row has the same arm shares. NaN if none has two rows."""
    statistic, df = 0.0, 0
    for table in map(_with_thin_rows_pooled, tables):
        if min(table.shape) >= 2:
            expected = expected_counts(table)
            statistic += float(((table - expected) ** 2 / expected).sum())
            df += (table.shape[0] - 1) * (table.shape[1] - 1)
    return _chi_square_p(statistic, df)


@quietly
def heterogeneity_p(estimates: Floats, variances: Floats) -> Floats:
    """Cochran's Q test that the estimates along the first axis share one true value."""
    known = np.isfinite(estimates) & (variances > 0)
    weights, values = np.where(known, 1 / variances, 0), np.where(known, estimates, 0)
    common = (weights * values).sum(0) / weights.sum(0)
    df = known.sum(0) - 1
    return np.where(df > 0, chdtrc(df, (weights * (values - common) ** 2).sum(0)), np.nan)


def excess_p(count: float, other: float, ratio: float = 1) -> float:
    """The exact one-sided test that a Poisson count's mean is at most `ratio` times another's."""
    return float(betainc(count, other + 1, ratio / (1 + ratio))) if count else 1.0


def _log_bayes_factor(counts: Floats, shares: Floats, worth: float) -> float:
    planned = shares > 0
    prior = worth * shares[planned]
    arms = gammaln(prior + counts[planned]) - gammaln(prior) - counts[planned] * np.log(shares[planned])
    return float(arms.sum() + (gammaln(worth) - gammaln(worth + counts.sum(1))).sum())


def _with_thin_rows_pooled(table: Floats) -> Floats:
    """Join neighbouring rows until each expects a few units in every arm, as the chi-square test needs."""
    table = table[:, table.sum(0) >= 2 * _FEWEST_EXPECTED]
    if not table.size:
        return table
    needed = _FEWEST_EXPECTED * table.sum() / table.sum(0).min()
    rows, pending = [], np.zeros(table.shape[1])
    for row in table:
        pending = pending + row
        if pending.sum() >= needed:
            rows.append(pending)
            pending = np.zeros_like(pending)
    rows[-1] = rows[-1] + pending
    return np.array(rows)


def _chi_square_p(statistic: float, df: int) -> float:
    return float(chdtrc(df, statistic)) if df > 0 else float("nan")
