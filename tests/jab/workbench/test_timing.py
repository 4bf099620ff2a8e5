import numpy as np
import pytest

from truelift.errors import TrueliftError
from truelift.jab.workbench.timing import RunCost, extrapolate, fit_timing

ROWS = (400, 1200, 4000)


def runs(seconds, memory=lambda n: 50, rows=ROWS):
    return [RunCost(n_rows=n, stages=[{"id": "fit", "seconds": seconds(n), "peak_mem_mb": memory(n)}]) for n in rows]


def test_start_up_and_its_jitter_are_not_mistaken_for_growth():
    rng = np.random.default_rng(1)
    for _ in range(200):
        timing = fit_timing(runs(lambda n: 0.5 * rng.uniform(0.96, 1.04) + 1e-5 * n), 200_000)
        low, high = timing["total_range"]
        assert low <= 2.5 <= high < 15
    assert "extrapolation" in timing["message"]


@pytest.mark.parametrize(("power", "model"), [(1, "linear"), (2, "quadratic")])
def test_clear_growth_is_followed(power, model):
    timing = fit_timing(runs(lambda n: 0.3 + 2 * (n / 4000) ** power), 40_000)
    assert timing["stages"]["fit"]["model"] == model
    assert timing["total_seconds"] == pytest.approx(0.3 + 2 * 10**power)
    assert timing["checkpoint_before"] == "fit"


def test_memory_is_flagged_against_the_real_machine():
    costs = runs(lambda n: 1, memory=lambda n: 50 + n / 100)
    assert fit_timing(costs, 100_000, ram_mb=1500)["stages"]["fit"]["flags"] == [
        "may need more than half of the memory"
    ]
    stage = fit_timing(costs, 100_000, ram_mb=64_000)["stages"]["fit"]
    assert (stage["flags"], stage["peak_mem_mb"]) == ([], 1050)


def test_one_size_is_not_enough():
    with pytest.raises(TrueliftError, match="two sizes"):
        fit_timing(runs(lambda n: 1, rows=(400, 400)), 1000)


def test_a_slow_first_run_does_not_hide_the_growth():
    # Start-up takes 0.2 s and a row 9 µs, but the first run waited for the disk.
    forecast = extrapolate([400, 1200, 4000], [0.27, 0.211, 0.236], 200_000, jitter=0.1, floor=0.005)
    assert forecast.low < 0.2 + 200_000 * 9e-6 < forecast.high


def test_a_machine_that_grew_busy_is_not_taken_for_growth():
    # Measured while other work started. The true time is about 4.5 s at every size.
    forecast = extrapolate([200, 600, 2000], [4.25, 5.54, 5.92], 20_000, jitter=0.1, floor=0.005)
    assert forecast.low < 4.5 < forecast.high
