import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

from truelift.stats.beta import beta_posteriors, compare_betas, difference_density

# Events and units of control, then of the treatment.
COUNTS = [
    (30, 1000, 48, 1000),
    (450, 9000, 40, 1000),
    (2, 5, 4, 5),
    (0, 1000, 50, 1000),
    (50, 1000, 0, 1000),
    (0, 1000, 1, 1000),
    (0, 1, 1, 1),
    (0, 3, 3, 3),
    (1000, 1000, 997, 1000),
    (1, 1_000_000, 0, 10),
    (0, 10, 1, 1_000_000),
    (5000, 100_000, 0, 100),
    (500, 1000, 20, 20),
    (3, 10**9, 9, 10**9),
    (200_000_000, 10**9, 200_030_000, 10**9),
]
LEVELS = np.array([0.5, 0.025, 0.975])


def betas(events_c, n_c, events_t, n_t):
    return beta_posteriors(*(np.array(x, float, ndmin=1) for x in (n_c, events_c / n_c, n_t, events_t / n_t)))


def figures(posterior):
    return np.array([posterior.chance_higher, posterior.shortfall, posterior.excess, *posterior.diff, *posterior.lift])


@pytest.mark.parametrize("counts", COUNTS[:3])
def test_the_posterior_matches_numerical_integration(counts):
    arms = betas(*counts)
    posterior, ((a_c,), (b_c,)), ((a_t,), (b_t,)) = compare_betas(*arms, 0.05), *arms

    def chance_under(bound):
        """That the treatment's rate lies under a function of control's."""
        return integrate.quad(
            lambda u: special.betainc(a_t, b_t, np.clip(bound(special.betaincinv(a_c, b_c, u)), 0, 1)), 0, 1
        )[0]

    shortfall, _ = integrate.quad(lambda x: special.betainc(a_t, b_t, x) * special.betaincc(a_c, b_c, x), 0, 1)
    assert posterior.chance_higher[0] == pytest.approx(1 - chance_under(lambda rate: rate), abs=1e-6)
    assert posterior.shortfall[0] == pytest.approx(shortfall, rel=1e-4)
    assert_allclose([chance_under(lambda rate, d=d: rate + d[0]) for d in posterior.diff], LEVELS, atol=2e-4)
    assert_allclose([chance_under(lambda rate, x=x: rate * (1 + x[0])) for x in posterior.lift], LEVELS, atol=2e-4)


@pytest.mark.parametrize("counts", COUNTS)
def test_the_posterior_matches_simulation_at_any_counts(counts):
    arms, random = betas(*counts), np.random.default_rng(0)
    posterior = compare_betas(*arms, 0.05)
    control, treatment = (random.beta(*arm, 400_000) for arm in arms)
    assert posterior.chance_higher[0] == pytest.approx((treatment > control).mean(), abs=0.004)
    assert_allclose([(treatment - control < diff).mean() for diff in posterior.diff], LEVELS, atol=0.006)
    assert_allclose([(treatment < control * (1 + lift)).mean() for lift in posterior.lift], LEVELS, atol=0.006)
    for loss, gap in ((posterior.shortfall, control - treatment), (posterior.excess, treatment - control)):
        losses = np.maximum(gap, 0)
        assert loss[0] == pytest.approx(losses.mean(), abs=4 * stats.sem(losses) + 1e-3 * gap.std())


def test_a_grid_of_comparisons_equals_each_alone():
    events_c, n_c = np.array([[30.0], [0], [7]]), np.array([[1000.0], [50], [9]])
    events_t, n_t = np.array([[48.0, 0], [0, 3], [1, 500]]), np.array([[1000.0, 20], [50, 40], [2, 600]])
    together = figures(compare_betas(*betas(events_c, n_c, events_t, n_t), 0.05))
    for row, column in np.ndindex(3, 2):
        alone = betas(events_c[row], n_c[row], events_t[row, column], n_t[row, column])
        assert_allclose(together[:, row, column], figures(compare_betas(*alone, 0.05))[:, 0], rtol=1e-9)


@pytest.mark.parametrize("events", [0, 100])
def test_arms_with_one_outcome_have_no_posterior(events):
    assert np.isnan(figures(compare_betas(*betas(events, 100, events, 100), 0.05))).all()


def test_the_prior_does_not_favour_the_smaller_arm():
    (a_c, b_c), (a_t, b_t) = betas(90, 90_000, 1, 1000)
    assert_allclose([a_c / (a_c + b_c), a_t / (a_t + b_t)], 0.001)


def test_a_few_units_with_no_event_prove_nothing():
    assert 0.15 < compare_betas(*betas(1, 1000, 0, 10), 0.05).chance_higher < 0.5


def test_the_prior_does_not_drown_a_small_arms_events():
    _, low, high = compare_betas(*betas(1, 1000, 3, 10), 0.05).diff
    assert 0 < low < 0.299 < high


@pytest.mark.parametrize("treatment", [(48.5, 962.0), (0.5, 1010.0)])
def test_the_drawn_density_has_the_posteriors_mass_mean_and_variance(treatment):
    arms = stats.beta(30.5, 980.0), stats.beta(*treatment)
    grid, density = difference_density(arms[0].args, arms[1].args, 400)
    mass, sd = density * (grid[1] - grid[0]), (arms[0].var() + arms[1].var()) ** 0.5
    assert mass.sum() == pytest.approx(1, abs=1e-3)
    assert mass @ grid == pytest.approx(arms[1].mean() - arms[0].mean(), abs=0.01 * sd)
    assert (mass @ (grid - mass @ grid) ** 2) ** 0.5 == pytest.approx(sd, rel=0.01)
