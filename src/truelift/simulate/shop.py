"""A shop that tests its checkout: exposures, users, orders and page loads."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from truelift.simulate.tables import Labels, Table
from truelift.stats.arrays import Floats, Ints

_DAY = 86_400
_VIEWPORTS = {"desktop": 0.4, "mobile": 0.5, "tablet": 0.1}
_COUNTRIES = {"BR": 0.15, "DE": 0.2, "IN": 0.15, "UK": 0.15, "US": 0.35}
_MORE_ORDERS = 0.4  # a buyer's mean number of orders after the first
_BOT_LOADS, _BOT_ORDERS = 60, 8
# Keen people buy more both before and after exposure, which is what CUPED feeds on.
_KEEN_SHARE, _KEEN, _CASUAL = 0.1, 7.0, 1 / 3
_VISIT_SECONDS = 600  # on average, from exposure to an order in the same visit


@dataclass(frozen=True)
class Treatment:
    """An arm's share of the traffic, and its true lifts among people within the window."""

    share: float = 1.0
    conversion: float = 0.0
    order_value: float = 0.0
    load_time: float = 0.0


@dataclass(frozen=True)
class Shop:
    units: int
    arms: dict[str, Treatment] = field(default_factory=lambda: {"control": Treatment(), "new": Treatment()})
    start: date = date(2026, 3, 1)
    days: int = 28
    window_days: int = 7
    history_days: int = 14
    conversion: float = 0.05
    amount_sigma: float = 1.5  # of the log of an order's amount
    loads: float = 3.0  # a person's mean number
    bots: float = 0.0
    repeats: float = 0.2  # the share of units exposed a second time
    same_visit: float = 0.0  # the share of units who, if they order in their window, do so within minutes
    trend: float = 0.0  # the first visitors buy this much more often than the average one, and the last that much less

    def chance(self, keenness: Floats | float, progress: Floats) -> Floats:
        """Of buying in control, for a person who comes when this share of the enrolment is over."""
        return np.minimum(self.conversion * keenness * (1 + self.trend * (1 - 2 * progress)), 1)

    def true_means(self, arm: str) -> tuple[float, float]:
        """The share of people who buy in their window, and their orders a person."""
        progress, factor = (np.arange(1000) + 0.5) / 1000, 1 + self.arms[arm].conversion
        keen, casual = (np.minimum(self.chance(kind, progress) * factor, 1).mean() for kind in (_KEEN, _CASUAL))
        rate = float(_KEEN_SHARE * keen + (1 - _KEEN_SHARE) * casual)
        return rate, rate * (1 + _MORE_ORDERS)


