"""The experiments that the calibration suite repeats, and the metrics that it measures in each."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from benchmarks.accuracy.calibration_metrics import Mean, Metric, Quantile
from truelift.simulate.shop import Shop, Treatment
from truelift.simulate.trials import Group, Population

DAYS = 28
SPLITS = {"50/50": (0.5, 0.5), "90/10": (0.9, 0.1), "99/1": (0.99, 0.01), "Five arms": (0.2,) * 5}
_SHOP = Shop(units=500_000)

METRICS: dict[str, Metric] = {
    "Proportion": Mean("converted"),
    "Mean": Mean("revenue"),
    "Capped mean": Mean("revenue", cap=0.99),
    "Ratio": Mean("revenue", "orders"),
    "CUPED, normal": Mean("score", cuped=True),
    "CUPED, mean": Mean("revenue", cuped=True),
    "CUPED, ratio": Mean("revenue", "orders", cuped=True),
    "p90 per unit": Quantile(0.9, "waited"),
    "p90 per event": Quantile(0.9),
}
HARD_QUANTILES: dict[str, Metric] = {
    # The first three lie where the true quantile jumps from one tied value to the next.
    "p65 of counts": Quantile(0.65, "loads"),
    "p91.5 of counts": Quantile(0.915, "loads"),
    "p95 of revenue": Quantile(0.95, "revenue"),
    "p99 of revenue": Quantile(0.99, "revenue"),
    "Median per unit": Quantile(0.5, "waited"),
    "p99 per event": Quantile(0.99),
    "p99.9 per event": Quantile(0.999),
}


@dataclass(frozen=True)
class Scenario:
    arms: list[list[Group]]  # [arm][period], control first
    looks: int = 1
    metrics: dict[str, Metric] = field(default_factory=lambda: METRICS)


@cache
def usual() -> Population:
    return Population.of(_SHOP, Treatment(), seed=1)


@cache
def changed() -> Population:
    """More buyers, larger orders, slower pages and a higher score."""
    people = Population.of(_SHOP, Treatment(conversion=0.2, order_value=0.1, load_time=0.1), seed=2)
    return people.with_columns(score=people.columns["score"] + 0.2)


@cache
def half_new() -> Population:
    """Half have no history, and buyers more often have one, so that being new tells something."""
    people = usual()
    is_new = np.random.default_rng(3).random(len(people)) < np.where(people.columns["converted"], 0.3, 0.51)
    history = {name: values for name, values in people.columns.items() if name.startswith("past_")}
    return people.with_columns(**{name: np.where(is_new, np.nan, values) for name, values in history.items()})


def split(*units: int, people: Population | None = None) -> list[list[Group]]:
    return [[Group(people or usual(), n)] for n in units]


def clustered(*clusters: int, size: int, size_sigma: float) -> list[list[Group]]:
    return [[Group(usual(), count * size, count, size_sigma)] for count in clusters]


def ramp() -> list[list[Group]]:
    """90/10 and then 50/50, while every metric rises in both arms."""
    return [[Group(usual(), early), Group(changed(), 1500)] for early in (4500, 500)]


def with_no_effect() -> dict[str, Scenario]:
    return {
        "5,000 v 5,000": Scenario(split(5000, 5000)),
        "9,000 v 1,000": Scenario(split(9000, 1000)),
        "9,000 v 1,000, half with no history": Scenario(split(9000, 1000, people=half_new())),
        "100 v 100 clusters": Scenario(clustered(100, 100, size=20, size_sigma=0.5)),
        "180 v 20 clusters": Scenario(clustered(180, 20, size=30, size_sigma=0.5)),
        "8 v 8 unequal clusters": Scenario(clustered(8, 8, size=200, size_sigma=1.0)),
        "Five arms of 1,500": Scenario(split(*[1500] * 5)),
        "Ramp over a trend": Scenario(ramp()),
        "28 looks, to 2,800 v 2,800": Scenario(split(2800, 2800), looks=DAYS),
        "28 looks, to 5,040 v 560": Scenario(split(5040, 560), looks=DAYS),
    }


def with_an_effect() -> dict[str, Scenario]:
    return {
        "5,000 v 5,000": Scenario([[Group(usual(), 5000)], [Group(changed(), 5000)]]),
        "9,000 v 1,000": Scenario([[Group(usual(), 9000)], [Group(changed(), 1000)]]),
        "100 v 100 clusters": Scenario([[Group(people, 2000, 100, 0.5)] for people in (usual(), changed())]),
    }


def at_the_limits() -> dict[str, Scenario]:
    return {
        "5 v 5": Scenario(split(5, 5)),
        "30 v 30": Scenario(split(30, 30)),
        "200 v 200": Scenario(split(200, 200)),
        "180 v 20": Scenario(split(180, 20)),
        "1,800 v 200": Scenario(split(1800, 200)),
        "9,900 v 100": Scenario(split(9900, 100)),
        "3 v 3 unequal clusters": Scenario(clustered(3, 3, size=200, size_sigma=1.0)),
        "36 v 4 unequal clusters": Scenario(clustered(36, 4, size=100, size_sigma=1.0)),
        "20 v 20 very unequal clusters": Scenario(clustered(20, 20, size=100, size_sigma=1.5)),
    }


def on_normal_data() -> dict[str, Scenario]:
    """Each effect is 2.5 standard errors, up or down."""
    sizes = (
        (500, 500, 1, 1),
        (900, 100, 1, -1),
        (900, 100, 2, 1),
        (900, 100, 0.5, -1),
        (90, 10, 1, -1),
        (90, 10, 0.5, 1),
    )
    return {f"{a} v {b}, variances 1 : {sd**2:g}": _normal(a, b, sd, sign * 2.5) for a, b, sd, sign in sizes}


def _normal(n_control: int, n_treatment: int, sd: float, standard_errors: float) -> Scenario:
    score = usual().columns["score"]
    effect = standard_errors * np.sqrt(1 / n_control + sd**2 / n_treatment)
    treated = usual().with_columns(score=score.mean() + effect + sd * (score - score.mean()))
    return Scenario([[Group(usual(), n_control)], [Group(treated, n_treatment)]], metrics={"Mean": Mean("score")})


def with_hard_quantiles() -> dict[str, Scenario]:
    sizes = ((100, 100), (2000, 2000), (1800, 200), (9000, 1000))
    return {f"{a:,} v {b:,}": Scenario(split(a, b), metrics=HARD_QUANTILES) for a, b in sizes}
