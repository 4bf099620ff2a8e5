"""What treating everyone would earn, against treating nobody."""

from collections.abc import Iterator
from typing import NamedTuple

from truelift import display, wording
from truelift.claims.revenue.projections import Projection, Rate
from truelift.results import Comparison, Interval
from truelift.reviewing.names import is_named_in
from truelift.reviewing.reading.glossary import meaning_of
from truelift.reviewing.reading.slices import BusinessAnalystSlice

_PERIODS = {1: "a day", 7: "a week", 30: "a month", 91: "a quarter", 365: "a year"}
_SAME_SHARE = 0.02
_FEW_METRICS = 20


class Gain(NamedTuple):
    """Money for each unit that is treated: a comparison's difference times `price`."""

    row: Comparison
    diff: Interval
    lift: Interval | None
    price: float | None  # with none, only its lift can be used, on revenue that the document gives
    basis: str


class Estimate(NamedTuple):
    gain: Gain
    total: float
    bounds: tuple[float | None, float | None]
    days: float | None
    basis: str
    is_measured: bool  # the traffic is the experiment's own, not the document's
    assumptions: list[str]
    allocation: float


def gains_for(given: BusinessAnalystSlice, stated: Projection) -> list[Gain]:
    """The likeliest reading first: what the sentence names, then a winning arm, then a primary metric."""
    results = given.results
    named = _arms_meant(given, stated)
    rows = sorted(
        (row for row in results.overall if row.variant in named or not named),
        key=lambda row: (row.verdict != "better", results.metrics[row.metric].role != "primary"),
    )
    of_revenue = {name for name in results.metrics if meaning_of(name, results, given.glossary).is_revenue}
    revenues = [row for row in rows if row.metric in of_revenue]
    revenues.sort(key=lambda row: not is_named_in(row.metric, stated.quote))
    countable = _may_be_priced(given) - of_revenue
    counts = [row for row in rows if row.metric in countable]
    priced: list[tuple[Comparison, float | None]] = [(row, 1) for row in revenues]
    priced += [(row, price) for price in stated.prices for row in counts]
    if stated.baselines:  # revenue is taken to grow as conversion does
        priced += [(row, None) for row in counts if results.metrics[row.metric].role == "primary"]
    return [gain for row, price in priced if (gain := _gain(given, stated, row, price))]


def _may_be_priced(given: BusinessAnalystSlice) -> set[str]:
    """Among many metrics, some price times one that the document never speaks of would fit any amount."""
    metrics = given.results.metrics
    primary = [name for name, metric in metrics.items() if metric.role == "primary"]
    at_hand = {*given.mentions, *(name for group in (metrics, primary) if len(group) <= _FEW_METRICS for name in group)}
    return {
        name
        for name, metric in metrics.items()
        if name in at_hand and metric.kind in ("proportion", "mean") and metric.better == "higher"
    }


def _arms_meant(given: BusinessAnalystSlice, stated: Projection) -> list[str]:
    """Those beside the figure, else in its sentence, else those that the document would ship."""
    treatments = [arm for arm in given.results.arms if arm != given.results.control and len(arm) > 2]
    for words in (stated.beside, stated.quote):
        if named := [arm for arm in treatments if is_named_in(arm, words)]:
            return named
    is_alone = len({other.amount for other in given.projections if other.days == stated.days}) == 1
    return [arm for said in given.recommendations if said.advice == "ship" and is_alone for arm in said.arms]


def _cell_share(given: BusinessAnalystSlice, arm: str) -> float:
    return given.results.arms.get(arm, 0) / (sum(given.results.arms.values()) or 1)


def slips(given: BusinessAnalystSlice, estimate: Estimate) -> dict[float, str]:
    """The usual ways to count only some of the units, by the share of the gain that they leave."""
    arm, allocation = estimate.gain.row.variant, estimate.allocation
    cell = _cell_share(given, arm)
    one_cell = f"It counts only the {cell:.0%} of units in {arm}"
    only_test = f"the {allocation:.0%} of traffic that was in the experiment"
    against = "; a full rollout is measured against nobody treated."
    told = {cell * allocation: f"{one_cell}, out of {only_test}{against}", allocation: f"It counts only {only_test}."}
    return {share: words for share, words in (told | {cell: one_cell + against}).items() if 0 < share < 1}


