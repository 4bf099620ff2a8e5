"""The baseline: does the pipeline recover the planted truth from clean data, and follow it as it moves?"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from truelift.errors import listing, near_miss, quoted
from truelift.jab.folder.storage import Document
from truelift.jab.grading import columns
from truelift.jab.grading.bounds import Bounded, mean_of, sd_of, share_of
from truelift.jab.grading.classes import Class
from truelift.jab.grading.columns import Runs
from truelift.jab.grading.reading import AFTER_A_CRASH, reading, unmatched
from truelift.jab.runner.run import Failure
from truelift.jab.spec import Spec
from truelift.jab.workbench.lab import Lab, Observation, series

_LOOKS = (8, 16, 24, 32, 48, 64)
FEWEST_CLEAN_RUNS = 16
_FEWEST_TO_JUDGE = 4
# A fault must be all but certain, since every estimand is tested for several at every look.
_ALPHA_OF_A_FAULT = 0.0005
_ALPHA = 0.01
_LEAST_SLOPE = 0.25
_COVERAGE_SLACK = 0.15
_FALSE_ALARMS = 0.05


@dataclass
class Baseline:
    faults: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    failure: Failure | None = None
    estimands: dict[str, Document] = field(default_factory=dict)
    bad_checkers: dict[str, str] = field(default_factory=dict)
    """The checkers that count for nothing, and why."""
    replicates: int = 0
    wants_clean: bool = False
    wants_varied: bool = False
    reading: list[str] = field(default_factory=list)
    """How the pipeline's own names for its estimates were read."""

    @property
    def verdict(self) -> Class:
        if self.failure:
            return Class.CRASHED
        return Class.SILENT if self.faults else Class.INCONCLUSIVE if self.doubts else Class.HARMLESS

    @property
    def passed(self) -> bool:
        return self.verdict is Class.HARMLESS

    @property
    def message(self) -> str:
        passed = f"The pipeline recovers the planted truth over {self.replicates} clean miniatures."
        checkers = [f"Checker {quoted(name)} counts for nothing: it {why}." for name, why in self.bad_checkers.items()]
        return "\n".join([*(self.faults or self.doubts or [passed]), *self.reading, *checkers])


def run_baseline(lab: Lab) -> Baseline:
    """Replicate until every question is settled, or the looks or the time run out."""
    lab.activity = "Baseline"
    lab.observe(series(1))
    first = next(iter(lab.seen(series(1))), None)
    if first and not first.failure and lab.design.spec.awaits_estimates:
        return Baseline(faults=[unmatched(first.answer, lab.design)], replicates=1)
    baseline = _replicate(lab)
    if baseline.failure and lab.design.meanings:
        baseline.reading = [AFTER_A_CRASH] if baseline.failure.stderr else []
    elif first:
        baseline.reading = reading(first.answer, lab.design, passed=baseline.passed)
    return baseline


def _replicate(lab: Lab) -> Baseline:
    clean, varied = 1, 0
    while True:
        clean_jobs, varied_jobs = series(clean), series(varied, varied=True)
        lab.observe([*clean_jobs, *varied_jobs])
        baseline = judge_baseline(lab.design.spec, lab.seen(clean_jobs), lab.seen(varied_jobs))
        more_varied = _next_look(varied) if baseline.wants_varied else varied
        more_clean = max(_next_look(clean) if baseline.wants_clean else clean, more_varied, FEWEST_CLEAN_RUNS)
        if baseline.faults or (more_clean, more_varied) == (clean, varied):
            return baseline
        if lab.out_of_time:
            made = f"{baseline.replicates} clean runs"
            baseline.doubts = [f"The time budget ended after {made}, too few to judge. Raise --budget."]
            return baseline
        clean, varied = more_clean, more_varied


def judge_baseline(spec: Spec, clean: Runs, varied: Runs) -> Baseline:
    baseline = Baseline(replicates=len(clean), bad_checkers=_bad_checkers(clean))
    for runs, setting in (
        (clean, "a clean miniature"),
        (varied, "a clean miniature with another planted truth"),
    ):
        if broken := next((run for run in runs if not run.is_sound), None):
            baseline.failure = broken.failure
            baseline.faults.append(_breakage(broken, setting))
            baseline.estimands = _single_run(broken)
            return baseline
    if min(len(clean), len(varied)) < _FEWEST_TO_JUDGE:
        baseline.wants_varied = True
        return baseline
    for name in clean[0].truth:
        _Estimand(name, spec, clean, varied, baseline).judge()
    # One false alarm in a few runs says little about a checker's rate, so look at more.
    baseline.wants_clean |= any(count < len(clean) / 2 for count in _unquiet_runs(clean).values())
    return baseline