class Visitors:
    """One draw of a shop's visitors. The logs and the per-unit table tell of the same people."""

    def __init__(self, shop: Shop, seed: int) -> None:
        self.shop, self._random = shop, np.random.default_rng(seed)
        random, n, arms = self._random, shop.units, list(shop.arms.values())
        self.arm = self._choose([arm.share for arm in arms])
        self.exposed = random.integers(0, shop.days * _DAY, n)
        self.viewport, self.country = (
            self._choose(list(_VIEWPORTS.values())),
            self._choose(list(_COUNTRIES.values())),
        )
        self.is_bot = random.random(n) < shop.bots
        keenness = np.where(random.random(n) < _KEEN_SHARE, _KEEN, _CASUAL)
        self._chance = shop.chance(keenness, self.exposed / (shop.days * _DAY))
        self._basket = random.normal(3, shop.amount_sigma * 0.6, n)
        lifts = np.array([[arm.conversion, arm.order_value, arm.load_time] for arm in arms])
        self._lifts = 1 + lifts
        self._orders = self._draw_orders(self._chance * self._lifts[self.arm, 0], self._lifts[self.arm, 1])
        self._history = self._draw_orders(self._chance * 2, np.ones(n))

    def per_unit(self) -> Table:
        """What an analyst would have after joining the logs."""
        n = self.shop.units
        orders, revenue = (np.bincount(self._orders[0], weights, n) for weights in (None, self._orders[1]))
        past_orders, past_revenue = (np.bincount(self._history[0], weights, n) for weights in (None, self._history[1]))
        return self._attributes() | {
            "variant": Labels(self.arm, list(self.shop.arms)),
            "converted": orders > 0,
            "orders": orders,
            "revenue": revenue,
            "past_orders": past_orders,
            "past_revenue": past_revenue,
        }

    def logs(self) -> dict[str, Table]:
        return {
            "exposures": self.exposure_log(),
            "users": self._attributes() | {"is_bot": self.is_bot},
            "orders": self.order_log(),
            "loads": self._load_log(),
        }

    def arrivals(self, *, unexposed: float, from_day: int) -> Table:
        """Everyone who was eligible. From that day on, this share of them never reach the experiment."""
        later = self.exposed[self.exposed >= from_day * _DAY]
        missed = self._random.choice(later, round(len(later) * unexposed / (1 - unexposed)))
        seconds = np.concatenate([self.exposed, missed])
        return self._log(np.arange(len(seconds)), seconds, "arrived_at", {})

    def draw_loads(self) -> tuple[Ints, Floats]:
        """Each page load's unit and milliseconds, in the order of the units."""
        shop, random = self.shop, self._random
        who = np.repeat(np.arange(shop.units), random.poisson(np.where(self.is_bot, _BOT_LOADS, shop.loads)))
        connection = random.normal(6, 0.4, shop.units)  # one person's loads are alike
        ms = np.exp(connection[who] + random.normal(0, 0.4, len(who))) * self._lifts[self.arm[who], 2]
        return who, ms.round(1)

    def _attributes(self) -> Table:
        return {
            "user_id": np.arange(self.shop.units) + 1,
            "viewport": Labels(self.viewport, list(_VIEWPORTS)),
            "country": Labels(self.country, list(_COUNTRIES)),
        }

    def exposure_log(self) -> Table:
        again = np.flatnonzero(self._random.random(self.shop.units) < self.shop.repeats)
        who = np.concatenate([np.arange(self.shop.units), again])
        later = self._random.integers(self.exposed[again], self.shop.days * _DAY)
        columns: Table = {
            "variant": Labels(self.arm[who], list(self.shop.arms)),
            "viewport": Labels(self.viewport[who], list(_VIEWPORTS)),
        }
        return self._log(who, np.concatenate([self.exposed, later]), "exposed_at", columns)

    def order_log(self) -> Table:
        shop, random = self.shop, self._random
        window = shop.window_days * _DAY
        after = self._draw_orders(self._chance, np.ones(shop.units))  # past the window, where no effect is planted
        spans = ((0, window), (-shop.history_days * _DAY, 0), (window, 2 * window))
        parts = (self._orders, self._history, after)
        who, amount = (np.concatenate(columns) for columns in zip(*parts, strict=True))
        offsets = np.concatenate(
            [random.integers(*span, len(part[0])) for span, part in zip(spans, parts, strict=True)]
        )
        if shop.same_visit:
            hasty = np.flatnonzero((random.random(shop.units) < shop.same_visit)[self._orders[0]])
            offsets[hasty] = np.minimum(random.exponential(_VISIT_SECONDS, len(hasty)), window - 1)
        columns: Table = {"order_id": np.arange(len(who)) + 1, "amount": amount}
        return self._log(who, self.exposed[who] + offsets, "ordered_at", columns)

    def _load_log(self) -> Table:
        who, ms = self.draw_loads()
        seconds = self.exposed[who] + self._random.integers(0, self.shop.window_days * _DAY, len(who))
        return self._log(who, seconds, "loaded_at", {"ms": ms})

    def _log(self, who: Ints, seconds: Ints, time_column: str, columns: Table) -> Table:
        """Rows in time order, up to the day on which the last window closes."""
        rows = np.argsort(seconds, kind="stable")
        rows = rows[seconds[rows] < (self.shop.days + self.shop.window_days) * _DAY]
        times = np.datetime64(self.shop.start, "us") + seconds[rows].astype("timedelta64[s]")
        return {"user_id": who[rows] + 1, time_column: times} | {name: values[rows] for name, values in columns.items()}

    def _draw_orders(self, chance: Floats, value_factor: Floats) -> tuple[Ints, Floats]:
        """Each order's unit and amount."""
        random, n = self._random, self.shop.units
        buyers = np.flatnonzero((random.random(n) < chance) | self.is_bot)
        who = np.repeat(buyers, 1 + random.poisson(np.where(self.is_bot[buyers], _BOT_ORDERS, _MORE_ORDERS)))
        amount = np.exp(self._basket[who] + random.normal(0, self.shop.amount_sigma * 0.8, len(who)))
        return who, (amount * value_factor[who]).round(2)

    def _choose(self, shares: list[float]) -> Ints:
        return self._random.choice(len(shares), self.shop.units, p=np.divide(shares, sum(shares)))
