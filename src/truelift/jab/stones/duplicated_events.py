"""Events that are delivered twice."""

from truelift.jab.stones.base import Rng, Share
from truelift.jab.stones.logs import Log, LogStone


class DuplicatedEvents(LogStone):
    id = "duplicated_events"
    character = "The Echo"
    symptom = "Events that arrive twice inflate every count and sum, and the effect on them."
    hint = "Does the queue deliver at least once, or does a client retry?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.6 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        return orders.plus(orders.take(rng.random(len(orders)) < self.frac))
