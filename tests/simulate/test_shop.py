import numpy as np
import pytest

from truelift.simulate.shop import Shop, Treatment, Visitors


def test_the_planted_lifts_are_the_true_ones():
    arms = {"control": Treatment(), "new": Treatment(conversion=0.3, order_value=-0.2, load_time=0.1)}
    visitors = Visitors(Shop(units=400_000, arms=arms, amount_sigma=0.3), seed=1)
    units, (who, ms) = visitors.per_unit(), visitors.draw_loads()

    def lift(values, arm):
        return values[arm == 1].mean() / values[arm == 0].mean() - 1

    assert lift(units["converted"], visitors.arm) == pytest.approx(0.3, abs=0.05)
    assert (1 + lift(units["revenue"], visitors.arm)) / (1 + lift(units["orders"], visitors.arm)) == pytest.approx(
        0.8, abs=0.01
    )
    assert lift(ms, visitors.arm[who]) == pytest.approx(0.1, abs=0.01)
    assert lift(units["past_orders"], visitors.arm) == pytest.approx(0, abs=0.04)


def test_the_order_log_within_the_window_adds_up_to_the_per_unit_table():
    visitors = Visitors(Shop(units=3000), seed=2)
    orders = visitors.logs()["orders"]
    unit = orders["user_id"] - 1
    seconds = (orders["ordered_at"] - np.datetime64(visitors.shop.start)) / np.timedelta64(1, "s")
    days = (seconds - visitors.exposed[unit]) / 86_400
    counted = orders["amount"] * ((days >= 0) & (days < visitors.shop.window_days))
    assert np.bincount(unit, counted, 3000) == pytest.approx(visitors.per_unit()["revenue"])
