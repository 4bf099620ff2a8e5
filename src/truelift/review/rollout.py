"""What treating everyone would earn, against treating nobody."""

from collections.abc import Iterator
from typing import NamedTuple

from truelift import display, wording
from truelift.claims.projections import Projection, Rate
from truelift.results import Comparison, Interval
from truelift.review.evidence import name_key
from truelift.review.glossary import meaning_of
from truelift.review.slices import BusinessAnalystSlice

_PERIODS = {1: "a day", 7: "a week", 30: "a month", 91: "a quarter", 365: "a year"}


class Gain(NamedTuple):
    """Money for each unit that is treated: a comparison's difference times `price`."""

    row: Comparison
    diff: Interval
    lift: Interval | None
    price: float
    basis: str


class Estimate(NamedTuple):
    gain: Gain
    total: float
    bounds: tuple[float | None, float | None]
    days: float | None
    basis: str
    is_measured: bool  # the traffic is the experiment's own, not the document's
    assumptions: list[str]


def gains_for(given: BusinessAnalystSlice, stated: Projection) -> list[Gain]:
    """The likeliest reading first: what the sentence names, then a winning arm, then a primary metric."""
    results, quote = given.results, name_key(stated.quote)
    named = [arm for arm in results.arms if arm != results.control and len(arm) > 2 and name_key(arm) in quote]
    rows = sorted(
        (row for row in results.overall if row.variant in named or not named),
        key=lambda row: (row.verdict != "better", results.metrics[row.metric].role != "primary"),
    )
    revenues = [row for row in rows if meaning_of(row.metric, results, given.glossary).is_revenue]
    revenues.sort(key=lambda row: name_key(row.metric) not in quote)
    counts = [
        row
        for row in rows
        if results.metrics[row.metric].kind in ("proportion", "mean") and results.metrics[row.metric].better == "higher"
        if row not in revenues
    ]
    priced = [(row, None) for row in revenues] + [(row, price) for price in stated.prices for row in counts]
    return [gain for row, price in priced if (gain := _gain(given, stated, row, price))]


def _gain(given: BusinessAnalystSlice, stated: Projection, row: Comparison, price: float | None) -> Gain | None:
    figures = display.Figures(given.results, row)
    diff, lift = figures.leading.diff, figures.leading.lift
    if diff is None:
        return None
    basis = f"{figures.difference(diff.estimate)} in {given.about(row)}"
    return Gain(row, diff, lift, price or 1, f"{basis} at {money(price, stated.currency)} each" if price else basis)


def estimates(given: BusinessAnalystSlice, stated: Projection, gain: Gain) -> Iterator[Estimate]:
    """At the experiment's own traffic, then at each that the document gives."""
    run, allocation = given.period.days if given.period else None, given.allocation
    days = stated.days or run

    def estimate(effect: Interval, factor: float, basis: str, *assumed: str, is_measured: bool = False) -> Estimate:
        low, high = (end and end * factor for end in (effect.low, effect.high))
        assumptions = [*assumed, *_assumptions(given, gain, days)]
        return Estimate(gain, effect.estimate * factor, (low, high), days, basis, is_measured, assumptions)

    def repeats(rate: Rate) -> list[float]:
        """A count with no period may be for the whole projection, or be the same people in every test's length."""
        lengths = [rate.days or days, run]
        return list(dict.fromkeys(days / length if days and length else 1 for length in lengths))

    if run or not stated.days:
        units = sum(given.results.arms.values()) / (allocation or 1)
        basis = f"{units:,.0f} units" + f" in {wording.plural(run or 0, 'day')}" * bool(run)
        basis += f", of which {allocation or 1:.0%} were in the experiment" * ((allocation or 1) < 1)
        everyone = ["the experiment had all eligible traffic (set `allocation`)"] * (allocation is None)
        factor = gain.price * units * (days / run if days and run else 1)
        yield estimate(gain.diff, factor, basis, *everyone, is_measured=True)
    for rate in stated.populations:
        basis = f"{rate.value:,.0f} units{period_name(rate.days)}"
        for times in repeats(rate):
            yield estimate(gain.diff, gain.price * rate.value * times, basis, f"there are {basis}")
    for rate in stated.baselines if gain.lift else ():
        basis = f"revenue of {money(rate.value, stated.currency)}{period_name(rate.days)}"
        assert gain.lift
        yield estimate(gain.lift, rate.value * repeats(rate)[0], basis, f"the lift applies to all {basis}")


def _assumptions(given: BusinessAnalystSlice, gain: Gain, days: float | None) -> list[str]:
    run = given.period.days if given.period else 0
    assumed = {
        f"the effect lasts beyond the {wording.plural(run, 'day')} measured": bool(days and 0 < run < days),
        "traffic and spending stay as they were": True,
        "the spending that was capped changes no more than the rest": given.results.metrics[gain.row.metric].cap,
        "each added conversion is worth the stated price": gain.price != 1,
    }
    return [assumption for assumption, applies in assumed.items() if applies]


def money(amount: float, currency: str) -> str:
    """To three digits, which is all that a projection is good for."""
    rounded = abs(float(f"{amount:.3g}"))
    return f"{'-' * (amount < 0)}{currency}{rounded:,.{0 if rounded >= 100 else 2}f}"


def period_name(days: float | None) -> str:
    return "" if days is None else f" {_PERIODS.get(round(days), f'in {days:,.0f} days')}"
