"""Were the units that should have been exposed, and only they, exposed?"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby
from statistics import median
from typing import NamedTuple
from zoneinfo import ZoneInfo

from truelift import wording
from truelift.outcome import FAIL_BELOW, WARN_BELOW, Outcome, skipped
from truelift.results import Status
from truelift.reviewing.reading.coverage import Count, Coverage, first_visits
from truelift.reviewing.reading.slices import DataEngineerSlice
from truelift.reviewing.records import Reconciliation
from truelift.spec.review import Policy

_DAY = timedelta(days=1)
_PLATFORM_OFFSET = timedelta(hours=-8)
_ODD_DAY, _VERY_ODD_DAY = 0.1, 0.25  # how far a day's coverage is from the usual
_MORE_THAN_STRAYS = 20  # units
_EXCESS_WORTH_A_WARNING = 0.01
_CAUSES = {
    "start_up": "SDK start-up timing (the flag is checked before the SDK is ready, or exposures are not flushed)",
    "version": "version detection (the SDK reports another app version than `eligible` has, or none)",
    "backfill": "a late backfill (the exposures of those days have not all arrived)",
}


class _Problem(NamedTuple):
    id: str
    status: Status
    message: str


def check(given: DataEngineerSlice) -> Outcome:
    if given.reconciliation:
        return judge(given.reconciliation, given.policy, given.platform_exposed)
    if reason := given.gaps.get("eligible") or given.gaps.get("experiment"):
        return skipped(reason)
    needs = ["--experiment with an `eligible` source of who should have been exposed"]
    needs += ["the `classification` type (onboarding or existing_users), or --code"] * (not given.classification.type)
    return skipped(f"It needs {', and '.join(needs)}.")


def judge(reconciliation: Reconciliation, policy: Policy, platform_exposed: dict[date, int]) -> Outcome:
    """`platform_exposed` has the platform's running total of units, by its own days."""
    if not any(day.cumulative_eligible or day.cumulative_exposed for day in reconciliation.days):
        return skipped("No unit is eligible or exposed within the dates. Check `eligible`, `start` and `end`.")
    audit = _Audit(reconciliation, policy)
    problems = [*audit.problems(), *_against_the_platform(reconciliation, policy, platform_exposed)]
    values = audit.values() | {"problems": [problem.id for problem in problems]}
    if not problems:
        if audit.total.most < _MORE_THAN_STRAYS:
            return Outcome("skipped", f"Too few units to judge: {audit.figures(audit.total)}.", values)
        return Outcome("pass", audit.summary(), values)
    problems.sort(key=lambda problem: problem.status != "fail")
    message = " ".join([*(problem.message for problem in problems), *reconciliation.notes])
    return Outcome(problems[0].status, message, values)


