"""Scripts among the visitors, which nothing marks as such."""

import numpy as np
from pydantic import Field

from truelift.jab.stones.base import Rng, Share, share_of
from truelift.jab.stones.logs import DAY, ORDER_ID, UNIT, Log, LogStone

_SPREAD = 0.5  # of the log of a bot's number of orders
_ACTIVE_FOR = 3 * DAY


class Bots(LogStone):
    id = "bots"
    character = "The Swarm"
    symptom = "A few scripts in each arm place most of the orders, and their noise drowns the effect."
    hint = "Could card testers, resellers' scripts or a monitoring job be among the units?"

    frac: Share
    orders: float = Field(30, ge=1, le=1000)

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.03 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        firsts = exposures.firsts()
        counts = np.ceil(self.orders * rng.lognormal(0, _SPREAD, len(firsts))).astype(np.int64)
        bots = rng.permutation(len(firsts))[: share_of(len(firsts), self.frac)]
        who = np.repeat(bots, counts[bots])
        delay, model = rng.random((len(who), 2)).T
        seconds = firsts.seconds[who] + (delay * _ACTIVE_FOR).astype(np.int64)
        own = {UNIT: firsts.units[who], ORDER_ID: orders.table[ORDER_ID].max() + 1 + np.arange(len(who))}
        placed = orders.take((model * len(orders)).astype(np.int64)).at(seconds, **own)
        return orders.plus(placed.take(seconds <= orders.seconds.max()))
