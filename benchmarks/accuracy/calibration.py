"""How often the tests err, on simulated experiments whose truth is known. Prints the tables of docs/methods.md.

python -m benchmarks.accuracy.calibration [--trials N] [TABLE ...]
"""

from collections.abc import Iterator
from functools import partial

from benchmarks.accuracy import calibration_scenarios as scenarios
from benchmarks.accuracy import calibration_suite as suite
from benchmarks.accuracy.calibration_scenarios import Scenario
from benchmarks.harness import parser_of
from truelift.stats.counts import sample_ratio_p, sequential_sample_ratio_p

SEED = 1
_PLANNED_EFFECT, _LOST = 0.2, 0.05
_FEW_UNTESTED = 0.05

Rows = Iterator[dict[str, str]]


def false_positives(named: dict[str, Scenario], trials: int) -> Rows:
    for name, scenario, found in _measured(named, trials):
        labels = {name: None} | ({"The same, `planned_effect: 20%`": _PLANNED_EFFECT} if scenario.looks > 1 else {})
        for label, planned in labels.items():
            errors = {metric: suite.false_positives(scenario, looks, planned) for metric, looks in found.items()}
            yield {"Scenario": label} | {metric: _errors(figures) for metric, figures in errors.items()}


def coverage(trials: int) -> Rows:
    for name, scenario, found in _measured(scenarios.with_an_effect(), trials):
        held = {metric: suite.coverage(scenario, metric, looks) for metric, looks in found.items()}
        yield {"Scenario": name} | {metric: " / ".join(map(_percent, pair)) for metric, pair in held.items()}


def power(trials: int) -> Rows:
    for name, _, found in _measured(scenarios.on_normal_data(), trials):
        default, welch = suite.power(found["Mean"][0])
        yield {"Scenario": name, "Default test": _percent(default), "Welch": _percent(welch)}


def planned_power(trials: int) -> Rows:
    for name, share in (("50/50", 0.5), ("90/10", 0.1)):
        found = {metric: suite.planned_power(metric, share, trials, SEED) for metric in scenarios.METRICS}
        yield {"Split": name} | {metric: _percent(power) for metric, power in found.items()}


def sample_ratio(trials: int) -> Rows:
    for name, shares in scenarios.SPLITS.items():
        lowest = partial(suite.lowest_daily_p, shares=shares, trials=trials, seed=SEED)
        valid, lossy = lowest(sequential_sample_ratio_p), lowest(sequential_sample_ratio_p, lost=_LOST)
        yield {
            "Split": name,
            "Pearson, p < 0.05": _percent((lowest(sample_ratio_p) < 0.05).mean()),
            "Always-valid, p < 0.05": _percent((valid < 0.05).mean()),
            "Always-valid, p < 0.001": _percent((valid < 0.001).mean(), digits=2),
            f"The same, last arm loses {_LOST:.0%}": _percent((lossy < 0.001).mean()),
        }


TABLES = {
    "false-positives": lambda trials: false_positives(scenarios.with_no_effect(), trials),
    "coverage": coverage,
    "power": power,
    "planned-power": planned_power,
    "sample-ratio": sample_ratio,
    "limits": lambda trials: false_positives(scenarios.at_the_limits(), trials),
    "quantiles": lambda trials: false_positives(scenarios.with_hard_quantiles(), trials),
}


def main(arguments: list[str] | None = None) -> None:
    parser = parser_of(__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; default: all")
    parser.add_argument("--trials", type=int, default=10_000)
    options = parser.parse_args(arguments)
    if options.trials < 1 or set(options.tables) - set(TABLES):
        parser.error(f"give at least one trial, and tables among {', '.join(TABLES)}")
    for name in options.tables or TABLES:
        print(f"\n{name}, in % of {options.trials:,} trials\n")
        for number, row in enumerate(TABLES[name](options.trials)):
            if not number:
                print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            print(f"| {' | '.join(row.values())} |", flush=True)


def _measured(named: dict[str, Scenario], trials: int) -> Iterator[tuple[str, Scenario, dict[str, suite.Looks]]]:
    for number, (name, scenario) in enumerate(named.items()):
        yield name, scenario, suite.measure(scenario, trials, SEED + number)


def _errors(errors: suite.Errors) -> str:
    if errors.untested > 0.995:
        return "no test"
    untested = f", {errors.untested:.0%} untested" if errors.untested >= _FEW_UNTESTED else ""
    return f"{_percent(errors.either)} ({_percent(errors.lower)}, {_percent(errors.higher)}){untested}"


def _percent(share: float, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f}"


if __name__ == "__main__":
    main()