def _allocations(given: BusinessAnalystSlice, stated: Projection, arm: str) -> list[float | None]:
    """The spec's, or else each fair reading of the document's. `50% of traffic` may only be the split."""
    if stated.is_at_test_scale:
        return [1]
    if given.allocation or not stated.setup.shares:
        return [given.allocation]
    cells = [_cell_share(given, name) for name in given.results.arms]
    readings: list[float | None] = [] if any(share.is_certain for share in stated.setup.shares) else [None]
    for share in stated.setup.shares:
        if any(abs(share.value - cell) < _SAME_SHARE for cell in cells):
            readings.append(None)
            if max(cells) - min(cells) > 2 * _SAME_SHARE:  # an uneven split is not met by chance
                continue
        whole = share.value / (_cell_share(given, arm) or 1)
        readings.append(round(min(whole, 1), 2) or None if share.is_of_one_arm else share.value)
    if len(steps := set(filter(None, readings))) > 1:  # a ramp, whose days are not known
        readings.append(sum(steps) / len(steps))
    return list(dict.fromkeys(readings))


def _days_run(given: BusinessAnalystSlice, stated: Projection) -> int | None:
    return given.period.days if given.period else round(stated.setup.days or 0) or None


def _gain(given: BusinessAnalystSlice, stated: Projection, row: Comparison, price: float | None) -> Gain | None:
    figures = display.Figures(given.results, row)
    diff, lift = figures.leading.diff, figures.leading.lift
    if diff is None:
        return None
    basis = f"{figures.difference(diff.estimate)} in {given.about(row)}"
    if price is None:
        basis = f"{figures.change} in {given.about(row)}"
    elif price != 1:
        basis += f" at {money(price, stated.currency)} each"
    return Gain(row, diff, lift, price, basis)


def estimates(given: BusinessAnalystSlice, stated: Projection, gain: Gain) -> Iterator[Estimate]:
    """At the experiment's own traffic, then at each that the document gives."""
    run, allocations = _days_run(given, stated), _allocations(given, stated, gain.row.variant)
    days = stated.days or run

    def estimate(effect: Interval, factor: float, basis: str, *assumed: str, is_measured: bool = False) -> Estimate:
        low, high = (end and end * factor for end in (effect.low, effect.high))
        assumptions = [*assumed, *_assumptions(given, gain, run or 0, days)]
        return Estimate(
            gain, effect.estimate * factor, (low, high), days, basis, is_measured, assumptions, allocations[0] or 1
        )

    def repeats(rate: Rate) -> list[float]:
        """A count with no period may be for the whole projection, or be the same people in every test's length."""
        lengths = [rate.days or days, run]
        return list(dict.fromkeys(days / length if days and length else 1 for length in lengths))

    price = gain.price or 0
    for allocation in allocations if price and (run or not stated.days) else ():
        units = sum(given.results.arms.values()) / (allocation or 1)
        basis = f"{units:,.0f} units" + f" in {wording.plural(run or 0, 'day')}" * bool(run)
        basis += f", of which {allocation or 1:.0%} were in the experiment" * ((allocation or 1) < 1)
        everyone = ["the experiment had all eligible traffic (set `allocation`)"] * (allocation is None)
        if allocation and allocation < 1 and not given.allocation:
            everyone = [f"the experiment had {allocation:.0%} of traffic, as the document says"]
        factor = price * units * (days / run if days and run else 1)
        yield estimate(gain.diff, factor, basis, *everyone, is_measured=True)._replace(allocation=allocation or 1)
    for rate in stated.populations if price else ():
        basis = f"{rate.value:,.0f} units{period_name(rate.days)}"
        for times in repeats(rate):
            yield estimate(gain.diff, price * rate.value * times, basis, f"there are {basis}")
    for rate in stated.baselines if gain.lift else ():
        basis = f"revenue of {money(rate.value, stated.currency)}{period_name(rate.days)}"
        assert gain.lift
        yield estimate(gain.lift, rate.value * repeats(rate)[0], basis, f"the lift applies to all {basis}")


def _assumptions(given: BusinessAnalystSlice, gain: Gain, run: int, days: float | None) -> list[str]:
    decision = given.results.decision.get(gain.row.variant)
    assumed = {
        "the arms can be compared, although a health check failed": decision and decision.action == "invalid",
        f"the effect lasts beyond the {wording.plural(run, 'day')} measured": bool(days and 0 < run < days),
        "traffic and spending stay as they were": True,
        "the spending that was capped changes no more than the rest": given.results.metrics[gain.row.metric].cap,
        "each added conversion is worth the stated price": gain.price not in (1, None),
        f"revenue grows as {gain.row.metric} does": gain.price is None,
    }
    return [assumption for assumption, applies in assumed.items() if applies]


def money(amount: float, currency: str) -> str:
    """To three digits, which is all that a projection is good for."""
    rounded = abs(float(f"{amount:.3g}"))
    return f"{'-' * (amount < 0)}{currency}{rounded:,.{0 if rounded >= 100 else 2}f}"


def period_name(days: float | None) -> str:
    return "" if days is None else f" {_PERIODS.get(round(days), f'in {days:,.0f} days')}"
