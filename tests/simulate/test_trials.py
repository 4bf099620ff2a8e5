import numpy as np
import pytest
from scipy import stats

from truelift.simulate.shop import Shop, Treatment
from truelift.simulate.trials import Group, Population

PEOPLE = Population.of(Shop(units=20_000), Treatment(), seed=1)


def test_a_units_loads_add_up_to_its_columns():
    who = np.array([19_999, 0, 7000, 7000, 12_345])
    place, ms = PEOPLE.loads_of(who)
    assert np.bincount(place, minlength=5) == pytest.approx(PEOPLE.columns["loads"][who])
    assert np.bincount(place, ms, 5) == pytest.approx(PEOPLE.columns["waited"][who])


def test_a_seed_repeats_its_trials():
    first, again, other = (Group(PEOPLE, 50, 5).draw(3, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert (first["score"] == again["score"]).all()
    assert (first["score"] != other["score"]).any()


def test_an_early_look_sees_the_first_units():
    sample = Group(PEOPLE, 100).draw(3, np.random.default_rng(0))
    assert (sample.first(0.25)["score"] == sample["score"][:, :25]).all()


def test_clusters_are_alike_within_and_leave_the_true_mean_alone():
    sample = Group(PEOPLE, 2000, 20, size_sigma=1.0).draw(400, np.random.default_rng(0))
    assert all(len(set(row)) == 20 for row in sample.cluster)
    means, score = sample["score"].mean(1), PEOPLE.columns["score"]
    assert means.mean() == pytest.approx(score.mean(), abs=4 * stats.sem(means))
    assert means.var() > 5 * score.var() / 2000
