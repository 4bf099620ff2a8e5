"""Repeat a scenario, judge each trial with the product's own functions, and count the errors."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.accuracy.calibration_metrics import Arms, Measured, MeasuredMoments, joined
from benchmarks.accuracy.calibration_scenarios import DAYS, METRICS, Scenario, changed, split, usual
from truelift.analysis.judging.comparisons import Rules
from truelift.simulate.trials import Group
from truelift.stats.arrays import Floats
from truelift.stats.effects import Effect
from truelift.stats.frequentist import Inference
from truelift.stats.multiple import adjust
from truelift.stats.power import Baseline, Design

_UNITS_IN_A_BATCH = 100_000  # few enough to stay in the processor's cache
_UNITS_A_DAY = 5000
_HISTORY = 100_000
_SHAPES = {"Proportion": "rate"} | dict.fromkeys(("Mean", "Capped mean", "CUPED, mean"), "total")

Looks = list[Measured]


@dataclass(frozen=True)
class Errors:
    """Shares of the trials."""

    either: float
    lower: float
    higher: float
    untested: float


def draw(scenario: Scenario, trials: int, random: np.random.Generator) -> Arms:
    return [[group.draw(trials, random) for group in periods] for periods in scenario.arms]


def at_look(arms: Arms, share: float) -> Arms:
    return arms if share == 1 else [[sample.first(share) for sample in periods] for periods in arms]


def measure(scenario: Scenario, trials: int, seed: int) -> dict[str, Looks]:
    random = np.random.default_rng(seed)
    batch = max(_UNITS_IN_A_BATCH // sum(group.units for periods in scenario.arms for group in periods), 1)
    found = {name: [[] for _ in range(scenario.looks)] for name in scenario.metrics}
    for done in range(0, trials, batch):
        whole = draw(scenario, min(batch, trials - done), random)
        for look, share in enumerate(_shares(scenario)):
            arms = at_look(whole, share)
            for name, metric in scenario.metrics.items():
                found[name][look].append(metric.measure(arms))
    return {name: [joined(batches) for batches in looks] for name, looks in found.items()}


def judged(scenario: Scenario, looks: Looks, planned_effect: float | None = None) -> list[tuple[Effect, Inference]]:
    """Several looks are all made before the planned end."""
    rules = Rules(is_final=scenario.looks == 1, planned_effect=planned_effect)
    units = np.array([[sum(group.units for group in periods) for periods in scenario.arms]], dtype=float)
    effects = [measured.effect() for measured in looks]
    return [
        (effect, rules.infer(effect, units * share)) for effect, share in zip(effects, _shares(scenario), strict=True)
    ]


def false_positives(scenario: Scenario, looks: Looks, planned_effect: float | None = None) -> Errors:
    """How often any arm gets a verdict at any look."""
    effects, inferences = zip(*judged(scenario, looks, planned_effect), strict=True)
    diff = np.array([effect.diff for effect in effects])
    p_values = adjust(np.array([inference.p_value for inference in inferences]), Rules.correction)
    clear = p_values < Rules.alpha
    shares = (float(found.any((0, 2)).mean()) for found in (clear, clear & (diff < 0), clear & (diff > 0)))
    return Errors(*shares, untested=float(np.isnan(p_values).all((0, 2)).mean()))


def coverage(scenario: Scenario, name: str, looks: Looks) -> tuple[float, float]:
    """How often the intervals of diff and of lift hold the truth."""
    ((_, inference),) = judged(scenario, looks)
    control, treatment = (scenario.metrics[name].truth(group.population, looks[0]) for (group,) in scenario.arms)
    return _holds(inference.diff, treatment - control), _holds(inference.lift, treatment / control - 1)


def power(measured: MeasuredMoments) -> tuple[float, float]:
    """Of the default test, and of Welch's on the same trials."""
    rules = Rules()
    found = (rules.infer(measured.effect(textbook=textbook), measured.moments.n.sum(-1)) for textbook in (False, True))
    default, welch = (float((inference.p_value < rules.alpha).mean()) for inference in found)
    return default, welch


def planned_power(name: str, share: float, trials: int, seed: int) -> float:
    """How often a real change is found at the size that `truelift power` gives for 80%."""
    metric, people = METRICS[name], (usual(), changed())
    (history,) = measure(Scenario(split(_HISTORY, _HISTORY), metrics={name: metric}), min(trials, 20), seed)[name]
    before, after = (float(metric.truth(population, history).mean()) for population in people)
    baseline = Baseline(before, history.effect().variance.mean() * _HISTORY / 2, _SHAPES.get(name, "free"))
    n = Design(baseline, 1 - share, share, Rules.alpha).units_for(after - before, 0.8)
    arms = [[Group(population, math.ceil(n * own))] for population, own in zip(people, (1 - share, share), strict=True)]
    scenario = Scenario(arms, metrics={name: metric})
    ((_, inference),) = judged(scenario, measure(scenario, trials, seed)[name])
    return float((inference.p_value < Rules.alpha).mean())


def lowest_daily_p(
    test: Callable[[Floats, Floats], float], shares: tuple[float, ...], trials: int, seed: int, lost: float = 0.0
) -> Floats:
    """A sample-ratio test's lowest p-value in each trial. `lost` is the share of the last arm that goes unlogged."""
    random = np.random.default_rng(seed)
    counts = random.multinomial(_UNITS_A_DAY, shares, (trials, DAYS))
    counts[..., -1] = random.binomial(counts[..., -1], 1 - lost)
    planned = np.array([shares])
    return np.array([min(test(so_far[None], planned) for so_far in trial) for trial in counts.cumsum(1, dtype=float)])


def _holds(bounds: tuple[Floats, Floats], truth: Floats) -> float:
    low, high = (bound[:, 0] for bound in bounds)
    return float(1 - ((truth < low) | (truth > high)).mean())


def _shares(scenario: Scenario) -> Floats:
    return np.arange(1, scenario.looks + 1) / scenario.looks
