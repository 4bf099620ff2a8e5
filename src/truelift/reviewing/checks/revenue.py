"""A revenue projection, recomputed from the document's own inputs and from the results."""

from itertools import product

from truelift import display
from truelift.claims.revenue.projections import Projection
from truelift.outcome import Outcome, skipped
from truelift.results import Status
from truelift.reviewing.checks.told import lines
from truelift.reviewing.reading.rollout import Estimate, Gain, estimates, gains_for, money, period_name, slips
from truelift.reviewing.reading.slices import BusinessAnalystSlice

_WORST_FIRST: tuple[Status, ...] = ("fail", "warn", "pass", "skipped")
_TRAFFIC_TOLERANCE = 0.25
_ANOTHER_ORDER = 1000
_OTHER_REVENUE = 2  # so many times off, revenue in all is of more or less than the experiment saw
_OTHER_PERIODS = (1, 7, 14, 30.4375, 91.3125, 365.25)


def check(given: BusinessAnalystSlice) -> Outcome:
    if not given.projections:
        return skipped("The document projects no revenue.")
    judges = [_Judge(given, stated) for stated in given.projections]
    outcomes = [judge.outcome() for judge in judges]
    sound = {one.currency for one, outcome in zip(given.projections, outcomes, strict=True) if outcome.status == "pass"}
    if sound:
        outcomes = [judge.beside_a_sound_one(outcome, sound) for judge, outcome in zip(judges, outcomes, strict=True)]
    outcomes.sort(key=_rank)
    status = outcomes[0].status
    told = [outcome.message for outcome in outcomes if outcome.status == status or outcome.status == "warn"]
    assumptions = list(dict.fromkeys(each for outcome in outcomes for each in outcome.values.pop("assumptions", ())))
    listed = "; ".join(assumptions)
    if status == "pass":
        message = f"{told[0].removesuffix('.')} (unvalidated: {listed})."
    else:
        message = lines(told) + f"\nUnvalidated assumptions: {listed}." * bool(assumptions)
    return Outcome(status, message, {"projections": [each.values for each in outcomes], "assumptions": assumptions})


def _rank(outcome: Outcome) -> int:
    return _WORST_FIRST.index(outcome.status)


def _revenue_before(estimate: Estimate) -> float:
    lift = estimate.gain.lift
    return estimate.total / lift.estimate if lift and lift.estimate else 0


