"""A trial: stones thrown at draw after draw, until their class is clear."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from truelift.jab.folder.storage import Document
from truelift.jab.grading.baseline import FEWEST_CLEAN_RUNS, Baseline
from truelift.jab.grading.bounds import share_of
from truelift.jab.grading.classes import Class
from truelift.jab.grading.columns import Runs
from truelift.jab.grading.harm import ALPHA, FEWEST_FOR_HARM, FEWEST_FOR_NO_HARM, Harm, measure_harm
from truelift.jab.runner.run import Failure
from truelift.jab.spec import Spec
from truelift.jab.stones.throws import Throw
from truelift.jab.workbench.lab import Lab, Observation, series

CATCH_RATE = 0.9
# A checker that fires four times in five passes this many in a row less than 3% of the time.
_CATCHES_IN_A_ROW = 16

Throws = tuple[Throw, ...]


@dataclass(frozen=True)
class Evidence:
    """The pairs of a trial in which the stones landed."""

    before: Runs
    after: Runs
    harms: tuple[Harm, ...]
    """Worst first, over the runs that finished."""
    alarms: tuple[dict[str, str], ...]
    """For each run that finished, the message of each checker that earned its alarm."""
    can_warn: bool

    @property
    def failures(self) -> list[Failure]:
        return [run.failure for run in self.after if run.failure]

    @property
    def harmed(self) -> list[bool]:
        return list(np.any([harm.harmed for harm in self.harms], axis=0)) if self.harms else []

    @property
    def caught(self) -> int:
        return sum(bool(harmed and alarms) for harmed, alarms in zip(self.harmed, self.alarms, strict=True))

    def classify(self, *, is_last_look: bool) -> Class:
        """The class so far. `inconclusive` asks for more runs."""
        crashes = len(self.failures)
        if not self.harms:
            enough = FEWEST_FOR_HARM if is_last_look else FEWEST_FOR_NO_HARM
            return Class.CRASHED if crashes >= enough else Class.INCONCLUSIVE
        if all(harm.is_ruled_out for harm in self.harms):
            return Class.CRASHED if crashes else Class.HARMLESS
        harm_is_shown = self.harms[0].is_shown
        # A crash is as loud as an alarm.
        at_risk = crashes + int(sum(self.harmed))
        loud = share_of(crashes + self.caught, at_risk, ALPHA)
        has_enough = is_last_look and at_risk >= _CATCHES_IN_A_ROW
        never_warns = not crashes and (not self.can_warn or (is_last_look and not any(self.alarms)))
        is_quiet = never_warns or loud.high < CATCH_RATE
        if harm_is_shown and (is_quiet or (has_enough and loud.estimate < CATCH_RATE)):
            return Class.SILENT
        loud_runs = crashes + sum(map(bool, self.alarms))
        always_loud = loud_runs >= max(_CATCHES_IN_A_ROW, CATCH_RATE * len(self.after))
        never_missed = crashes + self.caught == at_risk and (always_loud or at_risk >= _CATCHES_IN_A_ROW)
        is_loud = never_missed or loud.low >= CATCH_RATE or (has_enough and loud.estimate >= CATCH_RATE)
        # With an alarm in every run, more of them could only choose between two classes that both pass.
        is_safe_anyway = loud_runs == len(self.after) >= 2 * _CATCHES_IN_A_ROW
        if is_loud and (harm_is_shown or crashes or is_last_look or is_safe_anyway):
            return Class.CRASHED if crashes else Class.CAUGHT
        return Class.INCONCLUSIVE


@dataclass(frozen=True)
class Verdict:
    throws: Throws
    found: Class
    evidence: Evidence
    remark: str = ""

    @property
    def message(self) -> str:
        """What happened, in words that name no stone."""
        evidence = self.evidence
        parts = [str(harm) for harm in evidence.harms[:1]]
        if failures := evidence.failures:
            stage = f"stage {failures[0].stage!r} {failures[0].reason}".rstrip(".")
            parts.insert(0, f"{stage} in {len(failures)} of {len(evidence.after)} runs")
        if self.found is not Class.HARMLESS and any(evidence.alarms) and any(evidence.harmed):
            parts.append(f"checkers fired in {evidence.caught} of {sum(evidence.harmed)} harmed runs")
        elif self.found is Class.SILENT:
            parts.append("no checker fired")
        return "; ".join(filter(None, [*parts, self.remark]))

    def summary(self) -> Document:
        """The verdict without its stones."""
        evidence = self.evidence
        estimands = {harm.name: harm.entry() for harm in evidence.harms}
        worst = evidence.harms[0] if evidence.harms else None
        return {
            "class": self.found,
            "message": self.message,
            "degraded": bool(worst and worst.is_shown),
            "crashed": bool(evidence.failures),
            "replicates": len(evidence.after),
            "worst_estimand": worst and worst.name,
            "movement": worst and worst.movement,
            "worst_rel_err": max((entry["rel_err"] for entry in estimands.values()), default=math.nan),
            "estimands": estimands,
            "harmed_runs": int(sum(evidence.harmed)),
            "caught_runs": evidence.caught,
            "checks_fired": _checks_fired(evidence.alarms),
            "check_errors": {c.script: c.error for run in evidence.after for c in run.checks if c.error},
            "failure": next(iter(evidence.failures), None),
            "time_impact": _time_impact(evidence.before, evidence.after),
            "n_rows": evidence.after[0].n_rows if evidence.after else None,
        }

    def entry(self) -> Document:
        """The verdict of a single stone, named."""
        throw = self.throws[0]
        return {"stone": throw.stone.id, "character": throw.stone.character} | throw.entry() | self.summary()


def run_trials(lab: Lab, baseline: Baseline, trials: Sequence[Throws], replicates: int) -> list[Verdict]:
    """Advance all trials together, dropping each as soon as its class is clear."""
    verdicts: dict[Throws, Verdict] = {}
    unclear = list(dict.fromkeys(trials))
    for count in _looks(replicates):
        lab.observe(job for throws in unclear for job in series(count, throws))
        landed = (not run.not_applied for throws in unclear for run in lab.seen(series(count, throws)))
        clean_jobs = series(max(count if any(landed) else 0, baseline.replicates, FEWEST_CLEAN_RUNS))
        lab.observe(clean_jobs)
        is_last = lab.out_of_time or count == replicates
        for throws in unclear:
            stoned = lab.seen(series(count, throws))
            verdicts[throws] = judge(lab.design.spec, throws, lab.seen(clean_jobs), stoned, baseline, is_last)
        unclear = [throws for throws in unclear if verdicts[throws].found is Class.INCONCLUSIVE]
        if is_last or not unclear:
            break
    advice = "the time budget ended: raise --budget" if lab.out_of_time else "too close to call: raise --replicates"
    verdicts |= {throws: replace(verdicts[throws], remark=advice) for throws in unclear}
    return [verdicts[throws] for throws in trials]


def judge(spec: Spec, throws: Throws, clean: Runs, stoned: Runs, baseline: Baseline, is_last: bool) -> Verdict:
    pairs = [pair for pair in zip(clean, stoned, strict=False) if pair[0].is_sound and not pair[1].not_applied]
    finished = [pair for pair in pairs if not pair[1].failure]
    sound = [run for run in clean if run.is_sound]
    before, after = [pair[0] for pair in finished], [pair[1] for pair in finished]
    harms = [measure_harm(name, spec, before, after, sound) for name in before[0].truth] if finished else []
    evidence = Evidence(
        before=[pair[0] for pair in pairs],
        after=[pair[1] for pair in pairs],
        harms=tuple(sorted(harms, key=lambda harm: harm.severity, reverse=True)),
        alarms=tuple(_earned_alarms(*pair, baseline.bad_checkers) for pair in finished),
        can_warn=any(check.script not in baseline.bad_checkers for run in sound for check in run.checks),
    )
    if stoned and all(run.not_applied for run in stoned):
        return Verdict(throws, Class.NOT_APPLIED, evidence, stoned[0].not_applied)
    return Verdict(throws, evidence.classify(is_last_look=is_last), evidence)


def _looks(most: int) -> Iterator[int]:
    """4, 8, 12, 16, 24, 32, 48 and so on, up to `most`."""
    count = FEWEST_FOR_HARM
    while count < most:
        yield count
        count += max(FEWEST_FOR_HARM, 2 ** (count.bit_length() - 2))
    yield most


def _earned_alarms(clean: Observation, stoned: Observation, bad_checkers: Collection[str]) -> dict[str, str]:
    void = {*bad_checkers, *(check.script for check in clean.checks if check.fired)}
    return {check.script: check.message for check in stoned.checks if check.fired and check.script not in void}


def _checks_fired(alarms: Sequence[dict[str, str]]) -> list[Document]:
    counts = Counter(script for run in alarms for script in run)
    messages = {script: message for run in reversed(alarms) for script, message in run.items()}
    return [{"script": script, "runs": count, "message": messages[script]} for script, count in counts.items()]


def _time_impact(before: Runs, after: Runs) -> dict[str, float]:
    """Each stage's time with the stones, as a multiple of its time without."""
    ratios: dict[str, list[float]] = {}
    # The first clean run is cold while the others may be warm.
    for clean, stoned in zip(before[1:], after[1:], strict=True):
        for stage, seconds in stoned.seconds.items():
            if clean.seconds.get(stage):
                ratios.setdefault(stage, []).append(seconds / clean.seconds[stage])
    return {stage: round(median(values), 2) for stage, values in ratios.items()}