@dataclass(frozen=True)
class _Estimand:
    name: str
    spec: Spec
    clean: Runs
    varied: Runs
    baseline: Baseline

    @property
    def fault_alpha(self) -> float:
        return _ALPHA_OF_A_FAULT / len(self.clean[0].truth)

    def judge(self) -> None:
        name, baseline = self.name, self.baseline
        faults_before = len(baseline.faults)
        slope = self._follows()
        tolerance = self.spec.tolerance.of_bias(columns.typical_truth(self.clean, name))
        baseline.wants_clean |= self._bias_is_open(self.clean, tolerance, "")
        if len(baseline.faults) == faults_before:
            wider = max(tolerance, self.spec.tolerance.of_bias(columns.typical_truth(self.varied, name)))
            baseline.wants_varied |= self._bias_is_open(self.varied, wider, " once the planted truth is changed")
        coverage = self._coverage()
        truth, estimate = (float(get(self.clean, name).mean()) for get in (columns.truths, columns.estimates))
        errors = columns.errors(self.clean, name)
        baseline.estimands[name] = columns.comparison(truth, estimate) | {
            "degraded": len(baseline.faults) > faults_before,
            "bias": mean_of(errors, _ALPHA),
            "tolerance": tolerance,
            "sd": sd_of(errors, _ALPHA).estimate,
            "follows_truth": slope,
            "coverage": coverage,
        }

    def _bias_is_open(self, runs: Runs, tolerance: float, when: str) -> bool:
        errors = columns.errors(runs, self.name)
        bias = mean_of(errors, self.fault_alpha)
        truth = float(columns.truths(runs, self.name).mean())
        if bias.nearest > tolerance:
            self.baseline.faults.append(
                f"{quoted(self.name)} is biased{when}: it is off by {bias} from a truth of {truth:.3g}, "
                f"beyond the tolerance of {tolerance:.3g}."
            )
        # No number of runs shows a bias of exactly 0, so a truth of 0 settles for one run's noise.
        enough = tolerance if truth else max(tolerance, float(errors.std()))
        return mean_of(errors, _ALPHA).farthest > enough

    def _follows(self) -> Bounded | None:
        """How much the estimate moves for each unit that the truth moves."""
        pairs = self._pairs_with_different_truths()
        if pairs is None:
            if np.ptp(columns.estimates(self.clean, self.name)) == 0:
                self.baseline.doubts.append(
                    f"{quoted(self.name)} never changes, and its truth could not be varied, so it may be "
                    "hard-coded. Have the generator take the planted value from its `truth` argument."
                )
            return None
        moved, followed = (get(pairs[1], self.name) - get(pairs[0], self.name) for get in _TRUTH_AND_ESTIMATE)
        slopes = followed * moved / np.mean(moved**2)  # their mean is the least-squares slope
        slope = mean_of(slopes, _ALPHA)
        finding = f"when the truth moves by 1, the estimate moves by {slope}"
        if mean_of(slopes, self.fault_alpha).high < _LEAST_SLOPE:
            if np.ptp(columns.estimates([*pairs[0], *pairs[1]], self.name)) == 0:
                finding = "it is the same on every table. Have the pipeline read {in}, and no path of its own"
            self.baseline.faults.append(f"{quoted(self.name)} does not follow the planted truth: {finding}.")
        elif slope.low <= _LEAST_SLOPE:
            self.baseline.wants_varied = True
            advice = "If noise is the cause, raise `n`."
            self.baseline.doubts.append(f"{quoted(self.name)} is not shown to follow the truth: {finding}. {advice}")
        return slope

    def _pairs_with_different_truths(self) -> tuple[Runs, Runs] | None:
        count, half = min(len(self.clean), len(self.varied)), len(self.clean) // 2
        by_setting = (self.clean[:count], self.varied[:count])
        by_draw = (self.clean[:half], self.clean[half : 2 * half])  # for a generator that draws its truth
        for first, second in (by_setting, by_draw):
            moved = columns.truths(second, self.name) - columns.truths(first, self.name)
            if np.abs(moved).mean() > 0.1 * columns.typical_truth(self.clean, self.name):
                return first, second
        return None

    def _coverage(self) -> Bounded | None:
        if not any(self.name in run.answer.intervals for run in self.clean):
            return None
        covered, count = int(np.sum(np.abs(columns.misses(self.clean, self.name)) <= 1)), len(self.clean)
        least = self.spec.coverage - _COVERAGE_SLACK
        if share_of(covered, count, self.fault_alpha).high < least:
            self.baseline.faults.append(
                f"The interval of {quoted(self.name)} holds the truth in {covered} of {count} clean runs, "
                f"where it should in {self.spec.coverage:.0%}."
            )
        self.baseline.wants_clean |= covered < least * count
        return share_of(covered, count, _ALPHA)


_TRUTH_AND_ESTIMATE = (columns.truths, columns.estimates)


def _next_look(count: int) -> int:
    return next((look for look in _LOOKS if look > count), count)


def _breakage(run: Observation, setting: str) -> str:
    if run.failure:
        return f"The pipeline fails on {setting}. {run.failure}"
    reported = run.answer.estimates
    if not (absent := [name for name in run.lost if name not in reported]):
        return f"On {setting}, the estimate of {listing(run.lost)} is not a finite number."
    closest = near_miss(absent[0], (name for name in reported if name not in run.truth))
    advice = f" Is {quoted(closest)} meant to be {quoted(absent[0])}?" if closest else ""
    found = listing(reported) or "nothing"
    return f"On {setting}, the estimate of {listing(absent)} is missing. The result holds {found}.{advice}"


def _single_run(run: Observation) -> dict[str, Document]:
    return {
        name: columns.comparison(truth, run.answer.estimate(name)) | {"degraded": name in run.lost}
        for name, truth in run.truth.items()
    }


def _unquiet_runs(clean: Runs) -> Counter[str]:
    return Counter(name for run in clean for name in {c.script for c in run.checks if c.fired or c.error})


def _bad_checkers(clean: Runs) -> dict[str, str]:
    bad = {}
    for name, count in _unquiet_runs(clean).items():
        if count > _FALSE_ALARMS * len(clean):
            errors = (check.error for run in clean for check in run.checks if check.script == name)
            bad[name] = next(filter(None, errors), f"fires on {count} of {len(clean)} clean miniatures").rstrip(".")
    return bad
