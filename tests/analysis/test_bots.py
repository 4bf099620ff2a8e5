"""The check on bots tells a second population from a long tail."""

import numpy as np
import pytest

from truelift.analysis.checks.bots import group_apart
from truelift.analysis.measuring.terms import ROW_COUNTS

DRAWS = 200
PEOPLE = {
    "Pareto": lambda random, n: random.poisson(random.pareto(1.1, n)),
    "Zipf": lambda random, n: random.zipf(2.5, n),
    "sparse lognormal": lambda random, n: random.poisson(random.lognormal(-2, 2, n)),
    "busy lognormal": lambda random, n: random.poisson(random.lognormal(5, 1.5, n)),
    "days active, mostly none or all": lambda random, n: random.binomial(28, random.beta(0.2, 0.8, n)),
}


def warnings(draw):
    random = np.random.default_rng(1)
    samples = (draw(random) for _ in range(DRAWS))
    tallies = (((rows[:, None] >= (1, *ROW_COUNTS)).sum(0).astype(float), len(rows)) for rows in samples)
    return sum(group_apart(*tally) is not None for tally in tallies)


@pytest.mark.parametrize("units", [300, 3000])
@pytest.mark.parametrize("kind", PEOPLE)
def test_a_long_tail_is_no_group(kind, units):
    assert warnings(lambda random: PEOPLE[kind](random, units)) <= 0.02 * DRAWS


@pytest.mark.parametrize(("bots", "orders"), [(8, 50), (80, 30), (5, 5000)])
def test_bots_among_shoppers_are_one(bots, orders):
    def draw(random):
        return np.concatenate([random.poisson(0.3, 5000), orders * random.lognormal(0, 0.5, bots)])

    assert warnings(draw) >= 0.9 * DRAWS