class _Judge:
    def __init__(self, given: BusinessAnalystSlice, stated: Projection) -> None:
        self._given, self._stated = given, stated
        self._tolerance = given.policy.max_projection_off
        amounts = [self._money(end) for end in (stated.amount, stated.upper) if end is not None]
        kind = "total revenue of " * stated.is_level
        self._says = f"Line {stated.line} projects {kind}{' to '.join(amounts)}{period_name(stated.days)}"

    def outcome(self) -> Outcome:
        stated = self._stated
        if stated.products and not any(
            self._matches(own) or self._matches(own * stated.share) for own in stated.products
        ):
            own = min(stated.products, key=lambda value: abs(value - stated.amount))
            return self._outcome(
                "fail", f"but its own arithmetic gives {self._money(own)}. Correct it.", own_inputs=own
            )
        gains = gains_for(self._given, stated)
        candidates = [estimate for gain in gains for estimate in estimates(self._given, stated, gain)]
        if stated.is_level:
            return self._of_revenue_in_all(candidates)
        if not candidates:
            return self._by_own_inputs(gains)
        fitting = [self._judged(estimate) for estimate in candidates if self._fits(estimate)]
        if fitting:
            return max(fitting, key=_rank)
        if stated.is_aside or any(map(self._is_no_gain, candidates)):
            return self._outcome("skipped", "which reads as other money than the gain in revenue.")
        return self._wrong(candidates[0], candidates)

    def _of_revenue_in_all(self, candidates: list[Estimate]) -> Outcome:
        """With no baseline in the document, it may hold revenue that the experiment never saw."""
        stated = self._stated
        own = [one for one in candidates if stated.baselines and not one.is_measured]
        levels = [(before + one.total, one) for one in own or candidates if (before := _revenue_before(one))]
        level, estimate = min(levels, key=lambda pair: abs(pair[0] - stated.amount), default=(0, None))
        if not estimate or not level / _OTHER_REVENUE < stated.amount < level * _OTHER_REVENUE:
            return self._outcome("skipped", "which reads as other revenue than was measured.")
        if abs(stated.amount - level) <= max(self._tolerance * abs(estimate.total), stated.precision / 2):
            return self._judged(estimate)
        told = f"but {self._recomputed(estimate)}, which makes {self._money(level)} in all."
        if own:
            return self._outcome("fail", f"{told} Correct it.", estimate)
        return self._outcome("warn", f"{told} Say what revenue it starts from.", estimate)

    def beside_a_sound_one(self, outcome: Outcome, currencies: set[str]) -> Outcome:
        """Where the document has the right figure, a scenario, a step or another currency is no slip."""
        stated, true = self._stated, outcome.values.get("recomputed")
        if outcome.status == "pass" or not true or stated.amount / true <= 0:
            return outcome
        is_aside = stated.is_part or stated.is_cautious if stated.amount / true < 1 else stated.is_hopeful
        is_aside = is_aside or stated.currency not in currencies
        return self._outcome("skipped", "as a scenario or a step.") if is_aside else outcome

    def _is_no_gain(self, estimate: Estimate) -> bool:
        """Profit, revenue in all with or without the treatment, or an amount of another order altogether."""
        stated = self._stated
        if stated.is_net or stated.is_gain or stated.upper is not None or not estimate.total:
            return stated.is_net and stated.amount < estimate.total
        before = _revenue_before(estimate)
        is_other = self._matches(before) or abs(stated.amount) < abs(estimate.total) / _ANOTHER_ORDER
        return (estimate.is_measured and is_other) or self._matches(before + estimate.total)

    def _matches(self, true: float) -> bool:
        stated = self._stated
        if stated.upper is not None:  # a range, or revenue before and after
            is_inside = stated.amount - self._slack(true) <= true <= stated.upper + self._slack(true)
            return is_inside or abs(stated.upper - stated.amount - true) <= self._slack(true)
        return abs(stated.amount - true) <= self._slack(true)

    def _slack(self, true: float) -> float:
        return max(self._tolerance * abs(true), min(self._stated.precision / 2, abs(true) / 4))

    def _fits(self, estimate: Estimate) -> bool:
        stated, (low, high) = self._stated, estimate.bounds
        if self._matches(estimate.total) or self._matches(estimate.total * stated.share):
            return True
        ends = [low] * stated.is_cautious + [high] * stated.is_hopeful
        return any(end is not None and self._matches(end) for end in ends)

    def _judged(self, estimate: Estimate) -> Outcome:
        """The arithmetic holds. What is left to doubt is the traffic that it starts from, and the effect."""
        measured = estimate if estimate.is_measured else next(estimates(self._given, self._stated, estimate.gain))
        scale = estimate.total / measured.total if measured.is_measured and measured.total else 1
        if abs(scale - 1) > self._tolerance and self._slip(scale, measured):
            return self._wrong(measured, [])
        if estimate.gain.row.verdict not in ("better", "worse"):
            doubt = f"from an effect that is not clear: {self._recomputed(estimate)}. Give that interval, or drop it."
            return self._outcome("warn", doubt, estimate)
        if abs(scale - 1) > _TRAFFIC_TOLERANCE:
            doubt = (
                f"which follows from its own inputs, but at the traffic that was measured {self._recomputed(measured)}."
            )
            return self._outcome("warn", f"{doubt} Say where its traffic comes from.", estimate)
        return self._outcome("pass", f"and {self._recomputed(estimate)}.", estimate)

    def _wrong(self, estimate: Estimate, others: list[Estimate]) -> Outcome:
        stated = self._stated
        slip = estimate.total and self._slip(stated.amount / estimate.total, estimate)
        lengths = [
            days for days in _OTHER_PERIODS if estimate.days and self._matches(estimate.total * days / estimate.days)
        ]
        if stated.days is None and lengths and not slip:
            fix = f"with no period. It holds{period_name(lengths[0])}: say so."
            return self._outcome("warn", fix, estimate)
        if stated.is_cautious and not slip and 0 < stated.amount < estimate.total:
            return self._outcome("warn", f"and {self._recomputed(estimate)}. Say how it was marked down.", estimate)
        if not slip and lengths:
            slip = f"That is the gain{period_name(lengths[0])}."
        own = next((other for other in others if not other.is_measured and other is not estimate), None)
        theirs = f" With the document's own {own.basis} it is {self._money(own.total)}." if own else ""
        return self._outcome("fail", f"but {self._recomputed(estimate)}.{theirs} {slip or 'Correct it.'}", estimate)

    def _slip(self, scale: float, estimate: Estimate) -> str | None:
        known = slips(self._given, estimate).items()
        return next((told for share, told in known if abs(scale / share - 1) <= self._tolerance), None)

    def _by_own_inputs(self, gains: list[Gain]) -> Outcome:
        stated = self._stated
        lack = (
            "dates" if any(gain.price for gain in gains) else "revenue metric (set `measures: revenue` in the glossary)"
        )

        def over_period(value: float, days: float | None) -> float:
            return value * (stated.days / days if stated.days and days else 1) * stated.share

        populations = [over_period(rate.value, rate.days) for rate in stated.populations]
        totals = [units * gain for units, gain in product(populations, stated.per_unit)]
        totals += [over_period(rate.value, rate.days) * lift for rate, lift in product(stated.baselines, stated.shares)]
        if stated.products or any(map(self._matches, totals)):
            return self._outcome(
                "warn", f"which follows from its own inputs, but the results have no {lack} to check them."
            )
        if len(totals) == 1:
            return self._outcome(
                "fail", f"but its own inputs give {self._money(totals[0])}. Correct it.", own_inputs=totals[0]
            )
        return self._outcome("skipped", f"but the results have no {lack} to recompute it from.")

    def _recomputed(self, estimate: Estimate) -> str:
        low, high = (self._money(end) if end is not None else "unbounded" for end in estimate.bounds)
        interval = f"{display.level(self._given.results)} interval {low} to {high}"
        total = f"{self._money(estimate.total)}{period_name(estimate.days)}"
        return f"a full rollout gives {total} ({interval}), from {estimate.gain.basis} and {estimate.basis}"

    def _money(self, amount: float) -> str:
        return money(amount, self._stated.currency)

    def _outcome(self, status: Status, rest: str, estimate: Estimate | None = None, **more: float) -> Outcome:
        stated = self._stated
        values: dict[str, object] = {
            "line": stated.line,
            "span": stated.span,
            "status": status,
            "stated": stated.amount,
            **more,
        }
        if estimate:
            low, high = estimate.bounds
            values |= {"recomputed": estimate.total, "low": low, "high": high, "days": estimate.days}
            values["assumptions"] = estimate.assumptions
        return Outcome(status, f"{self._says}, {rest}", values)