class _Audit:
    def __init__(self, reconciliation: Reconciliation, policy: Policy) -> None:
        self._reconciliation, self._policy, self._days = reconciliation, policy, reconciliation.days
        self._coverage = Coverage(reconciliation)
        self._floor, self._ceiling = policy.min_exposed, 2 - policy.min_exposed
        self._places = self._whole_days()
        self._daily = {place: self._coverage.of([place]) for place in self._places}
        self.total = self._coverage.total(self._places)
        self._by_chance = WARN_BELOW / 2 / len(self._places)  # for each of many looks

    def _whole_days(self) -> Sequence[int]:
        """An experiment starts at some hour of its first day, and the tables end at different hours of the last."""
        places = range(len(self._days))
        if len(places) < 3:
            return places
        first, last = self._coverage.of([0]), self._coverage.of([places[-1]])
        keeps_last = self._floor <= last.coverage <= self._ceiling
        whole = places[first.coverage < self._floor : len(places) - (not keeps_last)]
        return whole if self._coverage.of(whole).eligible else places

    def problems(self) -> list[_Problem]:
        gaps = self._runs(lambda count: count.coverage < self._floor, lambda count: count.p_below(self._floor))
        peaks = self._runs(lambda count: count.coverage > self._ceiling, lambda count: count.p_above(self._ceiling))
        excess, gap = self._excess(peaks), self._gap(gaps)
        if gap and self._may_be_the_targeting():
            gap, gaps = self._narrowed(), []
        explained = {place for runs, found in ((gaps, gap), (peaks, excess)) if found for run in runs for place in run}
        strangers = None if excess and excess.id == "above_eligible" else self._strangers()
        return list(filter(None, [excess, gap or self._newcomers(), self._shapes(explained), strangers]))

    def _runs(self, is_off: Callable[[Count], bool], chance: Callable[[Count], float]) -> list[list[int]]:
        """Days in a row that are off for longer than the policy allows, and by more than chance would have it."""
        places = [place for place, count in self._daily.items() if count.most or count.exposed]
        runs = [list(run) for off, run in groupby(places, lambda place: is_off(self._daily[place])) if off]
        lasting = [run for run in runs if len(run) > self._policy.max_gap_days]
        return [run for run in lasting if chance(self._coverage.of(run)) < self._by_chance]

    def _gap(self, runs: list[list[int]]) -> _Problem | None:
        floor, total = wording.setting(self._floor), self.total
        if runs:
            run = max(runs, key=len)
            evidence = f"A lasting gap: {self._when(run)}, {self._figures_of(run)}, where over {floor} is expected."
            if runs == [run] and self._may_be_a_ramp(run):
                advice = "If that was a ramp, give its steps under `allocation`, since only today's share is known."
                status: Status = "warn" if self._reconciliation.allocation_from == "platform" else "fail"
                return _Problem("gap", status, f"{evidence} {advice} {self._causes(run)}")
            return _Problem("gap", "fail", f"{evidence} {self._causes(run)}")
        chance = min(total.p_below(self._floor), self._coverage.of(self._places).p_below(self._floor))
        # With everyone let in there is no draw, so a shortfall of many units is a fact however it came about.
        is_plain = total.fewest == total.eligible and total.fewest - total.exposed >= _MORE_THAN_STRAYS
        if chance >= WARN_BELOW / 2 and not (is_plain and total.coverage < self._floor):
            return None
        figures = self.figures(total) if total.coverage < self._floor else self._figures_of(self._places)
        message = f"Too few exposures: {figures}, where over {floor} is expected. {self._causes(self._places)}"
        return _Problem("gap", "fail" if chance < FAIL_BELOW else "warn", message)

    def _may_be_the_targeting(self) -> bool:
        """A rule such as a country keeps out about the same share throughout, and a fault need not."""
        middle = len(self._places) // 2
        halves = map(self._coverage.of, (self._places[: middle or 1], self._places[middle:]))
        lower, higher = sorted(halves, key=lambda half: half.coverage)
        is_steady = lower.p_below(min(higher.coverage, 1) * (1 - _VERY_ODD_DAY)) >= self._by_chance
        is_throughout = self._coverage.of(self._places).exposed > 0 and higher.coverage < self._floor
        return bool(self._reconciliation.unapplied) and is_steady and is_throughout

    def _narrowed(self) -> _Problem:
        message = (
            f"{self._figures_of(self._places)}, which may be right: the targeting has limits that were not applied "
            f"({'; '.join(self._reconciliation.unapplied)}). To check it, give `eligible` a `where`, or declare the "
            "`classification` and `allocation`."
        )
        return _Problem("narrower_targeting", "warn", message)

    def _newcomers(self) -> _Problem | None:
        """Most active units were exposed long ago, and would hide that exposures have stopped coming in."""
        if not self._coverage.returning:
            return None
        first_days, floor = Coverage(first_visits(self._reconciliation)), self._floor - _VERY_ODD_DAY
        runs = [list(run) for low, run in groupby(self._places, lambda i: first_days.of([i]).coverage < floor) if low]
        if not (clear := [run for run in runs if first_days.of(run).p_below(floor) < self._by_chance]):
            return None
        run = max(clear, key=len)
        evidence = f"Units that are active for the first time are missed: {self._when(run)}, "
        return _Problem("newcomers", "warn", f"{evidence}{self.figures(first_days.of(run))}. {self._causes(run)}")

    def _may_be_a_ramp(self, run: Sequence[int]) -> bool:
        is_first = run[0] == self._places[0] and run[-1] < self._places[-1]
        return is_first and self._reconciliation.allocation_from != "spec"

    def _causes(self, run: Sequence[int]) -> str:
        early, late = (self._coverage.of(half).coverage for half in (run[: len(run) // 2 + 1], run[len(run) // 2 :]))
        is_at_the_end = run[0] > self._places[0] and run[-1] == self._places[-1]
        likeliest = "backfill" if is_at_the_end else "version" if late - early > _ODD_DAY / 2 else "start_up"
        causes = [_CAUSES[name] for name in sorted(_CAUSES, key=lambda name: name != likeliest)]
        assumed = self._reconciliation.allocation_from == "assumed" and len(run) == len(self._places)
        return (
            f"Likely causes are {wording.joined(causes)}. Find out who is missing before trusting the results. "
            f"If the targeting is narrower than `eligible`, add a `where` to it"
            f"{'; if not everyone was let in, give the `allocation`' if assumed else ''}."
        )

    def _excess(self, runs: list[list[int]]) -> _Problem | None:
        total = self.total
        is_clear = total.p_above(self._ceiling) < FAIL_BELOW
        last = self._days[-1]
        surplus = min(total.exposed - total.eligible, last.cumulative_exposed - last.cumulative_eligible)
        is_plain = surplus >= max(_MORE_THAN_STRAYS, _EXCESS_WORTH_A_WARNING * total.eligible)
        if not (is_clear or runs or is_plain):
            return None
        run = max(runs, key=len) if runs and not is_clear else None
        count = self._coverage.of(run) if run else total
        evidence = f"{self._when(run)}, {self._figures_of(run)}" if run else self.figures(total)
        if count.exposed <= count.eligible:
            message = f"Exposed is above the allocation: {evidence}. Give its history under `allocation`."
            is_declared = self._reconciliation.allocation_from == "spec"
            return _Problem("above_allocation", "fail" if is_declared else "warn", message)
        before_sign_up = "" if self._coverage.returning else ", visitors are exposed before they have signed up"
        advice = (
            f"Either the targeting lets in other platforms or versions{before_sign_up}, one person has several ids, "
            "or `eligible` lacks rows. Look at the exposed units that it does not list."
        )
        status: Status = "fail" if is_clear or runs else "warn"
        return _Problem("above_eligible", status, f"Exposed is above eligible: {evidence}. {advice}")

    def _shapes(self, explained: set[int]) -> _Problem | None:
        """Days that leave the usual coverage, too briefly to be a lasting gap."""
        usual = min(median(count.coverage for count in self._daily.values()), 1)

        def is_odd(count: Count, by: float) -> bool:
            return min(count.p_below(usual * (1 - by)), count.p_above(1 + by)) < self._by_chance

        if self.total.coverage > self._ceiling and explained:
            return None
        odd = [place for place, count in self._daily.items() if place not in explained and is_odd(count, _ODD_DAY)]
        if not odd:
            return None
        days = [f"{self._days[i].day} ({self._days[i].exposed:,} of {self._days[i].eligible:,})" for i in odd]
        is_far = any(abs(self._daily[place].coverage - usual) > _VERY_ODD_DAY * usual for place in odd)
        message = (
            f"The curves have different shapes: exposed parts from eligible on {wording.joined(days, 4)}. Look for "
            "an outage, a release, another time zone or a backfill with the wrong times."
        )
        return _Problem("shape", "fail" if is_far else "warn", message)

    def _strangers(self) -> _Problem | None:
        """Units exposed by mistake can make up for as many that were missed."""
        last = self._days[self._places[-1]]
        strangers, exposed = last.cumulative_unmatched or 0, last.cumulative_exposed
        matched = Count(exposed, exposed - strangers, exposed, exposed, exposed)
        if strangers < _MORE_THAN_STRAYS or matched.p_below(self._floor) >= FAIL_BELOW:
            return None
        evidence = f"{strangers:,} of the {exposed:,} exposed units are eligible on no day."
        if matched.coverage < 1 - self._floor:
            advice = "The tables seem to hold different kinds of id, so only their counts were compared. Name one kind."
            return _Problem("unmatched", "warn", f"{evidence} {advice}")
        return _Problem("unmatched", "fail", f"{evidence} Check the targeting against the platform and version.")

    def figures(self, count: Count, noun: str = "unit") -> str:
        exposed, eligible = wording.plural(count.exposed, noun), f"{count.eligible:,.0f} eligible"
        if count.fewest == count.eligible:
            return f"{exposed} exposed of {eligible}" + (f" ({wording.percent(count.coverage)})" * bool(count.most))
        expected = " to ".join(dict.fromkeys(f"{bound:,.0f}" for bound in (count.fewest, count.most)))
        share = f" ({wording.percent(count.coverage)})" if count.most and count.coverage != 1 else ""
        return f"{exposed} exposed of {expected} expected{share} from {eligible}"

    def _figures_of(self, run: Sequence[int]) -> str:
        return self.figures(self._coverage.of(run), "active unit-day" if self._coverage.returning else "unit")

    def _when(self, run: Sequence[int]) -> str:
        first, last = self._days[run[0]].day, self._days[run[-1]].day
        return f"on {first}" if first == last else f"from {first} to {last}"

    def summary(self) -> str:
        within = "" if self._floor <= self.total.coverage <= self._ceiling else ", which is within sampling noise"
        return f"Exposures follow the eligible units {self._when(self._places)}: {self.figures(self.total)}{within}."

    def values(self) -> dict[str, object]:
        total = self.total
        return {
            "type": self._reconciliation.type,
            "first_day": str(self._days[self._places[0]].day),
            "last_day": str(self._days[self._places[-1]].day),
            "eligible": round(total.eligible),
            "exposed": round(total.exposed),
            "expected": [total.fewest, total.most],
            "coverage": total.coverage if total.most else None,
        }


def _against_the_platform(
    reconciliation: Reconciliation, policy: Policy, theirs: dict[date, int]
) -> Iterator[_Problem]:
    """On the last day that is over on both sides, if there is one."""
    days = reconciliation.days
    shared = [day for day in theirs if days[0].day <= day <= days[-1].day]
    if not shared:
        return
    day = max((day for day in shared if day < min(days[-1].day, max(theirs))), default=max(shared))
    before, ours, after = (_exposed_by(reconciliation, day + step * _DAY) for step in (-1, 0, 1))
    after = after if day < days[-1].day else 2 * ours - before
    later = _platform_day_ends_later(reconciliation.timezone, day)
    shift = later * (after - ours if later > 0 else ours - before)
    # The hours between the two midnights may be the day's busiest or its quietest.
    low, high = sorted([ours, min(max(ours + 2 * shift, before), after)])
    low = before if day == max(theirs) and day < days[-1].day else low
    off, total = policy.max_total_off, theirs[day]
    is_near = abs(total - ours - shift) <= max(off * (ours + shift), _MORE_THAN_STRAYS)
    if not is_near and not low * (1 - off / 2) <= total <= high * (1 + off / 2):
        earlier = theirs.get(days[0].day - 2 * _DAY, 0)
        causes = (
            f"It had {earlier:,} before our first day, so check `start`."
            if earlier > off * total
            else "Check that both count the same id, environment and dates, and that the table has every exposure."
        )
        yield _Problem(
            "platform_total",
            "fail",
            f"The platform counts {wording.plural(total, 'unit')} exposed by {day}, and the exposures table "
            f"{ours:,}: more than {wording.setting(off)} apart, allowing for its UTC-8 day. {causes}",
        )


def _exposed_by(reconciliation: Reconciliation, last: date) -> int:
    return max((day.cumulative_exposed for day in reconciliation.days if day.day <= last), default=0)


def _platform_day_ends_later(timezone: str, day: date) -> float:
    """In days."""
    offset = datetime.combine(day, time(12), ZoneInfo(timezone)).utcoffset() or timedelta()
    return (offset - _PLATFORM_OFFSET) / _DAY
