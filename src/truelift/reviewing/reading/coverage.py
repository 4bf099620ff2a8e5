"""What share of the eligible units should have been exposed, and whether a count is too far from it for chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from scipy.special import betainc, gammainc

from truelift.reviewing.records import Reconciliation


@dataclass(frozen=True)
class Count:
    """Units exposed against the fewest and the most that the allocation explains."""

    eligible: float
    exposed: float
    fewest: float
    most: float
    draws: float  # independent units behind the count, which is fewer than it where the same units return

    @property
    def coverage(self) -> float:
        """Exposed over the nearest expected count."""
        expected = min(max(self.exposed, self.fewest), self.most)
        return self.exposed / expected if expected else float("inf") if self.exposed else 1.0

    def p_below(self, floor: float) -> float:
        """The chance of so few, were `floor` of the expected units exposed."""
        if self.exposed >= floor * self.fewest:
            return 1.0
        hits = self.exposed * self.draws / self.eligible
        return float(betainc(self.draws - hits, hits + 1, 1 - floor * self.fewest / self.eligible))

    def p_above(self, ceiling: float) -> float:
        """The chance of so many: by the draw into the experiment, or as strays that `ceiling` allows for."""
        if self.exposed <= ceiling * self.most:
            return 1.0
        scale = self.draws / self.eligible if self.eligible else 1.0
        hits, most = self.exposed * scale, self.most * scale
        as_strays = gammainc(hits - most, max((ceiling - 1) * most, 1))
        can_be_drawn = 0 < ceiling * most < self.draws and hits <= self.draws
        by_draw = betainc(hits, self.draws - hits + 1, ceiling * most / self.draws) if can_be_drawn else 0
        return float(max(as_strays, by_draw))


def first_visits(reconciliation: Reconciliation) -> Reconciliation:
    """Each unit only on its first eligible day and its first exposed day, as sign-ups are counted."""
    days = reconciliation.days
    steps = (
        {
            "eligible": day.cumulative_eligible - (before.cumulative_eligible if before else 0),
            "exposed": day.cumulative_exposed - (before.cumulative_exposed if before else 0),
        }
        for before, day in zip([None, *days], days, strict=False)
    )
    new = [day.model_copy(update=step) for day, step in zip(days, steps, strict=True)]
    return reconciliation.model_copy(update={"type": "onboarding", "days": new})


class Coverage:
    """A reconciliation's counts for any run of its days, which are named by their places."""

    def __init__(self, reconciliation: Reconciliation) -> None:
        days = self.days = reconciliation.days
        self.returning = reconciliation.type == "existing_users"
        self._new = [day.eligible for day in first_visits(reconciliation).days]
        # The share changes at some hour of a step's day.
        shares = [(before.allocation, day.allocation) for before, day in zip([*days[:1], *days], days, strict=False)]
        self._lowest, highest = [min(pair) for pair in shares], [max(pair) for pair in shares]
        # A returning unit stays exposed after the allocation is lowered.
        self._highest = list(accumulate(highest, max)) if self.returning else highest

    def of(self, places: Sequence[int]) -> Count:
        eligible = sum(self.days[i].eligible for i in places)
        return Count(
            eligible,
            exposed=sum(self.days[i].exposed for i in places),
            fewest=sum(self.days[i].eligible * self._lowest[i] for i in places),
            most=sum(self.days[i].eligible * self._highest[i] for i in places),
            draws=self._draws(places, eligible) if self.returning and eligible else eligible,
        )

    def total(self, places: Sequence[int]) -> Count:
        """Distinct units. A day before `places` is expected to have only the exposures that it has."""
        if not self.returning:
            return self.of(places)
        last, earlier = self.days[places[-1]], self.of(range(places[0]))
        # Each unit had at least the chance of its first day, and at most the best of any day.
        fewest = sum(self._new[i] * self._lowest[i] for i in places) + min(earlier.fewest, earlier.exposed)
        most = last.cumulative_eligible * self._highest[places[-1]]
        return Count(last.cumulative_eligible, last.cumulative_exposed, fewest, most, last.cumulative_eligible)

    def _draws(self, places: Sequence[int], unit_days: int) -> float:
        """Kish's effective size at its least: as if each unit came either once or on every day."""
        units = max(*(self.days[i].eligible for i in places), sum(self._new[i] for i in places))
        return unit_days**2 / ((len(places) + 1) * unit_days - len(places) * min(units, unit_days))
